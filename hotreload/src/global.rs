use std::any::Any;
use std::ops::Deref;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::{fmt, ptr};

/// A static that the host and its library share; an ordinary one exists once on each side.
/// [`interface!`](crate::interface) declares it, and it dereferences to its owner's value.
pub struct Global<T> {
    own: T,
    /// The other side's `own`, or null.
    bound: AtomicPtr<T>,
}

/// An unbound global.
pub const fn global<T>(own: T) -> Global<T> {
    Global { own, bound: AtomicPtr::new(ptr::null_mut()) }
}

impl<T> Deref for Global<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: only `bind` stores a pointer, to a static. Libraries are never unloaded.
        unsafe { self.bound.load(Ordering::Acquire).as_ref() }.unwrap_or(&self.own)
    }
}

impl<T: fmt::Debug> fmt::Debug for Global<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        (**self).fmt(f)
    }
}

/// A [`Global`] of any type.
pub trait Bind: Any + Sync {
    /// Follows the same global on the other side, whose type has been compared with this one's.
    fn bind(&self, owner: &'static dyn Bind);
}

impl<T: Sync + 'static> Bind for Global<T> {
    fn bind(&self, owner: &'static dyn Bind) {
        if let Some(owner) = (owner as &dyn Any).downcast_ref::<Self>() {
            self.bound.store((&raw const owner.own).cast_mut(), Ordering::Release);
        }
    }
}
