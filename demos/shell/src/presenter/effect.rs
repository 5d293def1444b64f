//! Particle effects whose images and meshes are a project's assets.

use anyhow::{Context, Result};
use jogak_engine::Assets;
use jogak_render_vk::Gpu;
use jogak_render_vk::particles::{Effect, EffectAssets, EffectDesc, Look, NamedEffect, Shape};

use super::{pattern, prop};

/// An emitter's `texture` is the path of an image from `folder`, which is that of the effect's file:
/// empty, or ending in a slash. Its meshes are the built-in ones, such as `:box`.
pub fn build_effect(
    gpu: &Gpu,
    assets: &Assets,
    folder: &str,
    effect: &NamedEffect,
) -> Result<Effect> {
    let mut named = EffectAssets::default();
    for emitter in &effect.emitters {
        if let Some(path) = &emitter.texture {
            named.textures.insert(
                path.clone(),
                pattern::image(gpu, &assets.read(&format!("{folder}{path}"))?)
                    .context(path.clone())?,
            );
        }
        let born_in = if let Shape::Mesh(name) = &emitter.shape { Some(name) } else { None };
        let drawn_as = if let Look::Mesh(name) = &emitter.look { Some(name) } else { None };
        let meshes = born_in.into_iter().chain(drawn_as);
        named.meshes.extend(meshes.filter_map(|name| Some((name.clone(), prop::built_in(name)?))));
    }
    Ok(Effect::new(gpu, &EffectDesc { emitters: effect.emitters.clone() }, &named)?)
}
