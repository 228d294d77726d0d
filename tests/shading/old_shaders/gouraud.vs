#version 120
// The fixed pipeline over all lights, as people copied it.
void add(in gl_LightSourceParameters light, in vec3 normal, in vec3 at, inout vec4 diffuse, inout vec4 specular) {
    vec3 to = light.position.xyz - at * light.position.w;
    float d = length(to);
    float fade = 1.0 / (light.constantAttenuation + d * (light.linearAttenuation + d * light.quadraticAttenuation));
    if (light.spotCutoff <= 90.0) fade *= step(light.spotCosCutoff, dot(-to / d, light.spotDirection));
    diffuse += light.ambient + light.diffuse * fade * max(dot(normal, to / d), 0.0);
    specular += light.specular * pow(max(dot(normal, light.halfVector.xyz), 0.0), gl_FrontMaterial.shininess);
}

void main() {
    vec4 diffuse = gl_LightModel.ambient, specular = vec4(0);
    vec3 normal = normalize(gl_NormalMatrix * gl_Normal * gl_NormalScale);
    for (int i = 0; i < gl_MaxLights; ++i)
        add(gl_LightSource[i], normal, (gl_ModelViewMatrix * gl_Vertex).xyz, diffuse, specular);
    gl_FrontColor = gl_FrontMaterial.emission + diffuse * gl_FrontMaterial.diffuse;
    gl_FrontSecondaryColor = specular * gl_FrontMaterial.specular;
    gl_Position = ftransform();
}
