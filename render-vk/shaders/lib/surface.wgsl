// A point to be lit, in world space, and glTF's metallic-roughness model.
#import view
#import math

struct Surface {
    position: vec3f,
    normal: vec3f,
    to_eye: vec3f,
    distance: f32,
    diffuse: vec3f,
    // Reflectance at normal incidence.
    specular: vec3f,
    roughness: f32,
    occlusion: f32,
}

// `material` is occlusion, roughness and metalness.
fn surface_at(pixel: vec2f, depth: f32, normal: vec3f, base_color: vec3f, material: vec3f) -> Surface {
    let distance = distance_of(depth);
    let position = view_position(pixel, distance);
    return Surface(
        (view.world_from_view * vec4f(position, 1.0)).xyz,
        normal,
        world_direction(toward_eye(position)),
        distance,
        base_color * (1.0 - material.z),
        mix(vec3f(0.04), base_color, material.z),
        material.y,
        material.x,
    );
}

// No real material reflects under 2%. One that does reflects nothing at grazing angles either, which
// is how a shader that lights itself opts out: a black metal.
fn grazing_reflectance(surface: Surface) -> f32 {
    return saturate(50.0 * max3(surface.specular));
}

// The BRDF times the cosine: Lambert, and GGX with height-correlated Smith visibility.
fn reflected(surface: Surface, to_light: vec3f) -> vec3f {
    let between = surface.to_eye + to_light;
    let half = between * inverseSqrt(max(dot(between, between), 1e-12));
    let light = saturate(dot(surface.normal, to_light));
    let eye = max(dot(surface.normal, surface.to_eye), 1e-3);
    // A punctual light in a perfect mirror would be one flickering pixel.
    let alpha2 = square(square(max(surface.roughness, 0.07)));
    let spread = square(saturate(dot(surface.normal, half))) * (alpha2 - 1.0) + 1.0;
    let masking = light * sqrt(mix(eye * eye, 1.0, alpha2)) + eye * sqrt(mix(light * light, 1.0, alpha2));
    let highlight = 0.5 * alpha2 / max(spread * spread * masking, 1e-14);
    let away = 1.0 - saturate(dot(surface.to_eye, half));
    let fresnel = mix(surface.specular, vec3f(grazing_reflectance(surface)), square(square(away)) * away);
    return mix(surface.diffuse, vec3f(highlight), fresnel) * (light / PI);
}

// The specular BRDF integrated over a uniform sky, by Lazarov's fit as Karis extended it.
fn specular_albedo(surface: Surface) -> vec3f {
    let r = surface.roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
    let a = min(r.x * r.x, exp2(-9.28 * saturate(dot(surface.normal, surface.to_eye)))) * r.x + r.y;
    let terms = vec2f(-1.04, 1.04) * a + r.zw;
    return max(surface.specular * terms.x + grazing_reflectance(surface) * terms.y, vec3f(0.0));
}
