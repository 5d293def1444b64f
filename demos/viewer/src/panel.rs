//! The panel of switches and timings.

use jogak_render_vk::{Bloom, Fog, PostEffect, Projection};
use jogak_shell::Stage;
use jogak_shell::anyhow::Result;
use jogak_shell::egui::{self, Slider, Ui};

/// What is not in the renderer's settings, or must be remembered while it is switched off.
#[derive(Default)]
pub(crate) struct Panel {
    pub(crate) bloom: bool,
    pub(crate) fog: bool,
    pub(crate) profiling: bool,
    profiler: jogak_profiler::Overlay,
    orthographic: bool,
    effects: Vec<PostEffect>,
    perspective: Option<Projection>,
}

impl Panel {
    /// Takes its starting values from a loaded stage.
    pub(crate) fn adopt(&mut self, stage: &Stage) -> Result<()> {
        self.orthographic = matches!(stage.camera.projection, Projection::Orthographic { .. });
        let haze = Fog { color: crate::courtyard::HAZE, density: 0.005, height: 0.0, falloff: 0.3 };
        self.effects = vec![haze.effect()?, Bloom::default().effect()?];
        Ok(())
    }

    /// `distance` is that of the point of interest, which keeps its size when the projection changes.
    pub(crate) fn apply(&mut self, stage: &mut Stage, distance: f32) {
        stage.settings.effects.clear();
        let chosen = self.effects.iter().zip([self.fog, self.bloom]).filter(|(_, on)| *on);
        stage.settings.effects.extend(chosen.map(|(effect, _)| effect.clone()));
        let lens = &mut stage.camera.projection;
        match (*lens, self.orthographic) {
            (Projection::Perspective { vertical_fov, near }, true) => {
                let height = 2.0 * distance * (0.5 * vertical_fov).tan();
                self.perspective = Some(std::mem::replace(
                    lens,
                    Projection::Orthographic { height, near, far: 40.0 * distance },
                ));
            }
            (Projection::Orthographic { .. }, false) => {
                *lens = self.perspective.unwrap_or(Projection::Perspective {
                    vertical_fov: 0.8,
                    near: 0.005 * distance,
                });
            }
            _ => {}
        }
    }

    pub(crate) fn show(&mut self, stage: &mut Stage, ui: &mut Ui) {
        self.profiling ^= ui.input(|input| input.key_pressed(egui::Key::F1));
        egui::Window::new("Profiler")
            .open(&mut self.profiling)
            .default_pos([(ui.max_rect().right() - 370.0).max(0.0), 8.0])
            .default_size([350.0, 620.0])
            .show(ui.ctx(), |ui| ui.add(&mut self.profiler));
        jogak_shell::switches::show(ui, stage, |ui, stage| {
            ui.horizontal(|ui| {
                ui.checkbox(&mut self.bloom, "Bloom");
                ui.checkbox(&mut self.fog, "Fog");
                ui.checkbox(&mut self.orthographic, "Orthographic");
            });
            let exposure = Slider::new(&mut stage.camera.exposure, 1e-5..=100.0);
            ui.add(exposure.logarithmic(true).text("Exposure"));
            ui.weak("Drag to orbit, right-drag to look, WASDQE to fly.");
        });
    }
}
