//! Time in cycles: looping, reversing, and which moments a step has passed.

use crate::error::{self, Result};

/// What happens at the ends of a clip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Wrap {
    /// Starts again from the other end.
    #[default]
    Loop,
    /// Stops at the end.
    Clamp,
    /// Turns round. Each way is one cycle.
    PingPong,
}

impl Wrap {
    /// How far into the clip a phase is, from 0 to 1.
    pub(crate) fn fraction(self, phase: f64) -> f64 {
        match self {
            Self::Loop => phase - phase.floor(),
            Self::Clamp => phase.clamp(0.0, 1.0),
            Self::PingPong => 1.0 - (phase.rem_euclid(2.0) - 1.0).abs(),
        }
    }
}

/// A position in a playing clip or blend tree.
///
/// It counts cycles, not seconds, so that clips of different lengths that share it stay in phase.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Playhead {
    phase: f64,
    wrap: Wrap,
    started: bool,
    /// In a blend tree, the clip whose events count in this cycle.
    pub(crate) leader: u8,
}

impl Playhead {
    /// The most cycles in one step.
    pub const MAX_STEP: f64 = 1e6;
    /// Far beyond any playing time, yet whole cycles are still exact.
    const MAX_PHASE: f64 = 1e15;

    /// At the start.
    pub fn new(wrap: Wrap) -> Self {
        Self::at_phase(wrap, 0.0)
    }

    /// Part of the way through, from 0 to 1. A clamped clip that plays in reverse starts at 1.
    pub fn at(wrap: Wrap, fraction: f32) -> Result<Self> {
        error::fraction("a playhead's start", fraction)?;
        Ok(Self::at_phase(wrap, fraction.into()))
    }

    pub(crate) fn at_phase(wrap: Wrap, phase: f64) -> Self {
        Self { phase, wrap, started: false, leader: 0 }
    }

    /// Cycles since the start of the clip; negative after playing backwards past it.
    pub fn phase(&self) -> f64 {
        self.phase
    }

    /// How far into the clip this is, from 0 to 1. Multiply by a duration to get a time to sample.
    pub fn fraction(&self) -> f32 {
        self.wrap.fraction(self.phase) as f32
    }

    /// Moves by `seconds`, backwards if negative, in something that lasts `duration` seconds.
    ///
    /// With a duration of 0, a clamped playhead goes straight to the end and the others stay put.
    pub fn advance(&mut self, seconds: f32, duration: f32) -> Result<Span> {
        error::finite("a time step", &[seconds])?;
        error::non_negative("a duration", duration)?;
        error::require(self.is_sound(), "a playhead's phase", "below 1e15", self.phase)?;
        let cycles = if duration > 0.0 { f64::from(seconds) / f64::from(duration) } else { 0.0 };
        Self::expect_step(cycles)?;
        Ok(self.step(seconds.into(), duration))
    }

    pub(crate) fn expect_step(cycles: f64) -> Result<()> {
        error::require(cycles.abs() <= Self::MAX_STEP, "a step", "at most a million cycles", cycles)
    }

    /// Whether this can be played, as a deserialized one may not be.
    pub(crate) fn is_sound(&self) -> bool {
        self.phase.abs() < Self::MAX_PHASE
    }

    pub(crate) fn step(&mut self, seconds: f64, duration: f32) -> Span {
        let from = self.phase;
        let clamped = self.wrap == Wrap::Clamp;
        if seconds != 0.0 && (duration > 0.0 || clamped) {
            self.phase += seconds / f64::from(duration);
        }
        if clamped {
            self.phase = self.phase.clamp(0.0, 1.0);
        }
        let first = !self.started && seconds != 0.0;
        self.started |= first;
        Span { from, to: self.phase, wrap: self.wrap, first, backwards: seconds < 0.0 }
    }
}

/// The stretch that one [`Playhead::advance`] covered. Ask a clip for its
/// [events](crate::Clip::events_in) and [root motion](crate::Clip::root_motion).
///
/// A span includes its end, and only the very first includes its start. Each starts where the last
/// ended, so no moment is in two of them or in none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub(crate) from: f64,
    pub(crate) to: f64,
    pub(crate) wrap: Wrap,
    pub(crate) first: bool,
    pub(crate) backwards: bool,
}

impl Span {
    /// The cycle that the span sets off in.
    pub(crate) fn first_cycle(self) -> i64 {
        match self.wrap {
            Wrap::Clamp => 0,
            _ if self.backwards && self.first => self.from.ceil() as i64 - 1,
            _ => self.from.floor() as i64,
        }
    }

    /// The cycle that the span ends in.
    pub(crate) fn last_cycle(self) -> i64 {
        if self.wrap == Wrap::Clamp { 0 } else { self.to.floor() as i64 }
    }

    /// Each pass over one of `marks`, in the order of passing, with its cycle. `fraction` gives a
    /// mark's place in the clip, and they are in that order.
    pub(crate) fn passes<T>(
        self,
        marks: &[T],
        fraction: impl Fn(&T) -> f64 + Copy,
    ) -> impl Iterator<Item = (i64, &T)> {
        // A mark at the very end of a cycle is at the same phase as the start of the next, so
        // the search reaches one cycle lower than the span does.
        let (start, end) = match (self.wrap, self.backwards) {
            (Wrap::Clamp, _) => (0, 0),
            (_, false) => (self.first_cycle(), self.last_cycle()),
            (_, true) => (self.first_cycle(), self.last_cycle() - 1),
        };
        let cycles = if marks.is_empty() { 0 } else { start.abs_diff(end) as i64 + 1 };
        (0..cycles).flat_map(move |step| {
            let cycle = if self.backwards { start - step } else { start + step };
            let mirrored = self.wrap == Wrap::PingPong && cycle & 1 == 1;
            let marks = self.near(marks, fraction, cycle, mirrored);
            (0..marks.len()).filter_map(move |nth| {
                let mark =
                    &marks[if mirrored == self.backwards { nth } else { marks.len() - 1 - nth }];
                let offset = if mirrored { 1.0 - fraction(mark) } else { fraction(mark) };
                let phase = cycle as f64 + offset;
                let at_start = self.first && phase == self.from && cycle == start;
                // A turning point is in two cycles, and counts for the one that arrives at it.
                let leaving = self.wrap == Wrap::PingPong && offset == f64::from(self.backwards);
                let passed = if self.backwards {
                    self.to <= phase && phase < self.from
                } else {
                    self.from < phase && phase <= self.to
                };
                (at_start || passed && !leaving).then_some((cycle, mark))
            })
        })
    }

    /// The marks that the span may pass in one cycle, with room for rounding.
    fn near<T>(
        self,
        marks: &[T],
        fraction: impl Fn(&T) -> f64,
        cycle: i64,
        mirrored: bool,
    ) -> &[T] {
        let [a, b] = [self.from, self.to].map(|phase| phase - cycle as f64);
        let [a, b] = if mirrored { [1.0 - a, 1.0 - b] } else { [a, b] };
        let slack = 4.0 * f64::EPSILON * (2.0 + (cycle as f64).abs());
        let marks = &marks[marks.partition_point(|mark| fraction(mark) < a.min(b) - slack)..];
        &marks[..marks.partition_point(|mark| fraction(mark) <= a.max(b) + slack)]
    }
}
