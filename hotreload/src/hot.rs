use std::mem;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use jogak_reflect::{Reflect, Registry, Report};

use crate::interface::{Description, HoldsState};
use crate::library::{Exports, Library};
use crate::runtime::lock;
use crate::{Cause, Error, ImplementedBy, Interface, Panic};

/// For this many `&mut self` calls new code is on trial: if it panics, what it did to the state is
/// discarded with it.
const TRIAL_CALLS: u64 = 100;

/// The game's code and its state. It dereferences to the interface's calls, which return a panic as
/// an error.
pub struct Hot<I: Interface + ?Sized> {
    /// Empty only while it is dropped.
    state: Option<Box<I::Calls>>,
    library: Library,
    /// The `&mut self` calls since the last swap.
    calls: u64,
    fallback: Option<Fallback>,
    generation: u64,
    pub(crate) host: Arc<Host>,
}

/// The code that ran before, and the state that was handed on from it.
struct Fallback {
    library: Library,
    state: Vec<u8>,
}

/// What a [`Hot`] shares with the thread that builds and loads for it.
pub(crate) struct Host {
    pub(crate) interface: Description,
    pub(crate) news: Mutex<News>,
    #[cfg(feature = "reload")]
    pub(crate) copies: Mutex<crate::dynamic::Copies>,
}

#[derive(Default)]
pub(crate) struct News {
    pub(crate) building: bool,
    pub(crate) library: Option<(Library, Instant)>,
    /// Newer than `library`.
    pub(crate) error: Option<Error>,
}

/// What [`Hot::reload`] would do now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Nothing.
    Current,
    /// Nothing yet.
    Building,
    /// Swap: to new code, or back from code that has panicked.
    Ready,
    /// Return an error.
    Failed,
}

/// What a swap did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reloaded {
    /// The fields of the state that were defaulted or dropped.
    pub report: Report,
    /// From when the library was built or found to when its code was live.
    pub latency: Duration,
}

impl Host {
    pub(crate) fn new<I: Interface + ?Sized>() -> Arc<Self> {
        Arc::new(Self {
            interface: I::describe(),
            news: Mutex::default(),
            #[cfg(feature = "reload")]
            copies: Mutex::default(),
        })
    }
}

impl<I: Interface + ?Sized> Hot<I> {
    /// Runs code that is linked into the host, as a release does. `T` is the library's state.
    pub fn linked<T: Reflect>() -> Result<Self, Error>
    where
        I: ImplementedBy<T>,
    {
        Self::start(Host::new::<I>(), Library::linked(Exports::new::<I, T>()))
    }

    pub(crate) fn start(host: Arc<Host>, library: Library) -> Result<Self, Error> {
        library.activate(&host.interface);
        let (state, _) = library.state::<I>(None).inspect_err(|_| library.retire())?;
        Ok(Self { state: Some(state), library, calls: 0, fallback: None, generation: 0, host })
    }

    /// The host's reflected types and functions, and the running library's.
    pub fn registry(&self) -> &Arc<Registry> {
        &self.library.registry
    }

    /// The library's state, to inspect or save.
    pub fn state(&self) -> &dyn Reflect {
        (**self).__state()
    }

    /// How many swaps there have been, those back to older code included. When it changes, forget
    /// whatever was derived from the library's types.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Runs `work`, which reaches the library's code by another way than the interface: through the
    /// trait objects, setters and defaults of its types. A panic there counts as one in a call.
    /// A panic in the host's own code within `work` aborts, unless the library is linked.
    pub fn guard<R>(&self, work: impl FnOnce() -> R) -> Result<R, Panic> {
        let runtime = self.library.exports.runtime;
        runtime.guard(work).inspect_err(|panic| runtime.note(panic))
    }

    /// What [`reload`](Self::reload) would do now.
    pub fn status(&self) -> Status {
        let news = lock(&self.host.news);
        if news.library.is_some() || self.panic().is_some() {
            Status::Ready
        } else if news.error.is_some() {
            Status::Failed
        } else if news.building {
            Status::Building
        } else {
            Status::Current
        }
    }

    /// Swaps in new code if there is any, or says why there is none. Call it between frames; it
    /// never waits for a build. If the host keeps values of the library's types, use
    /// [`reload_with`](Self::reload_with).
    pub fn reload(&mut self) -> Option<Result<Reloaded, Error>> {
        self.advance(&mut |old, new| match old.component_changed_in(new)? {
            Some(component) => Err(Error::NeedsHooks(component.qualified_name().to_string())),
            None => Ok(()),
        })
    }

    /// Like [`reload`](Self::reload), and carries over a `world` that holds the library's types.
    ///
    /// `before` saves it, given the old registry, as something free of those types. `after` makes a
    /// new world from that, given the new registry. Only if all succeeds is `world` replaced and the
    /// old one dropped. Both hooks run as in [`guard`](Self::guard).
    pub fn reload_with<World, Saved>(
        &mut self,
        world: &mut World,
        mut before: impl FnMut(&World, &Arc<Registry>) -> Result<Saved, Cause>,
        mut after: impl FnMut(Saved, &Arc<Registry>) -> Result<World, Cause>,
    ) -> Option<Result<Reloaded, Error>> {
        // An error may be of a type of the library's, so only its message leaves the guard.
        let failed = |cause: Cause| Error::Hook(cause.to_string().into());
        self.advance(&mut |old, new| {
            let saved = old.guard(|| before(world, &old.registry).map_err(failed))?;
            let loaded = new.guard(|| after(saved, &new.registry).map_err(failed))?;
            old.discard(mem::replace(world, loaded));
            Ok(())
        })
    }

    /// The panic of the running code, if there is older code to go back to.
    fn panic(&self) -> Option<Panic> {
        self.fallback.as_ref().and_then(|_| lock(&self.library.exports.runtime.panic).clone())
    }

    fn advance(&mut self, carry: Carry) -> Option<Result<Reloaded, Error>> {
        self.library.share_log_level();
        let panic = self.panic();
        let next = lock(&self.host.news).library.take();
        if let Some((library, found)) = next {
            let swapped = self.swap(library, panic.is_some(), carry);
            return Some(swapped.map(|report| Reloaded { report, latency: found.elapsed() }));
        }
        if let Some(panic) = panic {
            return Some(Err(self.roll_back(carry).err().unwrap_or(Error::RolledBack(panic))));
        }
        lock(&self.host.news).error.take().map(Err)
    }

    fn swap(&mut self, next: Library, panicked: bool, carry: Carry) -> Result<Report, Error> {
        let state = match &self.fallback {
            Some(fallback) if panicked && self.calls <= TRIAL_CALLS => fallback.state.clone(),
            _ => self.save()?,
        };
        let (former, report) = self.switch(next, &state, carry)?;
        // Code that has panicked is nothing to go back to.
        let library = self.fallback.take().filter(|_| panicked).map_or(former, |it| it.library);
        self.fallback = Some(Fallback { library, state });
        Ok(report)
    }

    /// Tries once: if the old code cannot take the state back, the new code keeps it.
    fn roll_back(&mut self, carry: Carry) -> Result<(), Error> {
        let Some(Fallback { library, state }) = self.fallback.take() else { return Ok(()) };
        let state = if self.calls <= TRIAL_CALLS { state } else { self.save()? };
        self.switch(library, &state, carry).map(drop)
    }

    fn save(&self) -> Result<Vec<u8>, Error> {
        self.library.guard(|| Ok(jogak_serialize::to_bytes(self.state())?))
    }

    /// Runs `next` with `state` and returns the library that ran, or changes nothing.
    fn switch(
        &mut self,
        next: Library,
        state: &[u8],
        carry: Carry,
    ) -> Result<(Library, Report), Error> {
        next.activate(&self.host.interface);
        let made =
            next.state::<I>(Some(state)).and_then(|made| match carry(&self.library, &next) {
                Ok(()) => Ok(made),
                Err(error) => {
                    next.discard(made);
                    Err(error)
                }
            });
        let (state, report) = made.inspect_err(|_| {
            next.retire();
            self.library.activate(&self.host.interface);
        })?;
        *lock(&next.exports.runtime.panic) = None;
        let former = mem::replace(&mut self.library, next);
        // First, so that a state which joins its threads when it is dropped does not wait for ever.
        former.retire();
        former.discard(self.state.replace(state));
        (self.calls, self.generation) = (0, self.generation + 1);
        Ok((former, report))
    }
}

/// Moves the host's data from one library to the next. It is the last step that can fail.
type Carry<'a> = &'a mut dyn FnMut(&Library, &Library) -> Result<(), Error>;

impl<I: Interface + ?Sized> Deref for Hot<I> {
    type Target = I::Calls;

    #[inline]
    fn deref(&self) -> &I::Calls {
        self.state.as_deref().expect("there is a state until the drop")
    }
}

impl<I: Interface + ?Sized> DerefMut for Hot<I> {
    #[inline]
    fn deref_mut(&mut self) -> &mut I::Calls {
        self.calls += 1;
        self.state.as_deref_mut().expect("there is a state until the drop")
    }
}

impl<I: Interface + ?Sized> Drop for Hot<I> {
    fn drop(&mut self) {
        self.library.retire();
        self.library.discard(self.state.take());
        // The thread may hold on to the host for longer than the process lives.
        #[cfg(feature = "reload")]
        lock(&self.host.copies).remove();
    }
}
