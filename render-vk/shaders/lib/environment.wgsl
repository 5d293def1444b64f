// Light from the sky.
#import surface
#import panorama

struct Environment {
    // Irradiance over pi, as a polynomial in the normal.
    diffuse: array<vec4f, 9>,
    // The level of `environment_map` that holds roughness 1.
    last_level: f32,
    intensity: f32,
}

@group(0) @binding(5) var<uniform> environment: Environment;
@group(0) @binding(6) var environment_map: texture_2d<f32>;
@group(0) @binding(7) var environment_sampler: sampler;

fn sky_diffuse(n: vec3f) -> vec3f {
    let c = environment.diffuse;
    let linear = c[0] + c[1] * n.x + c[2] * n.y + c[3] * n.z;
    let mixed = c[4] * (n.x * n.y) + c[5] * (n.y * n.z) + c[6] * (n.z * n.x);
    let squared = c[7] * (3.0 * n.z * n.z - 1.0) + c[8] * (n.x * n.x - n.y * n.y);
    return max((linear + mixed + squared).rgb, vec3f(0.0));
}

// The radiance that a surface mirrors, before `specular_albedo`.
fn sky_specular(surface: Surface, occlusion: f32) -> vec3f {
    // A rough lobe leans toward the normal.
    let mirror = reflect(-surface.to_eye, surface.normal);
    let direction = normalize(mix(mirror, surface.normal, square(square(surface.roughness))));
    let level = surface.roughness * environment.last_level;
    let radiance = textureSampleLevel(environment_map, environment_sampler, panorama_uv(direction), level);
    return radiance.rgb * (environment.intensity * surface.occlusion * occlusion);
}

fn sky_light(surface: Surface, occlusion: f32) -> vec3f {
    let diffuse = sky_diffuse(surface.normal) * surface.diffuse * (surface.occlusion * occlusion);
    return mix(diffuse, sky_specular(surface, occlusion), specular_albedo(surface));
}
