//! The window around a scene.

use std::mem::discriminant;

use gallery::{Folder, Live, Moment, Value, Viewpoint};
use glam::{Vec2, Vec4};
use jogak_render_vk::{Camera, Canvas, Font, Gpu, Sprite, Style};
use jogak_shell::anyhow::{Context, Result, bail, ensure};
use jogak_shell::{CameraRig, Demo, Input, Stage, default_font, egui};

use crate::Options;
use crate::controls::{Area, Handles, widget};

pub(crate) struct App {
    gpu: Gpu,
    folder: Folder,
    scenes: Vec<(String, String)>,
    live: Live,
    chosen: Option<String>,
    /// The file's camera, when it was last taken.
    viewpoint: Option<Viewpoint>,
    rig: CameraRig,
    handles: Handles,
    font: Font,
    time: f32,
    /// In pixels.
    panel_width: f32,
}

impl App {
    pub(crate) fn new(
        options: &Options,
        folder: Folder,
        name: &str,
        gpu: &Gpu,
        stage: &mut Stage,
    ) -> Result<Self> {
        let mut live = Live::open(gpu, &folder, name).context("no such scene; see --list")?;
        if let Some(mistake) = live.mistake.as_ref().filter(|_| options.shell.headless) {
            bail!("{mistake}");
        }
        for setting in &options.set {
            set(&mut live, setting).with_context(|| format!("--set {setting}"))?;
        }
        stage.backdrop = Some(Vec4::W);
        Ok(Self {
            gpu: gpu.clone(),
            scenes: folder.scenes(),
            folder,
            live,
            chosen: None,
            viewpoint: None,
            rig: CameraRig { distance: 1.0 },
            handles: Handles::default(),
            font: default_font(gpu)?,
            time: 0.0,
            panel_width: 0.0,
        })
    }

    fn fill_panel(&mut self, ui: &mut egui::Ui) {
        ui.add_space(6.0);
        let title = &self.live.exhibit.description.title;
        let list = egui::ComboBox::from_id_salt("scene").selected_text(title).width(250.0);
        let list = list.show_ui(ui, |ui| {
            for (name, title) in &self.scenes {
                if ui.selectable_label(name == self.live.name(), title).clicked() {
                    self.chosen = Some(name.clone());
                }
            }
        });
        if list.response.clicked() {
            self.scenes = self.folder.scenes();
        }
        let exhibit = &mut self.live.exhibit;
        ui.separator();
        exhibit.parameters.iter_mut().for_each(|parameter| widget(ui, parameter));
        if ui.button("Reset").clicked() {
            exhibit.parameters.clone_from(&exhibit.description.parameters);
            self.viewpoint = None;
        }
        ui.separator();
        ui.label(egui::RichText::new(&exhibit.description.about).size(14.0).strong());
    }

    /// `fault` is why this one frame has no picture.
    fn write_on(&mut self, canvas: &mut Canvas, area: Area, fault: Option<String>) -> Result<()> {
        let screen = area.size;
        let size = (screen.y / 34.0).max(8.0);
        let mut plate = |text: &str, place: &dyn Fn(Vec2) -> Vec2, fill: Vec4| {
            let text = self.font.wrap(text, size, screen.x - 4.0 * size);
            let extent = self.font.measure(&text, size);
            let middle = place(extent);
            canvas.rectangle(
                middle,
                extent + Vec2::new(size, size / 2.0),
                0.0,
                size / 4.0,
                &Style::fill(fill),
            );
            canvas.text(&mut self.font, &text, (middle - extent / 2.0).round(), size, Vec4::ONE)
        };
        for label in &self.live.exhibit.description.labels {
            plate(&label.text, &|_| area.at(label.at), Vec4::new(0.0, 0.0, 0.0, 0.55))?;
        }
        if let Some(mistake) = self.live.mistake.as_ref().or(fault.as_ref()) {
            let at_foot =
                |extent: Vec2| area.at(Vec2::new(0.5, 1.0)) - Vec2::Y * (extent.y / 2.0 + size);
            plate(mistake, &at_foot, Vec4::new(0.6, 0.05, 0.05, 0.95))?;
        }
        Ok(())
    }
}

impl Demo for App {
    fn update(&mut self, stage: &mut Stage, input: &Input) -> Result<()> {
        if let Some(name) = self.chosen.take() {
            match Live::open(&self.gpu, &self.folder, &name) {
                Ok(live) => (self.live, self.viewpoint) = (live, None),
                Err(error) => self.live.mistake = Some(error.to_string()),
            }
        }
        self.live.poll();
        let exhibit = &mut self.live.exhibit;
        let viewpoint @ Viewpoint { position, target } = exhibit.description.camera;
        if self.viewpoint.replace(viewpoint) != Some(viewpoint) {
            stage.camera = Camera::looking_at(position, target);
            self.rig.distance = position.distance(target).max(0.01);
        }
        let screen = input.size.as_vec2();
        let left = self.panel_width.ceil().min(screen.x - 1.0);
        let area = Area { left, size: screen - Vec2::X * left };

        // The shell's governor says how many pixels this GPU has time for.
        let scale = Some(stage.stats.quality.1).filter(|&scale| scale > 0.0).unwrap_or(1.0);
        let moment =
            Moment { camera: stage.camera, size: area.size.as_uvec2(), scale, time: self.time };
        let mut fault = None;
        match exhibit.picture(&moment) {
            Ok(picture) => {
                let sprite = Sprite {
                    center: area.at(Vec2::splat(0.5)),
                    size: area.size,
                    ..Sprite::default()
                };
                stage.canvas.sprite(picture.texture(), &sprite);
                stage.under_canvas(move |frame, _| picture.draw(frame));
            }
            Err(error) => fault = Some(format!("{error:#}")),
        }
        if !self.handles.update(&mut exhibit.parameters, input, area, &mut stage.canvas) {
            self.rig.steer(&mut stage.camera, input);
        }
        self.time += input.seconds;
        self.write_on(&mut stage.canvas, area, fault)
    }

    fn ui(&mut self, _: &mut Stage, ui: &mut egui::Ui) {
        jogak_shell::add_korean_font(ui.ctx());
        let panel = egui::Panel::left("panel").exact_size(280.0).resizable(false);
        let panel =
            panel.show(ui, |ui| egui::ScrollArea::vertical().show(ui, |ui| self.fill_panel(ui)));
        self.panel_width = panel.response.rect.right() * ui.pixels_per_point();
    }

    fn state(&self, _: &Stage) -> serde_json::Value {
        let values = self.live.exhibit.parameters.iter().map(|it| (&it.name, it.value));
        let values: std::collections::BTreeMap<_, _> = values.collect();
        serde_json::json!({"scene": self.live.name(), "mistake": self.live.mistake, "parameters": values})
    }
}

fn set(live: &mut Live, setting: &str) -> Result<()> {
    let (name, value) = setting.split_once('=').context("expected NAME=VALUE")?;
    let parameter = live.exhibit.parameters.iter_mut().find(|it| it.name == name);
    let parameter = parameter.context("the scene has no such parameter")?;
    let value: Value = jogak_text::from_str(value)?;
    ensure!(
        discriminant(&value) == discriminant(&parameter.value),
        "expected a value like its default"
    );
    parameter.value = value;
    ensure!(parameter.is_finite(), "expected no NaN and no infinity");
    Ok(())
}
