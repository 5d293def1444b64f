//! What `art.json5` holds.

use std::collections::BTreeMap;

use glam::Vec4;
use jogak_reflect::Reflect;

type Palette = BTreeMap<char, u32>;

#[derive(Reflect, Default)]
pub(crate) struct Art {
    /// Colours as `0xRRGGBB`. A letter that is not here is clear.
    pub(crate) palette: Palette,
    pub(crate) themes: BTreeMap<String, Theme>,
    pub(crate) sprites: BTreeMap<String, Sprite>,
    /// Each letter's five rows, with a space between.
    pub(crate) font: BTreeMap<char, String>,
}

#[derive(Reflect, Default)]
pub(crate) struct Theme {
    /// Joins the palette, so that one set of tiles suits every level.
    pub(crate) palette: Palette,
    /// At the top, and at the horizon.
    pub(crate) sky: [u32; 2],
    pub(crate) sun: u32,
    /// Far to near.
    pub(crate) ridges: Vec<Ridge>,
}

/// One layer of the parallax.
#[derive(Reflect)]
pub(crate) struct Ridge {
    pub(crate) color: u32,
    /// Its share of the camera's motion.
    pub(crate) pace: f32,
    /// Where its peaks are on average, how far apart, and how steep.
    pub(crate) top: f32,
    #[reflect(range = 4.0..=1000.0)]
    pub(crate) spacing: f32,
    pub(crate) slope: f32,
    /// How far its sides are notched, as a pine's are.
    pub(crate) boughs: f32,
}

#[derive(Reflect)]
#[reflect(after_load = Self::check)]
pub(crate) struct Sprite {
    /// How a terminal shows it.
    pub(crate) glyph: String,
    /// The glyph's letter in the palette.
    pub(crate) ink: char,
    /// Letters of the palette. The frames stand side by side, with a space between.
    pub(crate) rows: Vec<String>,
}

impl Sprite {
    fn check(&mut self) -> Result<(), &'static str> {
        let widths = |row: &String| Vec::from_iter(row.split(' ').map(|it| it.chars().count()));
        let first = self.rows.first().map(widths).unwrap_or(vec![0]);
        let even = first.iter().all(|&width| width == first[0] && width > 0)
            && self.rows.iter().all(|row| widths(row) == first);
        let small = self.rows.len() <= 256 && first.len() * first[0] <= 4096;
        (even && small)
            .then_some(())
            .ok_or("frames must be of one width, and within 4096 × 256 in all")
    }
}

impl Art {
    pub(crate) fn color(&self, theme: &str, letter: char) -> Option<u32> {
        let themed = self.themes.get(theme).and_then(|theme| theme.palette.get(&letter));
        themed.or(self.palette.get(&letter)).copied()
    }
}

pub(crate) fn rgba(color: u32) -> [u8; 4] {
    (color << 8 | 0xff).to_be_bytes()
}

pub(crate) fn paint(color: u32) -> Vec4 {
    Vec4::from(rgba(color).map(f32::from)) / 255.0
}
