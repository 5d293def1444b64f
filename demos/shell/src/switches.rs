//! A window with the renderer's switches, timings and counts.

use egui::Ui;
use jogak_render_vk::{
    AoMethod, AoSettings, DebugView, Lighting, Quality, Settings, SsrSettings, ToneMapping,
};

use crate::{Stage, Stats};

/// The values of a switch, with the names that the command line and the panel both use.
pub type Choices<T> = &'static [(&'static str, T)];

/// The lighting modes.
pub const LIGHTING: Choices<Lighting> = &[
    ("volumes", Lighting::Volumes),
    ("clustered", Lighting::Clustered),
    ("naive", Lighting::Naive),
];
/// The kinds of ambient occlusion.
pub const AO: Choices<Option<AoMethod>> =
    &[("hbao", Some(AoMethod::Hbao)), ("ssao", Some(AoMethod::Ssao)), ("off", None)];
/// The presets.
pub const QUALITY: Choices<Option<Quality>> = &[
    ("auto", None),
    ("low", Some(Quality::Low)),
    ("medium", Some(Quality::Medium)),
    ("high", Some(Quality::High)),
    ("ultra", Some(Quality::Ultra)),
];
/// What can be shown.
pub const VIEWS: Choices<Option<DebugView>> = &[
    ("picture", None),
    ("base-color", Some(DebugView::BaseColor)),
    ("normal", Some(DebugView::Normal)),
    ("material", Some(DebugView::Material)),
    ("emission", Some(DebugView::Emission)),
    ("depth", Some(DebugView::Depth)),
    ("ao", Some(DebugView::AmbientOcclusion)),
    ("stencil", Some(DebugView::StencilMask)),
    ("light-count", Some(DebugView::LightCount)),
];

const TONE_MAPPING: Choices<ToneMapping> = &[
    ("neutral", ToneMapping::Neutral),
    ("filmic", ToneMapping::Filmic),
    ("clamp", ToneMapping::Clamp),
];

/// Shows the window. `own` adds the demo's switches below the renderer's.
pub fn show(ui: &Ui, stage: &mut Stage, own: impl FnOnce(&mut Ui, &mut Stage)) {
    let window = egui::Window::new("Renderer").default_pos([8.0, 8.0]).default_size([250.0, 660.0]);
    window.resizable(false).vscroll(true).show(ui.ctx(), |ui| {
        choose(ui, "View", &mut stage.settings.debug_view, VIEWS);
        choose(ui, "Quality", &mut stage.quality, QUALITY);
        switches(ui, &mut stage.settings);
        own(ui, stage);
        egui::CollapsingHeader::new("Counters").default_open(true).show(ui, |ui| {
            let counters = serde_json::json!(stage.stats.counters);
            let rows = counters.as_object().into_iter().flatten();
            table(ui, rows.map(|(name, count)| (name.replace('_', " "), count.to_string())));
        });
        egui::CollapsingHeader::new("Timings")
            .default_open(true)
            .show(ui, |ui| timings(ui, &stage.stats));
    });
}

fn switches(ui: &mut Ui, settings: &mut Settings) {
    // A technique's parameters are remembered while it is switched off.
    let id = ui.id().with("parameters");
    let (ao, ssr): (AoSettings, SsrSettings) =
        ui.data(|data| data.get_temp(id)).unwrap_or_default();
    let (ao, ssr) = (settings.ao.unwrap_or(ao), settings.ssr.unwrap_or(ssr));
    ui.data_mut(|data| data.insert_temp(id, (ao, ssr)));

    let mut method = settings.ao.map(|ao| ao.method);
    choose(ui, "Lighting", &mut settings.lighting, LIGHTING);
    choose(ui, "Ambient occlusion", &mut method, AO);
    choose(ui, "Tone mapping", &mut settings.tone_mapping, TONE_MAPPING);
    let (mut reflects, mut lod) = (settings.ssr.is_some(), settings.lod_error > 0.0);
    let boxes = [
        [(&mut reflects, "Reflections"), (&mut settings.anti_aliasing, "Anti-aliasing")],
        [(&mut settings.shadows, "Shadows"), (&mut settings.shadow_cache, "Shadow cache")],
        [(&mut settings.occlusion_culling, "Occlusion culling"), (&mut lod, "Levels of detail")],
    ];
    egui::Grid::new("switches").show(ui, |ui| {
        for row in boxes {
            row.into_iter().for_each(|(on, name)| _ = ui.checkbox(on, name));
            ui.end_row();
        }
    });
    settings.ao = method.map(|method| AoSettings { method, ..ao });
    settings.ssr = reflects.then_some(ssr);
    settings.lod_error = if lod { Settings::default().lod_error } else { 0.0 };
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
