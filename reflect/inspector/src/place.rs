//! Where a part of the value is, and the rules that hold there.

use egui::{Id, Response};
use jogak_reflect::{Name, Path, Range, Value};

use crate::schema::{Field, TypeIndex};

/// Words in a field's or type's name that mark three or four numbers as a colour.
const COLOUR_WORDS: [&str; 8] =
    ["color", "colour", "colors", "colours", "tint", "albedo", "emissive", "palette"];

#[derive(Clone)]
pub(crate) struct Place {
    pub(crate) id: Id,
    pub(crate) path: Path,
    pub(crate) ty: Option<TypeIndex>,
    pub(crate) range: Option<Range>,
    pub(crate) read_only: bool,
    pub(crate) is_colour: bool,
    /// Levels from the root, those without a step of their own included.
    pub(crate) depth: usize,
    /// The options and objects, outermost first, that have this same path.
    wrappers: Vec<Option<Name>>,
}

impl Place {
    pub(crate) fn root(id: Id, ty: Option<TypeIndex>) -> Self {
        let (path, wrappers) = (Path::ROOT, Vec::new());
        Self { id, path, ty, range: None, read_only: false, is_colour: false, depth: 0, wrappers }
    }

    /// An item of a list or an entry of a map.
    pub(crate) fn step(&self, step: Value, ty: Option<TypeIndex>) -> Self {
        let id = match &step {
            Value::String(name) => self.id.with(name),
            Value::Int(index) => self.id.with(index),
            other => self.id.with(other.to_string()),
        };
        let (path, depth) = (self.path.join(step), self.depth + 1);
        Self { id, path, ty, depth, wrappers: Vec::new(), ..*self }
    }

    pub(crate) fn field(&self, name: &Name, field: Option<&Field>) -> Self {
        let is_colour = name.split('_').any(|word| COLOUR_WORDS.contains(&word));
        Self {
            range: field.and_then(|field| field.range).or(self.range),
            read_only: self.read_only || field.is_some_and(|field| field.read_only),
            is_colour: is_colour || self.is_colour && &**name == "0",
            ..self.step(name.into(), field.map(|field| field.ty))
        }
    }

    /// The content of an option, or of an object of the type `class`.
    pub(crate) fn inside(&self, class: Option<&Name>, ty: Option<TypeIndex>) -> Self {
        let mut inner = Self { id: self.id.with(class), ty, depth: self.depth + 1, ..self.clone() };
        inner.wrappers.push(class.cloned());
        inner
    }

    /// An id for state of this place, which no field of that name shares.
    pub(crate) fn own_id(&self, what: &str) -> Id {
        self.id.with(("own", what))
    }

    /// What to set at the path, for this place to hold `value`.
    pub(crate) fn wrap(&self, value: Value) -> Value {
        self.wrappers.iter().rev().fold(value, |value, class| match class {
            Some(class) => Value::Object(class.clone(), value.into()),
            None => Some(value).into(),
        })
    }

    /// Names a widget for screen readers and tests: the path, after `verb` if there is one.
    pub(crate) fn name(&self, verb: &str, response: &Response) {
        response.ctx.accesskit_node_builder(response.id, |node| {
            node.set_label(format!("{verb} {}", self.path).trim());
        });
    }
}

/// Whether a type has a name such as `Color`, `LinearRgba` or `Srgb`.
pub(crate) fn is_colour_type(name: &str) -> bool {
    let name = name.to_lowercase();
    ["color", "colour", "rgb", "rgba"].iter().any(|ending| name.ends_with(ending))
}
