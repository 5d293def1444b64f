// Equirectangular images: +Y is the top row and -Z is the middle column.
#import view

fn panorama_uv(direction: vec3f) -> vec2f {
    // The nudge keeps atan2 defined at the poles.
    let around = atan2(direction.x, 1e-9 - direction.z);
    return vec2f(0.5 + around / (2.0 * PI), acos(clamp(direction.y, -1.0, 1.0)) / PI);
}

fn panorama_direction(uv: vec2f) -> vec3f {
    let around = (uv.x - 0.5) * 2.0 * PI;
    let down = uv.y * PI;
    return vec3f(sin(around) * sin(down), cos(down), -cos(around) * sin(down));
}
