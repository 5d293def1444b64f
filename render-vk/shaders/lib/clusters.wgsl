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
    directional: u32,
    masks: vec3u,
    word: u32,
    end: u32,
    bits: u32,
}

fn lights_at(pixel: vec2u, distance: f32) -> Cursor {
    let slice = u32(min(sqrt(max(distance - grid.start, 0.0) * grid.scale), f32(grid.slices / 2u - 1u)));
    let cell = vec3u(slice, pixel >> vec2u(grid.tile_shift));
    let masks = vec3u(grid.slices, grid.columns, grid.rows) + cell * grid.words;
    return Cursor(0u, 0u, masks, cluster_masks[2u * slice], cluster_masks[2u * slice + 1u], 0u);
}

fn next_light(cursor: ptr<function, Cursor>) -> bool {
    if cursor.directional < grid.directional {
        cursor.light = cursor.directional;
        cursor.directional++;
        return true;
    }
    while cursor.bits == 0u && cursor.word < cursor.end {
        let at = cursor.masks + cursor.word;
        cursor.bits = cluster_masks[at.x] & cluster_masks[at.y] & cluster_masks[at.z];
        cursor.word++;
    }
    let found = cursor.bits != 0u;
    cursor.light = grid.directional + (cursor.word - 1u) * 32u + firstTrailingBit(cursor.bits);
    cursor.bits &= cursor.bits - 1u;
    return found;
}

fn clustered_light(surface: Surface, pixel: vec2u) -> vec3f {
    var sum = vec3f(0.0);
    var cursor = lights_at(pixel, surface.distance);
    while next_light(&cursor) {
        sum += shade(surface, lights[cursor.light]);
    }
    return sum;
}
