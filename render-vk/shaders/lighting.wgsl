// Emission, the sky, and the lights in the clusters.
#import gbuffer
#import environment
#import clusters

@group(0) @binding(14) var gbuffer_emission: texture_2d<f32>;
@group(0) @binding(15) var ambient_occlusion: texture_2d<f32>;
@group(0) @binding(16) var background: texture_2d<f32>;
@group(0) @binding(17) var output: texture_storage_2d<rgba16float, write>;

// How many lights the `volumes` mode leaves to this pass, and then their indices.
@group(0) @binding(18) var<storage> listed_lights: array<u32>;

fn listed_light(surface: Surface) -> vec3f {
    var sum = vec3f(0.0);
    for (var index = 1u; index <= listed_lights[0]; index++) {
        sum += shade(surface, lights[listed_lights[index]]);
    }
    return sum;
}

fn light_pixel(id: vec2u, with_clusters: bool, with_list: bool) {
    let pixel = on_screen(vec2i(id));
    let depth = depth_at(pixel);
    var color: vec3f;
    if depth == view.far_depth {
        // An orthographic camera sees one point of the sky, so it is given a field of view of its own.
        let flat = vec3f((center(pixel) - 0.5 * view.size) / view.size.y * sign(view.unproject.xy), -1.0);
        let ray = normalize(select(flat, view_position(center(pixel), 1.0), view.perspective > 0.0));
        color = textureSampleLevel(background, environment_sampler, panorama_uv(world_direction(ray)), 0.0).rgb * environment.intensity;
    } else {
        let surface = load_surface(pixel, depth);
        let open = textureLoad(ambient_occlusion, min(pixel, vec2i(textureDimensions(ambient_occlusion)) - 1), 0).x;
        color = textureLoad(gbuffer_emission, pixel, 0).rgb + sky_light(surface, open);
        if with_clusters {
            color += clustered_light(surface, vec2u(pixel));
        }
        if with_list {
            color += listed_light(surface);
        }
    }
    if all(vec2f(id) < view.size) {
        textureStore(output, pixel, vec4f(min(color, vec3f(MAX_RADIANCE)), 1.0));
    }
}

@compute @workgroup_size(8, 8)
fn clustered(@builtin(global_invocation_id) id: vec3u) {
    light_pixel(id.xy, true, false);
}

@compute @workgroup_size(8, 8)
fn listed(@builtin(global_invocation_id) id: vec3u) {
    light_pixel(id.xy, false, true);
}

@compute @workgroup_size(8, 8)
fn ambient(@builtin(global_invocation_id) id: vec3u) {
    light_pixel(id.xy, false, false);
}

// How many lights `clustered` evaluates.
@compute @workgroup_size(8, 8)
fn count(@builtin(global_invocation_id) id: vec3u) {
    let pixel = on_screen(vec2i(id.xy));
    var cursor = lights_at(vec2u(pixel), load_surface(pixel, depth_at(pixel)));
    var total = 0.0;
    while next_light(&cursor) {
        total += 1.0;
    }
    if all(vec2f(id.xy) < view.size) {
        textureStore(output, pixel, vec4f(total, 0.0, 0.0, 0.0));
    }
}
