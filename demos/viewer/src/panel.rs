//! The panel of switches and timings.

use jogak_render_vk::{
    AoSettings, Bloom, Fog, PostEffect, Projection, Settings, SsrSettings, ToneMapping,
};
use jogak_shell::anyhow::Result;
use jogak_shell::egui::{self, Slider, Ui};
use jogak_shell::{Stage, Stats};

use crate::options::{AO, Choices, LIGHTING, QUALITY, VIEWS};

const TONE_MAPPING: Choices<ToneMapping> = &[
    ("neutral", ToneMapping::Neutral),
    ("filmic", ToneMapping::Filmic),
    ("clamp", ToneMapping::Clamp),
];

/// What is not in the renderer's settings, or must be remembered while it is switched off.
#[derive(Default)]
pub(crate) struct Panel {
    pub(crate) bloom: bool,
    pub(crate) fog: bool,
    pub(crate) profiling: bool,
    profiler: jogak_profiler::Overlay,
    orthographic: bool,
    ao: AoSettings,
    ssr: SsrSettings,
    effects: Vec<PostEffect>,
    perspective: Option<Projection>,
}

impl Panel {
    /// Takes its starting values from a loaded stage.
    pub(crate) fn adopt(&mut self, stage: &Stage) -> Result<()> {
        self.orthographic = matches!(stage.camera.projection, Projection::Orthographic { .. });
        (self.ao, self.ssr) =
            (stage.settings.ao.unwrap_or_default(), stage.settings.ssr.unwrap_or_default());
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
        egui::Window::new("Renderer")
            .default_pos([8.0, 8.0])
            .default_size([250.0, 660.0])
            .resizable(false)
            .show(ui.ctx(), |ui| {
                egui::ScrollArea::vertical().show(ui, |ui| {
                    choose(ui, "View", &mut stage.settings.debug_view, VIEWS);
                    choose(ui, "Quality", &mut stage.quality, QUALITY);
                    self.switches(ui, &mut stage.settings);
                    ui.add(
                        Slider::new(&mut stage.camera.exposure, 1e-5..=100.0)
                            .logarithmic(true)
                            .text("Exposure"),
                    );
                    egui::CollapsingHeader::new("Timings")
                        .default_open(true)
                        .show(ui, |ui| timings(ui, &stage.stats));
                    ui.collapsing("Counters", |ui| {
                        let counters = serde_json::json!(stage.stats.counters);
                        table(
                            ui,
                            counters
                                .as_object()
                                .into_iter()
                                .flatten()
                                .map(|(name, count)| (name.replace('_', " "), count.to_string())),
                        );
                    });
                    ui.weak("Drag to orbit, right-drag to look, WASDQE to fly.");
                });
            });
    }

    fn switches(&mut self, ui: &mut Ui, settings: &mut Settings) {
        choose(ui, "Lighting", &mut settings.lighting, LIGHTING);
        let mut method = settings.ao.map(|ao| ao.method);
        choose(ui, "Ambient occlusion", &mut method, AO);
        settings.ao = method.map(|method| AoSettings { method, ..self.ao });
        choose(ui, "Tone mapping", &mut settings.tone_mapping, TONE_MAPPING);

        let (mut ssr, mut lod) = (settings.ssr.is_some(), settings.lod_error > 0.0);
        let boxes = [
            [(&mut ssr, "Reflections"), (&mut settings.anti_aliasing, "Anti-aliasing")],
            [(&mut settings.shadows, "Shadows"), (&mut settings.shadow_cache, "Shadow cache")],
            [(&mut settings.occlusion, "Occlusion culling"), (&mut lod, "Levels of detail")],
            [(&mut self.bloom, "Bloom"), (&mut self.fog, "Fog")],
        ];
        egui::Grid::new("switches").show(ui, |ui| {
            for row in boxes {
                row.into_iter().for_each(|(on, name)| _ = ui.checkbox(on, name));
                ui.end_row();
            }
            ui.checkbox(&mut self.orthographic, "Orthographic");
            ui.checkbox(&mut self.profiling, "Profiler (F1)");
        });
        settings.ssr = ssr.then_some(self.ssr);
        settings.lod_error = if lod { Settings::default().lod_error } else { 0.0 };
    }
}

fn choose<T: Copy + PartialEq>(ui: &mut Ui, label: &str, value: &mut T, choices: Choices<T>) {
    let current = choices.iter().find(|(_, choice)| choice == value).map_or("", |(name, _)| name);
    egui::ComboBox::from_label(label).selected_text(current).show_ui(ui, |ui| {
        for &(name, choice) in choices {
            ui.selectable_value(value, choice, name);
        }
    });
}

fn timings(ui: &mut Ui, stats: &Stats) {
    let (quality, scale) = stats.quality;
    ui.label(format!("{}\n{quality:?} quality at {:.0}% size", stats.device, 100.0 * scale));
    let passes = stats.passes.iter().map(|pass| (pass.name, pass.milliseconds));
    let totals = [
        ("GPU in all", passes.clone().map(|pass| pass.1).sum()),
        ("CPU, render thread", stats.cpu_ms),
    ];
    table(
        ui,
        totals
            .into_iter()
            .chain(passes)
            .map(|(name, time)| (name.into(), format!("{time:7.2} ms"))),
    );
}

fn table(ui: &mut Ui, rows: impl Iterator<Item = (String, String)>) {
    egui::Grid::new(ui.next_auto_id()).striped(true).min_row_height(12.0).show(ui, |ui| {
        for (name, value) in rows {
            ui.label(name);
            ui.monospace(value);
            ui.end_row();
        }
    });
}
