//! Light volumes, HBAO and SSR inside somebody else's engine: `cargo run --example raw_ash`.
//!
//! `engine.rs` stands for that engine. It is raw ash, and owns the device, the allocator, the command
//! buffer and every image. Its depth runs forward, from 0 to 1. This file is all the glue it needs.

mod engine;
mod gbuffer;

use engine::{Engine, Image};
use jogak_render_vk::ash::vk::{Format, ImageLayout, ImageUsageFlags as Usage};
use jogak_render_vk::glam::camera::rh::{proj::vulkan, view};
use jogak_render_vk::glam::{UVec2, Vec3, Vec4};
use jogak_render_vk::*;

type Fallible<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SIZE: UVec2 = UVec2::new(480, 270);
const EYE: Vec3 = Vec3::new(0.0, 1.6, 4.5);

fn main() -> Fallible<()> {
    let [occlusion, picture] = draw(vulkan::perspective(0.8, 16.0 / 9.0, 0.1, 50.0), false)?;
    let bytes = picture.iter().zip(&occlusion).flat_map(|(color, open)| {
        (color.truncate() * open.x).powf(1.0 / 2.2).to_array().map(|c| (255.0 * c) as u8)
    });
    image::save_buffer(
        "raw_ash.png",
        &bytes.collect::<Vec<u8>>(),
        SIZE.x,
        SIZE.y,
        image::ColorType::Rgb8,
    )?;
    println!("wrote raw_ash.png");
    Ok(())
}

fn camera(clip_from_view: glam::Mat4) -> View {
    View { view_from_world: view::look_at_mat4(EYE, Vec3::Y * 0.3, Vec3::Y), clip_from_view }
}

/// Returns the ambient occlusion, and the lit picture with its reflections.
fn draw(projection: glam::Mat4, validate: bool) -> Fallible<[Vec<Vec4>; 2]> {
    let (mut engine, view) = (Engine::new(validate)?, camera(projection));
    let pixels = gbuffer::trace(&view, EYE, SIZE);
    let depth = engine.image(Format::D32_SFLOAT_S8_UINT, Usage::DEPTH_STENCIL_ATTACHMENT)?;
    let [normal, base_color, material] =
        [(); 3].map(|()| engine.image(Format::R32G32B32A32_SFLOAT, Usage::empty()));
    let (normal, base_color, material) = (normal?, base_color?, material?);
    let lit = engine.image(Format::R16G16B16A16_SFLOAT, Usage::COLOR_ATTACHMENT)?;
    let [occlusion, reflected] =
        [(); 2].map(|()| engine.image(Format::R32G32B32A32_SFLOAT, Usage::STORAGE));
    let (occlusion, reflected) = (occlusion?, reflected?);

    let commands = engine.begin()?;
    engine.fill(&depth, bytemuck::cast_slice(&pixels.depth))?;
    for (image, values) in [
        (&normal, &pixels.normal),
        (&base_color, &pixels.base_color),
        (&material, &pixels.material),
    ] {
        engine.fill(image, bytemuck::cast_slice(values))?;
    }
    engine.fill(&lit, &vec![0; 8 * pixels.depth.len()])?;

    // SAFETY: the engine meets the requirements, and is dropped after all that is made from `gpu`.
    let gpu = unsafe { Gpu::adopt(engine.handles()) }?;
    let wrap = |image: &Image| {
        let desc = TextureDesc {
            name: "the engine's image",
            size: SIZE,
            format: image.format,
            levels: 1,
            usage: image.usage,
        };
        // SAFETY: this is what the image was made with.
        unsafe { Texture::adopt(&gpu, image.handle, &desc) }
    };
    let inputs = [wrap(&depth)?, wrap(&normal)?, wrap(&base_color)?, wrap(&material)?, wrap(&lit)?];
    let outputs = [wrap(&occlusion)?, wrap(&reflected)?];
    let [depth, normal, base_color, material, lit] = &inputs;
    let gbuffer = GBuffer { depth, normal, base_color, material };
    let lights = [
        Light {
            position: Vec3::new(-2.0, 2.0, 2.0),
            color: Vec3::new(1.0, 0.7, 0.4),
            intensity: 14.0,
            range: 7.0,
            ..Light::default()
        },
        Light {
            position: Vec3::new(2.0, 3.0, -0.5),
            kind: LightKind::Spot { inner: 0.3, outer: 0.5 },
            color: Vec3::new(0.3, 0.6, 1.0),
            intensity: 40.0,
            ..Light::default()
        },
        Light::sun(Vec3::new(0.3, -1.0, -0.6), 0.4),
    ];

    // SAFETY: the command buffer is recording, and is submitted once, below. The engine left its
    // images as copy destinations, and wants two back as copy sources.
    unsafe {
        let mut frame = gpu.frame_in(commands)?;
        inputs.iter().for_each(|texture| frame.acquire(texture, ImageLayout::TRANSFER_DST_OPTIMAL));
        // Each of these three stands alone. An engine would keep them from frame to frame.
        LightVolumes::new(&gpu)?.record(&mut frame, &view, &gbuffer, &lights, lit)?;
        AmbientOcclusion::default().record(
            &mut frame,
            &view,
            [depth, normal],
            &AoSettings::default(),
            &outputs[0],
        )?;
        let input = ReflectionInput { gbuffer, color: lit, environment: None, occlusion: None };
        Reflections::new(&gpu)?.record(
            &mut frame,
            &view,
            &input,
            &SsrSettings::default(),
            &outputs[1],
        )?;
        outputs
            .iter()
            .for_each(|texture| frame.release(texture, ImageLayout::TRANSFER_SRC_OPTIMAL));
        frame.submit()?;
    }
    let results = engine.submit_and_read([&occlusion, &reflected])?;
    // A later frame of the renderer's own knows that the engine's has finished.
    gpu.wait_idle()?;
    Ok(results)
}

#[test]
fn both_depth_directions_give_the_right_picture() {
    let projections = [
        vulkan::perspective(0.8, 16.0 / 9.0, 0.1, 50.0),
        vulkan::perspective(0.8, 16.0 / 9.0, 50.0, 0.1),
        vulkan::perspective_infinite_reverse(0.8, 16.0 / 9.0, 0.1),
    ];
    let [forward, others @ ..] = projections.map(|projection| draw(projection, true).unwrap());
    let at = |pixels: &[Vec4], point: Vec3| {
        let view = camera(projections[0]);
        let pixel = ((0.5
            * (view.clip_from_view * view.view_from_world).project_point3(point).truncate()
            + 0.5)
            * SIZE.as_vec2())
        .as_uvec2();
        pixels[(pixel.y * SIZE.x + pixel.x) as usize]
    };
    let [occlusion, picture] = &forward;
    assert!(
        at(occlusion, Vec3::Z * 0.35).x < 0.7 && at(occlusion, Vec3::new(-2.0, 0.0, 0.5)).x > 0.99
    );
    let (ball, mirrored) =
        (at(picture, Vec3::new(0.0, 0.8, 0.8)), at(picture, Vec3::new(0.0, -0.8, 0.8)));
    assert!(
        ball.x > 0.1 && mirrored.x > 0.3 * ball.x && mirrored.x > 3.0 * mirrored.z,
        "{ball} {mirrored}"
    );
    for (a, b) in others.iter().flat_map(|other| other.iter().zip(&forward)) {
        assert!(a.iter().zip(b).filter(|(a, b)| !a.abs_diff_eq(**b, 0.02)).count() < 100);
    }
}
