// Ground under the sea is lifted to its surface. `extra.x` remembers the true height.
void main() {
    outgoing = corner(gl_VertexIndex);
    outgoing.extra.x = outgoing.position.y;
    outgoing.position.y = max(outgoing.position.y, sea_level);
    gl_Position = draw.clip_from_world * vec4(outgoing.position, 1.0);
}
