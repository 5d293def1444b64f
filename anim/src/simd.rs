//! Sixteen joints side by side, and the arithmetic that the kernels share.
//!
//! Whatever touches a vector is `#[inline(always)]`, closures included, so that it is compiled
//! with the instruction set that [`vectorized!`] picked.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x16};

pub(crate) const LANES: usize = 16;

/// One number for each of [`LANES`] joints, in a register.
pub(crate) type Wide<S> = f32x16<S>;
/// The x, y, z and w of [`LANES`] rotations.
pub(crate) type Quats<S> = [Wide<S>; 4];

/// One number for each of [`LANES`] joints, in one cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Row(pub(crate) [f32; LANES]);

impl Row {
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> Wide<S> {
        Wide::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub(crate) fn store<S: Simd>(&mut self, value: Wide<S>) {
        value.store_array(&mut self.0);
    }

    /// Starts a sum if this is its `first` term, and adds to it otherwise.
    #[inline(always)]
    pub(crate) fn add_product<S: Simd>(&mut self, first: bool, a: Wide<S>, b: Wide<S>) {
        self.store(if first { a * b } else { a.mul_add(b, self.load(a.token())) });
    }
}

/// Runs a kernel with the best instruction set of this processor.
macro_rules! vectorized {
    ($simd:ident => $kernel:expr) => {
        fearless_simd::dispatch!($crate::simd::level(), $simd => $kernel)
    };
}
pub(crate) use vectorized;

#[cfg(not(test))]
#[inline]
pub(crate) fn level() -> Level {
    Level::new()
}

#[cfg(test)]
thread_local! {
    pub(crate) static LEVEL: std::cell::Cell<Level> = std::cell::Cell::new(Level::new());
}

#[cfg(test)]
pub(crate) fn level() -> Level {
    LEVEL.get()
}

/// An array of an expression of its index. Unlike `array::from_fn`, it is sure to be inlined.
macro_rules! each {
    ($index:ident in [$($value:literal),*] => $body:expr) => {
        [$({ let $index: usize = $value; $body }),*]
    };
    ($index:ident => $body:expr) => { each!($index in [0, 1, 2, 3] => $body) };
}
pub(crate) use each;

#[inline(always)]
pub(crate) fn load_quats<S: Simd>(simd: S, rows: &[Row; 4]) -> Quats<S> {
    each!(c => rows[c].load(simd))
}

#[inline(always)]
pub(crate) fn store_quats<S: Simd>(rows: &mut [Row; 4], quats: Quats<S>) {
    *rows = each!(c => Row(quats[c].to_array()));
}

#[inline(always)]
pub(crate) fn dot<S: Simd>(a: Quats<S>, b: Quats<S>) -> Wide<S> {
    a[0].mul_add(b[0], a[1] * b[1]) + a[2].mul_add(b[2], a[3] * b[3])
}

#[inline(always)]
pub(crate) fn normalize<S: Simd>(quats: Quats<S>) -> Quats<S> {
    let scale = Wide::splat(quats[0].token(), 1.0) / dot(quats, quats).sqrt();
    each!(c => quats[c] * scale)
}

#[cfg(test)]
mod tests {
    use glam::{Mat4, Quat, Vec3};

    use super::*;
    use crate::*;

    /// Samples, blends, layers and multiplies out 37 joints, of which an uneven set moves.
    fn every_kernel(mode: RotationBlend) -> Vec<Mat4> {
        let parents: Vec<_> =
            (0..37_usize).map(|joint| joint.checked_sub(1).map(|j| j / 2)).collect();
        let skeleton = Skeleton::from_parents(&parents, &[Transform::IDENTITY; 37]).unwrap();
        let mut rng = fastrand::Rng::with_seed(1);
        let mut channels = Vec::new();
        for joint in (0..37).filter(|joint| joint % 3 != 1 && joint % 7 != 0) {
            let keys = [(); 2].map(|()| Vec3::new(rng.f32(), rng.f32(), rng.f32()));
            channels.push(Channel::translation(joint, &[0.0, 1.0], &keys));
            channels.push(Channel::rotation(joint, &[0.0, 1.0], &keys.map(Quat::from_scaled_axis)));
        }
        let clip = &Clip::new(&skeleton, &ClipDesc { channels, ..ClipDesc::default() }).unwrap();
        let (mut pose, mut model) = (skeleton.rest_pose().clone(), vec![Mat4::NAN; 37]);
        let samples = [0.1, 0.5, 0.9].map(|time| ClipSample { clip, time, weight: time });
        Blender::new(&skeleton, mode).blend_clips(&samples, &mut pose).unwrap();
        pose.layer(skeleton.rest_pose(), 0.25, None).unwrap();
        skeleton.local_to_model(&pose, &mut model).unwrap();
        model
    }

    #[test]
    fn every_instruction_set_gives_the_same_result() {
        let best = Level::new();
        let levels = [
            Some(Level::fallback()),
            Some(Level::baseline()),
            #[cfg(target_arch = "x86_64")]
            best.as_sse4_2().map(Level::Sse4_2),
            #[cfg(target_arch = "x86_64")]
            best.as_avx2().map(Level::Avx2),
        ];
        for mode in [RotationBlend::Eigen, RotationBlend::Normalized] {
            LEVEL.set(best);
            let expected = every_kernel(mode);
            for level in levels.into_iter().flatten() {
                LEVEL.set(level);
                for (found, expected) in every_kernel(mode).iter().zip(&expected) {
                    assert!(found.abs_diff_eq(*expected, 1e-5), "{level:?}");
                }
            }
        }
    }
}
