//! Figures for the latest frames, while the program runs.

use std::time::{Duration, Instant};

use crate::Profile;
use crate::mark::snapshot;

/// Follows the running program. Call [`Live::update`] at the same point of each frame, on any thread.
#[derive(Clone, Debug)]
pub struct Live {
    /// How often the figures change. Zero gives every single frame; the default of half a second
    /// gives means that stand still long enough to be read.
    pub period: Duration,
    previous: Option<(Instant, Profile)>,
    latest: Profile,
}

impl Default for Live {
    fn default() -> Self {
        Self::new(Duration::from_millis(500))
    }
}

impl Live {
    /// Takes the [`period`](Self::period).
    pub fn new(period: Duration) -> Self {
        Self { period, previous: None, latest: Profile::default() }
    }

    /// Takes new figures if the period has passed. Otherwise it only reads the clock.
    pub fn update(&mut self) -> &Profile {
        if self.previous.as_ref().is_none_or(|(time, _)| time.elapsed() >= self.period) {
            let now = snapshot(false);
            self.latest = match &self.previous {
                Some((_, previous)) => now.since(previous),
                None => now.clone(),
            };
            self.previous = Some((Instant::now(), now));
        }
        &self.latest
    }

    /// What happened in the last period; at first, all that happened before. Divide by its
    /// [`frames`](Profile::frames) for the mean of a frame.
    pub fn latest(&self) -> &Profile {
        &self.latest
    }
}
