//! Text, from glyphs that are rasterised at the size they are shown and packed in rows.

use std::sync::Arc;

use ab_glyph::{Font as _, FontVec, GlyphId};
use ash::vk::{Format, ImageUsageFlags as Usage};
use glam::{UVec2, Vec2, Vec4};
use hashbrown::HashMap;

use super::{Canvas, Kind, Sprite};
use crate::error::{ensure, invalid};
use crate::{Gpu, Result, Texture, TextureDesc};

const PAGE: u32 = 1024;
/// Larger text is magnified from this many pixels to the em.
const MAX_EM: f32 = 192.0;

/// A glyph's place on the page, and where its corner lies relative to the pen.
#[derive(Clone, Copy)]
struct Packed {
    corner: UVec2,
    size: UVec2,
    offset: Vec2,
}

/// A face's index, and a glyph of it.
type Glyph = (usize, GlyphId);

/// TrueType or OpenType faces, and their glyphs on the GPU. Layout is left to right, with kerning;
/// scripts that need shaping, such as Arabic, are not supported.
pub struct Font {
    gpu: Gpu,
    faces: Arc<[FontVec]>,
    page: Texture,
    packed: HashMap<(Glyph, u32), Option<Packed>>,
    /// Where the next glyph goes, and where the next row begins.
    cursor: UVec2,
    next_row: u32,
}

impl Font {
    /// Takes font files. A character comes from the first that has it.
    pub fn new(gpu: &Gpu, files: &[&[u8]]) -> Result<Self> {
        ensure!(!files.is_empty(), "a font needs at least one file");
        let parse = |(index, file): (usize, &&[u8])| {
            FontVec::try_from_vec(file.to_vec())
                .map_err(|_| invalid!("font file {index} is not TrueType or OpenType"))
        };
        let faces = files.iter().enumerate().map(parse).collect::<Result<_>>()?;
        Ok(Self {
            gpu: gpu.clone(),
            faces,
            page: new_page(gpu)?,
            packed: HashMap::new(),
            cursor: UVec2::ZERO,
            next_row: 0,
        })
    }

    /// The width and height of `text` at `size` units to the em.
    pub fn measure(&self, text: &str, size: f32) -> Vec2 {
        let lines = text.split('\n').count() as f32;
        let width = layout(&self.faces, text).map(|(_, _, end)| end).fold(0.0, f32::max);
        Vec2::new(width, lines * line_height(&self.faces[0])) * size
    }

    /// Turns spaces into line breaks, so that no line of more than one word is wider than `width`.
    pub fn wrap(&self, text: &str, size: f32, width: f32) -> String {
        let (mut wrapped, mut used) = (String::with_capacity(text.len()), 0.0);
        let space = self.measure(" ", size).x;
        for word in text.split_inclusive([' ', '\n']) {
            let length = self.measure(word.trim_end(), size).x;
            if used > 0.0 && used + length > width {
                wrapped.pop();
                wrapped.push('\n');
                used = 0.0;
            }
            wrapped += word;
            used = if word.ends_with('\n') { 0.0 } else { used + length + space };
        }
        wrapped
    }

    fn glyph(&mut self, glyph: Glyph, em: u32) -> Result<Option<Packed>> {
        if let Some(&packed) = self.packed.get(&(glyph, em)) {
            return Ok(packed);
        }
        let face = &self.faces[glyph.0];
        let outline = face
            .outline_glyph(glyph.1.with_scale(em as f32 * face.height_unscaled() * per_unit(face)));
        let mut packed = None;
        if let Some(outline) = outline
            .filter(|o| o.px_bounds().width().max(o.px_bounds().height()) < PAGE as f32 - 2.0)
        {
            // A clear border lets magnified and turned glyphs fade at their edges.
            let bounds = outline.px_bounds();
            let size = Vec2::new(bounds.width(), bounds.height()).as_uvec2() + 2;
            let mut coverage = vec![0; size.element_product() as usize];
            outline.draw(|x, y, share| {
                coverage[((y + 1) * size.x + x + 1) as usize] = (share * 255.0 + 0.5) as u8
            });
            let corner = self.make_room(size)?;
            self.page.write(&self.gpu, corner, size, &coverage)?;
            packed =
                Some(Packed { corner, size, offset: Vec2::new(bounds.min.x, bounds.min.y) - 1.0 });
        }
        self.packed.insert((glyph, em), packed);
        Ok(packed)
    }

    fn make_room(&mut self, size: UVec2) -> Result<UVec2> {
        if self.cursor.x + size.x > PAGE {
            self.cursor = UVec2::new(0, self.next_row);
        }
        if self.cursor.y + size.y > PAGE {
            // Canvases that use the full page keep it alive, and no longer.
            (self.page, self.cursor, self.next_row) = (new_page(&self.gpu)?, UVec2::ZERO, 0);
            self.packed.clear();
        }
        let corner = self.cursor;
        self.cursor.x += size.x;
        self.next_row = self.next_row.max(corner.y + size.y);
        Ok(corner)
    }
}

fn new_page(gpu: &Gpu) -> Result<Texture> {
    let usage = Usage::SAMPLED | Usage::TRANSFER_DST;
    Texture::new(
        gpu,
        &TextureDesc {
            name: "glyphs",
            size: UVec2::splat(PAGE),
            format: Format::R8_UNORM,
            levels: 1,
            usage,
        },
    )
}

/// Ems for each of a face's units.
fn per_unit(face: &FontVec) -> f32 {
    face.units_per_em().unwrap_or(1000.0).recip()
}

fn line_height(face: &FontVec) -> f32 {
    (face.height_unscaled() + face.line_gap_unscaled()) * per_unit(face)
}

/// Each glyph, its pen position and the X at which it ends, in ems from the top left corner.
fn layout<'a>(
    faces: &'a [FontVec],
    text: &'a str,
) -> impl Iterator<Item = (Glyph, Vec2, f32)> + 'a {
    text.lines().enumerate().flat_map(move |(row, line)| {
        let baseline =
            faces[0].ascent_unscaled() * per_unit(&faces[0]) + row as f32 * line_height(&faces[0]);
        line.chars().scan((0.0, None::<Glyph>), move |(x, previous), character| {
            let character = if character == '\t' { ' ' } else { character };
            let mut found = faces.iter().map(|face| face.glyph_id(character)).enumerate();
            let (index, id) = found.find(|(_, id)| id.0 != 0).unwrap_or((0, GlyphId(0)));
            let face = &faces[index];
            let before = previous.replace((index, id)).filter(|before| before.0 == index);
            let pen =
                *x + before.map_or(0.0, |before| face.kern_unscaled(before.1, id)) * per_unit(face);
            *x = pen + face.h_advance_unscaled(id) * per_unit(face);
            Some(((index, id), Vec2::new(pen, baseline), *x))
        })
    })
}

impl Canvas {
    /// Draws text from its top left corner, at `size` units to the em.
    pub fn text(
        &mut self,
        font: &mut Font,
        text: &str,
        corner: Vec2,
        size: f32,
        color: Vec4,
    ) -> Result<()> {
        let em =
            (size * self.state.camera.map_or(1.0, |camera| camera.zoom)).round().clamp(1.0, MAX_EM);
        let (scale, faces) = (size / em, font.faces.clone());
        for (glyph, pen, _) in layout(&faces, text) {
            let Some(packed) = font.glyph(glyph, em as u32)? else { continue };
            let extent = packed.size.as_vec2();
            let sprite = Sprite {
                center: corner + pen * size + (packed.offset + 0.5 * extent) * scale,
                size: extent * scale,
                region: [packed.corner, packed.corner + packed.size]
                    .map(|texel| texel.as_vec2() / PAGE as f32),
                tint: color,
                rotation: 0.0,
            };
            self.textured(Kind::Glyph, &font.page, &sprite);
        }
        Ok(())
    }
}
