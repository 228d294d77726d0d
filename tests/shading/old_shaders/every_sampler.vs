#version 120
uniform sampler2D texture;
attribute vec3 tangent;
invariant gl_Position;
centroid varying vec3 sample;

mat3 inverse(mat3 m) { return transpose(m); }

void main() {
    float height = texture2DLod(texture, gl_MultiTexCoord0.xy, 0.0).r;
    sample = inverse(gl_NormalMatrix) * (gl_Normal + tangent);
    for (int i = 0; i < 2; i++) gl_TexCoord[i] = gl_ModelViewMatrixInverseTranspose * gl_MultiTexCoord0;
    gl_Position = gl_ModelViewProjectionMatrix * (gl_Vertex + vec4(gl_Normal * height, 0.0));
}
