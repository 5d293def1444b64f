//! The playhead, and a track for each emitter with its bursts.

use jogak_render_vk::particles::{Burst, Emitter, Module, NamedEffect};
use jogak_shell::egui::{
    self, Align2, Color32, FontId, Rect, Sense, Ui, WidgetInfo, WidgetType, pos2, vec2,
};

const TRACK_HEIGHT: f32 = 20.0;
const AMBER: Color32 = Color32::from_rgb(255, 190, 70);

/// Where the preview is in time.
#[derive(Default)]
pub(crate) struct Transport {
    pub(crate) time: f32,
    pub(crate) is_paused: bool,
    /// Whether the preview has to start again to get there.
    pub(crate) has_jumped: bool,
}

impl Transport {
    pub(crate) fn seek(&mut self, time: f32) {
        (self.time, self.has_jumped) = (if time > 0.0 { time.min(3600.0) } else { 0.0 }, true);
    }
}

/// Until the last particle of the first loop has died.
pub(crate) fn length(effect: &NamedEffect) -> f32 {
    effect.emitters.iter().map(|emitter| emitter.duration + emitter.lifetime[1]).fold(0.1, f32::max)
}

pub(crate) fn show(
    ui: &mut Ui,
    effect: &mut NamedEffect,
    selected: &mut usize,
    transport: &mut Transport,
) {
    ui.horizontal(|ui| {
        transport.is_paused ^=
            ui.button(if transport.is_paused { "Play" } else { "Pause" }).clicked();
        if ui.button("Restart").clicked() {
            transport.seek(0.0);
        }
        ui.monospace(format!("{:.2} s", transport.time));
        ui.weak("Drag the ruler to scrub. Double-click a track for a burst.");
    });
    let (length, weak) = (length(effect), ui.visuals().weak_text_color());
    let ruler = ui.allocate_response(vec2(ui.available_width(), TRACK_HEIGHT), Sense::drag());
    let span = ruler.rect.x_range().shrink(6.0);
    let scale = Scale { left: span.min, pixels_a_second: span.span() / length };
    if let Some(pointer) = ruler.interact_pointer_pos() {
        transport.seek(scale.time(pointer.x).min(length));
        transport.is_paused = true;
    }
    let tick = (length / 8.0).log2().ceil().exp2();
    for time in (0..=(length / tick) as u32).map(|count| count as f32 * tick) {
        ui.painter().vline(scale.x(time), ruler.rect.y_range(), (0.5, weak));
        ui.painter().text(
            pos2(scale.x(time) + 3.0, ruler.rect.top()),
            Align2::LEFT_TOP,
            time,
            FontId::proportional(11.0),
            weak,
        );
    }
    for (index, emitter) in effect.emitters.iter_mut().enumerate() {
        if track(ui, emitter, scale, index == *selected) {
            *selected = index;
        }
    }
    // An effect that loops goes on past the end, and the playhead goes round its longest loop.
    let period = effect.emitters.iter().map(|emitter| emitter.duration).fold(0.02, f32::max);
    let shown = if transport.time > length { transport.time % period } else { transport.time };
    ui.painter().vline(scale.x(shown), ruler.rect.top()..=ui.cursor().top(), (1.5, Color32::WHITE));
}

#[derive(Clone, Copy)]
struct Scale {
    left: f32,
    pixels_a_second: f32,
}

impl Scale {
    fn x(self, time: f32) -> f32 {
        self.left + time * self.pixels_a_second
    }

    fn time(self, x: f32) -> f32 {
        ((x - self.left) / self.pixels_a_second * 100.0).round().max(0.0) / 100.0
    }
}

/// Returns whether it was touched.
fn track(ui: &mut Ui, emitter: &mut Emitter, scale: Scale, is_selected: bool) -> bool {
    let response = ui.allocate_response(vec2(ui.available_width(), TRACK_HEIGHT), Sense::click());
    response.widget_info(|| {
        WidgetInfo::labeled(WidgetType::Other, true, format!("Track of {}", emitter.name))
    });
    let fill = if is_selected {
        ui.visuals().selection.bg_fill
    } else {
        ui.visuals().widgets.inactive.bg_fill
    };
    let fill = fill.gamma_multiply(if emitter.off.contains(&Module::Emitter) { 0.3 } else { 1.0 });
    let bar = |end| Rect::from_x_y_ranges(scale.x(0.0)..=scale.x(end), response.rect.y_range());
    ui.painter().rect_filled(
        bar(emitter.duration + emitter.lifetime[1]),
        3.0,
        fill.gamma_multiply(0.35),
    );
    ui.painter().rect_filled(bar(emitter.duration), 3.0, fill);
    let label =
        (response.rect.right_center(), FontId::proportional(12.0), ui.visuals().text_color());
    ui.painter().text(
        label.0 - vec2(10.0, 0.0),
        Align2::RIGHT_CENTER,
        &emitter.name,
        label.1,
        label.2,
    );

    let (time_at, mut index) = (|x| scale.time(x).min(emitter.duration - 0.01).max(0.0), 0);
    let color = if emitter.off.contains(&Module::Bursts) { Color32::GRAY } else { AMBER };
    emitter.bursts.retain_mut(|burst| {
        index += 1;
        let at = pos2(scale.x(burst.time), response.rect.center().y);
        let handle = ui.interact(
            Rect::from_center_size(at, egui::Vec2::splat(14.0)),
            response.id.with(("burst", index)),
            Sense::click_and_drag(),
        );
        if let Some(pointer) = handle.interact_pointer_pos().filter(|_| handle.dragged()) {
            burst.time = time_at(pointer.x);
        }
        let corners =
            [(0.0, -7.0), (6.0, 0.0), (0.0, 7.0), (-6.0, 0.0)].map(|(x, y)| at + vec2(x, y));
        ui.painter().add(egui::Shape::convex_polygon(corners.into(), color, egui::Stroke::NONE));
        !handle
            .on_hover_text(format!("{} particles. Right-click to remove.", burst.count))
            .secondary_clicked()
    });
    if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.double_clicked()) {
        emitter.bursts.push(Burst { time: time_at(pointer.x), count: 50 });
    }
    response.clicked()
}
