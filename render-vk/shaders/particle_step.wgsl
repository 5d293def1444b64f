// Moves particles, and turns them into instances.
#import emitter

struct Particle {
    position: vec3f,
    age: f32,
    velocity: vec3f,
    // Zero for a slot that was never used.
    lifetime: f32,
}

// A triangle of a mesh's surface, or a box of its volume. `corner.w` is the share of all cells so far.
struct Cell {
    corner: vec4f,
    u: vec4f,
    v: vec4f,
}

// How many particles are born in a step, and the first one's number and slot.
struct Births {
    count: u32,
    serial: u32,
    slot: u32,
    time: f32,
}

struct Instance {
    x: vec4f,
    y: vec4f,
    z: vec4f,
    // Colour as four half floats, and the flip-book's frame.
    color: vec2u,
    frame: vec2f,
}

struct Parameters {
    steps: u32,
    // Whether the buffer holds nothing yet.
    fresh: u32,
    // Seconds since the last step.
    ahead: f32,
    sorted: u32,
}

@group(0) @binding(15) var<storage> parameters: Parameters;
@group(0) @binding(16) var<storage, read_write> particles: array<Particle>;
@group(0) @binding(17) var<storage> cells: array<Cell>;
@group(0) @binding(18) var<storage> births: array<Births>;
// A sort key and a slot.
@group(0) @binding(19) var<storage, read_write> order: array<vec2u>;
@group(0) @binding(20) var<storage, read_write> instances: array<Instance>;

const STEP = 1.0 / 60.0;

var<private> state: u32;

// O'Neill's PCG-RXS-M-XS.
fn random_bits() -> u32 {
    state = state * 747796405u + 2891336453u;
    let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return (word >> 22u) ^ word;
}

fn seed(a: u32, b: u32) {
    state = a;
    state = random_bits() ^ b;
    state = random_bits();
}

fn random() -> f32 {
    return f32(random_bits() >> 8u) / 16777216.0;
}

fn between(range: vec2f) -> f32 {
    return mix(range.x, range.y, random());
}

fn on_circle() -> vec2f {
    let angle = 2.0 * PI * random();
    return vec2f(cos(angle), sin(angle));
}

fn on_sphere() -> vec3f {
    let z = 2.0 * random() - 1.0;
    return vec3f(on_circle() * sqrt(1.0 - z * z), z);
}

fn unit_or(v: vec3f, fallback: vec3f) -> vec3f {
    return select(fallback, normalize(v), dot(v, v) > 1e-16);
}

struct Origin {
    point: vec3f,
    outward: vec3f,
}

fn in_mesh(r: vec3f, surface: bool) -> Origin {
    let share = random();
    var low = 0u;
    var high = emitter.cells - 1u;
    while low < high {
        let middle = (low + high) / 2u;
        if cells[middle].corner.w <= share { low = middle + 1u; } else { high = middle; }
    }
    let cell = cells[low];
    let folded = select(r.xy, 1.0 - r.xy, r.x + r.y > 1.0);
    let point = cell.corner.xyz + select(cell.u.xyz * r, cell.u.xyz * folded.x + cell.v.xyz * folded.y, surface);
    return Origin(point, select(point, cross(cell.u.xyz, cell.v.xyz), surface));
}

// Evenly spread through the shape, or over its surface.
fn origin() -> Origin {
    let size = emitter.shape_size;
    let surface = emitter.from_surface != 0u;
    let r = vec3f(random(), random(), random());
    var point = vec3f(0.0);
    switch emitter.shape {
        case 1u {
            point = on_sphere() * size.x * select(pow(r.x, 1.0 / 3.0), 1.0, surface);
        }
        case 2u {
            point = (r - 0.5) * size;
            if surface {
                let areas = size.yzx * size.zxy;
                let pick = random() * (areas.x + areas.y + areas.z);
                let past = step(vec2f(areas.x, areas.x + areas.y), vec2f(pick));
                let axis = vec3f(1.0, past) - vec3f(past, 0.0);
                let outward = axis * select(-1.0, 1.0, random() < 0.5);
                return Origin(point * (1.0 - axis) + outward * 0.5 * size, outward);
            }
        }
        case 3u {
            let along = pow(r.x, select(1.0 / 3.0, 0.5, surface));
            let across = on_circle() * size.x * select(sqrt(r.y), 1.0, surface);
            point = vec3f(across.x, size.y, across.y) * along;
        }
        case 4u {
            return in_mesh(r, surface);
        }
        default {}
    }
    return Origin(point, point);
}

fn born(serial: u32) -> Particle {
    seed(serial, emitter.seed);
    let start = origin();
    let local = emitter.velocity + unit_or(start.outward, on_sphere()) * between(emitter.speed)
        + on_sphere() * (emitter.spread * pow(random(), 1.0 / 3.0));
    let velocity = (emitter.world_from_local * vec4f(local, 0.0)).xyz;
    // Births are spread over the step, or a stream would come out in sheets.
    let age = random() * STEP;
    return Particle((emitter.world_from_local * vec4f(start.point, 1.0)).xyz + velocity * age, age, velocity, between(emitter.lifetime));
}

// Two Arnold-Beltrami-Childress flows. They have no divergence, so particles swirl and do not clump.
fn swirl(point: vec3f, time: f32) -> vec3f {
    let a = point + vec3f(0.7, 1.1, 0.9) * time;
    let b = 2.3 * point.yzx - vec3f(1.3, 0.8, 1.7) * time;
    return 0.5 * (sin(a.zxy) + cos(a.yzx)) + 0.25 * (sin(b.zxy) + cos(b.yzx)).zxy;
}

@compute @workgroup_size(256)
fn advance(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= emitter.capacity {
        return;
    }
    var particle = Particle();
    if parameters.fresh == 0u {
        particle = particles[id.x];
    }
    for (var step = 0u; step < parameters.steps; step++) {
        let now = births[step];
        var force = emitter.gravity + emitter.turbulence.x * swirl(particle.position * emitter.turbulence.y, now.time);
        for (var index = 0u; index < emitter.attractor_count; index++) {
            let attractor = emitter.attractors[index];
            let offset = (emitter.world_from_local * vec4f(attractor.xyz, 1.0)).xyz - particle.position;
            force += offset * (attractor.w * inverseSqrt(dot(offset, offset) + 0.01));
        }
        // The mean of the two velocities makes a fall exact.
        let velocity = (particle.velocity + force * STEP) * exp(-emitter.drag * STEP);
        particle.position += 0.5 * (particle.velocity + velocity) * STEP;
        particle.velocity = velocity;
        particle.age += STEP;

        let nth = (id.x + emitter.capacity - now.slot) % emitter.capacity;
        if nth < now.count {
            particle = born(now.serial + nth);
        }
    }
    particles[id.x] = particle;
}

// Far to near, with the padding last. There is a thread for each entry of `order`.
@compute @workgroup_size(256)
fn rank(@builtin(global_invocation_id) id: vec3u) {
    let position = particles[min(id.x, emitter.capacity - 1u)].position;
    let bits = bitcast<u32>((view.view_from_world * vec4f(position, 1.0)).z);
    let key = min(select(~bits, bits | 0x80000000u, bits < 0x80000000u), 0xfffffffeu);
    order[id.x] = vec2u(select(0xffffffffu, key, id.x < emitter.capacity), id.x);
}

@compute @workgroup_size(256)
fn place(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= emitter.capacity {
        return;
    }
    var slot = id.x;
    if parameters.sorted != 0u {
        slot = order[id.x].y;
    }
    let particle = particles[slot];
    let age = particle.age + parameters.ahead;
    if age >= particle.lifetime {
        instances[id.x] = Instance();
        return;
    }
    let life = age / particle.lifetime;
    var color = emitter.colors[0];
    var scale = emitter.keys[0].z;
    for (var key = 1u; key < emitter.key_count; key++) {
        let start = emitter.keys[key - 1u].xy;
        let along = saturate((life - start) / max(emitter.keys[key].xy - start, vec2f(1e-6)));
        color = mix(color, emitter.colors[key], along.x);
        scale = mix(scale, emitter.keys[key].z, along.y);
    }

    seed(slot ^ bitcast<u32>(particle.lifetime), ~emitter.seed);
    let size = between(emitter.size) * scale;
    let spins = any(emitter.spin != vec2f(0.0));
    let angle = select(0.0, 2.0 * PI * random(), spins) + between(emitter.spin) * age;
    let turn = mat3x3f(cos(angle), sin(angle), 0.0, -sin(angle), cos(angle), 0.0, 0.0, 0.0, 1.0);
    let position = particle.position + particle.velocity * parameters.ahead;
    let camera = mat3x3f(view.world_from_view[0].xyz, view.world_from_view[1].xyz, view.world_from_view[2].xyz);
    var axes = camera * turn * size;
    if emitter.look == MESH_LOOK {
        axes = basis(select(vec3f(0.0, 0.0, 1.0), on_sphere(), spins)) * turn * size;
    } else if emitter.stretch > 0.0 {
        let facing = camera * toward_eye((view.view_from_world * vec4f(position, 1.0)).xyz);
        let sweep = particle.velocity - facing * dot(particle.velocity, facing);
        let up = unit_or(sweep, camera[1]);
        axes = mat3x3f(cross(up, facing) * size, up * size + sweep * emitter.stretch, facing * size);
    }
    let rows = transpose(mat4x3f(axes[0], axes[1], axes[2], position));
    let frames = emitter.flipbook.x * emitter.flipbook.y;
    let frame = floor(life * emitter.flipbook.z * frames) % frames;
    let corner = vec2f(frame % emitter.flipbook.x, floor(frame / emitter.flipbook.x));
    instances[id.x] = Instance(rows[0], rows[1], rows[2], vec2u(pack2x16float(color.rg), pack2x16float(color.ba)), corner);
}
