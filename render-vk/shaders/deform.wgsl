// Morphs and skins a mesh's positions, normals and tangents.

struct Counts {
    vertices: u32,
    // Morph targets whose weight is not zero.
    targets: u32,
    skinned: u32,
}

struct Influence {
    // Four 16-bit joints.
    joints: vec2u,
    // Four 16-bit weights.
    weights: vec2u,
}

struct Target {
    index: u32,
    weight: f32,
}

@group(0) @binding(0) var<storage> positions: array<f32>;
// A normal and a tangent, as eight 16-bit fractions.
@group(0) @binding(1) var<storage> frames: array<vec4u>;
@group(0) @binding(2) var<storage> influences: array<Influence>;
// Each target has the changes of position, normal and tangent of each vertex.
@group(0) @binding(3) var<storage> deltas: array<f32>;
@group(0) @binding(4) var<storage> joints: array<mat4x4f>;
@group(0) @binding(5) var<storage> targets: array<Target>;
@group(0) @binding(6) var<storage, read_write> out_positions: array<f32>;
@group(0) @binding(7) var<storage, read_write> out_frames: array<vec4u>;
@group(0) @binding(8) var<storage> counts: Counts;

fn delta(at: u32) -> vec3f {
    return vec3f(deltas[at], deltas[at + 1u], deltas[at + 2u]);
}

fn pack_direction(direction: vec3f, w: f32) -> vec2u {
    let unit = direction * inverseSqrt(max(dot(direction, direction), 1e-30));
    return vec2u(pack2x16snorm(unit.xy), pack2x16snorm(vec2f(unit.z, w)));
}

@compute @workgroup_size(256)
fn vertices(@builtin(global_invocation_id) id: vec3u) {
    let vertex = id.x;
    if vertex >= counts.vertices {
        return;
    }
    let frame = frames[vertex];
    var position = vec3f(positions[3u * vertex], positions[3u * vertex + 1u], positions[3u * vertex + 2u]);
    var normal = vec3f(unpack2x16snorm(frame.x), unpack2x16snorm(frame.y).x);
    var tangent = vec3f(unpack2x16snorm(frame.z), unpack2x16snorm(frame.w).x);

    for (var index = 0u; index < counts.targets; index++) {
        let at = 9u * (targets[index].index * counts.vertices + vertex);
        let weight = targets[index].weight;
        position += delta(at) * weight;
        normal += delta(at + 3u) * weight;
        tangent += delta(at + 6u) * weight;
    }

    if counts.skinned != 0u {
        let influence = influences[vertex];
        let raw = vec4f(unpack2x16unorm(influence.weights.x), unpack2x16unorm(influence.weights.y));
        let weights = raw / dot(raw, vec4f(1.0));
        let skin = joints[influence.joints.x & 0xffffu] * weights.x + joints[influence.joints.x >> 16u] * weights.y
            + joints[influence.joints.y & 0xffffu] * weights.z + joints[influence.joints.y >> 16u] * weights.w;
        let linear = mat3x3f(skin[0].xyz, skin[1].xyz, skin[2].xyz);
        let cofactors = mat3x3f(cross(linear[1], linear[2]), cross(linear[2], linear[0]), cross(linear[0], linear[1]));
        position = linear * position + skin[3].xyz;
        normal = cofactors * normal * sign(dot(linear[0], cofactors[0]));
        tangent = linear * tangent;
    }

    out_positions[3u * vertex] = position.x;
    out_positions[3u * vertex + 1u] = position.y;
    out_positions[3u * vertex + 2u] = position.z;
    out_frames[vertex] = vec4u(pack_direction(normal, 0.0), pack_direction(tangent, unpack2x16snorm(frame.w).y));
}
