//! A 2D blend space of a file's clips, with a point to drag through it.

use glam::Vec2;
use jogak_anim::{BlendSpace, BlendTree, Clip, Mix};
use jogak_shell::anyhow::Result;
use jogak_shell::egui::{self, Color32, Sense};

/// Where a clip goes if its name holds one of these words. Forward is up.
const PLACES: [(&[&str], Vec2); 6] = [
    (&["strafe_left", "left"], Vec2::NEG_X),
    (&["strafe_right", "right"], Vec2::X),
    (&["walking_back", "back"], Vec2::NEG_Y),
    (&["idle", "survey", "stand"], Vec2::ZERO),
    (&["walk"], Vec2::new(0.0, 0.5)),
    (&["run"], Vec2::Y),
];
/// Points from the middle of the pad to a sample at distance 1.
const UNIT: f32 = 80.0;

pub(crate) struct BlendPad {
    pub(crate) point: Vec2,
    /// A clip's index, and its place.
    samples: Vec<(usize, Vec2)>,
    /// `None` after the samples have changed.
    tree: Option<BlendTree>,
}

impl BlendPad {
    /// Lays out locomotion clips by their names, or failing that the first eight in a ring.
    pub(crate) fn new(clips: &[Clip], point: Vec2) -> Self {
        let named = |word: &&str| {
            let matches =
                (0..clips.len()).filter(|&index| clips[index].name().to_lowercase().contains(word));
            matches.min_by_key(|&index| clips[index].name().len())
        };
        let mut samples: Vec<_> = PLACES
            .iter()
            .filter_map(|(words, place)| Some((words.iter().find_map(named)?, *place)))
            .collect();
        if samples.len() < 2 {
            let count = clips.len().min(8);
            samples = (0..count)
                .map(|index| {
                    (index, Vec2::from_angle(std::f32::consts::TAU * index as f32 / count as f32))
                })
                .collect();
        }
        Self { point, samples, tree: None }
    }

    fn space(&self) -> Result<BlendSpace> {
        Ok(BlendSpace::cartesian(&self.samples.iter().map(|sample| sample.1).collect::<Vec<_>>())?)
    }

    pub(crate) fn mix(&mut self, clips: &[Clip]) -> Result<Mix<'_>> {
        let tree = match self.tree.take() {
            Some(tree) => tree,
            None => BlendTree::new(
                self.space()?,
                [0, 1],
                self.samples.iter().map(|sample| clips[sample.0].clone()),
            )?,
        };
        Ok(self.tree.insert(tree).mix(&self.point.to_array())?)
    }

    pub(crate) fn ui(&mut self, ui: &mut egui::Ui, clips: &[Clip]) {
        let (pad, painter) =
            ui.allocate_painter(egui::Vec2::splat(2.9 * UNIT), Sense::click_and_drag());
        let to_screen = |point: Vec2| pad.rect.center() + egui::vec2(point.x, -point.y) * UNIT;
        let from_screen = |at: egui::Pos2| {
            let offset = (pad.rect.clamp(at) - pad.rect.center()) / UNIT;
            Vec2::new(offset.x, -offset.y)
        };
        self.point = pad.interact_pointer_pos().map_or(self.point, from_screen);
        let mut weights = vec![0.0; self.samples.len()];
        let _ = self.space().map(|space| space.weights(self.point, &mut weights));

        painter.rect_filled(pad.rect, 4.0, ui.visuals().extreme_bg_color);
        let before = self.samples.clone();
        for (index, ((clip, place), weight)) in self.samples.iter_mut().zip(weights).enumerate() {
            let at = to_screen(*place);
            painter.circle_filled(
                at,
                4.0 + 20.0 * weight.sqrt(),
                Color32::from_rgba_unmultiplied(90, 160, 255, 110),
            );
            let label = painter.layout_no_wrap(
                clips[*clip].name().into(),
                egui::FontId::proportional(10.0),
                ui.visuals().text_color(),
            );
            let corner = at + egui::vec2(-0.5 * label.size().x, 7.0);
            painter.galley(
                corner.min(pad.rect.max - label.size()).max(pad.rect.min),
                label,
                Color32::WHITE,
            );

            let handle = ui.interact(
                egui::Rect::from_center_size(at, egui::Vec2::splat(10.0)),
                pad.id.with(index),
                Sense::click_and_drag(),
            );
            *place = handle
                .interact_pointer_pos()
                .filter(|_| handle.dragged() && ui.input(|i| i.modifiers.ctrl))
                .map_or(*place, from_screen);
            if !ui.input(|i| i.modifiers.ctrl) && !handle.secondary_clicked() {
                self.point = handle.interact_pointer_pos().map_or(self.point, from_screen);
            }
            handle.context_menu(|ui| {
                egui::ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
                    clips.iter().enumerate().for_each(|(other, named)| {
                        _ = ui.selectable_value(clip, other, named.name())
                    });
                });
            });
        }
        painter.circle_filled(to_screen(self.point), 5.0, Color32::from_rgb(255, 190, 30));
        ui.weak("Drag the point. Ctrl-drag moves a clip,\nand right-click swaps it.");
        if self.samples != before {
            self.tree = None;
        }
    }
}
