//! A few numbers in one row: vectors, colours and rotations.

use egui::color_picker::{Alpha, color_edit_button_hsva};
use egui::ecolor::Hsva;
use egui::{Color32, Ui};
use glam::{DQuat, DVec3, EulerRot};
use jogak_reflect::{Scalar, Value};

use crate::node::{Level, Node};
use crate::numbers::{Style, changed, drag, limits};
use crate::place::{Place, is_colour_type};
use crate::rows::Rows;
use crate::schema::Form;

/// Red, green and blue for x, y and z, as on a gizmo.
const AXES: [Color32; 4] = [
    Color32::from_rgb(222, 82, 82),
    Color32::from_rgb(112, 184, 72),
    Color32::from_rgb(74, 136, 232),
    Color32::GRAY,
];

/// One number of the row.
pub(crate) struct Lane {
    value: Value,
    place: Place,
}

impl Rows<'_, '_> {
    pub(crate) fn is_colour(&self, place: &Place) -> bool {
        place.is_colour || self.schema.info(place.ty).is_some_and(|info| is_colour_type(&info.name))
    }

    /// The parts of a vector, a colour or a short array, if they are two to four numbers.
    pub(crate) fn numbers(&self, level: &Level, place: &Place) -> Option<Vec<Lane>> {
        let lane = |node: Node, place: Place| match node.open() {
            Ok(Level::Leaf(value)) if value.as_f64().is_some() => Some(Lane { value, place }),
            _ => None,
        };
        match (level, self.form(place)) {
            (Level::Struct(parts), form) if (2..=4).contains(&parts.len()) => {
                let are =
                    |names: &[&str]| parts.iter().zip(names).all(|(it, name)| &**it.0 == *name);
                let fits = match form {
                    Some(Form::Struct { is_vector: true, .. }) => true,
                    // Nothing but these names tells a vector of an unknown type.
                    None | Some(Form::Dynamic) if are(&["x", "y", "z", "w"]) => true,
                    _ => {
                        let is_tuple = are(&["0", "1", "2", "3"]) && self.is_colour(place);
                        let names = [["r", "g", "b", "a"], ["red", "green", "blue", "alpha"]];
                        parts.len() > 2 && (is_tuple || names.iter().any(|names| are(names)))
                    }
                };
                let fields = self.fields(level, place);
                let lanes = parts.iter().map(|(name, part)| {
                    lane(part.node(), place.field(name, fields.iter().find(|it| it.name == **name)))
                });
                fits.then(|| lanes.collect())?
            }
            (Level::List(items), Some(&Form::List { item, fixed_len: Some(2..=4) })) => {
                let items = items.iter().take(5).enumerate();
                let lanes = items.map(|(at, node)| lane(node, place.step(at.into(), Some(item))));
                lanes.collect::<Option<Vec<_>>>().filter(|lanes| (2..=4).contains(&lanes.len()))
            }
            _ => None,
        }
    }

    pub(crate) fn vector(&mut self, ui: &mut Ui, level: &Level, lanes: &[Lane], place: &Place) {
        let name = self.schema.info(place.ty).map_or("", |info| &info.name);
        if matches!(name, "Quat" | "DQuat") && lanes.len() == 4 {
            return self.rotation(ui, level, lanes, place);
        }
        let is_rgb = matches!(level, Level::Struct(parts) if parts[0].0.starts_with('r'));
        let is_channel = |lane: &Lane| {
            matches!(self.scalar(&lane.place), Some(Scalar::U8 | Scalar::F32 | Scalar::F64))
        };
        let is_colour = is_rgb || self.is_colour(place);
        let is_colour = is_colour && lanes.len() > 2 && lanes.iter().all(is_channel);
        if is_colour {
            self.swatch(ui, level, lanes, place);
        }
        let has_axes = is_colour || matches!(level, Level::Struct(_));
        let style = Style { width: lane_width(ui, lanes.len()), ..Style::default() };
        for (Lane { value, place }, axis) in lanes.iter().zip(AXES) {
            let scalar = self.scalar(place);
            let new = marked(ui, has_axes.then_some(axis), |ui| {
                ui.add_enabled_ui(!place.read_only, |ui| drag(ui, value, scalar, place, &style))
                    .inner
            });
            new.into_iter().for_each(|new| self.edits.stream(place, new));
        }
    }

    /// Degrees about x, y and z: pitch, yaw and roll, of which roll is applied first and yaw last.
    fn rotation(&mut self, ui: &mut Ui, level: &Level, lanes: &[Lane], place: &Place) {
        let rotation = DQuat::from_array(channels(lanes, 1.0));
        let rotation =
            if rotation.length() > 1e-9 { rotation.normalize() } else { DQuat::IDENTITY };
        let from_degrees = |degrees: DVec3| {
            let [pitch, yaw, roll] = degrees.to_array().map(f64::to_radians);
            DQuat::from_euler(EulerRot::YXZ, yaw, pitch, roll)
        };
        // Many angles give one rotation. Those that were entered stay while they still give this
        // one, and through a drag, so that a pitch can pass 90° without the others flipping.
        let id = place.own_id("degrees");
        let is_dragging = ui.ctx().dragged_id();
        let entered = ui.data(|data| data.get_temp::<(DVec3, Option<egui::Id>)>(id));
        let entered = entered.filter(|&(degrees, dragged)| {
            dragged.is_some() && dragged == is_dragging
                || from_degrees(degrees).dot(rotation).abs() > 1.0 - 1e-12
        });
        let mut degrees = entered.map_or_else(
            || {
                let (yaw, pitch, roll) = rotation.to_euler(EulerRot::YXZ);
                DVec3::new(pitch, yaw, roll).map(|angle| (angle.to_degrees() * 1e3).round() / 1e3)
            },
            |(degrees, _)| degrees,
        );

        let style = Style { width: lane_width(ui, 3), suffix: "°", speed: Some(0.5) };
        for (axis, lane) in lanes[..3].iter().enumerate() {
            let mut angle = lane.place.clone();
            angle.range = None;
            let old = Value::F64(degrees[axis]);
            let new = marked(ui, Some(AXES[axis]), |ui| drag(ui, &old, None, &angle, &style));
            if let Some(Value::F64(new)) = new {
                degrees[axis] = new;
                let dragged = ui.ctx().dragged_id();
                ui.data_mut(|data| data.insert_temp(id, (degrees, dragged)));
                self.set_lanes(level, lanes, from_degrees(degrees).to_array(), place);
            }
        }
    }

    /// Floats are linear light, and bytes are sRGB.
    fn swatch(&mut self, ui: &mut Ui, level: &Level, lanes: &[Lane], place: &Place) {
        let is_bytes = matches!(lanes[0].value, Value::Int(_));
        let old = channels(lanes, if is_bytes { 255.0 } else { 1.0 });
        // A colour brighter than white keeps its brightness while its hue is picked.
        let scale = if is_bytes { 1.0 } else { old[..3].iter().fold(1.0, |most, it| it.max(most)) };
        let to_channels = |colour: Hsva| match is_bytes {
            true => colour.to_srgba_unmultiplied().map(f64::from),
            false => {
                let [r, g, b, a] = colour.to_rgba_unmultiplied().map(f64::from);
                [r * scale, g * scale, b * scale, a]
            }
        };
        // Grey has no hue, so the picker's own state is kept while it matches or is being dragged.
        let id = place.own_id("colour");
        let dragged = ui.ctx().dragged_id();
        let kept =
            ui.data(|data| data.get_temp::<(Hsva, Option<egui::Id>)>(id)).filter(|(kept, by)| {
                let mut pairs = to_channels(*kept).into_iter().zip(old).take(lanes.len());
                by.is_some() && *by == dragged || pairs.all(|(a, b)| (a - b).abs() < 1e-5 * scale)
            });
        let before = match kept {
            Some((kept, _)) => kept,
            None if is_bytes => Hsva::from_srgba_unmultiplied(old.map(|it| it as u8)),
            None => {
                let [r, g, b] = [0, 1, 2].map(|at| (old[at] / scale).max(0.0) as f32);
                Hsva::from_rgba_unmultiplied(r, g, b, old[3].clamp(0.0, 1.0) as f32)
            }
        };

        let mut colour = before;
        ui.spacing_mut().interact_size.x = 26.0;
        let alpha = if lanes.len() == 4 { Alpha::OnlyBlend } else { Alpha::Opaque };
        let button = color_edit_button_hsva(ui, &mut colour, alpha);
        place.name("pick", &button);
        if button.changed() && colour != before {
            let dragged = ui.ctx().dragged_id();
            ui.data_mut(|data| data.insert_temp(id, (colour, dragged)));
            self.set_lanes(level, lanes, to_channels(colour), place);
        }
    }

    /// Sets all the numbers in one edit, so that a setter never sees half of it.
    fn set_lanes(&mut self, level: &Level, lanes: &[Lane], numbers: [f64; 4], place: &Place) {
        let values = lanes.iter().zip(numbers).map(|(Lane { value, place }, number)| {
            let limits = limits(value, self.scalar(place), place);
            let new = changed(value, number.max(*limits.start()).min(*limits.end()));
            new.filter(|_| !place.read_only).unwrap_or_else(|| value.clone())
        });
        let whole = match level {
            Level::Struct(parts) => {
                Value::Struct(parts.iter().map(|it| it.0.clone()).zip(values).collect())
            }
            _ => Value::List(values.collect()),
        };
        self.edits.stream(place, whole);
    }
}

/// Four finite numbers, with `missing` for those that the row lacks.
fn channels(lanes: &[Lane], missing: f64) -> [f64; 4] {
    let finite = |lane: &Lane| lane.value.as_f64().filter(|it| it.is_finite()).unwrap_or(0.0);
    std::array::from_fn(|at| lanes.get(at).map_or(missing, finite))
}

fn lane_width(ui: &Ui, count: usize) -> f32 {
    let gap = ui.spacing().item_spacing.x;
    ((ui.available_width() + gap) / count as f32 - gap).floor().clamp(16.0, 96.0)
}

/// A field with a stripe of its axis's colour.
fn marked<R>(ui: &mut Ui, colour: Option<Color32>, field: impl FnOnce(&mut Ui) -> R) -> R {
    let shown = ui.scope(field);
    let area = shown.response.rect;
    colour.inspect(|&it| _ = ui.painter().rect_filled(area.with_max_x(area.left() + 2.0), 1.0, it));
    shown.inner
}
