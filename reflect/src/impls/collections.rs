use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::{BuildHasher, Hash};

use super::{describe, reflect_generic};
use crate::build::Buffer;
use crate::info::{TypeBuilder, intern};
use crate::view::{AnyList, AnyMap};
use crate::{ListShape, MapShape, Reflect, Shape, Type};

fn unbox<T: 'static>(value: Box<dyn Reflect>) -> T {
    *value.downcast().expect("the collection's own type")
}

trait Sequence: Reflect + AnyList + Sized {
    type Item: Reflect;
    fn from_vec(items: Vec<Self::Item>) -> Self;
    fn as_slice(&self) -> Option<&[Self::Item]>;
}

fn sequence<S: Sequence>(name: &str, fixed_len: Option<usize>) -> TypeBuilder<S> {
    // SAFETY: the functions are called as `ListShape` documents.
    let shape = unsafe {
        ListShape {
            item: S::Item::type_info(),
            fixed_len,
            as_list: |at| at.cast::<S>(),
            slice: |at| S::as_slice(&*at.cast()).map(|items| (items.as_ptr().cast(), items.len())),
            collect: |start, len, capacity, at| {
                at.cast::<S>().write(S::from_vec(Vec::from_raw_parts(start.cast(), len, capacity)));
            },
        }
    };
    describe(name, Shape::List(shape))
}

macro_rules! sequence {
    (
        [$($parameters:tt)*] $type:ty, $name:literal, $fixed_len:expr, |$it:ident, $index:ident, $item:ident|
        from_vec: $from_vec:expr, as_slice: $as_slice:expr, insert: $insert:expr, remove: $remove:expr,
    ) => {
        impl<T: Reflect, $($parameters)*> Sequence for $type {
            type Item = T;

            fn from_vec($it: Vec<T>) -> Self {
                $from_vec
            }

            fn as_slice(&self) -> Option<&[T]> {
                let $it = self;
                $as_slice
            }
        }

        impl<T: Reflect, $($parameters)*> AnyList for $type {
            fn item_count(&self) -> usize {
                self.iter().len()
            }

            fn item(&self, index: usize) -> Option<&dyn Reflect> {
                self.iter().nth(index).map(T::as_reflect)
            }

            fn items(&self) -> Box<dyn Iterator<Item = &dyn Reflect> + '_> {
                Box::new(self.iter().map(T::as_reflect))
            }

            fn item_mut(&mut self, index: usize) -> Option<&mut dyn Reflect> {
                self.iter_mut().nth(index).map(T::as_reflect_mut)
            }

            fn insert_item(&mut self, $index: usize, item: Box<dyn Reflect>) {
                let ($it, $item) = (self, unbox::<T>(item));
                $insert
            }

            fn remove_item(&mut self, $index: usize) {
                let $it = self;
                $remove
            }
        }

        reflect_generic!([T: Reflect, $($parameters)*] $type, {
            sequence::<Self>(&format!($name, T::type_info()), $fixed_len)
        });
    };
}

sequence! {
    [] Vec<T>, "Vec<{}>", None, |list, index, item|
    from_vec: list,
    as_slice: Some(list),
    insert: list.insert(index, item),
    remove: drop(list.remove(index)),
}

sequence! {
    [] VecDeque<T>, "VecDeque<{}>", None, |list, index, item|
    from_vec: list.into(),
    as_slice: list.as_slices().1.is_empty().then_some(list.as_slices().0),
    insert: list.insert(index, item),
    remove: drop(list.remove(index)),
}

sequence! {
    [] LinkedList<T>, "LinkedList<{}>", None, |_list, index, item|
    from_vec: _list.into_iter().collect(),
    as_slice: None,
    insert: {
        let mut tail = _list.split_off(index);
        _list.push_back(item);
        _list.append(&mut tail);
    },
    remove: {
        let mut tail = _list.split_off(index + 1);
        _list.pop_back();
        _list.append(&mut tail);
    },
}

sequence! {
    [] Box<[T]>, "Box<[{}]>", None, |list, index, item|
    from_vec: list.into(),
    as_slice: Some(list),
    insert: as_vec(list, |items| items.insert(index, item)),
    remove: as_vec(list, |items| drop(items.remove(index))),
}

fn as_vec<T>(slice: &mut Box<[T]>, change: impl FnOnce(&mut Vec<T>)) {
    let mut items = std::mem::take(slice).into_vec();
    change(&mut items);
    *slice = items.into();
}

sequence! {
    [const N: usize] [T; N], "[{}; {N}]", Some(N), |_list, _index, _item|
    from_vec: _list.try_into().ok().expect("the length was checked"),
    as_slice: Some(_list),
    insert: unreachable!("an array's length is fixed"),
    remove: unreachable!("an array's length is fixed"),
}

/// A map, or a set.
trait Table: Reflect + AnyMap + Sized {
    type Key: Reflect;
    type Value: Reflect;
    fn from_buffers(keys: Buffer, values: Buffer) -> Self;
}

fn table<M: Table + Default>(name: &str, is_set: bool) -> TypeBuilder<M> {
    let (key, value) = (M::Key::type_info(), M::Value::type_info());
    let name = if is_set { format!("{name}<{key}>") } else { format!("{name}<{key}, {value}>") };
    let collect = |keys: Buffer, values, at: *mut u8| {
        let len = keys.len();
        let map = Some(M::from_buffers(keys, values)).filter(|map| map.entry_count() == len);
        // SAFETY: it is called as `MapShape` documents.
        map.map(|map| unsafe { at.cast::<M>().write(map) }).is_some()
    };
    let shape = MapShape { key, value, is_set, as_map: |at| at.cast::<M>(), collect };
    describe(&name, Shape::Map(shape)).default(Some(M::default))
}

macro_rules! map {
    ([$($parameters:tt)*] $type:ty, $name:literal) => {
        impl<V: Reflect, $($parameters)*> Table for $type {
            type Key = K;
            type Value = V;

            fn from_buffers(keys: Buffer, values: Buffer) -> Self {
                keys.into_vec::<K>().into_iter().zip(values.into_vec::<V>()).collect()
            }
        }

        impl<V: Reflect, $($parameters)*> AnyMap for $type {
            fn entry_count(&self) -> usize {
                self.len()
            }

            fn lookup(&self, key: &dyn Reflect) -> Option<&dyn Reflect> {
                self.get(key.downcast_ref::<K>()?).map(V::as_reflect)
            }

            fn entries(&self) -> Box<dyn Iterator<Item = (&dyn Reflect, &dyn Reflect)> + '_> {
                Box::new(self.iter().map(|(k, v)| (K::as_reflect(k), V::as_reflect(v))))
            }

            fn lookup_mut(&mut self, key: &dyn Reflect) -> Option<&mut dyn Reflect> {
                self.get_mut(key.downcast_ref::<K>()?).map(V::as_reflect_mut)
            }

            fn add(&mut self, key: Box<dyn Reflect>, value: Box<dyn Reflect>) {
                self.insert(unbox(key), unbox(value));
            }

            fn discard(&mut self, key: &dyn Reflect) {
                key.downcast_ref::<K>().map(|key| self.remove(key));
            }
        }

        reflect_generic!([V: Reflect, $($parameters)*] $type, table::<Self>($name, false));
    };
}

macro_rules! set {
    ([$($parameters:tt)*] $type:ty, $name:literal) => {
        impl<$($parameters)*> Table for $type {
            type Key = K;
            type Value = ();

            fn from_buffers(keys: Buffer, _: Buffer) -> Self {
                keys.into_vec::<K>().into_iter().collect()
            }
        }

        impl<$($parameters)*> AnyMap for $type {
            fn entry_count(&self) -> usize {
                self.len()
            }

            fn lookup(&self, key: &dyn Reflect) -> Option<&dyn Reflect> {
                self.contains(key.downcast_ref::<K>()?).then_some(&())
            }

            fn entries(&self) -> Box<dyn Iterator<Item = (&dyn Reflect, &dyn Reflect)> + '_> {
                Box::new(self.iter().map(|key| (K::as_reflect(key), &() as &dyn Reflect)))
            }

            fn lookup_mut(&mut self, _: &dyn Reflect) -> Option<&mut dyn Reflect> {
                None
            }

            fn add(&mut self, key: Box<dyn Reflect>, _: Box<dyn Reflect>) {
                self.insert(unbox(key));
            }

            fn discard(&mut self, key: &dyn Reflect) {
                key.downcast_ref::<K>().map(|key| self.remove(key));
            }
        }

        reflect_generic!([$($parameters)*] $type, table::<Self>($name, true));
    };
}

macro_rules! hashed {
    ($($kind:ident $type:ty, $name:literal;)*) => {$(
        $kind!([K: Reflect + Eq + Hash, S: BuildHasher + Default + Send + Sync + 'static] $type, $name);
    )*};
}

map!([K: Reflect + Ord] BTreeMap<K, V>, "BTreeMap");
set!([K: Reflect + Ord] BTreeSet<K>, "BTreeSet");
hashed! {
    map HashMap<K, V, S>, "HashMap";
    set HashSet<K, S>, "HashSet";
    map hashbrown::HashMap<K, V, S>, "HashMap";
    set hashbrown::HashSet<K, S>, "HashSet";
}
