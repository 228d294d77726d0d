varying vec4 gl_TexCoord[3];

void main() {
    gl_TexCoord[0] = gl_MultiTexCoord0;
    gl_TexCoord[1].st = gl_MultiTexCoord1.st * 2.0;
    gl_TexCoord[2] = vec4(dot(gl_Vertex, gl_ObjectPlaneS[2]), dot(gl_Vertex, gl_ObjectPlaneT[2]), 0.0, 1.0);
    gl_Position = ftransform();
}
