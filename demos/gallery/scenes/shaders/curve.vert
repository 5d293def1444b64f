// A ribbon of `pieces` quads along one segment. The quads beyond those shrink to nothing.
#include "shaders/spline.glsl"

void main() {
    vec2 square = square_corner(gl_VertexIndex);
    float t = min((gl_VertexIndex / 6 + square.x) / pieces, 1.0);
    vec2 along = spline(gl_InstanceIndex, t + 0.005) - spline(gl_InstanceIndex, t - 0.005);
    vec2 across = vec2(-along.y, along.x) / max(length(along), 1e-9);
    vec3 color = gl_InstanceIndex < 2 ? vec3(1.0, 0.3, 0.1) : vec3(0.1, 0.7, 0.6);
    outgoing = Point(vec3(0.0), vec3(0.0), square, vec4(color, 1.0));
    gl_Position = on_screen(spline(gl_InstanceIndex, t) + across * (square.y - 0.5) * 0.012);
}
