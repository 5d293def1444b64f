//! Editors for keys over a particle's life. Drag a key to move it, double-click to add one, and
//! right-click one to remove it.

use std::ops::{Add, Mul};

use glam::{Vec4, Vec4Swizzles};
use jogak_shell::egui::{
    self, Color32, Mesh, Pos2, Rect, Response, Rgba, Sense, Stroke, Ui, WidgetInfo, WidgetType,
    pos2, vec2,
};

use crate::modules::drag;

const MAX_KEYS: usize = 8;
const KEY_RADIUS: f32 = 5.0;

fn value_at<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(
    keys: &[(f32, T)],
    time: f32,
    none: T,
) -> T {
    let next = keys.partition_point(|&(at, _)| at <= time);
    match (next.checked_sub(1).map(|before| keys[before]), keys.get(next).copied()) {
        (Some((start, from)), Some((end, to))) => {
            from * ((end - time) / (end - start)) + to * ((time - start) / (end - start))
        }
        (one, other) => one.or(other).map_or(none, |(_, value)| value),
    }
}

/// A widget's whole area, and the part within it that runs from 0 to 1.
fn area(ui: &mut Ui, label: &str, height: f32) -> (Response, Rect) {
    let response = ui.allocate_response(vec2(ui.available_width(), height), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, ui.is_enabled(), label));
    ui.painter().rect_filled(response.rect, 3.0, ui.visuals().extreme_bg_color);
    let inner = response.rect.shrink(KEY_RADIUS + 2.0);
    (response.on_hover_text("Double-click to add a key. Right-click one to remove it."), inner)
}

/// Lets the pointer edit keys that are drawn at a `height` from 0 to 1, and returns the one that it touched.
fn edit_keys<T: Copy>(
    ui: &mut Ui,
    (response, inner): &(Response, Rect),
    keys: &mut Vec<(f32, T)>,
    height: impl Fn(T) -> f32,
    with_height: impl Fn(T, f32) -> T,
    value_at: impl Fn(&[(f32, T)], f32) -> T,
) -> Option<usize> {
    let place = |(time, value)| {
        pos2(inner.left() + time * inner.width(), inner.bottom() - height(value) * inner.height())
    };
    let shares = |at: Pos2| {
        (
            ((at.x - inner.left()) / inner.width()).clamp(0.0, 1.0),
            ((inner.bottom() - at.y) / inner.height()).clamp(0.0, 1.0),
        )
    };
    let line =
        (0..=64).map(|step| step as f32 / 64.0).map(|time| place((time, value_at(keys, time))));
    ui.painter().line(line.collect(), Stroke::new(1.5, ui.visuals().strong_text_color()));

    let (mut touched, mut removed) = (None, None);
    for index in 0..keys.len() {
        let handle =
            Rect::from_center_size(place(keys[index]), egui::Vec2::splat(KEY_RADIUS * 3.0));
        let handle = ui.interact(handle, response.id.with(("key", index)), Sense::click_and_drag());
        if let Some((time, up)) =
            handle.interact_pointer_pos().filter(|_| handle.dragged()).map(shares)
        {
            // A key stays between its neighbours.
            let (before, after) = (
                index.checked_sub(1).map_or(0.0, |at| keys[at].0),
                keys.get(index + 1).map_or(1.0, |key| key.0),
            );
            keys[index] = (time.max(before).min(after), with_height(keys[index].1, up));
        }
        touched = touched.or(handle.is_pointer_button_down_on().then_some(index));
        removed = removed.or(handle.secondary_clicked().then_some(index));
        ui.painter().circle(
            place(keys[index]),
            KEY_RADIUS,
            ui.visuals().selection.bg_fill,
            ui.style().interact(&handle).fg_stroke,
        );
    }
    if let Some(index) = removed {
        keys.remove(index);
    }
    let added = response
        .interact_pointer_pos()
        .filter(|_| response.double_clicked() && keys.len() < MAX_KEYS)
        .map(shares);
    let Some((time, up)) = added else { return touched };
    let index = keys.partition_point(|&(at, _)| at <= time);
    keys.insert(index, (time, with_height(value_at(keys, time), up)));
    Some(index)
}

pub(crate) fn curve(ui: &mut Ui, keys: &mut Vec<(f32, f32)>) {
    let area = area(ui, "Size curve", 80.0);
    // The scale leaves room above the highest key, and holds still during a drag.
    let wanted = keys.iter().map(|key| key.1 + 0.25).fold(2.0, f32::max).ceil();
    let held = ui
        .input(|input| input.pointer.any_down())
        .then(|| ui.data(|data| data.get_temp(area.0.id)))
        .flatten();
    let top = held.unwrap_or(wanted);
    ui.data_mut(|data| data.insert_temp(area.0.id, top));
    let weak = ui.visuals().weak_text_color();
    ui.painter().hline(area.1.x_range(), area.1.bottom() - area.1.height() / top, (0.5, weak));
    ui.painter().text(
        area.1.left_top(),
        egui::Align2::LEFT_TOP,
        format!("×{top}"),
        egui::FontId::proportional(10.0),
        weak,
    );
    edit_keys(
        ui,
        &area,
        keys,
        |value| value / top,
        |_, up| up * top,
        |keys, time| value_at(keys, time, 1.0),
    );
}

/// A key's height is its opacity. The row below edits the colour of the last one touched.
pub(crate) fn gradient(ui: &mut Ui, keys: &mut Vec<(f32, Vec4)>) {
    let area = area(ui, "Colour gradient", 64.0);
    let color_at = |keys: &[(f32, Vec4)], time| value_at(keys, time, Vec4::ONE);
    let mut band = Mesh::default();
    for step in 0..=64 {
        let (color, x) = (
            color_at(keys, step as f32 / 64.0),
            area.1.left() + area.1.width() * step as f32 / 64.0,
        );
        let [r, g, b] = (color.xyz() / color.xyz().max_element().max(1.0)).to_array();
        let solid = Color32::from(Rgba::from_rgb(r, g, b));
        band.colored_vertex(pos2(x, area.1.top()), solid.gamma_multiply(color.w.clamp(0.0, 1.0)));
        band.colored_vertex(pos2(x, area.1.bottom()), solid);
        band.indices.extend(
            [0, 1, 2, 1, 3, 2].into_iter().filter(|_| step > 0).map(|corner| step * 2 + corner - 2),
        );
    }
    ui.painter().add(band);

    let touched = edit_keys(ui, &area, keys, |color| color.w, Vec4::with_w, color_at);
    let selected = touched
        .or(ui.data(|data| data.get_temp(area.0.id)))
        .unwrap_or(0)
        .min(keys.len().saturating_sub(1));
    ui.data_mut(|data| data.insert_temp(area.0.id, selected));
    let Some((_, color)) = keys.get_mut(selected) else { return };
    ui.horizontal(|ui| {
        let mut glow = color.xyz().max_element().max(1.0);
        let mut hue = (color.xyz() / glow).to_array();
        ui.label(format!("Key {}", selected + 1));
        if ui.color_edit_button_rgb(&mut hue).changed()
            | ui.add(drag(&mut glow, 1.0..=1000.0).prefix("glow ")).changed()
        {
            *color = (glam::Vec3::from(hue) * glow).extend(color.w);
        }
        ui.add(drag(&mut color.w, 0.0..=1.0).prefix("opacity "));
    });
}
