//! What one actor has in the scene.

use std::sync::Arc;

use anyhow::Result;
use glam::{Affine3A, Mat4};
use jogak_engine::jogak_spatial::Aabb;
use jogak_engine::{Actor, Character, Light, LightKind, Mesh, Particles, Posed, World};
use jogak_render_vk::particles::Effect;
use jogak_render_vk::{self as vk, EffectHandle, LightHandle, Object, ObjectHandle, Scene};

use super::library::{Library, Piece};

pub(super) struct Shown {
    pub(super) placement: Affine3A,
    objects: Vec<Placed>,
    light: Option<(LightHandle, vk::Light)>,
    effect: Option<(EffectHandle, Arc<Effect>)>,
    skinning: Vec<Mat4>,
}

struct Placed {
    id: ObjectHandle,
    piece: Piece,
}

impl Shown {
    pub(super) fn new(placement: Affine3A) -> Self {
        Self { placement, objects: Vec::new(), light: None, effect: None, skinning: Vec::new() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.objects.is_empty() && self.light.is_none() && self.effect.is_none()
    }

    /// Makes only the changes that it must, as an object that is never moved keeps its cached
    /// shadows. Returns whether it added objects.
    pub(super) fn follow(
        &mut self,
        world: &World,
        actor: Actor,
        placement: Affine3A,
        library: &mut Library,
        scene: &mut Scene,
    ) -> Result<bool> {
        if std::mem::replace(&mut self.placement, placement) != placement {
            self.place(placement, scene)?;
        }
        self.follow_light(world.get_enabled::<Light>(actor).map(|light| convert(&light)), scene)?;
        let effect = world
            .get_enabled::<Particles>(actor)
            .map_or(Ok(None), |it| library.effect(world.assets(), &it))?;
        self.follow_effect(
            effect,
            u32::from_le_bytes(std::array::from_fn(|at| world.guid(actor).0[at])),
            scene,
        )?;

        let posed = world.get_enabled::<Character>(actor).and_then(|_| world.posed(actor));
        let mut pieces = std::mem::take(&mut library.scratch);
        if let Some(mesh) = world.get_enabled::<Mesh>(actor) {
            library.mesh(world.assets(), &mesh, &mut pieces)?;
        }
        if let Some(posed) = &posed {
            library.figure(world.assets(), posed, &mut pieces)?;
        }
        let added = self.follow_pieces(&mut pieces, scene)?;
        library.scratch = pieces;
        posed.map_or(Ok(()), |posed| self.pose(&posed, scene)).map(|()| added)
    }

    fn follow_pieces(&mut self, pieces: &mut Vec<Piece>, scene: &mut Scene) -> Result<bool> {
        let shape = |piece: &Piece| (piece.mesh.clone(), piece.shadows);
        let is_same =
            self.objects.iter().map(|placed| shape(&placed.piece)).eq(pieces.iter().map(shape));
        if is_same {
            for (placed, piece) in self.objects.iter_mut().zip(pieces.drain(..)) {
                if placed.piece.material != piece.material {
                    scene.set_material(placed.id, &piece.material)?;
                }
                if placed.piece.local != piece.local {
                    scene.set_transform(placed.id, self.placement * piece.local)?;
                }
                placed.piece = piece;
            }
            return Ok(false);
        }
        self.objects.drain(..).try_for_each(|placed| scene.remove(placed.id))?;
        for piece in pieces.drain(..) {
            let object = Object::new(&piece.mesh, &piece.material, self.placement * piece.local);
            let id = scene.insert(Object { casts_shadows: piece.shadows, ..object })?;
            let rest = piece.rest_pose.clone();
            self.objects.push(Placed { id, piece });
            rest.map_or(Ok(()), |rest| scene.set_pose(id, &rest.0, &rest.1))?;
        }
        Ok(true)
    }

    fn pose(&mut self, posed: &Posed, scene: &mut Scene) -> Result<()> {
        for placed in &self.objects {
            let Some(skin) = placed.piece.skin.map(|skin| &posed.figure.skins[skin]) else {
                continue;
            };
            self.skinning.resize(skin.joints().len(), Mat4::IDENTITY);
            skin.matrices(&posed.joints, &mut self.skinning)?;
            scene.set_pose(placed.id, &self.skinning, &[])?;
        }
        Ok(())
    }

    fn follow_light(&mut self, wanted: Option<vk::Light>, scene: &mut Scene) -> Result<()> {
        match (&mut self.light, wanted) {
            (Some((id, present)), Some(light)) if *present != light => {
                *present = light;
                scene.set_light(*id, placed(light, self.placement))?;
            }
            (None, Some(light)) => {
                self.light = Some((scene.insert_light(placed(light, self.placement))?, light))
            }
            (_, None) => self.light.take().map_or(Ok(()), |(id, _)| scene.remove_light(id))?,
            _ => {}
        }
        Ok(())
    }

    fn follow_effect(
        &mut self,
        wanted: Option<Arc<Effect>>,
        seed: u32,
        scene: &mut Scene,
    ) -> Result<()> {
        if self.effect.as_ref().map(|(_, effect)| Arc::as_ptr(effect))
            != wanted.as_ref().map(Arc::as_ptr)
        {
            self.effect.take().map_or(Ok(()), |(id, _)| scene.remove_effect(id))?;
            if let Some(effect) = wanted {
                self.effect = Some((scene.insert_effect(&effect, self.placement, seed)?, effect));
            }
        }
        Ok(())
    }

    pub(super) fn place(&self, placement: Affine3A, scene: &mut Scene) -> Result<()> {
        self.objects
            .iter()
            .try_for_each(|it| scene.set_transform(it.id, placement * it.piece.local))?;
        self.light.map_or(Ok(()), |(id, light)| scene.set_light(id, placed(light, placement)))?;
        Ok(self.effect.iter().try_for_each(|(id, _)| scene.set_effect_transform(*id, placement))?)
    }

    pub(super) fn highlight(&self, on: bool, scene: &mut Scene) -> Result<()> {
        Ok(self.objects.iter().try_for_each(|placed| scene.set_highlighted(placed.id, on))?)
    }

    /// Each part's box, and the way from its space to the world.
    pub(super) fn boxes(&self) -> impl Iterator<Item = (Affine3A, Aabb)> {
        self.objects.iter().flat_map(|Placed { piece, .. }| {
            piece
                .boxes
                .iter()
                .map(|&(within, bounds)| (self.placement * piece.local * within, bounds))
        })
    }

    pub(super) fn remove(mut self, scene: &mut Scene) -> Result<()> {
        self.follow_pieces(&mut Vec::new(), scene)?;
        self.follow_light(None, scene)?;
        self.follow_effect(None, 0, scene)
    }
}

fn convert(light: &Light) -> vk::Light {
    let Light { kind, direction, color, intensity, range, shadows } = *light;
    let kind = match kind {
        LightKind::Point => vk::LightKind::Point,
        LightKind::Spot { inner, outer } => vk::LightKind::Spot { inner: inner.min(outer), outer },
        LightKind::Directional => vk::LightKind::Directional,
    };
    vk::Light { kind, position: glam::Vec3::ZERO, direction, color, intensity, range, shadows }
}

fn placed(light: vk::Light, placement: Affine3A) -> vk::Light {
    vk::Light {
        position: placement.translation.into(),
        direction: placement.transform_vector3(light.direction),
        ..light
    }
}
