//! Weighted averages of clips and poses.
//!
//! The eigenvector average is that of Markley, Cheng, Crassidis and Oshman, "Averaging
//! Quaternions" (2007). It is found by squaring the matrix, which needs no starting guess and
//! runs the same steps in every lane.

use fearless_simd::prelude::*;

use crate::clip::Clip;
use crate::error::{self, Error, Result};
use crate::pose::Pose;
use crate::simd::{Quats, Row, Wide, dot, each, load_quats, normalize, store_quats, vectorized};
use crate::skeleton::Skeleton;

/// How rotations are averaged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RotationBlend {
    /// The dominant eigenvector of Σ w·q·qᵀ. Neither the order of the inputs nor their signs
    /// matter. It is within 0.25° of the exact one if the two largest eigenvalues differ by 1% or
    /// more, and still a unit quaternion if they do not.
    #[default]
    Eigen,
    /// The normalised sum, each term turned to the side of the sum so far. It is cheaper, but
    /// depends on the order of inputs that are far apart.
    Normalized,
}

/// A clip at a time, as one input of a blend.
#[derive(Clone, Copy, Debug)]
pub struct ClipSample<'a> {
    /// The clip to sample.
    pub clip: &'a Clip,
    /// Seconds, clamped to the clip.
    pub time: f32,
    /// At least 0. Weights are divided by their sum.
    pub weight: f32,
}

/// Blends any number of clips or poses. It is scratch memory only, so one for each thread serves
/// a whole crowd.
#[derive(Clone, Debug)]
pub struct Blender {
    mode: RotationBlend,
    /// For each block of joints, the upper triangle of Σ w·q·qᵀ.
    moments: Vec<[Row; 10]>,
}

impl Blender {
    /// Makes room for poses of this skeleton. It grows if it meets a larger one.
    pub fn new(skeleton: &Skeleton, mode: RotationBlend) -> Self {
        let blocks = if mode == RotationBlend::Eigen { skeleton.layout().blocks() } else { 0 };
        Self { mode, moments: Vec::with_capacity(blocks) }
    }

    /// Samples the clips and writes their weighted average, with no pose in between.
    pub fn blend_clips(&mut self, samples: &[ClipSample], out: &mut Pose) -> Result<()> {
        for sample in samples {
            sample.clip.expect_sample(sample.time, out)?;
        }
        let scale = normalizer(samples.iter().map(|s| (s.weight, s.clip.is_additive())))?;
        let mut sum = self.sum(out);
        sum.add_clips(samples, scale);
        sum.finish();
        Ok(())
    }

    /// Writes the weighted average of the poses. Weights are at least 0, and divided by their sum.
    pub fn blend_poses(&mut self, poses: &[(&Pose, f32)], out: &mut Pose) -> Result<()> {
        for (pose, _) in poses {
            out.layout.expect(pose.layout, "a pose")?;
        }
        let scale = normalizer(poses.iter().map(|&(pose, weight)| (weight, pose.additive)))?;
        let mut sum = self.sum(out);
        for &(pose, weight) in poses {
            sum.add_pose(pose, (f64::from(weight) * scale) as f32);
        }
        sum.finish();
        Ok(())
    }

    #[inline]
    pub(crate) fn sum<'a>(&'a mut self, out: &'a mut Pose) -> Sum<'a> {
        let method = match self.mode {
            RotationBlend::Normalized => Method::Normalized,
            RotationBlend::Eigen => {
                self.moments.resize(out.rotations.len(), Default::default());
                Method::Eigen(&mut self.moments)
            }
        };
        Sum { method, out, first: true }
    }
}

/// Checks weights and whether their inputs are additive, and gives one over their sum.
fn normalizer(inputs: impl Iterator<Item = (f32, bool)>) -> Result<f64> {
    let (mut total, mut kind) = (0.0, None);
    for (weight, additive) in inputs {
        error::non_negative("a blend weight", weight)?;
        if *kind.get_or_insert(additive) != additive {
            return Err(Error::Additive);
        }
        total += f64::from(weight);
    }
    error::require(total > 0.0, "the sum of the blend weights", "above 0", total)?;
    Ok(total.recip())
}

/// Too light to show, and light enough that its square would be a slow subnormal number.
const NEGLIGIBLE_WEIGHT: f32 = 1e-12;

/// A blend under way. Its inputs fit `out`, and their weights sum to 1.
pub(crate) struct Sum<'a> {
    method: Method<'a>,
    pub(crate) out: &'a mut Pose,
    /// Whether the next input overwrites what the buffers hold, which saves clearing them.
    pub(crate) first: bool,
}

enum Method<'a> {
    Single,
    Normalized,
    Eigen(&'a mut [[Row; 10]]),
}

impl<'a> Sum<'a> {
    /// The sum of one input of weight 1, which needs no [`Sum::finish`].
    pub(crate) fn single(out: &'a mut Pose) -> Self {
        Self { method: Method::Single, out, first: true }
    }

    /// Adds clips, with their weights multiplied by `scale`.
    pub(crate) fn add_clips(&mut self, samples: &[ClipSample], scale: f64) {
        vectorized!(simd => {
            for &ClipSample { clip, time, weight } in samples {
                let weight = (f64::from(weight) * scale) as f32;
                if self.admit(weight, clip.is_additive()) {
                    clip.keys.add_to(simd, self, time, weight);
                    self.first = false;
                }
            }
        });
    }

    pub(crate) fn add_pose(&mut self, pose: &Pose, weight: f32) {
        if self.admit(weight, pose.additive) {
            vectorized!(simd => {
                let weight = Wide::splat(simd, weight);
                for (block, rotations) in pose.rotations.iter().enumerate() {
                    self.add_rotations(block, load_quats(simd, rotations), weight);
                }
                for (out, row) in self.out.linear.iter_mut().zip(&pose.linear) {
                    out.add_product(self.first, row.load(simd), weight);
                }
            });
            self.first = false;
        }
    }

    /// Whether to add an input. One that has all the weight is taken as it is.
    #[inline]
    fn admit(&mut self, weight: f32, additive: bool) -> bool {
        self.out.additive = additive;
        if self.first && weight == 1.0 {
            self.method = Method::Single;
        }
        weight > NEGLIGIBLE_WEIGHT && (self.first || !matches!(self.method, Method::Single))
    }

    /// Adds one block's rotations, whose lengths are 1 to within the clip's tolerance.
    #[inline(always)]
    pub(crate) fn add_rotations<S: Simd>(&mut self, block: usize, q: Quats<S>, weight: Wide<S>) {
        match &mut self.method {
            Method::Single => store_quats(&mut self.out.rotations[block], normalize(q)),
            Method::Normalized => {
                let out = &mut self.out.rotations[block];
                let mut weight = weight;
                if !self.first {
                    weight = weight.copysign(dot(q, load_quats(weight.token(), out)));
                }
                for c in 0..4 {
                    out[c].add_product(self.first, q[c], weight);
                }
            }
            Method::Eigen(moments) => {
                let weighted = each!(c => q[c] * weight);
                for (out, (i, j)) in moments[block].iter_mut().zip(UPPER_TRIANGLE) {
                    out.add_product(self.first, weighted[i], q[j]);
                }
            }
        }
    }

    pub(crate) fn finish(self) {
        let rotations = &mut self.out.rotations;
        match self.method {
            Method::Single => {}
            Method::Normalized => vectorized!(simd => {
                for out in rotations {
                    store_quats(out, normalize(load_quats(simd, out)));
                }
            }),
            Method::Eigen(moments) => vectorized!(simd => {
                for (out, moments) in rotations.iter_mut().zip(&*moments) {
                    store_quats(out, dominant_eigenvector(simd, moments));
                }
            }),
        }
    }
}

const UPPER_TRIANGLE: [(usize, usize); 10] =
    [(0, 0), (0, 1), (0, 2), (0, 3), (1, 1), (1, 2), (1, 3), (2, 2), (2, 3), (3, 3)];

/// With the last product this reaches the 1,024th power, where an eigenvalue 1% below the largest
/// has shrunk to 0.00004 of it.
const MAX_SQUARINGS: usize = 9;
/// The square of a matrix of trace 1 has this trace only if its lesser eigenvalues sum to under
/// 0.053. The error left is about their fourth power, or 0.002°.
const CONVERGED_TRACE: f32 = 0.9;

#[inline(always)]
fn symmetric<S: Simd>([a, b, c, d, e, f, g, h, i, j]: [Wide<S>; 10]) -> [Quats<S>; 4] {
    [[a, b, c, d], [b, e, f, g], [c, f, h, i], [d, g, i, j]]
}

/// The dominant eigenvector of positive semi-definite matrices of trace 1.
#[inline(always)]
fn dominant_eigenvector<S: Simd>(simd: S, upper: &[Row; 10]) -> Quats<S> {
    let mut m = symmetric(each!(k in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] => upper[k].load(simd)));
    for _ in 0..MAX_SQUARINGS {
        m = symmetric(each!(k in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] => {
            dot(m[UPPER_TRIANGLE[k].0], m[UPPER_TRIANGLE[k].1])
        }));
        let trace = (m[0][0] + m[1][1]) + (m[2][2] + m[3][3]);
        if trace.simd_gt(CONVERGED_TRACE).all_true() {
            break;
        }
        // Scale does not move an eigenvector, so the trace only has to stay near 1.
        let scale = trace.approximate_recip();
        m = each!(i => each!(j => m[i][j] * scale));
    }
    // Every column is now a multiple of the eigenvector, and the largest diagonal marks the longest.
    let (mut column, mut largest) = (m[3], m[3][3]);
    for (i, candidate) in m[..3].iter().enumerate() {
        let larger = candidate[i].simd_gt(largest);
        column = each!(c => larger.select(candidate[c], column[c]));
        largest = largest.max(candidate[i]);
    }
    normalize(each!(c => dot(m[c], column)))
}
