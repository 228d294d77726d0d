// A texture, stretched over the target.
in vec2 screen_position;
out vec4 pixel;

uniform sampler2D previous;

void main() {
    pixel = textureLod(previous, screen_position * 0.5 + 0.5, 0.0);
}
