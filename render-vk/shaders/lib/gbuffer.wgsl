#import surface

@group(0) @binding(1) var gbuffer_depth: texture_2d<f32>;
@group(0) @binding(2) var gbuffer_normal: texture_2d<f32>;
@group(0) @binding(3) var gbuffer_color: texture_2d<f32>;
// Occlusion, roughness, metalness, and whether the object is highlighted.
@group(0) @binding(4) var gbuffer_material: texture_2d<f32>;

fn depth_at(pixel: vec2i) -> f32 {
    return textureLoad(gbuffer_depth, pixel, 0).x;
}

// Where nothing was drawn, a depth whose distance is huge but finite.
fn finite_depth(depth: f32) -> f32 {
    return select(depth, abs(view.far_depth - 1e-7), depth == view.far_depth);
}

fn normal_at(pixel: vec2i) -> vec3f {
    let stored = textureLoad(gbuffer_normal, pixel, 0).xyz * view.normal_decode.x + view.normal_decode.y;
    return stored * inverseSqrt(max(dot(stored, stored), 1e-12));
}

fn load_surface(pixel: vec2i, depth: f32) -> Surface {
    let color = textureLoad(gbuffer_color, pixel, 0).rgb;
    let material = textureLoad(gbuffer_material, pixel, 0).rgb;
    return surface_at(center(pixel), finite_depth(depth), normal_at(pixel), color, material);
}
