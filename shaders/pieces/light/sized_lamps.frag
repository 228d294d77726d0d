// The light of lamps that are rectangles or balls.

#ifdef LIT
// What a sphere of light gives a surface whose horizon may cut it. `sine` is of its angular radius.
float sw_above_horizon(float cosine, float sine) {
    float wrapped = max(cosine + sine, 0.0);
    return cosine > sine ? cosine : wrapped * wrapped / (4.0 * max(sine, 1e-6));
}

vec3 sw_edge_integral(vec3 from, vec3 to) {
    vec3 normal = cross(from, to - from);
    float sine = max(length(normal), 1e-12);
    return normal * (0.5 * atan(sine, dot(from, to)) / sine);
}

// Lambert's vector irradiance of a parallelogram of radiance 1. It points at the lamp, and is zero behind it.
vec3 sw_rectangle_vector(vec3 centre, mat2x3 sides) {
    vec3 area = 4.0 * cross(sides[0], sides[1]);
    float squared = max(dot(centre, centre), 1e-20), seen = dot(area, centre);
    // From afar, the edges' terms cancel to less than a float holds.
    if (squared > 4e3 * (dot(sides[0], sides[0]) + dot(sides[1], sides[1]))) return centre * (max(seen, 0.0) / (squared * squared));
    vec3 a = normalize(centre - sides[0] - sides[1]), b = normalize(centre + sides[0] - sides[1]);
    vec3 c = normalize(centre + sides[0] + sides[1]), d = normalize(centre - sides[0] + sides[1]);
    return (sw_edge_integral(a, b) + sw_edge_integral(b, c) + sw_edge_integral(c, d) + sw_edge_integral(d, a)) * float(seen > 0.0);
}

float sw_rectangle_irradiance(vec3 vector, vec3 normal) {
    float amount = max(length(vector), 1e-20);
    return amount * sw_above_horizon(dot(vector, normal) / amount, min(sqrt(amount / 3.1415927), 1.0));
}

// A linearly transformed cosine (Heitz) whose matrix is a plain stretch: that has the shape of GGX's lobe, and needs no table.
vec3 sw_rectangle_highlight(SwLobe lobe, vec3 to_eye, vec3 centre, mat2x3 sides) {
    float roughness = max(lobe.roughness, 0.06), alpha = roughness * roughness, width = 2.0 * alpha / (1.0 + alpha * alpha);
    vec3 peak = normalize(mix(reflect(-to_eye, lobe.normal), lobe.normal, alpha * (1.0 - (1.0 - alpha) * (1.0 - alpha))));
    vec3 across = normalize(cross(peak, lobe.normal + vec3(1e-4, 2e-4, 3e-4)));
    float narrowing = mix(clamp(dot(lobe.normal, to_eye), 0.05, 1.0), 1.0, alpha);
    mat3 stretch = transpose(mat3(across / (width * narrowing), cross(peak, across) / width, peak));
    float covered = sw_rectangle_irradiance(sw_rectangle_vector(stretch * centre, stretch * sides), vec3(0.0, 0.0, 1.0));
    return sw_reflected_share(lobe, to_eye) * covered;
}

// A shadow dims a whole highlight. A clear planar mirror's picture tells which part of the lamp is hidden.
// x is how much that counts, and y the height over the mirror of what it shows.
vec2 sw_mirrored_sight = vec2(0.0);

float sw_rectangle_in_sight(SwBrdfParams brdf, vec3 centre, mat2x3 sides) {
    vec3 ray = reflect(-brdf.to_eye, brdf.normal), facing = cross(sides[0], sides[1]);
    float height = dot(ray, brdf.normal) * dot(centre, facing) / max(dot(ray, facing), 1e-20);
    return step(0.98 * height, sw_mirrored_sight.y);
}

// `color` is its intensity, and `shadow` the share of that which arrives. The cross product of its sides points away from the
// face that shines.
void sw_add_rectangle(inout SwLight sum, SwBrdfParams brdf, vec3 centre, mat2x3 sides, vec3 color, vec3 shadow) {
    vec3 bare = color / max(4.0 * length(cross(sides[0], sides[1])), 1e-20), radiance = bare * shadow;
    vec3 vector = sw_rectangle_vector(centre, sides);
    float irradiance = sw_rectangle_irradiance(vector, brdf.normal), above = min(8.0 * irradiance / max(length(vector), 1e-20), 1.0);
#ifdef SW_PARTICLES
    sw_add_light(sum, brdf, normalize(centre), radiance * length(vector));
    return;
#endif
#ifdef SW_BUMP_SHADOWS
    radiance *= sw_past_bumps(brdf, irradiance, sw_rectangle_irradiance(vector, brdf.smooth_normal));
#endif
    sum.diffuse += radiance * (irradiance * brdf.under_coat * brdf.under_sheen);
#ifdef SW_SPECULAR
    vec3 seen = radiance;
#ifdef SW_PLANAR_MIRROR
    seen = mix(seen, bare * sw_rectangle_in_sight(brdf, centre, sides), sw_mirrored_sight.x);
#endif
    sum.specular += seen * (above * brdf.under_coat * brdf.under_sheen) * sw_rectangle_highlight(brdf.base, brdf.to_eye, centre, sides);
#endif
#ifdef SW_SHEEN
    vec3 to_light = normalize(centre);
    float sheen = sw_sheen_highlight(brdf, max(dot(brdf.normal, to_light), 0.0), normalize(to_light + brdf.to_eye));
    sum.specular += radiance * (irradiance * brdf.under_coat * sheen) * brdf.sheen;
#endif
#ifdef SW_CLEARCOAT
    sum.specular += radiance * above * sw_rectangle_highlight(brdf.coat, brdf.to_eye, centre, sides);
#endif
}

// The highlight comes from the ball's point that is nearest to the mirror direction, and is dimmed as it widens (Karis).
void sw_add_ball(inout SwLight sum, SwBrdfParams brdf, vec3 to_light, float sine, vec3 color) {
    SwLight centred = SwLight(vec3(0.0), vec3(0.0)), nearest = centred;
    float cosine = dot(brdf.normal, to_light), wrapped = sw_above_horizon(cosine, sine);
    sw_add_light(centred, brdf, normalize(to_light + brdf.normal * (wrapped - cosine) * float(cosine > -sine)), color);
    sum.diffuse += centred.diffuse;
#if defined(SW_SPECULAR) || defined(SW_SHEEN)
    vec3 mirrored = reflect(-brdf.to_eye, brdf.normal), gap = mirrored * dot(to_light, mirrored) - to_light;
    float roughness = max(brdf.base.roughness, 0.06), alpha = roughness * roughness;
    float dimming = alpha * alpha / (alpha * alpha + 0.78 * alpha * sine + 0.25 * sine * sine);
    sw_add_light(nearest, brdf, normalize(to_light + gap * min(sine / max(length(gap), 1e-9), 1.0)), color * dimming);
    sum.specular += nearest.specular;
#endif
}
#endif
