// A mesh's vertices and material. docs/render-shaders.md gives the same interface for custom shaders.
#import surface

struct Material {
    base_color: vec4f,
    emission: vec3f,
    alpha_cutoff: f32,
    // Occlusion strength, roughness, metalness and normal scale.
    factors: vec4f,
    // Two rows for each map: u or v is dot(row.xyz, (uv, 1)). The first row's w picks the UV set, and
    // the second's is 1 if the map is present.
    uv_rows: array<vec4f, 10>,
}

@group(0) @binding(14) var<uniform> material: Material;
// The same again, for branching on. See `Frame::branching`.
@group(0) @binding(26) var<storage> material_flags: Material;
@group(0) @binding(15) var base_color_map: texture_2d<f32>;
@group(0) @binding(16) var metallic_roughness_map: texture_2d<f32>;
@group(0) @binding(17) var normal_map: texture_2d<f32>;
@group(0) @binding(18) var occlusion_map: texture_2d<f32>;
@group(0) @binding(19) var emission_map: texture_2d<f32>;
@group(0) @binding(20) var base_color_sampler: sampler;
@group(0) @binding(21) var metallic_roughness_sampler: sampler;
@group(0) @binding(22) var normal_sampler: sampler;
@group(0) @binding(23) var occlusion_sampler: sampler;
@group(0) @binding(24) var emission_sampler: sampler;

struct Varyings {
    // The depth pass must cover exactly the same pixels.
    @invariant @builtin(position) clip: vec4f,
    // World position, and 1 if the object is highlighted.
    @location(0) position: vec4f,
    @location(1) normal: vec3f,
    // w is the bitangent's sign, or 0 if the mesh has no tangents.
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
}

struct GBuffer {
    @location(0) normal: vec4f,
    @location(1) color: vec4f,
    @location(2) material: vec4f,
    @location(3) emission: vec4f,
}

// A material at one point.
struct Sample {
    color: vec4f,
    normal: vec3f,
    // Occlusion, roughness and metalness.
    material: vec3f,
    emission: vec3f,
}

fn map_uv(map: u32, uvs: vec4f) -> vec2f {
    let u = material.uv_rows[2u * map];
    let uv = vec3f(select(uvs.xy, uvs.zw, u.w > 0.0), 1.0);
    return vec2f(dot(u.xyz, uv), dot(material.uv_rows[2u * map + 1u].xyz, uv));
}

fn has_map(map: u32) -> bool {
    return material_flags.uv_rows[2u * map + 1u].w > 0.0;
}

fn sample_color(uvs: vec4f, color: vec4f) -> vec4f {
    return material.base_color * color * textureSample(base_color_map, base_color_sampler, map_uv(0u, uvs));
}

fn unit(v: vec3f) -> vec3f {
    return v * inverseSqrt(max(dot(v, v), 1e-30));
}

fn mapped_normal(in: Varyings, normal: vec3f) -> vec3f {
    let uv = map_uv(2u, in.uvs);
    let bump = textureSample(normal_map, normal_sampler, uv).xyz * 2.0 - 1.0;
    // Without tangents, the frame follows from how position and UV change across the pixel. glTF's
    // V runs down, and its bitangent up.
    let du = vec2f(dpdx(uv.x), dpdy(uv.x));
    let dv = vec2f(dpdx(uv.y), dpdy(uv.y));
    let orientation = sign(du.x * dv.y - du.y * dv.x);
    let along_u = unit(dpdx(in.position.xyz) * dv.y - dpdy(in.position.xyz) * dv.x) * orientation;
    let against_v = unit(dpdx(in.position.xyz) * du.y - dpdy(in.position.xyz) * du.x) * orientation;
    let given = in.tangent.w != 0.0;
    let raw = select(along_u, in.tangent.xyz, given);
    let tangent = unit(raw - normal * dot(normal, raw));
    let across = cross(normal, tangent);
    let bitangent = across * sign(select(dot(across, against_v), in.tangent.w, given));
    return unit((tangent * bump.x + bitangent * bump.y) * material.factors.w + normal * bump.z);
}

// A normal that turns quickly within a pixel would make highlights sparkle, so that spread is added
// to the roughness (Tokuyoshi and Kaplanyan, 2019).
fn filtered_roughness(roughness: f32, normal: vec3f) -> f32 {
    let variance = dot(dpdx(normal), dpdx(normal)) + dot(dpdy(normal), dpdy(normal));
    return sqrt(sqrt(saturate(square(square(roughness)) + min(0.25 * variance, 0.1))));
}

fn sample_material(in: Varyings, front: bool) -> Sample {
    let smooth_normal = unit(in.normal);
    var out = Sample(sample_color(in.uvs, in.color), smooth_normal, vec3f(1.0, material.factors.yz), material.emission);
    if has_map(1u) {
        out.material *= vec3f(1.0, textureSample(metallic_roughness_map, metallic_roughness_sampler, map_uv(1u, in.uvs)).gb);
    }
    if has_map(2u) {
        out.normal = mapped_normal(in, smooth_normal);
    }
    if has_map(3u) {
        out.material.x = mix(1.0, textureSample(occlusion_map, occlusion_sampler, map_uv(3u, in.uvs)).r, material.factors.x);
    }
    if has_map(4u) {
        out.emission *= textureSample(emission_map, emission_sampler, map_uv(4u, in.uvs)).rgb;
    }
    out.material.y = filtered_roughness(out.material.y, smooth_normal);
    out.normal *= select(-1.0, 1.0, front);
    return out;
}

fn surface_of(in: Varyings, sample: Sample) -> Surface {
    return surface_at(in.clip.xy, in.clip.z, sample.normal, sample.color.rgb, sample.material);
}

fn pack(sample: Sample, highlighted: f32) -> GBuffer {
    return GBuffer(
        vec4f(sample.normal * 0.5 + 0.5, 0.0),
        vec4f(sample.color.rgb, 0.0),
        vec4f(sample.material, highlighted),
        vec4f(min(sample.emission, vec3f(MAX_RADIANCE)), 0.0),
    );
}
