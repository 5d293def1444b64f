//! The level as it last was in bytes, and the commands since. From those another thread can make
//! an autosave, as a guest makes its copy, so that the game thread need not read every actor.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use jogak_engine::{Assets, Command, Level, World};

/// The default knows no level, and reads the whole world for its first autosave.
#[derive(Default)]
pub(crate) struct Journal {
    /// The last job fills it, unless that fails.
    base: Option<Arc<OnceLock<Vec<u8>>>>,
    commands: Vec<Command>,
}

/// Holds nothing of a game library, so it can go to any thread.
pub(crate) struct Job {
    from: Journal,
    next_base: Arc<OnceLock<Vec<u8>>>,
}

impl Journal {
    pub(crate) fn of(level: &Level) -> Result<Self> {
        Ok(Self { base: Some(Arc::new(level.to_bytes()?.into())), commands: Vec::new() })
    }

    /// Takes each [echo](World::apply_and_echo) of a command that has changed the level.
    pub(crate) fn note(&mut self, echoes: impl IntoIterator<Item = Command>) {
        if self.base.is_some() {
            self.commands.extend(echoes);
        }
    }

    /// The making of `world`'s bytes. The job before it must have ended.
    pub(crate) fn job(&mut self, world: &World) -> Result<Job> {
        if self.base.as_ref().is_none_or(|base| base.get().is_none()) {
            *self = Self::of(&world.level()?)?;
        }
        let next_base = Arc::<OnceLock<_>>::default();
        let next = Self { base: Some(next_base.clone()), commands: Vec::new() };
        Ok(Job { from: std::mem::replace(self, next), next_base })
    }
}

impl Job {
    /// The level in the binary format.
    pub(crate) fn run(&self) -> Result<&[u8]> {
        let base =
            self.from.base.as_deref().and_then(OnceLock::get).context("there is no level")?;
        let mut copy = World::new(Assets::default());
        copy.add_level(Level::from_bytes(base, &copy.loader())?.value)?;
        self.from.commands.iter().try_for_each(|command| copy.apply(command).map(drop))?;
        let bytes = copy.level()?.to_bytes()?;
        Ok(self.next_base.get_or_init(|| bytes))
    }
}
