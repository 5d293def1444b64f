//! The tree of actors. Only the rows in view exist.

use std::ops::Range;

use egui::{
    Align2, Rect, Response, ScrollArea, Sense, Stroke, StrokeKind, TextEdit, TextStyle, Ui,
};
use egui::{WidgetInfo, WidgetType, pos2, vec2};
use jogak_engine::Guid;

use super::{ACCENT, Desk, GATHERED, peer_badge};
use crate::Request;
use crate::messages::Row;

const HEIGHT: f32 = 19.0;
const INDENT: f32 = 14.0;

#[derive(Default)]
pub(super) struct Outliner {
    search: String,
    in_view: Range<usize>,
    revealed: u64,
}

impl Outliner {
    pub(super) fn show(&mut self, ui: &mut Ui, desk: Desk) {
        let label = ui.strong("Outliner");
        let field = TextEdit::singleline(&mut self.search).hint_text("Name, class or component");
        if ui.add(field.desired_width(f32::INFINITY)).labelled_by(label.id).changed() {
            desk.send(Request::Search(self.search.clone()));
        }
        let outline = &desk.shown.outline;
        let mut area = ScrollArea::vertical().auto_shrink(false);
        if std::mem::replace(&mut self.revealed, outline.reveal.0) != outline.reveal.0 {
            let offset = outline.reveal.1 as f32 * HEIGHT - ui.available_height() / 2.0;
            area = area.vertical_scroll_offset(offset.max(0.0));
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        // One more row, to drop an actor on for the end of the top level.
        area.show_rows(ui, HEIGHT, outline.total + 1, |ui, range| {
            if std::mem::replace(&mut self.in_view, range.clone()) != range {
                desk.send(Request::Rows(range.clone()));
            }
            for index in range {
                let (_, rect) = ui.allocate_space(vec2(ui.available_width(), HEIGHT));
                if let Some(row) =
                    index.checked_sub(outline.first).and_then(|it| outline.rows.get(it))
                {
                    show_row(ui, rect, row, desk);
                } else if index == outline.total {
                    let rest = rect.with_max_y(ui.clip_rect().bottom().max(rect.bottom()));
                    let rest = ui.interact(rest, ui.id().with("rest"), Sense::hover());
                    take_drop(ui, &rest, None, None, desk);
                }
            }
        });
    }
}

fn show_row(ui: &Ui, rect: Rect, row: &Row, desk: Desk) {
    let response = ui.interact(rect, egui::Id::new(row.guid), Sense::click_and_drag());
    let name = if row.name.is_empty() { "(no name)" } else { &row.name };
    response.widget_info(|| WidgetInfo::selected(WidgetType::Button, true, row.selected, name));
    let (visuals, painter) = (ui.visuals(), ui.painter());
    if row.selected || response.hovered() {
        let fill =
            if row.selected { visuals.selection.bg_fill } else { visuals.widgets.hovered.bg_fill };
        painter.rect_filled(rect, 2.0, fill);
    }
    let left = rect.left() + INDENT * (row.depth as f32).min(rect.width() / INDENT / 2.0);
    let color = match row {
        Row { gathered: true, .. } => GATHERED,
        Row { active: false, .. } => visuals.weak_text_color(),
        _ => visuals.widgets.inactive.text_color(),
    };
    let write = |x: f32, text: &str| {
        let font = TextStyle::Body.resolve(ui.style());
        painter.text(pos2(x, rect.center().y), Align2::LEFT_CENTER, text, font, color);
    };
    write(left + INDENT + 2.0, name.lines().next().unwrap_or_default());
    if let Some(open) = row.open {
        write(left + 1.0, if open { "⏷" } else { "⏵" });
        let arrow = rect.with_min_x(left).with_max_x(left + INDENT + 2.0);
        let arrow = ui.interact(arrow, response.id.with("fold"), Sense::click());
        arrow.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, format!("fold {name}")));
        if arrow.clicked() {
            desk.send(Request::Fold(row.guid));
        }
    }
    for (place, (peer, ..)) in desk.shown.peers.iter().filter(|it| it.1 == row.guid).enumerate() {
        let center = rect.right_center() - vec2(14.0 + 10.0 * place as f32, 0.0);
        painter.circle_filled(center, 4.0, peer_badge(*peer).1);
    }

    if response.clicked() || response.secondary_clicked() && !row.selected {
        let adds = ui.input(|input| input.modifiers.command || input.modifiers.shift);
        desk.send(Request::Select(Some(row.guid), adds));
    }
    if response.double_clicked() {
        desk.send(Request::Focus);
    }
    response.context_menu(|ui| {
        let unparent = Request::Move { actor: row.guid, parent: None, before: None };
        let items = [
            ("Duplicate", Request::Duplicate),
            ("Delete", Request::Delete),
            ("Move to the top level", unparent),
        ];
        items.into_iter().filter(|it| ui.button(it.0).clicked()).for_each(|it| desk.send(it.1));
    });

    // The top of a row puts an actor before it, and the rest, below it.
    response.dnd_set_drag_payload(row.guid);
    let is_before =
        ui.ctx().pointer_latest_pos().is_some_and(|at| at.y < rect.top() + HEIGHT * 0.3);
    match is_before {
        true => take_drop(ui, &response, row.parent, Some(row.guid), desk),
        false => take_drop(ui, &response, Some(row.guid), None, desk),
    }
}

fn take_drop(ui: &Ui, target: &Response, parent: Option<Guid>, before: Option<Guid>, desk: Desk) {
    let is_other = |actor: &std::sync::Arc<Guid>| ![parent, before].contains(&Some(**actor));
    if target.dnd_hover_payload().filter(is_other).is_none() {
        return;
    }
    let is_into = parent.is_some() && before.is_none();
    let shown = if is_into { target.rect } else { target.rect.with_max_y(target.rect.top() + 2.0) };
    ui.painter().rect_stroke(shown, 2.0, Stroke::new(1.0, ACCENT), StrokeKind::Inside);
    if let Some(actor) = target.dnd_release_payload::<Guid>() {
        desk.send(Request::Move { actor: *actor, parent, before });
    }
}
