#ifdef GL_ES
precision mediump float;
#define LOWP lowp
#else
#define LOWP
#endif
#if __VERSION__ >= 130
#define varying in
#define texture2D texture
out vec4 result;
#define gl_FragColor result
#endif
varying LOWP vec2 v_uv;

void main() {
    gl_FragColor = texture2D(texture, v_uv);
}
