#include "shaders/light.glsl"

const vec3 SAND = vec3(0.62, 0.52, 0.3), GRASS = vec3(0.16, 0.3, 0.06), FOREST = vec3(0.04, 0.13, 0.04);
const vec3 ROCK = vec3(0.25, 0.21, 0.18), SNOW = vec3(0.95);
const vec3 SHALLOWS = vec3(0.08, 0.42, 0.45), DEEPS = vec3(0.01, 0.08, 0.22);

void main() {
    vec3 normal = normalize(incoming.normal);
    float altitude = incoming.extra.x;
    float slope = degrees(acos(clamp(normal.y, 0.0, 1.0)));

    vec3 color = mix(GRASS, FOREST, smoothstep(0.3, 1.6, altitude - sea_level));
    color = mix(SAND, color, smoothstep(0.08, 0.2, altitude - sea_level));
    color = mix(color, SNOW, smoothstep(-0.12, 0.12, altitude - snow_line));
    color = mix(color, ROCK, smoothstep(-5.0, 5.0, slope - rock_slope));
    color *= daylight(normal, toward(-70.0, 35.0), 1.15);

    vec3 water = mix(SHALLOWS, DEEPS, smoothstep(0.0, 1.0, sea_level - altitude));
    color = mix(color, water, smoothstep(0.0, 0.03, sea_level - altitude));
    pixel = vec4(hazy(color, incoming.position), 1.0);
}
