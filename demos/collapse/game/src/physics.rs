//! All that touches rapier.

use jogak_engine::prelude::*;
use jogak_engine::{Body, Changes, Clock, Error, Result, Solid, Solids};
use jogak_fracture::Piece;
pub(crate) use rapier3d::prelude::ColliderHandle;
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Pose, RigidBodyBuilder, RigidBodyHandle};

use crate::{Breakable, Fields};

pub(crate) const GRAVITY: f32 = 9.81;
/// Hulls are a little smaller than their pieces, or they would wedge each other in place.
const HULL_SCALE: f32 = 0.88;
/// The least speed that a body must lose in a step to be heard, in m/s.
const LOUD: f32 = 3.0;

pub(crate) struct Physics {
    world: PhysicsWorld,
    /// Holds the level, and the pieces that are not free.
    ground: RigidBodyHandle,
    /// Shoves debris aside.
    hero: RigidBodyHandle,
}

impl Physics {
    /// Takes what stops the hero, but for what is going to break.
    pub(crate) fn new(level: &World) -> Result<Self> {
        let mut world = PhysicsWorld::new();
        world.gravity = Vec3::NEG_Y * GRAVITY;
        let ground = world.insert_body(RigidBodyBuilder::fixed());
        let radius = Body::HUMAN.radius + 0.1;
        let capsule = ColliderBuilder::capsule_y(Body::HUMAN.height / 2.0, radius);
        let (hero, _) = world.insert(RigidBodyBuilder::kinematic_position_based(), capsule);
        let (mut solids, mut all) = (Solids::default(), Changes::default());
        all.actors = level.having::<Info>();
        all.actors.retain(|&actor| level.get_enabled::<Breakable>(actor).is_none());
        solids.update(level, &all);
        if let Some(problem) = solids.problems().next() {
            return Err(Error::Invalid(problem.into()));
        }
        for &Solid { center, rotation, half_size: half, .. } in
            all.actors.iter().flat_map(|&actor| solids.of(actor))
        {
            let collider = ColliderBuilder::cuboid(half.x, half.y, half.z);
            world.insert_collider(
                collider.position(Pose::from_parts(center, rotation)),
                Some(ground),
            );
        }
        Ok(Self { world, ground, hero })
    }

    /// Adds a piece that stays where it is.
    pub(crate) fn add(&mut self, piece: &Piece) -> ColliderHandle {
        let hull = piece.hull().and_then(|hull| {
            let points = hull.points.iter().map(|&point| point * HULL_SCALE).collect();
            ColliderBuilder::convex_mesh(points, &hull.triangles)
        });
        let shape = hull.unwrap_or_else(|| ColliderBuilder::ball(0.02));
        let collider = shape.translation(piece.mass.center).mass(piece.mass.mass).friction(0.8);
        self.world.insert_collider(collider, Some(self.ground))
    }

    /// Moves pieces of one body to a new one, which goes on as they were going.
    pub(crate) fn free(&mut self, pieces: &[usize], colliders: &mut [ColliderHandle]) {
        let Some(first) = pieces.first().map(|&it| &self.world.colliders[colliders[it]]) else {
            return;
        };
        let parent = first.parent().unwrap_or(self.ground);
        let old = &self.world.bodies[parent];
        let body = RigidBodyBuilder::dynamic()
            .pose(*old.position())
            .linvel(old.velocity_at_point(first.position().translation))
            .angvel(old.angvel())
            .angular_damping(0.4);
        let body = self.world.insert_body(body);
        for &piece in pieces {
            if let Some(collider) = self.world.remove_collider(colliders[piece]) {
                let place = collider.position_wrt_parent().copied().unwrap_or_default();
                let moved = ColliderBuilder::new(collider.shared_shape().clone());
                let moved =
                    moved.position(place).mass(collider.mass()).friction(collider.friction());
                colliders[piece] = self.world.insert_collider(moved, Some(body));
            }
        }
        if parent != self.ground && self.world.bodies[parent].colliders().is_empty() {
            self.world.remove_body(parent);
        }
    }

    /// Steers the debris and advances it. Returns where the hardest impact was, if any was loud.
    pub(crate) fn step(&mut self, fields: &Fields, seconds: f32, feet: Vec3) -> Option<Vec3> {
        let push_at = |point| fields.forces.iter().map(|it| it.at(point, seconds)).sum::<Vec3>();
        let middle = feet + Vec3::Y * Body::HUMAN.height / 2.0;
        let hero = &mut self.world.bodies[self.hero];
        if seconds == 0.0 || !hero.is_enabled() {
            hero.set_translation(middle, false);
        }
        hero.set_next_kinematic_translation(middle);
        // Within a field the hero shoves nothing, or debris could be dribbled through it.
        hero.set_enabled(push_at(middle) == Vec3::ZERO);

        let mut speeds = Vec::new();
        let free = self.world.bodies.iter().filter(|(_, body)| body.is_dynamic());
        for handle in free.map(|(handle, _)| handle).collect::<Vec<_>>() {
            let body = &self.world.bodies[handle];
            let (center, velocity) = (body.center_of_mass(), body.linvel());
            let push = push_at(center);
            if push != Vec3::ZERO {
                self.world.bodies[handle].set_linvel(velocity + push * Clock::STEP, true);
            }
            speeds.push((handle, velocity.length()));
        }
        self.world.integration_parameters.dt = Clock::STEP;
        self.world.step();

        let impacts = speeds.into_iter().filter_map(|(handle, before)| {
            let body = self.world.bodies.get(handle)?;
            let lost = before - body.linvel().length();
            (lost > LOUD).then(|| (lost * body.mass(), body.center_of_mass()))
        });
        impacts.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, at)| at)
    }

    pub(crate) fn pose(&self, collider: ColliderHandle) -> (Vec3, Quat) {
        let pose = self.world.colliders[collider].position();
        (pose.translation, pose.rotation)
    }
}
