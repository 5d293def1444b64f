//! Sprites, shapes and text on the 2D canvas: `cargo run --example canvas`.

use jogak_render_vk::glam::{UVec2, Vec2, Vec4, vec2, vec4};
use jogak_render_vk::*;

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let gpu = Gpu::new(&GpuDesc::default())?;
    let mut font = Font::new(&gpu, &[epaint_default_fonts::UBUNTU_LIGHT])?;
    let (ink, amber, teal) =
        (vec4(0.92, 0.93, 0.96, 1.0), vec4(1.0, 0.7, 0.2, 1.0), vec4(0.15, 0.7, 0.7, 1.0));

    // A sprite sheet of four frames, drawn once into a texture of its own.
    let sheet = SpriteSheet {
        texture: Texture::target(&gpu, UVec2::new(256, 64))?,
        cells: UVec2::new(4, 1),
    };
    let mut canvas = Canvas::default();
    for frame in 0..4 {
        let (center, style) = (
            vec2(32.0 + 64.0 * frame as f32, 32.0),
            Style { fill: teal, stroke: ink, stroke_width: 3.0 },
        );
        canvas.rectangle(center, Vec2::splat(52.0), 0.0, 8.7 * frame as f32, &style);
    }
    canvas.draw(&mut gpu.frame()?, &sheet.texture, Load::Keep)?;

    canvas.clear();
    canvas.text(&mut font, "A canvas", vec2(24.0, 14.0), 40.0, ink)?;
    canvas.text(
        &mut font,
        "Sprites, shapes and text,\nall in one draw.",
        vec2(26.0, 66.0),
        15.0,
        ink,
    )?;
    for index in 0..8 {
        let (center, rotation) = (vec2(60.0 + 74.0 * index as f32, 170.0), 0.2 * index as f32);
        canvas.sprite(
            &sheet.texture,
            &Sprite {
                center,
                size: Vec2::splat(64.0),
                rotation,
                region: sheet.region(index),
                ..Sprite::default()
            },
        );
    }
    let wave: Vec<Vec2> = (0..120)
        .map(|x| vec2(24.0 + 5.0 * x as f32, 280.0 + 40.0 * (0.12 * x as f32).sin()))
        .collect();
    canvas.line(&wave, 2.5, amber);
    canvas.circle(vec2(480.0, 64.0), 40.0, &Style::fill(amber));
    canvas.triangle(
        [vec2(500.0, 104.0), vec2(610.0, 104.0), vec2(555.0, 20.0)],
        &Style { fill: teal.with_w(0.7), stroke: ink, stroke_width: 1.0 },
    );

    let (size, background) = (UVec2::new(640, 360), Vec4::new(0.1, 0.11, 0.14, 1.0));
    let picture = Texture::target(&gpu, size)?;
    let draws = canvas.draw(&mut gpu.frame()?, &picture, Load::Clear(background))?;
    image::save_buffer(
        "canvas.png",
        &picture.read(&gpu)?,
        size.x,
        size.y,
        image::ColorType::Rgba8,
    )?;
    println!("wrote canvas.png, in {draws} draw");
    Ok(())
}
