//! Gives handles and values to the numbered objects of one or two hierarchies.

use bytemuck::{Pod, Zeroable};

use crate::bounds::Extent;
use crate::bvh::{Bvh, Child, Entry, bytes};
use crate::error::ensure;
use crate::view::PartView;
use crate::{Error, Handle, Layers, MAX_OBJECTS, View};

/// A slot at its last generation is not used again, or old handles would come back to life.
const RETIRED: u32 = u32::MAX;

/// What a handle's index leads to.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Slot {
    /// Even while the slot is in use. Handles only ever carry even generations.
    generation: u32,
    /// The object's number times two, plus its part.
    address: u32,
}

impl Slot {
    fn address(part: usize, object: usize) -> u32 {
        (object * 2 + part) as u32
    }

    /// The part and the number of a handle's object.
    #[inline]
    pub(crate) fn find(slots: &[Self], handle: Handle) -> Result<(usize, usize), Error> {
        let slot = slots.get(handle.index()).ok_or(Error::StaleHandle)?;
        if slot.generation != handle.generation || !slot.is_used() {
            return Err(Error::StaleHandle);
        }
        Ok((slot.address as usize % 2, slot.address as usize / 2))
    }

    #[inline]
    fn is_used(&self) -> bool {
        self.generation.is_multiple_of(2)
    }

    /// Checks that the slots in use and the handles of the parts lead to each other.
    pub(crate) fn check(slots: &[Self], parts: &[&[Handle]]) -> Result<(), Error> {
        let mut objects = 0;
        for (part, handles) in parts.iter().enumerate() {
            for (object, &handle) in handles.iter().enumerate() {
                let found = Self::find(slots, handle) == Ok((part, object));
                ensure(found, "each handle leads to its object")?;
                objects += 1;
            }
        }
        let used = slots.iter().filter(|slot| slot.is_used()).count();
        ensure(used == objects, "each slot in use has an object")
    }
}

/// A hierarchy, with the handle and the value of each of its objects.
#[derive(Clone)]
pub(crate) struct Part<T, const D: usize> {
    pub bvh: Bvh<D>,
    pub handles: Vec<Handle>,
    pub values: Vec<T>,
}

impl<T, const D: usize> Part<T, D> {
    #[inline]
    fn view(&self) -> PartView<'_, T, D> {
        PartView { nodes: self.bvh.view(), handles: &self.handles, values: &self.values }
    }
}

/// `N` parts, one or two, between which an object can move and keep its handle.
#[derive(Clone)]
pub(crate) struct Store<T, const D: usize, const N: usize> {
    pub slots: Vec<Slot>,
    spare_slots: Vec<u32>,
    pub parts: [Part<T, D>; N],
}

impl<T, const D: usize, const N: usize> Store<T, D, N> {
    pub(crate) fn new(margins: [f32; N]) -> Self {
        let part = |margin| Part { bvh: Bvh::with_margin(margin), handles: vec![], values: vec![] };
        Self { slots: Vec::new(), spare_slots: Vec::new(), parts: margins.map(part) }
    }

    /// Builds a store with all of `objects` in its first part.
    pub(crate) fn build(
        objects: impl Iterator<Item = (Extent<D>, Layers, T)>,
    ) -> Result<Self, Error> {
        let mut store = Self::new([0.0; N]);
        let part = &mut store.parts[0];
        let expected = objects.size_hint().0;
        if expected > MAX_OBJECTS {
            return Err(Error::Full);
        }
        let mut entries = Vec::with_capacity(expected);
        part.values.reserve_exact(expected);
        for (bounds, Layers(layers), value) in objects {
            if entries.len() == MAX_OBJECTS {
                return Err(Error::Full);
            }
            entries.push(Entry {
                bounds: bounds.checked()?,
                layers,
                child: Child::new(0, entries.len()),
            });
            part.values.push(value);
        }
        let count = entries.len();
        part.bvh.build(entries);
        part.handles.extend((0..count as u32).map(|index| Handle { index, generation: 0 }));
        let slot = |object| Slot { generation: 0, address: Slot::address(0, object) };
        store.slots.extend((0..count).map(slot));
        Ok(store)
    }

    /// Takes slots and parts that have passed [`Slot::check`].
    #[cfg(feature = "rkyv")]
    pub(crate) fn from_parts(slots: Vec<Slot>, parts: [Part<T, D>; N]) -> Self {
        let spare =
            (0..).zip(&slots).filter(|(_, slot)| !slot.is_used() && slot.generation != RETIRED);
        Self { spare_slots: spare.map(|(index, _)| index).collect(), slots, parts }
    }

    /// A view of the parts for which `wanted` holds.
    #[inline]
    pub(crate) fn view<B>(&self, wanted: [bool; N]) -> View<'_, T, B, D> {
        let part = |part: usize| (part < N && wanted[part]).then(|| self.parts[part].view());
        View::new(&self.slots, [part(0), part(1)])
    }

    pub(crate) fn len(&self) -> usize {
        self.parts.iter().map(|part| part.values.len()).sum()
    }

    #[inline]
    pub(crate) fn find(&self, handle: Handle) -> Result<(usize, usize), Error> {
        Slot::find(&self.slots, handle)
    }

    #[inline]
    pub(crate) fn entry(&self, handle: Handle) -> Option<Entry<D>> {
        self.find(handle).ok().map(|(part, object)| self.parts[part].bvh.entry(object))
    }

    #[inline]
    pub(crate) fn get(&self, handle: Handle) -> Option<&T> {
        self.find(handle).ok().map(|(part, object)| &self.parts[part].values[object])
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, handle: Handle) -> Option<&mut T> {
        self.find(handle).ok().map(|(part, object)| &mut self.parts[part].values[object])
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Handle, &T)> {
        self.parts.iter().flat_map(|part| part.handles.iter().copied().zip(&part.values))
    }

    pub(crate) fn insert(
        &mut self,
        part: usize,
        bounds: Extent<D>,
        layers: Layers,
        value: T,
    ) -> Result<Handle, Error> {
        let bounds = bounds.checked()?;
        if self.len() == MAX_OBJECTS {
            return Err(Error::Full);
        }
        let index = self.spare_slots.pop().unwrap_or_else(|| {
            self.slots.push(Slot { generation: u32::MAX, address: 0 });
            self.slots.len() as u32 - 1
        });
        let slot = &mut self.slots[index as usize];
        slot.generation = slot.generation.wrapping_add(1);
        let handle = Handle { index, generation: slot.generation };
        self.put(part, handle, bounds, layers.0, value);
        Ok(handle)
    }

    pub(crate) fn remove(&mut self, handle: Handle) -> Result<T, Error> {
        let (part, object) = self.find(handle)?;
        let value = self.take(part, object);
        self.release(handle.index());
        Ok(value)
    }

    /// Moves an object to another part, with these valid bounds.
    pub(crate) fn transfer(
        &mut self,
        (part, object): (usize, usize),
        to: usize,
        bounds: Extent<D>,
    ) {
        let handle = self.parts[part].handles[object];
        let layers = self.parts[part].bvh.entry(object).layers;
        let value = self.take(part, object);
        self.put(to, handle, bounds, layers, value);
    }

    pub(crate) fn set_layers(&mut self, handle: Handle, layers: Layers) -> Result<(), Error> {
        let (part, object) = self.find(handle)?;
        self.parts[part].bvh.set_layers(object, layers.0);
        Ok(())
    }

    pub(crate) fn clear(&mut self) {
        // Backwards, so that new objects get the lowest indices first.
        for index in (0..self.slots.len()).rev() {
            if self.slots[index].is_used() {
                self.release(index);
            }
        }
        for part in &mut self.parts {
            part.bvh.clear();
            part.handles.clear();
            part.values.clear();
        }
    }

    /// Rebuilds the worn parts, and tells if there were any.
    pub(crate) fn maintain(&mut self) -> bool {
        let worn = self.parts.iter_mut().filter(|part| part.bvh.is_worn());
        worn.map(|part| part.bvh.rebuild()).count() > 0
    }

    pub(crate) fn memory_used(&self) -> usize {
        let part =
            |part: &Part<T, D>| part.bvh.memory_used() + bytes(&part.handles) + bytes(&part.values);
        bytes(&self.slots) + bytes(&self.spare_slots) + self.parts.iter().map(part).sum::<usize>()
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.slots.shrink_to_fit();
        self.spare_slots.shrink_to_fit();
        for part in &mut self.parts {
            part.bvh.shrink_to_fit();
            part.handles.shrink_to_fit();
            part.values.shrink_to_fit();
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        for part in &self.parts {
            ensure(part.handles.len() == part.values.len(), "every object has a value")?;
            part.bvh.check(part.values.len())?;
        }
        Slot::check(&self.slots, &self.parts.each_ref().map(|part| &part.handles[..]))
    }

    fn put(&mut self, part: usize, handle: Handle, bounds: Extent<D>, layers: u32, value: T) {
        self.slots[handle.index()].address = Slot::address(part, self.parts[part].values.len());
        let part = &mut self.parts[part];
        part.bvh.push(bounds, layers);
        part.handles.push(handle);
        part.values.push(value);
    }

    fn take(&mut self, part: usize, object: usize) -> T {
        let Part { bvh, handles, values } = &mut self.parts[part];
        bvh.swap_remove(object);
        handles.swap_remove(object);
        if let Some(moved) = handles.get(object) {
            self.slots[moved.index()].address = Slot::address(part, object);
        }
        values.swap_remove(object)
    }

    fn release(&mut self, index: usize) {
        let slot = &mut self.slots[index];
        slot.generation += 1;
        if slot.generation != RETIRED {
            self.spare_slots.push(index as u32);
        }
    }
}
