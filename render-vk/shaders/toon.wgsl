// Banded light, as a custom material.
#import material
#import environment
#import clusters

struct Toon {
    bands: f32,
    // 1 to spread each step over one pixel, 0 to leave it jagged.
    smoothing: f32,
}

@group(0) @binding(25) var<uniform> toon: Toon;

// Rounds up to a whole band. `change` is how far the value moves in a pixel.
fn banded(value: f32, change: f32) -> f32 {
    let scaled = value * toon.bands;
    let edge = round(scaled);
    let width = max(change * toon.bands * toon.smoothing, 1e-5);
    // The first step starts at zero instead of straddling it, so that the unlit stays unlit.
    let lead = select(0.5, 0.0, edge == 0.0);
    return min((edge + saturate((scaled - edge) / width + lead)) / toon.bands, 1.0);
}

@fragment
fn shade_bands(in: Varyings, @builtin(front_facing) front: bool) -> GBuffer {
    let sample = sample_material(in, front);
    let surface = surface_of(in, sample);
    var lit = vec3f(0.0);
    var brightest = vec3f(1e-6);
    var toward = vec3f(0.0);
    var cursor = lights_around(vec2u(in.clip.xy), surface);
    while next_light(&cursor) {
        let light = lights[cursor.light];
        let arriving = incident(surface, light);
        lit += arriving.light * saturate(dot(surface.normal, arriving.to_light));
        toward += arriving.to_light * luminance(arriving.light);
        brightest += unshadowed(surface, light).light;
    }
    let most = luminance(brightest);
    let share = luminance(lit) / most;
    // `fwidth` compares with the pixels next door, and lavapipe reads no lights for those outside the
    // triangle. Where they plainly saw none, the turn of the normal stands in.
    let by_normal = (abs(dot(dpdx(surface.normal), toward)) + abs(dot(dpdy(surface.normal), toward))) / most;
    let change = select(fwidthFine(share), by_normal, fwidthFine(most) > 0.5 * most);
    let direct = brightest * banded(share, change) / PI;
    let color = sample.color.rgb * (direct + environment.diffuse[0].rgb) + sample.emission;
    if sample.color.a < material.alpha_cutoff {
        discard;
    }
    // A rough black metal takes no more light, so all of this colour goes out as emission.
    return pack(Sample(vec4f(0.0), sample.normal, vec3f(0.0, 1.0, 1.0), color), in.position.w);
}
