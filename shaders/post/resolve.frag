// Copies the picture to the caller's framebuffer, whatever formats that has.
in vec2 screen_position;
out vec4 pixel;

uniform SampledImage colors;
uniform SampledImage depths;

void main() {
    ivec2 at = ivec2((screen_position * 0.5 + 0.5) * vec2(image_size(colors)));
    vec3 sum = vec3(0.0);
    for (int index = 0; index < SAMPLES; index++) sum += texelFetch(colors, at, index).rgb;
    pixel = vec4(sum / float(SAMPLES), 1.0);
    gl_FragDepth = texelFetch(depths, at, 0).r;
}
