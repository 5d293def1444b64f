//! Safe views of a value, one level at a time.

use std::ops::Deref;

use crate::error::deeper;
use crate::{Error, Field, Name, Record, Reflect, Shape, Type, UnknownFields, Value, Variant};

/// One level of a value.
pub enum View<'a> {
    /// A copy of a leaf.
    Scalar(Value),
    /// A struct or a tuple.
    Struct(Fields<'a>),
    /// The variant that an enum holds.
    Enum(&'static Variant, Fields<'a>),
    /// An `Option`.
    Option(Option<&'a dyn Reflect>),
    /// What a pointer points to, or what an adapter stores.
    Inner(Held<'a>),
    /// A sequence or an array.
    List(List<'a>),
    /// A map.
    Map(Map<'a>),
    /// A set: a map whose values are `()`.
    Set(Map<'a>),
    /// The content of a boxed trait object.
    Object(&'a dyn Reflect),
    /// A dynamic value.
    Dynamic(&'a Value),
}

/// A value that was borrowed, or made by a getter or an adapter.
pub enum Held<'a> {
    /// A stored value.
    Borrowed(&'a dyn Reflect),
    /// A computed one.
    Owned(Box<dyn Reflect>),
}

impl Deref for Held<'_> {
    type Target = dyn Reflect;

    fn deref(&self) -> &dyn Reflect {
        match self {
            Self::Borrowed(value) => *value,
            Self::Owned(value) => &**value,
        }
    }
}

/// The items of a sequence or an array.
#[derive(Clone, Copy)]
pub struct List<'a>(pub(crate) &'a dyn AnyList);

impl<'a> List<'a> {
    /// The number of items.
    pub fn len(self) -> usize {
        self.0.item_count()
    }

    /// Whether there are no items.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The item at an index.
    pub fn get(self, index: usize) -> Option<&'a dyn Reflect> {
        self.0.item(index)
    }

    /// Every item, in order.
    pub fn iter(self) -> impl Iterator<Item = &'a dyn Reflect> {
        self.0.items()
    }
}

/// The entries of a map or a set.
#[derive(Clone, Copy)]
pub struct Map<'a>(pub(crate) &'a dyn AnyMap);

impl<'a> Map<'a> {
    /// The number of entries.
    pub fn len(self) -> usize {
        self.0.entry_count()
    }

    /// Whether there are no entries.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The value under a key.
    pub fn get(self, key: &dyn Reflect) -> Option<&'a dyn Reflect> {
        self.0.lookup(key)
    }

    /// Every key and value, in the map's own order.
    pub fn iter(self) -> impl Iterator<Item = (&'a dyn Reflect, &'a dyn Reflect)> {
        self.0.entries()
    }
}

/// Callers of the edits check indices and types first.
pub(crate) trait AnyList {
    fn item_count(&self) -> usize;
    fn item(&self, index: usize) -> Option<&dyn Reflect>;
    fn items(&self) -> Box<dyn Iterator<Item = &dyn Reflect> + '_>;
    fn item_mut(&mut self, index: usize) -> Option<&mut dyn Reflect>;
    fn insert_item(&mut self, index: usize, item: Box<dyn Reflect>);
    fn remove_item(&mut self, index: usize);
}

/// Callers of the edits check types first.
pub(crate) trait AnyMap {
    fn entry_count(&self) -> usize;
    fn lookup(&self, key: &dyn Reflect) -> Option<&dyn Reflect>;
    fn entries(&self) -> Box<dyn Iterator<Item = (&dyn Reflect, &dyn Reflect)> + '_>;
    fn lookup_mut(&mut self, key: &dyn Reflect) -> Option<&mut dyn Reflect>;
    fn add(&mut self, key: Box<dyn Reflect>, value: Box<dyn Reflect>);
    fn discard(&mut self, key: &dyn Reflect);
}

/// The fields of a struct, a tuple or a variant. Methods panic on an index past the last field.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    owner: &'a dyn Reflect,
    record: &'static Record,
}

pub(crate) fn address(value: &dyn Reflect) -> *const u8 {
    (&raw const *value).cast()
}

impl<'a> Fields<'a> {
    pub(crate) fn of(owner: &'a dyn Reflect) -> Option<Self> {
        let record = match owner.reflect_type().shape() {
            Shape::Struct(record) => record,
            Shape::Enum(shape) => {
                // SAFETY: the value is of this enum.
                shape.variants()[unsafe { shape.active(address(owner)) }].record()
            }
            _ => return None,
        };
        Some(Self { owner, record })
    }

    /// Their descriptions.
    pub fn record(self) -> &'static Record {
        self.record
    }

    /// Each field with its stored value.
    pub fn iter(self) -> impl ExactSizeIterator<Item = (&'static Field, &'a dyn Reflect)> {
        self.record.fields().iter().enumerate().map(move |(i, field)| (field, self.stored(i)))
    }

    /// The stored value of a field.
    pub fn stored(self, index: usize) -> &'a dyn Reflect {
        self.part(self.place(index))
    }

    /// The value of a field as editors show it: through its getter, if it has one.
    pub fn get(self, index: usize) -> Held<'a> {
        let field = &self.record.fields()[index];
        match field.getter {
            Some(get) => Held::Owned(get(self.part(self.declarer(field)), field.ty())),
            None => Held::Borrowed(self.stored(index)),
        }
    }

    /// What the struct's [`UnknownFields`] holds, if it has one.
    pub fn unknown(self) -> &'a [(Name, Value)] {
        self.record.unknown_fields_offset().map_or(&[], |offset| {
            // SAFETY: the record says that it lies there.
            unsafe { &(*address(self.owner).add(offset).cast::<UnknownFields>()).0 }
        })
    }

    fn place(self, index: usize) -> (usize, &'static Type) {
        let field = &self.record.fields()[index];
        match self.owner.reflect_type().shape() {
            Shape::Enum(shape) => {
                // SAFETY: the value is of this enum, and its variant has this field.
                (unsafe { shape.field_offset(address(self.owner), index) }, field.ty())
            }
            _ => (field.offset(), field.ty()),
        }
    }

    /// The struct or flattened base that a field's accessors take.
    fn declarer(self, field: &Field) -> (usize, &'static Type) {
        let base = field.member.within.last();
        base.map_or((0, self.owner.reflect_type()), |&base| self.record.bases[base])
    }

    fn part(self, (offset, ty): (usize, &'static Type)) -> &'a dyn Reflect {
        // SAFETY: both come from `place` or `declarer`.
        unsafe { ty.value_at(address(self.owner).add(offset)) }
    }
}

/// The fields of a struct or a variant, to be changed.
pub(crate) struct FieldsMut<'a>(&'a mut dyn Reflect);

impl FieldsMut<'_> {
    pub(crate) fn shared(&self) -> Fields<'_> {
        Fields::of(self.0).expect("a struct or an enum")
    }

    pub(crate) fn owner(&mut self) -> &mut dyn Reflect {
        self.0
    }

    pub(crate) fn stored(&mut self, index: usize) -> &mut dyn Reflect {
        self.part(self.shared().place(index))
    }

    pub(crate) fn declarer(&mut self, index: usize) -> &mut dyn Reflect {
        let shared = self.shared();
        self.part(shared.declarer(&shared.record.fields()[index]))
    }

    pub(crate) fn unknown(&mut self) -> Option<&mut UnknownFields> {
        let offset = self.shared().record.unknown_fields_offset()?;
        // SAFETY: the record says that it lies there.
        Some(unsafe { &mut *(&raw mut *self.0).cast::<u8>().add(offset).cast() })
    }

    fn part(&mut self, (offset, ty): (usize, &'static Type)) -> &mut dyn Reflect {
        // SAFETY: both come from `place` or `declarer`.
        unsafe { &mut *(ty.as_dyn)((&raw mut *self.0).cast::<u8>().add(offset)) }
    }
}

/// One level of a value, to be changed.
pub(crate) enum ViewMut<'a> {
    Fields(FieldsMut<'a>),
    /// Inside an option, a pointer or an object.
    Inner(&'a mut dyn Reflect),
    List(&'a mut dyn AnyList),
    Map(&'a mut dyn AnyMap),
    Dynamic(&'a mut Value),
    /// A scalar, an empty option, a shared `Arc` or an adapter: it can only be replaced whole.
    Sealed,
}

pub(crate) fn view(value: &dyn Reflect) -> Result<View<'_>, Error> {
    let at = address(value);
    // SAFETY: the value is of each shape, and stays borrowed.
    unsafe {
        Ok(match value.reflect_type().shape() {
            Shape::Scalar(scalar) => View::Scalar(scalar.read(at)),
            Shape::Struct(record) => View::Struct(Fields { owner: value, record }),
            Shape::Enum(shape) => {
                let variant = &shape.variants()[shape.active(at)];
                View::Enum(variant, Fields { owner: value, record: variant.record() })
            }
            Shape::Option(option) => {
                View::Option(option.get(at).map(|at| option.inner.value_at(at)))
            }
            Shape::Pointer(pointer) => {
                let inner = pointer.get(at).expect("a pointer is never empty");
                View::Inner(Held::Borrowed(pointer.inner.value_at(inner)))
            }
            Shape::Adapter(adapter) => View::Inner(Held::Owned(adapter.store(at)?)),
            Shape::List(list) => View::List(list.items(at)),
            Shape::Map(map) if map.is_set => View::Set(map.entries(at)),
            Shape::Map(map) => View::Map(map.entries(at)),
            Shape::Object(object) => View::Object(object.get(at)),
            Shape::Dynamic => View::Dynamic(&*at.cast()),
        })
    }
}

pub(crate) fn view_mut(value: &mut dyn Reflect) -> ViewMut<'_> {
    let shape = (*value).reflect_type().shape();
    if let Shape::Struct(_) | Shape::Enum(_) = shape {
        return ViewMut::Fields(FieldsMut(value));
    }
    let at = (&raw mut *value).cast::<u8>();
    // SAFETY: the value is of each shape, and stays borrowed.
    unsafe {
        match shape {
            Shape::Option(wrapper) | Shape::Pointer(wrapper) => match (wrapper.get_mut)(at) {
                Some(inner) => ViewMut::Inner(&mut *(wrapper.inner.as_dyn)(inner)),
                None => ViewMut::Sealed,
            },
            Shape::Object(object) => ViewMut::Inner(&mut *(object.get_mut)(at)),
            Shape::List(list) => ViewMut::List(&mut *(list.as_list)(at)),
            Shape::Map(map) => ViewMut::Map(&mut *(map.as_map)(at)),
            Shape::Dynamic => ViewMut::Dynamic(&mut *at.cast()),
            _ => ViewMut::Sealed,
        }
    }
}

/// Exchanges two values of one type.
pub(crate) fn swap(a: &mut dyn Reflect, b: &mut dyn Reflect) {
    assert_eq!((*a).reflect_type(), (*b).reflect_type());
    let size = size_of_val(a);
    // SAFETY: the types are the same, and the borrows are distinct.
    unsafe {
        std::ptr::swap_nonoverlapping::<u8>((&raw mut *a).cast(), (&raw mut *b).cast(), size)
    };
}

pub(crate) fn run_hooks(value: &mut dyn Reflect) -> Result<(), Error> {
    // SAFETY: the value is of its own type, and borrowed.
    unsafe { crate::build::run_hooks((*value).reflect_type(), (&raw mut *value).cast()) }
}

impl dyn Reflect {
    /// Takes the stored state of another value of the same type, and runs the `after_load` hooks.
    /// Skipped fields of this struct, and of structs directly within it, keep their values.
    pub fn assign(&mut self, mut from: Box<dyn Reflect>) -> Result<(), Error> {
        fn take(to: &mut dyn Reflect, from: &mut dyn Reflect) -> Result<(), Error> {
            let ty = (*to).reflect_type();
            let (Shape::Struct(record), false) = (ty.shape(), ty.is_all_stored()) else {
                swap(to, from);
                return Ok(());
            };
            let (mut to, mut from) = (FieldsMut(to), FieldsMut(from));
            for (index, field) in record.fields().iter().enumerate() {
                take(to.stored(index), from.stored(index)).map_err(|it| it.inside(field.name()))?;
            }
            if let (Some(to), Some(from)) = (to.unknown(), from.unknown()) {
                std::mem::swap(to, from);
            }
            run_hooks(to.0)
        }
        let (expected, found) = ((*self).reflect_type(), (*from).reflect_type());
        if expected == found {
            take(self, &mut *from)
        } else {
            Err(Error::mismatch(expected, found))
        }
    }
}

pub(crate) fn to_value(value: &dyn Reflect, depth: usize) -> Result<Value, Error> {
    let child = |inner: &dyn Reflect| to_value(inner, deeper(depth)?);
    let record = |fields: Fields| -> Result<Value, Error> {
        let mut all = Vec::with_capacity(fields.record.fields().len());
        for (field, value) in fields.iter() {
            all.push((field.name().clone(), child(value).map_err(|it| it.inside(field.name()))?));
        }
        all.extend_from_slice(fields.unknown());
        Ok(Value::Struct(all))
    };
    Ok(match view(value)? {
        View::Scalar(value) => value,
        View::Struct(fields) => record(fields)?,
        View::Enum(variant, fields) => {
            Value::Variant(variant.name().clone(), record(fields)?.into())
        }
        View::Option(inner) => Value::Option(inner.map(child).transpose()?.map(Box::new)),
        View::Inner(inner) => child(&*inner)?,
        View::List(list) => {
            let mut items = Vec::with_capacity(list.len());
            for item in list.iter() {
                items.push(child(item).map_err(|error| error.inside(items.len()))?);
            }
            Value::List(items)
        }
        View::Map(map) => Value::Map(sorted(map.iter().map(|(k, v)| Ok((child(k)?, child(v)?))))?),
        View::Set(set) => Value::Set(sorted(set.iter().map(|(key, _)| child(key)))?),
        View::Object(object) => match object.downcast_ref() {
            Some(unknown @ Value::Object(..)) => unknown.clone(),
            _ => {
                Value::Object(object.reflect_type().qualified_name().clone(), child(object)?.into())
            }
        },
        View::Dynamic(value) => value.clone(),
    })
}

pub(crate) fn sorted<T: Ord>(
    items: impl Iterator<Item = Result<T, Error>>,
) -> Result<Vec<T>, Error> {
    let mut items = items.collect::<Result<Vec<_>, _>>()?;
    items.sort_unstable();
    Ok(items)
}
