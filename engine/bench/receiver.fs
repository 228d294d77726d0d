// Gives the benchmark's own shadow receiver a program that no material of a level shares.
void surface(inout Surface s) {
    s.color = s.color.bgr;
}
