//! The menus with their shortcuts, and the status line.

use egui::{Align, Button, Key, KeyboardShortcut, Label, Layout, Modifiers, RichText, Ui};

use super::dialogs::Prompt;
use super::gizmo::Tool;
use super::{ACCENT, Desk, Interface};
use crate::{Action, Next, Request};

const CREATABLE: [(&str, &str); 10] = [
    ("Empty", "Actor"),
    ("Box", ":box"),
    ("Sphere", ":sphere"),
    ("Cylinder", ":cylinder"),
    ("Cone", ":cone"),
    ("Plane", ":plane"),
    ("Light", "Light"),
    ("Trigger", "Trigger"),
    ("Collector", "Collector"),
    ("Atmosphere", "Atmosphere"),
];

/// A line of a menu.
struct Item {
    text: String,
    keys: KeyboardShortcut,
    enabled: bool,
    /// Or else the file name that is asked for first.
    request: Result<Request, Prompt>,
}

fn items(Desk { shown, .. }: Desk) -> [(&'static str, Vec<Item>); 2] {
    let item = |text: &str, modifiers, key, enabled, request| {
        let keys = KeyboardShortcut::new(modifiers, key);
        Item { text: text.trim_end().into(), keys, enabled, request }
    };
    let (none, ctrl, both) =
        (Modifiers::NONE, Modifiers::COMMAND, Modifiers::COMMAND | Modifiers::SHIFT);
    let ([undo, redo], any) = (&shown.labels, shown.selected.actor.is_some());
    let (act, alone) = (|action| Ok(Request::Act(action)), shown.session.is_none());
    let save = shown.file.clone().map(Request::Save).ok_or(Prompt::SaveAs);
    let file = vec![
        item("New", ctrl, Key::N, alone, Ok(Request::Close(Next::New))),
        item("Open…", ctrl, Key::O, alone, Err(Prompt::Open)),
        item("Save", ctrl, Key::S, true, save),
        item("Save as…", both, Key::S, true, Err(Prompt::SaveAs)),
        item("Quit", ctrl, Key::Q, true, Ok(Request::Close(Next::Quit))),
    ];
    let edit = vec![
        item(&format!("Undo {undo}"), ctrl, Key::Z, !undo.is_empty(), act(Action::Undo)),
        item(&format!("Redo {redo}"), both, Key::Z, !redo.is_empty(), act(Action::Redo)),
        item("Duplicate", ctrl, Key::D, any, Ok(Request::Duplicate)),
        item("Delete", none, Key::Delete, any, Ok(Request::Delete)),
        item("Look at the selection", none, Key::F, true, Ok(Request::Focus)),
        item("Select nothing", both, Key::A, any, Ok(Request::Select(None, false))),
    ];
    [("File", file), ("Edit", edit)]
}

impl Interface {
    pub(super) fn menus(&mut self, ui: &mut Ui, desk: Desk) {
        let (menus, playing) = (items(desk), desk.shown.paused.is_some());
        let is_free = ui.memory(|memory| memory.top_modal_layer().is_none());
        let is_typing = ui.ctx().text_edit_focused();
        let pressed = |ui: &Ui, keys: KeyboardShortcut| {
            let applies =
                is_free && (!is_typing || keys.logical_key == Key::S && keys.modifiers.command);
            applies && ui.input_mut(|input| input.consume_shortcut(&keys))
        };
        let key = |key| KeyboardShortcut::new(Modifiers::NONE, key);
        // Backwards, since Ctrl+Z also answers to Ctrl+Shift+Z.
        let all = menus.iter().flat_map(|(_, items)| items).rev();
        let mut chosen = Vec::from_iter(all.filter(|item| pressed(ui, item.keys)));
        if pressed(ui, KeyboardShortcut::new(Modifiers::COMMAND, Key::Y)) {
            desk.send(Request::Act(Action::Redo));
        }

        egui::MenuBar::new().ui(ui, |ui| {
            for (title, items) in &menus {
                ui.menu_button(*title, |ui| {
                    chosen.extend(items.iter().filter(|item| {
                        let keys = ui.ctx().format_shortcut(&item.keys);
                        ui.add_enabled(item.enabled, Button::new(&item.text).shortcut_text(keys))
                            .clicked()
                    }));
                });
            }
            ui.menu_button("Create", |ui| {
                for (_, what) in CREATABLE.iter().filter(|(text, _)| ui.button(*text).clicked()) {
                    desk.send(Request::Create { what: (*what).into(), ray: self.viewport.ahead() });
                }
            });
            ui.separator();
            for (tool, text, digit) in Tool::ALL {
                let hint = format!("Key {}. Hold Ctrl to snap.", digit.name());
                let button =
                    ui.selectable_label(self.viewport.tool == tool, text).on_hover_text(hint);
                if button.clicked() || pressed(ui, key(digit)) {
                    self.viewport.tool = tool;
                }
            }
            ui.separator();
            let play = ui.selectable_label(playing, if playing { "⏹ Stop" } else { "▶ Play" });
            if play.on_hover_text("F5").clicked() || pressed(ui, key(Key::F5)) {
                desk.send(Request::Play(!playing));
            }
            if let Some(paused) = desk.shown.paused
                && ui.selectable_label(paused, "⏸ Pause").clicked()
            {
                desk.send(Request::Pause(!paused));
            }
            ui.separator();
            let stops =
                egui::DragValue::new(&mut self.viewport.lens.stops).range(-8.0..=8.0).speed(0.03);
            ui.add(stops.prefix("☀ ").fixed_decimals(1))
                .on_hover_text("Brightens your view, in stops");
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| session(ui, desk));
        });

        // The game thread knows best whether there is anything to undo or delete.
        for item in chosen {
            match &item.request {
                Ok(request) => desk.send(request.clone()),
                Err(prompt) => self.ask_for_file(*prompt, desk),
            }
        }
    }
}

fn session(ui: &mut Ui, desk: Desk) {
    let Some(state) = &desk.shown.session else { return };
    if let Some(invitation) = &desk.shown.invitation {
        if ui
            .button("Copy invitation")
            .on_hover_text("The flags to join, with the secret")
            .clicked()
        {
            ui.ctx().copy_text(format!("editor {invitation}"));
        }
    } else if ui.button("Leave").on_hover_text("Go on alone with this level").clicked() {
        desk.send(Request::Leave);
    }
    ui.colored_label(ACCENT, state);
}

pub(super) fn status(ui: &mut Ui, Desk { shown, .. }: Desk) {
    ui.horizontal(|ui| {
        let name = shown.file.as_ref().and_then(|file| file.file_name());
        let name = name.map_or("No file yet".into(), |name| name.to_string_lossy());
        ui.strong(format!("{name}{}", if shown.unsaved { " (unsaved)" } else { "" }));
        ui.label(format!("{} actors", shown.actors));
        ui.separator();
        if shown.paused.is_some() {
            ui.colored_label(ACCENT, "Playing: your edits last until you stop");
        }
        if shown.building {
            ui.colored_label(ACCENT, "Building the game library…");
        }
        if let Some((text, is_error)) = shown.log.last() {
            ui.add(
                Label::new(logged(ui, text.lines().next().unwrap_or_default(), *is_error))
                    .truncate(),
            );
        }
    });
}

pub(super) fn logged(ui: &Ui, text: &str, is_error: bool) -> RichText {
    let color = if is_error { egui::Color32::LIGHT_RED } else { ui.visuals().text_color() };
    RichText::new(text).color(color)
}
