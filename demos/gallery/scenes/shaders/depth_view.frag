// The shadow map, with near as white.
void main() {
    float depth = texelFetch(shadow_map, ivec2(min(incoming.uv, 0.9999) * resolution), 0).r;
    pixel = vec4(vec3(pow(clamp(1.25 - 1.25 * depth, 0.0, 1.0), 2.2)), 1.0);
}
