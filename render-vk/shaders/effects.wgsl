// The built-in post effects.
#import post

fn tap(uv: vec2f) -> vec3f {
    return min(textureSampleLevel(first, bilinear, uv, 0.0).rgb, vec3f(MAX_RADIANCE));
}

// Four bilinear taps, `reach` texels of the first input from the centre on each diagonal.
fn soft(texel: vec2u, reach: f32) -> vec3f {
    let uv = output_uv(texel);
    let d = reach / vec2f(textureDimensions(first));
    return 0.25 * (tap(uv - d) + tap(uv + d) + tap(uv + vec2f(d.x, -d.y)) + tap(uv + vec2f(-d.x, d.y)));
}

// parameters[0].x limits brightness, so that one hot pixel does not flash.
@compute @workgroup_size(8, 8)
fn bloom_down(@builtin(global_invocation_id) id: vec3u) {
    let color = soft(id.xy, 0.9);
    store(id.xy, color * min(1.0, parameters[0].x / max(max3(color), 1e-6)));
}

// parameters[0].x is the share of the coarser picture.
@compute @workgroup_size(8, 8)
fn bloom_up(@builtin(global_invocation_id) id: vec3u) {
    let finer = textureLoad(second, min(id.xy, textureDimensions(second) - 1u), 0).rgb;
    store(id.xy, mix(min(finer, vec3f(MAX_RADIANCE)), soft(id.xy, 0.6), parameters[0].x));
}

// parameters[0] is the colour and density; parameters[1].xy the base height and the falloff.
@compute @workgroup_size(8, 8)
fn fog(@builtin(global_invocation_id) id: vec3u) {
    let pixel = on_screen(vec2i(id.xy));
    let distance = min(distance_of(finite_depth(depth_at(pixel))), 1e4);
    let eye = view.world_from_view * vec4f(view_position(center(pixel), view.near), 1.0);
    let ray = (view.world_from_view * vec4f(view_position(center(pixel), distance), 1.0) - eye).xyz;
    // Density falls exponentially with height, and has a closed integral along the ray.
    let heights = clamp((eye.y + vec2f(0.0, ray.y) - parameters[1].x) * parameters[1].y, vec2f(-30.0), vec2f(30.0));
    let climb = ray.y * parameters[1].y;
    let mean = select((exp(-heights.x) - exp(-heights.y)) / climb, exp(-heights.x), abs(climb) < 1e-3);
    let clear = exp(-parameters[0].w * mean * length(ray));
    store(id.xy, mix(parameters[0].rgb, textureLoad(first, pixel, 0).rgb, clear));
}

fn highlighted(pixel: vec2i) -> f32 {
    return textureLoad(gbuffer_material, on_screen(pixel), 0).a;
}

// parameters[0] is the line's colour and width; parameters[1].x how grey the rest becomes.
@compute @workgroup_size(8, 8)
fn outline(@builtin(global_invocation_id) id: vec3u) {
    let pixel = on_screen(vec2i(id.xy));
    let own = highlighted(pixel);
    var near = 0.0;
    for (var index = 0; index < 16; index++) {
        let angle = f32(index) * PI / 8.0;
        let reach = parameters[0].w * select(1.0, 0.5, (index & 1) == 1);
        near += highlighted(pixel + vec2i(round(vec2f(cos(angle), sin(angle)) * reach)));
    }
    let color = textureLoad(first, pixel, 0).rgb;
    let rest = mix(mix(color, vec3f(luminance(color)), parameters[1].x), parameters[0].rgb, saturate(near));
    store(id.xy, mix(rest, color, own));
}
