//! All that passes between the interface and the game thread.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::{Affine3A, Vec3};
use jogak_engine::jogak_spatial::{Aabb, Ray};
use jogak_engine::{AssetPath, Guid, Transform, Volume};
use jogak_inspector::Schema;
use jogak_reflect::Value;

use crate::Action;

/// What the interface asks of the game thread. Those that edit become one [`Action`] there.
#[derive(Clone, Debug)]
pub enum Request {
    /// Edits, undoes or redoes.
    Act(Action),
    /// Adds an actor and selects it.
    Create {
        /// An asset, or the name of a component, or else the name of an empty actor.
        what: String,
        /// It goes where this meets a mesh or the ground.
        ray: Ray,
    },
    /// Deletes the selected actors.
    Delete,
    /// Copies them, and selects the copies.
    Duplicate,
    /// Gives an actor, or the selection if that is part of it, another place in the hierarchy.
    Move {
        /// Which.
        actor: Guid,
        /// Its new parent.
        parent: Option<Guid>,
        /// The sibling that it goes before.
        before: Option<Guid>,
    },
    /// Selects an actor or nothing. With `true`, it joins or leaves the selection.
    Select(Option<Guid>, bool),
    /// The same for what a ray meets.
    Pick(Ray, bool),
    /// Asks for the box around the selection, or else around the level.
    Focus,
    /// Opens or closes an actor's row.
    Fold(Guid),
    /// Lists only the actors whose name, class or a component's name holds this text.
    Search(String),
    /// The outliner's rows that are in view.
    Rows(Range<usize>),
    /// Reads the project's folder again.
    ListAssets,
    /// Starts or stops playing.
    Play(bool),
    /// Pauses playing, or goes on.
    Pause(bool),
    /// Saves to a file.
    Save(PathBuf),
    /// Loads the work that a dead editor left, or discards it.
    Recover(bool),
    /// Leaves a session as a guest, and keeps the level.
    Leave,
    /// Closes the level if all is saved, and otherwise asks. A save answers that.
    Close(Next),
    /// The other answers: go on without saving, or stay.
    Discard(bool),
}

/// What follows the closing of a level.
#[derive(Clone, Debug)]
pub enum Next {
    /// The editor ends.
    Quit,
    /// An empty level in the same project.
    New,
    /// Another level, or an import.
    Open(PathBuf),
}

/// What the interface shows. Its size does not depend on the level's.
#[derive(Clone, Default)]
pub struct Snapshot {
    /// Where a save goes.
    pub file: Option<PathBuf>,
    /// The name to offer for a save.
    pub(crate) suggested_file: PathBuf,
    /// Whether there is unsaved work.
    pub unsaved: bool,
    /// Whether a dead editor's work can be recovered.
    pub recoverable: bool,
    pub(crate) closing: Option<Next>,
    /// While playing, whether it is paused.
    pub(crate) paused: Option<bool>,
    pub(crate) building: bool,
    pub(crate) labels: [String; 2],
    pub(crate) actors: usize,
    pub(crate) outline: Rows,
    pub(crate) selected: Arc<Selected>,
    pub(crate) markers: Arc<Vec<Marker>>,
    /// The others' selections: whose, which actor and where.
    pub peers: Vec<(u64, Guid, Aabb)>,
    /// How the session is doing, if there is one.
    pub(crate) session: Option<String>,
    /// For a host.
    pub(crate) invitation: Option<String>,
    pub(crate) components: Arc<Vec<Addable>>,
    pub(crate) assets: Arc<Vec<AssetPath>>,
    /// What has happened, oldest first, and whether it is an error.
    pub log: Arc<Vec<(String, bool)>>,
    /// Why assets are missing or out of date.
    pub problems: Vec<String>,
    /// The box to look at, and a count that goes up when it should be looked at.
    pub(crate) focus: Option<(u64, Aabb)>,
}

/// The outliner's rows that are in view, and some on either side.
#[derive(Clone, Default)]
pub(crate) struct Rows {
    pub(crate) total: usize,
    pub(crate) first: usize,
    pub(crate) rows: Vec<Row>,
    /// The row to scroll to, and a count that goes up when it should be.
    pub(crate) reveal: (u64, usize),
}

#[derive(Clone)]
pub(crate) struct Row {
    pub(crate) guid: Guid,
    pub(crate) parent: Option<Guid>,
    pub(crate) name: String,
    pub(crate) depth: usize,
    /// Whether its children are shown, if it has any.
    pub(crate) open: Option<bool>,
    pub(crate) active: bool,
    pub(crate) selected: bool,
    pub(crate) gathered: bool,
}

#[derive(Default)]
pub(crate) struct Selected {
    /// Those without a selected actor above them.
    pub(crate) tops: Vec<Placed>,
    /// The one that was selected last.
    pub(crate) actor: Option<Guid>,
    pub(crate) components: Vec<Inspected>,
    /// Its `Info::disabled`.
    pub(crate) disabled: Vec<String>,
    /// How many actors its collector gathers, if it has one.
    pub(crate) gathered: Option<usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Placed {
    pub(crate) guid: Guid,
    pub(crate) parent: Affine3A,
    pub(crate) local: Transform,
}

pub(crate) struct Inspected {
    pub(crate) name: String,
    /// `None` if this build lacks the type.
    pub(crate) schema: Option<Schema>,
    pub(crate) value: Value,
}

/// A component that can be added.
pub(crate) struct Addable {
    pub(crate) schema: Schema,
    pub(crate) default: Value,
}

/// Stands in the viewport for an actor that has nothing solid to click on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Marker {
    pub(crate) guid: Guid,
    pub(crate) placement: Affine3A,
    pub(crate) color: Vec3,
    pub(crate) volume: Option<Volume>,
}

/// Joins the two threads. Clones share it, and neither side holds it for longer than a swap.
#[derive(Clone, Default)]
pub struct Line(Arc<Mutex<(Vec<Request>, Arc<Snapshot>)>>);

impl Line {
    fn lock(&self) -> MutexGuard<'_, (Vec<Request>, Arc<Snapshot>)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Queues a request for the game thread's next frame.
    pub fn send(&self, request: Request) {
        self.lock().0.push(request);
    }

    /// The newest snapshot.
    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.lock().1.clone()
    }

    pub(crate) fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.lock().0)
    }

    pub(crate) fn publish(&self, snapshot: Snapshot) {
        self.lock().1 = snapshot.into();
    }
}
