//! Showing a file's value to serde a part at a time, so that it is never in memory whole.

use std::cell::RefCell;

use serde::ser::{Error as _, Serialize, Serializer};

use super::input::Input;
use super::plan::{is_newtype, is_tuple};
use super::schema::{Definition, Id, Schema};

/// The next value of an input that has been checked. It reads as its `Value` would in text.
pub(super) struct Unread<'a, 'b> {
    pub(super) input: &'a RefCell<Input<'b>>,
    pub(super) schema: &'a Schema,
    pub(super) id: Id,
}

impl Serialize for Unread<'_, '_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let part = |id| Self { id, ..*self };
        match self.schema.definition(self.id) {
            &Definition::List(item) => {
                let len = self.input.borrow_mut().varint().map_err(S::Error::custom)?;
                out.collect_seq((0..len).map(|_| part(item)))
            }
            &Definition::Array(item, len @ 1..) => out.collect_seq((0..len).map(|_| part(item))),
            Definition::Struct { fields, open: false, .. } if is_newtype(fields) => {
                part(fields[0].1).serialize(out)
            }
            Definition::Struct { fields, open: false, .. }
                if !fields.is_empty() && !is_tuple(fields) =>
            {
                out.collect_map(fields.iter().map(|(name, id)| (&**name, part(*id))))
            }
            _ => {
                let mut input = self.input.borrow_mut();
                let memory = input.memory_left;
                let value = input.value(self.schema, self.id, 0).map_err(S::Error::custom)?;
                input.memory_left = memory;
                value.serialize(out)
            }
        }
    }
}
