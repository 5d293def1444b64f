//! The panel below the scene: assets, messages and the profiler.

use egui::{Button, ScrollArea, Sense, TextEdit, Ui};
use jogak_engine::AssetPath;
use jogak_engine::jogak_spatial::Ray;

use super::Desk;
use super::bars::logged;
use crate::Request;

const COLUMN: f32 = 170.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Assets,
    Messages,
    Profiler,
}

#[derive(Default)]
pub(super) struct Drawer {
    tab: Tab,
    filter: String,
    profiler: jogak_profiler::Overlay,
}

impl Drawer {
    pub(super) fn show(&mut self, ui: &mut Ui, desk: Desk, ahead: Ray) {
        let shown = desk.shown;
        ui.horizontal_wrapped(|ui| {
            let messages = match shown.problems.len() {
                0 => "Messages".into(),
                count => format!("Messages (⚠ {count})"),
            };
            ui.selectable_value(&mut self.tab, Tab::Assets, "Assets");
            ui.selectable_value(&mut self.tab, Tab::Messages, messages);
            ui.selectable_value(&mut self.tab, Tab::Profiler, "Profiler");
            if self.tab == Tab::Assets {
                ui.add(
                    TextEdit::singleline(&mut self.filter).hint_text("Filter").desired_width(120.0),
                );
                if ui.button("Refresh").clicked() {
                    desk.send(Request::ListAssets);
                }
            }
        });
        let area = ScrollArea::vertical().id_salt(self.tab as u8).auto_shrink(false);
        match self.tab {
            Tab::Assets => self.assets(ui, area, desk, ahead),
            Tab::Profiler => _ = area.show(ui, |ui| ui.add(&mut self.profiler)),
            Tab::Messages => {
                area.stick_to_bottom(true).show(ui, |ui| {
                    let problems = shown.problems.iter().map(|problem| (problem, true));
                    for (text, is_error) in shown.log.iter().map(|it| (&it.0, it.1)).chain(problems)
                    {
                        ui.label(logged(ui, text, is_error).monospace());
                    }
                });
            }
        }
    }

    fn assets(&self, ui: &mut Ui, area: ScrollArea, desk: Desk, ahead: Ray) {
        let filter = self.filter.trim().to_lowercase();
        let fits = |path: &&AssetPath| path.to_lowercase().contains(&filter);
        let found: Vec<_>;
        let paths = if filter.is_empty() {
            &desk.shown.assets
        } else {
            found = desk.shown.assets.iter().filter(fits).cloned().collect();
            &found
        };
        let columns = ((ui.available_width() / COLUMN) as usize).max(1);
        area.show_rows(
            ui,
            ui.spacing().interact_size.y,
            paths.len().div_ceil(columns),
            |ui, rows| {
                for row in paths.chunks(columns).skip(rows.start).take(rows.len()) {
                    ui.columns(columns, |cells| {
                        for (ui, path) in cells.iter_mut().zip(row) {
                            let button = Button::new(path.as_str())
                                .truncate()
                                .sense(Sense::click_and_drag());
                            let button = ui
                                .add(button)
                                .on_hover_text("Drag it into the scene, or double-click");
                            button.dnd_set_drag_payload(path.clone());
                            if button.double_clicked() {
                                desk.send(Request::Create { what: path.to_string(), ray: ahead });
                            }
                        }
                    });
                }
            },
        );
    }
}
