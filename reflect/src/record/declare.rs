//! The builders that the derive's output calls.
#![allow(missing_docs, reason = "they are reachable only through `__private`")]

use std::iter;
use std::marker::PhantomData;
use std::ops::{RangeFrom, RangeInclusive, RangeToInclusive};
use std::sync::OnceLock;

use super::flatten::NamedFields;
use super::{Field, Member, Range, Record, UnknownFields};
use crate::error::Outcome;
use crate::info::{dropper, leak, maker};
use crate::{Reflect, Shape, Type};

#[diagnostic::on_unimplemented(message = "write a range of numbers as `a..=b`, `a..` or `..=b`")]
pub trait Bounds {
    fn range(self) -> Range;
}

macro_rules! bounds {
    ($($number:ty)*) => {$(
        impl Bounds for RangeInclusive<$number> {
            fn range(self) -> Range {
                Range { min: *self.start() as f64, max: *self.end() as f64 }
            }
        }
        impl Bounds for RangeFrom<$number> {
            fn range(self) -> Range {
                Range { min: self.start as f64, max: f64::INFINITY }
            }
        }
        impl Bounds for RangeToInclusive<$number> {
            fn range(self) -> Range {
                Range { min: f64::NEG_INFINITY, max: self.end as f64 }
            }
        }
    )*};
}

bounds!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64);

/// A field of type `T` in the struct `Owner`.
pub struct FieldBuilder<Owner, T>(Field, PhantomData<(Owner, T)>);

impl<Owner: Reflect, T: 'static> FieldBuilder<Owner, T> {
    /// `ty` describes `T`, or a transparent wrapper around it. A hidden field's is never called.
    pub fn new(name: &'static str, offset: usize, ty: fn() -> &'static Type) -> Self {
        let member = Member {
            offset,
            size: size_of::<T>(),
            type_name: std::any::type_name::<T>(),
            drop: dropper::<T>(),
            own_default: None,
            type_default: None,
            within: Vec::new(),
        };
        let field = Field {
            name: name.into(),
            literal: name,
            former_names: &[],
            doc: "",
            ty: (OnceLock::new(), ty),
            range: None,
            read_only: false,
            getter: None,
            setter: None,
            member,
        };
        Self(field, PhantomData)
    }

    pub fn declared(mut self, doc: &'static str, former_names: &'static [&'static str]) -> Self {
        (self.0.doc, self.0.former_names) = (doc, former_names);
        self
    }

    pub fn range(mut self, bounds: impl Bounds) -> Self {
        self.0.range = Some(bounds.range());
        self
    }

    pub fn read_only(mut self) -> Self {
        self.0.read_only = true;
        self
    }

    pub fn default(mut self, make: impl Fn() -> T + Send + Sync + 'static) -> Self {
        self.0.member.own_default = Some(maker(make));
        self
    }

    pub fn type_default(mut self, make: Option<fn() -> T>) -> Self {
        self.0.member.type_default = make.map(maker);
        self
    }

    pub fn getter(mut self, get: impl Fn(&Owner) -> T + Send + Sync + 'static) -> Self {
        self.0.getter = Some(leak(move |owner: &dyn Reflect, ty: &Type| {
            crate::object::box_as(get(owner.downcast_ref().expect("the field's owner")), ty)
        }));
        self
    }

    pub fn setter<R: Outcome>(
        mut self,
        set: impl Fn(&mut Owner, T) -> R + Send + Sync + 'static,
    ) -> Self {
        self.0.setter = Some(leak(move |owner: &mut dyn Reflect, value: Box<dyn Reflect>| {
            let value = value.downcast().expect("the field's type");
            set(owner.downcast_mut().expect("the field's owner"), *value).into_result()
        }));
        self
    }
}

#[derive(Default)]
pub struct RecordBuilder(Record);

impl RecordBuilder {
    pub fn field<Owner, T>(mut self, field: FieldBuilder<Owner, T>) -> Self {
        self.0.fields.push(field.0);
        self
    }

    pub fn skip<Owner, T>(mut self, field: FieldBuilder<Owner, T>) -> Self {
        self.0.hidden.push(field.0.member);
        self
    }

    pub fn unknown<Owner: Reflect>(mut self, field: FieldBuilder<Owner, UnknownFields>) -> Self {
        self.0.unknown_fields = Some(field.0.offset());
        self.skip(field.default(UnknownFields::default))
    }

    pub fn flatten<Base: Reflect + NamedFields>(mut self, offset: usize) -> Self {
        let base = Base::type_info();
        let Shape::Struct(inner) = base.shape() else { unreachable!("it has named fields") };
        let record = &mut self.0;
        let index = record.bases.len();
        let hoist = |member: &Member| Member {
            offset: offset + member.offset,
            within: iter::once(index).chain(member.within.iter().map(|i| index + 1 + i)).collect(),
            ..member.clone()
        };
        record.bases.push((offset, base));
        record.bases.extend(inner.bases.iter().map(|&(at, ty)| (offset + at, ty)));
        record.hidden.extend(inner.hidden.iter().map(hoist));
        let hoist_field = |field: &Field| Field { member: hoist(&field.member), ..field.clone() };
        record.fields.extend(inner.fields.iter().map(hoist_field));
        record.unknown_fields =
            record.unknown_fields.or(inner.unknown_fields.map(|at| offset + at));
        self
    }

    pub fn finish(self) -> Record {
        let mut record = self.0;
        let former = record.fields.iter().flat_map(|field| field.former_names).copied();
        record.names = record.fields.iter().map(|field| field.literal).chain(former).collect();
        record
    }
}

/// What a getter may return.
#[diagnostic::on_unimplemented(
    message = "this field's getter must return `{T}` or `&{T}`, not `{Self}`"
)]
pub trait Owned<T> {
    fn owned(self) -> T;
}

impl<T> Owned<T> for T {
    fn owned(self) -> T {
        self
    }
}

impl<T: Clone> Owned<T> for &T {
    fn owned(self) -> T {
        self.clone()
    }
}

impl Owned<String> for &str {
    fn owned(self) -> String {
        self.into()
    }
}
