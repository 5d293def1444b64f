//! The interface. It draws the newest snapshot, and every edit leaves it as a request.

mod bars;
mod dialogs;
mod drawer;
mod gizmo;
mod inspector;
mod lens;
mod outliner;
mod viewport;

use egui::{Color32, Panel, Ui};
pub use lens::Lens;

use crate::{Line, Request, Snapshot};

const ACCENT: Color32 = Color32::from_rgb(255, 170, 60);
const GATHERED: Color32 = Color32::from_rgb(90, 220, 255);

/// The panels, and all that is drawn over the scene.
pub struct Interface {
    line: Line,
    outliner: outliner::Outliner,
    drawer: drawer::Drawer,
    viewport: viewport::Viewport,
    /// The name being typed for a file.
    prompt: Option<(dialogs::Prompt, String)>,
}

/// What every panel is given.
#[derive(Clone, Copy)]
struct Desk<'a> {
    shown: &'a Snapshot,
    line: &'a Line,
}

impl Desk<'_> {
    fn send(self, request: Request) {
        self.line.send(request);
    }
}

impl Interface {
    /// For the session at the other end of `line`.
    pub fn new(line: Line) -> Self {
        let (outliner, drawer, viewport) = Default::default();
        Self { line, outliner, drawer, viewport, prompt: None }
    }

    /// Lays out one frame.
    pub fn show(&mut self, ui: &mut Ui) {
        let (shown, line) = (self.line.snapshot(), self.line.clone());
        let desk = Desk { shown: &shown, line: &line };
        let width = ui.available_width();
        Panel::top("menus").show(ui, |ui| self.menus(ui, desk));
        Panel::bottom("status").show(ui, |ui| bars::status(ui, desk));
        let side = |panel: Panel, share: f32, most: f32| {
            panel.resizable(true).min_size(40.0).default_size((width * share).min(most))
        };
        side(Panel::right("inspector"), 0.3, 340.0).show(ui, |ui| inspector::show(ui, desk));
        side(Panel::left("outliner"), 0.18, 240.0).show(ui, |ui| self.outliner.show(ui, desk));
        let ahead = self.viewport.ahead();
        side(Panel::bottom("drawer"), 0.1, 160.0).show(ui, |ui| self.drawer.show(ui, desk, ahead));
        self.viewport.show(ui, desk);
        self.dialogs(ui.ctx(), desk);
    }

    /// Where the scene is seen from.
    pub fn lens(&mut self) -> &mut Lens {
        &mut self.viewport.lens
    }

    /// Whether the pointer's drag, if there is one, began on the bare scene.
    pub fn may_steer(&self) -> bool {
        self.viewport.may_steer
    }

    /// The outline's colour, and how much colour the rest of the scene loses. `None` if there is none.
    pub fn outline(&self) -> Option<(glam::Vec3, f32)> {
        let selected = &self.line.snapshot().selected;
        let (color, fade) =
            if selected.gathered.is_some() { (GATHERED, 1.0) } else { (ACCENT, 0.0) };
        let [red, green, blue, _] = egui::Rgba::from(color).to_array();
        selected.actor.map(|_| (glam::vec3(red, green, blue), fade))
    }
}

/// How another editor is shown.
fn peer_badge(id: u64) -> (String, Color32) {
    let hue = (0.85 + 0.382 * (id % 1000) as f32).fract();
    let name = if id == 0 { "Host".into() } else { format!("Guest {id}") };
    (name, egui::ecolor::Hsva::new(hue, 0.8, 1.0, 1.0).into())
}
