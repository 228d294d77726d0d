// The glow as what it adds to a dim picture's encoded values.
out vec4 pixel;

uniform sampler2D previous;
uniform float strength;

void main() {
    const vec3 dim = vec3(0.04);
    vec3 glow = tent(previous, 0.5) * strength;
    pixel = vec4(sw_encoded(glow / (1.0 + glow) + dim) - sw_encoded(dim), 1.0);
}
