#version 120
void main() {
    vec4 eye = gl_ModelViewMatrix * gl_Vertex;
    gl_ClipVertex = eye;
    gl_FogFragCoord = abs(eye.z);
    gl_TexCoord[0] = gl_TextureMatrix[0] * gl_MultiTexCoord0;
    gl_FrontColor = gl_BackColor = gl_Color;
    gl_Position = gl_ProjectionMatrix * eye;
}
