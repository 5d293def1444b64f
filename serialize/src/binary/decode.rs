//! Runs [`Plan`]s.
//!
//! Every unsafe function here takes an address with room for the type that its program or shape was
//! made for. On success a whole value lies there, and on failure nothing that needs dropping.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::rc::Rc;
use std::sync::Arc;

use jogak_reflect::raw::{Allocation, Buffer};
use jogak_reflect::{
    AssetPath, Converter, ListShape, MapShape, ObjectShape, Reflect, Report, Type, Value, Wrapper,
};

use super::dynamic::{no_such_class, no_such_variant};
use super::input::Input;
use super::plan::{Items, Link, Op, OpKind, Plan, Program};
use super::program::Span;
use super::schema::{Definition, Id};
use super::{copy, deeper, open};
use crate::{Error, Loader};

pub(crate) fn decode<T: Reflect>(file: &[u8], loader: &Loader) -> Result<(T, Report), Error> {
    let mut value = MaybeUninit::<T>::uninit();
    // SAFETY: there is room for a `T`, and success fills it.
    unsafe {
        let report = decode_at(T::type_info(), value.as_mut_ptr().cast(), file, loader)?;
        Ok((value.assume_init(), report))
    }
}

pub(crate) fn decode_boxed(
    ty: &'static Type,
    file: &[u8],
    loader: &Loader,
) -> Result<(Box<dyn Reflect>, Report), Error> {
    let memory = Allocation::new(ty.layout());
    // SAFETY: there is room for the type, and success fills it.
    unsafe {
        decode_at(ty, memory.start(), file, loader).map(|report| (memory.into_box(ty), report))
    }
}

unsafe fn decode_at(
    ty: &'static Type,
    at: *mut u8,
    file: &[u8],
    loader: &Loader,
) -> Result<Report, Error> {
    let sections = open(file, &loader.limits)?;
    let session = Session::new(Plan::of_root(ty, sections.schema, &loader.limits)?);
    let mut decoder = Decoder {
        input: Input::of_data(&sections, &loader.limits)?,
        converter: Converter {
            registry: loader.registry,
            drop_unknown_fields: true,
            ..Converter::default()
        },
        classes: Vec::new(),
    };
    // SAFETY: the plan is this type's.
    unsafe {
        decoder.run(&session, &session.plan.programs[0], at, 0)?;
        decoder
            .input
            .finish()
            .inspect_err(|_| ty.drop_fn().into_iter().for_each(|drop| drop(at)))?;
    }
    let mut report = decoder.converter.report;
    let classes = decoder.classes.iter().flatten().map(|(_, session)| &**session);
    classes.chain([&session]).for_each(|session| session.report(&mut report));
    Ok(report)
}

/// A plan in use by one load.
struct Session {
    plan: Arc<Plan>,
    /// How often each note was met.
    counts: Vec<Cell<usize>>,
}

impl Session {
    fn new(plan: Arc<Plan>) -> Self {
        Self { counts: vec![Cell::new(0); plan.notes.len()], plan }
    }

    fn report(&self, report: &mut Report) {
        for (notes, count) in
            self.plan.notes.iter().zip(&self.counts).filter(|(_, it)| it.get() > 0)
        {
            notes.iter().for_each(|(kind, name)| report.add(*kind, name, count.get()));
        }
    }
}

struct Decoder<'a, 'r> {
    input: Input<'a>,
    converter: Converter<'r>,
    /// The known types of boxed objects, as they are met.
    classes: Vec<Option<(&'static Type, Rc<Session>)>>,
}

impl Decoder<'_, '_> {
    #[inline(never)]
    unsafe fn run(
        &mut self,
        session: &Session,
        program: &Program,
        value: *mut u8,
        depth: usize,
    ) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe { self.run_inline(session, program, value, depth) }
    }

    #[inline(always)]
    unsafe fn run_inline(
        &mut self,
        session: &Session,
        program: &Program,
        value: *mut u8,
        depth: usize,
    ) -> Result<(), Error> {
        for op in &program.ops {
            // SAFETY: the operation was planned for what belongs at its offset.
            unsafe {
                if let Err(error) = self.op(session, op, value.add(op.offset), depth) {
                    return Err(unwind(program, op, value, error));
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    unsafe fn nested(
        &mut self,
        session: &Session,
        link: Link,
        at: *mut u8,
        depth: usize,
    ) -> Result<(), Error> {
        let program = &session.plan.programs[link];
        // SAFETY: the caller's promise.
        unsafe {
            let Some(Span { offset, len }) = program.span else {
                return self.run(session, program, at, deeper(depth, 1)?);
            };
            self.input.take(len).map(|bytes| copy::few(bytes.as_ptr(), at.add(offset), len))
        }
    }

    #[inline(always)]
    unsafe fn op(
        &mut self,
        session: &Session,
        op: &Op,
        at: *mut u8,
        depth: usize,
    ) -> Result<(), Error> {
        // SAFETY: each arm writes the type that the planner chose it for. Copies fill only numbers
        // and GUIDs, for which any bytes are valid.
        unsafe {
            match &op.kind {
                OpKind::Copy(len) => copy::bytes(self.input.take(*len)?.as_ptr(), at, *len),
                OpKind::Skip(len) => drop(self.input.take(*len)?),
                OpKind::Bool => at.cast::<bool>().write(self.input.flag()?),
                OpKind::String => at.cast::<String>().write(self.input.string()?),
                OpKind::AssetPath => at.cast::<AssetPath>().write(self.input.path()?.clone()),
                OpKind::OptionalString => {
                    let text = if self.input.flag()? { Some(self.input.string()?) } else { None };
                    at.cast::<Option<String>>().write(text);
                }
                OpKind::OptionalAssetPath => {
                    let path =
                        if self.input.flag()? { Some(self.input.path()?.clone()) } else { None };
                    at.cast::<Option<AssetPath>>().write(path);
                }
                OpKind::Option(shape, inner) => match self.input.flag()? {
                    true => return self.wrap(session, shape, *inner, at, depth),
                    false => shape.wrap(None, at),
                },
                OpKind::List(shape, items) => return self.list(session, shape, items, at, depth),
                OpKind::Enum(variants) => {
                    match variants.get(self.input.varint()?).ok_or_else(no_such_variant)? {
                        &Ok((variant, fields)) => {
                            return Allocation::scratch(
                                variant.payload(),
                                #[inline(always)]
                                |payload| {
                                    self.nested(session, fields, payload, depth)
                                        .map(|()| variant.assemble(payload, at))
                                },
                            );
                        }
                        Err(removed) => return Err(removed.clone().into()),
                    }
                }
                OpKind::Defaults(defaults) => defaults.write(at)?,
                OpKind::Note(index) => session.counts[*index].update(|count| count + 1),
                rare => return self.rare_op(session, rare, at, depth),
            }
        }
        Ok(())
    }

    /// Apart, so that the loop over the common operations stays small.
    #[inline(never)]
    unsafe fn rare_op(
        &mut self,
        session: &Session,
        kind: &OpKind,
        at: *mut u8,
        depth: usize,
    ) -> Result<(), Error> {
        // SAFETY: as in `op`. A hook is planned only after its value is whole.
        unsafe {
            match *kind {
                OpKind::Discard(id) => self.input.skip(&session.plan.schema, id, depth),
                OpKind::Scalar { from, to } => Ok(to.write(&self.input.scalar(from)?, true, at)?),
                OpKind::Wrap(shape, inner) => {
                    self.input.charge(1, shape.inner().layout().size())?;
                    self.wrap(session, shape, inner, at, depth)
                }
                OpKind::Adapter(shape, stored) => {
                    Allocation::scratch(shape.stored().layout(), |scratch| {
                        self.nested(session, stored, scratch, depth)?;
                        Ok(shape.load(scratch, at)?)
                    })
                }
                OpKind::Map(shape, key, value) => self.map(session, shape, (key, value), at, depth),
                OpKind::Object(shape) => {
                    Ok(shape.put(self.object(session, shape, deeper(depth, 1)?)?, at)?)
                }
                OpKind::AfterLoad(ty) => Ok(ty.after_load(at)?),
                OpKind::Open(fields, ..) if self.input.take_zero() => {
                    self.nested(session, fields, at, depth)
                }
                OpKind::Open(_, id, ty) | OpKind::Convert(id, ty) => {
                    self.convert(session, id, ty, at, depth)
                }
                OpKind::Fail(ref error) => Err(error.clone().into()),
                _ => unreachable!("`op` handles the others"),
            }
        }
    }

    #[inline(always)]
    unsafe fn wrap(
        &mut self,
        session: &Session,
        shape: &Wrapper,
        inner: Link,
        at: *mut u8,
        depth: usize,
    ) -> Result<(), Error> {
        // SAFETY: the link is that of the inner type, whose value then moves.
        Allocation::scratch(shape.inner().layout(), |scratch| unsafe {
            self.nested(session, inner, scratch, depth).map(|()| shape.wrap(Some(scratch), at))
        })
    }

    #[inline(always)]
    unsafe fn list(
        &mut self,
        session: &Session,
        shape: &ListShape,
        items: &Items,
        at: *mut u8,
        depth: usize,
    ) -> Result<(), Error> {
        let len = items.fixed_len.map_or_else(|| self.input.varint(), Ok)?;
        self.input.expect(len, items.least_bytes)?;
        let program = &session.plan.programs[items.program];
        // SAFETY: the buffer has room for `len` items, and the program is theirs.
        unsafe {
            let Some((runs, width)) = &program.flat else {
                let buffer = self.items(session, program, shape.item(), len, deeper(depth, 1)?)?;
                return Ok(shape.collect(buffer, at)?);
            };
            // Lent to no call, this buffer stays in registers.
            let mut buffer = self.buffer(shape.item(), len)?;
            let rows = self.input.take(len.saturating_mul(*width))?;
            let stride = shape.item().layout().size();
            copy::rows(runs, len, (rows.as_ptr(), *width), (buffer.end(), stride), true);
            buffer.advance(len);
            Ok(shape.collect(buffer, at)?)
        }
    }

    #[inline(never)]
    unsafe fn items(
        &mut self,
        session: &Session,
        program: &Program,
        item: &'static Type,
        len: usize,
        depth: usize,
    ) -> Result<Buffer, Error> {
        let mut buffer = self.buffer(item, len)?;
        for index in 0..len {
            // SAFETY: as in `list`.
            unsafe {
                self.run_inline(session, program, buffer.end(), depth)
                    .map_err(|error| error.at_index(index))?;
                buffer.advance(1);
            }
        }
        Ok(buffer)
    }

    #[inline(always)]
    fn buffer(&mut self, item: &'static Type, len: usize) -> Result<Buffer, Error> {
        self.input.charge(len, item.layout().size())?;
        let buffer = Buffer::with_capacity(item, len);
        copy::prepare(buffer.end(), len * item.layout().size());
        Ok(buffer)
    }

    #[inline(never)]
    unsafe fn map(
        &mut self,
        session: &Session,
        shape: &MapShape,
        (key, value): (Link, Option<Link>),
        at: *mut u8,
        depth: usize,
    ) -> Result<(), Error> {
        let len = self.input.count(1 + usize::from(value.is_some()))?;
        let (mut keys, mut values) =
            (self.buffer(shape.key(), len)?, self.buffer(shape.value(), len)?);
        // The table that is built from the buffers, with its empty places.
        self.input
            .charge(len, 2 * (shape.key().layout().size() + shape.value().layout().size()))?;
        // SAFETY: each buffer has room for `len` items of its link's type.
        unsafe {
            for _ in 0..len {
                let key_at = keys.end();
                self.nested(session, key, key_at, depth)?;
                keys.advance(1);
                if let Some(value) = value {
                    let loaded = self.nested(session, value, values.end(), depth);
                    loaded.map_err(|error| {
                        error.inside(super::key_step(shape.key().value_at(key_at)))
                    })?;
                    values.advance(1);
                }
            }
            Ok(shape.collect(keys, values, at)?)
        }
    }

    #[inline(never)]
    fn object(
        &mut self,
        session: &Session,
        shape: &ObjectShape,
        depth: usize,
    ) -> Result<Box<dyn Reflect>, Error> {
        let (schema, class) = (&session.plan.schema, self.input.varint()?);
        let (name, id) = schema.classes.get(class).ok_or_else(no_such_class)?;
        self.classes.resize(schema.classes.len(), None);
        let (ty, session) = match self.classes[class].clone() {
            Some(known) => known,
            None => match self.converter.object_type(shape, name)? {
                Some(ty) => {
                    let session = Session::new(Plan::of_class(ty, *id, schema));
                    self.input.charge(session.plan.weight, 1)?;
                    self.classes[class].insert((ty, session.into())).clone()
                }
                None => {
                    return Ok(Box::new(Value::Object(
                        name.clone(),
                        self.input.value(schema, *id, depth)?.into(),
                    )));
                }
            },
        };
        self.input.charge(1, ty.layout().size())?;
        let memory = Allocation::new(ty.layout());
        // SAFETY: the plan is this type's, and success fills the memory.
        unsafe {
            self.run(&session, &session.plan.programs[0], memory.start(), depth)
                .map(|()| memory.into_box(ty))
        }
    }

    #[inline(never)]
    unsafe fn convert(
        &mut self,
        session: &Session,
        id: Id,
        ty: &'static Type,
        at: *mut u8,
        depth: usize,
    ) -> Result<(), Error> {
        let value = self.input.value(&session.plan.schema, id, depth)?;
        // Tagged values may have come from text, where every float is a double.
        self.converter.exact = !matches!(session.plan.schema.definition(id), Definition::Dynamic);
        if let jogak_reflect::Shape::Dynamic = ty.shape() {
            // SAFETY: only `Value` has this shape.
            unsafe { at.cast::<Value>().write(value) };
            return Ok(());
        }
        self.converter.memory_left = Some(self.input.memory_left);
        // SAFETY: the caller's promise.
        let converted = unsafe { self.converter.convert_at(ty, &value, at) };
        self.input.memory_left = self.converter.memory_left.unwrap_or_default();
        converted.map_err(|error| self.input.charge(1, 1).err().unwrap_or_else(|| error.into()))
    }
}

/// Drops what the operations before `failed` built, each value as a whole where it became one.
#[cold]
unsafe fn unwind(program: &Program, failed: &Op, value: *mut u8, error: Error) -> Error {
    let done = program.ops.element_offset(failed).expect("it is one of them");
    let mut rest = &program.built[..];
    while let Some((built, before)) = rest.split_last() {
        rest = before;
        if built.ops_done <= done {
            // SAFETY: the value is whole, and its parts are skipped.
            unsafe { (built.drop)(value.add(built.offset)) };
            rest = &before[..before.len() - built.parts];
        }
    }
    error.inside(&program.fields[done])
}
