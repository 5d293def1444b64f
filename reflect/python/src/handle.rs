//! Values that Rust owns and scripts change in place.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::ops::DerefMut;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use jogak_reflect::{Kind, Reflect, Type};
use parking_lot::{Mutex, MutexGuard};

pub(crate) type Cell = Arc<Mutex<Box<dyn Reflect>>>;

/// One for the process, as the interpreter is. No id is used twice.
static LIVING: Mutex<BTreeMap<u64, Cell>> = Mutex::new(BTreeMap::new());
static NEXT_ID: AtomicU64 = AtomicU64::new(1);

/// Owns a value that scripts reach through its [`Handle`]. Dropping it makes every handle stale.
pub struct Shared<T: Reflect> {
    cell: Cell,
    handle: Handle<T>,
}

impl<T: Reflect> Shared<T> {
    /// Takes the value.
    pub fn new(value: T) -> Self {
        let cell: Cell = Arc::new(Mutex::new(Box::new(value)));
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        LIVING.lock().insert(id, cell.clone());
        Self { cell, handle: Handle { id, target: PhantomData } }
    }

    /// What to give a script.
    pub fn handle(&self) -> Handle<T> {
        self.handle
    }

    /// Waits for the value. Until the guard is dropped, its handles give [`HandleError::InUse`].
    pub fn lock(&self) -> impl DerefMut<Target = T> {
        MutexGuard::map(self.cell.lock(), |value| value.downcast_mut().expect("it was made of a T"))
    }
}

impl<T: Reflect> Drop for Shared<T> {
    fn drop(&mut self) {
        LIVING.lock().remove(&self.handle.id);
    }
}

/// A reference to a [`Shared`] value, for arguments, results and fields. Python sees an instance of
/// `T`'s class, which raises `ReferenceError` once the value is gone.
#[derive(Reflect)]
#[reflect(kind(Target))]
pub struct Handle<T: Reflect> {
    id: u64,
    #[reflect(skip)]
    target: PhantomData<T>,
}

/// Why a [`Handle`] does not give its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum HandleError {
    /// Its [`Shared`] was dropped.
    #[error("this object no longer exists")]
    Stale,
    /// It is locked. Waiting could never end, as the holder may be this very thread.
    #[error("this object is in use")]
    InUse,
}

impl<T: Reflect> Handle<T> {
    /// Lends the value.
    pub fn with<R>(self, work: impl FnOnce(&mut T) -> R) -> Result<R, HandleError> {
        let cell = find(self.id)?;
        let mut value = cell.try_lock().ok_or(HandleError::InUse)?;
        value.downcast_mut().map(work).ok_or(HandleError::Stale)
    }
}

pub(crate) fn find(id: u64) -> Result<Cell, HandleError> {
    LIVING.lock().get(&id).cloned().ok_or(HandleError::Stale)
}

/// Marks the types of handles.
pub(crate) struct Target {
    pub(crate) ty: fn() -> &'static Type,
    pub(crate) id: fn(&dyn Reflect) -> u64,
}

impl<T: Reflect> Kind<Handle<T>> for Target {
    fn new() -> Self {
        Self { ty: Type::of::<T>, id: |it| it.downcast_ref().map_or(0, |it: &Handle<T>| it.id) }
    }
}

impl<T: Reflect> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Reflect> Copy for Handle<T> {}

impl<T: Reflect> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<T: Reflect> Eq for Handle<T> {}

impl<T: Reflect> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} #{}", Type::of::<T>(), self.id)
    }
}
