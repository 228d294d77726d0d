#define LAYER(map, unit) texture2D(map, gl_TexCoord[unit].st)
uniform sampler2D texture, detail;

vec4 modulate(sampler2D base, sampler2D over) {
    return LAYER(base, 0) * LAYER(over, 1);
}

void main() {
    gl_FragData[0] = modulate(texture, detail);
}
