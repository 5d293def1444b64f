// Edge-aware filtering and upsampling. A guide is a view-space normal's x and y, and a distance.
#import view

// Half floats end at 65504, so this is where nothing was drawn.
const NOWHERE = vec3f(0.0, 0.0, 65000.0);

fn guide_of(normal: vec3f, distance: f32) -> vec3f {
    return vec3f(normal.xy, min(distance, NOWHERE.z));
}

// The change of distance across one pixel that the surface's own slope explains.
fn depth_slope(guide: vec3f, pixel: vec2f) -> f32 {
    let normal = vec3f(guide.xy, sqrt(saturate(1.0 - dot(guide.xy, guide.xy))));
    let facing = abs(dot(normal, toward_eye(view_position(pixel, guide.z))));
    return pixel_size(guide.z) / max(facing, 0.04);
}

// Near 1 for two samples of one surface, and 0 across an edge. They may differ by `reach` in distance.
fn similarity(a: vec3f, b: vec3f, reach: f32) -> f32 {
    return similarity_across(a, b, reach, 4.0);
}

// `crease` is how much a turn of the normal counts.
fn similarity_across(a: vec3f, b: vec3f, reach: f32, crease: f32) -> f32 {
    let turn = a.xy - b.xy;
    let gap = abs(a.z - b.z) / (reach + 0.003 * abs(a.z));
    return saturate(1.0 - crease * dot(turn, turn)) * saturate(2.0 - gap);
}

struct Tap {
    texel: vec2i,
    weight: f32,
}

// One of the four bilinear taps of a pixel in an image whose texel n lies on pixel n * scale.
fn upsampling_tap(pixel: vec2i, scale: i32, size: vec2i, index: i32) -> Tap {
    let corner = vec2i(index & 1, index >> 1u);
    let position = vec2f(pixel) / f32(scale);
    // Never quite zero, so that a far tap stands in when the near ones are across an edge.
    let weights = max(1.0 - abs(fract(position) - vec2f(corner)), vec2f(0.001));
    return Tap(min(vec2i(position) + corner, size - 1), weights.x * weights.y);
}
