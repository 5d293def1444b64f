#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod collections;
mod edits;
mod leaves;
mod node;
mod numbers;
mod place;
mod rows;
mod schema;
mod vectors;

use egui::{Id, Ui};
use jogak_reflect::{Error, Path, Reflect, Registry, Type, Value};
pub use {egui, jogak_reflect};

pub use edits::Edited;
use edits::Edits;
use node::Node;
use rows::Rows;
pub use schema::Schema;

type Choices<'a> = dyn FnMut(&Path, &Value) -> Vec<(String, Value)> + 'a;

/// Widgets for one value. Make one each frame; what is open or half typed is kept by egui.
#[must_use = "call `show` or `show_value`"]
pub struct Inspector<'a> {
    id: Id,
    registry: Option<&'a Registry>,
    choices: Option<Box<Choices<'a>>>,
}

impl<'a> Inspector<'a> {
    /// `id` is unique to what is inspected, such as `Id::new((actor, component))`, so that an edit
    /// in progress never passes to another object.
    pub fn new(id: impl Into<Id>) -> Self {
        Self { id: id.into(), registry: None, choices: None }
    }

    /// Where [`show`](Self::show) finds the types that a boxed trait object may take; by default
    /// [`Registry::global`].
    pub fn registry(self, registry: &'a Registry) -> Self {
        Self { registry: Some(registry), ..self }
    }

    /// Puts a menu beside each `AssetPath`, `Guid` and `ObjectId`. While one is open, `choices` is
    /// given the path and the present value, and returns the menu's labels and values.
    pub fn choices(self, choices: impl FnMut(&Path, &Value) -> Vec<(String, Value)> + 'a) -> Self {
        Self { choices: Some(Box::new(choices)), ..self }
    }

    /// Shows a live value, and returns what the user did to it in this frame. Only the parts that
    /// are shown are read.
    #[must_use = "the value is not changed until the patch is applied"]
    pub fn show(self, ui: &mut Ui, value: &dyn Reflect) -> Option<Edited> {
        let (ty, registry) =
            (value.reflect_type(), self.registry.unwrap_or_else(|| Registry::global()));
        // By address, since a reloaded library's type may keep its `TypeId`.
        let address = |ty: &Type| std::ptr::from_ref(ty).addr();
        let types = registry.types();
        let key = Id::new(("schema", address(ty), types.size_hint().0, types.last().map(address)));
        let schema = ui.data(|data| data.get_temp(key)).unwrap_or_else(|| {
            let schema = Schema::new(ty, registry);
            ui.data_mut(|data| data.insert_temp(key, schema.clone()));
            schema
        });
        self.run(ui, &schema, Node::Live(value))
    }

    /// Shows a [`snapshot`], which may lag some frames behind the patches. Parts that `schema` does
    /// not describe are shown by their own shape.
    #[must_use = "the value is not changed until the patch is applied"]
    pub fn show_value(self, ui: &mut Ui, schema: &Schema, value: &Value) -> Option<Edited> {
        self.run(ui, schema, Node::Copied(value))
    }

    fn run(mut self, ui: &mut Ui, schema: &Schema, node: Node) -> Option<Edited> {
        let mut rows = Rows::new(ui, schema, self.choices.as_deref_mut());
        ui.vertical(|ui| rows.root(ui, self.id, node));
        Edits::finish(rows.edits, ui.ctx(), self.id)
    }
}

/// A copy of a value as editors show it. Unlike `to_value`, it reads through getters.
pub fn snapshot(value: &dyn Reflect) -> Result<Value, Error> {
    Node::Live(value).copy(0)
}
