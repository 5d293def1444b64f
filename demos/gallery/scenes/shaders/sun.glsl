#include "shaders/light.glsl"

// The light sees a box that reaches this far from the origin each way.
const float REACH = 6.0;

// An orthographic view from the light: x and y from -1 to 1, and depth from 0 to 1.
vec3 seen_by_light(vec3 position) {
    vec3 back = toward(light_angle, light_height);
    vec3 right = normalize(cross(vec3(0.0, 1.0, 0.0), back));
    vec3 seen = position * mat3(right, cross(right, back), -back) / REACH;
    return vec3(seen.xy, seen.z * 0.5 + 0.5);
}
