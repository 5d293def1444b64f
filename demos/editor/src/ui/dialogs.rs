//! The questions that must be answered before anything else.

use std::path::Path;

use egui::{Context, Id, Key, Modal, TextEdit, Ui};

use super::{Desk, Interface};
use crate::{Next, Request};

/// Returns the answer that was clicked.
fn ask(
    context: &Context,
    title: &str,
    answers: &[&'static str],
    body: impl FnOnce(&mut Ui),
) -> &'static str {
    let modal = Modal::new(Id::new(title)).show(context, |ui| {
        ui.set_width(380.0);
        ui.heading(title);
        body(ui);
        ui.add_space(8.0);
        ui.horizontal(|ui| answers.iter().filter(|&&it| ui.button(it).clicked()).last()).inner
    });
    let otherwise = if modal.should_close() { "Cancel" } else { "" };
    modal.inner.copied().unwrap_or(otherwise)
}

/// Why a file's name is asked for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Prompt {
    Open,
    SaveAs,
}

impl Interface {
    pub(super) fn ask_for_file(&mut self, prompt: Prompt, Desk { shown, .. }: Desk) {
        let file = shown.file.as_ref().unwrap_or(&shown.suggested_file);
        self.prompt = Some((prompt, file.display().to_string()));
    }

    pub(super) fn dialogs(&mut self, context: &Context, desk: Desk) {
        let say = |text: &'static str| move |ui: &mut Ui| _ = ui.label(text);
        if let Some((prompt, name)) = self.prompt.take() {
            self.prompt = ask_name(context, desk, prompt, name).map(|name| (prompt, name));
        } else if desk.shown.closing.is_some() {
            let text = say("The level has changed since it was saved.");
            let answer = ask(context, "Save it first?", &["Save", "Don't save", "Cancel"], text);
            match (answer, &desk.shown.file) {
                ("Save", Some(file)) => desk.send(Request::Save(file.clone())),
                ("Save", None) => self.ask_for_file(Prompt::SaveAs, desk),
                ("", _) => {}
                _ => desk.send(Request::Discard(answer != "Cancel")),
            }
        } else if desk.shown.recoverable {
            let text = say("An editor ended with unsaved work on this level.");
            match ask(context, "Recover it?", &["Recover", "Discard"], text) {
                "Recover" => desk.send(Request::Recover(true)),
                "Discard" => desk.send(Request::Recover(false)),
                _ => {}
            }
        }
    }
}

/// Returns the name while it is still being typed.
fn ask_name(context: &Context, desk: Desk, prompt: Prompt, mut name: String) -> Option<String> {
    let file = |name: &str| match Path::new(name.trim()) {
        path if path.extension().is_none() => path.with_extension("json5"),
        path => path.into(),
    };
    let replaces = file(&name).exists() && desk.shown.file != Some(file(&name));
    let (title, yes, hint) = match prompt {
        Prompt::Open => ("Open a level", "Open", "A .json5, .jogak, .gltf, .glb or .t3d file"),
        Prompt::SaveAs if replaces => ("Save as", "Replace", "This file exists"),
        Prompt::SaveAs => ("Save as", "Save", "A .json5 file is text, and a .jogak file is binary"),
    };
    let answer = ask(context, title, &[yes, "Cancel"], |ui| {
        let label = ui.label(hint);
        let field = ui.add(TextEdit::singleline(&mut name).desired_width(f32::INFINITY));
        if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        field.labelled_by(label.id);
    });
    let enters = answer.is_empty() && context.input(|input| input.key_pressed(Key::Enter));
    if answer == yes || enters && yes != "Replace" {
        desk.send(match prompt {
            Prompt::Open => Request::Close(Next::Open(file(&name))),
            Prompt::SaveAs => Request::Save(file(&name)),
        });
        return None;
    }
    answer.is_empty().then_some(name)
}
