// Ambient occlusion. See `ao.rs` for the method.
#import gbuffer
#import guide

struct Parameters {
    radius: f32,
    strength: f32,
    bias: f32,
    // Pixels from one sample point to the next.
    scale: i32,
    // The direction of a blur.
    axis: vec2i,
}

var<immediate> parameters: Parameters;
// A guide, and then how open the point is.
@group(0) @binding(14) var source: texture_2d<f32>;
@group(0) @binding(15) var output: texture_storage_2d<rgba16float, write>;

const DIRECTIONS = 4;
const STEPS = 4;

struct Point {
    pixel: vec2i,
    position: vec3f,
    normal: vec3f,
    // The radius in pixels, and in metres.
    reach: f32,
    radius: f32,
    // Two values in [0, 1), which each take 16 steps over a block of 4×4 texels.
    jitter: vec2f,
    drawn: bool,
}

fn position_at(pixel: vec2i, depth: f32) -> vec3f {
    return view_position(center(pixel), distance_of(finite_depth(depth)));
}

fn point_at(texel: vec2i) -> Point {
    let pixel = on_screen(texel * parameters.scale);
    let depth = depth_at(pixel);
    let position = position_at(pixel, depth);
    let size = pixel_size(-position.z);
    let reach = min(parameters.radius / size, 0.2 * view.size.y);
    let cell = texel & vec2i(3);
    let jitter = vec2f(f32((cell.x * 4 + cell.y * 9) & 15), f32(((cell.x + cell.y) & 3) * 4 + cell.x));
    let normal = view_direction(normal_at(pixel));
    return Point(pixel, position, normal, reach, reach * size, (jitter + 0.5) / 16.0, depth != view.far_depth);
}

fn store(texel: vec2i, point: Point, occlusion: f32) {
    let open = pow(max(1.0 - occlusion, 1e-4), parameters.strength);
    let value = select(vec4f(NOWHERE, 1.0), vec4f(guide_of(point.normal, -point.position.z), open), point.drawn);
    if all(texel < vec2i(textureDimensions(output))) {
        textureStore(output, texel, value);
    }
}

@compute @workgroup_size(8, 8)
fn horizon(@builtin(global_invocation_id) id: vec3u) {
    let point = point_at(vec2i(id.xy));
    let angle = point.jitter.x * 2.0 * PI / f32(DIRECTIONS);
    var direction = vec2f(cos(angle), sin(angle));
    var occlusion = 0.0;
    for (var turn = 0; turn < DIRECTIONS; turn++) {
        // The sine of the highest elevation so far above the tangent plane.
        var highest = parameters.bias;
        for (var step = 0; step < STEPS; step++) {
            let along = square((f32(step) + point.jitter.y) / f32(STEPS));
            let pixel = on_screen(vec2i(center(point.pixel) + direction * (1.0 + along * point.reach)));
            let offset = position_at(pixel, depth_at(pixel)) - point.position;
            // A sample may land on the point's own pixel, where the offset is only rounding error.
            let distance2 = dot(offset, offset) + square(0.1 * point.radius / point.reach);
            // What is far in front must not raise the horizon, or objects would wear dark halos.
            let weight = saturate(1.0 - distance2 / square(point.radius));
            let rise = max(dot(point.normal, offset) * inverseSqrt(distance2) - highest, 0.0);
            highest += rise * weight;
        }
        occlusion += highest - parameters.bias;
        direction = vec2f(-direction.y, direction.x);
    }
    store(vec2i(id.xy), point, occlusion / (f32(DIRECTIONS) * (1.0 - parameters.bias)));
}

@compute @workgroup_size(8, 8)
fn hemisphere(@builtin(global_invocation_id) id: vec3u) {
    const SAMPLES = DIRECTIONS * STEPS;
    let point = point_at(vec2i(id.xy));
    let frame = basis(point.normal);
    let margin = parameters.bias * point.radius * 0.25 + pixel_size(-point.position.z);
    var occlusion = 0.0;
    for (var index = 0; index < SAMPLES; index++) {
        // A cosine-weighted spiral, whose points crowd toward the centre.
        let share = (f32(index) + 0.5) / f32(SAMPLES);
        let angle = f32(index) * 2.399963 + point.jitter.x * 2.0 * PI;
        let direction = vec3f(vec2f(cos(angle), sin(angle)) * sqrt(share), sqrt(1.0 - share));
        let length = mix(0.1, 1.0, square(fract(f32(index) * 0.754878 + point.jitter.y)));
        let probe = point.position + frame * direction * (length * point.radius) + point.normal * margin;
        let pixel = on_screen(vec2i(pixel_of(probe)));
        let seen = position_at(pixel, depth_at(pixel));
        let in_front = seen.z - probe.z;
        let above = dot(seen - point.position, point.normal) > margin;
        occlusion += select(0.0, saturate(2.0 - 2.0 * in_front / point.radius), in_front > 0.0 && above);
    }
    store(vec2i(id.xy), point, occlusion / f32(SAMPLES));
}

// Five taps with half weight at the ends: exactly one period of the jitter, and centred.
@compute @workgroup_size(8, 8)
fn blur(@builtin(global_invocation_id) id: vec3u) {
    let size = vec2i(textureDimensions(source));
    let texel = min(vec2i(id.xy), size - 1);
    let own = textureLoad(source, texel, 0);
    let slope = depth_slope(own.xyz, center(texel * parameters.scale)) * f32(parameters.scale);
    var sum = vec2f(own.w, 1.0);
    for (var index = 0; index < 4; index++) {
        let offset = index - 2 + index / 2;
        let other = textureLoad(source, clamp(texel + parameters.axis * offset, vec2i(0), size - 1), 0);
        let apart = f32(abs(offset));
        // Occlusion is alike on both sides of a crease, and it takes both to cover the jitter.
        sum += vec2f(other.w, 1.0) * (similarity_across(own.xyz, other.xyz, slope * apart, 0.4) / apart);
    }
    if all(vec2i(id.xy) < size) {
        textureStore(output, texel, vec4f(own.xyz, sum.x / sum.y));
    }
}

@compute @workgroup_size(8, 8)
fn upsample(@builtin(global_invocation_id) id: vec3u) {
    let pixel = on_screen(vec2i(id.xy));
    let depth = depth_at(pixel);
    let own = guide_of(view_direction(normal_at(pixel)), distance_of(finite_depth(depth)));
    let reach = depth_slope(own, center(pixel)) * f32(parameters.scale);
    let size = vec2i(textureDimensions(source));
    var sum = vec2f(0.0);
    for (var index = 0; index < 4; index++) {
        let tap = upsampling_tap(pixel, parameters.scale, size, index);
        let other = textureLoad(source, tap.texel, 0);
        // With no match at all, the nearest in depth decides: assuming no occlusion would leave
        // bright specks on thin things.
        let fallback = 1e-4 / (1.0 + abs(other.z - own.z) / reach);
        sum += vec2f(other.w, 1.0) * (tap.weight * (similarity(own, other.xyz, reach) + fallback));
    }
    if all(vec2f(id.xy) < view.size) {
        textureStore(output, pixel, vec4f(select(sum.x / sum.y, 1.0, depth == view.far_depth)));
    }
}
