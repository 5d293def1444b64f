// From linear radiance to the final picture.
#import gbuffer

// A `ToneMapping` or a `DebugView`.
var<immediate> mode: u32;
@group(0) @binding(14) var source: texture_2d<f32>;
@group(0) @binding(15) var bilinear: sampler;
@group(0) @binding(16) var output: texture_storage_2d<rgba16float, write>;

fn store(pixel: vec2u, color: vec3f) {
    if all(vec2f(pixel) < view.size) {
        textureStore(output, pixel, vec4f(color, 1.0));
    }
}

// Khronos PBR Neutral: colours stay as authored until they near white.
fn neutral(radiance: vec3f) -> vec3f {
    const KNEE = 0.76;
    let least = min(radiance.r, min(radiance.g, radiance.b));
    let color = radiance - select(0.04, least - 6.25 * least * least, least < 0.08);
    let peak = max(max3(color), KNEE);
    let compressed = 1.0 - square(1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3f(compressed), color * (compressed / peak), 1.0 / (0.15 * (peak - compressed) + 1.0));
}

// Narkowicz's fit of the ACES curve.
fn filmic(radiance: vec3f) -> vec3f {
    let x = 0.6 * radiance;
    return x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14);
}

@compute @workgroup_size(8, 8)
fn tone_map(@builtin(global_invocation_id) id: vec3u) {
    var color = min(textureLoad(source, on_screen(vec2i(id.xy)), 0).rgb, vec3f(MAX_RADIANCE));
    switch mode {
        case 0u { color = neutral(color); }
        case 1u { color = filmic(color); }
        default {}
    }
    // Under half a level of ordered noise, against banding in skies.
    let dither = fract(dot(vec2f(id.xy), vec2f(0.7548777, 0.5698403))) - 0.5;
    store(id.xy, select(encode_srgb(saturate(color)) + dither * (0.8 / 255.0), vec3f(1.0), color >= vec3f(0.999)));
}

fn luma(pixel: vec2i) -> f32 {
    return luminance(textureLoad(source, on_screen(pixel), 0).rgb);
}

fn color_between(point: vec2f) -> vec3f {
    return textureSampleLevel(source, bilinear, point / view.size, 0.0).rgb;
}

// How far an edge of brightness `level` goes on from `start`, and how brightness changes there.
fn edge_end(start: vec2f, direction: vec2f, level: f32, tolerance: f32) -> vec2f {
    var end = vec2f(0.0);
    for (var step = 0; step < 8 && abs(end.y) < tolerance; step++) {
        end.x += max(1.0, f32(step) - 1.0);
        end.y = luminance(color_between(start + direction * end.x)) - level;
    }
    return end;
}

// Lottes's FXAA: find the stair step that a pixel is on, and blend across it by the share covered.
@compute @workgroup_size(8, 8)
fn anti_alias(@builtin(global_invocation_id) id: vec3u) {
    let pixel = on_screen(vec2i(id.xy));
    var color = textureLoad(source, pixel, 0).rgb;
    let own = luminance(color);
    let before = vec2f(luma(pixel - vec2i(1, 0)), luma(pixel - vec2i(0, 1)));
    let after = vec2f(luma(pixel + vec2i(1, 0)), luma(pixel + vec2i(0, 1)));
    let high = max3(vec3f(max(before, after), own));
    let contrast = high + max3(-vec3f(min(before, after), own));
    if contrast > max(0.04, 0.125 * high) {
        let above = vec2f(luma(pixel + vec2i(-1, -1)), luma(pixel + vec2i(1, -1)));
        let below = vec2f(luma(pixel + vec2i(-1, 1)), luma(pixel + vec2i(1, 1)));
        let curvature = 2.0 * abs(before + after - 2.0 * own)
            + abs(vec2f(above.x + above.y, above.x + below.x) - 2.0 * before.yx)
            + abs(vec2f(below.x + below.y, above.y + below.y) - 2.0 * after.yx);
        let axis = select(vec2f(1.0, 0.0), vec2f(0.0, 1.0), curvature.y >= curvature.x);
        let steps = vec2f(dot(before, axis), dot(after, axis)) - own;
        let backward = abs(steps.x) > abs(steps.y);
        let across = select(axis, -axis, backward);
        let step = select(steps.y, steps.x, backward);

        let start = center(pixel) + 0.5 * across;
        let a = edge_end(start, axis.yx, own + 0.5 * step, 0.25 * abs(step));
        let b = edge_end(start, -axis.yx, own + 0.5 * step, 0.25 * abs(step));
        let nearer = select(b, a, a.x < b.x);
        let covered = select(0.0, 0.5 - nearer.x / (a.x + b.x), nearer.y * step > 0.0);
        // A feature thinner than a pixel has no stair to follow, and is softened instead.
        let around = dot(2.0 * (before + after) + above + below, vec2f(1.0 / 12.0));
        let thin = 0.5 * square(smoothstep(0.0, 1.0, abs(around - own) / contrast));
        color = color_between(center(pixel) + across * max(covered, thin));
    }
    store(id.xy, color);
}

// Black for none, then blue through green to red at 32.
fn heat(count: f32) -> vec3f {
    let t = saturate(log2(max(count, 1.0)) / 5.0);
    return saturate(1.5 - abs(4.0 * t * 0.75 + 0.5 - vec3f(3.0, 2.0, 1.0))) * min(count, 1.0);
}

@compute @workgroup_size(8, 8)
fn debug_view(@builtin(global_invocation_id) id: vec3u) {
    let pixel = on_screen(vec2i(id.xy));
    let depth = depth_at(pixel);
    let value = textureLoad(source, min(pixel, vec2i(textureDimensions(source)) - 1), 0).rgb;
    var color = value;
    switch mode {
        case 0u, 3u { color = encode_srgb(saturate(value)); }
        case 4u { color = vec3f(1.0 / (1.0 + 0.1 * abs(distance_of(finite_depth(depth))))); }
        case 5u { color = value.xxx; }
        case 6u { color = vec3f(min(value.x, 1.0)); }
        case 7u { color = heat(value.x); }
        default {}
    }
    store(id.xy, select(color, vec3f(f32(mode == 5u)), depth == view.far_depth));
}
