// Each copy of a triangle turns into a needle on one of its corners, coloured by its direction.
void main() {
    int which = gl_VertexIndex % 3;
    outgoing = corner(gl_VertexIndex - which + gl_InstanceIndex);
    vec3 normal = normalize(outgoing.normal);
    vec3 side = cross(normal, normalize(draw.eye - outgoing.position));
    side *= 0.013 / max(length(side), 1e-4);
    outgoing.position += which == 2 ? normal * normal_length : which == 1 ? side : -side;
    outgoing.extra = vec4(normal * 0.45 + 0.55, 1.0);
    gl_Position = draw.clip_from_world * vec4(outgoing.position, 1.0);
}
