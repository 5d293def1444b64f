#include "shaders/sun.glsl"

void main() {
    outgoing = corner(gl_VertexIndex);
    gl_Position = vec4(seen_by_light(outgoing.position), 1.0);
}
