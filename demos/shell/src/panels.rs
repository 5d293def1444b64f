//! egui's frame, which runs on the main thread or, for a tool, on the render thread.

use jogak_render_vk::{Camera, Settings};

use crate::{Input, Stats};

/// A tool's user interface, which runs on the render thread and so cannot touch the demo. The two
/// talk through channels of their own. In a headless run or a recording they take turns, so that
/// every message arrives in the same frame each time.
pub trait Panels: Send {
    /// Lays out the panels.
    fn ui(&mut self, ui: &mut egui::Ui, view: &mut View);

    /// Takes the input that the panels left, just before the frame is drawn.
    fn update(&mut self, _input: &Input, _view: &mut View) {}
}

/// The frame that [`Panels`] are drawn over. Changes hold for this frame alone.
pub struct View<'a> {
    /// As the demo set it.
    pub camera: &'a mut Camera,
    /// Likewise.
    pub settings: &'a mut Settings,
    /// What the renderer did two frames ago.
    pub stats: &'a Stats,
}

/// What one frame of egui leaves to be drawn, and for the window to do.
#[derive(Default)]
pub(crate) struct Painted {
    pub(crate) meshes: Vec<egui::ClippedPrimitive>,
    pub(crate) textures: egui::TexturesDelta,
    pub(crate) scale: f32,
    pub(crate) platform: egui::PlatformOutput,
}

impl Painted {
    pub(crate) fn run(
        &mut self,
        context: &egui::Context,
        raw: egui::RawInput,
        ui: impl FnMut(&mut egui::Ui),
    ) {
        jogak_profiler::scope!("panels");
        let mut output = context.run_ui(raw, ui);
        self.scale = output.pixels_per_point;
        self.meshes = context.tessellate(std::mem::take(&mut output.shapes), self.scale);
        self.textures.append(std::mem::take(&mut output.textures_delta));
        self.platform = std::mem::take(&mut output.platform_output);
    }
}

impl Drop for Painted {
    /// egui asserts that changes of texture are not dropped, but after the last frame they may be.
    fn drop(&mut self) {
        self.textures.clear();
    }
}
