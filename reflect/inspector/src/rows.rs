//! Lays a value out as rows: a label, the widgets that fit beside it, and the parts below.

use egui::collapsing_header::{CollapsingState, paint_default_icon};
use egui::{
    Align, ComboBox, Id, Label, Layout, Response, Sense, Ui, UiBuilder, WidgetInfo, WidgetType,
    vec2,
};
use jogak_reflect::{Name, Value};

use crate::Choices;
use crate::collections::Member;
use crate::edits::Edits;
use crate::node::{Level, Node, Part};
use crate::place::Place;
use crate::schema::{Field, Form, Schema};

/// Each level takes stack, and nobody reads further down.
const DEEPEST: usize = 48;
const INDENT: f32 = 10.0;

pub(crate) struct Rows<'a, 'b> {
    pub(crate) schema: &'a Schema,
    pub(crate) choices: Option<&'a mut Choices<'b>>,
    pub(crate) edits: Edits,
    label_width: f32,
    pub(crate) indent: usize,
}

/// What stands in a row before its value's own widgets.
#[derive(Default)]
pub(crate) struct Head<'a> {
    label: String,
    doc: &'a str,
    /// Set for an item of a list or an entry of a map.
    pub(crate) member: Option<Member<'a>>,
    /// The options and objects that the value is in.
    wrappers: Vec<(Place, Option<&'a Name>)>,
}

impl Head<'_> {
    pub(crate) fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }
}

impl<'a, 'b> Rows<'a, 'b> {
    pub(crate) fn new(ui: &Ui, schema: &'a Schema, choices: Option<&'a mut Choices<'b>>) -> Self {
        let label_width = (ui.available_width() * 0.36).clamp(72.0, 180.0);
        Self { schema, choices, edits: Edits::default(), label_width, indent: 0 }
    }

    pub(crate) fn form(&self, place: &Place) -> Option<&'a Form> {
        self.schema.info(place.ty).map(|info| &info.form)
    }

    pub(crate) fn root(&mut self, ui: &mut Ui, id: Id, node: Node) {
        let place = Place::root(id, Some(0));
        match node.open() {
            Ok(ref level @ Level::Struct(_)) if self.numbers(level, &place).is_none() => {
                self.body(ui, level, &place);
            }
            _ => self.entry(ui, Head::new("Value"), node, place),
        }
    }

    /// Shows a value, which shares its row with the options, boxes and newtypes around it.
    pub(crate) fn entry(&mut self, ui: &mut Ui, head: Head, node: Node, place: Place) {
        let mut head: Head = head;
        let level = match node.open() {
            Ok(level) if place.depth < DEEPEST => level,
            unshown => {
                let why =
                    unshown.map_or_else(|error| error.to_string(), |_| "too deep to show".into());
                self.row(ui, head, &place, None, |_, ui| _ = ui.weak(why));
                return;
            }
        };
        match (&level, self.form(&place)) {
            (Level::Inner(inner), _) => self.entry(ui, head, inner.node(), place),
            (Level::Option(Some(inner)), form) => {
                let ty = if let Some(Form::Option(ty)) = form { Some(*ty) } else { None };
                head.wrappers.push((place.clone(), None));
                self.entry(ui, head, *inner, place.inside(None, ty));
            }
            (Level::Object(name, inner), form) => {
                let class = classes(form).iter().find(|(class, _)| class == *name);
                head.wrappers.push((place.clone(), Some(name)));
                self.entry(ui, head, *inner, place.inside(Some(name), class.map(|class| class.1)));
            }
            (Level::Struct(fields), _) if fields.len() == 1 && &**fields[0].0 == "0" => {
                let (name, inner) = &fields[0];
                let mut inside = place.field(name, self.fields(&level, &place).first());
                inside.is_colour = self.is_colour(&place);
                self.entry(ui, head, inner.node(), inside);
            }
            _ => self.level(ui, head, &level, &place),
        }
    }

    fn level(&mut self, ui: &mut Ui, head: Head, level: &Level, place: &Place) {
        if let Some(numbers) = self.numbers(level, place) {
            self.row(ui, head, place, None, |rows, ui| rows.vector(ui, level, &numbers, place));
            return;
        }
        let open_at_first = match level {
            Level::Struct(fields) => (!fields.is_empty()).then_some(self.indent < 2),
            Level::Variant(_, fields) => (!fields.is_empty()).then_some(self.indent < 4),
            Level::List(items) => (items.len() > 0).then_some(self.indent < 2 && items.len() <= 8),
            Level::Map(entries) => Some(self.indent < 2 && entries.len() <= 8),
            _ => None,
        };
        let is_named = head.wrappers.iter().any(|(_, class)| class.is_some());
        let is_open = self.row(ui, head, place, open_at_first, |rows, ui| match level {
            Level::Leaf(value) => rows.leaf(ui, value, place),
            Level::Option(_) => {
                rows.presence(ui, false, place);
                ui.weak("None");
            }
            Level::Variant(name, _) => rows.variant(ui, name, place),
            Level::List(items) => rows.list_summary(ui, *items, place),
            Level::Map(entries) => _ = ui.weak(count(entries.len(), "entry", "entries")),
            _ => {
                let info = rows.schema.info(place.ty).filter(|_| !is_named);
                let name = egui::RichText::new(info.map_or("", |info| &info.name)).weak();
                ui.add(Label::new(name).truncate().selectable(false));
            }
        });
        if is_open {
            self.indent += 1;
            self.body(ui, level, place);
            self.indent -= 1;
        }
    }

    fn body(&mut self, ui: &mut Ui, level: &Level, place: &Place) {
        match level {
            Level::Struct(parts) | Level::Variant(_, parts) => {
                self.record(ui, parts, self.fields(level, place), place);
            }
            Level::List(items) => self.list(ui, *items, place),
            Level::Map(entries) => self.map(ui, *entries, place),
            _ => {}
        }
    }

    fn record(&mut self, ui: &mut Ui, parts: &[(&Name, Part)], fields: &[Field], place: &Place) {
        for (name, part) in parts {
            let field = fields.iter().find(|field| field.name == **name);
            let label = if parts.len() == 1 && &***name == "0" { "value" } else { name };
            let head = Head { doc: field.map_or("", |it| &it.doc), ..Head::new(sentence(label)) };
            self.entry(ui, head, part.node(), place.field(name, field));
        }
    }

    /// The descriptions of a struct's or variant's fields.
    pub(crate) fn fields(&self, level: &Level, place: &Place) -> &'a [Field] {
        match (level, self.form(place)) {
            (Level::Struct(_), Some(Form::Struct { fields, .. })) => fields,
            (Level::Variant(name, _), Some(Form::Enum(variants))) => {
                variants.iter().find(|it| it.name == **name).map_or(&[], |it| &it.fields)
            }
            _ => &[],
        }
    }

    /// Draws one row, and tells whether what is below it is open. `open_at_first` is `None` if there
    /// is nothing below.
    pub(crate) fn row(
        &mut self,
        ui: &mut Ui,
        head: Head,
        place: &Place,
        open_at_first: Option<bool>,
        widgets: impl FnOnce(&mut Self, &mut Ui),
    ) -> bool {
        let mut fold = open_at_first
            .map(|open| CollapsingState::load_with_default_open(ui.ctx(), fold_id(place), open));
        let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
        let leftwards = Layout::right_to_left(Align::Center);
        let rightwards = Layout::left_to_right(Align::Center);
        let bounds = egui::Rect::from_min_size(ui.cursor().min, size);
        // With an id of its own, a widget keeps its drag or its cursor when rows above it change.
        ui.scope_builder(UiBuilder::new().id(place.id).max_rect(bounds).layout(rightwards), |ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            let label = self.label(ui, &head, place, fold.as_mut());
            ui.with_layout(leftwards, |ui| {
                head.member.iter().for_each(|member| self.member_controls(ui, member, &label));
                ui.with_layout(rightwards, |ui| {
                    for (wrapper, class) in &head.wrappers {
                        ui.add_enabled_ui(!wrapper.read_only, |ui| match class {
                            Some(class) => self.class(ui, class, wrapper),
                            None => self.presence(ui, true, wrapper),
                        });
                    }
                    ui.add_enabled_ui(!place.read_only, |ui| widgets(self, ui));
                });
            });
        });
        fold.is_some_and(|fold| {
            fold.store(ui.ctx());
            fold.is_open()
        })
    }

    fn label(
        &self,
        ui: &mut Ui,
        head: &Head,
        place: &Place,
        fold: Option<&mut CollapsingState>,
    ) -> Response {
        let (height, icon) = (ui.spacing().interact_size.y, ui.spacing().icon_width);
        let (cell, _) = ui.allocate_exact_size(vec2(self.label_width, height), Sense::hover());
        let left = cell.left() + (self.indent as f32 * INDENT).min(self.label_width - 40.0);
        let area = cell.with_min_x(left + icon + 2.0);
        let mut text = ui.new_child(UiBuilder::new().max_rect(area));
        text.add(
            Label::new(&head.label).truncate().show_tooltip_when_elided(false).selectable(false),
        );

        let sense = if fold.is_some() { Sense::click() } else { Sense::CLICK };
        let response = ui.interact(cell, place.own_id("label"), sense);
        let kind = if fold.is_some() { WidgetType::CollapsingHeader } else { WidgetType::Other };
        response.widget_info(|| WidgetInfo::new(kind));
        place.name(if fold.is_some() { "fold" } else { "label" }, &response);
        if let Some(fold) = fold {
            if response.clicked() {
                fold.toggle(ui);
            }
            let centre = egui::pos2(left + icon / 2.0, cell.center().y);
            let arrow = egui::Rect::from_center_size(centre, vec2(icon, icon) * 0.7);
            paint_default_icon(
                ui,
                f32::from(fold.is_open()),
                &response.clone().with_new_rect(arrow),
            );
        }
        response.on_hover_ui(|ui| {
            let info = self.schema.info(place.ty);
            let facts = [
                Some(head.label.clone()),
                info.map(|info| info.name.clone()),
                place.range.map(|range| range.to_string()),
                place.read_only.then(|| "read-only".into()),
            ];
            ui.weak(facts.into_iter().flatten().collect::<Vec<_>>().join(" · "));
            let docs = [head.doc, info.map_or("", |info| &info.doc)];
            docs.iter().find(|doc| !doc.is_empty()).inspect(|doc| _ = ui.label(reflow(doc)));
        })
    }

    /// The tick of an option.
    fn presence(&mut self, ui: &mut Ui, mut is_present: bool, place: &Place) {
        let other = match self.form(place) {
            // Without a type, nothing could be put back.
            Some(Form::Option(_)) if is_present => Some(Value::Option(None)),
            Some(Form::Option(ty)) => self.schema.fresh(*ty, place.range).map(|it| Some(it).into()),
            _ => None,
        };
        let tick = ui.add_enabled(other.is_some(), egui::Checkbox::without_text(&mut is_present));
        place.name("has", &tick);
        other.filter(|_| tick.changed()).into_iter().for_each(|value| self.edits.set(place, value));
    }

    fn variant(&mut self, ui: &mut Ui, current: &Name, place: &Place) {
        let Some(Form::Enum(variants)) = self.form(place) else {
            ui.label(&**current);
            return;
        };
        let options = variants.iter().map(|it| (&*it.name, &*it.doc, it.name == *current));
        let chosen = choose(ui, current, options, place);
        let value =
            chosen.and_then(|index| self.schema.fresh_variant(&variants[index], place.range));
        value.into_iter().for_each(|value| self.edits.set(place, value));
    }

    /// The type of a boxed trait object.
    fn class(&mut self, ui: &mut Ui, current: &Name, place: &Place) {
        let (schema, classes) = (self.schema, classes(self.form(place)));
        let options = classes.iter().map(|(name, ty)| {
            (short(name), schema.info(Some(*ty)).map_or("", |info| &info.doc), name == current)
        });
        if let Some((name, ty)) = choose(ui, short(current), options, place).map(|at| &classes[at])
            && let Some(value) = schema.fresh(*ty, place.range)
        {
            self.edits.set(place, Value::Object(name.clone(), value.into()));
        }
    }
}

pub(crate) fn fold_id(place: &Place) -> Id {
    place.own_id("fold")
}

fn classes(form: Option<&Form>) -> &[(Name, usize)] {
    if let Some(Form::Object(classes)) = form { classes } else { &[] }
}

fn short(qualified: &str) -> &str {
    qualified.rsplit("::").next().unwrap_or(qualified)
}

/// A menu of labels, each with its tooltip and whether it is the present one. Returns a new choice.
fn choose<'a>(
    ui: &mut Ui,
    current: &str,
    options: impl Iterator<Item = (&'a str, &'a str, bool)>,
    place: &Place,
) -> Option<usize> {
    let mut chosen = None;
    let menu = ComboBox::from_id_salt(place.id).selected_text(current).truncate();
    let menu = menu.width(ui.available_width().min(140.0)).show_ui(ui, |ui| {
        for (index, (label, doc, is_current)) in options.enumerate() {
            let option = ui.selectable_label(is_current, label);
            if option.clicked() && !is_current {
                chosen = Some(index);
            }
            if !doc.is_empty() {
                option.on_hover_text(reflow(doc));
            }
        }
    });
    place.name("choose", &menu.response);
    chosen
}

pub(crate) fn count(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// `max_speed` as `Max speed`.
fn sentence(name: &str) -> String {
    let mut letters =
        name.trim_start_matches('_').chars().map(|it| if it == '_' { ' ' } else { it });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A doc comment with its paragraphs on one line each.
fn reflow(doc: &str) -> String {
    doc.split("\n\n").map(|it| it.replace('\n', " ")).collect::<Vec<_>>().join("\n")
}
