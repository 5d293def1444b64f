// A model as the camera sees it. `extra` is the barycentric coordinate: 1 at its own corner, and 0
// along the edge across from that.
void main() {
    outgoing = corner(gl_VertexIndex);
    outgoing.extra = vec4(equal(ivec4(gl_VertexIndex % 3), ivec4(0, 1, 2, 3)));
    gl_Position = draw.clip_from_world * vec4(outgoing.position, 1.0);
}
