varying vec3 N;
varying vec3 eye;

void main (void)
{
	vec3 n = normalize(N);
	vec3 L = normalize(gl_LightSource[0].position.xyz - eye);
	vec3 R = reflect(-L, n);
	vec4 sum = gl_FrontLightModelProduct.sceneColor + gl_FrontLightProduct[0].ambient;
	sum += gl_FrontLightProduct[0].diffuse * max(dot(n, L), 0.0);
	sum += gl_FrontLightProduct[0].specular * pow(max(dot(R, normalize(-eye)), 0.0), gl_FrontMaterial.shininess);
	gl_FragColor = sum;
}
