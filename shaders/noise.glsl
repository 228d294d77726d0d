// Smooth value noise from 0 to 1, with features about one unit wide.

vec4 noise_hash(uvec4 n) {
    n = (n ^ (n >> 15u)) * 0x2c1b3c6du;
    n = (n ^ (n >> 12u)) * 0x297a2d39u;
    return vec4(n >> 8u) / 16777215.0;
}

float value_noise(vec3 p) {
    const uvec3 strides = uvec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
    uvec3 cell = uvec3(ivec3(floor(p))) * strides;
    uvec4 corners = cell.x + cell.y + cell.z + uvec4(0u, strides.x, strides.y, strides.x + strides.y);
    vec3 f = smoothstep(0.0, 1.0, fract(p));
    vec4 z = mix(noise_hash(corners), noise_hash(corners + strides.z), f.z);
    vec2 y = mix(z.xy, z.zw, f.y);
    return mix(y.x, y.y, f.x);
}
