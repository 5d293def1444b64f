//! Effects on the linear picture, built from SPIR-V passes.

use std::sync::Arc;

use ash::vk::{ImageUsageFlags as Usage, ShaderStageFlags as Stage};
use glam::{UVec2, Vec4};

use super::material::{MAX_PARAMETERS, padded};
use crate::error::ensure;
use crate::shaders::screen;
use crate::technique::{Bindings, scratch};
use crate::{
    Binding, Frame, Load, Pipeline, RasterState, Result, Sampler, Shader, Targets, Texture,
    TextureDesc,
};

/// A picture that a [`PostPass`] reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PostInput {
    /// The picture as the effect received it.
    #[default]
    Scene,
    /// The output of an earlier pass of the same effect.
    Pass(usize),
}

/// One step of a [`PostEffect`]. `docs/render-shaders.md` gives the shader's interface.
#[derive(Clone, Debug)]
pub struct PostPass {
    /// A fragment shader, or a compute shader with groups of 8×8.
    pub shader: Shader,
    /// The two pictures that it reads.
    pub inputs: [PostInput; 2],
    /// How many times its output is halved each way, up to 12.
    pub halvings: u32,
    /// Up to 16 values for the shader.
    pub parameters: Vec<Vec4>,
}

impl PostPass {
    /// A pass at full size that reads the scene.
    pub fn new(shader: &Shader, parameters: &[Vec4]) -> Self {
        Self {
            shader: shader.clone(),
            inputs: Default::default(),
            halvings: 0,
            parameters: parameters.into(),
        }
    }
}

/// Passes whose last output replaces the picture. To change one while running, put a new effect in
/// [`Settings::effects`](crate::Settings::effects).
#[derive(Clone, Debug)]
pub struct PostEffect {
    name: &'static str,
    passes: Arc<[(PostPass, Stage)]>,
    early: bool,
}

impl PostEffect {
    /// Checks the passes. `name` is shown in timings.
    pub fn new(name: &'static str, passes: impl IntoIterator<Item = PostPass>) -> Result<Self> {
        let checked = passes.into_iter().enumerate().map(|(index, pass)| {
            let stage = pass.shader.reflect()?.stage;
            ensure!(
                matches!(stage, Stage::COMPUTE | Stage::FRAGMENT),
                "pass {index} of {name} is a {stage:?} shader"
            );
            let earlier =
                |input: &PostInput| !matches!(input, PostInput::Pass(other) if *other >= index);
            ensure!(
                pass.inputs.iter().all(earlier),
                "pass {index} of {name} reads a pass that has not run"
            );
            let within = pass.halvings <= 12 && pass.parameters.len() <= MAX_PARAMETERS;
            ensure!(within, "pass {index} of {name} has too many halvings or parameters");
            Ok((pass, stage))
        });
        let passes: Arc<[_]> = checked.collect::<Result<_>>()?;
        ensure!(
            passes.last().is_some_and(|(pass, _)| pass.halvings == 0),
            "{name} must end with a pass at full size"
        );
        Ok(Self { name, passes, early: false })
    }

    /// Runs it before blended objects and particles are drawn, as suits an effect that reads depth.
    pub fn before_blending(self) -> Self {
        Self { early: true, ..self }
    }
}

/// A picture that any kind of pass can write.
pub(super) fn radiance_desc(size: UVec2) -> TextureDesc {
    let usage = Usage::SAMPLED | Usage::STORAGE | Usage::COLOR_ATTACHMENT | Usage::TRANSFER_DST;
    TextureDesc { usage, ..scratch("radiance", size) }
}

/// The textures between the passes of all effects.
#[derive(Default)]
pub(super) struct PostChain(Vec<Option<Texture>>);

impl PostChain {
    /// Runs the effects that come before blending, or the others. The picture goes back and forth
    /// between the two textures, and ends in the first.
    pub(super) fn record(
        &mut self,
        frame: &mut Frame,
        effects: &[PostEffect],
        early: bool,
        shared: &Bindings,
        pictures: &mut [&Texture; 2],
    ) -> Result<()> {
        self.0.resize(effects.iter().map(|effect| effect.passes.len() - 1).sum(), None);
        let mut slots = &mut self.0[..];
        for effect in effects {
            let between = slots.split_off_mut(..effect.passes.len() - 1).unwrap_or_default();
            if effect.early != early {
                continue;
            }
            for (slot, (pass, _)) in between.iter_mut().zip(&*effect.passes) {
                Texture::reuse(
                    slot,
                    frame.gpu(),
                    &radiance_desc((pictures[0].size() >> pass.halvings).max(UVec2::ONE)),
                )?;
            }
            let output_of =
                |pass: usize| between.get(pass).and_then(Option::as_ref).unwrap_or(pictures[1]);
            for (index, (pass, stage)) in effect.passes.iter().enumerate() {
                let [first, second] = pass.inputs.map(|input| match input {
                    PostInput::Scene => Binding::Sampled(pictures[0]),
                    PostInput::Pass(earlier) => Binding::Sampled(output_of(earlier)),
                });
                let (output, parameters) =
                    (output_of(index), frame.uniform(&padded(&pass.parameters))?);
                let bindings = |output| {
                    shared.own([
                        first,
                        second,
                        Binding::Sampler(Sampler::BILINEAR),
                        output,
                        parameters,
                    ])
                };
                if *stage == Stage::COMPUTE {
                    frame.compute_pixels(
                        effect.name,
                        &pass.shader,
                        &bindings(Binding::Storage(output, 0)),
                        &(),
                        output.size(),
                    )?;
                } else {
                    let (bindings, targets) = (
                        bindings(Binding::None),
                        Targets { colors: &[(output, Load::Discard)], depth: None },
                    );
                    let mut raster =
                        frame.raster_pass(effect.name, &targets, bindings.iter().copied())?;
                    raster.bind(
                        &Pipeline::new(
                            &screen::TRIANGLE,
                            Some(&pass.shader),
                            RasterState::default(),
                        ),
                        &bindings,
                        &(),
                    )?;
                    raster.draw(0..3, 0..1)?;
                }
            }
            pictures.swap(0, 1);
        }
        Ok(())
    }
}
