// Water for any level surface: ripples, colour by depth, foam at every shore, refraction and a mirror image.
// Colours are sRGB, and lengths are world units.
#include "behind.glsl"
#include "srgb.glsl"
#include "waves.glsl"

uniform vec3 shallow = vec3(0.42, 0.86, 0.84);  // tints the bottom
uniform vec3 deep = vec3(0.02, 0.27, 0.42);  // where no bottom shows
uniform float clarity = 1.6;  // the depth at which most of the bottom is lost
uniform float foam_depth = 0.3;  // water shallower than this foams
uniform float ripple_size = 1.0;
uniform float ripple_strength = 1.0;
uniform float reflectance = 0.07;  // seen from straight above; real water has 0.02
uniform float caustics = 1.0;  // the net of sunlight on the bottom

// Bright where two sets of ripples cancel out, which draws a moving net.
float net(vec2 p) {
    vec4 w = waves(trains(p) + u_time / vec4(5.0, -6.0, 4.0, -4.5));
    float line = 1.0 - min(abs(w.x + w.w + 0.5 * w.z), abs(w.y - w.z + 0.5 * w.x));
    line = max(line, 0.0);
    return line * line * line * line;
}

void surface(inout Surface s) {
    vec3 ray = s.position - u_camera_position;
    float away = length(ray), steepness = abs(dot(ray, s.normal)) / away;
    bool from_below = s.normal.y < -0.5;
    float through = from_below ? away : min(depth_behind(), 1e3 * clarity);
    float depth = from_below ? 1e3 : through * steepness;

    vec2 p = s.position.xz / ripple_size;
    float blur = length(fwidth(p));  // ripples too small to see are left out
    vec4 broad = waves(trains(p.yx * vec2(0.37, -0.31)) + u_time / vec4(12.0, -15.0, 9.0, 18.0));
    p += 0.6 * (broad.xy + broad.zw);  // bends the trains, so that no pattern repeats
    vec4 middle = waves(trains(p * 1.3) + u_time / vec4(4.0, 3.6, -3.0, 2.5));
    vec4 fine = waves(trains(p.yx * vec2(-3.7, 4.3) + middle.xy * 0.7) + u_time / vec4(2.0, -1.8, 1.5, -1.2));
    broad *= clamp(1.2 - blur * 0.25, 0.0, 1.0);
    middle *= clamp(1.2 - blur * vec4(0.8, 1.1, 1.4, 2.2), 0.0, 1.0);
    fine *= clamp(1.2 - blur * vec4(2.6, 3.6, 4.6, 7.0), 0.0, 1.0);
    vec4 sum = middle + 0.7 * fine.wzyx;
    vec2 slope = vec2(dot(sum, vec4(0.4, -0.5, 0.7, -0.3)), dot(sum, vec4(0.9, 0.8, 0.6, 0.9))) + broad.xz;
    slope *= 0.034 * ripple_strength;

    // A band of foam hugs the shore, and thinner lines run in towards it.
    float shore = depth / max(foam_depth, 1e-6) + 0.07 * (middle.x + middle.w) + 0.04 * (fine.x + fine.z);
    float soft = clamp(0.7 * fwidth(shore), 0.02, 0.3);
    float line = waves(vec4(shore * 1.3 + u_time / 5.0)).x - 0.5 * shore + 0.2 * (broad.w + middle.z + fine.y);
    float foam = max(1.0 - smoothstep(-soft, soft, shore - 0.3), 0.7 * smoothstep(0.0, 6.0 * soft, line - 0.25));
    foam *= 0.95 * step(shore, 3.0);

    // The ripples move the bottom, except where that would show something above the water.
    s.refraction_offset = slope * (0.8 * min(through, ripple_size) / away);
    float refracted = depth_behind(s.refraction_offset);
    if (refracted > 0.0 && !from_below) through = min(refracted, 1e3 * clarity);

    // Light goes down to the bottom and comes back along the ray.
    float path = 0.5 * through * (1.0 + steepness) / clarity;
    vec2 bottom = p + ray.xz * (through / (away * ripple_size));
    float sunlit = caustics * clamp(u_sun_direction.y * u_sun_color.g, 0.0, 1.0) * clamp(1.0 - 3.0 * blur, 0.0, 1.0);
    s.transmission_color = mix(vec3(1.0), from_srgb(shallow), min(2.2 * path, 1.0));
    s.transmission_color *= 1.0 + (from_below ? 0.0 : sunlit * min(4.0 * path, 1.0) * net(bottom * 1.7));
    s.transmission = exp(-path) * (1.0 - foam);
    s.thickness = 0.0;

    vec3 body = mix(deep, shallow, 0.5 * exp(-0.6 * path)) * (1.0 + 0.025 * broad.y + 0.9 * dot(slope, ray.xz) / away);
    s.color = from_srgb(mix(body, vec3(1.0), foam));
    s.normal += vec3(slope.x, 0.0, slope.y) + 0.6 * foam * u_sun_direction;  // bubbles catch even a low sun
    s.metallic = 0.0;
    s.roughness = mix(0.06 + 0.1 * min(blur, 1.0), 0.9, foam);
    s.specular = 1.0;
    s.reflectance = vec3(reflectance);
    s.mirror_offset = slope * vec2(0.07, 0.14);
    s.alpha *= min(depth / (0.04 * foam_depth + 1e-3), 1.0);  // no hard line against the shore
}
