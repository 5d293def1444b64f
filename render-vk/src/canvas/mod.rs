//! A 2D canvas: sprites, shapes and text, drawn in order and in as few draws as possible.

mod draw;
mod text;

use bytemuck::{Pod, Zeroable};
use glam::{Affine2, UVec2, Vec2, Vec4};

pub use text::Font;

use crate::{Filter, Texture};

/// Textures that one draw can choose among.
const TEXTURE_SLOTS: usize = 8;

/// What part of a 2D world a [`Canvas`] shows. Y points down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera2d {
    /// The point in the middle of the target.
    pub center: Vec2,
    /// Pixels for each unit.
    pub zoom: f32,
    /// How far the camera is turned clockwise.
    pub rotation: f32,
}

impl Default for Camera2d {
    fn default() -> Self {
        Self { center: Vec2::ZERO, zoom: 1.0, rotation: 0.0 }
    }
}

impl Camera2d {
    /// From the world to the pixels of a target. Invert it to find what is under the pointer.
    pub fn pixel_from_world(&self, target: UVec2) -> Affine2 {
        Affine2::from_scale_angle_translation(
            Vec2::splat(self.zoom),
            -self.rotation,
            0.5 * target.as_vec2(),
        ) * Affine2::from_translation(-self.center)
    }
}

/// How a shape is painted. The canvas's colours are sRGB-encoded RGBA from 0 to 1, as in CSS.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Style {
    /// The inside.
    pub fill: Vec4,
    /// The line that is centred on its edge.
    pub stroke: Vec4,
    /// That line's width.
    pub stroke_width: f32,
}

impl Style {
    /// Filled, with no outline.
    pub fn fill(fill: Vec4) -> Self {
        Self { fill, ..Self::default() }
    }
}

/// Where and how a texture is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprite {
    /// Its middle.
    pub center: Vec2,
    /// Its width and height. A negative one mirrors it.
    pub size: Vec2,
    /// How far it is turned clockwise.
    pub rotation: f32,
    /// The UVs of its top left and bottom right corners.
    pub region: [Vec2; 2],
    /// Multiplies its colour and alpha.
    pub tint: Vec4,
}

impl Default for Sprite {
    fn default() -> Self {
        Self {
            center: Vec2::ZERO,
            size: Vec2::ONE,
            rotation: 0.0,
            region: [Vec2::ZERO, Vec2::ONE],
            tint: Vec4::ONE,
        }
    }
}

/// A texture divided into equal cells, numbered row by row.
#[derive(Clone, Debug)]
pub struct SpriteSheet {
    /// The image.
    pub texture: Texture,
    /// Columns and rows.
    pub cells: UVec2,
}

impl SpriteSheet {
    /// A [`Sprite::region`]. The index wraps around, so a count of frames can be passed as it is.
    pub fn region(&self, index: u32) -> [Vec2; 2] {
        let cells = self.cells.max(UVec2::ONE);
        let cell = UVec2::new(index, index / cells.x) % cells;
        [cell, cell + 1].map(|corner| corner.as_vec2() / cells.as_vec2())
    }
}

#[derive(Clone, Copy)]
enum Kind {
    Sprite,
    PremultipliedSprite,
    Glyph,
    Box,
    Triangle,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Quad {
    center: Vec2,
    half_size: Vec2,
    /// The cosine and sine of its rotation.
    turn: Vec2,
    /// A shape's stroke width and corner radius, or a texture's size.
    measures: Vec2,
    /// A texture's region, or two corners of a triangle.
    outline: [Vec2; 2],
    /// Premultiplied.
    colors: [[u8; 4]; 2],
    kind: u32,
    texture: u32,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct State {
    camera: Option<Camera2d>,
    scissor: Option<[UVec2; 2]>,
    filter: Filter,
}

struct Batch {
    state: State,
    first_quad: usize,
    first_texture: usize,
}

/// A list of things to draw. It can be filled on any thread, and drawn any number of times.
///
/// A new draw begins only where the camera, the scissor or the filter changes, or a ninth texture
/// comes in.
#[derive(Default)]
pub struct Canvas {
    state: State,
    quads: Vec<Quad>,
    batches: Vec<Batch>,
    textures: Vec<Texture>,
}

impl Canvas {
    /// Forgets everything, and keeps the memory.
    pub fn clear(&mut self) {
        self.state = State::default();
        self.quads.clear();
        self.batches.clear();
        self.textures.clear();
    }

    /// Sets the camera for what follows. With `None`, units are pixels from the top left corner.
    pub fn set_camera(&mut self, camera: Option<Camera2d>) {
        self.state.camera = camera;
    }

    /// Confines what follows to a rectangle of the target: a corner and a size, in pixels.
    pub fn set_scissor(&mut self, scissor: Option<[UVec2; 2]>) {
        self.state.scissor = scissor;
    }

    /// Sets how the sprites that follow are scaled. `Nearest` suits pixel art.
    pub fn set_filter(&mut self, filter: Filter) {
        self.state.filter = filter;
    }

    /// Draws a texture. Its alpha is taken as straight, unless it is a [`Texture::target`].
    pub fn sprite(&mut self, texture: &Texture, sprite: &Sprite) {
        let drawn_into = texture.desc().usage.contains(ash::vk::ImageUsageFlags::COLOR_ATTACHMENT);
        self.textured(
            if drawn_into { Kind::PremultipliedSprite } else { Kind::Sprite },
            texture,
            sprite,
        );
    }

    /// Draws a rectangle, turned clockwise about its centre, with rounded corners.
    pub fn rectangle(
        &mut self,
        center: Vec2,
        size: Vec2,
        rotation: f32,
        corner_radius: f32,
        style: &Style,
    ) {
        self.rounded_box(center, size, turn(rotation), corner_radius, style);
    }

    /// Draws a circle.
    pub fn circle(&mut self, center: Vec2, radius: f32, style: &Style) {
        self.rounded_box(center, Vec2::splat(2.0 * radius), Vec2::X, radius, style);
    }

    /// Draws lines through `points`, with round ends and joins.
    pub fn line(&mut self, points: &[Vec2], width: f32, color: Vec4) {
        for pair in points.windows(2) {
            let along = pair[1] - pair[0];
            let size = Vec2::new(along.length() + width, width);
            self.rounded_box(
                pair[0].midpoint(pair[1]),
                size,
                along.normalize_or(Vec2::X),
                width,
                &Style::fill(color),
            );
        }
    }

    /// Draws a triangle.
    pub fn triangle(&mut self, corners: [Vec2; 3], style: &Style) {
        let center = corners.iter().sum::<Vec2>() / 3.0;
        let [a, b, c] = corners.map(|corner| corner - center);
        let half_size = a.abs().max(b.abs()).max(c.abs());
        self.push(
            Quad { center, half_size, outline: [a, b], ..Quad::shape(Kind::Triangle, style) },
            None,
        );
    }

    fn rounded_box(
        &mut self,
        center: Vec2,
        size: Vec2,
        turn: Vec2,
        corner_radius: f32,
        style: &Style,
    ) {
        let mut quad =
            Quad { center, half_size: 0.5 * size.abs(), turn, ..Quad::shape(Kind::Box, style) };
        quad.measures.y = corner_radius.min(quad.half_size.min_element()).max(0.0);
        self.push(quad, None);
    }

    fn textured(&mut self, kind: Kind, texture: &Texture, sprite: &Sprite) {
        let quad = Quad {
            center: sprite.center,
            half_size: 0.5 * sprite.size,
            turn: turn(sprite.rotation),
            measures: texture.size().as_vec2(),
            outline: sprite.region,
            colors: [premultiplied(sprite.tint), [0; 4]],
            kind: kind as u32,
            texture: 0,
        };
        self.push(quad, Some(texture));
    }

    fn push(&mut self, mut quad: Quad, texture: Option<&Texture>) {
        let open = self.batches.last().filter(|batch| batch.state == self.state);
        let slot = open.and_then(|batch| {
            let held = &self.textures[batch.first_texture..];
            let slot = texture.map_or(0, |texture| {
                held.iter().position(|other| other == texture).unwrap_or(held.len())
            });
            (slot < TEXTURE_SLOTS).then_some((slot, slot == held.len()))
        });
        let (slot, is_new) = slot.unwrap_or_else(|| {
            self.batches.push(Batch {
                state: self.state,
                first_quad: self.quads.len(),
                first_texture: self.textures.len(),
            });
            (0, true)
        });
        self.textures.extend(texture.filter(|_| is_new).cloned());
        quad.texture = slot as u32;
        self.quads.push(quad);
    }
}

impl Quad {
    fn shape(kind: Kind, style: &Style) -> Self {
        let (measures, colors) = (
            Vec2::new(style.stroke_width.max(0.0), 0.0),
            [style.fill, style.stroke].map(premultiplied),
        );
        Self { turn: Vec2::X, measures, colors, kind: kind as u32, ..Self::zeroed() }
    }
}

fn turn(rotation: f32) -> Vec2 {
    if rotation == 0.0 { Vec2::X } else { Vec2::from_angle(rotation) }
}

fn premultiplied(color: Vec4) -> [u8; 4] {
    let color = color.saturate();
    (color * Vec4::splat(color.w).with_w(1.0) * 255.0 + 0.5).as_u8vec4().into()
}
