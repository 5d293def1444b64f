//! The level, the copy of it that is played, and how both pass to another set of types.

use anyhow::Result;
use jogak_engine::{Assets, Component, Level, World};
use jogak_reflect::{Converter, Registry, Report, Value};

pub(crate) struct Worlds {
    /// What is saved and shared. Playing never touches it.
    pub(crate) level: World,
    pub(crate) play: Option<World>,
}

/// Both worlds as plain values, which hold nothing of a game library.
pub(crate) struct Saved {
    assets: Assets,
    level: Value,
    /// With what its prefabs made, which has moved on from their files.
    play: Option<[Value; 2]>,
}

impl Worlds {
    /// The one that the user sees and edits.
    pub(crate) fn shown(&self) -> &World {
        self.play.as_ref().unwrap_or(&self.level)
    }

    pub(crate) fn shown_mut(&mut self) -> &mut World {
        self.play.as_mut().unwrap_or(&mut self.level)
    }

    pub(crate) fn save(&self) -> Result<Saved> {
        let whole = |world: &World| anyhow::Ok([world.level_value()?, world.generated_value()?]);
        let play = self.play.as_ref().map(whole).transpose()?;
        Ok(Saved { assets: self.level.assets().clone(), level: self.level.level_value()?, play })
    }
}

impl Saved {
    /// `host` is as for [`level_types`]. The report is of the level's fields.
    pub(crate) fn load(&self, types: &Registry, host: Option<u64>) -> Result<(Worlds, Report)> {
        let (level, report) = load(&self.level, &self.assets, level_types(types, host))?;
        let running = |[actors, generated]: &[Value; 2]| {
            let (mut world, _) = load(actors, &self.assets, types)?;
            world.restore_generated(converter(types).convert_to(generated)?)?;
            anyhow::Ok(world)
        };
        Ok((Worlds { level, play: self.play.as_ref().map(running).transpose()? }, report))
    }
}

fn converter(types: &Registry) -> Converter<'_> {
    Converter { registry: Some(types), drop_unknown_fields: true, ..Converter::default() }
}

fn load(actors: &Value, assets: &Assets, types: &Registry) -> Result<(World, Report)> {
    let mut converter = converter(types);
    let world = build(Level::new(converter.convert_to(actors)?), assets, types)?;
    Ok((world, converter.report))
}

pub(crate) fn copy(world: &World, types: &Registry) -> Result<World> {
    // Twice as quick, where there is nothing to convert.
    if fingerprint(world.registry()) == fingerprint(types) {
        return build(world.level()?, world.assets(), types);
    }
    Ok(load(&world.level_value()?, world.assets(), types)?.0)
}

pub(crate) fn build(level: Level, assets: &Assets, types: &Registry) -> Result<World> {
    let mut world = World::with_registry(assets.clone(), types.clone());
    world.add_level(level)?;
    Ok(world)
}

/// Differs between builds whose components differ.
pub(crate) fn fingerprint(types: &Registry) -> u64 {
    types.of_kind::<Component>().fold(0, |sum, ty| sum.wrapping_add(ty.structural_hash()))
}

/// A guest whose library is not that of the `host`'s [`fingerprint`] keeps the game's components as
/// plain values, since its own types would add or drop fields.
pub(crate) fn level_types(types: &Registry, host: Option<u64>) -> &Registry {
    if host.is_none_or(|host| host == fingerprint(types)) { types } else { Registry::global() }
}
