// Punctual lights and their shadows. Every lighting mode shades through `shade`.
#import surface

struct Light {
    // For a directional light, the direction toward it.
    position: vec3f,
    // Zero for a directional light.
    inverse_range2: f32,
    color: vec3f,
    // The first of its `shadow_views`, plus a half if they are the faces of a cube; or -1.
    shadow: f32,
    // The cone's falloff is dot(cone.xyz, direction to the light) + cone.w. Zero xyz has no cone.
    cone: vec4f,
}

struct ShadowView {
    atlas_from_world: mat4x4f,
    // The least and greatest coordinates at which the filter stays inside the tile.
    bounds: vec4f,
    // A texel measures texel.x * w + texel.y metres.
    texel: vec2f,
    // For cascades, held by the first: the distances at which the three end, and the last one's fade.
    splits: vec4f,
}

@group(0) @binding(8) var<storage> lights: array<Light>;
@group(0) @binding(9) var<storage> shadow_views: array<ShadowView>;
@group(0) @binding(10) var shadow_atlas: texture_depth_2d;
@group(0) @binding(11) var shadow_sampler: sampler_comparison;

// A 3×3 tent from four bilinear comparisons, after Castaño's "Shadow Mapping Summary".
fn filtered_shadow(uv: vec2f, depth: f32) -> f32 {
    let size = vec2f(textureDimensions(shadow_atlas));
    let texel = uv * size + 0.5;
    let corner = floor(texel) - 0.5;
    let f = fract(texel);
    let low_weight = 3.0 - 2.0 * f;
    let high_weight = 1.0 + 2.0 * f;
    let low = (corner + (2.0 - f) / low_weight - 1.0) / size;
    let high = (corner + f / high_weight + 1.0) / size;
    let taps = vec4f(
        textureSampleCompareLevel(shadow_atlas, shadow_sampler, low, depth),
        textureSampleCompareLevel(shadow_atlas, shadow_sampler, vec2f(high.x, low.y), depth),
        textureSampleCompareLevel(shadow_atlas, shadow_sampler, vec2f(low.x, high.y), depth),
        textureSampleCompareLevel(shadow_atlas, shadow_sampler, high, depth),
    );
    let across = vec2f(low_weight.x, high_weight.x);
    return dot(taps, vec4f(across * low_weight.y, across * high_weight.y)) / 16.0;
}

// Faces are in the order +X, -X, +Y, -Y, +Z, -Z.
fn cube_face(direction: vec3f) -> u32 {
    let size = abs(direction);
    let face = vec3u(0u, 2u, 4u) + vec3u(direction < vec3f(0.0));
    return select(select(face.z, face.y, size.y >= size.z), face.x, size.x >= max(size.y, size.z));
}

fn shadow(surface: Surface, light: Light, to_light: vec3f) -> f32 {
    var index = u32(light.shadow);
    var fade = 0.0;
    if light.inverse_range2 == 0.0 {
        let splits = shadow_views[index].splits;
        index += u32(surface.distance > splits.x) + u32(surface.distance > splits.y);
        fade = saturate((surface.distance - splits.z) / splits.w + 1.0);
    } else if fract(light.shadow) > 0.0 {
        index += cube_face(-to_light);
    }
    let matrix = shadow_views[index].atlas_from_world;
    let texel = shadow_views[index].texel;
    let bounds = shadow_views[index].bounds;

    // Stepping off the surface by the filter's reach cures acne. A mesh may also be simplified by up
    // to a pixel, so the step is never less than that.
    let unbiased = matrix * vec4f(surface.position, 1.0);
    let slant = sqrt(saturate(1.0 - square(dot(surface.normal, to_light))));
    let step = max((texel.x * unbiased.w + texel.y) * (0.5 + 1.5 * slant), pixel_size(surface.distance));
    let point = unbiased + matrix * vec4f(surface.normal * step, 0.0);
    let projected = point.xyz / max(point.w, 1e-9);
    return max(filtered_shadow(clamp(projected.xy, bounds.xy, bounds.zw), projected.z), fade);
}

struct Incident {
    to_light: vec3f,
    // Illuminance on a plane that faces the light.
    light: vec3f,
}

// Falloff is that of KHR_lights_punctual.
fn unshadowed(surface: Surface, light: Light) -> Incident {
    let offset = select(light.position - surface.position, light.position, light.inverse_range2 == 0.0);
    let distance2 = max(dot(offset, offset), 1e-6);
    let to_light = offset * inverseSqrt(distance2);
    let cone = saturate(dot(light.cone.xyz, to_light) + light.cone.w);
    let window = saturate(1.0 - square(distance2 * light.inverse_range2));
    return Incident(to_light, light.color * (cone * cone * window / distance2));
}

fn incident(surface: Surface, light: Light) -> Incident {
    var arriving = unshadowed(surface, light);
    if light.shadow >= 0.0 && max3(arriving.light) * dot(surface.normal, arriving.to_light) > 0.0 {
        arriving.light *= shadow(surface, light, arriving.to_light);
    }
    return arriving;
}

fn shade(surface: Surface, light: Light) -> vec3f {
    let arriving = incident(surface, light);
    return arriving.light * reflected(surface, arriving.to_light);
}
