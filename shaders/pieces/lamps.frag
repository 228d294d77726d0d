// The lamps that reach a surface, with their shadows.

#if defined(LIT) && !defined(SW_NO_POINT_LIGHTS)
#ifdef SW_LAMP_SHADOWS
// `from_lamp` is measured from where the map was drawn. `sides` reach the edges of the part of the lamp to filter over.
vec3 sw_lamp_shadow(ivec3 lamp, int code, float range, vec3 from_lamp, vec3 face, mat2x3 sides, float doubt, vec3 to_eye,
                    float strength) {
    SwCube cube = sw_cube_of(code, range);
    float texel = sw_cube_texel(cube, from_lamp);
    from_lamp += to_eye * (6.0 * doubt * texel);  // out of a corner, where the filter would reach through a thin wall
    // Stepping off the surface by what the filter spans ends acne with the least gap at a contact.
#ifdef SW_HIGH_QUALITY
    vec3 point = from_lamp + face * (2.2 * texel), at = sw_in_cube(cube, point);
    const vec3 across = vec3(0.7, 0.35, 0.0), up = vec3(-0.35, 0.7, 0.0);
    float lit = 0.25 * (sw_lamp_tap(at + across) + sw_lamp_tap(at - across) + sw_lamp_tap(at + up) + sw_lamp_tap(at - up));
#else
    vec3 point = from_lamp + face * (1.45 * texel), at = sw_in_cube(cube, point);
    float lit = sw_lamp_tap(at);
#endif
#ifdef SW_SIZED_LAMPS
    SwReceiver receiver = SwReceiver(point, face, -point, sides, texel, cube);
    if (code > 0) lit = sw_softened(false, 2 + sw_lamp_number(lamp), sw_many_taps, receiver, lit, doubt, strength);
#endif
    return code > 0 ? lit * sw_lamp_tint(at) : vec3(sw_before_walls(code, from_lamp));
}
#endif

bool sw_lamp_may_light(SwBrdfParams brdf, vec3 to_lamp) {
#ifdef SW_SIZED_LAMPS
    return true;  // its edge may be above the horizon
#else
    return sw_faces(brdf, to_lamp);
#endif
}

void sw_add_lamps(inout SwLight sum, SwBrdfParams brdf, vec3 position, vec4 doubts) {
#ifdef SW_LAMP_SHADOWS
    vec3 face = normalize(sw_face_direction());
    // Where a floor runs on under a thin wall, a pixel that shows some of it may have its centre on the far side.
    // So step along the face towards the eye: by what a pixel covers of it, within a bound for faces seen edge-on.
    float pixel = 2.0 * sw_frame.pixel_size.y / (sw_frame.projection[1][1] * gl_FragCoord.w);
    vec3 this_side = (brdf.to_eye - face * dot(face, brdf.to_eye)) * min(sw_footprint, 4.0 * pixel);
#endif
    ivec2 entries = sw_lamp_entries(gl_FragCoord.xy * sw_frame.pixel_size);
    int entry = entries.x;
    if (entry == entries.y) return;
    do {
        // Each pixel runs ahead to a lamp that is in range and in front, so that pixels do the costly part together.
        // The test comes before the step: llvmpipe goes on working out a loop's values for pixels that have left it.
        ivec3 lamp;
        vec4 place;
        vec3 to_lamp;
        for (;; entry++) {
            lamp = sw_lamp_of(entry);
            place = sw_lamp_texel(lamp, 0);
            to_lamp = place.xyz - position;
            bool reaches = dot(to_lamp, to_lamp) * place.w < 1.0 && sw_lamp_may_light(brdf, to_lamp);
            if (reaches || entry == entries.y - 1) break;
        }
        vec4 color = sw_lamp_texel(lamp, 1);
        float squared = max(dot(to_lamp, to_lamp), 1e-12), distance = sqrt(squared);
        vec3 direction = to_lamp / distance, shadow_offset = vec3(0.0);
        float least = min(sw_lamp_size * sw_lamp_size / max(place.w, 1e-30), sw_brightest(color.rgb) / sw_lamp_peak);
        float radius = 0.0, filtered = 0.0;
        mat2x3 sides = mat2x3(0.0);
#ifdef SW_SIZED_LAMPS
        vec4 first = sw_lamp_texel(lamp, 3), shadow = sw_lamp_texel(lamp, 5);
        sides = mat2x3(first.xyz, sw_lamp_texel(lamp, 4).xyz);
        radius = first.w;
        shadow_offset = shadow.xyz;
        filtered = shadow.w;
        least = filtered > 0.0 ? radius * radius : least;
#endif
        squared = max(squared, least);
        vec3 light = color.rgb * (sw_lamp_law(lamp, squared, distance * distance * place.w) * sw_spot_share(lamp, direction));
        vec3 arriving = vec3(1.0);
#ifdef SW_LAMP_SHADOWS
        float doubt = lamp.z < 2 ? (lamp.z == 0 ? doubts.x : doubts.y) : lamp.z == 2 ? doubts.z : lamp.z == 3 ? doubts.w : 0.0;
        float facing = max(dot(brdf.normal, direction), 0.0) + (radius + length(sides[0])) / distance;
        float strength = sw_luminance(light) * facing / (squared * sw_luminance(sum.diffuse) + 1e-20);
        mat2x3 seen = sw_seen_sides(sides, radius, direction, distance) * filtered;
        arriving = sw_lamp_shadow(lamp, int(color.a), inversesqrt(max(place.w, 1e-30)), this_side - to_lamp - shadow_offset, face,
                                  seen, doubt, brdf.to_eye, strength);
#endif
#ifdef SW_VOLUMES
        light *= exp(-sw_optical_depth(position, direction, distance));
#endif
#ifdef SW_SIZED_LAMPS
        if (sides[0] != vec3(0.0)) sw_add_rectangle(sum, brdf, to_lamp, sides, light, arriving);
        else sw_add_ball(sum, brdf, direction, min(radius / distance, 1.0), light * arriving / squared);
#else
        sw_add_light(sum, brdf, direction, light * arriving / squared);
#endif
    } while (++entry < entries.y);
}
#endif
