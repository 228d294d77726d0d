uniform vec3 tint;
varying vec3 normal;

void main() {
    gl_FragColor = vec4(tint * dot(normalize(normal), gl_LightSource[0].position.xyz), 1.0);
}
