//! What is drawn over the scene, and what clicks in it do.

use egui::{Align2, Color32, Event, FontId, Painter, PointerButton, Pos2, Rgba, Sense, Stroke, Ui};
use glam::Vec3;
use jogak_engine::jogak_spatial::Ray;
use jogak_engine::{AssetPath, Guid, Volume};

use super::gizmo::{Drag, Gizmo, Tool};
use super::lens::{Lens, circle, edges};
use super::{ACCENT, Desk, peer_badge};
use crate::messages::Marker;
use crate::{Request, Snapshot};

const DOT: f32 = 4.5;
/// Markers are left out beyond this many times the distance at which the camera orbits.
const MARKER_RANGE: f32 = 2.0;

#[derive(Default)]
pub(super) struct Viewport {
    pub(super) lens: Lens,
    pub(super) tool: Tool,
    pub(super) may_steer: bool,
    drag: Option<Drag>,
    center: Pos2,
    focused: Option<u64>,
}

impl Viewport {
    /// Through the middle of what the panels leave of the scene.
    pub(super) fn ahead(&self) -> Ray {
        self.lens.ray(self.center)
    }

    pub(super) fn show(&mut self, ui: &Ui, desk: Desk) {
        let (rect, shown) = (ui.available_rect_before_wrap(), desk.shown);
        (self.lens.screen, self.center) = (ui.ctx().viewport_rect(), rect.center());
        if let Some((count, bounds)) = shown.focus
            && self.focused.replace(count) != Some(count)
        {
            self.lens.frame(&bounds, rect);
        }
        // It senses no clicks, or egui would keep the pointer from the camera.
        let area = ui.interact(rect, ui.id().with("scene"), Sense::hover());
        let is_over = area.contains_pointer() && !ui.ctx().egui_is_using_pointer();
        let (pointer, modifiers) = ui.input(|input| (input.pointer.latest_pos(), input.modifiers));
        let gizmo = shown.selected.tops.last().and_then(|it| Gizmo::new(self.tool, it, self.lens));

        // In a slow frame the pointer has moved on since a press, so the event tells where it was.
        let press = ui.input(|input| {
            input.events.iter().find_map(|event| match *event {
                Event::PointerButton { pos, button, pressed: true, .. } => Some((pos, button)),
                _ => None,
            })
        });
        if let Some((at, button)) = press {
            let is_here = is_over && rect.contains(at);
            let grabbed = gizmo.filter(|_| is_here && button == PointerButton::Primary);
            self.drag = grabbed.and_then(|gizmo| Drag::begin(gizmo, at, &shown.selected.tops));
            self.may_steer = is_here && self.drag.is_none();
        }
        if let Some(at) = pointer {
            if let Some(action) = self.drag.as_mut().and_then(|it| it.follow(at, modifiers.command))
            {
                desk.send(Request::Act(action));
            } else if let Some(path) = area.dnd_release_payload::<AssetPath>() {
                desk.send(Request::Create { what: path.to_string(), ray: self.lens.ray(at) });
            } else if self.may_steer && ui.input(|input| input.pointer.primary_clicked()) {
                let adds = modifiers.command || modifiers.shift;
                desk.send(match self.marker_at(shown, at) {
                    Some(actor) => Request::Select(Some(actor), adds),
                    None => Request::Pick(self.lens.ray(at), adds),
                });
            }
        }
        self.drag.take_if(|_| !ui.input(|input| input.pointer.primary_down()));

        let painter = ui.painter_at(rect);
        self.paint_markers(&painter, shown);
        self.paint_peers(&painter, shown);
        if let Some(gizmo) = gizmo {
            let hovered = || gizmo.handle_at(pointer.filter(|_| is_over)?);
            gizmo.paint(&painter, self.drag.as_ref().map(|drag| drag.handle).or_else(hovered));
        }
        if shown.paused.is_some() {
            painter.rect_stroke(rect, 0.0, Stroke::new(2.0, ACCENT), egui::StrokeKind::Inside);
        }
    }

    fn dots<'a>(&self, shown: &'a Snapshot) -> impl Iterator<Item = (&'a Marker, Pos2)> {
        let lens = self.lens;
        shown.markers.iter().filter_map(move |marker| {
            let at = Vec3::from(marker.placement.translation);
            let is_near = at.distance(lens.position) < (lens.distance * MARKER_RANGE).max(15.0);
            let is_wanted =
                is_near && shown.paused.is_none() || shown.selected.actor == Some(marker.guid);
            Some((marker, lens.project(at).filter(|_| is_wanted)?))
        })
    }

    fn marker_at(&self, shown: &Snapshot, pointer: Pos2) -> Option<Guid> {
        let distances = self.dots(shown).map(|(marker, at)| (marker.guid, at.distance(pointer)));
        let nearest = distances.min_by(|a, b| a.1.total_cmp(&b.1));
        nearest.filter(|it| it.1 < DOT + 3.0).map(|(actor, _)| actor)
    }

    fn paint_markers(&self, painter: &Painter, shown: &Snapshot) {
        let color = |it: &Marker| Color32::from(Rgba::from_rgb(it.color.x, it.color.y, it.color.z));
        let outline = |marker: &Marker, stroke| {
            let lines: Vec<_> = match marker.volume {
                Some(Volume::Sphere { radius }) => Vec3::AXES
                    .into_iter()
                    .flat_map(circle)
                    .map(|it| it.map(|end| end * radius))
                    .collect(),
                volume => volume.into_iter().flat_map(|it| edges(it.bounds())).collect(),
            };
            for ends in lines {
                self.lens.line(
                    painter,
                    ends.map(|it| marker.placement.transform_point3(it)),
                    stroke,
                );
            }
        };
        for (marker, at) in self.dots(shown) {
            painter.circle(
                at,
                DOT,
                color(marker),
                Stroke::new(1.0, Color32::from_black_alpha(180)),
            );
            outline(marker, Stroke::new(1.0, color(marker).gamma_multiply(0.6)));
        }
        for marker in shown.markers.iter().filter(|it| shown.selected.actor == Some(it.guid)) {
            outline(marker, Stroke::new(2.0, color(marker)));
        }
    }

    fn paint_peers(&self, painter: &Painter, shown: &Snapshot) {
        for &(peer, _, bounds) in &shown.peers {
            let (name, color) = peer_badge(peer);
            edges(bounds).for_each(|ends| self.lens.line(painter, ends, Stroke::new(1.5, color)));
            if let Some(at) =
                self.lens.project(bounds.min.midpoint(bounds.max).with_y(bounds.max.y))
            {
                painter.text(at, Align2::CENTER_BOTTOM, name, FontId::proportional(14.0), color);
            }
        }
    }
}
