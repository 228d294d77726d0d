// Light and fog for each vertex, and no shadows: for far things, whose triangles are a few pixels each.
// It is plain GLSL 1.20, whose built-in state follows the level's sun and fog.

uniform float variety = 0.0;  // how much the colour differs from one instance to the next

void main() {
    vec4 seen = gl_ModelViewMatrix * gl_Vertex;
    vec3 normal = normalize(mat3(gl_ModelViewMatrix) * gl_Normal);
    vec3 sun = gl_LightSource[0].diffuse.rgb * gl_LightSource[0].diffuse.rgb;  // squares stand in for linear light
    vec3 light = gl_LightModel.ambient.rgb * (0.8 + 0.4 * gl_Normal.y)
        + 0.66 * sun * max(dot(normal, gl_LightSource[0].position.xyz), 0.0);

    float chance = fract(dot(model_matrix()[3].xz, vec2(7.31, 3.77))) - 0.5;
    vec3 color = gl_Color.rgb * (1.0 + variety * chance * vec3(1.6, 1.0, 0.3));
    float haze = clamp((length(seen.xyz) - gl_Fog.start) * gl_Fog.scale, 0.0, 1.0);
    gl_FrontColor = vec4(sqrt(mix(color * color * light, 0.9 * gl_Fog.color.rgb * gl_Fog.color.rgb, haze)), 1.0);
    gl_Position = gl_ProjectionMatrix * seen;
}
