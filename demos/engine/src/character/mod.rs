//! Animated characters.

mod body;
mod clips;
mod figure;
mod stance;

use std::sync::Arc;

use body::Looks;
pub use body::SkinnedMesh;
pub use figure::{ClipMap, Figure, Model};
use glam::{Affine3A, Mat4};
use jogak_anim::machine::{Player, Workspace};
use jogak_anim::{Gltf, Pose, RootMotion, RotationBlend};
use jogak_reflect::AssetPath;
use jogak_reflect::prelude::*;
use std::collections::HashMap;

use crate::{Actor, Cache, Component, Error, Result, World};

/// A skinned figure under a state machine. It stands in its first state until the game
/// [drives](World::puppet) it.
#[derive(Clone, Debug, Default, Reflect)]
#[reflect(kind(Component))]
pub struct Character {
    /// A character's JSON5 file.
    pub path: AssetPath,
    /// Its place in the state machine.
    #[reflect(serde, read_only)]
    player: Option<Player>,
}

impl Character {
    /// A character in its first state.
    pub fn new(path: &str) -> Self {
        Self { path: path.into(), player: None }
    }
}

/// A character as of the last [`World::take_changes`].
pub struct Posed {
    /// What it is.
    pub figure: Arc<Figure>,
    /// From each joint's space to the model's.
    pub joints: Vec<Mat4>,
    pose: Pose,
    workspace: Workspace,
    mode: RotationBlend,
}

impl Posed {
    /// From a joint's space to the actor's.
    pub fn joint(&self, index: usize) -> Affine3A {
        self.figure.placement * Affine3A::from_mat4(self.joints[index])
    }
}

#[derive(Default)]
pub(crate) struct Characters {
    figures: Cache<Arc<Figure>>,
    /// The other files that each character's file names.
    sources: HashMap<AssetPath, Vec<AssetPath>>,
    swapped: HashMap<AssetPath, Arc<Figure>>,
    rotation_blend: RotationBlend,
    eigen_blends: u64,
}

/// Drives one [`Character`].
pub struct Puppet<'a> {
    figure: Arc<Figure>,
    player: &'a mut Player,
}

impl Puppet<'_> {
    /// Sets one of the state machine's numbers, or a flag to 0 or 1.
    pub fn set(&mut self, parameter: &str, value: f32) -> Result<()> {
        Ok(self.player.set(self.figure.machine.parameter(parameter)?, value)?)
    }

    /// Sets a trigger.
    pub fn trigger(&mut self, parameter: &str) -> Result<()> {
        Ok(self.player.trigger(self.figure.machine.parameter(parameter)?)?)
    }

    /// The state that it is in, or is fading to.
    pub fn state(&self) -> &str {
        self.figure.machine.state(self.player).unwrap_or_default()
    }

    /// Whether it is between two states.
    pub fn is_fading(&self) -> bool {
        self.player.is_fading()
    }

    /// Plays on, and returns the travel in the actor's space. `on_event` hears of the events of each
    /// state that shows at least half.
    pub fn advance(&mut self, seconds: f32, mut on_event: impl FnMut(&str)) -> Result<RootMotion> {
        let motion = self.figure.machine.update(self.player, seconds, |fired| {
            if fired.weight >= 0.5 {
                on_event(&fired.event.name);
            }
        })?;
        Ok(RootMotion {
            translation: self.figure.placement.transform_vector3(motion.translation),
            ..motion
        })
    }
}

impl World {
    fn figure(&mut self, actor: Actor) -> Option<Arc<Figure>> {
        let (path, assets) = (self.get::<Character>(actor)?.path.clone(), self.assets().clone());
        let Characters { figures, sources, swapped, .. } = &mut self.characters;
        let load = || {
            let sources = sources.entry(path.clone()).insert_entry(Vec::new()).into_mut();
            Figure::load(&assets, &path, None, sources).map(Arc::new)
        };
        swapped
            .get(&path)
            .or_else(|| (!path.is_empty()).then(|| figures.get(&path, load))?)
            .cloned()
    }

    /// The controls of an actor's [`Character`].
    pub fn puppet(&mut self, actor: Actor) -> Result<Puppet<'_>> {
        let Some(figure) = self.figure(actor) else {
            let problem = self.character_problems().next().unwrap_or("the actor is no character");
            return Err(Error::Invalid(problem.into()));
        };
        let character = self.get_mut::<Character>(actor).ok_or(Error::Gone)?;
        // After its machine has been rebuilt with other states, it starts again.
        let fitting = character.player.take().filter(|player| figure.machine.state(player).is_ok());
        let player = character.player.insert(fitting.unwrap_or_else(|| figure.machine.player()));
        Ok(Puppet { figure, player })
    }

    /// A character's joints, unless its file has never loaded.
    pub fn posed(&self, actor: Actor) -> Option<hecs::Ref<'_, Posed>> {
        self.store.get::<&Posed>(actor).ok()
    }

    /// Where one of a character's joints is in the world.
    pub fn joint_position(&self, actor: Actor, joint: &str) -> Option<glam::Vec3> {
        let posed = self.posed(actor)?;
        Some(
            (self.placement(actor) * posed.joint(posed.figure.skeleton.find(joint)?))
                .translation
                .into(),
        )
    }

    /// Gives the characters of a file another model, from anywhere.
    pub fn swap_model(&mut self, character: &str, model: Gltf, map: ClipMap) -> Result<()> {
        let figure = Figure::load(self.assets(), character, Some((model, map)), &mut Vec::new())?;
        self.characters.swapped.insert(character.into(), Arc::new(figure));
        self.note_characters();
        Ok(())
    }

    /// Why characters are missing or out of date.
    pub fn character_problems(&self) -> impl Iterator<Item = &str> {
        self.characters.figures.problems()
    }

    /// How rotations are averaged; by default, by the eigenvector.
    pub fn rotation_blend_mut(&mut self) -> &mut RotationBlend {
        &mut self.characters.rotation_blend
    }

    /// How many poses have been averaged by the eigenvector.
    pub fn eigen_blends(&self) -> u64 {
        self.characters.eigen_blends
    }

    fn note_characters(&mut self) {
        self.having::<Character>()
            .into_iter()
            .for_each(|actor| self.note(actor, Character::type_info()));
    }

    pub(crate) fn reload_characters(&mut self, changed: &[AssetPath]) {
        let Characters { figures, sources, .. } = &mut self.characters;
        let is_stale = |(path, others): &(&AssetPath, &Vec<_>)| {
            changed.iter().any(|file| file == *path || others.contains(file))
        };
        let stale = Vec::from_iter(sources.iter().filter(is_stale).map(|(path, _)| path.clone()));
        if figures.invalidate(&stale) {
            self.note_characters();
        }
    }

    pub(crate) fn pose_character(&mut self, actor: Actor) -> Result<()> {
        let figure = self.figure(actor);
        if self.posed(actor).map(|it| Arc::as_ptr(&it.figure)) != figure.as_ref().map(Arc::as_ptr) {
            drop(self.store.remove_one::<Posed>(actor));
            let Some(figure) = figure else { return Ok(()) };
            let workspace = Workspace::new(&figure.skeleton, RotationBlend::default());
            let (pose, count) =
                (figure.skeleton.rest_pose().clone(), figure.skeleton.joints().len());
            let posed = Posed {
                figure,
                joints: vec![Mat4::IDENTITY; count],
                pose,
                workspace,
                mode: RotationBlend::default(),
            };
            self.store.insert_one(actor, posed).map_err(|_| Error::Gone)?;
        }
        let Ok((character, posed)) = self.store.query_one_mut::<(&Character, &mut Posed)>(actor)
        else {
            return Ok(());
        };
        let Posed { figure, joints, pose, workspace, mode } = posed;
        let wanted = self.characters.rotation_blend;
        if std::mem::replace(mode, wanted) != wanted {
            *workspace = Workspace::new(&figure.skeleton, wanted);
        }
        self.characters.eigen_blends += u64::from(wanted == RotationBlend::Eigen);
        match character.player.as_ref().filter(|player| figure.machine.state(player).is_ok()) {
            Some(player) => figure.machine.pose(player, workspace, pose)?,
            None => figure.machine.pose(&figure.machine.player(), workspace, pose)?,
        }
        Ok(figure.skeleton.local_to_model(pose, joints)?)
    }
}
