use std::any::type_name;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use crate::global::{Bind, global};
use crate::interface::HasCalls;
use crate::runtime::lock;
use crate::{Global, ImplementedBy};

/// A trait that the host implements and the library calls. [`interface!`](crate::interface)
/// declares it, and it dereferences to the trait. A panic in the host's method goes on in the
/// caller, and so does a call before [`provide`](Self::provide).
pub struct Service<I: HasCalls + ?Sized> {
    /// A function, so that the service is `Sync` whatever the trait is.
    relay: fn() -> &'static I,
    provider: Global<Mutex<Option<Arc<I::Calls>>>>,
}

impl<I: HasCalls + ?Sized> Service<I> {
    /// Sets or replaces the implementation. The host calls this, before it loads a library.
    pub fn provide<T>(&self, implementation: T)
    where
        I: ImplementedBy<T>,
    {
        let former = lock(&self.provider).replace(I::guard(implementation).into());
        // Outside the lock, since its `Drop` may call the service.
        drop(former);
    }
}

impl<I: HasCalls + ?Sized> Deref for Service<I> {
    type Target = I;

    fn deref(&self) -> &I {
        (self.relay)()
    }
}

/// A service without a provider, whose calls go to what `relay` gives.
pub const fn service<I: HasCalls + ?Sized>(relay: fn() -> &'static I) -> Service<I> {
    Service { relay, provider: global(Mutex::new(None)) }
}

/// The global that holds the provider.
pub fn service_global<I: HasCalls + ?Sized>(service: &'static Service<I>) -> &'static dyn Bind {
    &service.provider
}

/// The provider, for one call.
pub fn provider<I: HasCalls + ?Sized>(service: &Service<I>) -> Arc<I::Calls> {
    let provider = lock(&service.provider).clone();
    provider.unwrap_or_else(|| panic!("the host has not provided `{}`", type_name::<I>()))
}
