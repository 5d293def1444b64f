//! Source channels, evaluated exactly in `f64` while a clip is built.

use std::ops::Range;

use glam::{DQuat, DVec3, DVec4};

use super::desc::Interpolation;

/// A time, or the instant before it: the two differ where a curve jumps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Frame {
    pub(super) time: f32,
    pub(super) before: bool,
}

impl Frame {
    pub(super) fn at(time: f32) -> Self {
        Self { time, before: false }
    }

    pub(super) fn before(time: f32) -> Self {
        Self { time, before: true }
    }
}

/// A rotation, or up to four other numbers, over time.
#[derive(Clone, Debug)]
pub(super) struct Curve {
    pub(super) is_rotation: bool,
    pub(super) interpolation: Interpolation,
    /// Not empty, and never falling.
    pub(super) times: Vec<f32>,
    pub(super) values: Vec<DVec4>,
    /// Each key's in-tangent and out-tangent, if the curve is cubic.
    pub(super) tangents: Vec<[DVec4; 2]>,
    /// An axis, and the angle about it that is taken out of a rotation.
    pub(super) removed_turn: Option<(DVec3, Box<Curve>)>,
    /// In radians for a rotation.
    pub(super) tolerance: f64,
}

/// A curved stretch between two keys is examined in this many pieces.
const PROBES: u32 = 8;
/// Two rotations with a greater dot product are under 23° apart. Between them, the sampler's slerp
/// is exact, and an arc strays no more than 0.5% further from another than its ends do.
const NEARLY_STRAIGHT: f64 = 0.98;

impl Curve {
    pub(super) fn constant(is_rotation: bool, value: DVec4, tolerance: f32) -> Self {
        Self {
            is_rotation,
            interpolation: Interpolation::Linear,
            times: vec![0.0],
            values: vec![value],
            tangents: Vec::new(),
            removed_turn: None,
            tolerance: tolerance.into(),
        }
    }

    /// Linear keys through this curve's values at `frames`.
    pub(super) fn resampled(&self, frames: &[Frame]) -> Self {
        Self {
            times: frames.iter().map(|frame| frame.time).collect(),
            values: frames.iter().map(|&frame| self.value(frame)).collect(),
            ..Self::constant(self.is_rotation, DVec4::ZERO, self.tolerance as f32)
        }
    }

    pub(super) fn value(&self, frame: Frame) -> DVec4 {
        self.evaluate(frame.time.into(), frame.before)
    }

    pub(super) fn evaluate(&self, time: f64, before: bool) -> DVec4 {
        let passed =
            |&key: &f32| if before { f64::from(key) < time } else { f64::from(key) <= time };
        let next = self.times.partition_point(passed);
        let key = next.saturating_sub(1);
        let held = next == 0 || next == self.times.len();
        let mut value = if held || self.interpolation == Interpolation::Step {
            self.values[key]
        } else {
            self.between(key, time)
        };
        if self.is_rotation {
            value = value.try_normalize().unwrap_or(DVec4::W);
        }
        if let Some((axis, angle)) = &self.removed_turn {
            let turn = DQuat::from_axis_angle(*axis, -angle.evaluate(time, before).x);
            value = (turn * DQuat::from_vec4(value)).into();
        }
        value
    }

    fn between(&self, key: usize, time: f64) -> DVec4 {
        let (start, end) = (f64::from(self.times[key]), f64::from(self.times[key + 1]));
        let (a, b) = (self.values[key], self.values[key + 1]);
        let t = (time - start) / (end - start);
        if self.interpolation == Interpolation::Cubic {
            let (out_of_a, into_b) = (self.tangents[key][1], self.tangents[key + 1][0]);
            let bulge = (out_of_a * (1.0 - t) - into_b * t) * (t * (1.0 - t) * (end - start));
            return a.lerp(b, t * t * (3.0 - 2.0 * t)) + bulge;
        }
        if !self.is_rotation || t == 0.0 || t == 1.0 {
            return a.lerp(b, t);
        }
        let b = same_side(b, a);
        let angle = a.dot(b).min(1.0).acos();
        if angle < 1e-4 {
            a.lerp(b, t)
        } else {
            a * ((1.0 - t) * angle).sin() + b * (t * angle).sin()
        }
    }

    /// Applies a linear map to the whole curve.
    pub(super) fn map(&mut self, map: impl Fn(DVec4) -> DVec4) {
        for value in self.values.iter_mut().chain(self.tangents.as_flattened_mut()) {
            *value = map(*value);
        }
    }

    pub(super) fn shift(&mut self, offset: DVec4) {
        self.values.iter_mut().for_each(|value| *value += offset);
    }

    /// How far apart two values are, in the unit of [`Curve::tolerance`].
    pub(super) fn distance(&self, a: DVec4, b: DVec4) -> f64 {
        // A chord between close unit quaternions is half the angle between their rotations.
        if self.is_rotation {
            2.0 * a.distance(same_side(b, a))
        } else {
            (a - b).abs().max_element()
        }
    }

    /// The times at which the curve jumps.
    pub(super) fn jumps(&self) -> impl Iterator<Item = f32> {
        let may_jump =
            |pair: &&[f32]| self.interpolation == Interpolation::Step || pair[0] == pair[1];
        self.times
            .windows(2)
            .filter(may_jump)
            .map(|pair| pair[1])
            .filter(|&time| self.value(Frame::before(time)) != self.value(Frame::at(time)))
    }

    /// The times inside `range` at which the curve may be furthest from a straight line between
    /// `ends`: its keys, and some between them where it is curved.
    pub(super) fn probes(&self, range: Range<f32>, ends: [DVec4; 2]) -> impl Iterator<Item = f64> {
        let inside = &self.times[self.times.partition_point(|&time| time <= range.start)..];
        let inside = &inside[..inside.partition_point(|&time| time < range.end)];
        let curved = self.interpolation == Interpolation::Cubic
            || self.removed_turn.is_some()
            || self.is_rotation && ends[0].dot(ends[1]) < NEARLY_STRAIGHT;
        let pieces = if curved { PROBES } else { 1 };
        let starts = std::iter::once(range.start).chain(inside.iter().copied());
        let ends = inside.iter().copied().chain([range.end]);
        let probes =
            starts.zip(ends).filter(|(start, end)| start < end).flat_map(move |(start, end)| {
                let step = (f64::from(end) - f64::from(start)) / f64::from(pieces);
                (0..pieces).map(move |piece| f64::from(start) + step * f64::from(piece))
            });
        probes.skip(1)
    }

    /// Whether the curve stays within `share` of its tolerance from its value at `range.start`.
    pub(super) fn is_constant(&self, range: Range<f32>, share: f64) -> bool {
        let level = self.tangents.is_empty() && self.removed_turn.is_none();
        if level && self.values.iter().all(|&value| value == self.values[0]) {
            return true;
        }
        let start = self.value(Frame::at(range.start));
        let near = |value| self.distance(start, value) <= self.tolerance * share;
        let keys = self.times.iter().filter(|&&time| range.start < time && time <= range.end);
        keys.flat_map(|&time| [Frame::before(time), Frame::at(time)]).all(|f| near(self.value(f)))
            && self.probes(range.clone(), [start; 2]).all(|time| near(self.evaluate(time, false)))
    }
}

/// The quaternion `q` or its negative, whichever is nearer to `reference`.
pub(super) fn same_side(q: DVec4, reference: DVec4) -> DVec4 {
    if q.dot(reference) < 0.0 { -q } else { q }
}
