//! The game thread's half of the editor, which alone touches the world.

mod edits;
mod files;
mod outline;
mod publish;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jogak_engine::jogak_spatial::{Aabb, Ray};
use jogak_engine::{Actor, Assets, Changes, Clock, Command, Guid, World};
use jogak_net::PeerId;
use jogak_reflect::{Registry, Report};
use outline::Outline;

use crate::autosave::Autosave;
use crate::history::History;
use crate::journal::Journal;
use crate::messages::Marker;
use crate::sharing::{News, Role};
use crate::worlds::{self, Worlds};
use crate::{Action, Library, Line, Project, Snapshot};

const MAX_LOG: usize = 200;

/// What only the renderer's side knows of the actors. `()` sees nothing.
pub trait Sight {
    /// The first actor that a ray meets, and how far along.
    fn pick(&self, _ray: &Ray) -> Option<(Actor, f32)> {
        None
    }

    /// The box around an actor's own meshes.
    fn bounds(&self, _actor: Actor) -> Option<Aabb> {
        None
    }

    /// Why assets are missing or out of date.
    fn problems(&self) -> Vec<String> {
        Vec::new()
    }
}

impl Sight for () {}

/// The state of playing, which is thrown away on stopping.
#[derive(Default)]
struct Play {
    history: History,
    clock: Clock,
    paused: bool,
}

/// An open level. Each frame: [`update`](Self::update), [`take_changes`](Self::take_changes) for
/// the renderer, and [`publish`](Self::publish) for the interface.
pub struct Session {
    project: Project,
    worlds: Worlds,
    library: Library,
    types: Arc<Registry>,
    history: History,
    play: Play,
    role: Role,
    autosave: Autosave,
    journal: Journal,
    now: Duration,
    line: Line,
    /// The next snapshot.
    screen: Snapshot,
    /// In the order of selecting. A guest's new actor is here before it is in the world.
    selection: Vec<Guid>,
    outline: Outline,
    markers: BTreeMap<Guid, Marker>,
    gathered: HashSet<Guid>,
    changes: Changes,
    /// Whether the shown world is another than at the last `take_changes`.
    replaced: bool,
    /// Whether what is shown of the selection is out of date.
    stale: bool,
    wants_focus: bool,
    quit: bool,
}

impl Session {
    /// Opens the project's level, or as a guest, starts to fetch the host's.
    pub fn open(
        project: Project,
        library: Library,
        network: Option<jogak_net::Session>,
    ) -> Result<Self> {
        let mut session = Self {
            project: Project::default(),
            worlds: Worlds { level: World::new(Assets::default()), play: None },
            types: library.types(),
            library,
            history: History::default(),
            play: Play::default(),
            role: Role::new(network),
            autosave: Autosave::default(),
            journal: Journal::default(),
            now: Duration::ZERO,
            line: Line::default(),
            screen: Snapshot::default(),
            selection: Vec::new(),
            outline: Outline::default(),
            markers: BTreeMap::new(),
            gathered: HashSet::new(),
            changes: Changes::default(),
            replaced: true,
            stale: true,
            wants_focus: true,
            quit: false,
        };
        session.guarded(Self::list_components);
        session.load(project).map(|()| session)
    }

    /// The way to and from the interface.
    pub fn line(&self) -> Line {
        self.line.clone()
    }

    /// The level, as it would be saved.
    pub fn level(&self) -> &World {
        &self.worlds.level
    }

    /// The level or, while playing, its running copy.
    pub fn shown(&self) -> &World {
        self.worlds.shown()
    }

    /// Whether there is a level yet, which for a guest takes a moment.
    pub fn has_level(&self) -> bool {
        !self.role.is_guest() || self.role.host_types().is_some()
    }

    /// Whether the user has quit.
    pub fn has_quit(&self) -> bool {
        self.quit
    }

    /// Follows the library, the interface and the network, and plays for `seconds`. `now` is the
    /// time since any fixed moment.
    pub fn update(&mut self, now: Duration, seconds: f32, sight: &dyn Sight) {
        jogak_profiler::scope!("edit");
        self.now = now;
        self.follow_library();
        for request in self.line.take_requests() {
            self.stale = true;
            self.guarded(|session| session.answer(request, sight));
        }
        self.guarded(Self::follow_network);
        self.guarded(|session| session.advance(seconds));
        self.guarded(|session| {
            session.autosave.update(&session.worlds.level, &mut session.journal, now)
        });
    }

    /// Logs the error of `work`, or a panic of the library's code within it.
    fn guarded(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) {
        let (library, mut outcome) = (std::mem::take(&mut self.library), Ok(()));
        let guarded = library.guard(|| outcome = work(self));
        self.library = library;
        if let Err(error) = guarded.and(outcome) {
            self.log(format!("{error:#}"), true);
        }
    }

    /// Adds a line to what the user is told.
    pub fn log(&mut self, text: String, is_error: bool) {
        let log = Arc::make_mut(&mut self.screen.log);
        log.drain(..log.len().saturating_sub(MAX_LOG));
        log.push((text, is_error));
    }

    fn report(&mut self, report: &Report) {
        let dropped = report.names(jogak_reflect::ChangeKind::Dropped);
        if !dropped.is_empty() {
            self.log(format!("The game no longer has {}", dropped.join(", ")), true);
        }
    }

    fn follow_library(&mut self) {
        let before = self.library.generation();
        match self.library.swap(&mut self.worlds, self.role.host_types()) {
            None => return,
            Some(Err(error)) => self.log(format!("{error:#}"), true),
            Some(Ok(report)) => {
                self.log("Loaded the game library".into(), false);
                self.report(&report);
            }
        }
        if self.library.generation() != before {
            self.types = self.library.types();
            self.guarded(Self::list_components);
            self.level_replaced(Journal::default());
        }
    }

    fn level_replaced(&mut self, journal: Journal) {
        (self.replaced, self.journal) = (true, journal);
        if let Role::Host(host) = &mut self.role {
            host.resend();
        }
    }

    fn level_edited(&mut self, echoes: Vec<Command>) {
        match self.autosave.folder {
            Some(_) => self.journal.note(echoes),
            None => self.journal = Journal::default(),
        }
        self.screen.unsaved = true;
        self.autosave.note_edit(self.now);
        self.outline.note_edit();
    }

    fn follow_network(&mut self) -> Result<()> {
        let (level, selection) = (&mut self.worlds.level, &self.selection);
        let News { applied, replaced, overwritten, refusals } = match &mut self.role {
            Role::Alone => return Ok(()),
            Role::Host(host) => host.poll(self.now, level, &mut self.history, selection),
            Role::Guest(guest) => guest.poll(self.now, level, &self.types, selection),
        };
        self.replaced |= replaced && self.worlds.play.is_none();
        if replaced {
            self.journal = Journal::default();
        }
        if overwritten || !applied.is_empty() {
            self.level_edited(applied);
        }
        refusals.into_iter().for_each(|refusal| self.log(refusal, true));
        Ok(())
    }

    fn advance(&mut self, seconds: f32) -> Result<()> {
        let Some(world) = self.worlds.play.as_mut().filter(|_| !self.play.paused) else {
            return Ok(());
        };
        let stepped = (0..self.play.clock.steps(seconds)).try_for_each(|_| world.step(Clock::STEP));
        self.play.paused = stepped.is_err();
        stepped.context("Paused")
    }

    /// Every edit of this editor's comes through here.
    fn act(&mut self, action: Action) -> Result<()> {
        ensure!(self.has_level(), "The host's level has not come yet");
        if let Some(world) = &mut self.worlds.play {
            self.outline.note_edit();
            return self.play.history.perform(world, PeerId::HOST, action).map(drop);
        }
        if let Role::Guest(guest) = &mut self.role {
            guest.ask(action);
            return Ok(());
        }
        let echo = self.history.perform(&mut self.worlds.level, PeerId::HOST, action)?;
        if let Role::Host(host) = &mut self.role {
            host.share(echo.clone());
        }
        self.level_edited(vec![echo]);
        Ok(())
    }

    fn set_playing(&mut self, playing: bool) -> Result<()> {
        let Worlds { level, play } = &mut self.worlds;
        if playing != play.is_some() {
            match playing {
                true => *play = Some(worlds::copy(level, &self.types)?),
                // Made afresh, so that it sees the files that were saved meanwhile.
                false => (*level, *play) = (worlds::copy(level, level.registry())?, None),
            }
            (self.play, self.replaced) = (Play::default(), true);
        }
        Ok(())
    }

    fn leave(&mut self) -> Result<()> {
        if self.role.is_guest() {
            self.worlds = self.worlds.save()?.load(&self.types, None)?.0;
            self.role = Role::Alone;
            self.level_replaced(Journal::default());
        }
        Ok(())
    }
}
