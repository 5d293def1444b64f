//! Chooses the frames that all curves of a clip share.
//!
//! A stretch that the sampler would not follow closely enough is split at its middle key or, once
//! it holds no key, into equal parts. So needless keys are dropped, and cubic curves and very wide
//! turns gain frames.

use super::curve::{Curve, Frame, same_side};
use super::keys::slerp_correction;

/// The most values, frames times moving curves, in one clip: an hour of 300 curves at 30 Hz.
const MAX_VALUES: usize = 1 << 25;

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
    let keys = sorted(curves.iter().flat_map(|curve| &curve.times).copied().collect());
    let jumps = sorted(curves.iter().flat_map(|curve| curve.jumps()).collect());
    let mut fitter = Fitter { curves, share, frames: vec![Frame::at(start)] };
    fitter.expect_room(keys.len())?;

    let mut from = start;
    for to in jumps.iter().copied().chain([end]) {
        if from < to {
            let inside =
                keys.partition_point(|&key| key <= from)..keys.partition_point(|&key| key < to);
            fitter.cover(from, to, &keys[inside])?;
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
    /// Adds frames after `from`, up to the instant before `to`. No curve jumps in between.
    fn cover(&mut self, from: f32, to: f32, keys: &[f32]) -> Result<(), String> {
        if keys.is_empty() {
            let worst = self.errors(from, to).fold(0.0, f64::max);
            // The error of a chord falls with the square of its length.
            let parts = worst.sqrt().ceil().min(64.0);
            if parts > 1.0 && from.next_up() < to {
                let mut last = from;
                for part in 1..=parts as u32 {
                    let share = f64::from(part) / parts;
                    let next = (f64::from(from) * (1.0 - share) + f64::from(to) * share) as f32;
                    if last < next {
                        self.cover(last, next, &[])?;
                    }
                    last = next;
                }
                return Ok(());
            }
        } else if self.errors(from, to).any(|error| error > 1.0) {
            let middle = keys.len() / 2;
            self.cover(from, keys[middle], &keys[..middle])?;
            return self.cover(keys[middle], to, &keys[middle + 1..]);
        }
        self.frames.push(Frame::before(to));
        self.expect_room(self.frames.len())
    }

    /// The errors of interpolating straight from `from` to `to`, as multiples of what is allowed.
    fn errors(&self, from: f32, to: f32) -> impl Iterator<Item = f64> {
        self.curves.iter().flat_map(move |curve| {
            let (a, b) = (curve.value(Frame::at(from)), curve.value(Frame::before(to)));
            let b = if curve.is_rotation { same_side(b, a) } else { b };
            curve.probes(from..to).map(move |time| {
                let t = (time - f64::from(from)) / (f64::from(to) - f64::from(from));
                let sampled = if curve.is_rotation {
                    let [linear, quadratic] = slerp_correction(t as f32).map(f64::from);
                    let chord = a.distance_squared(b);
                    a.lerp(b, t + chord * (linear + chord * quadratic)).normalize()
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
