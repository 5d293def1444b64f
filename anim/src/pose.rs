use glam::{Quat, Vec3};

use crate::error::{self, Error, Result};
use crate::simd::{LANES, Row};
use crate::transform::Transform;

/// The rows that a block of joints has in [`Pose::linear`]: translation, then scale.
pub(crate) const LINEAR_ROWS: usize = 6;

/// Which skeleton a buffer is for, and where its numbers are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub(crate) skeleton: u64,
    pub(crate) joints: usize,
    pub(crate) morph_weights: usize,
}

impl Layout {
    /// How many groups of [`LANES`] joints there are.
    pub(crate) fn blocks(self) -> usize {
        self.joints.div_ceil(LANES)
    }

    pub(crate) fn first_morph_row(self) -> usize {
        self.blocks() * LINEAR_ROWS
    }

    pub(crate) fn linear_rows(self) -> usize {
        self.first_morph_row() + self.morph_weights.div_ceil(LANES)
    }

    #[inline]
    pub(crate) fn expect(self, other: Self, what: &str) -> Result<()> {
        if self == other { Ok(()) } else { Err(Error::OtherSkeleton(what.into())) }
    }
}

/// The local transform of every joint, and every morph weight, stored for SIMD.
///
/// Get one by cloning [`Skeleton::rest_pose`](crate::Skeleton::rest_pose), and keep it between
/// frames: nothing that writes to a pose allocates, [`Clone::clone_from`] included.
#[derive(Debug, PartialEq)]
pub struct Pose {
    pub(crate) layout: Layout,
    pub(crate) additive: bool,
    /// Spare lanes of the last block hold the identity, so kernels need no special case for it.
    pub(crate) rotations: Vec<[Row; 4]>,
    /// Whatever blends as a weighted sum: each block's [`LINEAR_ROWS`], then the morph weights.
    pub(crate) linear: Vec<Row>,
}

impl Pose {
    pub(crate) fn identity(layout: Layout) -> Self {
        let (zero, one) = (Row::default(), Row([1.0; LANES]));
        let mut linear = [zero, zero, zero, one, one, one].repeat(layout.blocks());
        linear.resize(layout.linear_rows(), zero);
        let rotations = vec![[zero, zero, zero, one]; layout.blocks()];
        Self { layout, additive: false, rotations, linear }
    }

    /// How many joints the skeleton has.
    pub fn joint_count(&self) -> usize {
        self.layout.joints
    }

    /// Whether this was sampled from additive clips, and so holds differences.
    pub fn is_additive(&self) -> bool {
        self.additive
    }

    /// One joint's transform in its parent's space.
    #[inline]
    pub fn transform(&self, joint: usize) -> Result<Transform> {
        error::index("joint", joint, self.layout.joints)?;
        Ok(self.read(joint))
    }

    /// Every joint's transform, in the skeleton's order.
    pub fn transforms(&self) -> impl ExactSizeIterator<Item = Transform> {
        (0..self.layout.joints).map(|joint| self.read(joint))
    }

    /// Replaces one joint's transform, which must be finite.
    pub fn set_transform(&mut self, joint: usize, transform: Transform) -> Result<()> {
        error::index("joint", joint, self.layout.joints)?;
        let Transform { translation, rotation, scale } = transform.checked()?;
        let (block, lane) = (joint / LANES, joint % LANES);
        for (row, value) in self.rotations[block].iter_mut().zip(rotation.to_array()) {
            row.0[lane] = value;
        }
        let linear = translation.to_array().into_iter().chain(scale.to_array());
        for (row, value) in self.linear[block * LINEAR_ROWS..].iter_mut().zip(linear) {
            row.0[lane] = value;
        }
        Ok(())
    }

    /// All morph weights. [`Skeleton::morph_range`](crate::Skeleton::morph_range) finds a joint's.
    pub fn morph_weights(&self) -> &[f32] {
        let rows = &self.linear[self.layout.first_morph_row()..];
        &bytemuck::cast_slice(rows)[..self.layout.morph_weights]
    }

    /// All morph weights, to edit.
    pub fn morph_weights_mut(&mut self) -> &mut [f32] {
        let rows = &mut self.linear[self.layout.first_morph_row()..];
        &mut bytemuck::cast_slice_mut(rows)[..self.layout.morph_weights]
    }

    #[inline]
    pub(crate) fn read(&self, joint: usize) -> Transform {
        let (block, lane) = (joint / LANES, joint % LANES);
        let linear = &self.linear[block * LINEAR_ROWS..][..LINEAR_ROWS];
        let vector = |first: usize| Vec3::from([0, 1, 2].map(|c| linear[first + c].0[lane]));
        Transform {
            translation: vector(0),
            rotation: Quat::from_array([0, 1, 2, 3].map(|c| self.rotations[block][c].0[lane])),
            scale: vector(3),
        }
    }
}

impl Clone for Pose {
    fn clone(&self) -> Self {
        Self { rotations: self.rotations.clone(), linear: self.linear.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        (self.layout, self.additive) = (source.layout, source.additive);
        self.rotations.clone_from(&source.rotations);
        self.linear.clone_from(&source.linear);
    }
}
