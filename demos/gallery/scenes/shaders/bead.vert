// Eight squares that run along one segment.
#include "shaders/spline.glsl"

void main() {
    vec2 square = square_corner(gl_VertexIndex) * 2.0 - 1.0;
    float t = (gl_VertexIndex / 6 + fract(draw.time)) / 8.0;
    outgoing = Point(vec3(0.0), vec3(0.0), square, vec4(1.0));
    gl_Position = on_screen(spline(gl_InstanceIndex, t) + square * 0.011);
}
