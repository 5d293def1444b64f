//! The live figures as an egui widget.

use std::collections::HashSet;

use egui::{Align2, Color32, Rect, Response, Sense, TextStyle, Ui, Widget, pos2, vec2};

use crate::{Branch, Dropped, ENABLED, Figures, Live, Profile};

const GRAPH_FRAMES: usize = 120;
const MAX_ROWS: usize = 200;
const COLUMN: f32 = 56.0;
const WITHIN_BUDGET: Color32 = Color32::from_rgb(70, 150, 220);
const OVER_BUDGET: Color32 = Color32::from_rgb(235, 140, 50);

/// Frame times, the call tree of each thread and of the GPU, and the counters. Keep one, and
/// `ui.add(&mut overlay)` each frame, on any thread. It costs nothing while it is not shown.
#[derive(Clone, Debug)]
pub struct Overlay {
    /// Where the figures come from.
    pub live: Live,
    /// Longer frames stand out in the graph. The default is a sixtieth of a second.
    pub budget_ms: f32,
    paused: bool,
    flat: bool,
    /// The paths of the branches that were clicked shut.
    closed: HashSet<egui::Id>,
}

impl Default for Overlay {
    fn default() -> Self {
        let (live, closed) = Default::default();
        Self { live, budget_ms: 1000.0 / 60.0, paused: false, flat: false, closed }
    }
}

impl Widget for &mut Overlay {
    fn ui(self, ui: &mut Ui) -> Response {
        if !ENABLED {
            return ui.weak("Built without the profiler's `enable` feature.");
        }
        if !self.paused {
            self.live.update();
            ui.ctx().request_repaint_after(self.live.period);
        }
        ui.vertical(|ui| {
            ui.set_min_width(5.5 * COLUMN);
            graph(ui, self.live.latest().recent_frames_ns(), self.budget_ms);
            ui.horizontal(|ui| {
                ui.selectable_value(&mut self.flat, false, "Tree");
                ui.selectable_value(&mut self.flat, true, "By self time");
                ui.checkbox(&mut self.paused, "Pause");
            });
            ui.spacing_mut().item_spacing.y = 1.0;
            row(ui, "Each frame", 0.0, ["total ms", "self ms", "calls"].map(String::from), 0.0);
            egui::ScrollArea::vertical().show(ui, |ui| {
                let profile = self.live.latest();
                if self.flat {
                    functions(ui, profile)
                } else {
                    tree(ui, profile, &mut self.closed)
                }
                counters(ui, profile);
            });
        })
        .response
    }
}

fn graph(ui: &mut Ui, frames_ns: &[u64], budget_ms: f32) {
    let frames = &frames_ns[frames_ns.len().saturating_sub(GRAPH_FRAMES)..];
    if frames.is_empty() {
        ui.weak("No frames have been marked.");
        return;
    }
    let times = || frames.iter().map(|&ns| ns as f32 / 1e6);
    let (mean, worst) = (times().sum::<f32>() / frames.len() as f32, times().fold(0.0, f32::max));
    ui.label(format!("{mean:.1} ms a frame ({:.0} fps), at worst {worst:.1} ms", 1e3 / mean));

    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 44.0), Sense::hover());
    ui.painter().rect_filled(rect, 2.0, ui.visuals().extreme_bg_color);
    let height = |ms: f32| rect.bottom() - rect.height() * ms / worst.max(1.5 * budget_ms);
    let width = rect.width() / GRAPH_FRAMES as f32;
    for (age, ms) in times().rev().enumerate() {
        let right = rect.right() - age as f32 * width;
        let bar = Rect::from_x_y_ranges(right - width..=right, height(ms)..=rect.bottom());
        // A frame that waits for vsync comes a little early or late.
        let color = if ms > 1.1 * budget_ms { OVER_BUDGET } else { WITHIN_BUDGET };
        ui.painter().rect_filled(bar, 0.0, color);
    }
    ui.painter().hline(rect.x_range(), height(budget_ms), (1.0, ui.visuals().text_color()));
}

fn tree(ui: &mut Ui, profile: &Profile, closed: &mut HashSet<egui::Id>) {
    let tree = profile.tree();
    let whole = tree.first().map_or(0, |branch| branch.figures.total_ns);
    let (mut path, mut hidden_below, mut rows) = (Vec::new(), usize::MAX, 0);
    for (index, &Branch { depth, figures }) in tree.iter().enumerate() {
        if depth > hidden_below {
            continue;
        }
        path.truncate(depth);
        let id = path.last().unwrap_or(&egui::Id::NULL).with(figures.site);
        path.push(id);
        hidden_below = if closed.contains(&id) { depth } else { usize::MAX };
        let has_children = tree.get(index + 1).is_some_and(|next| next.depth > depth);
        let more = if has_children && hidden_below == depth { " …" } else { "" };
        let name = format!("{}{more}", figures.site.name);
        if timing(ui, profile, &name, depth, figures, whole).clicked() && !closed.remove(&id) {
            closed.insert(id);
        }
        rows += 1;
        if rows == MAX_ROWS {
            ui.weak("Click a row to close it and see the rest.");
            break;
        }
    }
}

fn functions(ui: &mut Ui, profile: &Profile) {
    let functions = profile.functions();
    let whole = functions.iter().map(|figures| figures.total_ns).max().unwrap_or(0);
    for &figures in functions.iter().take(MAX_ROWS) {
        timing(ui, profile, &figures.site.name, 0, figures, whole);
    }
}

fn timing(
    ui: &mut Ui,
    profile: &Profile,
    name: &str,
    depth: usize,
    figures: Figures<'_>,
    whole_ns: u64,
) -> Response {
    let frames = profile.frames().max(1) as f64;
    let ms = |ns: u64| format!("{:.2}", ns as f64 / frames / 1e6);
    let cells = match figures.calls {
        0 if figures.self_ns == 0 => [ms(figures.total_ns), String::new(), String::new()],
        calls => {
            [ms(figures.total_ns), ms(figures.self_ns), format!("{:.1}", calls as f64 / frames)]
        }
    };
    let share = figures.total_ns as f32 / whole_ns.max(1) as f32;
    let response = row(ui, name, 10.0 * depth.min(12) as f32, cells, share);
    match figures.site {
        site if site.file.is_empty() => response,
        site => response.on_hover_text(format!("{}\n{}:{}", site.name, site.file, site.line)),
    }
}

fn counters(ui: &mut Ui, profile: &Profile) {
    for (index, (name, counter)) in profile.counters().take(MAX_ROWS).enumerate() {
        if index == 0 {
            ui.separator();
            row(ui, "Counters", 0.0, ["now", "least", "most"].map(String::from), 0.0);
        }
        let cell = |value: f64| match value.abs() {
            1e7.. => format!("{value:.1e}"),
            100.0.. => format!("{value:.0}"),
            _ => format!("{}", (value * 100.0).round() / 100.0),
        };
        row(ui, name, 10.0, [counter.last, counter.min, counter.max].map(cell), 0.0);
    }
    let dropped = profile.dropped();
    if dropped != Dropped::default() {
        ui.colored_label(ui.visuals().warn_fg_color, dropped.to_string());
    }
}

/// A name and three numbers, over a bar that fills `share` of the width.
fn row(ui: &mut Ui, name: &str, indent: f32, cells: [String; 3], share: f32) -> Response {
    let size = vec2(ui.available_width(), ui.text_style_height(&TextStyle::Body));
    let (rect, response) = ui.allocate_exact_size(size, Sense::click());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Label, true, name));
    let (font, color) = (TextStyle::Body.resolve(ui.style()), ui.visuals().text_color());
    let bar = rect.with_max_x(rect.left() + share * rect.width());
    ui.painter().rect_filled(bar, 1.0, WITHIN_BUDGET.gamma_multiply(0.22));
    let names = ui.painter().with_clip_rect(rect.with_max_x(rect.right() - 3.0 * COLUMN));
    names.text(rect.min + vec2(2.0 + indent, 0.0), Align2::LEFT_TOP, name, font.clone(), color);
    for (column, cell) in cells.into_iter().rev().enumerate() {
        let corner = pos2(rect.right() - 2.0 - column as f32 * COLUMN, rect.top());
        ui.painter().text(corner, Align2::RIGHT_TOP, cell, font.clone(), color);
    }
    response
}
