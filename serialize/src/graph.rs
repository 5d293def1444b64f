//! Objects of any type that refer to each other.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use jogak_reflect::prelude::*;
use jogak_reflect::{Error, Kind, ObjectId, Patch, Registry, Shape, Type, Value, View};

/// A table of objects that refer to each other by [`Ref`]s, which may be shared, cyclic or forward.
///
/// A graph is reflected, so it is saved like any value, alone or as a field. A load checks that
/// each reference within it still leads to the type that it expects. Objects of types that the
/// program lacks stay in their places as [`Value::Object`]s, and are saved again.
///
/// ```
/// use jogak_serialize::{Graph, Ref, jogak_reflect::Reflect};
///
/// #[derive(Reflect)]
/// struct Portal { exit: Ref<Portal> }
///
/// let mut graph = Graph::default();
/// let blue = graph.insert(Portal { exit: Ref::NONE });
/// let orange = graph.insert(Portal { exit: blue });
/// graph.get_mut(blue).unwrap().exit = orange;
///
/// let loaded: Graph = jogak_serialize::from_bytes(&jogak_serialize::to_bytes(&graph)?)?.value;
/// assert_eq!(loaded.get(blue).unwrap().exit, orange);
/// # Ok::<(), jogak_serialize::Error>(())
/// ```
#[derive(Debug, Default, Reflect)]
#[reflect(name = "ObjectGraph", after_load = Self::bind)]
pub struct Graph {
    object_table: Vec<Place>,
    /// Offsets that were vacant when last seen. A patch may have changed the table since.
    #[reflect(skip)]
    vacant: Vec<u32>,
}

#[derive(Debug, Default, Reflect)]
#[reflect(name = "ObjectGraphPlace")]
struct Place {
    generation: u32,
    object: Option<Box<dyn Reflect>>,
}

/// A reference to an object in a [`Graph`]: its offset in the table, and a generation by which it
/// goes stale when the object is removed. `T` is a type or a trait object.
#[derive(Reflect)]
#[reflect(kind(Target))]
pub struct Ref<T: ?Sized = dyn Reflect>(ObjectId, #[reflect(skip)] PhantomData<fn() -> Box<T>>);

/// What a [`Ref`] may lead to.
struct Target(fn(&Type) -> bool);

impl<T: ?Sized + 'static> Kind<Ref<T>> for Target {
    fn new() -> Self {
        Self(Type::implements::<T>)
    }
}

/// Where the objects of an [appended](Graph::append) graph went.
#[derive(Clone, Copy, Debug)]
pub struct Appended {
    first_offset: u32,
}

impl Appended {
    /// Turns a reference into the appended graph into one into the whole.
    pub fn rebind<T: ?Sized>(self, reference: Ref<T>) -> Ref<T> {
        Ref::from_id(self.shift(reference.0))
    }

    fn shift(self, id: ObjectId) -> ObjectId {
        ObjectId { offset: id.offset.saturating_add(self.first_offset), ..id }
    }

    /// Returns whether there was any reference.
    fn shift_all(self, value: &mut Value) -> bool {
        let mut found = false;
        let mut shift = |inner: &mut Value| found |= self.shift_all(inner);
        match value {
            Value::ObjectId(id) => {
                *id = self.shift(*id);
                return true;
            }
            // A graph within an object has a table of its own.
            Value::Struct(fields) if matches!(&fields[..], [(name, _)] if &**name == "object_table") =>
                {}
            Value::Struct(fields) => fields.iter_mut().for_each(|(_, value)| shift(value)),
            Value::List(items) | Value::Set(items) => items.iter_mut().for_each(shift),
            Value::Map(entries) => entries.iter_mut().flat_map(|(k, v)| [k, v]).for_each(shift),
            Value::Option(Some(inner)) | Value::Variant(_, inner) | Value::Object(_, inner) => {
                shift(inner)
            }
            _ => {}
        }
        found
    }
}

impl Graph {
    /// Adds an object.
    pub fn insert<T: Reflect>(&mut self, object: T) -> Ref<T> {
        self.insert_boxed(Box::new(object)).cast()
    }

    /// Adds an object whose type is known only at run time.
    ///
    /// # Panics
    ///
    /// If the table would pass `u32::MAX` places.
    pub fn insert_boxed(&mut self, object: Box<dyn Reflect>) -> Ref {
        let table = &mut self.object_table;
        let is_vacant =
            |&offset: &u32| table.get(offset as usize).is_some_and(|it| it.object.is_none());
        let offset =
            std::iter::from_fn(|| self.vacant.pop()).find(is_vacant).unwrap_or_else(|| {
                table.push(Place::default());
                u32::try_from(table.len()).expect("the object table is full") - 1
            });
        let place = &mut table[offset as usize];
        place.object = Some(object);
        Ref::from_id(ObjectId { offset, generation: place.generation })
    }

    /// Takes an object out. References to it lead nowhere from now on, also after a save and load.
    pub fn remove<T: ?Sized>(&mut self, reference: Ref<T>) -> Option<Box<dyn Reflect>> {
        let place = self.place_mut(reference.0)?;
        let object = place.object.take()?;
        place.generation = place.generation.wrapping_add(1);
        self.vacant.push(reference.0.offset);
        Some(object)
    }

    /// The object, unless it is gone or is no `T`.
    pub fn get<T: ?Sized + 'static>(&self, reference: Ref<T>) -> Option<&T> {
        let place = self.object_table.get(reference.0.offset as usize)?;
        place.object.as_deref().filter(|_| place.generation == reference.0.generation)?.cast_ref()
    }

    /// The object, unless it is gone or is no `T`.
    pub fn get_mut<T: ?Sized + 'static>(&mut self, reference: Ref<T>) -> Option<&mut T> {
        self.place_mut(reference.0)?.object.as_deref_mut()?.cast_mut()
    }

    /// The objects that are a `T`, in the table's order. With `dyn Reflect`, all of them.
    pub fn iter<T: ?Sized + 'static>(&self) -> impl Iterator<Item = (Ref<T>, &T)> {
        self.object_table.iter().zip(0..).filter_map(|(place, offset)| {
            let id = ObjectId { offset, generation: place.generation };
            Some((Ref::from_id(id), place.object.as_deref()?.cast_ref()?))
        })
    }

    /// Moves in the objects of another graph, such as a loaded prefab, and rebinds their
    /// references. `registry` has the types of the objects boxed within them.
    pub fn append(
        &mut self,
        mut other: Graph,
        registry: &Registry,
    ) -> Result<Appended, crate::Error> {
        let total = u32::try_from(self.object_table.len() + other.object_table.len());
        total.map_err(|_| Error::refused("the object table is full"))?;
        let appended = Appended { first_offset: self.object_table.len() as u32 };
        for object in other.object_table.iter_mut().filter_map(|place| place.object.as_deref_mut())
        {
            let mut state = (*object).to_value()?;
            if appended.shift_all(&mut state) {
                Patch::diff_to_value(object, &state)?.apply_with(object, registry)?;
            }
        }
        self.vacant.extend(other.vacant.iter().map(|offset| offset + appended.first_offset));
        self.object_table.append(&mut other.object_table);
        Ok(appended)
    }

    fn place_mut(&mut self, id: ObjectId) -> Option<&mut Place> {
        self.object_table
            .get_mut(id.offset as usize)
            .filter(|place| place.generation == id.generation)
    }

    fn bind(&mut self) -> Result<(), Error> {
        let places = self.object_table.iter().zip(0..);
        self.vacant =
            places.filter_map(|(place, offset)| place.object.is_none().then_some(offset)).collect();
        self.check(&self.object_table).map_err(|error| error.inside("object_table"))
    }

    fn check(&self, value: &dyn Reflect) -> Result<(), Error> {
        let ty = value.reflect_type();
        let is_leaf = |ty: &Type| matches!(ty.shape(), Shape::Scalar(_));
        if is_leaf(ty)
            || ty.is::<Self>()
            || matches!(ty.shape(), Shape::List(list) if is_leaf(list.item()))
        {
            return Ok(());
        }
        match value.view()? {
            View::Struct(fields) | View::Enum(_, fields) => match ty.kind::<Target>() {
                Some(target) => self.check_target(
                    fields.stored(0).downcast_ref().copied().unwrap_or_default(),
                    target,
                    ty,
                ),
                None => fields.iter().try_for_each(|(field, it)| {
                    self.check(it).map_err(|it| it.inside(field.name()))
                }),
            },
            View::List(list) => list.iter().enumerate().try_for_each(|(index, item)| {
                self.check(item).map_err(|error| error.inside(index))
            }),
            View::Map(map) | View::Set(map) => map.iter().try_for_each(|(key, value)| {
                let checked = self.check(key).and_then(|()| self.check(value));
                checked.map_err(|error| error.inside(key.to_value().unwrap_or_default()))
            }),
            View::Option(Some(inner)) | View::Object(inner) => self.check(inner),
            View::Inner(inner) => self.check(&*inner),
            View::Option(None) | View::Scalar(_) | View::Dynamic(_) => Ok(()),
        }
    }

    fn check_target(
        &self,
        id: ObjectId,
        Target(accepts): &Target,
        reference: &Type,
    ) -> Result<(), Error> {
        let place = self.object_table.get(id.offset as usize);
        let object =
            place.filter(|it| it.generation == id.generation).and_then(|it| it.object.as_deref());
        match object.map(|object| object.reflect_type()) {
            Some(ty) if accepts(ty) || ty.is::<Value>() => Ok(()),
            Some(ty) => Err(Error::mismatch(reference, format_args!("a reference to a `{ty}`"))),
            None if id.offset == ObjectId::NONE.offset
                || place.is_some_and(|it| it.generation != id.generation) =>
            {
                Ok(())
            }
            None => {
                Err(Error::mismatch(reference, format_args!("{id}, which never held an object")))
            }
        }
    }
}

impl<T: ?Sized> Ref<T> {
    /// Leads to no object.
    pub const NONE: Self = Self::from_id(ObjectId::NONE);

    /// The reference to a place.
    pub const fn from_id(id: ObjectId) -> Self {
        Self(id, PhantomData)
    }

    /// The place that it leads to.
    pub fn id(self) -> ObjectId {
        self.0
    }

    /// The same place as another type, usually a trait object. It is checked at each use.
    pub fn cast<U: ?Sized>(self) -> Ref<U> {
        Ref::from_id(self.0)
    }
}

// Derives would ask the same of `T`.
impl<T: ?Sized> Copy for Ref<T> {}

impl<T: ?Sized> Clone for Ref<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Default for Ref<T> {
    fn default() -> Self {
        Self::NONE
    }
}

impl<T: ?Sized> Eq for Ref<T> {}

impl<T: ?Sized> PartialEq for Ref<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T: ?Sized> Hash for Ref<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T: ?Sized> fmt::Debug for Ref<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}
