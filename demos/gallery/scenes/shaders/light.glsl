// The direction toward a light, from its angles in degrees.
vec3 toward(float around, float above) {
    float a = radians(around), b = radians(above);
    return vec3(sin(a) * cos(b), sin(b), cos(a) * cos(b));
}

// Warm sunlight, of which `lit` arrives, and cool light from the sky.
vec3 daylight(vec3 normal, vec3 to_light, float lit) {
    vec3 sky = vec3(0.13, 0.17, 0.25) * (0.7 + 0.3 * normal.y);
    return sky + vec3(1.0, 0.92, 0.8) * max(dot(normal, to_light), 0.0) * lit;
}

// Fades to the sky toward the rim of a landscape, which hides that it ends.
vec3 hazy(vec3 color, vec3 position) {
    return mix(color, vec3(0.42, 0.58, 0.8), smoothstep(11.0, 16.0, length(position.xz)));
}

#ifdef FRAGMENT
// The triangle's own normal, from how the position changes across a pixel.
vec3 facet_normal() {
    return normalize(cross(dFdy(incoming.position), dFdx(incoming.position)));
}

// 1 on a triangle's edges, for a line that is `width` pixels wide.
float on_edge(vec3 barycentric, float width) {
    vec3 pixels = barycentric / max(fwidth(barycentric), 1e-6);
    return clamp(width * 0.5 + 0.5 - min(pixels.x, min(pixels.y, pixels.z)), 0.0, 1.0);
}
#endif
