//! From local transforms to model-space and skinning matrices.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;
use glam::Mat4;

use crate::error::{self, Error, Result};
use crate::pose::{LINEAR_ROWS, Pose};
use crate::simd::{LANES, Row, Wide, dot, each, load_quats, vectorized};
use crate::skeleton::Skeleton;

impl Skeleton {
    /// Writes each joint's transform from its own space to the model's. `model` has one matrix
    /// per joint, in the skeleton's order.
    pub fn local_to_model(&self, pose: &Pose, model: &mut [Mat4]) -> Result<()> {
        self.expect_whole(pose)?;
        error::length("model matrices", pose.joint_count(), model.len())?;
        vectorized!(simd => local_to_model(simd, self, pose, model));
        Ok(())
    }

    /// One joint's model-space matrix, for when the others are not needed.
    pub fn model_matrix(&self, pose: &Pose, joint: usize) -> Result<Mat4> {
        self.expect_whole(pose)?;
        let local = pose.transform(joint)?.to_mat4();
        Ok(self.ancestors(joint).fold(local, |below, above| pose.read(above).to_mat4() * below))
    }

    pub(crate) fn expect_whole(&self, pose: &Pose) -> Result<()> {
        self.layout().expect(pose.layout, "the pose")?;
        if pose.additive { Err(Error::Additive) } else { Ok(()) }
    }
}

/// The joints that deform one mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct Skin {
    joints: Vec<usize>,
    inverse_bind: Vec<Mat4>,
    skeleton_joints: usize,
}

impl Skin {
    /// A vertex's joint index `i` stands for the skeleton's joint `joints[i]`, into whose space
    /// `inverse_bind[i]` takes the mesh.
    pub fn new(skeleton: &Skeleton, joints: &[usize], inverse_bind: &[Mat4]) -> Result<Self> {
        let skeleton_joints = skeleton.joints().len();
        error::length("inverse bind matrices", joints.len(), inverse_bind.len())?;
        for (&joint, matrix) in joints.iter().zip(inverse_bind) {
            error::index("joint", joint, skeleton_joints)?;
            error::finite("an inverse bind matrix", matrix.as_ref())?;
        }
        Ok(Self { joints: joints.into(), inverse_bind: inverse_bind.into(), skeleton_joints })
    }

    /// The skeleton's joint for each joint index of the vertices.
    pub fn joints(&self) -> &[usize] {
        &self.joints
    }

    /// One matrix for each of [`Skin::joints`].
    pub fn inverse_bind(&self) -> &[Mat4] {
        &self.inverse_bind
    }

    /// Writes the matrices that take vertices to model space, one for each of [`Skin::joints`],
    /// from the result of [`Skeleton::local_to_model`].
    pub fn matrices(&self, model: &[Mat4], skinning: &mut [Mat4]) -> Result<()> {
        error::length("model matrices", self.skeleton_joints, model.len())?;
        error::length("skinning matrices", self.joints.len(), skinning.len())?;
        vectorized!(simd => {
            for ((out, &joint), bind) in skinning.iter_mut().zip(&self.joints).zip(&self.inverse_bind) {
                *out = product::<_, false>(simd, &model[joint], bind);
            }
        });
        Ok(())
    }
}

#[inline(always)]
fn local_to_model<S: Simd>(simd: S, skeleton: &Skeleton, pose: &Pose, model: &mut [Mat4]) {
    let blocks = pose.rotations.iter().zip(pose.linear.as_chunks().0);
    for ((rotations, linear), model) in blocks.zip(model.chunks_mut(LANES)) {
        store_matrices(matrix_elements(simd, rotations, linear), model);
    }
    for link in skeleton.links() {
        let (joint, parent) = (usize::from(link.joint), usize::from(link.parent));
        model[joint] = product::<S, true>(simd, &model[parent], &model[joint]);
    }
}

/// The local matrices of one block, as four columns of four elements.
#[inline(always)]
fn matrix_elements<S: Simd>(
    simd: S,
    rotations: &[Row; 4],
    linear: &[Row; LINEAR_ROWS],
) -> [[Wide<S>; 4]; 4] {
    let [x, y, z, w] = load_quats(simd, rotations);
    let [tx, ty, tz, sx, sy, sz] = each!(row in [0, 1, 2, 3, 4, 5] => linear[row].load(simd));
    let (zero, one) = (Wide::splat(simd, 0.0), Wide::splat(simd, 1.0));
    let (x2, y2, z2) = (x + x, y + y, z + z);
    let (xx, yy, zz, wx, wy, wz) = (x * x2, y * y2, z * z2, w * x2, w * y2, w * z2);
    [
        [(one - (yy + zz)) * sx, x.mul_add(y2, wz) * sx, x.mul_sub(z2, wy) * sx, zero],
        [x.mul_sub(y2, wz) * sy, (one - (xx + zz)) * sy, y.mul_add(z2, wx) * sy, zero],
        [x.mul_add(z2, wy) * sz, y.mul_sub(z2, wx) * sz, (one - (xx + yy)) * sz, zero],
        [tx, ty, tz, one],
    ]
}

/// Turns sixteen vectors of one element each into sixteen vectors of one matrix each.
#[inline(always)]
fn store_matrices<S: Simd>(elements: [[Wide<S>; 4]; 4], out: &mut [Mat4]) {
    // Interleaving row i with row i + 8, four times over, transposes a 16 by 16 matrix.
    let rows = interleave_halves(interleave_halves(interleave_halves(interleave_halves(elements))));
    // Unrolled, the matrices go straight from their registers to `out`.
    each!(i => each!(j => {
        if let Some(out) = out.get_mut(4 * i + j) {
            rows[i][j].store_array(out.as_mut());
        }
    }));
}

#[inline(always)]
fn interleave_halves<S: Simd>(rows: [[Wide<S>; 4]; 4]) -> [[Wide<S>; 4]; 4] {
    each!(quarter => {
        let (upper, lower, first) = (rows[quarter / 2], rows[quarter / 2 + 2], quarter % 2 * 2);
        let (a, b) = upper[first].interleave(lower[first]);
        let (c, d) = upper[first + 1].interleave(lower[first + 1]);
        [a, b, c, d]
    })
}

/// `a * b`, with all of `b` in one vector. `AFFINE` says that the last row of `b` is 0, 0, 0, 1.
#[inline(always)]
fn product<S: Simd, const AFFINE: bool>(simd: S, a: &Mat4, b: &Mat4) -> Mat4 {
    let a = each!(k => Wide::block_splat(f32x4::from_slice(simd, &a.as_ref()[4 * k..][..4])));
    let b = Wide::load_array_ref(simd, b.as_ref());
    let mut b = each!(k => b.swizzle_dyn_within_blocks(SPREAD[k]));
    if AFFINE {
        b[3] = Wide::from_fn(simd, |element| f32::from(element >= 12));
    }
    Mat4::from_cols_array(&dot(a, b))
}

/// Byte shuffles that fill each column of a matrix with the column's k-th element.
const SPREAD: [[u8; 64]; 4] = {
    let mut table = [[0; 64]; 4];
    let mut i = 0;
    while i < 4 * 64 {
        table[i / 64][i % 64] = (i / 64 * 4 + i % 4) as u8;
        i += 1;
    }
    table
};
