//! An effect that is checked, and ready for the GPU.

use std::collections::HashMap;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3, Vec4};
use jogak_spatial::Aabb;

use super::reach::{Reach, radius_of};
use super::{Affector, EffectDesc, Emitter, Look, Shading, Shape, emission};
use crate::error::{ensure, invalid};
use crate::{Buffer, Error, Gpu, Mesh, MeshData, Result, Texture};

/// The most particles that one emitter can have alive.
const MAX_PARTICLES: f64 = 2_000_000.0;
const MAX_KEYS: usize = 8;

/// The textures and meshes that an [`EffectDesc`] names.
#[derive(Clone, Debug, Default)]
pub struct EffectAssets {
    /// For [`Emitter::texture`].
    pub textures: HashMap<String, Texture>,
    /// For [`Shape::Mesh`] and [`Look::Mesh`].
    pub meshes: HashMap<String, MeshData>,
}

/// An effect that can be [added to a scene](crate::Scene::insert_effect), any number of times.
#[derive(Clone)]
pub struct Effect(pub(super) Arc<[Prepared]>);

pub(super) struct Prepared {
    pub(super) desc: Emitter,
    pub(super) uniform: Uniform,
    pub(super) mesh: Mesh,
    pub(super) texture: Option<Texture>,
    pub(super) cells: Option<Buffer>,
    pub(super) reach: Reach,
}

/// `Emitter` in `emitter.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Uniform {
    pub(super) world_from_local: Mat4,
    shape_size: Vec3,
    shape: u32,
    velocity: Vec3,
    spread: f32,
    ranges: [[f32; 2]; 4],
    gravity: Vec3,
    drag: f32,
    turbulence: Vec2,
    stretch: f32,
    softness: f32,
    flipbook: Vec3,
    look: u32,
    from_surface: u32,
    cells: u32,
    pub(super) capacity: u32,
    pub(super) seed: u32,
    textured: u32,
    shading: u32,
    attractor_count: u32,
    key_count: u32,
    attractors: [Vec4; 4],
    colors: [Vec4; MAX_KEYS],
    keys: [Vec4; MAX_KEYS],
}

impl Effect {
    /// Checks a description. An error names the emitter and the field. An emitter may have up to two
    /// million particles alive, at 96 bytes each.
    pub fn new(gpu: &Gpu, desc: &EffectDesc, assets: &EffectAssets) -> Result<Self> {
        let square = Mesh::new(gpu, &billboard())?;
        let prepare = |(index, emitter): (usize, &Emitter)| {
            Prepared::new(gpu, &emitter.as_switched(), assets, &square).map_err(|error| match error
            {
                Error::Invalid(cause) => invalid!("emitter {index} ({:?}): {cause}", emitter.name),
                other => other,
            })
        };
        desc.emitters.iter().enumerate().map(prepare).collect::<Result<_>>().map(Self)
    }
}

impl Prepared {
    pub(super) fn is_solid(&self) -> bool {
        matches!(self.desc.look, Look::Mesh(_)) && self.desc.shading == Shading::Lit
    }

    fn new(gpu: &Gpu, desc: &Emitter, assets: &EffectAssets, square: &Mesh) -> Result<Self> {
        check(desc)?;
        let mesh_data = |name: &String| {
            assets.meshes.get(name).ok_or_else(|| invalid!("there is no mesh named {name:?}"))
        };
        let texture = desc.texture.as_ref().map(|name| {
            assets.textures.get(name).ok_or_else(|| invalid!("there is no texture named {name:?}"))
        });
        let mut uniform = Uniform {
            world_from_local: Mat4::from_translation(desc.offset),
            velocity: desc.velocity,
            spread: desc.spread,
            ranges: [desc.lifetime, desc.speed, desc.size, desc.spin],
            softness: desc.softness,
            flipbook: Vec3::new(
                desc.flipbook.columns.into(),
                desc.flipbook.rows.into(),
                desc.flipbook.cycles,
            ),
            from_surface: desc.from_surface.into(),
            capacity: desc.capacity() as u32,
            textured: texture.is_some().into(),
            shading: desc.shading as u32,
            ..Uniform::zeroed()
        };
        uniform.set_affectors(&desc.affectors)?;
        uniform.set_curves(desc);

        let mut cells = None;
        (uniform.shape, uniform.shape_size) = match &desc.shape {
            Shape::Point => (0, Vec3::ZERO),
            Shape::Sphere(radius) => (1, Vec3::splat(*radius)),
            Shape::Box(size) => (2, size.abs()),
            Shape::Cone { radius, height } => (3, Vec3::new(*radius, *height, 0.0)),
            Shape::Mesh(name) => {
                mesh_data(name)?.check()?;
                let table = emission::cells(mesh_data(name)?, desc.from_surface);
                ensure!(
                    !table.is_empty(),
                    "the mesh {name:?} has no {}",
                    if desc.from_surface { "area" } else { "volume" }
                );
                (uniform.cells, cells) =
                    (table.len() as u32, Some(Buffer::from_data(gpu, "emission cells", &table)?));
                let bounds = Aabb::from_points(mesh_data(name)?.positions.iter().copied());
                (4, Vec3::X * radius_of(bounds))
            }
        };
        let mesh;
        (uniform.look, uniform.stretch, mesh) = match &desc.look {
            Look::Billboard => (0, 0.0, square.clone()),
            Look::Stretched(seconds) => (1, *seconds, square.clone()),
            Look::Mesh(name) => (2, 0.0, Mesh::new(gpu, mesh_data(name)?)?),
        };
        // The integers in it are small, and so are finite when read as floats.
        let numbers: &[f32] = bytemuck::cast_slice(std::slice::from_ref(&uniform));
        ensure!(
            numbers.iter().all(|number| number.abs() < 1e12),
            "a number is NaN, or beyond 1e12"
        );
        Ok(Self {
            desc: desc.clone(),
            reach: Reach::of(
                desc,
                uniform.shape_size.length(),
                radius_of(mesh.bounds()),
                uniform.stretch,
            ),
            uniform,
            mesh,
            texture: texture.transpose()?.cloned(),
            cells,
        })
    }
}

fn check(desc: &Emitter) -> Result<()> {
    let Emitter { rate, duration, lifetime, flipbook, .. } = desc;
    ensure!(*rate >= 0.0, "rate is {rate}");
    ensure!((1e-3..1e9).contains(duration), "duration is {duration}; it must be at least 0.001");
    ensure!(
        0.0 <= lifetime[0] && lifetime[0] <= lifetime[1] && lifetime[1] <= 600.0,
        "lifetime is {lifetime:?}; it must rise within 0 to 600"
    );
    ensure!(
        desc.bursts.iter().all(|burst| (0.0..*duration).contains(&burst.time)),
        "a burst's time is not within the duration, {duration} s"
    );
    ensure!(
        desc.capacity() <= MAX_PARTICLES,
        "{} particles could be alive at once; the limit is {MAX_PARTICLES}",
        desc.capacity()
    );
    ensure!(
        flipbook.columns > 0 && flipbook.rows > 0 && flipbook.cycles >= 0.0,
        "flipbook is {flipbook:?}"
    );
    ensure!(
        desc.texture.is_some() || (flipbook.columns, flipbook.rows) == (1, 1),
        "a flipbook needs a texture"
    );
    let times: [(_, Vec<f32>); 2] = [
        ("color_curve", desc.color_curve.iter().map(|key| key.0).collect()),
        ("size_curve", desc.size_curve.iter().map(|key| key.0).collect()),
    ];
    for (name, times) in times {
        ensure!(
            times.len() <= MAX_KEYS && times.is_sorted(),
            "{name} takes up to {MAX_KEYS} keys, in order of time"
        );
    }
    Ok(())
}

impl Uniform {
    fn set_affectors(&mut self, affectors: &[Affector]) -> Result<()> {
        for affector in affectors {
            match *affector {
                Affector::Gravity(acceleration) => self.gravity += acceleration,
                Affector::Drag(drag) => self.drag += drag,
                Affector::Attraction { point, strength } => {
                    let slot = self.attractors.get_mut(self.attractor_count as usize);
                    *slot.ok_or_else(|| invalid!("there are more than four attractions"))? =
                        point.extend(strength);
                    self.attractor_count += 1;
                }
                Affector::Turbulence { strength, scale } => {
                    ensure!(
                        self.turbulence == Vec2::ZERO && scale > 0.0,
                        "there can be one turbulence, with a scale above 0"
                    );
                    self.turbulence = Vec2::new(strength, std::f32::consts::PI / scale);
                }
            }
        }
        Ok(())
    }

    /// The shorter curve repeats its last key.
    fn set_curves(&mut self, desc: &Emitter) {
        self.key_count = desc.color_curve.len().max(desc.size_curve.len()) as u32;
        for index in 0..MAX_KEYS {
            let color = desc
                .color_curve
                .get(index)
                .or(desc.color_curve.last())
                .unwrap_or(&(0.0, Vec4::ONE));
            let size = desc.size_curve.get(index).or(desc.size_curve.last()).unwrap_or(&(0.0, 1.0));
            (self.colors[index], self.keys[index]) =
                (color.1, Vec4::new(color.0, size.0, size.1, 0.0));
        }
    }
}

/// A unit square whose normals lean outward, so that light rounds it.
fn billboard() -> MeshData {
    let uvs = vec![Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE];
    let positions: Vec<Vec3> =
        uvs.iter().map(|uv| Vec3::new(uv.x - 0.5, 0.5 - uv.y, 0.0)).collect();
    let normals = positions.iter().map(|corner| corner.with_z(0.35)).collect();
    MeshData {
        positions,
        normals,
        uvs: [uvs, Vec::new()],
        indices: vec![0, 2, 1, 1, 2, 3],
        ..MeshData::default()
    }
}
