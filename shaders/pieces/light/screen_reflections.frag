// Screen-space reflections: a ray is marched through the depth of the opaque picture, which is drawn beforehand.

#ifdef LIT
#ifndef SW_BEHIND
uniform sampler2D sw_behind_color;
uniform sampler2D sw_behind_depth;
#endif
const int sw_reflection_steps = 36, sw_reflection_halvings = 5;
const float sw_roughest_reflection = 0.3;  // one ray cannot stand for a wider lobe: its misses would show as sharp edges

// How far behind the picture's surface a point of the depth buffer's space lies, as a share of its own depth.
float sw_behind_picture(vec3 at) {
    float stored = textureLod(sw_behind_depth, at.xy, 0.0).r;
    return stored < 1.0 ? 1.0 - sw_depth_from_buffer(stored) / sw_depth_from_buffer(at.z) : -1.0;
}

// The light along `reflected`, and in alpha how far to trust it. `sky` is set where the ray is seen to leave the level.
vec4 sw_screen_reflection(vec3 position, vec3 normal, vec3 reflected, float roughness, out float sky) {
    // On a curved surface, hits and misses would make patches, which only a mirror's look can explain.
    float turn_in_picture = sqrt(sw_normal_variance) / sw_frame.pixel_size.y;
    float roughest = sw_roughest_reflection * mix(1.0, 0.4, smoothstep(0.1, 0.4, turn_in_picture));
#ifdef SW_BEHIND
    bool is_wanted = sw_frame.is_main_view > 0.0 && roughness < roughest;
#else
    bool is_wanted = sw_frame.has_screen > 0.0 && roughness < roughest;
#endif
    vec3 face = normalize(sw_face_direction());
    reflected = normalize(reflected + face * max(0.02 - dot(reflected, face), 0.0));
    float depth = -(sw_frame.view * vec4(position, 1.0)).z, ahead = -(sw_frame.view * vec4(reflected, 0.0)).z;
    vec4 first = sw_frame.view_projection * vec4(position, 1.0);
    float pixel = 2.0 * sw_frame.pixel_size.y * first.w / sw_frame.projection[1][1];
    first += sw_frame.view_projection * vec4(face * (1.5 * pixel), 0.0);
    vec4 last = first + sw_frame.view_projection * vec4(reflected * (ahead < -1e-3 ? -0.9 * depth / ahead : 1e3 * depth), 0.0);
    vec3 start = first.xyz / first.w * 0.5 + 0.5, way = last.xyz / last.w * 0.5 + 0.5 - start;
    vec2 to_edges = (step(0.0, way.xy) - start.xy) / mix(way.xy, vec2(1e-9), equal(way.xy, vec2(0.0)));
    float shown = clamp(min(to_edges.x, to_edges.y), 0.0, 1.0);
    way *= shown;

    // Steps lengthen with the distance. A ray that passes far behind something goes on.
    float before = 0.0, hit = -1.0, fit = 0.0;
    bool was_behind = false, was_hidden = false;
    for (int index = 1; index <= (is_wanted ? sw_reflection_steps : 0) && hit < 0.0; index++) {
        float now = pow((float(index) - sw_frame.dice.y) / float(sw_reflection_steps), 1.5);
        float near = before, far = now, gap = sw_behind_picture(start + way * now);
        bool is_behind = gap > 0.0, has_crossed = is_behind && !was_behind;
        for (int halving = 0; halving < (has_crossed ? sw_reflection_halvings : 0); halving++) {
            float middle = 0.5 * (near + far), behind = sw_behind_picture(start + way * middle);
            near = behind > 0.0 ? near : middle;
            far = behind > 0.0 ? middle : far;
            gap = behind > 0.0 ? behind : gap;
        }
        fit = has_crossed ? 1.0 - smoothstep(0.02, 0.06, gap) : 0.0;
        hit = fit > 0.0 ? far : hit;
        was_hidden = was_hidden || is_behind;
        was_behind = is_behind;
        before = now;
    }
    vec3 at = start + way * (hit < 0.0 ? 1.0 : hit);
    vec2 inside = smoothstep(0.0, 0.12, min(at.xy, 1.0 - at.xy) + 0.6 * max(0.15 - abs(at.xy - start.xy) * 2.0, 0.0));
    float trust = inside.x * inside.y * (1.0 - smoothstep(0.6, 1.0, roughness / roughest)) * smoothstep(-0.5, -0.1, ahead) * float(is_wanted);
    sky = hit < 0.0 && !was_hidden && shown == 1.0 && sw_behind_picture(at) == -1.0 ? trust : 0.0;

    // The lobe is a cone, which a glancing view squeezes from the sides.
    float hit_depth = sw_depth_from_buffer(at.z);
    float reach = distance(sw_view_point(at.xy * 2.0 - 1.0, hit_depth), sw_view_point(start.xy * 2.0 - 1.0, depth));
    float radius = 1.5 * roughness * roughness * reach / (pixel * (sw_is_orthographic() ? 1.0 : 1.0 + reach / depth));
    float lod = log2(max(radius * mix(dot(normal, reflected), 1.0, 0.3), 1.0));
    vec2 along = normalize(way.xy / sw_frame.pixel_size + 1e-9) * sw_frame.pixel_size * radius;
    vec3 light = vec3(0.0);
    for (float tap = -0.75; tap < 1.0; tap += 0.5) light += textureLod(sw_behind_color, at.xy + along * tap, lod).rgb;
    return vec4(sw_storable(0.25 * light) / sw_to_picture(), hit < 0.0 ? 0.0 : trust * fit);
}
#endif
