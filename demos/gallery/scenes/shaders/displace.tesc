// The level falls with distance, so that triangles are about one size on the screen.
float level_at(vec3 position) {
    return clamp(detail / distance(position, draw.eye), 1.0, 32.0);
}

void main() {
    outgoing[gl_InvocationID] = incoming[gl_InvocationID];

    // Outer level i is for the edge across from corner i. A sum is the same either way round, so
    // the patch next door gets the very same number.
    vec3 a = incoming[(gl_InvocationID + 1) % 3].position, b = incoming[(gl_InvocationID + 2) % 3].position;
    float middle = level_at((incoming[gl_InvocationID].position + a + b) / 3.0);
    gl_TessLevelOuter[gl_InvocationID] = allow_cracks ? middle : level_at((a + b) / 2.0);
    if (gl_InvocationID == 0) {
        gl_TessLevelInner[0] = middle;
    }
    outgoing[gl_InvocationID].extra.w = level_at(incoming[gl_InvocationID].position);
}
