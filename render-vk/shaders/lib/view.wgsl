// The camera. A "distance" is measured along its axis; pixels count from the top left corner.

const PI: f32 = 3.14159265;

struct View {
    clip_from_world: mat4x4f,
    view_from_world: mat4x4f,
    world_from_view: mat4x4f,
    // View-space xy at unit distance is pixel * unproject.xy + unproject.zw.
    unproject: vec4f,
    // Distance is (x - depth * y) / (z - depth * w).
    linearize: vec4f,
    size: vec2f,
    // Scale and bias that turn a stored normal into a direction.
    normal_decode: vec2f,
    // 1 for a perspective camera, 0 for an orthographic one.
    perspective: f32,
    // The depth of pixels where nothing was drawn.
    far_depth: f32,
    near: f32,
    time: f32,
}

@group(0) @binding(0) var<uniform> view: View;

fn distance_of(depth: f32) -> f32 {
    let k = view.linearize;
    return (k.x - depth * k.y) / (k.z - depth * k.w);
}

fn foreshortening(distance: f32) -> f32 {
    return select(1.0, distance, view.perspective > 0.0);
}

fn view_position(pixel: vec2f, distance: f32) -> vec3f {
    return vec3f((pixel * view.unproject.xy + view.unproject.zw) * foreshortening(distance), -distance);
}

fn pixel_of(position: vec3f) -> vec2f {
    return (position.xy / foreshortening(-position.z) - view.unproject.zw) / view.unproject.xy;
}

// The height of a pixel in metres.
fn pixel_size(distance: f32) -> f32 {
    return abs(view.unproject.y) * foreshortening(distance);
}

// The direction from a point to the eye, both in view space.
fn toward_eye(position: vec3f) -> vec3f {
    return normalize(select(vec3f(0.0, 0.0, 1.0), -position, view.perspective > 0.0));
}

fn world_direction(direction: vec3f) -> vec3f {
    return (view.world_from_view * vec4f(direction, 0.0)).xyz;
}

fn view_direction(direction: vec3f) -> vec3f {
    return (view.view_from_world * vec4f(direction, 0.0)).xyz;
}

fn on_screen(pixel: vec2i) -> vec2i {
    return clamp(pixel, vec2i(0), vec2i(view.size) - 1);
}

fn center(pixel: vec2i) -> vec2f {
    return vec2f(pixel) + 0.5;
}
