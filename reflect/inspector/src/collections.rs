//! Lists, maps and sets. They are shown a page at a time, so their length costs nothing.

use std::ops::Range;

use egui::collapsing_header::CollapsingState;
use egui::{Button, DragValue, Response, Ui};
use jogak_reflect::{Action, Value};

use crate::node::{Entries, Items, Node};
use crate::place::Place;
use crate::rows::{Head, Rows, count, fold_id};
use crate::schema::{Form, TypeIndex};

const PAGE: usize = 32;
/// A live map of more entries is shown in its own order, since sorting it would take too long.
const MOST_SORTED: usize = 1024;

/// An item or an entry that can be taken out.
pub(crate) struct Member<'a> {
    place: Place,
    /// For an item that can be copied and moved: its list, and where it is in that.
    list: Option<(&'a Place, Items<'a>, usize)>,
}

impl Rows<'_, '_> {
    /// The type of a list's items, and whether its length can change.
    fn list_form(&self, place: &Place) -> (Option<TypeIndex>, bool) {
        match self.form(place) {
            Some(&Form::List { item, fixed_len }) => (Some(item), fixed_len.is_none()),
            // Of an unknown type, it may be an array.
            _ => (None, false),
        }
    }

    pub(crate) fn list_summary(&mut self, ui: &mut Ui, items: Items, place: &Place) {
        ui.weak(count(items.len(), "item", "items"));
        let (Some(item), true) = self.list_form(place) else { return };
        let add = ui.small_button("+").on_hover_text("Add an item");
        place.name("add to", &add);
        if add.clicked()
            && let Some(value) = self.schema.fresh(item, place.range)
        {
            self.edits.push("Add", &place.step(items.len().into(), None), Action::Insert(value));
            // Show where it arrives.
            let mut fold = CollapsingState::load_with_default_open(ui.ctx(), fold_id(place), true);
            fold.set_open(true);
            fold.store(ui.ctx());
            ui.data_mut(|data| data.insert_temp(page_id(place), items.len()));
        }
    }

    pub(crate) fn list(&mut self, ui: &mut Ui, items: Items, place: &Place) {
        let (item, can_grow) = self.list_form(place);
        for index in self.page(ui, items.len(), place) {
            let Some(node) = items.get(index) else { break };
            let (mut head, inner) = (Head::new(index.to_string()), place.step(index.into(), item));
            let list = (!self.schema.has_getters()).then_some((place, items, index));
            head.member = can_grow.then(|| Member { place: inner.clone(), list });
            self.entry(ui, head, node, inner);
        }
    }

    pub(crate) fn map(&mut self, ui: &mut Ui, entries: Entries, place: &Place) {
        let types = match self.form(place) {
            Some(&Form::Map { key, value }) => Some((key, value)),
            _ => None,
        };
        let page = self.page(ui, entries.len(), place);
        let shown = match entries {
            Entries::Live { .. } if entries.len() <= MOST_SORTED => {
                entries.range(0, MOST_SORTED).map(|mut all| {
                    all.sort_unstable_by(|a, b| a.0.cmp(&b.0));
                    all.drain(page).collect()
                })
            }
            _ => entries.range(page.start, page.len()),
        };
        for (key, node) in
            shown.inspect_err(|error| _ = ui.weak(error.to_string())).unwrap_or_default()
        {
            let mut head = Head::new(match &key {
                Value::Variant(name, fields) if **fields == Value::UNIT => name.to_string(),
                other => other.as_str().map_or_else(|| other.to_string(), Into::into),
            });
            let inner = place.step(key, types.map(|(_, value)| value));
            head.member = types.map(|_| Member { place: inner.clone(), list: None });
            match entries.is_set() {
                true => _ = self.row(ui, head, &inner, None, |_, _| {}),
                false => self.entry(ui, head, node, inner),
            }
        }
        if let Some((key, value)) = types.filter(|_| !place.read_only) {
            self.new_entry(ui, entries, key, value, place);
        }
    }

    /// A key that is drafted with the usual widgets, and a button that adds it.
    fn new_entry(
        &mut self,
        ui: &mut Ui,
        entries: Entries,
        key: usize,
        value: usize,
        place: &Place,
    ) {
        let id = place.own_id("new key");
        let draft = ui.data(|data| data.get_temp::<Value>(id));
        let Some(mut draft) = draft.or_else(|| self.schema.whole(key, None, &mut Vec::new()))
        else {
            return;
        };
        // The draft has a path of its own only so that its widgets have names.
        let mut drafted = Place::root(id, Some(key));
        drafted.path = place.path.join("new_key");
        let real = std::mem::take(&mut self.edits);
        self.entry(ui, Head::new("New key"), Node::Copied(&draft), drafted);
        let mut patch = std::mem::replace(&mut self.edits, real).patch;
        patch.edits.iter_mut().for_each(|edit| _ = edit.path.0.drain(..=place.path.0.len()));
        if !patch.is_empty() && patch.apply(&mut draft).is_ok() {
            ui.data_mut(|data| data.insert_temp(id, draft.clone()));
        }

        self.row(ui, Head::default(), &Place::root(id.with("add"), None), None, |rows, ui| {
            let add = ui.add_enabled(!entries.contains(&draft), Button::new("Add").small());
            let add = add.on_disabled_hover_text("This key is there already");
            place.name("add to", &add);
            if add.clicked()
                && let Some(value) = rows.schema.fresh(value, place.range)
            {
                rows.edits.push("Add", &place.step(draft, None), Action::Insert(value));
            }
        });
    }

    /// The button that removes a member, and the menu on its label.
    pub(crate) fn member_controls(&mut self, ui: &mut Ui, member: &Member, label: &Response) {
        if member.place.read_only {
            return;
        }
        let remove = ui.small_button("×").on_hover_text("Remove");
        member.place.name("remove", &remove);
        if remove.clicked() {
            self.edits.push("Remove", &member.place, Action::Remove);
        }
        let Some((list, items, index)) = member.list else { return };
        label.context_menu(|ui| {
            let actions = [
                ("Duplicate", Some(index + 1), false),
                ("Move up", index.checked_sub(1), true),
                ("Move down", Some(index + 1).filter(|&next| next < items.len()), true),
            ];
            for (words, target, moves) in actions {
                if ui.add_enabled(target.is_some(), Button::new(words)).clicked()
                    && let Some((target, Ok(copy))) =
                        target.zip(items.get(index).map(|it| it.copy(0)))
                {
                    if moves {
                        self.edits.push("Remove", &member.place, Action::Remove);
                    }
                    let verb = if moves { "Move to" } else { "Add" };
                    self.edits.push(verb, &list.step(target.into(), None), Action::Insert(copy));
                }
            }
        });
    }

    /// The positions to show, below a row that turns the pages if there are several.
    fn page(&mut self, ui: &mut Ui, len: usize, place: &Place) -> Range<usize> {
        if len <= PAGE {
            return 0..len;
        }
        let id = page_id(place);
        let last = len - 1;
        let stored = ui.data(|data| data.get_temp::<usize>(id)).unwrap_or(0).min(last);
        let mut wanted = stored;
        self.row(ui, Head::new("Go to"), &Place::root(id, None), None, |_, ui| {
            let back = ui.add_enabled(wanted >= PAGE, Button::new("‹"));
            let index =
                ui.add(DragValue::new(&mut wanted).range(0..=last).speed(len as f64 / 1000.0));
            let on = ui.add_enabled(wanted / PAGE < last / PAGE, Button::new("›"));
            place.name("previous page of", &back);
            place.name("go to in", &index);
            place.name("next page of", &on);
            if back.clicked() || on.clicked() {
                wanted = if on.clicked() { wanted / PAGE + 1 } else { wanted / PAGE - 1 } * PAGE;
            }
        });
        if wanted != stored {
            ui.data_mut(|data| data.insert_temp(id, wanted));
        }
        let start = wanted / PAGE * PAGE;
        start..len.min(start + PAGE)
    }
}

/// Where the position that is to be shown is kept.
fn page_id(place: &Place) -> egui::Id {
    place.own_id("page")
}
