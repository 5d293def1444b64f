//! Draws the parallax, the tiles and the scripts' marks, in the view's own pixels.

use std::collections::BTreeMap;

use fastrand::Rng;
use glam::{IVec2, UVec2, Vec2, Vec4, vec2};
use jogak_render_vk::{
    Canvas, Filter, Gpu, PixelFormat, Pixels, Sprite, SpriteSheet, Style, Texture,
};
use jogak_shell::anyhow::Result;

use crate::api::{Mark, State, VIEW};
use crate::art::{Ridge, Theme, paint, rgba};
use crate::collision::{PLANK, ROCK, TILE, cell_of};

const NIGHT: Vec4 = Vec4::new(0.08, 0.06, 0.14, 1.0);

/// The sprites in one theme's colours. Under each frame is its white silhouette.
pub(crate) struct Painter(BTreeMap<String, SpriteSheet>);

impl Painter {
    pub(crate) fn new(gpu: &Gpu, state: &State) -> Result<Self> {
        let mut sheets = BTreeMap::new();
        for (name, sprite) in &state.art.sprites {
            let letters = sprite.rows.iter().flat_map(|row| row.chars()).filter(|&it| it != ' ');
            let colors = letters.map(|letter| state.art.color(&state.theme, letter));
            let both = colors.clone().chain(colors.map(|color| color.and(Some(0xffffff))));
            let bytes = &Vec::from_iter(both.flat_map(|color| color.map_or([0; 4], rgba)));
            let height = sprite.rows.len() as u32 * 2;
            let size = UVec2::new(bytes.len() as u32 / 4 / height, height);
            let pixels = Pixels { size, bytes, format: PixelFormat::Unorm, mipmaps: false };
            let cells = UVec2::new(sprite.rows[0].split(' ').count() as u32, 2);
            sheets.insert(
                name.clone(),
                SpriteSheet { texture: Texture::from_pixels(gpu, &pixels)?, cells },
            );
        }
        Ok(Self(sheets))
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas, state: &State) {
        canvas.set_filter(Filter::Nearest);
        if let Some(theme) = state.art.themes.get(&state.theme) {
            sky(canvas, theme, state.scroll.x);
            theme.ridges.iter().for_each(|it| ridge(canvas, it, state.scroll.x));
        }
        self.tiles(canvas, state);
        let color = |ink| state.art.color(&state.theme, ink).map_or(Vec4::ONE, paint);
        for mark in &state.marks {
            match *mark {
                Mark::Sprite { ref name, feet, frame, flipped, white } => {
                    self.sprite(canvas, name, feet, frame, flipped, white);
                }
                Mark::Text { ref text, middle, scale, ink } => {
                    letters(canvas, state, text, middle + (scale / 2.0).ceil(), scale, NIGHT);
                    letters(canvas, state, text, middle, scale, color(ink));
                }
                Mark::Dot { at, ink } => block(canvas, at.round(), Vec2::splat(2.0), color(ink)),
                Mark::Shade { top, height, alpha } => {
                    block(canvas, vec2(0.0, top), vec2(VIEW.x, height), NIGHT.with_w(alpha));
                }
            }
        }
    }

    fn sprite(
        &self,
        canvas: &mut Canvas,
        name: &str,
        feet: Vec2,
        frame: u32,
        flipped: bool,
        white: bool,
    ) {
        let Some(sheet) = self.0.get(name) else { return };
        let size = (sheet.texture.size() / sheet.cells).as_vec2();
        let sprite = Sprite {
            center: (feet - size * vec2(0.5, 1.0)).round() + size / 2.0,
            size: size * vec2(if flipped { -1.0 } else { 1.0 }, 1.0),
            region: sheet.region(frame % sheet.cells.x + u32::from(white) * sheet.cells.x),
            ..Sprite::default()
        };
        canvas.sprite(&sheet.texture, &sprite);
    }

    fn tiles(&self, canvas: &mut Canvas, state: &State) {
        let (first, last) = (cell_of(state.scroll), cell_of(state.scroll + VIEW));
        for cell in
            (first.x..=last.x).flat_map(|x| (first.y..=last.y).map(move |y| IVec2::new(x, y)))
        {
            let feet = (cell.as_vec2() + vec2(0.5, 1.0)) * TILE - state.scroll;
            let variety = Rng::with_seed((cell.x * 97 + cell.y) as u64).u32(..1000);
            let is_rock = |x, y| state.tiles.at(cell + IVec2::new(x, y)) == ROCK;
            let mut put =
                |name, feet, flipped| self.sprite(canvas, name, feet, variety, flipped, false);
            if state.tiles.at(cell) == PLANK {
                put("plank", feet - Vec2::Y * 10.0, false);
            } else if is_rock(0, 0) {
                put("rock", feet, variety > 500);
                for side in [-1, 1].into_iter().filter(|&side| !is_rock(side, 0)) {
                    put("edge", feet + Vec2::X * 7.0 * side as f32, side > 0);
                }
                if !is_rock(0, -1) {
                    put("turf", feet - Vec2::Y * 9.0, variety > 500);
                    put("plant", feet - Vec2::Y * TILE, variety > 500);
                }
            }
        }
    }
}

fn block(canvas: &mut Canvas, corner: Vec2, size: Vec2, color: Vec4) {
    canvas.rectangle(corner + size / 2.0, size, 0.0, 0.0, &Style::fill(color));
}

fn letters(canvas: &mut Canvas, state: &State, text: &str, middle: Vec2, scale: f32, color: Vec4) {
    let glyphs = text.chars().filter_map(|it| state.art.font.get(&it.to_ascii_uppercase()));
    let advance = |glyph: &String| (glyph.find(' ').unwrap_or(0) + 1) as f32 * scale;
    let width = glyphs.clone().map(advance).sum::<f32>() - scale;
    let mut corner = (middle - vec2(width, 5.0 * scale) / 2.0).floor();
    for glyph in glyphs {
        for (y, row) in glyph.split(' ').enumerate() {
            for (x, _) in row.match_indices('#') {
                block(canvas, corner + vec2(x as f32, y as f32) * scale, Vec2::splat(scale), color);
            }
        }
        corner.x += advance(glyph);
    }
}

fn sky(canvas: &mut Canvas, theme: &Theme, scroll: f32) {
    let ([high, low], sun) = (theme.sky.map(paint), paint(theme.sun));
    for band in 0..16 {
        let color = high.lerp(low, (band as f32 / 11.0).min(1.0));
        block(canvas, Vec2::Y * 14.0 * band as f32, vec2(VIEW.x, 14.0), color);
    }
    let mut random = Rng::with_seed(2);
    for _ in 0..50 {
        // Stars show only against a dark sky.
        let at = (vec2(random.f32(), random.f32()) * vec2(VIEW.x, 100.0)).round();
        block(canvas, at, Vec2::ONE, sun.with_w((1.0 - high.z * 1.6) * (1.0 - at.y / 100.0)));
    }
    for (radius, alpha) in [(40.0, 0.08), (29.0, 0.14), (19.0, 1.0)] {
        canvas.circle(vec2(300.0, 62.0), radius, &Style::fill(sun.with_w(alpha)));
    }
    for _ in 0..7 {
        let x = (random.f32() * 560.0 - scroll * 0.06).rem_euclid(560.0) - 80.0;
        let (at, width) =
            (vec2(x, 24.0 + random.f32() * 70.0).round(), random.u8(14..36) as f32 * 2.0);
        let cloud = Style::fill(low.lerp(sun, 0.5).with_w(0.3));
        canvas.rectangle(at, vec2(width, 6.0), 0.0, 3.0, &cloud);
        canvas.rectangle(at - vec2(6.0, 5.0), vec2(width / 2.0, 4.0), 0.0, 2.0, &cloud);
    }
}

/// The skyline of a row of peaks, a column at a time.
fn ridge(canvas: &mut Canvas, ridge: &Ridge, scroll: f32) {
    for column in 0..VIEW.x as i32 {
        let x = column as f32 + (scroll * ridge.pace).round();
        let under_peak = |peak: f32| {
            let mut random = Rng::with_seed(
                (peak as i64 as u64).wrapping_mul(0x9e37_79b9) ^ u64::from(ridge.color),
            );
            let away = (x - (peak + random.f32() * 0.7) * ridge.spacing).round().abs();
            let summit = ridge.top + (random.f32() - 0.5) * ridge.spacing * ridge.slope * 0.6;
            summit + away * ridge.slope - away % 3.0 * ridge.boughs
        };
        let nearest = (x / ridge.spacing).floor();
        let top =
            [-1.0, 0.0, 1.0].map(|it| under_peak(nearest + it)).into_iter().fold(VIEW.y, f32::min);
        let corner = vec2(column as f32, top.round());
        block(canvas, corner, vec2(1.0, VIEW.y - corner.y), paint(ridge.color));
    }
}
