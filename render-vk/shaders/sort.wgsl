// A bitonic sort of pairs, by the first and then the second. Their count is a power of two, 512 or more.

struct Stage {
    // The length of the runs being merged.
    run: u32,
    // How far apart the compared pairs are.
    gap: u32,
}

@group(0) @binding(0) var<storage, read_write> pairs: array<vec2u>;
@group(0) @binding(1) var<storage> stage: Stage;
var<workgroup> block: array<vec2u, 512>;

fn lower_index(thread: u32, gap: u32) -> u32 {
    return thread + (thread & ~(gap - 1u));
}

fn misplaced(a: vec2u, b: vec2u, index: u32, run: u32) -> bool {
    return (a.x > b.x || (a.x == b.x && a.y > b.y)) == ((index & run) == 0u);
}

// One step, for a gap of 512 or more.
@compute @workgroup_size(256)
fn far(@builtin(global_invocation_id) id: vec3u) {
    let low = lower_index(id.x, stage.gap);
    let a = pairs[low];
    let b = pairs[low + stage.gap];
    if misplaced(a, b, low, stage.run) {
        pairs[low] = b;
        pairs[low + stage.gap] = a;
    }
}

// Every step of this run with a smaller gap; for the first run of 512, of all shorter runs too.
@compute @workgroup_size(256)
fn near(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let first = 512u * group.x;
    block[thread] = pairs[first + thread];
    block[thread + 256u] = pairs[first + thread + 256u];
    for (var run = select(stage.run, 2u, stage.run == 512u); run <= stage.run; run *= 2u) {
        for (var gap = min(run / 2u, 256u); gap > 0u; gap /= 2u) {
            workgroupBarrier();
            let low = lower_index(thread, gap);
            let a = block[low];
            let b = block[low + gap];
            if misplaced(a, b, first + low, run) {
                block[low] = b;
                block[low + gap] = a;
            }
        }
    }
    workgroupBarrier();
    pairs[first + thread] = block[thread];
    pairs[first + thread + 256u] = block[thread + 256u];
}
