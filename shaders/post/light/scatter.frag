// The light that each froxel scatters towards the eye, times its weight: the share of the pixel that it gives.
out vec4 scattered;

uniform vec2 grid;  // froxels across and up
#ifdef SW_HIGH_QUALITY
const int sun_taps = 4;
#else
const int sun_taps = 2;
#endif

// Henyey and Greenstein's, in the unit of light in which a white matte surface that faces it shows 1.
float phase(float g, float cosine) {
    float base = 1.0 + g * g - 2.0 * g * cosine;
    return 0.25 * (1.0 - g * g) / (base * sqrt(base));
}

vec3 sunlight(vec3 start, vec3 way, float span) {
    vec3 light = vec3(0.0);
    for (int tap = 0; tap < sun_taps; tap++) {
        vec3 position = start + way * (span * (float(tap) + fract(0.5 + sw_frame.dice.y)) / float(sun_taps));
        vec3 point = (sw_frame.shadow_from_world * vec4(position, 1.0)).xyz, passing = vec3(1.0);
#ifdef SHADOWED
        passing *= sw_sun_tap(point);
#ifdef SW_TINTED_LIGHT
        passing *= sw_sun_tint(point);
#endif
#endif
        light += passing;
    }
    float depth = sw_optical_depth(start + way * (0.5 * span), sw_frame.sun_direction, 1e30);
    return light * sw_frame.sun_color * (exp(-depth) / float(sun_taps));
}

#ifndef SW_NO_POINT_LIGHTS
// The inverse square is integrated along the froxel, and all else is taken where half of that is reached.
vec3 lamplight(ivec3 lamp, vec3 start, vec3 way, float span, float width, float g) {
    vec4 place = sw_lamp_texel(lamp, 0), color = sw_lamp_texel(lamp, 1), first = vec4(0.0);
    vec3 second = vec3(0.0), shadow_offset = vec3(0.0);
#ifdef SW_SIZED_LAMPS
    first = sw_lamp_texel(lamp, 3);
    second = sw_lamp_texel(lamp, 4).xyz;
    shadow_offset = sw_lamp_texel(lamp, 5).xyz;
#endif
    float abreast = dot(place.xyz - start, way);
    vec3 aside = place.xyz - start - way * abreast, facing = cross(first.xyz, second);
    float gap = sqrt(dot(aside, aside) + 0.25 * width * width + first.w * first.w + length(facing) + 1e-12);
    vec2 angles = atan((vec2(0.0, span) - abreast) / gap);
    vec3 position = start + way * (abreast + gap * tan(mix(angles.x, angles.y, fract(0.5 + sw_frame.dice.y))));
    vec3 to_lamp = place.xyz - position, direction = normalize(to_lamp + 1e-12);
    float squared = dot(to_lamp, to_lamp), amount = (angles.y - angles.x) / (gap * span);
    amount *= sw_lamp_law(lamp, squared, squared * place.w) * sw_spot_share(lamp, direction) * phase(g, dot(way, direction));
    if (facing != vec3(0.0)) amount *= max(dot(normalize(facing), direction), 0.0);
    vec3 light = color.rgb * amount * exp(-sw_optical_depth(position, direction, sqrt(squared)));
#ifdef SW_LAMP_SHADOWS
    int code = int(color.a);
    vec3 at = sw_in_cube(sw_cube_of(code, inversesqrt(max(place.w, 1e-30))), -to_lamp - shadow_offset);
    light *= code > 0 ? sw_lamp_tap(at) * sw_lamp_tint(at) : vec3(sw_before_walls(code, -to_lamp));
#endif
    return light;
}
#endif

void main() {
    vec2 tile = floor(gl_FragCoord.xy / grid), place = gl_FragCoord.xy / grid - tile;
    float slice = tile.x + 8.0 * tile.y;
    vec3 eye = sw_view_point(place * 2.0 - 1.0, 0.0), ahead = sw_view_point(place * 2.0 - 1.0, 1.0) - eye;
    vec3 way = normalize(mat3(sw_frame.inverse_view) * ahead);
    eye = (sw_frame.inverse_view * vec4(eye, 1.0)).xyz;
    float enter = sw_slice_depth(slice) * length(ahead), span = sw_slice_depth(slice + 1.0) * length(ahead) - enter;
    vec3 start = eye + way * enter;

    // Every froxel has a little weight, so that a surface just inside a volume finds some light before it.
    vec4 air = vec4(0.0);
    float depth = 0.0;
    for (int index = 0; index < sw_frame.volume_count; index++) {
        float own = sw_depth_in_volume(index, start, way, span, true) + 1e-5;
        air += sw_frame.volume_colors[index] * own;
        depth += own;
    }
    air /= max(depth, 1e-9);

    vec3 light = sw_frame.ambient_base;
#ifdef SW_FULL_LIGHT
    light = sw_probes_in_air(start + way * (0.5 * span), light) * sw_frame.air_share;
#endif
    light += sw_frame.fill.rgb + sunlight(start, way, span) * phase(air.a, dot(way, sw_frame.sun_direction));
#ifndef SW_NO_POINT_LIGHTS
    float width = 2.0 * (sw_is_orthographic() ? 1.0 : enter + span) / (sw_frame.projection[1][1] * grid.y);
    ivec2 entries = sw_lamp_entries(place);
    for (int entry = entries.x; entry < entries.y; entry++) light += lamplight(sw_lamp_of(entry), start, way, span, width, air.a);
#endif
    float weight = exp(-sw_optical_depth(eye, way, enter, true)) * (depth > 1e-3 ? 1.0 - exp(-depth) : depth) * 64.0;
    scattered = vec4(sw_storable(light * air.rgb * (sw_frame.exposure * weight)), weight);
}
