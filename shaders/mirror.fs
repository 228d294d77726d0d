// A mirror that shows a cube map. Use it with lit="false".
#include "srgb.glsl"

uniform samplerCube surroundings;

void surface(inout Surface s) {
    s.color *= from_srgb(texture(surroundings, reflect(s.position - u_camera_position, s.normal)).rgb);
}
