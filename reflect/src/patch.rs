//! Edits as data.

use std::fmt;

use crate::edit::Editor;
use crate::{Error, Path, Reflect, Registry, Value};

/// Edits that are applied together or not at all. A patch is reflected and implements serde's
/// traits, so it can be saved or sent.
///
/// ```
/// use jogak_reflect::{Patch, prelude::*};
///
/// #[derive(Reflect, Debug, PartialEq)]
/// struct Bag { gold: u32, items: Vec<String> }
///
/// let mut bag = Bag { gold: 30, items: vec![] };
/// let buy = Patch::new().set("gold".parse()?, 5).insert("items[0]".parse()?, "rope");
/// let undo = buy.apply(&mut bag)?;
/// assert_eq!(bag, Bag { gold: 5, items: vec!["rope".into()] });
/// undo.apply(&mut bag)?;
/// assert_eq!(bag, Bag { gold: 30, items: vec![] });
/// # Ok::<(), jogak_reflect::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Reflect)]
pub struct Patch {
    /// In the order in which they are applied.
    pub edits: Vec<Edit>,
}

/// One change to a value.
#[derive(Clone, Debug, PartialEq, Eq, Reflect)]
#[reflect(name = "PatchEdit")]
pub struct Edit {
    /// Where. To insert or remove, the last step is the index, the key or the member of a set.
    pub path: Path,
    /// What.
    pub action: Action,
    /// Writes stored fields as they are: no setter runs, and ranges and read-only marks do not
    /// apply. Inverses and differences are of this kind.
    pub stored: bool,
}

/// What an [`Edit`] does.
#[derive(Clone, Debug, PartialEq, Eq, Reflect)]
#[reflect(name = "PatchAction")]
pub enum Action {
    /// Replaces a value. In a struct it sets the fields that are given, each through its setter.
    Set(Value),
    /// Adds an item to a list or an entry to a map. A set ignores the value.
    Insert(Value),
    /// Takes an item, an entry or a member out.
    Remove,
}

impl Patch {
    /// A patch that changes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether it changes nothing.
    pub fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }

    /// Adds an [`Action::Set`].
    pub fn set(self, path: Path, value: impl Into<Value>) -> Self {
        self.then(path, Action::Set(value.into()))
    }

    /// Adds an [`Action::Insert`].
    pub fn insert(self, path: Path, value: impl Into<Value>) -> Self {
        self.then(path, Action::Insert(value.into()))
    }

    /// Adds an [`Action::Remove`].
    pub fn remove(self, path: Path) -> Self {
        self.then(path, Action::Remove)
    }

    fn then(mut self, path: Path, action: Action) -> Self {
        self.edits.push(Edit { path, action, stored: false });
        self
    }

    /// The patch that turns the stored state of `from` into that of `to`. Items that are
    /// inserted into a list or removed from it become such edits, and indices count in `from`, but that a
    /// run of insertions counts on from its first.
    pub fn diff(from: &dyn Reflect, to: &dyn Reflect) -> Result<Self, Error> {
        if from.reflect_type() != to.reflect_type() {
            return Err(Error::mismatch(from.reflect_type(), to.reflect_type()));
        }
        Ok(Self { edits: crate::diff::between(from, to)? })
    }

    /// The patch that gives `from` the stored state `to`, as [`to_value`](crate::ReflectExt::to_value) returns it.
    pub fn diff_to_value(from: &dyn Reflect, to: &Value) -> Result<Self, Error> {
        Ok(Self { edits: crate::diff::to_value(from, to)? })
    }

    /// The same edits, made through setters and within ranges.
    pub fn through_setters(mut self) -> Self {
        self.edits.iter_mut().for_each(|edit| edit.stored = false);
        self
    }

    /// Applies every edit, and returns the patch that restores the stored state exactly, whatever
    /// the setters did to their structs. On an error the stored state is as it was.
    pub fn apply(&self, target: &mut dyn Reflect) -> Result<Patch, Error> {
        Editor::new(None).apply(&self.edits, target)
    }

    /// Like [`Patch::apply`], finding the types of boxed trait objects in `registry`.
    pub fn apply_with(
        &self,
        target: &mut dyn Reflect,
        registry: &Registry,
    ) -> Result<Patch, Error> {
        Editor::new(Some(registry)).apply(&self.edits, target)
    }
}

impl fmt::Display for Patch {
    /// One edit to a line.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.edits.iter().try_for_each(|Edit { path, action, .. }| match action {
            Action::Set(value) => writeln!(f, "set {path} = {value}"),
            Action::Insert(value) => writeln!(f, "insert {path} = {value}"),
            Action::Remove => writeln!(f, "remove {path}"),
        })
    }
}
