//! Building values whose types are known only at run time.
//!
//! Whatever was built before an error is dropped. After a panic it may leak, but is never
//! dropped twice.

use std::alloc::{self, Layout};
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ptr::{self, NonNull};

use crate::defaults::Defaults;
use crate::error::deeper;
use crate::{
    Error, ErrorKind, Field, Name, Record, Reflect, Shape, Type, UnknownFields, Value, Variant,
};

/// Uninitialised memory, which is freed without being looked at.
pub struct Allocation(NonNull<u8>, Layout);

impl Allocation {
    /// Allocates, unless the size is zero.
    #[inline]
    pub fn new(layout: Layout) -> Self {
        let start = match layout.size() {
            0 => ptr::without_provenance_mut(layout.align()),
            // SAFETY: the size is not zero.
            _ => unsafe { alloc::alloc(layout) },
        };
        Self(NonNull::new(start).unwrap_or_else(|| alloc::handle_alloc_error(layout)), layout)
    }

    /// Lends uninitialised memory, from the stack if the layout is small.
    #[inline(always)]
    pub fn scratch<R>(layout: Layout, work: impl FnOnce(*mut u8) -> R) -> R {
        let mut stack = MaybeUninit::<[u128; 16]>::uninit();
        let fits = layout.size() <= size_of_val(&stack) && layout.align() <= align_of_val(&stack);
        let heap = (!fits).then(|| Self::new(layout));
        work(heap.as_ref().map_or(stack.as_mut_ptr().cast(), Self::start))
    }

    /// The first byte.
    #[inline]
    pub fn start(&self) -> *mut u8 {
        self.0.as_ptr()
    }

    /// Boxes the value that was built here.
    ///
    /// # Safety
    ///
    /// The allocation has `ty`'s layout and holds a value of it.
    pub unsafe fn into_box(self, ty: &Type) -> Box<dyn Reflect> {
        // SAFETY: the caller's promise.
        unsafe { Box::from_raw((ty.as_dyn)(ManuallyDrop::new(self).start())) }
    }

    /// Takes over a box, whose value the caller must then move out.
    fn of_box(value: Box<dyn Reflect>) -> Self {
        let layout = Layout::for_value(&*value);
        Self(NonNull::from(Box::leak(value)).cast(), layout)
    }
}

impl Drop for Allocation {
    #[inline]
    fn drop(&mut self) {
        if self.1.size() > 0 {
            // SAFETY: it was allocated with this layout.
            unsafe { alloc::dealloc(self.start(), self.1) };
        }
    }
}

/// A `Vec` whose item type is known at run time.
pub struct Buffer {
    item: &'static Type,
    memory: Allocation,
    len: usize,
    capacity: usize,
}

impl Buffer {
    /// An empty buffer.
    ///
    /// # Panics
    ///
    /// Like `Vec`, if the capacity passes `isize::MAX` bytes.
    #[inline]
    pub fn with_capacity(item: &'static Type, capacity: usize) -> Self {
        let size = item.layout().size().saturating_mul(capacity);
        let layout = Layout::from_size_align(size, item.layout().align());
        Self { item, memory: Allocation::new(layout.expect("capacity overflow")), len: 0, capacity }
    }

    /// Where the next item goes.
    #[inline]
    pub fn end(&self) -> *mut u8 {
        self.memory.start().wrapping_add(self.len * self.item.layout().size())
    }

    /// Takes in items that were written from [`Buffer::end`] on.
    ///
    /// # Safety
    ///
    /// They are valid, and within the capacity.
    #[inline]
    pub unsafe fn advance(&mut self, count: usize) {
        self.len += count;
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn push<E>(
        &mut self,
        fill: impl FnOnce(Slot) -> Result<Filled, E>,
    ) -> Result<(), E> {
        if self.len == self.capacity {
            let mut larger = Self::with_capacity(self.item, (self.capacity * 2).max(4));
            // SAFETY: the items move to a buffer with room for them, and leave this one.
            unsafe {
                self.memory.start().copy_to_nonoverlapping(larger.end(), self.memory.1.size())
            };
            larger.len = std::mem::take(&mut self.len);
            *self = larger;
        }
        fill(Slot { ty: self.item, at: self.end() })?.keep();
        self.len += 1;
        Ok(())
    }

    /// The parts of a `Vec`: start, length and capacity.
    #[inline]
    pub(crate) fn into_parts(self) -> (*mut u8, usize, usize) {
        let buffer = ManuallyDrop::new(self);
        (buffer.memory.start(), buffer.len, buffer.capacity)
    }

    pub(crate) fn into_vec<T: 'static>(self) -> Vec<T> {
        assert!(self.item.is::<T>());
        let (start, len, capacity) = self.into_parts();
        // SAFETY: the type is checked, and the memory is laid out as a `Vec`'s.
        unsafe { Vec::from_raw_parts(start.cast(), len, capacity) }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let Some(drop) = self.item.drop else { return };
        for index in 0..self.len {
            // SAFETY: the first `len` items are valid.
            unsafe { drop(self.memory.start().add(index * self.item.layout().size())) };
        }
    }
}

/// Room for one value. Each way of filling it panics on a type of another shape.
pub(crate) struct Slot {
    pub(crate) ty: &'static Type,
    at: *mut u8,
}

/// A filled [`Slot`]. A function that is given a slot returns that very slot.
///
/// It drops the value unless the slot's owner [keeps](Filled::keep) it: a serde format may still
/// fail after a value is whole, at a closing bracket for example.
#[must_use]
pub(crate) struct Filled(Slot);

impl Filled {
    #[inline]
    pub(crate) fn keep(self) {
        std::mem::forget(self);
    }
}

impl Drop for Filled {
    fn drop(&mut self) {
        if let Some(drop) = self.0.ty.drop {
            // SAFETY: the slot holds a value that nothing else owns.
            unsafe { drop(self.0.at) };
        }
    }
}

pub(crate) fn boxed<E>(
    ty: &'static Type,
    fill: impl FnOnce(Slot) -> Result<Filled, E>,
) -> Result<Box<dyn Reflect>, E> {
    let memory = Allocation::new(ty.layout());
    fill(Slot { ty, at: memory.start() })?.keep();
    // SAFETY: the slot was filled.
    Ok(unsafe { memory.into_box(ty) })
}

impl Slot {
    /// # Safety
    ///
    /// `at` has room for a value of `ty` for as long as the slot lives.
    pub(crate) unsafe fn new(ty: &'static Type, at: *mut u8) -> Self {
        Self { ty, at }
    }

    #[inline]
    pub(crate) fn scalar(self, value: &Value, exact: bool) -> Result<Filled, Error> {
        let Shape::Scalar(scalar) = self.ty.shape() else { unreachable!() };
        // SAFETY: the slot is of this scalar's type.
        unsafe { scalar.write(value, exact, self.at) }.map(|()| Filled(self))
    }

    /// Moves in a value of the slot's own type.
    #[inline]
    pub(crate) fn put<T: 'static>(self, value: T) -> Filled {
        assert!(self.ty.is::<T>());
        // SAFETY: the type is checked.
        unsafe { self.at.cast::<T>().write(value) };
        Filled(self)
    }

    pub(crate) fn none(self) -> Filled {
        let Shape::Option(option) = self.ty.shape() else { unreachable!() };
        // SAFETY: the slot is this option's.
        unsafe { option.wrap(None, self.at) };
        Filled(self)
    }

    /// Fills an option, a pointer, an adapter or an object with what it holds.
    pub(crate) fn wrap(self, inner: Box<dyn Reflect>) -> Result<Filled, Error> {
        let inner_type = (*inner).reflect_type();
        // SAFETY: the slot is of each shape, the inner type is checked, and its value moves out.
        unsafe {
            match self.ty.shape() {
                Shape::Option(wrapper) | Shape::Pointer(wrapper) if wrapper.inner == inner_type => {
                    wrapper.wrap(Some(Allocation::of_box(inner).start()), self.at);
                }
                Shape::Adapter(adapter) if adapter.stored() == inner_type => {
                    adapter.load(Allocation::of_box(inner).start(), self.at)?;
                }
                Shape::Object(object) => object.put(inner, self.at)?,
                _ => unreachable!(),
            }
        }
        self.loaded()
    }

    pub(crate) fn list(self, items: Buffer) -> Result<Filled, Error> {
        let Shape::List(list) = self.ty.shape() else { unreachable!() };
        assert_eq!(list.item, items.item);
        // SAFETY: the slot is this list's, and the item type is checked.
        unsafe { list.collect(items, self.at) }.map(|()| Filled(self))
    }

    pub(crate) fn map(self, keys: Buffer, values: Buffer) -> Result<Filled, Error> {
        let Shape::Map(map) = self.ty.shape() else { unreachable!() };
        // SAFETY: the slot is this map's, and `Buffer::into_vec` checks the types.
        unsafe { map.collect(keys, values, self.at) }.map(|()| Filled(self))
    }

    /// Starts on a struct, or on a variant of an enum.
    #[inline]
    pub(crate) fn record(self, variant: Option<usize>) -> Unfinished {
        let (record, variant) = match (self.ty.shape(), variant) {
            (Shape::Struct(record), None) => (record, None),
            (Shape::Enum(shape), Some(index)) => {
                let variant = &shape.variants()[index];
                (variant.record(), Some((variant, Allocation::new(variant.payload()))))
            }
            _ => unreachable!(),
        };
        Unfinished { slot: self, record, variant, given: Given::default(), unknown: Vec::new() }
    }

    /// The type's `Default`, or else a value made of the defaults of its parts.
    pub(crate) fn default(self, depth: usize) -> Result<Filled, Error> {
        if let Some(make) = self.ty.default {
            make(self.at);
            return Ok(Filled(self));
        }
        let depth = deeper(depth)?;
        let inner = match self.ty.shape() {
            Shape::Struct(_) => return self.record(None).finish(depth),
            Shape::List(list) => {
                let len = list.fixed_len.unwrap_or(0);
                let mut items = Buffer::with_capacity(list.item, len);
                (0..len).try_for_each(|_| items.push(|slot| slot.default(depth)))?;
                return self.list(items);
            }
            Shape::Pointer(pointer) => pointer.inner,
            Shape::Adapter(adapter) if !adapter.stored().is::<Value>() => adapter.stored(),
            _ => return Err(ErrorKind::NoDefault(self.ty.to_string()).into()),
        };
        self.wrap(boxed(inner, |slot| slot.default(depth))?)
    }

    /// Runs the hooks of a value that has just become whole, inner bases first.
    fn loaded(self) -> Result<Filled, Error> {
        let filled = Filled(self);
        // SAFETY: the slot is filled.
        unsafe { run_hooks(filled.0.ty, filled.0.at) }.map(|()| filled)
    }
}

/// # Safety
///
/// `at` is a value of `ty` that nothing else borrows.
pub(crate) unsafe fn run_hooks(ty: &Type, at: *mut u8) -> Result<(), Error> {
    let bases = if let Shape::Struct(record) = ty.shape() { record.bases() } else { &[] };
    if bases.is_empty() && !ty.has_after_load() {
        return Ok(());
    }
    let mut owners = bases.iter().rev().copied().chain([(0, ty)]);
    // SAFETY: each base lies at its offset within the value.
    owners.try_for_each(|(offset, ty)| unsafe { ty.after_load(at.add(offset)) })
}

/// A set of field indices, which allocates only for those past the 64th.
#[derive(Default)]
struct Given {
    count: usize,
    early: u64,
    late: Vec<usize>,
}

impl Given {
    #[inline]
    fn has(&self, index: usize) -> bool {
        if index < 64 { self.early >> index & 1 == 1 } else { self.late.contains(&index) }
    }

    #[inline]
    fn add(&mut self, index: usize) {
        self.count += 1;
        if index < 64 { self.early |= 1 << index } else { self.late.push(index) }
    }
}

/// A struct or variant whose fields arrive in any order.
pub(crate) struct Unfinished {
    slot: Slot,
    pub(crate) record: &'static Record,
    variant: Option<(&'static Variant, Allocation)>,
    given: Given,
    pub(crate) unknown: Vec<(Name, Value)>,
}

impl Unfinished {
    #[inline]
    fn start(&self) -> *mut u8 {
        self.variant.as_ref().map_or(self.slot.at, |(_, payload)| payload.start())
    }

    pub(crate) fn ty(&self) -> &'static Type {
        self.slot.ty
    }

    pub(crate) fn is_variant(&self) -> bool {
        self.variant.is_some()
    }

    /// The name of a field in reports.
    pub(crate) fn label(&self, field: &str) -> String {
        match &self.variant {
            Some((variant, _)) => format!("{}::{}.{field}", self.slot.ty, variant.name()),
            None => format!("{}.{field}", self.slot.ty),
        }
    }

    #[inline]
    pub(crate) fn check_vacant(&self, index: usize) -> Result<(), Error> {
        match self.given.has(index) {
            true => Err(Error::duplicate_field(self.record.fields()[index].name())),
            false => Ok(()),
        }
    }

    /// Fills a field that is [vacant](Self::check_vacant).
    #[inline]
    pub(crate) fn field<E>(
        &mut self,
        index: usize,
        fill: impl FnOnce(Slot) -> Result<Filled, E>,
    ) -> Result<(), E> {
        assert!(!self.given.has(index));
        let field = &self.record.fields()[index];
        let slot = Slot { ty: field.ty(), at: self.start().wrapping_add(field.offset()) };
        fill(slot)?.keep();
        self.given.add(index);
        Ok(())
    }

    pub(crate) fn given(&self, index: usize) -> &dyn Reflect {
        assert!(self.given.has(index));
        let field = &self.record.fields()[index];
        // SAFETY: the field is filled.
        unsafe { field.ty().value_at(self.start().add(field.offset())) }
    }

    #[inline]
    pub(crate) fn is_whole(&self) -> bool {
        self.given.count == self.record.fields().len()
    }

    /// The index of the field that data in order has next, if that is vacant and has this name.
    #[inline]
    pub(crate) fn next_if_named(&self, name: &str) -> Option<usize> {
        let index = self.given.count;
        let next = self.record.fields().get(index)?.name();
        // Names are too short to be worth a call to `memcmp`.
        let is_named =
            next.len() == name.len() && next.bytes().zip(name.bytes()).all(|(a, b)| a == b);
        (is_named && !self.given.has(index)).then_some(index)
    }

    pub(crate) fn missing(&self) -> impl Iterator<Item = &'static Field> {
        let fields = self.record.fields().iter().enumerate();
        fields.filter_map(|(index, field)| (!self.given.has(index)).then_some(field))
    }

    /// Gives the other fields their defaults, and runs the hooks.
    pub(crate) fn finish(mut self, depth: usize) -> Result<Filled, Error> {
        let owner = self.variant.is_none().then_some(self.slot.ty);
        // SAFETY: the defaults fill just the members that were not given, which makes the record
        // whole. From then on the value, and not `self`, owns the fields.
        unsafe {
            if !self.is_whole() || !self.record.hidden.is_empty() {
                Defaults::new(self.record, owner, |index| self.given.has(index))
                    .write_at_depth(self.start(), depth)?;
            }
            self.given = Given::default();
            if let Some(offset) = self.record.unknown_fields_offset() {
                let kept = &mut *self.start().add(offset).cast::<UnknownFields>();
                kept.0 = std::mem::take(&mut self.unknown);
            }
            if let Some((variant, payload)) = &self.variant {
                variant.assemble(payload.start(), self.slot.at);
            }
        }
        Slot { ..self.slot }.loaded()
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        if self.given.count == 0 {
            return;
        }
        for (index, field) in self.record.fields().iter().enumerate() {
            if let Some(drop) = field.member.drop.filter(|_| self.given.has(index)) {
                // SAFETY: the field was given, and the record never became whole.
                unsafe { drop(self.start().add(field.offset())) };
            }
        }
    }
}
