//! Hashes that are the same in every build.

use crate::{Record, Shape, Type};

/// 32-bit FNV-1a, which files store beside each name.
pub fn name_hash(name: &str) -> u32 {
    name.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

impl Type {
    /// A hash of the names, order and types of everything stored in this type, at any depth.
    /// Modules, attributes, skipped fields and the compiler's layout are not part of it.
    pub fn structural_hash(&'static self) -> u64 {
        Walk::hash(self, false)
    }

    /// The [structural hash](Self::structural_hash) together with sizes, alignments, the offsets
    /// in structs, and skipped fields: what two builds must agree on to share a value in memory.
    pub fn layout_hash(&'static self) -> u64 {
        Walk::hash(self, true)
    }
}

/// 64-bit FNV-1a over the types in the order of discovery. Each refers to others by that order,
/// which makes recursion finite.
struct Walk {
    hash: u64,
    found: Vec<&'static Type>,
    with_layout: bool,
}

impl Walk {
    fn hash(root: &'static Type, with_layout: bool) -> u64 {
        let mut walk = Self { hash: 0xcbf2_9ce4_8422_2325, found: vec![root], with_layout };
        let mut next = 0;
        while let Some(&ty) = walk.found.get(next) {
            walk.describe(ty);
            next += 1;
        }
        walk.hash
    }

    fn bytes(&mut self, bytes: &[u8]) {
        let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        self.hash = bytes.iter().fold(self.hash, step);
    }

    fn number(&mut self, number: usize) {
        self.bytes(&(number as u64).to_le_bytes());
    }

    fn text(&mut self, text: &str) {
        self.number(text.len());
        self.bytes(text.as_bytes());
    }

    fn refer(&mut self, ty: &'static Type) {
        let index = self.found.iter().position(|&found| found == ty).unwrap_or(self.found.len());
        if index == self.found.len() {
            self.found.push(ty);
        }
        self.number(index);
    }

    fn describe(&mut self, ty: &'static Type) {
        self.text(ty.name());
        if self.with_layout {
            self.number(ty.layout().size());
            self.number(ty.layout().align());
        }
        let (tag, parts) = match ty.shape() {
            Shape::Struct(record) => {
                self.record(record);
                ("struct", vec![])
            }
            Shape::Enum(shape) => {
                self.number(shape.variants().len());
                for variant in shape.variants() {
                    self.text(variant.name());
                    self.record(variant.record());
                }
                ("enum", vec![])
            }
            Shape::Option(wrapper) | Shape::Pointer(wrapper) => ("wrapper", vec![wrapper.inner()]),
            Shape::List(list) => ("list", vec![list.item()]),
            Shape::Map(map) => ("map", vec![map.key(), map.value()]),
            Shape::Adapter(adapter) => ("adapter", vec![adapter.stored()]),
            Shape::Scalar(_) | Shape::Object(_) | Shape::Dynamic => ("leaf", vec![]),
        };
        self.text(tag);
        parts.into_iter().for_each(|part| self.refer(part));
    }

    fn record(&mut self, record: &Record) {
        self.number(record.fields().len());
        for field in record.fields() {
            self.text(field.name());
            self.refer(field.ty());
        }
        if self.with_layout {
            for member in record.members() {
                self.number(member.offset);
                self.number(member.size);
                self.text(member.type_name);
            }
        }
    }
}
