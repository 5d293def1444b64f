// Draws meshes into the G-buffer, into shadow maps, and over the lit picture.
#import material
#import environment
#import clusters

// The camera's, or a light's.
var<immediate> clip_from_world: mat4x4f;

// The rows of world_from_local.
struct Instance {
    @location(5) x: vec4f,
    @location(6) y: vec4f,
    @location(7) z: vec4f,
}

fn place(instance: Instance, local: vec4f) -> vec3f {
    return vec3f(dot(instance.x, local), dot(instance.y, local), dot(instance.z, local));
}

// A normal transformed by the cofactors, which suits any scale; w is -1 if the transform mirrors.
fn place_normal(instance: Instance, normal: vec3f) -> vec4f {
    let x = cross(instance.y.xyz, instance.z.xyz);
    let y = cross(instance.z.xyz, instance.x.xyz);
    let z = cross(instance.x.xyz, instance.y.xyz);
    let side = select(1.0, -1.0, dot(instance.x.xyz, x) < 0.0);
    return vec4f(unit(vec3f(dot(x, normal), dot(y, normal), dot(z, normal))), 1.0) * side;
}

@vertex
fn full_vertex(
    instance: Instance,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
    @location(8) highlighted: f32,
) -> Varyings {
    let world = place(instance, vec4f(position, 1.0));
    let turned = place_normal(instance, normal);
    let along = vec4f(unit(place(instance, vec4f(tangent.xyz, 0.0))), tangent.w * turned.w);
    return Varyings(clip_from_world * vec4f(world, 1.0), vec4f(world, highlighted), turned.xyz, along, uvs, color);
}

@fragment
fn opaque(in: Varyings, @builtin(front_facing) front: bool) -> GBuffer {
    return pack(sample_material(in, front), in.position.w);
}

@fragment
fn masked(in: Varyings, @builtin(front_facing) front: bool) -> GBuffer {
    let sample = sample_material(in, front);
    if sample.color.a < material.alpha_cutoff {
        discard;
    }
    return pack(sample, in.position.w);
}

@fragment
fn masked_shadow(in: Varyings) {
    if sample_color(in.uvs, in.color).a < material.alpha_cutoff {
        discard;
    }
}

@fragment
fn blended(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let sample = sample_material(in, front);
    let surface = surface_of(in, sample);
    let color = sample.emission + sky_light(surface, 1.0) + clustered_light(surface, vec2u(in.clip.xy));
    return vec4f(min(color, vec3f(MAX_RADIANCE)), 1.0) * saturate(sample.color.a);
}

// A material with no maps, on a mesh with no colours, needs only this much.
struct Plain {
    @builtin(position) clip: vec4f,
    // The normal, and 1 if the object is highlighted.
    @location(0) normal: vec4f,
}

@vertex
fn plain_vertex(instance: Instance, @location(0) position: vec3f, @location(1) normal: vec3f, @location(8) highlighted: f32) -> Plain {
    let clip = clip_from_world * vec4f(place(instance, vec4f(position, 1.0)), 1.0);
    return Plain(clip, vec4f(place_normal(instance, normal).xyz, highlighted));
}

@fragment
fn plain(in: Plain, @builtin(front_facing) front: bool) -> GBuffer {
    let normal = unit(in.normal.xyz) * select(-1.0, 1.0, front);
    let factors = vec3f(1.0, filtered_roughness(material.factors.y, normal), material.factors.z);
    return pack(Sample(material.base_color, normal, factors, material.emission), in.normal.w);
}

@vertex
fn shadow_vertex(instance: Instance, @location(0) position: vec3f) -> @invariant @builtin(position) vec4f {
    return clip_from_world * vec4f(place(instance, vec4f(position, 1.0)), 1.0);
}
