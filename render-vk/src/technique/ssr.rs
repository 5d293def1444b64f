//! Screen-space reflections.
//!
//! Each glossy pixel sends one mirror ray through a pyramid of depths, after Uludag, "Hi-Z
//! Screen-Space Cone-Traced Reflections" (GPU Pro 5). The pyramid holds the farthest depth too, so a
//! ray passes behind an object as quickly as in front of it.
//!
//! Roughness is not sampled at random, so a still frame has no speckle. Instead each ray notes how
//! wide its specular cone has grown, and an edge-aware à-trous filter spreads hits and misses alike by
//! that much. Contacts stay sharp, and silhouettes soften with distance. The price is that the blur
//! is round, where a real grazing reflection is stretched.

use ash::vk::Format;
use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use super::view::same_size;
use super::{Bindings, scratch};
use crate::error::ensure;
use crate::shaders::ssr;
use crate::{Binding, Environment, Frame, GBuffer, Gpu, Result, Texture, TextureDesc, View};

const PYRAMID_LEVELS: u32 = 7;

/// Parameters of [`Reflections`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SsrSettings {
    /// How deep, in metres, the surfaces in the depth buffer are taken to be.
    pub thickness: f32,
    /// Reflections fade to the environment as roughness nears this.
    pub max_roughness: f32,
    /// Traces every second pixel each way, and upsamples along edges.
    pub half_resolution: bool,
}

impl Default for SsrSettings {
    fn default() -> Self {
        Self { thickness: 0.3, max_roughness: 0.6, half_resolution: true }
    }
}

/// The lit picture that reflections are added to.
#[derive(Clone, Copy)]
pub struct ReflectionInput<'a> {
    /// Its surfaces.
    pub gbuffer: GBuffer<'a>,
    /// Its linear radiance.
    pub color: &'a Texture,
    /// The environment whose reflection `color` already holds, if any. A hit replaces that; with
    /// `None`, a hit is added.
    pub environment: Option<&'a Environment>,
    /// The ambient occlusion that dimmed the environment's reflection, if any.
    pub occlusion: Option<&'a Texture>,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Parameters {
    thickness: f32,
    max_roughness: f32,
    scale: u32,
    step: u32,
}

/// Adds reflections of what is on the screen. It keeps its scratch textures from frame to frame.
pub struct Reflections {
    darkness: Environment,
    pyramid: Option<Texture>,
    /// Reflections and guides, twice.
    scratch: [Option<Texture>; 4],
}

impl Reflections {
    /// Scratch textures are made on first use.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            darkness: Environment::uniform(gpu, glam::Vec3::ZERO)?,
            pyramid: None,
            scratch: Default::default(),
        })
    }

    /// Writes the picture with its reflections to `target`, a storage texture other than the input.
    pub fn record(
        &mut self,
        frame: &mut Frame,
        view: &View,
        input: &ReflectionInput,
        settings: &SsrSettings,
        target: &Texture,
    ) -> Result<()> {
        use Binding::{None as Unused, Sampled, Storage};
        let SsrSettings { thickness, max_roughness, half_resolution } = *settings;
        let sound = (0.0..1e9).contains(&thickness) && (1e-3..=2.0).contains(&max_roughness);
        ensure!(sound, "a value is out of range in {settings:?}");
        ensure!(target != input.color, "reflections cannot be written over their own input");
        same_size(input.gbuffer.depth, &[input.color, target])?;
        let (gpu, size) = (frame.gpu(), target.size());
        let shared =
            Bindings::new(frame.uniform(&input.gbuffer.uniform(view)?)?).gbuffer(&input.gbuffer);
        let scale = 1 + u32::from(half_resolution);
        let with = |step| Parameters { thickness, max_roughness, scale, step };

        // Padded, so that each level is exactly half of the one below.
        let padded = size.map(|side| side.next_multiple_of(1 << (PYRAMID_LEVELS - 1)));
        let desc = TextureDesc {
            format: Format::R32G32_SFLOAT,
            levels: PYRAMID_LEVELS,
            ..scratch("depth pyramid", padded)
        };
        let pyramid = Texture::reuse(&mut self.pyramid, gpu, &desc)?;
        for level in 0..PYRAMID_LEVELS {
            let shader = if level == 0 { &ssr::PYRAMID_BASE } else { &ssr::PYRAMID_LEVEL };
            let bindings = shared.own([
                Sampled(pyramid),
                Unused,
                Unused,
                Unused,
                Unused,
                Storage(pyramid, level),
            ]);
            frame.compute_pixels(
                "ssr pyramid",
                shader,
                &bindings,
                &with(level.saturating_sub(1)),
                padded >> level,
            )?;
        }

        let rays: UVec2 = size.map(|side| side.div_ceil(scale));
        let [a, b, c, d] = self
            .scratch
            .each_mut()
            .map(|slot| Texture::reuse(slot, gpu, &scratch("reflections", rays)));
        let (mut latest, mut spare) = ([a?, b?], [c?, d?]);
        let [light, guides] = latest.map(|texture| Storage(texture, 0));
        let bindings = shared.own([
            Sampled(pyramid),
            Sampled(input.color),
            Unused,
            Unused,
            Unused,
            light,
            guides,
        ]);
        frame.compute_pixels(
            "ssr trace",
            &ssr::TRACE,
            &bindings,
            &with(PYRAMID_LEVELS - 1),
            rays,
        )?;

        // The widest blur is the same share of the picture at any size.
        for step in (0..).map(|level| 1 << level).take_while(|step| step * 32 <= rays.y) {
            let ([light, guides], [to_light, to_guides]) =
                (latest.map(Sampled), spare.map(|to| Storage(to, 0)));
            let bindings = shared.own([Unused, Unused, Unused, light, guides, to_light, to_guides]);
            frame.compute_pixels("ssr blur", &ssr::BLUR, &bindings, &with(step), rays)?;
            std::mem::swap(&mut latest, &mut spare);
        }

        let environment = input.environment.unwrap_or(&self.darkness).bindings(frame)?;
        let ([light, guides], open) =
            (latest.map(Sampled), Sampled(input.occlusion.unwrap_or(gpu.white())));
        let own = [Unused, Sampled(input.color), open, light, guides, Storage(target, 0)];
        frame.compute_pixels(
            "ssr composite",
            &ssr::COMPOSITE,
            &shared.environment(environment).own(own),
            &with(0),
            size,
        )
    }
}
