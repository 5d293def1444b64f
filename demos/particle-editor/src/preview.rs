//! The selected effect, playing on a floor.

use std::path::Path;

use glam::{Affine3A, UVec2, Vec2, Vec3, Vec4, vec3};
use jogak_engine::Assets;
use jogak_render_vk::particles::{Effect, NamedEffect};
use jogak_render_vk::{
    Bloom, Camera, EffectHandle, Environment, Gpu, Light, Material, MaterialDesc, Mesh, MeshData,
    Object,
};
use jogak_shell::anyhow::Result;
use jogak_shell::{CameraRig, Input, Stage};

use crate::panels::Editor;
use crate::timeline;

pub(crate) struct Preview {
    gpu: Gpu,
    /// Images are named from the file's folder.
    assets: Assets,
    rig: CameraRig,
    /// What was last built, and the last version of it that could be.
    built_from: Option<NamedEffect>,
    effect: Option<Effect>,
    playing: Option<EffectHandle>,
}

impl Preview {
    pub(crate) fn new(gpu: &Gpu, file: &Path, stage: &mut Stage) -> Result<Self> {
        let (eye, target) = (vec3(2.2, 1.7, 3.0), vec3(0.15, 0.85, 0.0));
        stage.camera = Camera::looking_at(eye, target);
        stage.settings.effects = vec![Bloom::default().effect()?];
        (stage.settings.ao, stage.settings.ssr) = (None, None);
        stage.scene.set_environment(&Environment::uniform(gpu, vec3(0.045, 0.05, 0.06))?);
        stage.scene.insert_light(Light {
            position: vec3(-1.5, 3.5, 2.0),
            intensity: 28.0,
            range: 9.0,
            ..Light::default()
        })?;
        // Tiles a metre wide give the scale.
        let tile = Mesh::new(gpu, &MeshData::plane(Vec2::splat(0.98), UVec2::ONE))?;
        let slate = Material::new(MaterialDesc {
            base_color: Vec4::new(0.14, 0.14, 0.15, 1.0),
            roughness: 0.9,
            ..MaterialDesc::default()
        })?;
        for index in 0..100 {
            let at = Vec3::new((index % 10) as f32 - 4.5, 0.0, (index / 10) as f32 - 4.5);
            stage.scene.insert(Object::new(&tile, &slate, Affine3A::from_translation(at)))?;
        }
        let folder = file.parent().filter(|folder| Path::new(".").join(folder).is_dir());
        let assets = folder.map_or(Ok(Assets::default()), Assets::folder)?;
        let rig = CameraRig { distance: eye.distance(target) };
        Ok(Self { gpu: gpu.clone(), assets, rig, built_from: None, effect: None, playing: None })
    }

    pub(crate) fn update(
        &mut self,
        editor: &mut Editor,
        stage: &mut Stage,
        input: &Input,
    ) -> Result<()> {
        self.rig.steer(&mut stage.camera, input);
        if editor.selected() != self.built_from.as_ref() {
            self.built_from = editor.selected().cloned();
            let built = self
                .built_from
                .as_ref()
                .map(|it| jogak_shell::build_effect(&self.gpu, &self.assets, "", it));
            editor.problem = built
                .transpose()
                .map(|effect| self.effect = effect)
                .err()
                .map(|error| format!("{error:#}"));
            editor.transport.has_jumped = true;
        }
        let transport = &mut editor.transport;
        let has_ended = |it: &NamedEffect| {
            it.emitters.iter().all(|it| !it.looping) && transport.time > timeline::length(it)
        };
        if self.built_from.as_ref().is_some_and(has_ended) {
            transport.seek(0.0);
        }
        // The same seed gives the same particles, so playing again up to a time shows that moment.
        if std::mem::take(&mut transport.has_jumped) || transport.is_paused {
            self.playing.take().map_or(Ok(()), |id| stage.scene.remove_effect(id))?;
            self.playing = self
                .effect
                .as_ref()
                .map(|effect| stage.scene.insert_effect(effect, Affine3A::IDENTITY, 1))
                .transpose()?;
            stage.scene.advance(
                (transport.time - if transport.is_paused { input.seconds } else { 0.0 })
                    .clamp(0.0, 1e5),
            )?;
        }
        if !transport.is_paused {
            transport.time += input.seconds;
        }
        Ok(())
    }
}
