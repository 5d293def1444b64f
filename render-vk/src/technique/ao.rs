//! Screen-space ambient occlusion.
//!
//! HBAO follows Bavoil, Sainz and Dimitrov, "Image-Space Horizon-Based Ambient Occlusion" (2008): march
//! out in a few directions, and measure how far the horizon rises above the tangent plane. It departs
//! from the paper in two ways. The tangent plane comes from the G-buffer's normal. And a sample
//! raises the horizon only by its attenuated share, so that a distant foreground neither darkens
//! what is behind it nor hides the real occluders there.
//!
//! Directions and steps vary over a block of 4×4 texels. An edge-aware blur of exactly that period
//! then leaves no noise, so nothing is accumulated over time.

use bytemuck::{Pod, Zeroable};
use glam::IVec2;

use super::view::same_size;
use super::{Bindings, ViewUniform, scratch};
use crate::error::ensure;
use crate::shaders::ao;
use crate::{Binding, Frame, Result, Texture, View};

/// How occlusion is estimated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AoMethod {
    /// By the height of the horizon in each direction.
    #[default]
    Hbao,
    /// By the share of points in a hemisphere that lie behind the depth buffer.
    Ssao,
}

/// Parameters of [`AmbientOcclusion`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AoSettings {
    /// HBAO or plain SSAO.
    pub method: AoMethod,
    /// How far away, in metres, a surface still occludes.
    pub radius: f32,
    /// The exponent on the result; more is darker.
    pub strength: f32,
    /// The sine of the elevation below which a horizon is ignored. It hides the facets of meshes.
    pub bias: f32,
    /// Samples every second pixel each way, and upsamples along edges.
    pub half_resolution: bool,
}

impl Default for AoSettings {
    fn default() -> Self {
        Self {
            method: AoMethod::Hbao,
            radius: 1.0,
            strength: 2.0,
            bias: 0.1,
            half_resolution: true,
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Parameters {
    radius: f32,
    strength: f32,
    bias: f32,
    scale: u32,
    axis: IVec2,
}

/// Finds how open each pixel is to the sky. It keeps its scratch textures from frame to frame.
#[derive(Default)]
pub struct AmbientOcclusion([Option<Texture>; 2]);

impl AmbientOcclusion {
    /// Writes 1 for an open pixel, down to 0 for an enclosed one, to every channel of `target`, a
    /// storage texture of any colour format. `depth` and `normal` are as in [`GBuffer`](crate::GBuffer).
    pub fn record(
        &mut self,
        frame: &mut Frame,
        view: &View,
        [depth, normal]: [&Texture; 2],
        settings: &AoSettings,
        target: &Texture,
    ) -> Result<()> {
        let AoSettings { method, radius, strength, bias, half_resolution } = *settings;
        let sound = (1e-6..1e9).contains(&radius)
            && (0.0..100.0).contains(&strength)
            && (0.0..1.0).contains(&bias);
        ensure!(sound, "a value is out of range in {settings:?}");
        same_size(depth, &[target])?;
        let shared = Bindings::new(frame.uniform(&ViewUniform::new(view, depth, normal)?)?)
            .geometry(depth, normal);

        let scale = 1 + u32::from(half_resolution);
        let desc = scratch("ambient occlusion", depth.size().map(|side| side.div_ceil(scale)));
        let [a, b] = &mut self.0;
        let (a, b) =
            (Texture::reuse(a, frame.gpu(), &desc)?, Texture::reuse(b, frame.gpu(), &desc)?);
        let estimate = match method {
            AoMethod::Hbao => &ao::HORIZON,
            AoMethod::Ssao => &ao::HEMISPHERE,
        };
        for (name, shader, from, to, axis) in [
            ("ao", estimate, None, a, IVec2::ZERO),
            ("ao blur", &ao::BLUR, Some(a), b, IVec2::X),
            ("ao blur", &ao::BLUR, Some(b), a, IVec2::Y),
            ("ao blur", &ao::UPSAMPLE, Some(a), target, IVec2::ZERO),
        ] {
            let bindings =
                shared.own([from.map_or(Binding::None, Binding::Sampled), Binding::Storage(to, 0)]);
            let parameters = Parameters { radius, strength, bias, scale, axis };
            frame.compute_pixels(name, shader, &bindings, &parameters, to.size())?;
        }
        Ok(())
    }
}
