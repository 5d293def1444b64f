//! The selected actor's components.

use egui::collapsing_header::CollapsingState;
use egui::{Align, Id, Layout, ScrollArea, Ui, WidgetInfo, WidgetType};
use jogak_engine::{Command, Guid};
use jogak_inspector::{Edited, Inspector, Schema};
use jogak_reflect::Value;

use super::{Desk, GATHERED};
use crate::messages::Inspected;
use crate::{Action, Request};

const HELP: &str = "Click an actor in the scene or in the outliner.\n\n\
    Drag to orbit, with the right button to look around, and with the middle one to pan. \
    The wheel zooms, W A S D Q E fly, and F looks at the selection.\n\n\
    A blue outline in the scene is a collector. Click its dot to see what it gathers.";
const MAX_CHOICES: usize = 1000;

pub(super) fn show(ui: &mut Ui, desk: Desk) {
    ui.strong("Inspector");
    let selected = &desk.shown.selected;
    ScrollArea::both().auto_shrink(false).show(ui, |ui| {
        let Some(actor) = selected.actor else {
            ui.add(egui::Label::new(HELP).wrap());
            return;
        };
        for component in &selected.components {
            if component.name == "Info" {
                fields(ui, actor, component, desk);
                continue;
            }
            ui.separator();
            CollapsingState::load_with_default_open(ui.ctx(), Id::new(&component.name), true)
                .show_header(ui, |ui| header(ui, actor, component, desk))
                .body_unindented(|ui| fields(ui, actor, component, desk));
        }
        ui.separator();
        ui.menu_button("Add component", |ui| {
            ScrollArea::vertical().max_height(400.0).show(ui, |ui| add_menu(ui, actor, desk));
        });
    });
}

fn header(ui: &mut Ui, actor: Guid, Inspected { name, schema, .. }: &Inspected, desk: Desk) {
    if name == "Transform" {
        ui.strong(name);
        return;
    }
    let edit =
        |verb, command| desk.send(Request::Act(Action::edit(format!("{verb} {name}"), command)));
    let mut disabled = desk.shown.selected.disabled.clone();
    let mut is_on = !disabled.contains(name);
    let tick = ui.checkbox(&mut is_on, egui::RichText::new(name).strong());
    if tick.changed() {
        disabled.retain(|other| other != name);
        disabled.extend((!is_on).then(|| name.clone()));
        let command = Command::set(actor, "Info", "disabled", disabled);
        command.into_iter().for_each(|it| edit(if is_on { "Enable" } else { "Disable" }, it));
    }
    match schema {
        Some(schema) if !schema.doc().is_empty() => _ = tick.on_hover_text(schema.doc()),
        Some(_) => {}
        None => {
            _ = ui
                .weak("plain data")
                .on_hover_text("Its type is not loaded. It is kept and saved as it is.")
        }
    }
    if let Some(count) = desk.shown.selected.gathered.filter(|_| name == "Collector") {
        ui.colored_label(GATHERED, format!("gathers {count}"));
    }
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.add_space(ui.spacing().scroll.bar_width);
        let button = ui.small_button("🗑").on_hover_text("Remove");
        button.widget_info(|| {
            WidgetInfo::labeled(WidgetType::Button, true, format!("Remove {name}"))
        });
        if button.clicked() {
            edit("Remove", Command::RemoveComponent { actor, component: name.clone() });
        }
    });
}

fn fields(ui: &mut Ui, actor: Guid, Inspected { name, schema, value }: &Inspected, desk: Desk) {
    let choices = |_: &_, value: &Value| match value {
        Value::AssetPath(_) => {
            let paths = desk.shown.assets.iter().take(MAX_CHOICES);
            paths.map(|path| (path.to_string(), Value::AssetPath(path.clone()))).collect()
        }
        // The outliner's search narrows these.
        _ => desk
            .shown
            .outline
            .rows
            .iter()
            .map(|it| (it.name.clone(), Value::Guid(it.guid)))
            .collect(),
    };
    let inspector = Inspector::new(Id::new((actor, name))).choices(choices);
    let edited = inspector.show_value(ui, schema.as_ref().unwrap_or(&Schema::default()), value);
    if let Some(Edited { patch, label, continues }) = edited {
        let command = Command::Patch { actor, component: name.clone(), patch };
        desk.send(Request::Act(Action::Edit { label, command, continues }));
    }
}

fn add_menu(ui: &mut Ui, actor: Guid, desk: Desk) {
    let present = &desk.shown.selected.components;
    for addable in desk.shown.components.iter() {
        let (name, doc) = (addable.schema.name(), addable.schema.doc());
        if present.iter().all(|it| it.name != name) && ui.button(name).on_hover_text(doc).clicked()
        {
            let command = Command::AddComponent { actor, component: addable.default.clone() };
            desk.send(Request::Act(Action::edit(format!("Add {name}"), command)));
        }
    }
}
