// Written to run on every version, by way of macros.
#if __VERSION__ >= 130
#define ATTRIBUTE in
#define VARYING out
#else
#define ATTRIBUTE attribute
#define VARYING varying
#endif
ATTRIBUTE vec4 in_uv;
VARYING vec2 v_uv;

void main() {
    v_uv = in_uv.xy / in_uv.w;
    gl_Position = ftransform();
}
