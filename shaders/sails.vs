// Turns the model about its z axis.

uniform float seconds = 15.0;  // for one turn

void vertex(inout Vertex v) {
    float angle = 6.2831853 * u_time / seconds;
    mat2 turn = mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
    v.position.xy = turn * v.position.xy;
    v.normal.xy = turn * v.normal.xy;
}
