#version 120
void main() { gl_FragColor = vec4(gl_Color.rgb + gl_SecondaryColor.rgb, gl_Color.a); }
