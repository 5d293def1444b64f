//! The coroutine that paints a region of the map, and how things look.
//!
//! A building's pixels depend only on itself and the view, and buildings are painted in one total
//! order. So painting a region again gives exactly the pixels that painting everything would.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use glam::{IVec2, U8Vec3, UVec2, Vec2, Vec3, Vec4, vec2};
use jogak_render_vk::{Canvas, Style};
use jogak_shell::Budget;
use jogak_spatial::Rect;

use crate::building::metres;
use crate::{Building, Category, Class, Factory, Filter, Progress, View};

/// The colour of the ground.
pub const GROUND: Vec4 = Vec4::new(0.063, 0.082, 0.114, 1.0);
const GRID: Vec4 = Vec4::new(0.5, 0.65, 0.9, 0.07);
const SHADOW: Vec4 = Vec4::new(0.0, 0.0, 0.02, 0.38);
/// How far paint reaches past a building's bounds, in pixels: outline, shadow and smoothing.
const BLEED: f32 = 8.0;
const MAX_SHADOW: f32 = 4.0;

/// A rectangle of pixels: its least corner, and the corner just past it.
pub(crate) type Pixels = [UVec2; 2];

/// The pixels that a building with these bounds can touch, if any.
pub(crate) fn pixels_of(bounds: Rect, view: &View) -> Option<Pixels> {
    let corners = [view.pixel(bounds.min) - BLEED, view.pixel(bounds.max) + BLEED + 1.0];
    let [min, max] = corners.map(|corner| corner.as_uvec2().min(view.size));
    min.cmplt(max).all().then_some([min, max])
}

pub(crate) struct Painter<'a> {
    pub(crate) factory: &'a Factory,
    pub(crate) filter: &'a Filter,
    pub(crate) view: View,
    /// Its owner may take what is on it at any pause.
    pub(crate) canvas: &'a RefCell<Canvas>,
    pub(crate) progress: &'a Progress,
}

impl Painter<'_> {
    /// Paints the ground and every building that reaches into `pixels`, the lowest first.
    pub(crate) async fn paint(&self, pixels: Pixels, budget: &Budget) {
        let Self { factory, filter, view, .. } = self;
        let shown: Vec<bool> = factory.classes().iter().map(|class| filter.shows(class)).collect();
        let [min, max] = pixels.map(|corner| corner.as_vec2());
        let region = Rect::new(view.point(min - BLEED), view.point(max + BLEED));

        // Each page's hits are sorted alone and merged while painting, so no step is long.
        let (mut runs, mut heads, mut total) = (Vec::new(), BinaryHeap::new(), 0);
        for page in 0..factory.pages() {
            let mut run = Vec::new();
            factory.query(page, &region, |id, building| {
                if shown[usize::from(building.class)] && filter.spans(building) {
                    run.push(Reverse(i64::from(building.position.z) << 32 | i64::from(id)));
                }
            });
            run.sort_unstable();
            total += run.len();
            if let Some(lowest) = run.pop() {
                heads.push((lowest, runs.len()));
                runs.push(run);
                budget.pause().await;
            }
        }

        let scissor = Some([pixels[0], pixels[1] - pixels[0]]);
        self.canvas.borrow_mut().set_scissor(scissor);
        ground(&mut self.canvas.borrow_mut(), view);
        for done in 0..total {
            let Some(id) = lowest(&mut heads, &mut runs) else { break };
            if let Some((building, path)) = factory.get(id) {
                let class = &factory.classes()[usize::from(building.class)];
                let canvas = &mut self.canvas.borrow_mut();
                match path {
                    [] => footprint(canvas, view, building, class),
                    _ => route(canvas, view, building, class, path),
                }
            }
            self.progress.set(done as f32 / total as f32);
            budget.tick().await;
        }
    }
}

/// Height, then id. Heaps and `pop` give the greatest, hence the reversal.
type Rank = Reverse<i64>;

/// Takes the id with the lowest rank. `heads` holds each run's lowest, with the run's index.
fn lowest(heads: &mut BinaryHeap<(Rank, usize)>, runs: &mut [Vec<Rank>]) -> Option<u32> {
    let mut head = heads.peek_mut()?;
    let (Reverse(rank), run) = *head;
    match runs[run].pop() {
        Some(next) => head.0 = next,
        None => _ = PeekMut::pop(head),
    }
    Some(rank as u32)
}

/// With a grid whose cells are a power of two of foundations.
fn ground(canvas: &mut Canvas, view: &View) {
    let size = view.size.as_vec2();
    canvas.rectangle(size / 2.0, size + 4.0, 0.0, 0.0, &Style::fill(GROUND));
    let cell = 8.0 * (6.0 / view.zoom).max(1.0).log2().ceil().exp2();
    let (first, step) =
        (view.pixel((view.point(Vec2::ZERO) / cell).floor() * cell), cell * view.zoom);
    for line in 0..=(size.max_element() / step) as u32 + 1 {
        let at = (first + line as f32 * step).floor() + 0.5;
        canvas.rectangle(vec2(at.x, size.y / 2.0), vec2(1.0, size.y), 0.0, 0.0, &Style::fill(GRID));
        canvas.rectangle(vec2(size.x / 2.0, at.y), vec2(size.x, 1.0), 0.0, 0.0, &Style::fill(GRID));
    }
}

fn color(class: &Class) -> Vec3 {
    U8Vec3::from(class.category.color()).as_vec3() / 255.0
}

fn footprint(canvas: &mut Canvas, view: &View, building: &Building, class: &Class) {
    let (center, angle) = (view.pixel(building.center()), building.angle());
    let size = (building.sides() * view.zoom).max(Vec2::splat(0.8));
    let (color, least) = (color(class), size.min_element());
    // Outlines fade in as there is room for them.
    let stroke_width = ((least - 2.0) / 8.0).clamp(0.0, 1.2);
    if class.category == Category::Foundations {
        // The shade rises and falls with height, which tells floors apart. Those below show through.
        let color = color * (0.8 + 0.45 * ((building.height() / 32.0).rem_euclid(2.0) - 1.0).abs());
        let style =
            Style { fill: color.extend(0.75), stroke: (color * 1.3).extend(0.8), stroke_width };
        return canvas.rectangle(center, size + 0.3, angle, 0.0, &style);
    }
    let radius = if class.round { least } else { 0.1 * least };
    if least > 5.0 {
        let offset = (0.1 * least).min(MAX_SHADOW);
        canvas.rectangle(center + offset, size, angle, radius, &Style::fill(SHADOW));
    }
    let style = Style { fill: color.extend(1.0), stroke: (color * 0.3).extend(1.0), stroke_width };
    canvas.rectangle(center, size, angle, radius, &style);
    if least > 12.0 {
        let (fill, stroke) = ((color * 0.78).extend(1.0), color.lerp(Vec3::ONE, 0.35).extend(1.0));
        let roof = Style { fill, stroke, stroke_width: 1.0 };
        canvas.rectangle(center, size - 0.4 * least, angle, 0.6 * radius, &roof);
    }
}

fn route(canvas: &mut Canvas, view: &View, building: &Building, class: &Class, path: &[IVec2]) {
    let (color, width) = (color(class), building.sides().x * view.zoom);
    if class.category == Category::Wires {
        return line(canvas, view, path, width.max(0.7), color.extend(0.5));
    }
    if width > 2.5 {
        line(canvas, view, path, width + 1.0, (color * 0.3).extend(1.0));
    }
    let core = if width > 2.5 { 0.7 * width } else { width.max(0.8) };
    line(canvas, view, path, core, (color * 0.92).extend(1.0));
}

/// Leaves out the points that are within a pixel of the one before.
fn line(canvas: &mut Canvas, view: &View, path: &[IVec2], width: f32, color: Vec4) {
    let mut points = path.iter().map(|&point| view.pixel(metres(point)));
    let Some(mut from) = points.next() else { return };
    while let Some(to) = points.next() {
        if points.len() == 0 || from.distance_squared(to) > 1.0 {
            canvas.line(&[from, to], width, color);
            from = to;
        }
    }
}

/// Marks a building, over the map.
pub fn outline(canvas: &mut Canvas, view: &View, building: &Building, path: &[IVec2], color: Vec4) {
    let (center, size) = (view.pixel(building.center()), building.sides() * view.zoom + 2.0);
    if path.is_empty() {
        let style = Style { fill: color.with_w(0.12), stroke: color, stroke_width: 1.5 };
        canvas.rectangle(center, size, building.angle(), 2.0, &style);
    }
    line(canvas, view, path, 0.5 * size.x + 1.0, color);
}
