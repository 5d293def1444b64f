//! Turning requests into commands.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, bail};
use glam::Vec3;
use jogak_engine::jogak_spatial::Ray;
use jogak_engine::{
    Actor, ActorData, Command, Component, Guid, Level, Mesh, Particles, Prefab, Prop, World,
};

use super::{Session, Sight};
use crate::{Action, Request};

/// How far along a ray that meets nothing a new actor goes.
const REACH: f32 = 6.0;

impl Session {
    pub(super) fn answer(&mut self, request: Request, sight: &dyn Sight) -> Result<()> {
        // The renderer's handles are of the world that it last saw.
        let sight = if self.replaced { &() } else { sight };
        match request {
            Request::Act(action) => self.act(action)?,
            Request::Create { what, ray } => self.create(&what, &ray, sight)?,
            Request::Delete => {
                self.edit_each("Delete", self.tops(), |_, actor| Ok(Command::Despawn { actor }))?;
            }
            Request::Duplicate => self.duplicate()?,
            Request::Move { actor, parent, before } => {
                let actors =
                    if self.selection.contains(&actor) { self.tops() } else { vec![actor] };
                self.edit_each("Re-parent", actors, |world, actor| {
                    world.reparent_in_place(actor, parent, before)
                })?;
                parent.inspect(|&parent| self.outline.fold(parent, Some(true)));
            }
            Request::Select(actor, adds) => self.select(actor, adds),
            Request::Pick(ray, adds) => {
                let world = self.shown();
                let instance = |(hit, _)| world.lineage(hit).find(|&it| !world.is_generated(it));
                self.select(sight.pick(&ray).and_then(instance).map(|it| world.guid(it)), adds);
            }
            Request::Focus => self.wants_focus = true,
            Request::Fold(actor) => self.outline.fold(actor, None),
            Request::Search(text) => self.outline.search(&text),
            Request::Rows(range) => self.outline.in_view = range,
            Request::ListAssets => {
                self.screen.assets = self.project.list(self.level().assets()).into();
            }
            Request::Play(playing) => self.set_playing(playing)?,
            Request::Pause(paused) => self.play.paused = paused,
            Request::Save(path) => {
                let told = self.save(&path).context("Not saved")?;
                self.log(told, false);
                self.go_on()?;
            }
            Request::Recover(wanted) => self.recover(wanted).context("Not recovered")?,
            Request::Leave => self.leave()?,
            Request::Close(next) => self.close(next)?,
            Request::Discard(true) => self.go_on()?,
            Request::Discard(false) => self.screen.closing = None,
        }
        Ok(())
    }

    fn select(&mut self, actor: Option<Guid>, adds: bool) {
        let was_selected = actor.is_some_and(|actor| self.selection.contains(&actor));
        self.selection.retain(|&other| adds && Some(other) != actor);
        self.selection.extend(actor.filter(|_| !(adds && was_selected)));
        self.outline.to_reveal = self.selection.last().copied();
    }

    /// The selected actors that exist.
    pub fn selected(&self) -> impl Iterator<Item = Actor> {
        self.selection.iter().filter_map(|&guid| self.shown().find(guid))
    }

    /// Those of them that have no selected actor above them.
    pub(super) fn tops(&self) -> Vec<Guid> {
        let (world, all) = (self.shown(), HashSet::<_>::from_iter(self.selected()));
        let is_top = |&actor: &Actor| !world.lineage(actor).skip(1).any(|it| all.contains(&it));
        self.selected().filter(is_top).map(|actor| world.guid(actor)).collect()
    }

    fn edit_each(
        &mut self,
        label: &str,
        actors: Vec<Guid>,
        mut command: impl FnMut(&World, Guid) -> jogak_engine::Result<Command>,
    ) -> Result<()> {
        let commands = actors.into_iter().map(|actor| command(self.shown(), actor));
        match commands.collect::<Result<Vec<_>, _>>()? {
            commands if commands.is_empty() => Ok(()),
            commands => self.act(Action::edit(label, Command::Batch(commands))),
        }
    }

    fn duplicate(&mut self) -> Result<()> {
        let mut copies = Vec::new();
        self.edit_each("Duplicate", self.tops(), |world, actor| {
            let (command, copy) = world.duplicate(actor)?;
            copies.push(copy);
            Ok(command)
        })?;
        self.selection = copies;
        Ok(())
    }

    fn create(&mut self, what: &str, ray: &Ray, sight: &dyn Sight) -> Result<()> {
        let ground =
            Some(-ray.origin().y / ray.direction().y).filter(|it| (0.0..200.0).contains(it));
        let distance = sight.pick(ray).map(|(_, distance)| distance).or(ground).unwrap_or(REACH);
        let place = ((ray.at(distance)) * 100.0).round() / 100.0;
        let stem = Path::new(what).file_stem().unwrap_or_default().to_string_lossy();
        let mut letters = stem.trim_start_matches(':').chars();
        let name = String::from_iter(letters.next().iter().flat_map(|it| it.to_uppercase()));
        let name = name + letters.as_str();
        let actor = self.fill(ActorData::new(&name).at(place), what)?;
        let guid = actor.guid;
        self.act(Action::edit(format!("Create {name}"), Command::spawn(actor, None)?))?;
        self.select(guid, false);
        Ok(())
    }

    /// Gives a new actor the component that `what` names, or the one that shows that asset.
    fn fill(&self, mut actor: ActorData, what: &str) -> Result<ActorData> {
        let (world, extension) =
            (self.shown(), what.rsplit_once('.').map(|it| it.1.to_lowercase()));
        let (assets, lifted) = (world.assets(), actor.transform.translation + Vec3::Y * 0.5);
        let is_level = || Level::from_asset(assets, what, &world.loader()).is_ok();
        let mentions = |word| {
            assets.read(what).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(word))
        };
        Ok(match extension.as_deref() {
            None if what == ":plane" => actor.with(Mesh::new(what)),
            None if what.starts_with(':') => actor.at(lifted).with(Mesh::new(what)),
            None => {
                let ty = self.types.of_kind::<Component>().find(|ty| ty.name() == what);
                actor.components.extend(ty.and_then(|ty| ty.construct().ok()));
                actor.at(lifted)
            }
            Some("gltf" | "glb") => actor.with(Mesh::new(what)),
            _ if assets.load::<Prop>(what).is_ok() => actor.with(Mesh::new(what)),
            _ if is_level() => actor.with(Prefab { path: what.into() }),
            Some("json5") if mentions("emitters") => {
                actor.with(Particles { path: what.into(), effect: String::new() })
            }
            _ => bail!("{what} is no model, prefab or effect; choose it in a component's field"),
        })
    }
}
