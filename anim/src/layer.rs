//! One pose on top of another, through a mask.

use fearless_simd::prelude::*;

use crate::error::{self, Error, Result};
use crate::pose::{LINEAR_ROWS, Layout, Pose};
use crate::simd::{
    LANES, Quats, Row, Wide, dot, each, load_quats, normalize, store_quats, vectorized,
};
use crate::skeleton::Skeleton;

/// How much of a layer reaches each joint. A joint's morph weights follow the joint.
#[derive(Clone, Debug, PartialEq)]
pub struct JointMask {
    layout: Layout,
    /// A row for each block of joints, then one for each row of morph weights.
    rows: Vec<Row>,
}

impl JointMask {
    /// Takes a weight from 0 to 1 for every joint.
    pub fn new(skeleton: &Skeleton, weights: &[f32]) -> Result<Self> {
        let layout = skeleton.layout();
        error::length("mask weights", layout.joints, weights.len())?;
        let mut rows = vec![Row::default(); layout.blocks() + layout.morph_weights.div_ceil(LANES)];
        let (joints, morphs) =
            bytemuck::cast_slice_mut::<_, f32>(&mut rows).split_at_mut(layout.blocks() * LANES);
        for (joint, &weight) in weights.iter().enumerate() {
            error::fraction("a mask weight", weight)?;
            joints[joint] = weight;
            morphs[skeleton.morph_range(joint)].fill(weight);
        }
        Ok(Self { layout, rows })
    }

    /// Gives each listed joint its weight, which its descendants inherit unless they are listed
    /// too. All other joints get 0.
    pub fn from_branches(skeleton: &Skeleton, branches: &[(usize, f32)]) -> Result<Self> {
        let mut weights = vec![None; skeleton.joints().len()];
        for &(joint, weight) in branches {
            error::index("joint", joint, weights.len())?;
            weights[joint] = Some(weight);
        }
        for link in skeleton.links() {
            let (joint, parent) = (usize::from(link.joint), usize::from(link.parent));
            weights[joint] = weights[joint].or(weights[parent]);
        }
        Self::new(skeleton, &weights.into_iter().map(Option::unwrap_or_default).collect::<Vec<_>>())
    }

    /// Every joint's weight.
    pub fn weights(&self) -> &[f32] {
        &bytemuck::cast_slice(&self.rows)[..self.layout.joints]
    }
}

impl Pose {
    /// Moves this pose towards `layer` or, if `layer` is additive, adds its differences on top.
    ///
    /// Each joint takes `weight`, from 0 to 1, times its weight in `mask`. Rotations go the short
    /// way round, whatever the signs of their quaternions.
    pub fn layer(&mut self, layer: &Self, weight: f32, mask: Option<&JointMask>) -> Result<()> {
        self.layout.expect(layer.layout, "the layer")?;
        mask.map_or(Ok(()), |mask| self.layout.expect(mask.layout, "the mask"))?;
        error::fraction("a layer's weight", weight)?;
        if self.additive && !layer.additive {
            return Err(Error::Additive);
        }
        vectorized!(simd => apply(simd, self, layer, weight, mask));
        Ok(())
    }
}

#[inline(always)]
fn apply<S: Simd>(simd: S, pose: &mut Pose, layer: &Pose, weight: f32, mask: Option<&JointMask>) {
    let (blocks, first_morph_row) = (pose.layout.blocks(), pose.layout.first_morph_row());
    let everywhere = Row([1.0; LANES]);
    let mask_row = |row: usize| mask.map_or(&everywhere, |mask| &mask.rows[row]);
    let (zero, one) = (Wide::splat(simd, 0.0), Wide::splat(simd, 1.0));

    for (block, (out, top)) in pose.rotations.iter_mut().zip(&layer.rotations).enumerate() {
        let weight = mask_row(block).load(simd) * weight;
        let (base, top) = (load_quats(simd, out), load_quats(simd, top));
        let rotation = if layer.additive {
            multiply(base, mix([zero, zero, zero, one], top, weight))
        } else {
            mix(base, top, weight)
        };
        store_quats(out, normalize(rotation));
    }
    for (row, (out, top)) in pose.linear.iter_mut().zip(&layer.linear).enumerate() {
        let row = row.checked_sub(first_morph_row).map_or(row / LINEAR_ROWS, |row| blocks + row);
        let weight = mask_row(row).load(simd) * weight;
        let base = if layer.additive { out.load(simd) } else { out.load(simd) * (one - weight) };
        out.store(top.load(simd).mul_add(weight, base));
    }
}

/// Interpolates along the shorter arc, without normalising.
#[inline(always)]
fn mix<S: Simd>(from: Quats<S>, to: Quats<S>, weight: Wide<S>) -> Quats<S> {
    let (kept, taken) = (-weight + 1.0, weight.copysign(dot(from, to)));
    each!(c => to[c].mul_add(taken, from[c] * kept))
}

#[inline(always)]
fn multiply<S: Simd>([ax, ay, az, aw]: Quats<S>, b: Quats<S>) -> Quats<S> {
    [
        dot([aw, -az, ay, ax], b),
        dot([az, aw, -ax, ay], b),
        dot([-ay, ax, aw, az], b),
        dot([-ax, -ay, -az, aw], b),
    ]
}
