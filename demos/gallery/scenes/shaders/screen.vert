// One triangle that covers the pass's region, with UVs from 0 to 1 across that.
void main() {
    vec2 uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
    outgoing = Point(vec3(0.0), vec3(0.0), uv, vec4(0.0));
    gl_Position = vec4(uv * 2.0 - 1.0, 0.0, 1.0);
}
