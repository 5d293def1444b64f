//! Paths that are looked up once and followed many times.

use std::marker::PhantomData;

use crate::path::{field_index, has_no_parts, index};
use crate::{Error, ListShape, Patch, Path, Range, Reflect, ReflectExt, Shape, Type, Wrapper};

/// A [`Path`] to a `T`, checked against a root type and reduced to offsets.
///
/// Fields, arrays, `Vec`s, boxes and options cost a few instructions each. A path that meets an
/// accessor, an enum, a map, an adapter or a trait object is followed by name at each use.
///
/// ```
/// use jogak_reflect::{Reflect, ResolvedPath, Type};
///
/// #[derive(Reflect)]
/// struct Led { colour: [f32; 3] }
///
/// let green = ResolvedPath::<f32>::new(Type::of::<Led>(), "colour[1]")?;
/// let mut led = Led { colour: [1.0, 0.5, 0.0] };
/// green.set(&mut led, 0.75)?;
/// assert_eq!(green.get(&led)?, 0.75);
/// # Ok::<(), jogak_reflect::Error>(())
/// ```
pub struct ResolvedPath<T> {
    /// The root type, if reading needs nothing but the hops.
    direct_root: Option<&'static Type>,
    /// Whether writing needs nothing but the hops and the range.
    writes_directly: bool,
    range: Option<Range>,
    /// Each follows an offset.
    hops: Vec<(usize, Indirection)>,
    offset: usize,
    path: Path,
    target: PhantomData<fn() -> T>,
}

enum Indirection {
    Inner(&'static Wrapper),
    Item(&'static ListShape, usize),
}

impl<T: Reflect + Clone> ResolvedPath<T> {
    /// Fails if the text is not a path, or if the types show that it cannot lead to a `T`.
    pub fn new(root: &'static Type, path: &str) -> Result<Self, Error> {
        let mut this = Self {
            direct_root: Some(root),
            writes_directly: matches!(T::type_info().shape(), Shape::Scalar(_))
                || matches!(T::type_info().shape(), Shape::Struct(record) if record.is_vector()),
            range: None,
            hops: Vec::new(),
            offset: 0,
            path: path.parse()?,
            target: PhantomData,
        };
        let (mut ty, mut taken) = (root, 0);
        let resolved = loop {
            match this.resolve(ty, taken) {
                Ok(Some((next, steps))) => (ty, taken) = (next, taken + steps),
                other => break other.map(drop),
            }
        };
        let steps = this.path.0[..taken].iter();
        resolved.map_err(|error| steps.rfold(error, |error, step| error.inside(step.clone())))?;
        Ok(this)
    }

    /// Goes one type deeper. Returns that type and the steps used, or `None` at the end.
    fn resolve(
        &mut self,
        ty: &'static Type,
        taken: usize,
    ) -> Result<Option<(&'static Type, usize)>, Error> {
        let step = self.path.0.get(taken);
        let (next, steps, hop) = match (ty.shape(), step) {
            (_, None) if ty == T::type_info() => return Ok(None),
            (Shape::Option(wrapper) | Shape::Pointer(wrapper), _) => {
                (wrapper.inner(), 0, Some(Indirection::Inner(wrapper)))
            }
            (Shape::Struct(record), Some(step)) => {
                let field = &record.fields()[field_index(record, step)?];
                self.direct_root = self.direct_root.filter(|_| !field.has_getter());
                self.writes_directly &= !field.has_setter() && !field.is_read_only();
                self.range = field.range().or(self.range);
                self.offset += field.offset();
                (field.ty(), 1, None)
            }
            (Shape::List(list), Some(step)) => match (index(step)?, list.fixed_len()) {
                (index, None) => (list.item(), 1, Some(Indirection::Item(list, index))),
                (index, Some(len)) if index < len => {
                    self.offset += index * list.item().layout().size();
                    (list.item(), 1, None)
                }
                _ => return Err(crate::path::absent(step)),
            },
            (Shape::Scalar(_), Some(step)) => return Err(has_no_parts(ty, step)),
            (Shape::Adapter(_) | Shape::Object(_) | Shape::Dynamic, _) | (_, Some(_)) => {
                self.direct_root = None;
                return Ok(None);
            }
            (_, None) => return Err(Error::mismatch(T::type_info(), ty)),
        };
        self.hops.extend(hop.map(|hop| (std::mem::take(&mut self.offset), hop)));
        Ok(Some((next, steps)))
    }

    /// The path that was resolved.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The value, read through getters.
    #[inline]
    pub fn get<R: Reflect + ?Sized>(&self, root: &R) -> Result<T, Error> {
        if self.is_direct(root.reflect_type()) {
            // SAFETY: the root is of the type that the hops were made for, and they end at a `T`.
            unsafe {
                if let Some(at) = self.locate((&raw const *root).cast_mut().cast(), false) {
                    return Ok(T::clone(&*at));
                }
            }
        }
        self.get_by_name(root.as_reflect())
    }

    /// Sets the value, with the checks and setters of a [`Patch`] but without making an inverse.
    #[inline]
    pub fn set<R: Reflect + ?Sized>(&self, root: &mut R, value: T) -> Result<(), Error> {
        let in_range = |range: Range| value.to_value().is_ok_and(|it| range.check(&it).is_ok());
        if self.writes_directly
            && self.is_direct(R::reflect_type(root))
            && self.range.is_none_or(in_range)
        {
            // SAFETY: as in `get`, and the root is borrowed mutably.
            unsafe {
                if let Some(at) = self.locate((&raw mut *root).cast(), true) {
                    *at = value;
                    return Ok(());
                }
            }
        }
        self.set_by_name(root.as_reflect_mut(), &value)
    }

    /// Compares addresses, since a reloaded type may keep its `TypeId` and change its layout.
    #[inline]
    fn is_direct(&self, root: &Type) -> bool {
        self.direct_root.is_some_and(|direct| std::ptr::eq(direct, root))
    }

    #[inline]
    unsafe fn locate(&self, mut at: *mut u8, to_write: bool) -> Option<*mut T> {
        // SAFETY: each hop starts from a value of the type that it was made for.
        unsafe {
            for (offset, hop) in &self.hops {
                at = at.add(*offset);
                at = match (hop, to_write) {
                    (Indirection::Inner(wrapper), false) => wrapper.get(at)?.cast_mut(),
                    (Indirection::Inner(wrapper), true) => (wrapper.get_mut)(at)?,
                    (&Indirection::Item(list, index), false) => {
                        let (start, _) = list.slice(at).filter(|&(_, len)| index < len)?;
                        start.add(index * list.item().layout().size()).cast_mut()
                    }
                    (&Indirection::Item(list, index), true) => {
                        (&raw mut *(*(list.as_list)(at)).item_mut(index)?).cast()
                    }
                };
            }
            Some(at.add(self.offset).cast())
        }
    }

    #[cold]
    fn get_by_name(&self, root: &dyn Reflect) -> Result<T, Error> {
        let read = |value: &dyn Reflect| match value.downcast_ref::<T>() {
            Some(value) => Ok(value.clone()),
            None => value.to_value()?.to(),
        };
        let steps = self.path.0.iter();
        let located = |error| steps.rfold(error, |error: Error, step| error.inside(step.clone()));
        self.path.with(root, read)?.map_err(located)
    }

    #[cold]
    fn set_by_name(&self, root: &mut dyn Reflect, value: &T) -> Result<(), Error> {
        Patch::new().set(self.path.clone(), value.to_value()?).apply(root).map(drop)
    }
}
