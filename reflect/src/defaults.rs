//! Where the fields that the data lacks get their values.

use std::marker::PhantomData;

use crate::build::{Allocation, Filled, Slot};
use crate::info::Maker;
use crate::record::Member;
use crate::{Error, Field, Record, Type};

/// How to fill the fields of a record that were not given, skipped ones included.
///
/// A field takes the first there is of: its `#[reflect(default)]`, its value in the `Default` of
/// the struct, the same in a flattened base that holds it, and the default of its type.
pub struct Defaults {
    /// These can fail, so they come first.
    from_types: Vec<&'static Field>,
    made: Vec<(usize, Maker)>,
    donors: Vec<Donor>,
}

/// A struct whose `Default` is built and taken apart.
struct Donor {
    ty: &'static Type,
    make: Maker,
    /// Its index in `Record::bases`, or `None` for the record's own struct.
    base: Option<usize>,
    offset: usize,
    taken: Vec<&'static Member>,
    dropped: Vec<&'static Member>,
}

impl Defaults {
    /// Plans for a record of which `given(i)` tells whether field `i` has a value. `owner` is the
    /// record's struct, or `None` for a variant.
    pub fn new(
        record: &'static Record,
        owner: Option<&'static Type>,
        given: impl Fn(usize) -> bool,
    ) -> Self {
        let mut plan = Self { from_types: Vec::new(), made: Vec::new(), donors: Vec::new() };
        for (index, member) in record.members().enumerate() {
            if index < record.fields().len() && given(index) {
                continue;
            }
            let bases = member.within.iter().map(|&base| (Some(base), record.bases[base]));
            let mut holders = owner.map(|ty| (None, (0, ty))).into_iter().chain(bases);
            let holder = holders.find_map(|(base, (at, ty))| Some((base, at, ty, ty.default?)));
            if let Some(make) = member.own_default {
                plan.made.push((member.offset, make));
            } else if let Some((base, offset, ty, make)) = holder {
                match plan.donors.iter_mut().find(|donor| donor.base == base) {
                    Some(donor) => donor.taken.push(member),
                    None => {
                        let (taken, dropped) = (vec![member], Vec::new());
                        plan.donors.push(Donor { ty, make, base, offset, taken, dropped });
                    }
                }
            } else if let Some(make) =
                member.type_default.or_else(|| record.fields().get(index)?.ty().default)
            {
                plan.made.push((member.offset, make));
            } else {
                // The derive gives every hidden member a default, so this one is a field.
                plan.from_types.push(&record.fields()[index]);
            }
        }
        for donor in &mut plan.donors {
            let held =
                |member: &Member| donor.base.is_none_or(|base| member.within.contains(&base));
            let taken = |member| donor.taken.iter().any(|&taken| std::ptr::eq(taken, member));
            let dropped =
                |&member: &&Member| member.drop.is_some() && held(member) && !taken(member);
            donor.dropped = record.members().filter(|member| dropped(member)).collect();
        }
        plan
    }

    /// Whether there is nothing to fill.
    pub fn is_empty(&self) -> bool {
        self.from_types.is_empty() && self.made.is_empty() && self.donors.is_empty()
    }

    /// Fills the fields. On failure it has filled none.
    ///
    /// # Safety
    ///
    /// `record` has room for the struct, or for the variant's payload.
    #[inline]
    pub unsafe fn write(&self, record: *mut u8) -> Result<(), Error> {
        if self.from_types.is_empty() && self.donors.is_empty() {
            self.made.iter().for_each(|&(offset, make)| make(record.wrapping_add(offset)));
            return Ok(());
        }
        // SAFETY: the caller's promise.
        unsafe { self.write_at_depth(record, 0) }
    }

    pub(crate) unsafe fn write_at_depth(&self, record: *mut u8, depth: usize) -> Result<(), Error> {
        // SAFETY: every member lies at its offset within the record, and a donor's members lie
        // within the donor. Each of those is moved or dropped, and the donor itself is forgotten.
        unsafe {
            for (done, field) in self.from_types.iter().enumerate() {
                let slot = Slot::new(field.ty(), record.add(field.offset()));
                if let Err(error) = slot.default(depth).map(Filled::keep) {
                    self.from_types[..done].iter().for_each(|it| drop_member(&it.member, record));
                    return Err(error.inside(field.name()));
                }
            }
            for &(offset, make) in &self.made {
                make(record.add(offset));
            }
            for donor in &self.donors {
                Allocation::scratch(donor.ty.layout(), |at| {
                    (donor.make)(at);
                    let source = at.wrapping_sub(donor.offset);
                    for &&Member { offset, size, .. } in &donor.taken {
                        source
                            .wrapping_add(offset)
                            .copy_to_nonoverlapping(record.add(offset), size);
                    }
                    donor.dropped.iter().for_each(|member| drop_member(member, source));
                });
            }
        }
        Ok(())
    }
}

unsafe fn drop_member(member: &Member, record: *mut u8) {
    if let Some(drop) = member.drop {
        // SAFETY: the callers pass a record in which the member is filled.
        unsafe { drop(record.wrapping_add(member.offset)) };
    }
}

/// Lets the derive ask whether a type has `Default`. Method lookup prefers [`HasDefault`], which
/// needs one reference less, whenever its bound holds.
pub struct Probe<T>(pub PhantomData<T>);

#[doc(hidden)]
pub trait HasDefault<T> {
    fn default_fn(&self) -> Option<fn() -> T>;
}

impl<T: Default> HasDefault<T> for Probe<T> {
    fn default_fn(&self) -> Option<fn() -> T> {
        Some(T::default)
    }
}

#[doc(hidden)]
pub trait LacksDefault<T> {
    fn default_fn(&self) -> Option<fn() -> T> {
        None
    }
}

impl<T> LacksDefault<T> for &Probe<T> {}
