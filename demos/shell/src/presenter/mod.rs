//! Shows an engine's world on a stage.

mod effect;
mod library;
mod pattern;
mod prop;
mod shown;

use std::collections::{HashMap, HashSet};

use anyhow::Result;
pub use effect::build_effect;
use glam::{Affine3A, Vec3};
use jogak_engine::jogak_spatial::{Aabb, Ray};
use jogak_engine::{Actor, Atmosphere, Changes, World};
use jogak_render_vk::{Bloom, Environment, Fog, Gpu, Scene, Sky};
use library::Library;
use shown::Shown;

use crate::Stage;

/// Mirrors a world's meshes, lights, particles, characters and atmosphere in a stage's scene. It
/// holds nothing of a game library. A mesh that cannot be loaded is a magenta box.
pub struct Presenter {
    library: Library,
    shown: HashMap<Actor, Shown>,
    /// The actors that the last update moved, and from where.
    moving: Vec<(Actor, Affine3A)>,
    highlighted: HashSet<Actor>,
    atmosphere: Option<(Actor, Atmosphere)>,
    /// Why the renderer refused an actor, such as for a NaN in its transform.
    refused: HashMap<Actor, String>,
}

impl Presenter {
    /// For one world. To show another, [clear](Presenter::clear) it first.
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            library: Library::new(gpu),
            shown: HashMap::new(),
            moving: Vec::new(),
            highlighted: HashSet::new(),
            atmosphere: None,
            refused: HashMap::new(),
        }
    }

    /// Follows each result of [`World::take_changes`].
    pub fn update(&mut self, world: &World, changes: &Changes, stage: &mut Stage) -> Result<()> {
        self.blend(1.0, &mut stage.scene);
        self.moving.clear();
        for (actor, _) in &changes.removed {
            self.refused.remove(actor);
            self.shown.remove(actor).map_or(Ok(()), |shown| shown.remove(&mut stage.scene))?;
        }
        let reloaded: Vec<_> = match self.library.invalidate(&changes.assets) {
            true => self.shown.keys().chain(self.refused.keys()).copied().collect(),
            false => Vec::new(),
        };
        for &actor in changes.actors.iter().chain(&reloaded) {
            self.refused.remove(&actor);
            if let Err(error) = self.show(world, actor, &mut stage.scene) {
                self.shown.remove(&actor).map_or(Ok(()), |shown| shown.remove(&mut stage.scene))?;
                let name = world.get::<jogak_engine::Info>(actor).map(|info| info.name.clone());
                self.refused.insert(actor, format!("{}: {error:#}", name.unwrap_or_default()));
            }
        }
        self.follow_atmosphere(world, changes, stage)
    }

    fn show(&mut self, world: &World, actor: Actor, scene: &mut Scene) -> Result<()> {
        let placement = world.placement(actor);
        let shown = self.shown.entry(actor).or_insert_with(|| Shown::new(placement));
        if shown.placement != placement {
            self.moving.push((actor, shown.placement));
        }
        if shown.follow(world, actor, placement, &mut self.library, scene)?
            && self.highlighted.contains(&actor)
        {
            shown.highlight(true, scene)?;
        }
        if shown.is_empty() {
            self.shown.remove(&actor);
        }
        Ok(())
    }

    fn follow_atmosphere(
        &mut self,
        world: &World,
        changes: &Changes,
        stage: &mut Stage,
    ) -> Result<()> {
        let present = self.atmosphere.map(|(actor, _)| actor);
        let enabled = |actor| Some((actor, *world.get_enabled::<Atmosphere>(actor)?));
        let wanted = present.into_iter().chain(changes.actors.iter().copied()).find_map(enabled);
        let wanted = wanted.or_else(|| {
            present.and_then(|_| world.having::<Atmosphere>().into_iter().find_map(enabled))
        });
        if wanted == std::mem::replace(&mut self.atmosphere, wanted) {
            return Ok(());
        }
        let air = wanted.map(|(_, air)| air).unwrap_or_default();
        if let (Err(error), Some((actor, _))) =
            (set_atmosphere(&self.library.gpu, &air, stage), wanted)
        {
            self.refused.insert(actor, format!("Atmosphere: {error:#}"));
        }
        Ok(())
    }

    /// Draws what the last update moved `share` of the way there, for [`Clock::share`](jogak_engine::Clock::share).
    pub fn blend(&self, share: f32, scene: &mut Scene) {
        for (actor, from) in &self.moving {
            let Some(shown) = self.shown.get(actor) else { continue };
            let to = shown.placement;
            let between = Affine3A {
                matrix3: from.matrix3 * (1.0 - share) + to.matrix3 * share,
                translation: from.translation * (1.0 - share) + to.translation * share,
            };
            // Both ends were accepted. Halfway through a half turn there is no direction, for one frame.
            let _ = shown.place(between, scene);
        }
    }

    /// Takes everything off the stage, and keeps the loaded assets.
    pub fn clear(&mut self, stage: &mut Stage) -> Result<()> {
        self.moving.clear();
        self.highlighted.clear();
        self.refused.clear();
        if self.atmosphere.take().is_some() {
            set_atmosphere(&self.library.gpu, &Atmosphere::default(), stage)?;
        }
        self.shown.drain().try_for_each(|(_, shown)| shown.remove(&mut stage.scene))
    }

    /// Marks just these actors for [`Outline`](jogak_render_vk::Outline).
    pub fn set_highlighted(
        &mut self,
        actors: impl IntoIterator<Item = Actor>,
        scene: &mut Scene,
    ) -> Result<()> {
        let before = std::mem::replace(&mut self.highlighted, actors.into_iter().collect());
        before.symmetric_difference(&self.highlighted).try_for_each(|actor| {
            self.shown
                .get(actor)
                .map_or(Ok(()), |shown| shown.highlight(!before.contains(actor), scene))
        })
    }

    /// The box around an actor's meshes in the world, if it shows any.
    pub fn bounds(&self, actor: Actor) -> Option<Aabb> {
        self.shown
            .get(&actor)?
            .boxes()
            .map(|(placement, bounds)| bounds.transformed(&placement))
            .reduce(|a, b| a.union(&b))
    }

    /// The nearest actor that a ray enters, and how far along. It tests the box of every part of every mesh.
    pub fn pick(&self, origin: Vec3, direction: Vec3) -> Option<(Actor, f32)> {
        let entry = |(placement, bounds): (Affine3A, Aabb)| {
            let back = placement.inverse();
            let ray = Ray::new(back.transform_point3(origin), back.transform_vector3(direction));
            ray.entry(&bounds).filter(|&distance| distance > 0.0)
        };
        let hits = self
            .shown
            .iter()
            .flat_map(|(&actor, shown)| shown.boxes().filter_map(entry).map(move |at| (actor, at)));
        hits.min_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)))
    }

    /// The exposure of the level's atmosphere, for a game that adds the player's own.
    pub fn exposure(&self) -> f32 {
        exposure(&self.atmosphere.map(|(_, air)| air).unwrap_or_default())
    }

    /// Why things are missing or out of date.
    pub fn problems(&self) -> impl Iterator<Item = &str> {
        self.library.problems().chain(self.refused.values().map(String::as_str))
    }
}

fn set_atmosphere(gpu: &Gpu, air: &Atmosphere, stage: &mut Stage) -> Result<()> {
    let Atmosphere { zenith, horizon, ground, .. } = *air;
    let sky = Sky { zenith, horizon, ground, glow: Vec3::ZERO, ..Sky::default() };
    let fog = Fog { color: air.fog_color, density: air.fog_density, height: 0.0, falloff: 0.0 };
    let fog = (air.fog_density > 0.0).then(|| fog.effect());
    let bloom =
        (air.bloom > 0.0).then(|| Bloom { strength: air.bloom, ..Bloom::default() }.effect());
    stage.settings.effects = fog.into_iter().chain(bloom).collect::<Result<_, _>>()?;
    stage.scene.set_environment(&Environment::sky(gpu, &sky)?);
    stage.camera.exposure = exposure(air);
    Ok(())
}

fn exposure(air: &Atmosphere) -> f32 {
    if air.exposure.is_normal() { air.exposure.abs() } else { 1.0 }
}
