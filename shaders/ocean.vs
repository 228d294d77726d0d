// A slow swell. It shows on a mesh with a vertex every few units; ocean.fs draws the ripples on any mesh.
#include "swell.glsl"

void vertex(inout Vertex v) {
    mat4 model = model_matrix();
    vec3 world = (model * vec4(v.position, 1.0)).xyz;
    vec3 up = vec3(0.0, 1.0, 0.0) * mat3(model);  // in the model, whichever axis that is
    v.position += up * swell(world.xz) / dot(up, up);
}
