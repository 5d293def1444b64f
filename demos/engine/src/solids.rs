//! Collision for walking bodies and rays, against boxes.

use glam::{Affine3A, Quat, Vec3};
use hashbrown::HashMap;
use jogak_reflect::prelude::*;
use jogak_spatial::{Aabb, Handle, Octree, Ray, Sphere};

use crate::{Actor, Cache, Changes, Component, Mesh, Prop, Transform, World};

/// A box that stops bodies and rays. The solid parts of a prop need none.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(kind(Component))]
pub struct Collider {
    /// Its middle.
    pub center: Vec3,
    /// Its sides.
    #[reflect(range = 0.0..)]
    pub size: Vec3,
}

impl Default for Collider {
    fn default() -> Self {
        Self { center: Vec3::ZERO, size: Vec3::ONE }
    }
}

/// Where a ray meets a solid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// Whose solid it is.
    pub actor: Actor,
    /// In lengths of the ray's direction.
    pub distance: f32,
}

/// An upright body that walks, placed by its feet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body {
    /// How far it stays from walls.
    pub radius: f32,
    /// From its feet to the top of its head.
    pub height: f32,
    /// The highest stair that it climbs.
    pub step: f32,
}

impl Body {
    /// A person.
    pub const HUMAN: Self = Self { radius: 0.3, height: 1.75, step: 0.35 };

    /// Three balls that fill it from its knees up.
    fn balls(self, feet: Vec3) -> [Vec3; 3] {
        let (low, high) = (self.step + self.radius, self.height - self.radius);
        [low, low.midpoint(high), high].map(|height| feet + Vec3::Y * height)
    }
}

/// A collider, or a solid part of a prop, as a box in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Solid {
    /// Whose it is.
    pub actor: Actor,
    /// Its middle.
    pub center: Vec3,
    /// How it is turned.
    pub rotation: Quat,
    /// Half of its sides.
    pub half_size: Vec3,
}

impl Solid {
    fn new(actor: Actor, placement: Affine3A, size: Vec3) -> Self {
        let Transform { translation, rotation, scale } = Transform::from_matrix(placement);
        Self { actor, center: translation, rotation, half_size: (scale * size).abs() / 2.0 }
    }

    fn local_bounds(&self) -> Aabb {
        Aabb::from_center(Vec3::ZERO, self.half_size)
    }

    /// From its nearest point to `point`.
    fn offset(&self, point: Vec3) -> Vec3 {
        let local = self.rotation.inverse() * (point - self.center);
        self.rotation * (local - local.max(-self.half_size).min(self.half_size))
    }
}

/// A world's enabled colliders and solid parts, indexed by where they are.
#[derive(Default)]
pub struct Solids {
    index: Octree<Solid>,
    owned: HashMap<Actor, Vec<Handle>>,
    props: Cache<Prop>,
    revision: u64,
}

impl Solids {
    /// Follows the world.
    pub fn update(&mut self, world: &World, changes: &Changes) {
        let remodelled = if self.props.invalidate(&changes.assets) {
            world.having::<Mesh>()
        } else {
            Vec::new()
        };
        let removed = changes.removed.iter().map(|(actor, _)| actor);
        let mut solids = Vec::new();
        for &actor in removed.chain(&changes.actors).chain(&remodelled) {
            self.collect(world, actor, &mut solids);
            if self.of(actor).eq(&solids) {
                continue;
            }
            self.revision += 1;
            self.owned
                .remove(&actor)
                .into_iter()
                .flatten()
                .for_each(|it| _ = self.index.remove(it));
            let insert = |&solid: &Solid| {
                let placement = Affine3A::from_rotation_translation(solid.rotation, solid.center);
                self.index.insert(solid.local_bounds().transformed(&placement), solid).ok()
            };
            if !solids.is_empty() {
                self.owned.insert(actor, solids.iter().filter_map(insert).collect());
            }
        }
        self.index.maintain();
    }

    fn collect(&mut self, world: &World, actor: Actor, solids: &mut Vec<Solid>) {
        solids.clear();
        if let Some(collider) = world.get_enabled::<Collider>(actor) {
            let placement = world.placement(actor) * Affine3A::from_translation(collider.center);
            solids.push(Solid::new(actor, placement, collider.size));
        }
        if let Some(mesh) = world.get_enabled::<Mesh>(actor).filter(|mesh| mesh.is_prop())
            && let Some(prop) = self.props.get(&mesh.path, || world.assets().load(&mesh.path))
        {
            for part in prop.parts.iter().filter(|part| part.solid) {
                let placement = world.placement(actor);
                solids.extend(
                    part.placements().map(|it| Solid::new(actor, placement * it, part.size())),
                );
            }
        }
    }

    /// An actor's solids, as for a physics engine.
    pub fn of(&self, actor: Actor) -> impl Iterator<Item = &Solid> {
        self.owned.get(&actor).into_iter().flatten().filter_map(|&handle| self.index.get(handle))
    }

    /// Why props are missing or out of date.
    pub fn problems(&self) -> impl Iterator<Item = &str> {
        self.props.problems()
    }

    /// It changes whenever a solid does.
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    /// The first solid within `length` times `direction`. From inside one, the distance is 0.
    pub fn cast_ray(&self, origin: Vec3, direction: Vec3, length: f32) -> Option<Hit> {
        let hit =
            self.index.cast_ray(&Ray::with_length(origin, direction, length), |_, solid, _| {
                let back = solid.rotation.inverse();
                Ray::with_length(back * (origin - solid.center), back * direction, length)
                    .entry(&solid.local_bounds())
            })?;
        Some(Hit { actor: self.index.get(hit.handle)?.actor, distance: hit.distance })
    }

    /// The share of `boom` that a camera can go out from `from`, and stay `clearance` from a wall.
    pub fn room_for(&self, from: Vec3, boom: Vec3, clearance: f32) -> f32 {
        let margin = clearance / boom.length();
        self.cast_ray(from, boom, 1.0 + margin).map_or(1.0, |hit| (hit.distance - margin).max(0.0))
    }

    /// Whether nothing is between two points.
    pub fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        self.cast_ray(from, to - from, 1.0).is_none()
    }

    /// The ground that a body at `feet` would step up or down to.
    pub fn ground(&self, body: Body, feet: Vec3) -> Option<Vec3> {
        let knees = feet + Vec3::Y * body.step;
        let hit = self.cast_ray(knees, Vec3::NEG_Y, body.step * 2.0)?;
        (hit.distance > 0.0).then(|| knees - Vec3::Y * hit.distance)
    }

    /// The level step out of the solid that a body is deepest in, if it is in any.
    pub(crate) fn escape(&self, body: Body, feet: Vec3) -> Option<Vec3> {
        let (balls, mut deepest) = (body.balls(feet), None::<Vec3>);
        self.index.query(&Sphere::new(balls[1], body.height / 2.0), |_, solid| {
            for offset in balls.map(|ball| solid.offset(ball)) {
                // The ball's radius at the height where it meets the solid.
                let reach = (body.radius.powi(2) - offset.y.powi(2)).max(0.0).sqrt();
                let (direction, distance) = offset.with_y(0.0).normalize_and_length();
                let (depth, is_inside) = (reach - distance, offset == Vec3::ZERO);
                let is_deeper = depth > deepest.map_or(1e-4, Vec3::length);
                if is_inside && is_deeper {
                    deepest = Some((feet - solid.center).with_y(0.0).normalize_or(Vec3::X) * depth);
                } else if distance > 0.0 && is_deeper {
                    deepest = Some(direction * depth);
                }
            }
        });
        deepest
    }

    /// Moves a body level by `travel`, sliding along walls and following stairs. With no ground
    /// within a step, it keeps its height: falling is the game's to do.
    pub fn walk(&self, body: Body, mut feet: Vec3, travel: Vec3) -> Vec3 {
        // Short strides, so that no wall is passed through.
        let strides = (travel.length() / (body.radius / 2.0)).ceil().clamp(1.0, 1000.0);
        for _ in 0..strides as u32 {
            let ahead = feet + travel.with_y(0.0) / strides;
            let mut next = self.ground(body, ahead).unwrap_or(ahead);
            let is_free = (0..4).any(|_| self.escape(body, next).map(|out| next += out).is_none());
            // In a gap too narrow for it, the body stays out.
            if is_free || self.escape(body, feet).is_some() {
                feet = self.ground(body, next).unwrap_or(next);
            }
        }
        feet
    }
}
