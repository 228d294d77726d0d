// Half the size, blurred.
out vec4 pixel;

uniform sampler2D previous;

void main() {
    pixel = vec4(tent(previous, 1.0), 1.0);
}
