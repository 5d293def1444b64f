//! Compute passes.

use ash::vk;
use bytemuck::Pod;
use glam::{UVec2, UVec3};

use super::barrier::COMPUTE;
use super::binding::Signature;
use crate::error::ensure;
use crate::{Binding, Frame, Result, Shader};

/// Dispatches with no barriers between them.
pub struct ComputePass<'f, 'g>(&'f mut Frame<'g>);

impl<'g> Frame<'g> {
    /// Begins a compute pass that uses `resources`.
    pub fn compute_pass<'a>(
        &mut self,
        name: &'static str,
        resources: impl IntoIterator<Item = Binding<'a>>,
    ) -> Result<ComputePass<'_, 'g>> {
        self.gpu.record_uploads(self)?;
        self.begin_pass(name, |frame| {
            resources.into_iter().try_for_each(|binding| frame.declare(binding, COMPUTE))
        })?;
        Ok(ComputePass(self))
    }

    /// A pass of one dispatch, whose bindings are its declaration.
    pub fn compute(
        &mut self,
        name: &'static str,
        shader: &Shader,
        bindings: &[Binding],
        constants: &impl Pod,
        groups: UVec3,
    ) -> Result<()> {
        let mut pass = self.compute_pass(name, bindings.iter().copied())?;
        pass.dispatch(shader, bindings, constants, groups)
    }

    /// As [`Frame::compute`], with enough groups of 8×8 to cover `size`.
    pub fn compute_pixels(
        &mut self,
        name: &'static str,
        shader: &Shader,
        bindings: &[Binding],
        constants: &impl Pod,
        size: UVec2,
    ) -> Result<()> {
        self.compute(name, shader, bindings, constants, size.map(|side| side.div_ceil(8)).extend(1))
    }
}

impl ComputePass<'_, '_> {
    /// As [`Frame::upload`].
    pub fn upload<T: Pod>(&mut self, data: &[T]) -> Result<crate::Slice<'static>> {
        self.0.upload(data)
    }

    /// Runs `shader`. Each binding must have been declared or shared. `constants` are its push
    /// constants; pass `&()` for none.
    pub fn dispatch(
        &mut self,
        shader: &Shader,
        bindings: &[Binding],
        constants: &impl Pod,
        groups: UVec3,
    ) -> Result<()> {
        let frame = &mut *self.0;
        let most = UVec3::from(frame.gpu.device().properties.limits.max_compute_work_group_count);
        ensure!(groups.cmple(most).all(), "a dispatch of {groups} groups passes the limit, {most}");
        let built = frame.ring.pipelines.compute(shader, Signature::of(bindings)?)?;
        frame.bind(vk::PipelineBindPoint::COMPUTE, built, bindings, COMPUTE)?;
        frame.push_constants(built.1, bytemuck::bytes_of(constants))?;
        // SAFETY: a pipeline and all that it declares are bound.
        unsafe { frame.raw().cmd_dispatch(frame.commands, groups.x, groups.y, groups.z) };
        Ok(())
    }
}

impl Drop for ComputePass<'_, '_> {
    fn drop(&mut self) {
        self.0.end_pass();
    }
}
