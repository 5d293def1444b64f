#include "shaders/sun.glsl"

// 1 unless the light saw something nearer than `depth` in this texel.
float reaches(vec2 texel, float depth) {
    ivec2 at = clamp(ivec2(texel), ivec2(0), textureSize(shadow_map, 0) - 1);
    return step(depth, texelFetch(shadow_map, at, 0).r);
}

void main() {
    vec3 normal = normalize(incoming.normal);
    vec3 to_light = toward(light_angle, light_height);
    vec3 seen = seen_by_light(incoming.position);
    vec2 texel = (seen.xy * 0.5 + 0.5) * resolution;

    // `bias` is in metres. `slope_bias` is in texels, over each of which the depth changes by `slope`.
    float facing = clamp(dot(normal, to_light), 0.05, 1.0);
    float slope = sqrt(1.0 - facing * facing) / facing;
    float depth = seen.z - bias / (2.0 * REACH) - slope_bias * slope / resolution;

    float lit = reaches(texel, depth);
    if (filtered) {
        // Percentage-closer filtering: average the answers, never the depths.
        lit = 0.0;
        for (int i = 0; i < 9; i++) {
            lit += reaches(texel + vec2(i % 3 - 1, i / 3 - 1), depth) / 9.0;
        }
    }
    pixel = vec4(draw.color.rgb * daylight(normal, to_light, lit), 1.0);
}
