// From a colour as people type it, or as a sampler of your own returns it, to the linear colour that a hook works in.
vec3 from_srgb(vec3 c) {
    return c * (c * (c * 0.3053 + 0.6822) + 0.0125);
}
