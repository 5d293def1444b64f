//! The window's layout, the toolbar and the list of effects.

use jogak_render_vk::particles::{Emitter, NamedEffect};
use jogak_shell::anyhow::Result;
use jogak_shell::egui::{self, Button, Key, Modifiers, Panel, ScrollArea, TextEdit, Ui};

use crate::document::{Document, presets};
use crate::timeline::Transport;
use crate::{modules, timeline};

/// The whole interface. It needs no GPU, so tests drive it as it is.
pub(crate) struct Editor {
    pub(crate) document: Document,
    /// What is selected.
    pub(crate) effect: usize,
    pub(crate) emitter: usize,
    pub(crate) transport: Transport,
    /// Why the preview is out of date.
    pub(crate) problem: Option<String>,
    file_error: Option<String>,
}

impl Editor {
    pub(crate) fn new(mut document: Document) -> Self {
        Self {
            file_error: document.warning.take(),
            document,
            effect: 0,
            emitter: 0,
            transport: Transport::default(),
            problem: None,
        }
    }

    pub(crate) fn selected(&self) -> Option<&NamedEffect> {
        self.document.file.effects.get(self.effect)
    }

    pub(crate) fn show(&mut self, ui: &mut Ui) {
        // So that a drag elsewhere ends the typing, and becomes a step of its own.
        ui.ctx().options_mut(|it| {
            it.input_options.surrender_focus_on = egui::SurrenderFocusOn::Presses
        });
        Panel::top("toolbar").show(ui, |ui| ui.horizontal(|ui| self.toolbar(ui)));
        self.effect = self.effect.min(self.document.file.effects.len().saturating_sub(1));
        Panel::left("effects")
            .default_size(170.0)
            .show(ui, |ui| ScrollArea::vertical().show(ui, |ui| self.list(ui)));
        if let Some(effect) = self.document.file.effects.get_mut(self.effect) {
            self.emitter = self.emitter.min(effect.emitters.len().saturating_sub(1));
            Panel::right("modules").default_size(330.0).show(ui, |ui| {
                if let Some(emitter) = effect.emitters.get_mut(self.emitter) {
                    ScrollArea::vertical()
                        .auto_shrink(false)
                        .show(ui, |ui| modules::show(ui, emitter));
                }
            });
            Panel::bottom("timeline")
                .show(ui, |ui| timeline::show(ui, effect, &mut self.emitter, &mut self.transport));
        }
        // A whole drag, or a whole name, is one step of undo.
        if !ui.input(|input| input.pointer.any_down()) && !ui.ctx().text_edit_focused() {
            let settled = self.document.settle();
            self.file_error =
                settled.err().map(|error| format!("{error:#}")).or(self.file_error.take());
        }
    }

    fn toolbar(&mut self, ui: &mut Ui) {
        let is_typing = ui.ctx().text_edit_focused();
        let [can_undo, can_redo] = self.document.can_step();
        let mut asked = |label, key, enabled: bool| {
            let clicked = ui
                .add_enabled(enabled, Button::new(label))
                .on_hover_text(format!("Ctrl+{key:?}"))
                .clicked();
            clicked
                || (key == Key::S || !is_typing)
                    && ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, key))
        };
        let outcome: Option<Result<()>> = match [
            asked("Save", Key::S, true),
            asked("Undo", Key::Z, can_undo),
            asked("Redo", Key::Y, can_redo),
        ] {
            [true, ..] => Some(self.document.save()),
            [_, undo, redo] => (undo || redo).then(|| self.document.step(undo)),
        };
        if let Some(outcome) = outcome {
            self.file_error = outcome.err().map(|error| format!("{error:#}"));
        }
        ui.label(self.document.path.display().to_string());
        ui.weak(if self.document.is_saved() { "saved" } else { "not saved" });
        for problem in self.file_error.iter().chain(&self.problem) {
            ui.colored_label(ui.visuals().error_fg_color, problem);
        }
    }

    fn list(&mut self, ui: &mut Ui) {
        let (effects, before) = (&mut self.document.file.effects, self.effect);
        ui.heading("Effects");
        for (index, effect) in effects.iter().enumerate() {
            ui.selectable_value(&mut self.effect, index, &effect.name);
        }
        let mut added = None;
        ui.horizontal(|ui| {
            ui.menu_button("New", |ui| {
                let empty = NamedEffect { name: "empty".into(), emitters: vec![new_emitter()] };
                let mut choices = [empty].into_iter().chain(presets().effects);
                added = choices
                    .by_ref()
                    .filter(|it| ui.button(format!("From {}", it.name)).clicked())
                    .last();
            });
            if ui.button("Copy").clicked() {
                added = effects.get(self.effect).cloned();
            }
            if ui.button("Delete").clicked() && self.effect < effects.len() {
                effects.remove(self.effect);
            }
        });
        if let Some(mut effect) = added {
            // Levels name an effect, so each has a name of its own.
            let stem = effect.name.clone();
            let mut names = (1..)
                .map(|count| if count == 1 { stem.clone() } else { format!("{stem} {count}") });
            effect.name = names
                .find(|name| effects.iter().all(|other| other.name != *name))
                .unwrap_or(stem.clone());
            self.effect = effects.len();
            effects.push(effect);
        }
        if self.effect != before {
            self.emitter = 0;
            self.transport.seek(0.0);
        }

        let Some(effect) = effects.get_mut(self.effect) else { return };
        let label = ui.label("Effect's name");
        ui.add(TextEdit::singleline(&mut effect.name)).labelled_by(label.id);
        ui.separator();
        ui.heading("Emitters");
        for (index, emitter) in effect.emitters.iter_mut().enumerate() {
            ui.horizontal(|ui| {
                modules::switch(ui, emitter, jogak_render_vk::particles::Module::Emitter, "");
                ui.selectable_value(&mut self.emitter, index, egui::RichText::new(&emitter.name));
            });
        }
        ui.horizontal(|ui| {
            if ui.button("Add").clicked() {
                self.emitter = effect.emitters.len();
                effect.emitters.push(new_emitter());
            }
            if ui.button("Remove").clicked() && self.emitter < effect.emitters.len() {
                effect.emitters.remove(self.emitter);
            }
        });
    }
}

fn new_emitter() -> Emitter {
    Emitter {
        name: "emitter".into(),
        rate: 40.0,
        duration: 2.0,
        velocity: glam::Vec3::Y * 1.5,
        spread: 0.5,
        ..Emitter::default()
    }
}
