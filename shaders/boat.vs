// Rides the swell of ocean.vs, and rolls with it. Give both materials the same `wave_height`.
#include "swell.glsl"

void vertex(inout Vertex v) {
    mat4 model = model_matrix();
    vec2 place = model[3].xz;
    float rise = swell(place);
    vec2 tilt = vec2(swell(place + model[0].xz), swell(place + model[2].xz)) - rise;
    v.position += vec3(-tilt.x * v.position.y, rise + dot(tilt, v.position.xz), -tilt.y * v.position.y);
}
