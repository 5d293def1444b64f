//! A prop in pieces.

use jogak_engine::prelude::*;
use jogak_engine::{ActorData, Collider, Error, Prop, Result, Surface};
use jogak_fracture::{Fracture, Mesh, Settings, Structure};

use crate::physics::{ColliderHandle, Physics};
use crate::{Breakable, Fields};

/// The most boxes that a breakable prop may have.
const MAX_BOXES: usize = 2000;

/// What has become of a [`Breakable`].
pub struct Ruin {
    /// Its pieces, in the world's space.
    pub fracture: Fracture,
    /// Which of them still hold.
    pub structure: Structure,
    /// For each of the pieces' materials: one for each part of the prop, and then the inside.
    pub surfaces: Vec<Surface>,
    pub(crate) colliders: Vec<ColliderHandle>,
    /// A collider for each solid box of the prop, and the piece that it goes with.
    footholds: Vec<(Actor, usize)>,
}

impl Ruin {
    pub(crate) fn new(
        actor: Actor,
        fields: &Fields,
        world: &mut World,
        physics: &mut Physics,
    ) -> Result<Self> {
        let name = world.get::<Info>(actor).map(|info| info.name.clone()).unwrap_or_default();
        let faulty = |cause: String| Error::Invalid(format!("{name} cannot be broken: {cause}"));
        let breakable = world.get::<Breakable>(actor).map(|it| Breakable::clone(&it));
        let (Breakable { settings, inside }, prop) =
            (breakable.unwrap_or_default(), prop_of(world, actor)?);
        if prop.parts.iter().flat_map(|part| part.placements()).nth(MAX_BOXES).is_some() {
            return Err(faulty(format!("it has more than {MAX_BOXES} boxes")));
        }
        let settings =
            Settings { inner_material: prop.parts.len() as u32, split_islands: false, ..settings };
        let fracture = Fracture::new(&boxes(&prop, actor, world), &settings);
        let fracture = fracture.map_err(|error| faulty(error.to_string()))?;

        let tinted = |(path, tint): (&AssetPath, Vec3)| {
            let load = || world.assets().load(path);
            let it: Surface = if path.is_empty() { Surface::default() } else { load()? };
            Ok(Surface { color: it.color * tint, emission: it.emission * tint, ..it })
        };
        let surfaces = prop.parts.iter().map(|part| (&part.surface, part.color));
        let surfaces = surfaces.chain([(&inside, Vec3::ONE)]).map(tinted).collect::<Result<_>>()?;

        // The pieces take the prop's place, on the screen and underfoot.
        world.set_component_enabled::<jogak_engine::Mesh>(actor, false);
        let mut footholds = Vec::new();
        for part in prop.parts.iter().filter(|part| part.solid) {
            for placement in part.placements() {
                let collider = Collider { center: Vec3::ZERO, size: part.size() };
                let data = ActorData::new("Foothold").with(collider);
                let data = ActorData { transform: Transform::from_matrix(placement), ..data };
                let foothold = world.spawn(data, Some(actor))?;
                let middle = world.position(foothold);
                let distances = fracture.pieces.iter().map(|it| it.mass.center.distance(middle));
                let nearest = distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
                footholds.extend(nearest.map(|(piece, _)| (foothold, piece)));
            }
        }
        let colliders = fracture.pieces.iter().map(|piece| physics.add(piece)).collect();
        let structure = Structure::new(&fracture, &fields.anchors);
        Ok(Self { fracture, structure, surfaces, colliders, footholds })
    }

    /// Breaks bonds, and makes a rigid body of each chunk that no longer reaches an anchor.
    pub(crate) fn strain(
        &mut self,
        fields: &Fields,
        seconds: f32,
        world: &mut World,
        physics: &mut Physics,
    ) {
        self.structure.strain(&fields.strains, seconds);
        for chunk in self.structure.release() {
            physics.free(&chunk, &mut self.colliders);
        }
        let gone = self.footholds.extract_if(.., |(_, piece)| self.structure.is_free(*piece));
        gone.for_each(|(foothold, _)| world.despawn(foothold));
    }
}

/// The prop that an actor shows, if it shows one.
fn prop_of(world: &World, actor: Actor) -> Result<Prop> {
    let mesh = world.get::<jogak_engine::Mesh>(actor).filter(|mesh| mesh.is_prop());
    mesh.map_or(Ok(Prop::default()), |mesh| world.assets().load(&mesh.path))
}

/// A prop's boxes as one mesh in the world's space, with a material for each part.
fn boxes(prop: &Prop, actor: Actor, world: &World) -> Mesh {
    let mut mesh = Mesh::default();
    for (material, part) in (0..).zip(&prop.parts) {
        let cuboid = Mesh::cuboid(part.size());
        for placement in part.placements().map(|placement| world.placement(actor) * placement) {
            let first = mesh.positions.len() as u32;
            mesh.positions
                .extend(cuboid.positions.iter().map(|&it| placement.transform_point3(it)));
            mesh.indices.extend(cuboid.indices.iter().map(|index| first + index));
            mesh.materials.resize(mesh.indices.len() / 3, material);
        }
    }
    mesh
}
