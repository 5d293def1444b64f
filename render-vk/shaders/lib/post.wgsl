// The interface of a post pass. docs/render-shaders.md gives the same for custom ones.
#import gbuffer

@group(0) @binding(14) var first: texture_2d<f32>;
@group(0) @binding(15) var second: texture_2d<f32>;
@group(0) @binding(16) var bilinear: sampler;
@group(0) @binding(17) var output: texture_storage_2d<rgba16float, write>;
@group(0) @binding(18) var<uniform> parameters: array<vec4f, 16>;

fn output_uv(texel: vec2u) -> vec2f {
    return (vec2f(texel) + 0.5) / vec2f(textureDimensions(output));
}

fn store(texel: vec2u, color: vec3f) {
    if all(texel < textureDimensions(output)) {
        textureStore(output, texel, vec4f(color, 1.0));
    }
}
