//! Compressed clips, and the descriptions they are built from.

mod build;
#[cfg(feature = "rkyv")]
pub(crate) mod cook;
mod curve;
mod desc;
mod fit;
mod keys;
mod root_motion;
mod section;

use std::sync::Arc;

pub use desc::{Additive, Channel, ClipDesc, Interpolation, Property, Tolerance};
pub use root_motion::{RootMotion, RootMotionDesc};

use crate::blend::{ClipSample, Sum};
use crate::error::{self, Error, Result};
use crate::playhead::Span;
use crate::pose::{Layout, Pose};

/// A named moment in a clip, such as a footstep.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub struct Event {
    /// Need not be unique.
    pub name: String,
    /// Seconds from the start of the clip.
    pub time: f32,
}

/// A compressed animation of one skeleton. Clones share their data.
///
/// Sampling keeps no state, so it costs the same forwards, backwards and at random.
#[derive(Clone, Debug)]
pub struct Clip {
    name: Arc<str>,
    pub(crate) layout: Layout,
    duration: f32,
    additive: bool,
    pub(crate) keys: keys::Keys,
    root: Option<root_motion::RootTrack>,
    /// In order of time.
    events: Arc<[Event]>,
}

impl Clip {
    /// The name it was built with.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Seconds from 0 to the last key. It is 0 for a single pose.
    pub fn duration(&self) -> f32 {
        self.duration
    }

    /// Whether it holds differences, for [`Pose::layer`] to add to another pose.
    pub fn is_additive(&self) -> bool {
        self.additive
    }

    /// The bytes that it takes, itself and all that it points to.
    pub fn memory_used(&self) -> usize {
        let events = self.events.iter().map(|event| size_of::<Event>() + event.name.len());
        let root = self.root.as_ref().map_or(0, root_motion::RootTrack::memory_used);
        size_of::<Self>() + self.name.len() + self.keys.memory_used() + root + events.sum::<usize>()
    }

    /// Overwrites all of `pose` with the clip at `time` seconds, clamped to the clip.
    pub fn sample(&self, time: f32, pose: &mut Pose) -> Result<()> {
        self.expect_sample(time, pose)?;
        Sum::single(pose).add_clips(&[ClipSample { clip: self, time, weight: 1.0 }], 1.0);
        Ok(())
    }

    /// The events, in order of time.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The same clip with these events, in place of any it had. Each must lie within the clip.
    pub fn with_events(mut self, events: impl Into<Vec<Event>>) -> Result<Self> {
        let mut events = events.into();
        for event in &mut events {
            // People type a rounded duration for "at the end".
            if !(0.0..=self.duration + 1e-3).contains(&event.time) {
                let Event { name, time } = event;
                let end = self.duration;
                let problem = format!("event {name:?} at {time} s is outside 0 to {end} s");
                return Err(Error::Clip { clip: self.name().into(), problem });
            }
            event.time = event.time.min(self.duration);
        }
        events.sort_by(|a, b| a.time.total_cmp(&b.time));
        self.events = events.into();
        Ok(self)
    }

    /// The events that a step has passed, in the order of passing and once for each pass.
    pub fn events_in(&self, span: Span) -> impl Iterator<Item = &Event> {
        self.event_passes(span).map(|(_, event)| event)
    }

    /// As [`Clip::events_in`], with the cycle of each pass.
    pub(crate) fn event_passes(&self, span: Span) -> impl Iterator<Item = (i64, &Event)> {
        let duration = f64::from(self.duration).max(f64::MIN_POSITIVE);
        span.passes(&self.events, move |event| f64::from(event.time) / duration)
    }

    /// How far a step has carried the character. It is none unless the clip was built with
    /// [`ClipDesc::root_motion`].
    pub fn root_motion(&self, span: Span) -> RootMotion {
        self.root.as_ref().map_or(RootMotion::NONE, |root| root.over(span, self.duration))
    }

    #[inline]
    pub(crate) fn expect_layout(&self, layout: Layout) -> Result<()> {
        if self.layout == layout {
            return Ok(());
        }
        Err(Error::OtherSkeleton(format!("clip {:?}", self.name)))
    }

    #[inline]
    pub(crate) fn expect_sample(&self, time: f32, pose: &Pose) -> Result<()> {
        self.expect_layout(pose.layout)?;
        error::finite("a sample's time", &[time])
    }
}
