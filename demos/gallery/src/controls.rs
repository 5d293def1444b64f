//! A control for each parameter: a widget in the panel, or a handle on the picture.

use gallery::{Parameter, Value};
use glam::{Vec2, Vec4};
use jogak_render_vk::{Canvas, Style};
use jogak_shell::Input;
use jogak_shell::egui::{PointerButton, Slider, SliderClamping, Ui};

/// How near a handle the pointer must be, where the picture is 2 high.
const REACH: f32 = 0.05;

pub(crate) fn widget(ui: &mut Ui, parameter: &mut Parameter) {
    let label = parameter.name.replace('_', " ");
    match &mut parameter.value {
        Value::Switch(on) => _ = ui.checkbox(on, label),
        Value::Number(number) => {
            let [least, most] = parameter.range.unwrap_or([0.0, 1.0]);
            let slider = Slider::new(number, least..=most).clamping(SliderClamping::Edits);
            let step = parameter.step.unwrap_or(0.0);
            let is_whole = step > 0.0 && step.fract() == 0.0;
            let slider = if is_whole { slider.max_decimals(0) } else { slider };
            ui.add(slider.step_by(step.into()).text(label));
        }
        Value::Color(color) => {
            ui.horizontal(|ui| {
                ui.color_edit_button_rgb(color.as_mut());
                ui.label(label);
            });
        }
        Value::Point(_) => {}
    }
}

/// The part of the screen that is beside the panel, in pixels.
#[derive(Clone, Copy)]
pub(crate) struct Area {
    pub(crate) left: f32,
    pub(crate) size: Vec2,
}

impl Area {
    /// The pixel that is a share of the way across and down.
    pub(crate) fn at(self, share: Vec2) -> Vec2 {
        Vec2::X * self.left + share * self.size
    }
}

/// The scene's points.
#[derive(Default)]
pub(crate) struct Handles {
    held: Option<usize>,
}

impl Handles {
    /// Drags and draws them, and says whether one is held.
    pub(crate) fn update(
        &mut self,
        all: &mut [Parameter],
        input: &Input,
        area: Area,
        canvas: &mut Canvas,
    ) -> bool {
        let middle = area.at(Vec2::splat(0.5));
        let unit = Vec2::new(middle.y, -middle.y);
        let pointer = input.pointer.map(|pixel| (pixel - middle) / unit);
        let near = pointer.and_then(|pointer| {
            let distances = places(all).map(|(index, _, place)| (index, place.distance(pointer)));
            distances.filter(|it| it.1 < REACH).min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
        });
        if input.pressed(PointerButton::Primary) {
            self.held = near;
        } else if !input.holds(PointerButton::Primary) {
            self.held = None;
        }
        let held = places(all).find(|place| Some(place.0) == self.held);
        if let (Some((index, origin, _)), Some(pointer)) = (held, pointer) {
            all[index].value = Value::Point(pointer - origin.unwrap_or_default());
        }

        for (index, origin, place) in places(all) {
            let lit = self.held.or(near) == Some(index);
            let radius = middle.y * if lit { 0.028 } else { 0.02 };
            let (at, gold) = (middle + place * unit, Vec4::new(1.0, 0.8, 0.3, 1.0));
            if let Some(origin) = origin {
                canvas.line(&[middle + origin * unit, at], middle.y * 0.005, gold.with_w(0.7));
                canvas.rectangle(at, Vec2::splat(radius * 1.4), 0.0, 0.0, &Style::fill(gold));
            } else {
                let fill = Vec4::new(0.0, 0.0, 0.0, 0.3);
                canvas.circle(
                    at,
                    radius,
                    &Style { fill, stroke: Vec4::ONE, stroke_width: radius * 0.3 },
                );
            }
        }
        self.held.is_some()
    }
}

/// Each point's index, what it is measured from, and where it is.
fn places(all: &[Parameter]) -> impl Iterator<Item = (usize, Option<Vec2>, Vec2)> {
    let point = |parameter: &Parameter| match parameter.value {
        Value::Point(point) => Some(point),
        _ => None,
    };
    all.iter().enumerate().filter_map(move |(index, parameter)| {
        let origin =
            all.iter().find(|it| Some(&it.name) == parameter.from.as_ref()).and_then(point);
        Some((index, origin, point(parameter)? + origin.unwrap_or_default()))
    })
}
