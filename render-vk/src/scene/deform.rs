//! Skinning and morph targets. A compute pass writes each posed object's vertices once, and every
//! other pass draws them as it would any mesh.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, UVec3, Vec3, Vec4};
use jogak_spatial::Aabb;

use super::mesh::{Section, unorm16};
use crate::shaders::deform;
use crate::{Binding, Buffer, ComputePass, Gpu, Mesh, MeshData, Result, Slice};

/// What bounds a mesh in any pose.
pub(crate) struct Rig {
    /// The box around the vertices that each joint moves, at rest.
    pub(super) joints: Vec<Aabb>,
    /// The farthest that each morph target moves a vertex.
    pub(super) targets: Vec<f32>,
}

impl Rig {
    pub(super) fn of(data: &MeshData) -> Option<Self> {
        let count =
            data.joints.as_flattened().iter().max().map_or(0, |&joint| usize::from(joint) + 1);
        let mut joints = vec![Aabb::EMPTY; count];
        for ((indices, &weights), &position) in
            data.joints.iter().zip(&data.weights).zip(&data.positions)
        {
            for (&joint, _) in indices.iter().zip(shares(weights)).filter(|(_, share)| *share > 0) {
                let bounds = &mut joints[usize::from(joint)];
                *bounds = bounds.union(&Aabb::new(position, position));
            }
        }
        // Exporters leave any index where the weight is zero.
        while joints.pop_if(|bounds| *bounds == Aabb::EMPTY).is_some() {}
        let reach = |deltas: &[Vec3]| deltas.iter().map(|delta| delta.length()).fold(0.0, f32::max);
        let targets: Vec<f32> =
            data.morph_targets.iter().map(|target| reach(&target.positions)).collect();
        (!joints.is_empty() || !targets.is_empty()).then_some(Self { joints, targets })
    }

    /// `influences` and `deltas` in the shader.
    pub(super) fn pack(data: &MeshData) -> (Vec<[[u16; 4]; 2]>, Vec<[Vec3; 3]>) {
        let influences = data.joints.iter().zip(&data.weights).map(|(joints, &weights)| {
            let shares = shares(weights);
            [std::array::from_fn(|i| if shares[i] > 0 { joints[i] } else { 0 }), shares]
        });
        let deltas = data.morph_targets.iter().flat_map(|target| {
            let parts = [&target.positions, &target.normals, &target.tangents];
            (0..data.positions.len())
                .map(move |vertex| parts.map(|part| part.get(vertex).copied().unwrap_or_default()))
        });
        (influences.collect(), deltas.collect())
    }
}

/// Weights as fractions of their sum. With no weight at all, the first joint has it.
fn shares(weights: Vec4) -> [u16; 4] {
    let weights = weights.max(Vec4::ZERO);
    unorm16(if weights == Vec4::ZERO { Vec4::X } else { weights / weights.element_sum() })
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ActiveTarget {
    index: u32,
    weight: f32,
}

/// One object's pose, and its vertices in that pose.
#[derive(Default)]
pub(super) struct Pose {
    joints: Vec<Mat4>,
    targets: Vec<ActiveTarget>,
    vertices: Option<Buffer>,
    /// Whether `vertices` hold this pose.
    pub(super) written: bool,
}

impl Pose {
    pub(super) fn set(&mut self, joints: &[Mat4], weights: &[f32]) {
        joints.clone_into(&mut self.joints);
        self.targets.clear();
        let targets = (0..).zip(weights).map(|(index, &weight)| ActiveTarget { index, weight });
        self.targets.extend(targets.filter(|target| target.weight != 0.0));
        self.written = false;
    }

    /// A skinned vertex is a mean of its places under each joint, so it lies within their boxes' box.
    pub(super) fn bounds(&self, mesh: &Mesh) -> Aabb {
        let Some(rig) = &mesh.0.rig else { return mesh.bounds() };
        let margin =
            self.targets.iter().map(|t| rig.targets[t.index as usize] * t.weight.abs()).sum();
        let used =
            rig.joints.iter().zip(&self.joints).filter(|(bounds, _)| **bounds != Aabb::EMPTY);
        used.map(|(bounds, &joint)| {
            bounds.expanded(margin).transformed(&Affine3A::from_mat4(joint))
        })
        .reduce(|all, bounds| all.union(&bounds))
        .unwrap_or(mesh.bounds().expanded(margin))
    }

    pub(super) fn allocate(&mut self, gpu: &Gpu, mesh: &Mesh) -> Result<()> {
        if self.vertices.is_none() {
            let size = frames_offset(mesh) + 16 * u64::from(mesh.0.vertices);
            self.vertices = Some(Buffer::new(gpu, "posed vertices", size)?);
        }
        Ok(())
    }

    /// The posed positions and frames, once allocated.
    pub(super) fn streams(&self, mesh: &Mesh) -> Option<[Slice<'_>; 2]> {
        let split = frames_offset(mesh);
        self.vertices.as_ref().map(|buffer| [buffer.slice(0..split), buffer.slice(split..u64::MAX)])
    }

    pub(super) fn write(&self, pass: &mut ComputePass, mesh: &Mesh) -> Result<()> {
        let Some(outputs) = self.streams(mesh) else { return Ok(()) };
        let [positions, frames, influences, deltas] =
            [Section::Positions, Section::Frames, Section::Influences, Section::Deltas]
                .map(|s| Binding::Read(mesh.section(s)));
        let (joints, targets) =
            (Binding::Read(pass.upload(&self.joints)?), Binding::Read(pass.upload(&self.targets)?));
        let [out_positions, out_frames] = outputs.map(Binding::Write);
        let counts = [mesh.0.vertices, self.targets.len() as u32, self.joints.len() as u32];
        let counts = Binding::Read(pass.upload(&counts)?);
        let bindings = [
            positions,
            frames,
            influences,
            deltas,
            joints,
            targets,
            out_positions,
            out_frames,
            counts,
        ];
        pass.dispatch(
            &deform::VERTICES,
            &bindings,
            &(),
            UVec3::new(mesh.0.vertices.div_ceil(256), 1, 1),
        )
    }
}

fn frames_offset(mesh: &Mesh) -> u64 {
    (12 * u64::from(mesh.0.vertices)).next_multiple_of(256)
}
