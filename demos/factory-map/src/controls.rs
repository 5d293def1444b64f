//! The pointer and the keys on the map.

use std::f32::consts::TAU;

use factory_map::{Building, Class, Edit, Map, PLACEABLE, outline};
use glam::{Vec2, Vec4};
use jogak_render_vk::Canvas;
use jogak_shell::Input;
use jogak_shell::anyhow::Result;
use jogak_shell::egui::{self, Key};

const PAN_PIXELS_PER_SECOND: f32 = 700.0;
const GHOST: Vec4 = Vec4::new(0.45, 0.95, 0.7, 0.55);

#[derive(Default)]
pub(crate) struct Controls {
    /// An index into [`PLACEABLE`].
    pub(crate) placing: usize,
    angle: f32,
    /// In pixels, while it rests on the map.
    pointer: Option<Vec2>,
    hovered: Option<u32>,
}

impl Controls {
    pub(crate) fn follow_keys(&mut self, map: &mut Map, input: &Input) {
        let pan = input.movement() * Vec2::new(1.0, -1.0) * PAN_PIXELS_PER_SECOND * input.seconds;
        map.view.center += pan / map.view.zoom;
        map.unfitted |= input.pressed(Key::F);
        if input.pressed(Key::R) {
            self.angle = (self.angle + TAU / 24.0) % TAU;
        }
    }

    /// Takes the room that the panel left.
    pub(crate) fn follow_pointer(&mut self, map: &mut Map, ui: &mut egui::Ui) -> Result<()> {
        let (area, scale) = (ui.available_rect_before_wrap(), ui.pixels_per_point());
        let response = ui.allocate_rect(area, egui::Sense::CLICK | egui::Sense::DRAG);
        let pixels = |points: egui::Vec2| Vec2::new(points.x, points.y) * scale;
        map.covered = area.left() * scale;
        map.view.center -= pixels(response.drag_delta()) / map.view.zoom;
        self.pointer =
            response.hover_pos().filter(|_| !response.dragged()).map(|at| pixels(at.to_vec2()));
        self.hovered = self.pointer.and_then(|pixel| map.pick(pixel));
        let Some(pixel) = self.pointer else { return Ok(()) };

        let zoom =
            ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 200.0).exp());
        if zoom != 1.0 {
            map.view.zoom_at(pixel, zoom);
        }
        if let Some((building, class)) = self.hovered(map) {
            details(ui, pixel / scale, building, class);
        }
        if response.clicked() {
            let building = self.ghost(map, pixel);
            map.model.edit(Edit::Place { class: PLACEABLE[self.placing].into(), building })?;
        } else if response.secondary_clicked()
            && let Some((id, (building, _))) = self.hovered.zip(self.hovered(map))
        {
            map.model.edit(Edit::Dismantle { id, position: building.position })?;
        }
        Ok(())
    }

    pub(crate) fn hovered<'a>(&self, map: &'a Map) -> Option<(&'a Building, &'a Class)> {
        let factory = map.model.factory()?;
        let (building, _) = factory.get(self.hovered?)?;
        Some((building, &factory.classes()[usize::from(building.class)]))
    }

    /// Outlines what a click would place, and what a right click would dismantle.
    pub(crate) fn mark(&self, map: &Map, canvas: &mut Canvas) {
        let Some((pixel, factory)) = self.pointer.zip(map.model.factory()) else { return };
        outline(canvas, &map.view, &self.ghost(map, pixel), &[], GHOST);
        if let Some((building, path)) = self.hovered.and_then(|id| factory.get(id)) {
            outline(canvas, &map.view, building, path, Vec4::ONE);
        }
    }

    /// On whole metres, just above what is under the pointer, and within the heights on show.
    fn ghost(&self, map: &Map, pixel: Vec2) -> Building {
        let height = self.hovered(map).map_or(0.0, |(below, _)| below.height() + 1.0);
        let height = map.filter.heights.map_or(height, |[low, high]| height.max(low).min(high));
        let size = Class::named(PLACEABLE[self.placing]).size.truncate();
        Building::new(0, map.view.point(pixel).round(), height, self.angle, size)
    }
}

fn details(ui: &egui::Ui, at: Vec2, building: &Building, class: &Class) {
    let area = egui::Area::new("details".into()).order(egui::Order::Tooltip).interactable(false);
    area.fixed_pos([at.x + 22.0, at.y + 22.0]).show(ui.ctx(), |ui| {
        egui::Frame::popup(ui.style()).show(ui, |ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            let (Vec2 { x, y }, height) = (building.center(), building.height());
            ui.strong(class.label());
            ui.label(format!("{:?}, turned {:.0}°", class.category, building.angle().to_degrees()));
            ui.label(format!("At ({x:.0}, {y:.0}) m, height {height:.1} m"));
        });
    });
}
