//! Sorts lights into clusters: the cells of a grid of screen tiles and depth slices.
//!
//! The grid is separable. Each slice, column and row has a mask with one bit for each light, and a
//! cluster's lights are the three masks ANDed. So there is no cap on the lights of a cluster, and
//! memory grows with the grid's sides instead of its volume. Lights are sorted by distance, and each
//! slice notes which words of the masks are worth reading, as in Drobot's z-binning (2017).

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3};

use crate::technique::ViewUniform;
use crate::{Binding, Frame, Result};

const SLICES: u32 = 256;
/// Tiles are the smallest power of two that gives no more rows than this.
const MAX_ROWS: u32 = 144;

/// `Grid` in `clusters.wgsl`, which explains the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Grid {
    directional: u32,
    words: u32,
    slices: u32,
    columns: u32,
    rows: u32,
    tile_shift: u32,
    start: f32,
    scale: f32,
}

/// Where a light is, as the camera sees it.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) distance: f32,
    radius: f32,
    pixels: [UVec2; 2],
}

impl Extent {
    pub(super) fn of(view: &ViewUniform, (center, radius): (Vec3, f32)) -> Option<Self> {
        let distance = -view.view_from_world.transform_point3(center).z;
        // A hair wider, as the GPU rounds differently.
        let radius = radius * 1.001;
        Some(Self { distance, radius, pixels: view.cover(center, radius)? })
    }
}

#[derive(Default)]
pub(super) struct Clusters {
    /// Each slice's first and last word, and then the masks.
    table: Vec<u32>,
}

impl Clusters {
    /// `lights` are the local ones, in the order in which they follow the directional ones.
    pub(super) fn build(
        &mut self,
        frame: &mut Frame,
        view: &ViewUniform,
        directional: u32,
        lights: impl ExactSizeIterator<Item = Extent> + Clone,
    ) -> Result<[Binding<'static>; 2]> {
        let tile_shift = view.pixels().y.div_ceil(MAX_ROWS).next_power_of_two().ilog2();
        let tiles = ((view.pixels() - 1) >> tile_shift) + 1;
        let words = lights.len().div_ceil(32) as u32;
        let start = lights
            .clone()
            .map(|light| light.distance - light.radius)
            .fold(f32::MAX, f32::min)
            .max(view.near);
        let end = lights.clone().map(|light| light.distance + light.radius).fold(start, f32::max);
        // The last slice is left for all that is beyond every light.
        let scale = ((SLICES - 2) as f32).powi(2) / (end - start).max(1e-6);
        let (slices, columns) = (2 * SLICES, 2 * SLICES + SLICES * words);
        let grid = Grid {
            directional,
            words,
            slices,
            columns,
            rows: columns + tiles.x * words,
            tile_shift,
            start,
            scale,
        };

        // A light's bit is flipped where it begins and after it ends. Each axis ends with every bit
        // clear again, so one running XOR down the whole table fills all that lies between.
        self.table.clear();
        self.table.resize((grid.rows + (tiles.y + 1) * words) as usize, 0);
        let slice =
            |distance: f32| (((distance - start).max(0.0) * scale).sqrt() as u32).min(SLICES - 1);
        for (index, light) in (0..).zip(lights) {
            let [first, last] = light.pixels.map(|pixel| pixel >> tile_shift);
            let (near, far) =
                (slice(light.distance - light.radius), slice(light.distance + light.radius));
            for (axis, first, last) in
                [(slices, near, far), (columns, first.x, last.x), (grid.rows, first.y, last.y)]
            {
                for cell in [first, last + 1] {
                    self.table[(axis + cell * words + index / 32) as usize] ^= 1 << (index % 32);
                }
            }
        }
        let (ranges, masks) = self.table.split_at_mut(slices as usize);
        if words > 0 {
            let mut cells = masks.chunks_mut(words as usize);
            let mut before = cells.next().unwrap_or_default();
            for cell in cells {
                cell.iter_mut().zip(&*before).for_each(|(word, before)| *word ^= before);
                before = cell;
            }
            for (range, mask) in ranges.chunks_mut(2).zip(masks.chunks(words as usize)) {
                range[0] = mask.iter().position(|&word| word != 0).unwrap_or(0) as u32;
                range[1] =
                    mask.iter().rposition(|&word| word != 0).map_or(0, |last| last as u32 + 1);
            }
        }
        Ok([frame.uniform(&grid)?, Binding::Read(frame.upload(&self.table)?)])
    }
}
