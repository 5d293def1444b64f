//! Chooses the frames that all curves of a clip share.
//!
//! From each frame, the next is the furthest key that the sampler can reach within the tolerance.
//! Where it cannot even reach the nearest, frames are added in between. So needless keys are
//! dropped, and cubic curves and very wide turns gain frames.

use super::curve::{Curve, Frame, same_side};
use super::keys::slerp_series;

/// The most values, frames times moving curves, in one clip: an hour of 300 curves at 30 Hz.
const MAX_VALUES: usize = 1 << 25;
/// The most keys dropped in a row. It bounds the search, so a fit takes linear time.
const MAX_STRIDE: usize = 128;

/// Frames from `start` to `end` between which interpolation keeps every curve within `share` of
/// its tolerance. A jump gets two frames at one time.
pub(super) fn fit(
    curves: &[&Curve],
    start: f32,
    end: f32,
    share: f64,
) -> Result<Vec<Frame>, String> {
    let sorted = |mut times: Vec<f32>| {
        times.retain(|&time| start < time && time <= end);
        times.sort_by(f32::total_cmp);
        times.dedup();
        times
    };
    // Baked curves all have the same times.
    let timelines = curves.chunk_by(|a, b| a.times == b.times).map(|same| &same[0].times);
    let keys = sorted(timelines.flatten().copied().chain([end]).collect());
    let jumps = sorted(curves.iter().flat_map(|curve| curve.jumps()).collect());
    let mut fitter = Fitter { curves, share, frames: vec![Frame::at(start)] };
    fitter.expect_room(keys.len())?;

    let mut from = start;
    for to in jumps.iter().copied().chain([end]) {
        if from < to {
            let inside =
                keys.partition_point(|&key| key <= from)..keys.partition_point(|&key| key <= to);
            fitter.cover(from, &keys[inside])?;
            if jumps.binary_search_by(|jump| jump.total_cmp(&to)).is_ok() {
                fitter.frames.push(Frame::at(to));
            }
        }
        from = to;
    }
    Ok(fitter.frames)
}

struct Fitter<'a> {
    curves: &'a [&'a Curve],
    share: f64,
    frames: Vec<Frame>,
}

impl Fitter<'_> {
    /// Adds frames after `from`, through as few of `keys` as will do, up to the instant before the
    /// last of them. No curve jumps before that one.
    fn cover(&mut self, mut from: f32, mut keys: &[f32]) -> Result<(), String> {
        while !keys.is_empty() {
            let fits = |&to: &f32| self.errors(from, to).all(|error| error <= 1.0);
            // Most strides are short, so double the stride before searching by halves.
            let (mut stride, near) = (1, &keys[..keys.len().min(MAX_STRIDE + 1)]);
            while near.get(stride).is_some_and(fits) {
                stride *= 2;
            }
            let known = stride / 2;
            let reached = known + near[known + 1..stride.min(near.len())].partition_point(fits);
            if reached == 0 {
                self.subdivide(from, keys[0])?;
            } else {
                self.frames.push(Frame::before(keys[reached]));
            }
            (from, keys) = (keys[reached], &keys[reached + 1..]);
        }
        Ok(())
    }

    /// As [`Fitter::cover`], between two keys that have no other between them.
    fn subdivide(&mut self, from: f32, to: f32) -> Result<(), String> {
        // The error of a chord falls with the square of its length, and that of the slerp series
        // much faster, so a few parts at a time overshoot least.
        let parts = self.errors(from, to).fold(0.0, f64::max).sqrt().ceil();
        if parts <= 1.0 || from.next_up() >= to {
            self.frames.push(Frame::before(to));
            return self.expect_room(self.frames.len());
        }
        let (parts, mut last) = (if parts > 4.0 { 2 } else { parts as u32 }, from);
        for part in 1..=parts {
            let share = f64::from(part) / f64::from(parts);
            let next = (f64::from(from) * (1.0 - share) + f64::from(to) * share) as f32;
            if last < next {
                self.subdivide(last, next)?;
            }
            last = next;
        }
        Ok(())
    }

    /// The errors of interpolating straight from `from` to `to`, as multiples of what is allowed.
    fn errors(&self, from: f32, to: f32) -> impl Iterator<Item = f64> {
        self.curves.iter().flat_map(move |curve| {
            let (a, b) = (curve.value(Frame::at(from)), curve.value(Frame::before(to)));
            let b = if curve.is_rotation { same_side(b, a) } else { b };
            curve.probes(from..to, [a, b]).map(move |time| {
                let t = (time - f64::from(from)) / (f64::from(to) - f64::from(from));
                let sampled = if curve.is_rotation {
                    let x = a.dot(b) - 1.0;
                    let factor = |t: f64| {
                        slerp_series(t as f32).iter().rfold(0.0, |sum, &k| sum * x + f64::from(k))
                    };
                    a * factor(1.0 - t) + b * factor(t)
                } else {
                    a.lerp(b, t)
                };
                // Below the rounding of an `f32`, more frames would gain nothing.
                let rounding = sampled.abs().max_element() * f64::from(f32::EPSILON);
                let allowed = (curve.tolerance * self.share).max(rounding);
                curve.distance(curve.evaluate(time, false), sampled) / allowed
            })
        })
    }

    fn expect_room(&self, frames: usize) -> Result<(), String> {
        let curves = self.curves.len();
        if frames.saturating_mul(curves.max(16)) <= MAX_VALUES {
            return Ok(());
        }
        Err(format!(
            "{curves} moving curves over {frames} or more frames are past the limit of \
             {MAX_VALUES} values; split the clip, or loosen its tolerance"
        ))
    }
}
