//! Sorts the system's events into the inbox of each watch that they concern.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind};
use parking_lot::{Condvar, Mutex};

/// How long a settled file waits for others that keep changing.
const PATIENCE: Duration = Duration::from_secs(1);
/// Past this many unpolled changes, whole folders are noted instead of their files.
const MOST_CHANGES: usize = 1 << 16;

#[derive(Default)]
pub(crate) struct Routes {
    /// Who watches each absolute path, and under what name.
    places: BTreeMap<PathBuf, Vec<(Arc<Inbox>, PathBuf)>>,
    /// Watched paths and folders above them that were made, removed or renamed.
    pub(crate) moved: BTreeSet<PathBuf>,
}

#[derive(Debug, Default)]
pub(crate) struct Inbox {
    filled: AtomicBool,
    pending: Mutex<Pending>,
    arrival: Condvar,
}

#[derive(Debug, Default)]
struct Pending {
    changes: BTreeMap<Subject, Change>,
    /// When the changes were last handed over or began, and when the newest came.
    span: Option<(Instant, Instant)>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Subject {
    /// The watched path as the caller spelled it.
    pub(crate) name: PathBuf,
    /// The way from there to what changed. Empty for the watched path itself.
    pub(crate) within: PathBuf,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    at: Instant,
    /// It did not exist before this burst.
    pub(crate) new: bool,
    /// It was made, removed or renamed, not just written.
    pub(crate) moved: bool,
}

impl Routes {
    pub(crate) fn add(&mut self, place: &Path, inbox: &Arc<Inbox>, name: &Path) {
        self.places.entry(place.to_owned()).or_default().push((inbox.clone(), name.to_owned()));
    }

    /// Undoes one [`add`](Self::add).
    pub(crate) fn remove(&mut self, place: &Path, inbox: &Arc<Inbox>, name: &Path) {
        let Some(routes) = self.places.get_mut(place) else { return };
        if let Some(at) = routes.iter().position(|(i, n)| Arc::ptr_eq(i, inbox) && n == name) {
            routes.swap_remove(at);
        }
        if routes.is_empty() {
            self.places.remove(place);
        }
    }

    pub(crate) fn deliver(&mut self, event: notify::Result<Event>) {
        let mut change = Change { at: Instant::now(), new: false, moved: true };
        let event = match event {
            Ok(event) if !event.need_rescan() => event,
            Err(error) if !error.paths.is_empty() => {
                Event { paths: error.paths, ..Event::default() }
            }
            // Events were lost, so anything may have changed.
            _ => return self.deliver_within(Path::new(""), change),
        };
        match event.kind {
            EventKind::Modify(ModifyKind::Name(_)) => {}
            EventKind::Access(AccessKind::Close(AccessMode::Write)) | EventKind::Modify(_) => {
                change.moved = false;
            }
            EventKind::Access(_) => return,
            kind => change.new = kind.is_create(),
        }
        for path in &event.paths {
            for place in path.ancestors() {
                let within = path.strip_prefix(place).unwrap_or(path);
                for (inbox, name) in self.places.get(place).into_iter().flatten() {
                    inbox.note(name, within, change);
                }
            }
            if change.moved {
                self.deliver_within(path, change);
            }
        }
    }

    /// Tells those who watch `path`, or something in it.
    fn deliver_within(&mut self, path: &Path, change: Change) {
        let from = self.places.range::<Path, _>((Bound::Included(path), Bound::Unbounded));
        let mut concerned = false;
        for (_, routes) in from.take_while(|(place, _)| place.starts_with(path)) {
            concerned = true;
            routes.iter().for_each(|(inbox, name)| inbox.note(name, Path::new(""), change));
        }
        if concerned {
            self.moved.insert(path.to_owned());
        }
    }
}

impl Inbox {
    fn note(&self, name: &Path, mut within: &Path, mut change: Change) {
        let mut pending = self.pending.lock();
        if pending.changes.len() >= MOST_CHANGES && within != Path::new("") {
            (within, change.moved) = (Path::new(""), true);
        }
        let subject = Subject { name: name.to_owned(), within: within.to_owned() };
        let noted = pending.changes.entry(subject).or_insert(change);
        noted.at = change.at;
        noted.moved |= change.moved;
        pending.span.get_or_insert((change.at, change.at)).1 = change.at;
        self.filled.store(true, Ordering::Release);
        self.arrival.notify_one();
    }

    /// Sleeps until there may be something to take, or for `most`.
    pub(crate) fn sleep(&self, quiet: Duration, most: Duration) {
        let mut pending = self.pending.lock();
        let unsettled = pending.span.map_or(most, |(_, last)| quiet.saturating_sub(last.elapsed()));
        self.arrival.wait_for(&mut pending, most.min(unsettled));
    }

    /// Takes the changes that have been followed by `quiet`.
    pub(crate) fn take_settled(&self, quiet: Duration) -> Vec<(Subject, Change)> {
        if !self.filled.load(Ordering::Acquire) {
            return Vec::new();
        }
        let mut pending = self.pending.lock();
        let now = Instant::now();
        let Some((first, last)) = pending.span else { return Vec::new() };
        if now - last < quiet && now - first < PATIENCE {
            return Vec::new();
        }
        let settled =
            pending.changes.extract_if(.., |_, change| now - change.at >= quiet).collect();
        pending.span = (!pending.changes.is_empty()).then_some((now, last));
        self.filled.store(pending.span.is_some(), Ordering::Release);
        settled
    }
}
