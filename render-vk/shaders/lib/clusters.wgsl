// Finds the lights that may touch a point. `clusters.rs` describes the structure.
#import light

struct Grid {
    // `lights` starts with this many directional ones.
    directional: u32,
    // The length of one mask.
    words: u32,
    // Where the masks of the slices, columns and rows start.
    slices: u32,
    columns: u32,
    rows: u32,
    tile_shift: u32,
    // A distance's slice is sqrt((distance - start) * scale).
    start: f32,
    scale: f32,
}

@group(0) @binding(12) var<uniform> grid: Grid;
@group(0) @binding(13) var<storage> cluster_masks: array<u32>;

struct Cursor {
    // The light found by the last `next_light`.
    light: u32,
    position: vec3f,
    normal: vec3f,
    directional: u32,
    masks: vec3u,
    word: u32,
    end: u32,
    bits: u32,
}

// The lights in front of a surface.
fn lights_at(pixel: vec2u, surface: Surface) -> Cursor {
    let slice = u32(min(sqrt(max(surface.distance - grid.start, 0.0) * grid.scale), f32(grid.slices / 2u - 1u)));
    let cell = vec3u(slice, pixel >> vec2u(grid.tile_shift));
    let masks = vec3u(grid.slices, grid.columns, grid.rows) + cell * grid.words;
    return Cursor(0u, surface.position, surface.normal, 0u, masks, cluster_masks[2u * slice], cluster_masks[2u * slice + 1u], 0u);
}

// Those behind it too.
fn lights_around(pixel: vec2u, surface: Surface) -> Cursor {
    var cursor = lights_at(pixel, surface);
    cursor.normal = vec3f(0.0);
    return cursor;
}

// A cluster lists about twice the lights that reach a point in it. The others are passed over here,
// so that all the threads of a wave go on to shade a light that matters.
fn next_light(cursor: ptr<function, Cursor>) -> bool {
    var found = cursor.directional < grid.directional;
    cursor.light = cursor.directional;
    cursor.directional += u32(found);
    loop {
        if !found && cursor.bits == 0u && cursor.word < cursor.end {
            let at = cursor.masks + cursor.word;
            cursor.bits = cluster_masks[at.x] & cluster_masks[at.y] & cluster_masks[at.z];
            cursor.word++;
        }
        if !found && cursor.bits != 0u {
            cursor.light = grid.directional + (cursor.word - 1u) * 32u + firstTrailingBit(cursor.bits);
            cursor.bits &= cursor.bits - 1u;
            let offset = lights[cursor.light].position - cursor.position;
            found = dot(offset, offset) * lights[cursor.light].inverse_range2 < 1.0 && dot(offset, cursor.normal) >= 0.0;
        }
        continuing {
            break if found || (cursor.bits == 0u && cursor.word >= cursor.end);
        }
    }
    return found;
}

// Testing at the end saves lavapipe, which runs a loop's whole body even to leave it, one light's work.
fn clustered_light(surface: Surface, pixel: vec2u) -> vec3f {
    var sum = vec3f(0.0);
    var cursor = lights_at(pixel, surface);
    if next_light(&cursor) {
        loop {
            sum += shade(surface, lights[cursor.light]);
            continuing {
                break if !next_light(&cursor);
            }
        }
    }
    return sum;
}
