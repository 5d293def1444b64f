#include "shaders/light.glsl"

void main() {
    vec3 facet = facet_normal();
    vec3 normal = faceted ? facet : normalize(incoming.normal);
    vec2 square = floor(incoming.uv * 8.0);
    vec3 checks = vec3(incoming.uv, 0.4) * (0.5 + 0.5 * mod(square.x + square.y, 2.0));
    vec3 color = (show_uvs ? checks : draw.color.rgb) * daylight(normal, toward(-30.0, 45.0), 0.9);
    float wire = on_edge(incoming.extra.xyz, draw.size.y / 600.0) * float(wireframe);
    pixel = vec4(color * (1.0 - 0.85 * wire), 1.0);
}
