// The largest half float, near enough. Radiance is kept below it.
const MAX_RADIANCE: f32 = 60000.0;

fn square(x: f32) -> f32 {
    return x * x;
}

fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

fn max3(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

// A rotation that takes +Z to a unit vector.
fn basis(z: vec3f) -> mat3x3f {
    let x = normalize(cross(select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(z.y) > 0.9), z));
    return mat3x3f(x, cross(z, x), z);
}

fn encode_srgb(color: vec3f) -> vec3f {
    return select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3f(0.0031308));
}
