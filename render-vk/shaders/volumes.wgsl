// Lights drawn as geometry. See `volumes.rs` for the method.
#import gbuffer
#import light

struct Volume {
    // The share of the way from the axis to the rim, the cosine and sine around the axis, and 0 for
    // the apex or else 1.
    @location(0) vertex: vec4f,
    // Apex and radius.
    @location(1) ball: vec4f,
    // Axis and half angle. A sphere is a cone of half angle pi.
    @location(2) cone: vec4f,
}

fn corner(volume: Volume) -> vec4f {
    let angle = volume.vertex.x * volume.cone.w;
    let local = vec3f(volume.vertex.yz * max(sin(angle), 0.0), cos(angle));
    let offset = basis(volume.cone.xyz) * local * (volume.ball.w * volume.vertex.w);
    return view.clip_from_world * vec4f(volume.ball.xyz + offset, 1.0);
}

// Both passes must cover exactly the same pixels, as the second clears what the first marks.
@vertex
fn outline(volume: Volume) -> @invariant @builtin(position) vec4f {
    return corner(volume);
}

struct Lit {
    @invariant @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) place: vec4f,
    @location(1) @interpolate(flat) color: vec4f,
    @location(2) @interpolate(flat) cone: vec4f,
}

@vertex
fn carry_light(volume: Volume, @location(3) place: vec4f, @location(4) color: vec4f, @location(5) cone: vec4f) -> Lit {
    return Lit(corner(volume), place, color, cone);
}

@fragment
fn one_light(in: Lit) -> @location(0) vec4f {
    let pixel = vec2i(in.position.xy);
    let light = Light(in.place.xyz, in.place.w, in.color.rgb, in.color.a, in.cone);
    let surface = load_surface(pixel, depth_at(pixel));
    let arriving = incident(surface, light);
    // Indoors, much of a volume lies behind a wall.
    var color = vec3f(0.0);
    if max3(arriving.light) * dot(surface.normal, arriving.to_light) > 0.0 {
        color = arriving.light * reflected(surface, arriving.to_light);
    }
    return vec4f(min(color, vec3f(MAX_RADIANCE)), 0.0);
}

@group(0) @binding(14) var<storage> light_count: u32;

@fragment
fn every_light(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy);
    let depth = depth_at(pixel);
    let surface = load_surface(pixel, depth);
    var sum = vec3f(0.0);
    for (var index = 0u; index < light_count && depth != view.far_depth; index++) {
        sum += shade(surface, lights[index]);
    }
    return vec4f(min(sum, vec3f(MAX_RADIANCE)), 0.0);
}

// Stands in for `one_light`, to count the pixels that it would shade.
@fragment
fn count() -> @location(0) vec4f {
    return vec4f(1.0, 0.0, 0.0, 0.0);
}
