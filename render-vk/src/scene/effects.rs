//! The built-in effects. They use only what yours can: [`PostEffect`] and [`CustomShaders`].

use glam::{Vec3, Vec4};

use crate::shaders::{effects, toon};
use crate::{CustomShaders, PostEffect, PostInput, PostPass, Result};

/// Light that spreads from bright things, as in a lens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bloom {
    /// The share of the light that spreads.
    pub strength: f32,
    /// From 0 for a tight glow to 1 for a wide one.
    pub spread: f32,
}

impl Default for Bloom {
    fn default() -> Self {
        Self { strength: 0.06, spread: 0.65 }
    }
}

impl Bloom {
    /// Halves the picture six times, and mixes the levels on the way back up.
    pub fn effect(&self) -> Result<PostEffect> {
        const LEVELS: u32 = 6;
        const BRIGHTEST: f32 = 60.0;
        let level = |halvings: u32| {
            halvings.checked_sub(1).map_or(PostInput::Scene, |pass| PostInput::Pass(pass as usize))
        };
        let down = (1..=LEVELS).map(|halvings| PostPass {
            inputs: [level(halvings - 1); 2],
            halvings,
            ..PostPass::new(&effects::BLOOM_DOWN, &[Vec4::splat(BRIGHTEST)])
        });
        let up = (0..LEVELS).rev().map(|halvings| PostPass {
            inputs: [level(2 * LEVELS - 1 - halvings), level(halvings)],
            halvings,
            ..PostPass::new(
                &effects::BLOOM_UP,
                &[Vec4::splat(if halvings == 0 { self.strength } else { self.spread })],
            )
        });
        PostEffect::new("bloom", down.chain(up))
    }
}

/// Fog that thins with height. Blended objects and particles are drawn over it, unfogged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fog {
    /// Its radiance, after exposure.
    pub color: Vec3,
    /// The share of light lost per metre, at `height`.
    pub density: f32,
    /// Where it has that density.
    pub height: f32,
    /// It thins by a factor of e for each `1 / falloff` metres up; 0 is the same everywhere.
    pub falloff: f32,
}

impl Default for Fog {
    fn default() -> Self {
        Self { color: Vec3::new(0.6, 0.65, 0.7), density: 0.02, height: 0.0, falloff: 0.2 }
    }
}

impl Fog {
    /// One pass.
    pub fn effect(&self) -> Result<PostEffect> {
        let parameters =
            [self.color.extend(self.density), Vec4::new(self.height, self.falloff, 0.0, 0.0)];
        PostEffect::new("fog", [PostPass::new(&effects::FOG, &parameters)])
            .map(PostEffect::before_blending)
    }
}

/// A line around the [highlighted](crate::Scene::set_highlighted) objects, with all else turned grey.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outline {
    /// The line's radiance, after exposure.
    pub color: Vec3,
    /// Its width in pixels.
    pub width: f32,
    /// How much colour the rest loses, from 0 to 1.
    pub desaturation: f32,
}

impl Default for Outline {
    fn default() -> Self {
        Self { color: Vec3::new(1.0, 0.5, 0.05), width: 3.0, desaturation: 1.0 }
    }
}

impl Outline {
    /// One pass.
    pub fn effect(&self) -> Result<PostEffect> {
        let parameters = [self.color.extend(self.width), Vec4::splat(self.desaturation)];
        PostEffect::new("outline", [PostPass::new(&effects::OUTLINE, &parameters)])
    }
}

/// Light in flat bands, for opaque and masked materials.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Toon {
    /// The levels of light above none.
    pub bands: u32,
    /// Whether each step is spread over one pixel, by `fwidth`.
    pub smooth: bool,
}

impl Default for Toon {
    fn default() -> Self {
        Self { bands: 3, smooth: true }
    }
}

impl Toon {
    /// For [`MaterialDesc::shaders`](crate::MaterialDesc::shaders).
    pub fn shaders(&self) -> CustomShaders {
        let parameters = vec![Vec4::new(self.bands.max(1) as f32, self.smooth.into(), 0.0, 0.0)];
        CustomShaders {
            fragment: Some(toon::SHADE_BANDS.clone()),
            parameters,
            ..Default::default()
        }
    }
}
