//! Runs [`Program`]s.

use std::ops::Range;

use hashbrown::HashMap;
use jogak_reflect::{
    AssetPath, ListShape, MAX_DEPTH, MapShape, Name, ObjectId, Reflect, Type, UnknownFields, Value,
};

use super::paths::PathTable;
use super::program::{Link, MAX_LEAD, Op, OpKind, Program, address};
use super::{HEADER_LEN, copy, deeper, put_text, put_varint, schema, seal};
use crate::Error;

/// Replaces `buffer` with a file whose data `write` supplies, as a value of `root`.
pub(crate) fn encode(
    root: &'static Type,
    buffer: &mut Vec<u8>,
    write: impl FnOnce(&mut Encoder) -> Result<(), Error>,
) -> Result<(), Error> {
    let program = Program::of(root);
    let plain_schema = match program.schema.get() {
        Some(bytes) => bytes,
        None => schema::write(root, &[]).map(|bytes| program.schema.get_or_init(|| bytes))?,
    };
    buffer.clear();
    buffer.reserve(HEADER_LEN + plain_schema.len() + 2 * ROOM);
    buffer.extend([0; HEADER_LEN]);
    buffer.extend_from_slice(plain_schema);

    let mut encoder =
        Encoder { out: std::mem::take(buffer), root: Some((root, program)), ..Encoder::default() };
    write(&mut encoder)?;
    let Encoder { mut out, classes, paths, .. } = encoder;
    let mut schema_len = plain_schema.len();
    if !classes.is_empty() {
        // Only the value could tell which types its objects have.
        let schema = schema::write(root, &classes)?;
        let replaced = HEADER_LEN..HEADER_LEN + schema_len;
        schema_len = schema.len();
        out.splice(replaced, schema);
    }
    let data_end = out.len();
    paths.write(&mut out);
    let paths_len = out.len() - data_end;
    seal(&mut out, schema_len, paths_len).map(|()| *buffer = out)
}

#[derive(Default)]
pub(crate) struct Encoder {
    pub(super) out: Vec<u8>,
    root: Option<(&'static Type, &'static Program)>,
    paths: PathTable,
    classes: Vec<(Name, &'static Type)>,
    /// Made when first needed, since seeding a map shows in the time of a small save.
    known_classes: Option<HashMap<usize, (usize, &'static Program)>>,
    unknown_classes: Option<HashMap<Name, usize>>,
}

/// The most bytes that an operation writes through a [`Cursor`] after its lead.
const SHORT: usize = 120;
/// The room that is ensured before each operation: its lead, two tags and a short value.
const ROOM: usize = MAX_LEAD + 8 + SHORT;

/// The end of the output while operations run. It stays in registers, and the output's length
/// catches up only around the operations that are not short.
#[derive(Clone, Copy)]
struct Cursor {
    end: *mut u8,
    /// The last place that has [`ROOM`] after it.
    limit: *mut u8,
}

/// Each method needs room for what it writes.
impl Cursor {
    #[inline(always)]
    unsafe fn byte(&mut self, byte: u8) {
        // SAFETY: there is room.
        unsafe { self.end.write(byte) };
        self.end = self.end.wrapping_add(1);
    }

    /// A varint below 2^14, with no branch on whether it takes one byte or two.
    #[inline(always)]
    unsafe fn short_varint(&mut self, number: usize) {
        let is_long = u8::from(number >= 0x80);
        // SAFETY: there is room.
        unsafe {
            self.end.cast::<[u8; 2]>().write([number as u8 | is_long << 7, (number >> 7) as u8])
        };
        self.end = self.end.wrapping_add(1 + usize::from(is_long));
    }

    /// Takes the next bytes, for the caller to fill.
    #[inline(always)]
    fn claim(&mut self, len: usize) -> *mut u8 {
        let start = self.end;
        self.end = start.wrapping_add(len);
        start
    }
}

fn start_of(value: &dyn Reflect) -> *const u8 {
    (&raw const *value).cast()
}

impl Encoder {
    pub(crate) fn value(&mut self, value: &dyn Reflect, depth: usize) -> Result<(), Error> {
        let program = match (self.root, value.reflect_type()) {
            (Some((root, program)), ty) if std::ptr::eq(root, ty) => program,
            (_, ty) => Program::of(ty),
        };
        // SAFETY: the program is that of the value's type.
        unsafe { self.run(program, start_of(value), depth) }
    }

    /// Writes the content of a boxed trait object.
    pub(crate) fn object(&mut self, object: &dyn Reflect, depth: usize) -> Result<(), Error> {
        let (ty, next) = (object.reflect_type(), self.classes.len());
        if let Some(Value::Object(name, inner)) = object.downcast_ref() {
            let class =
                *self.unknown_classes.get_or_insert_default().entry(name.clone()).or_insert(next);
            self.classes.extend((class == next).then(|| (name.clone(), ty)));
            put_varint(&mut self.out, class);
            return self.tagged(inner, depth);
        }
        let (class, program) =
            *self.known_classes.get_or_insert_default().entry(address(ty)).or_insert_with(|| {
                self.classes.push((ty.qualified_name().clone(), ty));
                (next, Program::of(ty))
            });
        put_varint(&mut self.out, class);
        // SAFETY: the program is that of the object's type.
        unsafe { self.run(program, start_of(object), depth) }
    }

    /// Writes a collection whose length `write_items` returns afterwards.
    pub(crate) fn counted(
        &mut self,
        write_items: impl FnOnce(&mut Self) -> Result<usize, Error>,
    ) -> Result<(), Error> {
        let at = self.out.len();
        self.out.push(0);
        match write_items(self)? {
            small @ ..0x80 => self.out[at] = small as u8,
            count => {
                let mut length = Vec::new();
                put_varint(&mut length, count);
                self.out.splice(at..=at, length);
            }
        }
        Ok(())
    }

    /// Writes bytes that are the encoding of what the schema has at this point.
    pub(crate) fn raw(&mut self, bytes: &[u8]) {
        self.out.extend_from_slice(bytes);
    }

    pub(super) fn path(&mut self, path: &AssetPath) {
        let index = self.paths.index(path);
        put_varint(&mut self.out, index);
    }

    pub(super) fn object_id(&mut self, id: ObjectId) {
        put_varint(&mut self.out, id.offset.wrapping_add(1) as usize);
        put_varint(&mut self.out, id.generation as usize);
    }

    #[inline(always)]
    fn cursor(&mut self) -> Cursor {
        self.out.reserve(ROOM);
        let (start, len) = (self.out.as_mut_ptr(), self.out.len());
        Cursor {
            end: start.wrapping_add(len),
            limit: start.wrapping_add(self.out.capacity() - ROOM),
        }
    }

    /// Takes in what was written through a cursor, which must be the latest.
    #[inline(always)]
    unsafe fn commit(&mut self, cursor: Cursor) {
        // SAFETY: the bytes up to a cursor's end are written, and lie within the capacity.
        unsafe { self.out.set_len(cursor.end.addr() - self.out.as_ptr().addr()) };
    }

    /// # Safety
    ///
    /// `value` is a value of the type that `program` was compiled for. The same goes for every
    /// unsafe method below, with its own operation or shape.
    unsafe fn run(
        &mut self,
        program: &Program,
        value: *const u8,
        depth: usize,
    ) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe { self.run_each(program, (value, 0), 0..1, depth) }.map_err(|(_, error)| error)
    }

    /// Runs a program on values that lie a stride apart. An error comes with the value's index.
    #[inline(never)]
    unsafe fn run_each(
        &mut self,
        program: &Program,
        (first, stride): (*const u8, usize),
        indices: Range<usize>,
        depth: usize,
    ) -> Result<(), (usize, Error)> {
        deeper(depth, program.height).map_err(|error| (0, error))?;
        let mut cursor = self.cursor();
        // SAFETY: each operation was compiled for what lies at its offsets, and has its room.
        unsafe {
            for index in indices {
                let value = first.add(index * stride);
                for op in &program.ops {
                    if cursor.end > cursor.limit {
                        self.commit(cursor);
                        cursor = self.cursor();
                    }
                    if op.lead.len > 0 {
                        copy::bytes(
                            value.add(op.lead.offset),
                            cursor.claim(op.lead.len),
                            op.lead.len,
                        );
                    }
                    let at = value.add(op.offset);
                    if let Some(after) = self.short_op(op, at, depth, cursor) {
                        cursor = after;
                        continue;
                    }
                    self.commit(cursor);
                    if let Err(error) = self.any_op(&op.kind, at, depth + op.levels) {
                        let failed = program.ops.element_offset(op).expect("it is one of them");
                        return Err((index, error.inside(&program.fields[failed])));
                    }
                    cursor = self.cursor();
                }
            }
            self.commit(cursor);
        }
        Ok(())
    }

    /// Writes the usual, short values, and leaves the rest to `any_op` by returning `None`.
    #[inline(always)]
    unsafe fn short_op(
        &mut self,
        op: &Op,
        at: *const u8,
        depth: usize,
        mut out: Cursor,
    ) -> Option<Cursor> {
        let fits = |inner: &Program| depth + op.levels + inner.height <= MAX_DEPTH;
        // SAFETY: see `run`. No arm writes more than two tags and `SHORT` bytes.
        unsafe {
            let string = |text: &str, mut out: Cursor| {
                (text.len() <= SHORT).then(|| {
                    out.byte(text.len() as u8);
                    copy::name(text.as_ptr(), out.claim(text.len()), text.len());
                    out
                })
            };
            let mut path = |path: &AssetPath, mut out: Cursor| {
                let index = Some(self.paths.index(path)).filter(|&index| index < 1 << 14)?;
                out.short_varint(index);
                Some(out)
            };
            match &op.kind {
                &OpKind::Copy(len @ ..=SHORT) => copy::bytes(at, out.claim(len), len),
                OpKind::String => return string(&*at.cast::<String>(), out),
                OpKind::AssetPath => return path(&*at.cast(), out),
                OpKind::OptionalString => {
                    let text = &*at.cast::<Option<String>>();
                    out.byte(text.is_some().into());
                    return text.as_ref().map_or(Some(out), |text| string(text, out));
                }
                OpKind::OptionalAssetPath => {
                    let asset = &*at.cast::<Option<AssetPath>>();
                    out.byte(asset.is_some().into());
                    return asset.as_ref().map_or(Some(out), |asset| path(asset, out));
                }
                OpKind::Option(shape, inner) => {
                    let inside = shape.get(at);
                    out.byte(inside.is_some().into());
                    if let Some(inside) = inside {
                        let span = inner
                            .program()
                            .span
                            .filter(|it| it.len <= SHORT && fits(inner.program()))?;
                        copy::bytes(inside.add(span.offset), out.claim(span.len), span.len);
                    }
                }
                OpKind::Enum(shape, programs) => {
                    let index = shape.active(at);
                    let program = programs.get(index).filter(|_| index < 0x80)?.get()?;
                    let span = program.span.filter(|span| span.len <= SHORT && fits(program))?;
                    out.byte(index as u8);
                    copy::few(at.add(span.offset), out.claim(span.len), span.len);
                }
                OpKind::List(shape, item) if shape.fixed_len().is_none() => {
                    let (item, stride) = (item.program(), shape.item().layout().size());
                    item.span.filter(|span| span.len == stride && fits(item))?;
                    let (first, len) = shape.slice(at).filter(|&(_, len)| len * stride <= SHORT)?;
                    out.byte(len as u8);
                    copy::few(first, out.claim(len * stride), len * stride);
                }
                _ => return None,
            }
        }
        Some(out)
    }

    #[inline(never)]
    unsafe fn any_op(&mut self, kind: &OpKind, at: *const u8, depth: usize) -> Result<(), Error> {
        // SAFETY: see `run`. A copy covers only scalars, never padding.
        unsafe {
            match kind {
                OpKind::Copy(len) => self.raw(std::slice::from_raw_parts(at, *len)),
                OpKind::String => put_text(&mut self.out, &*at.cast::<String>()),
                OpKind::AssetPath => self.path(&*at.cast()),
                OpKind::OptionalString => {
                    if let Some(text) = self.flag((*at.cast::<Option<String>>()).as_ref()) {
                        put_text(&mut self.out, text);
                    }
                }
                OpKind::OptionalAssetPath => {
                    if let Some(path) = self.flag((*at.cast::<Option<AssetPath>>()).as_ref()) {
                        self.path(path);
                    }
                }
                OpKind::Option(shape, inner) => {
                    if let Some(inside) = self.flag(shape.get(at)) {
                        self.run(inner.program(), inside, depth)?;
                    }
                }
                OpKind::Enum(shape, programs) => {
                    let index = shape.active(at);
                    put_varint(&mut self.out, index);
                    let record = shape.variants()[index].record();
                    let compile =
                        || Program::of_variant(record, |field| shape.field_offset(at, field));
                    self.run(programs[index].get_or_init(compile), at, depth)?;
                }
                OpKind::List(shape, item) => self.list(shape, item.program(), at, depth)?,
                OpKind::Filler => self.out.push(0),
                OpKind::ObjectId => self.object_id(*at.cast()),
                OpKind::Dynamic => self.tagged(&*at.cast(), depth)?,
                OpKind::UnknownFields => {
                    self.tagged_fields(&(*at.cast::<UnknownFields>()).0, depth)?
                }
                OpKind::Pointer(shape, inner) => {
                    self.run(
                        inner.program(),
                        shape.get(at).expect("a pointer is never empty"),
                        depth,
                    )?;
                }
                OpKind::Adapter(shape, stored) => {
                    self.run(stored.program(), start_of(&*shape.store(at)?), depth)?;
                }
                OpKind::Map(shape, parts) => self.map(shape, parts, at, depth)?,
                OpKind::Object(shape) => self.object(shape.get(at), depth)?,
            }
        }
        Ok(())
    }

    /// Writes whether an option holds something.
    pub(crate) fn flag<T>(&mut self, option: Option<T>) -> Option<T> {
        self.out.push(option.is_some().into());
        option
    }

    unsafe fn list(
        &mut self,
        shape: &ListShape,
        item: &Program,
        at: *const u8,
        depth: usize,
    ) -> Result<(), Error> {
        const SAMPLE: usize = 256;
        // SAFETY: see `run`. The flat copy fills all the room that is reserved for it.
        unsafe {
            let Some((first, len)) = shape.slice(at) else {
                return self.scattered_list(shape, item, at, depth);
            };
            if shape.fixed_len().is_none() {
                put_varint(&mut self.out, len);
            }
            let (start, stride) = (self.out.len(), shape.item().layout().size());
            let located = |(index, error): (usize, Error)| error.at_index(index);
            if len == 0 {
                return Ok(());
            } else if let Some((runs, width)) = &item.flat {
                deeper(depth, item.height)?;
                copy::reserve(&mut self.out, len * width + ROOM);
                // A gap may be a skipped field, such as an atomic that is in use.
                let (out, is_dense) = (self.out.as_mut_ptr().add(start), *width == stride);
                copy::rows(runs, len, (first, stride), (out, *width), is_dense);
                self.out.set_len(start + len * width);
                return Ok(());
            }
            self.run_each(item, (first, stride), 0..len.min(SAMPLE), depth).map_err(located)?;
            if len > SAMPLE {
                // One guess at the rest saves most of the moves of a growing buffer. The first items
                // may be the largest by far, so it is held to a few times the list's own size.
                let per_item = ((self.out.len() - start) / SAMPLE * 9 / 8).min(4 * stride);
                copy::reserve(&mut self.out, per_item * (len - SAMPLE));
                self.run_each(item, (first, stride), SAMPLE..len, depth).map_err(located)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    unsafe fn scattered_list(
        &mut self,
        shape: &ListShape,
        item: &Program,
        at: *const u8,
        depth: usize,
    ) -> Result<(), Error> {
        // SAFETY: see `run`.
        unsafe {
            let items = shape.items(at);
            put_varint(&mut self.out, items.len());
            items.iter().enumerate().try_for_each(|(index, value)| {
                self.run(item, start_of(value), depth).map_err(|error| error.at_index(index))
            })
        }
    }

    unsafe fn map(
        &mut self,
        shape: &MapShape,
        parts: &[Link; 2],
        at: *const u8,
        depth: usize,
    ) -> Result<(), Error> {
        // SAFETY: see `run`.
        unsafe {
            let entries = shape.entries(at);
            put_varint(&mut self.out, entries.len());
            for (key, value) in entries.iter() {
                self.run(parts[0].program(), start_of(key), depth)?;
                if !shape.is_set() {
                    let written = self.run(parts[1].program(), start_of(value), depth);
                    written.map_err(|error| error.inside(super::key_step(key)))?;
                }
            }
        }
        Ok(())
    }
}
