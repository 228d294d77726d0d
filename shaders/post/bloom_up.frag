// Twice the size, mixed with the sharper picture of that size.
out vec4 pixel;

uniform sampler2D previous;
uniform sampler2D same_size;

void main() {
    pixel = vec4(mix(tent(same_size, 0.5), tent(previous, 0.75), 0.62), 1.0);
}
