#include "shaders/light.glsl"

// Rounds to a whole number, and spreads each step over `draw.data.x` pixels.
float rounded(float x) {
    float width = max(fwidth(x) * draw.data.x, 1e-6);
    return floor(x) + clamp((fract(x) - 0.5) / width + 0.5, 0.0, 1.0);
}

void main() {
    vec3 normal = normalize(incoming.normal);
    vec3 to_light = toward(light_angle, 35.0);
    vec3 halfway = normalize(to_light + normalize(draw.eye - incoming.position));
    float light = rounded(max(dot(normal, to_light), 0.0) * bands) / bands;
    float shine = rounded(pow(max(dot(normal, halfway), 0.0), 60.0));
    pixel = vec4(mix(draw.color.rgb * (vec3(0.08, 0.08, 0.2) + 0.9 * light), vec3(1.0), shine), 1.0);
}
