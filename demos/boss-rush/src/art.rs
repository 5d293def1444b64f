//! Figures made of a few shapes that sway, in `art.json5`.

use std::collections::BTreeMap;

use glam::{Vec2, Vec4};
use jogak_reflect::{Adapter, Reflect};
use jogak_render_vk::{Canvas, Gpu, PixelFormat, Pixels, Sprite, Style, Texture};
use jogak_shell::anyhow::{Result, bail};

pub(crate) const INK: Vec4 = Vec4::new(0.05, 0.04, 0.08, 1.0);

/// Written as `"#rrggbb"` or `"#rrggbbaa"`.
#[derive(Reflect, Clone, Copy)]
#[reflect(with = Hex)]
pub(crate) struct Color(pub(crate) Vec4);

struct Hex;

impl Adapter<Color> for Hex {
    type Stored = String;

    fn store(color: &Color) -> Result<String, String> {
        Ok(format!("#{:08x}", u32::from_be_bytes((color.0 * 255.0).round().as_u8vec4().into())))
    }

    fn load(text: String) -> Result<Color, String> {
        let digits = text.strip_prefix('#').filter(|digits| matches!(digits.len(), 6 | 8));
        let number =
            digits.and_then(|digits| u32::from_str_radix(&format!("{digits:f<8}"), 16).ok());
        let number = number.ok_or_else(|| format!("`{text}` is not a colour such as #ff8000"))?;
        Ok(Color(Vec4::from(number.to_be_bytes().map(f32::from)) / 255.0))
    }
}

#[derive(Reflect, Clone, Copy, Default, PartialEq)]
enum Form {
    /// A disc or a capsule.
    #[default]
    Round,
    Box,
    /// A triangle that stands on its base.
    Spike,
    /// The outline of a `Round`.
    Ring,
    /// Soft light or shade.
    Glow,
}

#[derive(Reflect)]
struct Part {
    form: Form,
    /// Its joint, from the figure's feet.
    at: Vec2,
    /// From the joint to its middle, or to a spike's base.
    reach: Vec2,
    size: Vec2,
    color: Color,
    /// Degrees clockwise: always, back and forth, and at the end of an attack.
    turn: f32,
    sway: f32,
    swing: f32,
    /// How far it floats up and down, and how far it moves in a stride.
    bob: f32,
    stride: f32,
    /// It has a mirror image.
    pair: bool,
    /// It has no outline.
    plain: bool,
}

/// The figures by name.
#[derive(Reflect)]
pub(crate) struct Art(BTreeMap<String, Vec<Part>>);

impl Art {
    pub(crate) fn check<'a>(&self, mut names: impl Iterator<Item = &'a String>) -> Result<()> {
        match names.find(|name| !self.0.contains_key(*name)) {
            Some(name) => bail!("art.json5 has no figure `{name}`"),
            None => Ok(()),
        }
    }
}

/// How a figure stands.
#[derive(Clone, Copy)]
pub(crate) struct Pose {
    pub(crate) at: Vec2,
    pub(crate) scale: f32,
    pub(crate) mirrored: bool,
    /// In radians.
    pub(crate) turn: f32,
    pub(crate) swing: f32,
    pub(crate) stride: f32,
    /// How white it is, from 0 to 1.
    pub(crate) flash: f32,
    pub(crate) alpha: f32,
}

impl Pose {
    pub(crate) fn at(at: Vec2) -> Self {
        let (turn, swing, stride, flash) = (0.0, 0.0, 0.0, 0.0);
        Self { at, scale: 1.0, mirrored: false, turn, swing, stride, flash, alpha: 1.0 }
    }
}

/// A white spot that fades to its edge.
pub(crate) fn glow_texture(gpu: &Gpu) -> Result<Texture> {
    let texel = |index: u32| {
        let offset = Vec2::new((index % 64) as f32, (index / 64) as f32) / 31.5 - 1.0;
        [255, 255, 255, ((1.0 - offset.length_squared()).max(0.0).powi(3) * 255.0) as u8]
    };
    let (bytes, size) = (&Vec::from_iter((0..64 * 64).flat_map(texel)), [64; 2].into());
    Ok(Texture::from_pixels(
        gpu,
        &Pixels { size, bytes, format: PixelFormat::Unorm, mipmaps: false },
    )?)
}

/// Draws figures at one moment.
pub(crate) struct Brush<'a> {
    pub(crate) canvas: &'a mut Canvas,
    pub(crate) art: &'a Art,
    pub(crate) glow: &'a Texture,
    pub(crate) time: f32,
}

impl Brush<'_> {
    pub(crate) fn glow(&mut self, center: Vec2, size: Vec2, tint: Vec4) {
        self.canvas.sprite(self.glow, &Sprite { center, size, tint, ..Sprite::default() });
    }

    pub(crate) fn figure(&mut self, name: &str, pose: Pose) {
        for (index, part) in self.art.0.get(name).into_iter().flatten().enumerate() {
            let sway = (self.time * 3.0 + index as f32 * 1.3).sin();
            if part.pair {
                self.part(part, Pose { mirrored: !pose.mirrored, ..pose }, sway);
            }
            self.part(part, pose, sway);
        }
    }

    fn part(&mut self, part: &Part, pose: Pose, sway: f32) {
        let side = if pose.mirrored { -1.0 } else { 1.0 };
        let angle = (part.turn + part.sway * sway + part.swing * pose.swing).to_radians();
        let lift = part.bob * (self.time * 2.5).sin() + part.stride * pose.stride * side;
        let place = |point: Vec2| {
            let local =
                part.at + Vec2::Y * lift + Vec2::from_angle(angle).rotate(part.reach + point);
            pose.at + Vec2::from_angle(pose.turn).rotate(local * Vec2::new(side, 1.0)) * pose.scale
        };
        let (center, size) = (place(Vec2::ZERO), part.size * pose.scale);
        let fill = part.color.0.lerp(Vec4::ONE, pose.flash).with_w(part.color.0.w * pose.alpha);
        let style = match part.form {
            Form::Ring => Style { fill: Vec4::ZERO, stroke: fill, stroke_width: 3.0 * pose.scale },
            _ if part.plain => Style::fill(fill),
            _ => Style { fill, stroke: INK.with_w(pose.alpha), stroke_width: 1.6 },
        };
        match part.form {
            Form::Glow => self.glow(center, size * (1.0 + 0.05 * sway), fill),
            Form::Spike => {
                let (half, tip) = (Vec2::X * part.size.x / 2.0, Vec2::NEG_Y * part.size.y);
                self.canvas.triangle([-half, half, tip].map(place), &style);
            }
            form => {
                let corner = if form == Form::Box { 2.5 } else { f32::MAX };
                self.canvas.rectangle(center, size, angle * side + pose.turn, corner, &style);
            }
        }
    }
}
