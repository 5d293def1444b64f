//! The body: levels, each a table of objects and then their data in the same order.

use glam::{Affine3A, Vec3};
use jogak_shell::Budget;

use super::cursor::Cursor;
use super::properties::{FIRST_ENGINE, Properties};
use super::shape::{Shape, transform};
use super::{Error, Result};
use crate::Progress;
use crate::factory::{Builder, Factory};

// The save versions that changed what is read here.
const LIGHTWEIGHT_VERSIONS: u32 = 48;
const OBJECT_FLAGS: u32 = 49;
const LEVEL_VERSIONS: u32 = 51;
const ENGINE_VERSIONS: u32 = 53;
const WIDE_PLAYER_HANDLES: u32 = 57;

const LIGHTWEIGHT_SUBSYSTEM: &[u8] = b"FGLightweightBuildableSubsystem";

/// The body, a level and an object may each have their own.
#[derive(Clone, Copy)]
struct Versions {
    save: u32,
    engine: u32,
}

pub(super) struct Reader<'a> {
    pub(super) builder: Builder,
    pub(super) progress: &'a Progress,
    pub(super) budget: &'a Budget,
}

impl Reader<'_> {
    pub(super) async fn body(mut self, body: &[u8], save: u32) -> Result<Factory> {
        let mut body = Cursor(body).long_block()?;
        let engine =
            if save >= ENGINE_VERSIONS { engine_version(&mut body)? } else { FIRST_ENGINE };
        // The world partition's grids, each with a hash for every cell.
        for _ in 0..body.u32()? {
            body.text()?;
            body.take(8)?;
            for _ in 0..body.u32()? {
                body.text()?;
                body.u32()?;
                self.budget.tick().await;
            }
        }
        for _ in 0..body.u32()? {
            body.text()?;
            let (table, data) = (body.long_block()?, body.long_block()?);
            let mut versions = Versions { save, engine };
            if save >= LEVEL_VERSIONS {
                versions.save = body.u32()?;
            }
            body.skip_references()?; // Destroyed actors.
            if save >= ENGINE_VERSIONS && body.flag()? {
                versions.engine = engine_version(&mut body)?;
            }
            self.level(table, data, versions).await?;
            self.budget.tick().await;
        }
        // The persistent level, which holds nearly all that players build.
        let (table, data) = (body.long_block()?, body.long_block()?);
        self.progress.set(0.8);
        self.level(table, data, Versions { save, engine }).await?;
        Ok(self.builder.finish())
    }

    async fn level(
        &mut self,
        mut table: Cursor<'_>,
        mut data: Cursor<'_>,
        level: Versions,
    ) -> Result<()> {
        let count = table.u32()?;
        if data.u32()? != count {
            return Err(Error::Damaged("a level's table and data disagree"));
        }
        for _ in 0..count {
            self.budget.tick().await;
            let (is_actor, class, name) = (table.flag()?, table.text()?, table.reference()?);
            if level.save >= OBJECT_FLAGS {
                table.u32()?;
            }
            let (object, versions) = object_data(&mut data, level)?;
            if !is_actor {
                table.text()?; // Its outer object.
                continue;
            }
            let placement = table.take(4 + 40 + 4)?;
            let properties = || Properties::of_actor(object, versions.engine);
            if last_part(class) == LIGHTWEIGHT_SUBSYSTEM {
                self.lightweights(properties()?, versions.save).await?;
            } else if [class, name].iter().any(|path| last_part(path).starts_with(b"Build_")) {
                let transform = actor_transform(placement)?;
                // A mod may store anything. Its building then keeps the class's footprint.
                let shape = properties().and_then(|list| Shape::read(list, &transform));
                let class = self.builder.class(&class_name(class))?;
                let (building, path) = shape.unwrap_or_default().building(class, &transform);
                self.builder.push(Some(building), &path)?;
            }
        }
        Ok(())
    }

    /// Foundations, walls and the like: instances by class, after the subsystem's own properties.
    async fn lightweights(&mut self, mut properties: Properties<'_>, save: u32) -> Result<()> {
        while properties.next()?.is_some() {}
        let Properties { rest: mut data, engine } = properties;
        if data.flag()? {
            data.take(16)?; // A GUID.
        }
        let version = if save >= LIGHTWEIGHT_VERSIONS { data.u32()? } else { 1 };
        for _ in 0..data.u32()? {
            let name = class_name(data.reference()?);
            let (index, class) = self.builder.class(&name).map(|(i, class)| (i, class.clone()))?;
            for _ in 0..data.u32()? {
                self.budget.tick().await;
                let rotation = [data.f64()?, data.f64()?, data.f64()?, data.f64()?];
                let (position, scale) = (data.vector()?, data.vector()?);
                // Swatch, material, pattern and skin; two colours; finish; the pattern's rotation.
                (0..4).try_for_each(|_| data.reference().map(drop))?;
                data.take(32)?;
                data.reference()?;
                data.u8()?;
                let (recipe, _blueprint) = (data.reference()?, data.reference()?);
                let mut extra = None;
                if version >= 2 && data.flag()? {
                    data.reference()?;
                    extra = Some(Properties { rest: data.block()?, engine });
                }
                if version >= 3 {
                    // Who built it. One version wrote that twice.
                    data.take(match save {
                        ..WIDE_PLAYER_HANDLES => 2,
                        WIDE_PLAYER_HANDLES => 10,
                        _ => 5,
                    })?;
                }
                if recipe.is_empty() {
                    continue; // Dismantled.
                }
                let transform = transform(rotation.map(|part| part as f32), position, scale)?;
                let shape = extra.and_then(|list| Shape::read(list, &transform).ok());
                let (mut building, path) =
                    shape.unwrap_or_default().building((index, &class), &transform);
                building.lightweight = true;
                self.builder.push(Some(building), &path)?;
            }
        }
        Ok(())
    }
}

fn object_data<'a>(data: &mut Cursor<'a>, level: Versions) -> Result<(Cursor<'a>, Versions)> {
    let (save, _migrate, object) = (data.u32()?, data.flag()?, data.block()?);
    let engine = match save {
        ..ENGINE_VERSIONS => FIRST_ENGINE,
        _ if data.flag()? => engine_version(data)?,
        _ => level.engine,
    };
    Ok((object, Versions { save, engine }))
}

/// Reads an `FSaveObjectVersionData`, and returns its Unreal 5 format version.
fn engine_version(data: &mut Cursor) -> Result<u32> {
    data.take(8)?;
    let version = data.u32()?;
    data.take(4 + 6 + 4)?; // The licensee's version, the engine's release and its changelist.
    data.text()?;
    let custom_versions = data.u32()?;
    data.take(u64::from(custom_versions) * 20)?;
    Ok(version)
}

fn actor_transform(mut placement: Cursor) -> Result<Affine3A> {
    placement.flag()?;
    let mut next = || placement.f32();
    let rotation = [next()?, next()?, next()?, next()?];
    let position = Vec3::new(next()?, next()?, next()?);
    transform(rotation, position, Vec3::new(next()?, next()?, next()?))
}

fn last_part(path: &[u8]) -> &[u8] {
    path.rsplit(|&byte| byte == b'.').next().unwrap_or(path)
}

/// `/Game/…/Build_Wall.Build_Wall_C` is `Wall`. Only ASCII is kept, which also serves for UTF-16.
fn class_name(path: &[u8]) -> String {
    let ascii = last_part(path).iter().filter(|byte| byte.is_ascii_graphic());
    let name: String = ascii.take(128).map(|&byte| char::from(byte)).collect();
    let name = name.strip_prefix("Build_").unwrap_or(&name);
    name.strip_suffix("_C").unwrap_or(name).into()
}
