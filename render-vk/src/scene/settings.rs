//! How a scene is drawn.

use crate::error::ensure;
use crate::{AoSettings, PostEffect, Result, SsrSettings};

/// How point and spot lights find their pixels. All three give the same picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lighting {
    /// One compute pass looks up each pixel's lights in a grid.
    #[default]
    Clustered,
    /// Each light is drawn as a sphere or a cone, culled by the stencil.
    Volumes,
    /// Every light at every pixel: the reference.
    Naive,
}

/// How radiance is fitted to the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ToneMapping {
    /// Khronos PBR Neutral, which keeps colours as authored.
    #[default]
    Neutral,
    /// A curve like that of ACES, with more contrast.
    Filmic,
    /// None: all above 1 is white.
    Clamp,
}

/// Something to show instead of the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugView {
    /// The G-buffer's base colour.
    BaseColor,
    /// World-space normals.
    Normal,
    /// Occlusion, roughness and metalness as red, green and blue.
    Material,
    /// Emitted light.
    Emission,
    /// Near is bright.
    Depth,
    /// What the ambient occlusion pass found.
    AmbientOcclusion,
    /// White where the stencil lets a light volume shade, whatever the lighting mode.
    StencilMask,
    /// The lights that each pixel evaluates: black for none, and blue through green to red for 32.
    LightCount,
}

/// Everything that can be switched, from one frame to the next. The default is [`Quality::High`].
///
/// [`Quality::High`]: crate::Quality::High
#[derive(Clone, Debug)]
pub struct Settings {
    /// The lighting mode.
    pub lighting: Lighting,
    /// Ambient occlusion, if any.
    pub ao: Option<AoSettings>,
    /// Screen-space reflections, if any.
    pub ssr: Option<SsrSettings>,
    /// Whether lights that ask for shadows get them.
    pub shadows: bool,
    /// Whether shadow maps are kept from frame to frame. It does not change the picture.
    pub shadow_cache: bool,
    /// The height of the shadow atlas, which is twice as wide: a power of two from 1,024 to 8,192.
    pub shadow_atlas_height: u32,
    /// Whether objects and lights behind large surfaces are skipped. It does not change the picture.
    pub occlusion_culling: bool,
    /// How many pixels a level of detail may stray by. At 0 every mesh is drawn in full.
    pub lod_error: f32,
    /// The size at which the scene is drawn, relative to the target: 0.1 to 2.
    pub render_scale: f32,
    /// Effects on the linear picture, in order.
    pub effects: Vec<PostEffect>,
    /// The last step to the screen.
    pub tone_mapping: ToneMapping,
    /// Whether edges are smoothed, by FXAA.
    pub anti_aliasing: bool,
    /// What to show instead of the picture.
    pub debug_view: Option<DebugView>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            lighting: Lighting::default(),
            ao: Some(AoSettings::default()),
            ssr: Some(SsrSettings::default()),
            shadows: true,
            shadow_cache: true,
            shadow_atlas_height: 4096,
            occlusion_culling: true,
            lod_error: 0.5,
            render_scale: 1.0,
            effects: Vec::new(),
            tone_mapping: ToneMapping::default(),
            anti_aliasing: true,
            debug_view: None,
        }
    }
}

impl Settings {
    pub(super) fn check(&self) -> Result<()> {
        let Self { shadow_atlas_height: height, lod_error, render_scale, .. } = self;
        let fits = height.is_power_of_two() && (1024..=8192).contains(height);
        ensure!(fits, "shadow_atlas_height is {height}; it must be 1024, 2048, 4096 or 8192");
        ensure!((0.0..=100.0).contains(lod_error), "lod_error is {lod_error}; it must be 0 to 100");
        ensure!(
            (0.1..=2.0).contains(render_scale),
            "render_scale is {render_scale}; it must be 0.1 to 2"
        );
        Ok(())
    }
}
