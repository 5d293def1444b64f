// Screen-space reflections. See `ssr.rs` for the method.
#import gbuffer
#import environment
#import guide

struct Parameters {
    thickness: f32,
    max_roughness: f32,
    // Pixels from one ray to the next.
    scale: i32,
    // The pyramid level being read, the top level of a trace, or the texels between a blur's taps.
    step: i32,
}

var<immediate> parameters: Parameters;
// The greatest and least closeness under each texel.
@group(0) @binding(14) var pyramid: texture_2d<f32>;
@group(0) @binding(15) var scene: texture_2d<f32>;
@group(0) @binding(16) var ambient_occlusion: texture_2d<f32>;
// Radiance times confidence, and confidence.
@group(0) @binding(17) var reflections: texture_2d<f32>;
// A guide, and the blur's radius in texels.
@group(0) @binding(18) var guides: texture_2d<f32>;
@group(0) @binding(19) var output: texture_storage_2d<rgba16float, write>;
@group(0) @binding(20) var output_guides: texture_storage_2d<rgba16float, write>;

const MAX_STEPS = 80;
const FAR = 1e5;
// Brighter reflections are dimmed to this, as a highlight one pixel wide would be a speck.
const MAX_REFLECTED = 24.0;

// Closeness is linear along a line on the screen, whatever the projection and depth direction.
fn closeness(distance: f32) -> f32 {
    return select(-distance, 1.0 / distance, view.perspective > 0.0);
}

fn distance_at(closeness: f32) -> f32 {
    return select(-closeness, 1.0 / closeness, view.perspective > 0.0);
}

fn pixel_closeness(pixel: vec2i) -> f32 {
    let depth = depth_at(on_screen(pixel));
    return closeness(select(distance_of(finite_depth(depth)), 2.0 * FAR, depth == view.far_depth));
}

// The base is a whole number of groups, so it needs no bounds check.
@compute @workgroup_size(8, 8)
fn pyramid_base(@builtin(global_invocation_id) id: vec3u) {
    textureStore(output, id.xy, vec4f(pixel_closeness(vec2i(id.xy))));
}

@compute @workgroup_size(8, 8)
fn pyramid_level(@builtin(global_invocation_id) id: vec3u) {
    let size = vec2i(textureDimensions(output));
    let corner = min(vec2i(id.xy), size - 1) * 2;
    let a = textureLoad(pyramid, corner, parameters.step);
    let b = textureLoad(pyramid, corner + vec2i(1, 0), parameters.step);
    let c = textureLoad(pyramid, corner + vec2i(0, 1), parameters.step);
    let d = textureLoad(pyramid, corner + vec2i(1, 1), parameters.step);
    if all(vec2i(id.xy) < size) {
        textureStore(output, id.xy, vec4f(max(max(a.x, b.x), max(c.x, d.x)), min(min(a.y, b.y), min(c.y, d.y)), 0.0, 0.0));
    }
}

fn to_screen(position: vec3f) -> vec3f {
    return vec3f(pixel_of(position), closeness(-position.z));
}

// The pixel that a ray in view space hits, or a negative one.
fn march(origin: vec3f, direction: vec3f, wanted: bool) -> vec2i {
    let to_near = (-origin.z - view.near) / max(direction.z, 1e-9);
    let start = to_screen(origin);
    var line = to_screen(origin + direction * min(0.99 * to_near, 100.0 * abs(origin.z) + 100.0)) - start;
    // From here on `t` counts pixels along the longer axis.
    let pixels = max(max(abs(line.x), abs(line.y)), 1e-3);
    line /= pixels;
    let forward = step(vec2f(0.0), line.xy);
    let inverse = (2.0 * forward - 1.0) / max(abs(line.xy), vec2f(1e-9));
    let to_edge = (forward * view.size - start.xy) * inverse;
    let end = select(0.0, min(pixels, min(to_edge.x, to_edge.y)) - 0.01, wanted && all(start.xy >= vec2f(0.0)) && all(start.xy < view.size));

    var t = 1.0;
    var level = 0;
    var hit = vec2i(-1);
    for (var count = 0; count < MAX_STEPS && t < end; count++) {
        let point = start + line * t;
        let size = f32(1 << u32(level));
        let cell = floor(point.xy / size);
        let bounds = textureLoad(pyramid, vec2i(cell), level).xy;
        let exits = ((cell + forward) * size - start.xy) * inverse;
        let exit = min(max(min(exits.x, exits.y), t) + 0.01, end);
        let leaving = start.z + line.z * exit;

        let farthest = distance_at(bounds.y);
        let thickness = parameters.thickness + 4.0 * pixel_size(farthest);
        let in_front = min(point.z, leaving) > bounds.x;
        let behind = distance_at(max(point.z, leaving)) > farthest + thickness;
        if in_front || behind {
            t = exit;
            level = min(level + 1, parameters.step);
        } else if level > 0 {
            // Skip the part of the cell that is in front of everything in it.
            t = select(t, (bounds.x - start.z) / line.z, point.z > bounds.x);
            level--;
        } else {
            hit = vec2i(cell);
            t = end;
        }
    }
    return hit;
}

@compute @workgroup_size(8, 8)
fn trace(@builtin(global_invocation_id) id: vec3u) {
    let pixel = on_screen(vec2i(id.xy) * parameters.scale);
    let depth = depth_at(pixel);
    let distance = distance_of(finite_depth(depth));
    let roughness = textureLoad(gbuffer_material, pixel, 0).y;
    let wanted = depth != view.far_depth && roughness < parameters.max_roughness;
    let normal = view_direction(normal_at(pixel));
    let position = view_position(center(pixel), distance);
    let direction = reflect(-toward_eye(position), normal);
    // Depth is a staircase of pixels, which a ray from the true surface would trip on.
    let hit = march(position + normal * pixel_size(distance), direction, wanted);

    let there = max(hit, vec2i(0));
    let margin = min(center(there), view.size - center(there)) / (0.08 * view.size.y);
    // Reflections fade toward an edge of the screen, but no sooner than their surface reaches it.
    let own_margin = min(center(pixel), view.size - center(pixel)) / (0.08 * view.size.y);
    let inside = saturate(margin / min(own_margin, vec2f(1.0)));
    let struck = view_position(center(there), distance_of(finite_depth(depth_at(there))));
    // A normal map can send a ray into its own surface, which would reflect itself in specks. Any
    // other hit from behind counts: the wrong side of an object looks better than a hole in it.
    let close = length(struck - position) < 12.0 * pixel_size(distance);
    let found = hit.x >= 0 && !(close && dot(view_direction(normal_at(there)), normal) > 0.3);
    let confidence = select(0.0, smoothstep(0.0, 1.0, inside.x * inside.y), found);
    let color = min(textureLoad(scene, there, 0).rgb, vec3f(MAX_RADIANCE));
    let radiance = color * min(1.0, MAX_REFLECTED / max(max3(color), 1e-6));

    // The width of the specular cone where it ends, as it appears in the mirror.
    let travel = select(100.0 * abs(distance), length(struck - position), found);
    let cone = 1.5 * square(roughness) * travel / (pixel_size(distance + travel) * f32(parameters.scale));
    // Even a mirror is blurred a little, as anti-aliasing cannot smooth steps of two pixels.
    let radius = max(cone, 0.8 * f32(parameters.scale - 1));
    if all(id.xy < textureDimensions(output)) {
        textureStore(output, id.xy, vec4f(radiance, 1.0) * confidence);
        textureStore(output_guides, id.xy, select(vec4f(NOWHERE, 0.0), vec4f(guide_of(normal, distance), min(radius, 1e3)), wanted));
    }
}

// One scale of an à-trous filter. Two texels exchange light only if both have a radius that reaches
// the other, and a miss takes on the radius of the hits that reach it.
@compute @workgroup_size(8, 8)
fn blur(@builtin(global_invocation_id) id: vec3u) {
    let size = vec2i(textureDimensions(guides));
    let texel = min(vec2i(id.xy), size - 1);
    let own = textureLoad(guides, texel, 0);
    let own_light = textureLoad(reflections, texel, 0);
    let apart = f32(parameters.step);
    let reach = depth_slope(own.xyz, center(texel * parameters.scale)) * apart * f32(parameters.scale);
    var light = own_light;
    var radius = vec2f(own.w, 1.0) * (own_light.a * 0.25 + 1e-6);
    for (var index = 0; index < 8 && own.w > 0.25 * apart; index++) {
        let cell = index + index / 4;
        let offset = vec2i(cell % 3, cell / 3) - 1;
        let there = clamp(texel + offset * parameters.step, vec2i(0), size - 1);
        let other = textureLoad(guides, there, 0);
        let other_light = textureLoad(reflections, there, 0);
        let tent = select(0.0625, 0.125, offset.x * offset.y == 0);
        let weight = tent * similarity(own.xyz, other.xyz, reach) * smoothstep(0.25, 1.25, min(own.w, other.w) / apart);
        light += (other_light - own_light) * weight;
        radius += vec2f(other.w, 1.0) * (other_light.a * weight);
    }
    if all(vec2i(id.xy) < size) {
        textureStore(output, texel, light);
        textureStore(output_guides, texel, vec4f(own.xyz, radius.x / radius.y));
    }
}

// Swaps the sky's reflection, which `scene` already has, for what the rays found.
@compute @workgroup_size(8, 8)
fn composite(@builtin(global_invocation_id) id: vec3u) {
    let pixel = on_screen(vec2i(id.xy));
    let depth = depth_at(pixel);
    let surface = load_surface(pixel, depth);
    var color = textureLoad(scene, pixel, 0);
    if depth != view.far_depth && surface.roughness < parameters.max_roughness {
        let own = guide_of(view_direction(surface.normal), surface.distance);
        let reach = depth_slope(own, center(pixel)) * f32(parameters.scale);
        let size = vec2i(textureDimensions(guides));
        var found = vec4f(0.0);
        var total = 1e-9;
        for (var index = 0; index < 4; index++) {
            let tap = upsampling_tap(pixel, parameters.scale, size, index);
            let weight = tap.weight * similarity(own, textureLoad(guides, tap.texel, 0).xyz, reach);
            found += textureLoad(reflections, tap.texel, 0) * weight;
            total += weight;
        }
        found *= smoothstep(0.0, 0.3, 1.0 - surface.roughness / parameters.max_roughness) / total;
        let open = textureLoad(ambient_occlusion, min(pixel, vec2i(textureDimensions(ambient_occlusion)) - 1), 0).x;
        let change = specular_albedo(surface) * (found.rgb - found.a * sky_specular(surface, open));
        color = vec4f(max(color.rgb + change, vec3f(0.0)), color.a);
    }
    if all(vec2f(id.xy) < view.size) {
        textureStore(output, pixel, color);
    }
}
