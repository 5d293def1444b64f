//! Materials from surfaces, and the textures of their patterns.

use std::sync::LazyLock;

use anyhow::Result;
use glam::{Affine2, IVec2, UVec2, Vec2, Vec3, vec2};
use jogak_engine::{Pattern, Surface};
use jogak_render_vk::{
    AlphaMode, Gpu, Map, Material, MaterialDesc, PixelFormat, Pixels, Sampler, Texture,
};

const SIDE: i32 = 512;

/// Value noise from about 0 to 1 that tiles, with six octaves.
static CLOUDS: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let octave = |at: IVec2, octave: i32| {
        let (cell, count) = (SIDE >> (octave + 2), 4 << octave);
        let corner = |x, y| random((at / cell + IVec2::new(x, y)) % count + octave * 1000);
        let share = ((at % cell).as_vec2() / cell as f32).map(|it| it * it * (3.0 - 2.0 * it));
        let row = |y| corner(0, y) + (corner(1, y) - corner(0, y)) * share.x;
        (row(0) + (row(1) - row(0)) * share.y - 0.5) * 0.6_f32.powi(octave)
    };
    texels().map(|at| 0.5 + 0.7 * (0..6).map(|index| octave(at, index)).sum::<f32>()).collect()
});

fn texels() -> impl Iterator<Item = IVec2> {
    (0..SIDE * SIDE).map(|index| IVec2::new(index % SIDE, index / SIDE))
}

fn index(at: IVec2) -> usize {
    ((at.y & (SIDE - 1)) * SIDE + (at.x & (SIDE - 1))) as usize
}

/// From 0 to 1.
fn random(at: IVec2) -> f32 {
    let mixed = (at.x as u32).wrapping_mul(0x9e37_79b1) ^ (at.y as u32).wrapping_mul(0x85eb_ca77);
    ((mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d) >> 8) as f32 / (1 << 24) as f32
}

fn ramp(value: f32, from: f32, to: f32) -> f32 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

/// A texel's colour, roughness and height, in the width of a texel.
fn texel(surface: &Surface, clouds: &[f32], at: IVec2) -> (Vec3, f32, f32) {
    let cloud = |scale: IVec2, shift: i32| clouds[index(at * scale + shift)];
    let fine = cloud(IVec2::splat(4), 77);
    // Which block of a bond the texel is in, and how far from that block's edge.
    let block = |size: IVec2, stagger: i32| {
        let shifted = IVec2::new((at.x + at.y / size.y * stagger) % SIDE, at.y);
        let within = shifted % size;
        (shifted / size, within.min(size - 1 - within).min_element() as f32)
    };
    let (accent, shade, height) = match surface.pattern {
        Pattern::Plain | Pattern::Rough => (0.0, 0.8 + 0.4 * fine, fine * 0.7),
        Pattern::Tiles | Pattern::Checks => {
            let (tile, edge) = block(IVec2::splat(SIDE / 8), 0);
            let is_dark = surface.pattern == Pattern::Checks && (tile.x + tile.y) % 2 == 0;
            let face = ramp(edge, 0.0, 1.5);
            (
                if is_dark { 1.0 } else { 1.0 - face },
                0.8 + 0.3 * random(tile),
                face * 0.6 + fine * 0.08,
            )
        }
        Pattern::Planks => {
            let (plank, edge) = block(IVec2::new(SIDE / 2, SIDE / 16), 96);
            let grain = cloud(IVec2::new(1, 16), (random(plank) * 500.0) as i32);
            let face = ramp(edge, 0.0, 1.0);
            (
                (1.0 - face).max(ramp(grain, 0.45, 1.1)),
                0.65 + 0.6 * random(plank + 9),
                face * 0.5 + grain * 0.1,
            )
        }
        Pattern::Bricks => {
            let (brick, edge) = block(IVec2::new(SIDE / 8, SIDE / 16), SIDE / 16);
            let face = ramp(edge, 0.5, 2.5);
            (1.0 - face, 0.5 + 0.5 * random(brick) + 0.4 * fine, face * 1.5 + fine)
        }
        Pattern::Stripes => {
            let across = (at.x % (SIDE / 16) - SIDE / 32).abs() as f32;
            let diamond = across + (at.y % (SIDE / 16) - SIDE / 32).abs() as f32 * 0.6;
            (ramp(across, 11.0, 12.5).max(ramp(diamond, 5.0, 3.5)), 0.9 + 0.2 * fine, fine * 0.25)
        }
    };
    let streaks = cloud(IVec2::new(3, 1), 200) * 0.4 + cloud(IVec2::ONE, 0) * 0.6;
    let stain = ramp(streaks, 0.42, 0.72) * surface.grime;
    let color = (surface.color.lerp(surface.accent, accent) * shade)
        .lerp(surface.color * Vec3::new(0.2, 0.16, 0.1), stain);
    let roughness = surface.roughness * (0.85 + 0.3 * fine) + stain * 0.2;
    let depth = 0.15 + surface.wet * 0.7 - cloud(IVec2::ONE, 311);
    let puddle = if surface.wet > 0.0 { ramp(depth, -0.04, 0.04) } else { 0.0 };
    (
        color * (1.0 - 0.35 * puddle),
        roughness + (0.05 - roughness) * puddle,
        height * (1.0 - puddle * 0.92),
    )
}

/// The base colour, the roughness and the normals.
fn textures(gpu: &Gpu, surface: &Surface) -> Result<[Option<Texture>; 3]> {
    let all: Vec<_> = texels().map(|at| texel(surface, &CLOUDS, at)).collect();
    let encoded: Vec<_> = (0..4096)
        .map(|step| egui::ecolor::gamma_u8_from_linear_f32(step as f32 / 4095.0))
        .collect();
    let byte = |value: f32| (value * 255.0 + 0.5) as u8;
    let color = |at| {
        all[index(at)].0.to_array().map(|linear| encoded[((linear * 4095.0) as usize).min(4095)])
    };
    let normal = |at: IVec2| {
        let slope = |step: IVec2| all[index(at - step)].2 - all[index(at + step)].2;
        (vec2(slope(IVec2::X), -slope(IVec2::Y)).extend(2.0).normalize() * 0.5 + 0.5)
            .to_array()
            .map(byte)
    };
    let upload = |format, texel: &dyn Fn(IVec2) -> [u8; 3]| {
        let bytes: Vec<_> = texels().map(texel).map(|[r, g, b]| [r, g, b, 255]).collect();
        Texture::from_pixels(
            gpu,
            &Pixels {
                size: UVec2::splat(SIDE as u32),
                bytes: bytes.as_flattened(),
                format,
                mipmaps: true,
            },
        )
    };
    // Each map is a large share of a frame's time, so those that would hardly show are left out.
    let has_relief = !matches!(surface.pattern, Pattern::Rough | Pattern::Stripes);
    let roughness = (surface.wet > 0.0)
        .then(|| upload(PixelFormat::Unorm, &|at| [255, byte(all[index(at)].1), 255]));
    let normals = has_relief.then(|| upload(PixelFormat::Unorm, &normal));
    Ok([Some(upload(PixelFormat::Srgb, &color)?), roughness.transpose()?, normals.transpose()?])
}

pub(super) fn image(gpu: &Gpu, file: &[u8]) -> Result<Texture> {
    let image = image::load_from_memory(file)?.into_rgba8();
    let pixels = Pixels {
        size: image.dimensions().into(),
        bytes: &image,
        format: PixelFormat::Srgb,
        mipmaps: true,
    };
    Ok(Texture::from_pixels(gpu, &pixels)?)
}

pub(super) fn material(gpu: &Gpu, surface: &Surface, image: Option<Texture>) -> Result<Material> {
    let transform = Affine2::from_scale(Vec2::splat(surface.repeat.recip()));
    let map = |texture: Texture| Some(Map { transform, ..texture.into() });
    let mut desc = MaterialDesc {
        base_color: surface.color.extend(surface.opacity),
        metallic: surface.metallic,
        roughness: surface.roughness,
        emission: surface.emission,
        alpha: if surface.opacity < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque },
        base_color_map: image.and_then(map),
        ..MaterialDesc::default()
    };
    if desc.base_color_map.is_none() && surface.pattern != Pattern::Plain {
        let [color, roughness, normals] = textures(gpu, surface)?;
        let blurred =
            |map: Map| Map { sampler: Sampler { anisotropic: false, ..map.sampler }, ..map };
        (desc.base_color, desc.base_color_map) =
            (Vec3::ONE.extend(surface.opacity), color.and_then(map));
        desc.normal_map = normals.and_then(map).map(blurred);
        desc.metallic_roughness_map = roughness.and_then(map).map(blurred);
        if desc.metallic_roughness_map.is_some() {
            desc.roughness = 1.0;
        }
    }
    Ok(Material::new(desc)?)
}
