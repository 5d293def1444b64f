#include "shaders/light.glsl"

void main() {
    vec3 facet = facet_normal();
    vec3 normal = faceted ? facet : normalize(incoming.normal);
    // Blue where a patch is cut coarsely, and orange where it is cut finely.
    float fineness = clamp(log2(incoming.extra.w) / 1.6 - 1.0, 0.0, 1.0);
    vec3 color = color_by_level ? mix(vec3(0.08, 0.25, 0.55), vec3(0.9, 0.4, 0.1), fineness) : vec3(0.5, 0.36, 0.24);
    color *= daylight(normal, toward(-75.0, 30.0), 1.2);
    color *= 1.0 - 0.8 * on_edge(incoming.extra.xyz, draw.size.y / 500.0) * float(patch_edges);
    pixel = vec4(hazy(color, incoming.position), 1.0);
}
