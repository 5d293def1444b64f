//! Gathers a frame's edits, and tells which of them are one gesture.

use egui::{Context, Id};
use jogak_reflect::{Action, Edit, Patch, Value};

use crate::place::Place;

/// What the user did in one frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edited {
    /// Relative to the inspected value. It goes through setters, which may refuse it.
    pub patch: Patch,
    /// Words for an undo menu, such as `Set position.x`.
    pub label: String,
    /// Whether this goes on with the drag or the typing of this inspector's last patch. If so, fold
    /// it into that step of undo, as `UndoStack::amend` does.
    pub continues: bool,
}

#[derive(Default)]
pub(crate) struct Edits {
    pub(crate) patch: Patch,
    label: String,
    /// The place of an edit that may be one of many in a gesture.
    stream: Option<Id>,
}

/// A gesture lasts while the button stays down, or the same widget keeps the keyboard.
#[derive(Clone, Copy)]
struct Gesture {
    place: Id,
    focus: Option<Id>,
}

impl Edits {
    /// A whole edit, as from a click.
    pub(crate) fn set(&mut self, place: &Place, value: Value) {
        self.push("Set", place, Action::Set(place.wrap(value)));
    }

    /// A part of a drag or of typing.
    pub(crate) fn stream(&mut self, place: &Place, value: Value) {
        self.set(place, value);
        self.stream = Some(place.id);
    }

    pub(crate) fn push(&mut self, verb: &str, place: &Place, action: Action) {
        if place.read_only {
            return;
        }
        // A field that loses the keyboard to a click on "remove" is set while its index still holds.
        let at = if let Action::Set(_) = action { 0 } else { self.patch.edits.len() };
        self.patch.edits.insert(at, Edit { path: place.path.clone(), action, stored: false });
        self.label = format!("{verb} {}", place.path).trim_end().into();
    }

    pub(crate) fn finish(self, context: &Context, inspector: Id) -> Option<Edited> {
        let key = Place::root(inspector, None).own_id("gesture");
        let (pressed, down) = context.input(|it| (it.pointer.any_pressed(), it.pointer.any_down()));
        let focus = context.memory(|memory| memory.focused());
        let mut gesture = context.data(|data| data.get_temp::<Gesture>(key)).filter(|_| !pressed);

        let stream = self.stream.filter(|_| self.patch.edits.len() == 1);
        let continues = gesture.is_some_and(|gesture| Some(gesture.place) == stream);
        if !self.patch.is_empty() {
            gesture = stream.map(|place| Gesture { place, focus });
        }
        context.data_mut(|data| match gesture {
            Some(gesture) if down || focus.is_some() && focus == gesture.focus => {
                data.insert_temp(key, gesture);
            }
            _ => data.remove::<Gesture>(key),
        });
        let Self { patch, label, .. } = self;
        (!patch.is_empty()).then_some(Edited { patch, label, continues })
    }
}
