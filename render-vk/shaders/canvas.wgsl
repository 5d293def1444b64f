// Sprites, glyphs and shapes, each one quad. Colours are sRGB-encoded throughout.
#import math

struct Batch {
    // The columns of pixel_from_world, its translation, and the target's size.
    linear: vec4f,
    translation: vec2f,
    size: vec2f,
    // Bit n is set if sampling texture n gives linear colour.
    linear_textures: u32,
}

var<immediate> batch: Batch;
@group(0) @binding(0) var texture_sampler: sampler;
@group(0) @binding(1) var texture0: texture_2d<f32>;
@group(0) @binding(2) var texture1: texture_2d<f32>;
@group(0) @binding(3) var texture2: texture_2d<f32>;
@group(0) @binding(4) var texture3: texture_2d<f32>;
@group(0) @binding(5) var texture4: texture_2d<f32>;
@group(0) @binding(6) var texture5: texture_2d<f32>;
@group(0) @binding(7) var texture6: texture_2d<f32>;
@group(0) @binding(8) var texture7: texture_2d<f32>;

const SPRITE = 0u;
const PREMULTIPLIED_SPRITE = 1u;
const GLYPH = 2u;
const BOX = 3u;
const TRIANGLE = 4u;

struct Varyings {
    @builtin(position) clip: vec4f,
    // A sprite's UV, or a shape's own coordinates in pixels.
    @location(0) point: vec2f,
    // A sprite's least and greatest UV, a box's half size and corner radius, or two corners of a triangle.
    @location(1) @interpolate(flat) outline: vec4f,
    @location(2) @interpolate(flat) fill: vec4f,
    @location(3) @interpolate(flat) stroke: vec4f,
    // The kind, the texture, and a shape's half stroke or a sprite's mip level.
    @location(4) @interpolate(flat) details: vec3f,
}

// `canvas/mod.rs` explains the attributes.
@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @location(0) place: vec4f,
    @location(1) turn: vec4f,
    @location(2) outline: vec4f,
    @location(3) fill: vec4f,
    @location(4) stroke: vec4f,
    @location(5) ids: vec2u,
) -> Varyings {
    let camera = mat2x2f(batch.linear.xy, batch.linear.zw);
    let zoom = length(camera[0]);
    let across = camera * turn.xy / zoom;
    let axes = mat2x2f(across, vec2f(-across.y, across.x));
    let corner = vec2f(vec2u(index & 1u, index >> 1u)) * 2.0 - 1.0;
    var center = camera * place.xy + batch.translation;
    var half = place.zw * zoom;

    var out = Varyings(vec4f(0.0), vec2f(0.0), outline, fill, stroke, vec3f(vec2f(ids), 0.5 * turn.z * zoom));
    if ids.x >= BOX {
        // Room for the stroke, and for the pixel over which the edge fades.
        out.outline = select(outline * zoom, vec4f(half, turn.w * zoom, 0.0), ids.x == BOX);
        half += out.details.z + 1.0;
        out.point = corner * half;
    } else {
        // Half a texel in from its edges, a sprite takes nothing from its neighbours on the sheet.
        let texel = 1.0 / turn.zw;
        out.outline = vec4f(min(outline.xy, outline.zw) + 0.5 * texel, max(outline.xy, outline.zw) - 0.5 * texel);
        out.point = mix(outline.xy, outline.zw, 0.5 * corner + 0.5);
        let density = abs(outline.zw - outline.xy) * turn.zw / max(2.0 * abs(half), vec2f(1e-6));
        out.details.z = log2(max(max(density.x, density.y), 1e-6));
        if ids.x == GLYPH && abs(across.y) < 1e-4 {
            center = round(center - half) + half;
        }
    }
    out.clip = vec4f((center + axes * (corner * half)) / batch.size * 2.0 - 1.0, 0.0, 1.0);
    return out;
}

fn sample(slot: u32, uv: vec2f, level: f32) -> vec4f {
    switch slot {
        case 0u { return textureSampleLevel(texture0, texture_sampler, uv, level); }
        case 1u { return textureSampleLevel(texture1, texture_sampler, uv, level); }
        case 2u { return textureSampleLevel(texture2, texture_sampler, uv, level); }
        case 3u { return textureSampleLevel(texture3, texture_sampler, uv, level); }
        case 4u { return textureSampleLevel(texture4, texture_sampler, uv, level); }
        case 5u { return textureSampleLevel(texture5, texture_sampler, uv, level); }
        case 6u { return textureSampleLevel(texture6, texture_sampler, uv, level); }
        default { return textureSampleLevel(texture7, texture_sampler, uv, level); }
    }
}

// The squared distance to a segment, and the side of it that the point is on.
fn from_edge(point: vec2f, a: vec2f, b: vec2f) -> vec2f {
    let edge = b - a;
    let offset = point - a;
    let nearest = offset - edge * saturate(dot(offset, edge) / max(dot(edge, edge), 1e-12));
    return vec2f(dot(nearest, nearest), sign(edge.x * offset.y - edge.y * offset.x));
}

// Pixels from the shape's edge; negative inside.
fn signed_distance(in: Varyings) -> f32 {
    if u32(in.details.x) == TRIANGLE {
        // The quad is centred on the centroid, which gives the third corner.
        let third = -in.outline.xy - in.outline.zw;
        let a = from_edge(in.point, in.outline.xy, in.outline.zw);
        let b = from_edge(in.point, in.outline.zw, third);
        let c = from_edge(in.point, third, in.outline.xy);
        return sqrt(min(a.x, min(b.x, c.x))) * select(1.0, -1.0, abs(a.y + b.y + c.y) == 3.0);
    }
    let beyond = abs(in.point) - in.outline.xy + in.outline.z;
    return length(max(beyond, vec2f(0.0))) + min(max(beyond.x, beyond.y), 0.0) - in.outline.z;
}

// The share of a pixel covered by a band whose edges are at these signed distances.
fn covered(outer: f32, inner: f32) -> f32 {
    return saturate(0.5 - outer) - saturate(0.5 - inner);
}

fn shape_color(in: Varyings) -> vec4f {
    let distance = signed_distance(in);
    // A box thinner than a pixel fades instead of breaking up.
    let thickness = select(1e9, 2.0 * min(in.outline.x, in.outline.y), u32(in.details.x) == BOX);
    let fill = in.fill * covered(distance, distance + thickness);
    let stroke = in.stroke * covered(distance - in.details.z, distance + in.details.z);
    return stroke + fill * (1.0 - stroke.a);
}

fn sprite_color(in: Varyings, sampled: vec4f) -> vec4f {
    let kind = u32(in.details.x);
    let linear = ((batch.linear_textures >> u32(in.details.y)) & 1u) != 0u;
    let color = select(sampled.rgb, encode_srgb(sampled.rgb), linear) * select(1.0, sampled.a, kind == SPRITE);
    return in.fill * select(vec4f(color, sampled.a), sampled.rrrr, kind == GLYPH);
}

fn sheet_uv(in: Varyings) -> vec2f {
    return min(max(in.point, in.outline.xy), in.outline.zw);
}

@fragment
fn shapes(in: Varyings) -> @location(0) vec4f {
    return shape_color(in);
}

@fragment
fn one_texture(in: Varyings) -> @location(0) vec4f {
    let sampled = textureSampleLevel(texture0, texture_sampler, sheet_uv(in), in.details.z);
    return select(sprite_color(in, sampled), shape_color(in), u32(in.details.x) >= BOX);
}

@fragment
fn many_textures(in: Varyings) -> @location(0) vec4f {
    let sampled = sample(u32(in.details.y), sheet_uv(in), in.details.z);
    return select(sprite_color(in, sampled), shape_color(in), u32(in.details.x) >= BOX);
}
