// Draws particles. A billboard is a mesh too: a square whose normals lean outward.
#import emitter
#import gbuffer
#import environment
#import clusters

@group(0) @binding(15) var sheet: texture_2d<f32>;
@group(0) @binding(16) var sheet_sampler: sampler;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
    @location(1) uv: vec2f,
    @location(2) normal: vec3f,
}

@vertex
fn vertex(
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(3) uv: vec2f,
    @location(5) x: vec4f,
    @location(6) y: vec4f,
    @location(7) z: vec4f,
    @location(8) color: vec4f,
    @location(9) frame: vec2f,
) -> Varyings {
    let rows = mat3x4f(x, y, z);
    let clip = view.clip_from_world * vec4f(vec4f(position, 1.0) * rows, 1.0);
    return Varyings(clip, color, (frame + uv) / emitter.flipbook.xy, vec4f(normal, 0.0) * rows);
}

fn color_of(in: Varyings) -> vec4f {
    let disc = square(saturate(1.0 - 4.0 * dot(in.uv - 0.5, in.uv - 0.5)));
    let round = emitter.textured == 0u && emitter.look != MESH_LOOK;
    return in.color * select(textureSample(sheet, sheet_sampler, in.uv), vec4f(1.0, 1.0, 1.0, disc), round);
}

// A mesh is a matte surface. A billboard is a puff, which light passes through.
fn light_on(in: Varyings) -> vec3f {
    let normal = in.normal * inverseSqrt(max(dot(in.normal, in.normal), 1e-30));
    let surface = surface_at(in.clip.xy, in.clip.z, normal, vec3f(1.0), vec3f(1.0, 1.0, 0.0));
    var sum = vec3f(0.0);
    var cursor = lights_around(vec2u(in.clip.xy), surface);
    while next_light(&cursor) {
        let light = lights[cursor.light];
        var arriving = unshadowed(surface, light);
        if light.shadow >= 0.0 && max3(arriving.light) > 0.0 {
            arriving.light *= shadow(surface, light, arriving.to_light);
        }
        let facing = dot(normal, arriving.to_light);
        sum += arriving.light * select(0.65 + 0.35 * facing, saturate(facing), emitter.look == MESH_LOOK);
    }
    return min(sum / PI + sky_diffuse(normal), vec3f(MAX_RADIANCE));
}

// Premultiplied, and faded where it nears the surface behind it.
fn blended(in: Varyings, color: vec4f) -> vec4f {
    let gap = distance_of(finite_depth(depth_at(vec2i(in.clip.xy)))) - distance_of(in.clip.z);
    let alpha = saturate(color.a) * saturate(gap / max(emitter.softness, 1e-9));
    return vec4f(color.rgb, f32(emitter.shading != 0u)) * alpha;
}

@fragment
fn unlit(in: Varyings) -> @location(0) vec4f {
    return blended(in, color_of(in));
}

@fragment
fn lit(in: Varyings) -> @location(0) vec4f {
    return blended(in, color_of(in) * vec4f(light_on(in), 1.0));
}

@fragment
fn solid(in: Varyings) -> @location(0) vec4f {
    let color = color_of(in);
    if color.a < 0.5 {
        discard;
    }
    return vec4f(color.rgb * light_on(in), 1.0);
}
