//! Flags, text and identifiers.

use egui::{Key, ScrollArea, TextEdit, Ui};
use jogak_reflect::{Scalar, Value};

use crate::place::Place;
use crate::rows::Rows;
use crate::schema::Form;

impl Rows<'_, '_> {
    pub(crate) fn scalar(&self, place: &Place) -> Option<Scalar> {
        if let Some(&Form::Scalar(scalar)) = self.form(place) { Some(scalar) } else { None }
    }

    pub(crate) fn leaf(&mut self, ui: &mut Ui, value: &Value, place: &Place) {
        match value {
            Value::Bool(flag) => {
                let tick = ui.add(egui::Checkbox::without_text(&mut { *flag }));
                place.name("", &tick);
                if tick.changed() {
                    self.edits.set(place, (!flag).into());
                }
            }
            Value::String(text) if self.scalar(place) == Some(Scalar::Char) => {
                self.parsed(ui, text, place, |text| text.parse::<char>().ok().map(Into::into));
            }
            Value::String(text) => {
                if let Some(typed) = text_field(ui, text, place, true, |_| true) {
                    self.edits.stream(place, typed.into());
                }
            }
            Value::AssetPath(path) => self.reference(ui, value, path, place, |text| {
                Some(Value::AssetPath(text.trim().into()))
            }),
            Value::Guid(guid) => self.reference(ui, value, &guid.to_string(), place, |text| {
                text.trim().parse().ok().map(Value::Guid)
            }),
            Value::ObjectId(id) => self.reference(ui, value, &id.to_string(), place, |text| {
                text.trim().parse().ok().map(Value::ObjectId)
            }),
            number => self.number(ui, number, place),
        }
    }

    /// A field that is set when it is left, if `parse` takes its text.
    pub(crate) fn parsed(
        &mut self,
        ui: &mut Ui,
        text: &str,
        place: &Place,
        parse: impl Fn(&str) -> Option<Value>,
    ) {
        let typed = text_field(ui, text, place, false, |text| parse(text).is_some());
        typed.and_then(|text| parse(&text)).into_iter().for_each(|it| self.edits.set(place, it));
    }

    fn reference(
        &mut self,
        ui: &mut Ui,
        value: &Value,
        text: &str,
        place: &Place,
        parse: fn(&str) -> Option<Value>,
    ) {
        if let Some(choices) = &mut self.choices {
            let menu = ui.menu_button("…", |ui| {
                let (mut all, mut chosen) = (choices(&place.path, value), None);
                let height = ui.spacing().interact_size.y;
                ScrollArea::vertical().max_height(300.0).show_rows(
                    ui,
                    height,
                    all.len(),
                    |ui, rows| {
                        for index in rows {
                            let (label, choice) = &all[index];
                            if ui.selectable_label(choice == value, label).clicked()
                                && choice != value
                            {
                                chosen = Some(index);
                            }
                        }
                    },
                );
                chosen.map(|index| all.swap_remove(index).1)
            });
            place.name("pick", &menu.response);
            menu.inner.flatten().into_iter().for_each(|chosen| self.edits.set(place, chosen));
        }
        self.parsed(ui, text, place, parse);
    }
}

/// Returns new text: at each keystroke if `is_live`, or else when the field is left other than by
/// Escape. While it has the keyboard it shows what was typed, however far `text` lags behind.
fn text_field(
    ui: &mut Ui,
    text: &str,
    place: &Place,
    is_live: bool,
    is_valid: impl Fn(&str) -> bool,
) -> Option<String> {
    let id = place.own_id("text");
    let is_held = ui.memory(|memory| memory.has_focus(id) || memory.had_focus_last_frame(id));
    let draft = ui.data_mut(|data| data.remove_temp::<String>(id)).filter(|_| is_held);
    let mut is_drafted = draft.is_some();
    let mut shown = draft.unwrap_or_else(|| text.into());

    let colour = (!is_valid(&shown)).then(|| ui.visuals().error_fg_color);
    let field = match shown.contains('\n') {
        true => TextEdit::multiline(&mut shown).desired_rows(2),
        false => TextEdit::singleline(&mut shown),
    };
    let response = ui.add(field.id(id).text_color_opt(colour).desired_width(f32::INFINITY));
    place.name("", &response);
    is_drafted |= response.changed();

    let is_left = !ui.memory(|memory| memory.has_focus(id));
    if is_drafted && !is_left {
        ui.data_mut(|data| data.insert_temp(id, shown.clone()));
    }
    let is_new = match is_live {
        true => response.changed(),
        false => {
            is_drafted && is_left && shown != text && !ui.input(|it| it.key_pressed(Key::Escape))
        }
    };
    is_new.then_some(shown)
}
