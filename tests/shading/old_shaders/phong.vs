/* Per-pixel Phong, taking light 0 for a lamp. */
varying vec3 N;
varying vec3 eye;

void main(void)
{
	eye = vec3(gl_ModelViewMatrix * gl_Vertex);
	N = normalize(gl_NormalMatrix * gl_Normal);
	gl_Position = gl_ModelViewProjectionMatrix * gl_Vertex;
}
