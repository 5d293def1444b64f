//! The factory on show: where it comes from, and the edits to it.

use std::collections::VecDeque;
use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;
use std::time::Duration;

use jogak_net::{HostEvent, JoinerEvent, Session};
use jogak_shell::anyhow::{Context, Result};
use jogak_shell::{Budget, Executor, Task};
use jogak_spatial::Rect;

use crate::share::{Hosting, Joining, read_edit};
use crate::{Edit, Factory, Progress, generate, save, wire};

/// So that a backlog of edits is spread over frames.
const EDITS_PER_FRAME: usize = 64;

/// Where a factory comes from.
#[derive(Clone, Debug)]
pub enum Source {
    /// A Satisfactory save, which is only read.
    Save(PathBuf),
    /// So many made-up buildings.
    Generated(usize),
    /// What [`wire::encode`] made.
    Snapshot(Vec<u8>),
}

impl Source {
    /// The loading coroutine.
    pub async fn load(&self, progress: &Progress, budget: &Budget) -> Result<Factory> {
        Ok(match self {
            Self::Save(path) => {
                let read =
                    async { save::read(BufReader::new(File::open(path)?), progress, budget).await };
                read.await.with_context(|| path.display().to_string())?
            }
            Self::Generated(count) => generate(*count, progress, budget).await?,
            Self::Snapshot(bytes) => wire::decode(bytes, progress, budget).await?,
        })
    }
}

/// What has to be drawn again.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Change {
    Everything,
    Region(Rect),
}

enum Role {
    Alone,
    Host(Hosting),
    Joiner(Joining),
}

/// A factory that loads in the background and follows edits, its own and its peers'.
pub struct Model {
    factory: Option<Factory>,
    loading: Option<(Task<Result<Factory>>, Progress)>,
    role: Role,
    /// Edits in the order that counts, which wait while a factory loads.
    edits: VecDeque<Edit>,
}

impl Model {
    /// With no factory yet. A joiner's comes from its host.
    pub fn new(session: Option<Session>) -> Self {
        let role = match session {
            None => Role::Alone,
            Some(Session::Host(host)) => Role::Host(Hosting::new(host)),
            Some(Session::Joiner(joiner)) => Role::Joiner(Joining { joiner, failures: 0 }),
        };
        Self { factory: None, loading: None, role, edits: Default::default() }
    }

    /// The factory, once one has loaded.
    pub fn factory(&self) -> Option<&Factory> {
        self.factory.as_ref()
    }

    /// Starts to load. The factory on show stays until that succeeds.
    pub fn load(&mut self, source: Source, executor: &mut Executor) {
        let progress = Progress::default();
        let shared = progress.clone();
        let task = executor.spawn(async move |budget| source.load(&shared, budget).await);
        self.loading = Some((task, progress));
    }

    /// Makes an edit in the next update. A joiner's takes effect when its host sends it back.
    pub fn edit(&mut self, edit: Edit) -> Result<()> {
        match &mut self.role {
            Role::Joiner(joining) => joining.send(&edit)?,
            _ => self.edits.push_back(edit),
        }
        Ok(())
    }

    /// Polls the network, takes a finished load and applies edits. It can be called again after an error.
    pub fn update(
        &mut self,
        now: Duration,
        executor: &mut Executor,
        mut changed: impl FnMut(Change),
    ) -> Result<()> {
        self.receive(now, executor);
        if let Some(loaded) = self.loading.as_ref().and_then(|(task, _)| task.take()) {
            self.loading = None;
            self.factory = Some(loaded?);
            changed(Change::Everything);
            if let Role::Host(hosting) = &mut self.role {
                hosting.start_over();
            }
        }
        let Some(factory) = self.factory.as_mut().filter(|_| self.loading.is_none()) else {
            return Ok(());
        };
        for edit in self.edits.drain(..self.edits.len().min(EDITS_PER_FRAME)) {
            let Some(region) = factory.apply(&edit) else { continue };
            changed(Change::Region(region));
            if let Role::Host(hosting) = &mut self.role {
                hosting.tell(&edit)?;
            }
        }
        if let Role::Host(hosting) = &mut self.role {
            hosting.serve(factory, executor)?;
        }
        Ok(())
    }

    fn receive(&mut self, now: Duration, executor: &mut Executor) {
        let mut snapshot = None;
        match &mut self.role {
            Role::Alone => {}
            Role::Host(hosting) => {
                for event in hosting.host.poll(now) {
                    match event {
                        HostEvent::Joined(peer) => hosting.welcome(peer),
                        HostEvent::Message(_, bytes) => self.edits.extend(read_edit(&bytes)),
                        HostEvent::Left(_) => {}
                    }
                }
            }
            Role::Joiner(joining) => {
                for event in joining.joiner.poll(now) {
                    match event {
                        JoinerEvent::Snapshot(bytes) => {
                            // It holds the effect of all edits before it.
                            self.edits.clear();
                            snapshot = Some(bytes);
                        }
                        JoinerEvent::Message(bytes) => self.edits.extend(read_edit(&bytes)),
                        JoinerEvent::NoAnswer => joining.failures += 1,
                        _ => joining.failures = 0,
                    }
                }
            }
        }
        if let Some(bytes) = snapshot {
            self.load(Source::Snapshot(bytes), executor);
        }
    }

    /// What it is busy with, and how far that has come.
    pub fn progress(&self) -> Option<(&'static str, f32)> {
        if let Role::Joiner(joining) = &self.role
            && let Some(transfer) = joining.joiner.progress()
        {
            return Some(("Receiving", transfer.received as f32 / transfer.total as f32));
        }
        self.loading.as_ref().map(|(_, progress)| ("Loading", progress.get()))
    }

    /// Whether a factory is there, with no load or edit waiting.
    pub fn is_settled(&self) -> bool {
        self.factory.is_some() && self.loading.is_none() && self.edits.is_empty()
    }

    /// How many attempts in a row a joiner has made without an answer.
    pub fn failed_joins(&self) -> u32 {
        if let Role::Joiner(joining) = &self.role { joining.failures } else { 0 }
    }

    /// The session, in words.
    pub fn network(&self) -> Option<String> {
        match &self.role {
            Role::Alone => None,
            Role::Host(hosting) => Some(hosting.describe()),
            Role::Joiner(joining) => Some(joining.describe().into()),
        }
    }
}
