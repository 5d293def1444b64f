//! Blend spaces whose samples are clips or other blend spaces.

use arrayvec::ArrayVec;
use glam::Vec2;

use crate::blend::{Blender, ClipSample, Sum};
use crate::blend_space::BlendSpace;
use crate::clip::{Clip, Event, RootMotion};
use crate::error::{self, Error, Result};
use crate::playhead::{Playhead, Span};
use crate::pose::Pose;

/// A clip, or a blend space of smaller trees.
///
/// Its clips play in phase: each is stretched to the weighted mean of their lengths, so that feet
/// land together. Nested weights multiply, and all clips meet in one average.
#[derive(Clone, Debug)]
pub struct BlendTree {
    /// The leaves from left to right. There is at least one.
    clips: Vec<Clip>,
    root: Node,
    parameters: usize,
    depth: usize,
}

#[derive(Clone, Debug)]
enum Node {
    Clip,
    /// Each child comes with its number of leaves.
    Space {
        space: BlendSpace,
        axes: [usize; 2],
        children: Vec<(Node, usize)>,
    },
}

impl From<Clip> for BlendTree {
    fn from(clip: Clip) -> Self {
        Self { clips: vec![clip], root: Node::Clip, parameters: 0, depth: 0 }
    }
}

impl BlendTree {
    /// The most leaves in one tree.
    pub const MAX_CLIPS: usize = 128;
    /// The most blend spaces on the way to a leaf.
    pub const MAX_DEPTH: usize = 16;

    /// Puts a clip or a tree at each sample of `space`.
    ///
    /// `axes` are the indices of x and y in the parameters given to [`BlendTree::mix`]. A linear
    /// space ignores y, so give it x twice.
    pub fn new(
        space: BlendSpace,
        axes: [usize; 2],
        samples: impl IntoIterator<Item = impl Into<Self>>,
    ) -> Result<Self> {
        let (mut clips, mut children) = (Vec::new(), Vec::new());
        let (mut parameters, mut depth) = (axes[0].max(axes[1]).saturating_add(1), 1);
        for child in samples.into_iter().map(Into::into) {
            parameters = parameters.max(child.parameters);
            depth = depth.max(child.depth + 1);
            children.push((child.root, child.clips.len()));
            clips.extend(child.clips);
            error::count("clips in a blend tree", 1, Self::MAX_CLIPS, clips.len())?;
        }
        error::length("samples", space.positions().len(), children.len())?;
        error::count("nested blend spaces", 1, Self::MAX_DEPTH, depth)?;
        for clip in &clips {
            clip.expect_layout(clips[0].layout)?;
            if clip.is_additive() != clips[0].is_additive() {
                return Err(Error::Additive);
            }
        }
        Ok(Self { clips, root: Node::Space { space, axes, children }, parameters, depth })
    }

    /// The leaves, from the first sample's to the last's.
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }

    /// Weighs the clips for these parameter values.
    #[inline]
    pub fn mix(&self, parameters: &[f32]) -> Result<Mix<'_>> {
        let Some(used) = parameters.get(..self.parameters) else {
            let (expected, found) = (self.parameters, parameters.len());
            return Err(Error::Length { what: "parameters", expected, found });
        };
        error::finite("a parameter", used)?;
        Ok(self.mix_checked(parameters))
    }

    /// As [`BlendTree::mix`], for parameters that are known to be enough, and finite.
    #[inline]
    pub(crate) fn mix_checked(&self, parameters: &[f32]) -> Mix<'_> {
        let mut mix = Mix { clips: &self.clips, weights: ArrayVec::new() };
        mix.add(&self.root, 0, 1.0, parameters);
        mix
    }
}

/// The clips of a [`BlendTree`] that have weight at one point.
#[derive(Clone, Debug)]
pub struct Mix<'a> {
    clips: &'a [Clip],
    weights: ArrayVec<(u8, f32), { BlendTree::MAX_CLIPS }>,
}

impl<'a> Mix<'a> {
    fn add(&mut self, node: &Node, mut leaf: usize, weight: f32, parameters: &[f32]) {
        let Node::Space { space, axes, children } = node else {
            return self.weights.push((leaf as u8, weight));
        };
        let weights = &mut [0.0; BlendSpace::MAX_SAMPLES][..children.len()];
        space.write_weights(Vec2::from(axes.map(|axis| parameters[axis])), weights);
        for ((child, leaves), &share) in children.iter().zip(&*weights) {
            if weight * share > 0.0 {
                self.add(child, leaf, weight * share, parameters);
            }
            leaf += leaves;
        }
    }

    /// Each clip that has weight. The weights sum to 1.
    pub fn clips(&self) -> impl Iterator<Item = (&'a Clip, f32)> {
        self.weights.iter().map(|&(leaf, weight)| (&self.clips[usize::from(leaf)], weight))
    }

    /// Seconds for one cycle: the weighted mean over the clips, leaving out single poses.
    pub fn duration(&self) -> f32 {
        let (mut seconds, mut total) = (0.0, 0.0);
        for (clip, weight) in self.clips().filter(|(clip, _)| clip.duration() > 0.0) {
            seconds += f64::from(clip.duration()) * f64::from(weight);
            total += f64::from(weight);
        }
        if total > 0.0 { (seconds / total) as f32 } else { 0.0 }
    }

    /// Moves `playhead` on by `seconds`, and gives the weighted root motion of the step.
    ///
    /// Events come from one clip in each cycle, the heaviest as the cycle starts, so a footstep
    /// that a walk and a run both mark fires once however the weights shift. A clip without events
    /// takes over, and hands over, at once.
    pub fn advance(
        &self,
        playhead: &mut Playhead,
        seconds: f32,
        on_event: impl FnMut(&'a Clip, &'a Event),
    ) -> Result<RootMotion> {
        let span = playhead.advance(seconds, self.duration())?;
        self.fire_events(playhead, span, on_event);
        Ok(self.root_motion(span))
    }

    /// Blends the clips at `fraction` of their lengths, usually a [`Playhead::fraction`].
    pub fn sample(&self, fraction: f32, blender: &mut Blender, pose: &mut Pose) -> Result<()> {
        self.clips[0].expect_sample(fraction, pose)?;
        let mut sum = blender.sum(pose);
        self.add_to(&mut sum, fraction.clamp(0.0, 1.0), 1.0);
        sum.finish();
        Ok(())
    }

    pub(crate) fn add_to(&self, sum: &mut Sum, fraction: f32, weight: f32) {
        for (clip, share) in self.clips() {
            let time = fraction * clip.duration();
            sum.add_clips(&[ClipSample { clip, time, weight: share }], weight.into());
        }
    }

    pub(crate) fn root_motion(&self, span: Span) -> RootMotion {
        let add =
            |sum: RootMotion, (clip, weight): (&Clip, _)| sum.plus(clip.root_motion(span), weight);
        self.clips().fold(RootMotion::NONE, add)
    }

    pub(crate) fn fire_events(
        &self,
        playhead: &mut Playhead,
        span: Span,
        mut on_event: impl FnMut(&'a Clip, &'a Event),
    ) {
        let heaviest = self.weights.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |w| w.0);
        let has_events =
            |leaf: u8| self.clips.get(usize::from(leaf)).is_some_and(|c| !c.events().is_empty());
        let keeps_lead = !span.first && has_events(playhead.leader) && has_events(heaviest);
        let leader = if keeps_lead { playhead.leader } else { heaviest };
        let cycle = span.first_cycle();
        playhead.leader = if span.last_cycle() == cycle { leader } else { heaviest };
        if !has_events(heaviest) {
            return;
        }
        for (leaf, in_first_cycle) in [(leader, true), (heaviest, false)] {
            let clip = &self.clips[usize::from(leaf)];
            clip.event_passes(span)
                .filter(|&(pass, _)| (pass == cycle) == in_first_cycle)
                .for_each(|(_, event)| on_event(clip, event));
        }
    }
}
