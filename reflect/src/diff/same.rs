//! Comparing stored state where it lies.

use crate::view::address;
use crate::{Fields, MAX_DEPTH, Reflect, ReflectExt, Shape, Type};

/// Whether the two would give equal [`Value`](crate::Value)s. Where that is not known, as past the
/// nesting limit, they count as different.
pub(super) fn same(a: &dyn Reflect, b: &dyn Reflect) -> bool {
    same_below(a, b, 0)
}

/// Whether this is a map or set in which finding a key shows that it is the same. Another type's `Eq`
/// may pass over some of what it stores.
pub(super) fn has_plain_keys(ty: &Type) -> bool {
    matches!(ty.shape(), Shape::Map(map) if matches!(map.key().shape(), Shape::Scalar(_)))
}

fn same_below(a: &dyn Reflect, b: &dyn Reflect, depth: usize) -> bool {
    // By address, since a reloaded library's type may keep its `TypeId` and change its layout.
    let ty = a.reflect_type();
    // SAFETY: both are of this type, and borrowed.
    std::ptr::eq(ty, b.reflect_type()) && unsafe { same_at(ty, address(a), address(b), depth) }
}

/// # Safety
///
/// `a` and `b` are values of `ty`.
unsafe fn same_at(ty: &'static Type, a: *const u8, b: *const u8, depth: usize) -> bool {
    let below = |a: &dyn Reflect, b: &dyn Reflect| same_below(a, b, depth + 1);
    // SAFETY: the values are of each shape, and their parts lie where it says.
    unsafe {
        match ty.shape() {
            Shape::Scalar(scalar) => scalar.same(a, b),
            _ if depth >= MAX_DEPTH => false,
            Shape::Struct(record) if record.unknown_fields_offset().is_none() => {
                record.fields().iter().all(|field| {
                    same_at(field.ty(), a.add(field.offset()), b.add(field.offset()), depth + 1)
                })
            }
            Shape::Struct(_) | Shape::Enum(_) => {
                let both = Fields::of(ty.value_at(a)).zip(Fields::of(ty.value_at(b)));
                both.is_some_and(|(a, b)| {
                    std::ptr::eq(a.record(), b.record())
                        && a.unknown() == b.unknown()
                        && a.iter().zip(b.iter()).all(|((_, a), (_, b))| below(a, b))
                })
            }
            Shape::Option(holder) | Shape::Pointer(holder) => {
                match (holder.get(a), holder.get(b)) {
                    (Some(a), Some(b)) => same_at(holder.inner(), a, b, depth + 1),
                    (a, b) => a == b,
                }
            }
            Shape::List(list) => match list.slice(a).zip(list.slice(b)) {
                Some(((a, len), (b, other_len))) => {
                    let mut offsets = (0..len).map(|index| index * list.item().layout().size());
                    len == other_len
                        && offsets.all(|at| same_at(list.item(), a.add(at), b.add(at), depth + 1))
                }
                None => {
                    let (a, b) = (list.items(a), list.items(b));
                    a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| below(a, b))
                }
            },
            Shape::Map(map) if has_plain_keys(ty) => {
                let (a, b) = (map.entries(a), map.entries(b));
                a.len() == b.len()
                    && a.iter().all(|(key, it)| b.get(key).is_some_and(|other| below(it, other)))
            }
            Shape::Object(object) => below(object.get(a), object.get(b)),
            Shape::Dynamic => *a.cast::<crate::Value>() == *b.cast(),
            Shape::Adapter(_) | Shape::Map(_) => {
                let stored = |at| ty.value_at(at).to_value();
                stored(a).is_ok_and(|a| stored(b) == Ok(a))
            }
        }
    }
}
