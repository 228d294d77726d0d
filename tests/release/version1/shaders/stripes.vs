void vertex(inout Vertex v) {
    v.position.x += 0.3 * v.uv.y;
}
