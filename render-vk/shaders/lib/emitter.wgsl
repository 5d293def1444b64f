// An emitter of particles. `desc.rs` explains most fields.
#import view
#import math

const MESH_LOOK = 2u;

struct Emitter {
    world_from_local: mat4x4f,
    shape_size: vec3f,
    // Point, sphere, box, cone or mesh.
    shape: u32,
    velocity: vec3f,
    spread: f32,
    lifetime: vec2f,
    speed: vec2f,
    size: vec2f,
    spin: vec2f,
    gravity: vec3f,
    drag: f32,
    // Strength and frequency.
    turbulence: vec2f,
    stretch: f32,
    softness: f32,
    // Columns, rows and cycles.
    flipbook: vec3f,
    // Billboard, stretched or mesh.
    look: u32,
    from_surface: u32,
    cells: u32,
    capacity: u32,
    seed: u32,
    textured: u32,
    // Additive, alpha or lit.
    shading: u32,
    attractor_count: u32,
    key_count: u32,
    // A point and a strength.
    attractors: array<vec4f, 4>,
    colors: array<vec4f, 8>,
    // A colour key's time, then a size key's time and value.
    keys: array<vec4f, 8>,
}

@group(0) @binding(14) var<storage> emitter: Emitter;
