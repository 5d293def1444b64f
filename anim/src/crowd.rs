use glam::Mat4;
use rayon::prelude::*;

use crate::blend::RotationBlend;
use crate::error::{self, Result};
use crate::machine::Workspace;
use crate::pose::Pose;
use crate::skeleton::Skeleton;

/// Poses many characters of one skeleton on rayon's current thread pool.
#[derive(Clone, Debug)]
pub struct Crowd {
    skeleton: Skeleton,
    /// Scratch for each batch of characters, kept so that a frame allocates none.
    batches: Vec<(Workspace, Pose)>,
}

impl Crowd {
    /// Spare batches let a thread that finishes early help the others.
    const BATCHES_PER_THREAD: usize = 4;
    /// Fewer joints than this take less time than waking a thread.
    const MIN_JOINTS_PER_BATCH: usize = 4096;

    /// Makes scratch memory for each thread of the current pool.
    pub fn new(skeleton: &Skeleton, mode: RotationBlend) -> Self {
        let batch = || (Workspace::new(skeleton, mode), skeleton.rest_pose().clone());
        let count = Self::BATCHES_PER_THREAD * rayon::current_num_threads();
        Self { skeleton: skeleton.clone(), batches: (0..count).map(|_| batch()).collect() }
    }

    /// Calls `animate` for each character, and writes the model-space matrices of the pose it
    /// leaves. `model` holds all of the first character's joints, then the second's, and so on.
    ///
    /// `animate` is handed another character's pose and must overwrite it, as sampling, blending
    /// and [`Machine::pose`](crate::machine::Machine::pose) do. The result is then the same on any
    /// number of threads. After an error, only some of the characters have been animated.
    pub fn animate<T: Send>(
        &mut self,
        characters: &mut [T],
        model: &mut [Mat4],
        animate: impl Fn(&mut T, &mut Workspace, &mut Pose) -> Result<()> + Sync,
    ) -> Result<()> {
        let joints = self.skeleton.joints().len();
        error::count("joints in a crowd's skeleton", 1, Skeleton::MAX_JOINTS, joints)?;
        error::length("model matrices", characters.len().saturating_mul(joints), model.len())?;
        let size = characters.len().div_ceil(self.batches.len());
        let size = size.max(Self::MIN_JOINTS_PER_BATCH.div_ceil(joints));
        let batches = characters.par_chunks_mut(size).zip(model.par_chunks_mut(size * joints));
        batches.zip(&mut self.batches).try_for_each(|((characters, model), (workspace, pose))| {
            for (character, model) in characters.iter_mut().zip(model.chunks_mut(joints)) {
                animate(character, workspace, pose)?;
                self.skeleton.local_to_model(pose, model)?;
            }
            Ok(())
        })
    }
}
