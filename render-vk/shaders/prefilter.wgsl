// Convolves a panorama with the GGX lobe of one roughness, by filtered importance sampling (Křivánek
// and Colbert, 2008).
#import math
#import panorama

var<immediate> roughness: f32;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var source_sampler: sampler;
@group(0) @binding(3) var output: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn convolve(@builtin(global_invocation_id) id: vec3u) {
    let size = vec2f(textureDimensions(output));
    let source_size = vec2f(textureDimensions(source));
    let frame = basis(panorama_direction((vec2f(id.xy) + 0.5) / size));
    let alpha2 = max(square(square(roughness)), 1e-8);
    let texel_angle = 4.0 * PI / (source_size.x * source_size.y);
    let least_level = log2(source_size.x / size.x);
    // Small levels can afford more samples, and their wide lobes need them.
    let samples = select(u32(16.0 + 240.0 * roughness * roughness), 1u, roughness == 0.0);
    var sum = vec4f(0.0);
    for (var index = 0u; index < samples; index++) {
        let share = f32(index) / f32(samples);
        let cosine2 = (1.0 - share) / (1.0 - share + alpha2 * share);
        let angle = f32(index) * 2.399963;
        let half = vec3f(vec2f(cos(angle), sin(angle)) * sqrt(1.0 - cosine2), sqrt(cosine2));
        let direction = reflect(vec3f(0.0, 0.0, -1.0), half);
        let density = alpha2 / (4.0 * PI * square(1.0 - cosine2 + cosine2 * alpha2));
        let level = max(0.5 * log2(1.0 / (f32(samples) * density * texel_angle)), least_level);
        let radiance = textureSampleLevel(source, source_sampler, panorama_uv(frame * direction), level);
        sum += vec4f(radiance.rgb, 1.0) * max(direction.z, 0.0);
    }
    textureStore(output, id.xy, sum / sum.a);
}
