//! One frame's passes, ready for the render thread.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec2, Vec3, Vec4};
use jogak_render_vk::ash::vk::CompareOp;
use jogak_render_vk::{
    Binding, Blend, DepthAccess, Frame, Load, Pipeline, RasterState, Result, Sampler, Targets,
    Texture,
};

use crate::model::Geometry;
use crate::shader::Program;
use crate::texture::{Image, Target};

/// The prelude's `draw`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Draw {
    pub(crate) clip_from_world: Mat4,
    pub(crate) world_from_model: Mat4,
    pub(crate) color: Vec4,
    pub(crate) data: Vec4,
    pub(crate) eye: Vec3,
    pub(crate) time: f32,
    pub(crate) size: Vec2,
    pub(crate) padding: Vec2,
}

pub(crate) struct Step {
    pub(crate) program: Program,
    pub(crate) target: Target,
    /// A corner and a size, in pixels.
    pub(crate) region: [UVec2; 2],
    pub(crate) copies: u32,
    pub(crate) draws: Vec<(Draw, Geometry)>,
}

/// A scene at one moment.
pub struct Picture {
    pub(crate) steps: Vec<Step>,
    pub(crate) parameters: Vec<Vec4>,
    pub(crate) images: Vec<Image>,
    /// Stands in for a texture that is being drawn, or has not been yet.
    pub(crate) white: Texture,
    pub(crate) background: Vec4,
    pub(crate) output: Target,
}

impl Picture {
    /// What [`Picture::draw`] leaves its result in.
    pub fn texture(&self) -> &Texture {
        self.output.sampled()
    }

    /// Records the passes.
    pub fn draw(&self, frame: &mut Frame) -> Result<()> {
        let parameters = frame.upload(&self.parameters)?;
        let mut begun: Vec<&Texture> = Vec::new();
        for step in &self.steps {
            let own = step.target.sampled();
            let readable = self.images.iter().map(|image| match image {
                Image::Fixed(texture) => texture,
                Image::Drawn(target) => Some(target.sampled())
                    .filter(|texture| *texture != own && begun.contains(texture))
                    .unwrap_or(&self.white),
            });
            let textures: Vec<_> = readable.map(Binding::Sampled).collect();
            let (load, depth) = if begun.contains(&own) {
                (Load::Keep, DepthAccess::Write)
            } else {
                begun.push(own);
                (Load::Clear(self.background), DepthAccess::Clear(1.0))
            };
            let color = step.target.color.as_ref().map(|texture| (texture, load));
            let targets =
                Targets { colors: color.as_slice(), depth: Some((&step.target.depth, depth)) };
            let mut pass = frame.raster_pass("scene", &targets, textures.iter().copied())?;
            pass.viewport(step.region[0], step.region[1]);
            for (draw, geometry) in &step.draws {
                let mut bindings = vec![
                    Binding::Uniform(pass.upload(&[*draw])?),
                    Binding::Uniform(parameters),
                    Binding::Read(geometry.vertices.all()),
                    Binding::Read(geometry.indices.all()),
                    Binding::Sampler(Sampler::default()),
                    Binding::Read(parameters),
                ];
                bindings.extend(&textures);
                pass.bind(&pipeline(&step.program), &bindings, &())?;
                pass.draw(0..geometry.corners, 0..step.copies)?;
            }
        }
        if !begun.contains(&self.texture()) {
            frame.clear("background", self.texture(), self.background)?;
        }
        Ok(())
    }
}

fn pipeline(program: &Program) -> Pipeline<'_> {
    let state = if program.overlay {
        RasterState { blend: Blend::Premultiplied, ..RasterState::default() }
    } else {
        let depth_test = Some(CompareOp::LESS_OR_EQUAL);
        RasterState { depth_test, depth_write: true, ..RasterState::default() }
    };
    Pipeline {
        tessellation: program.tessellation.as_ref().map(|stages| stages.each_ref()),
        ..Pipeline::new(&program.vertex, Some(&program.fragment), state)
    }
}
