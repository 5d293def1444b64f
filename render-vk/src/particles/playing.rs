//! The effects that are playing, and where their particles can be.

use glam::{Affine3A, Mat4};
use jogak_spatial::Aabb;

use super::effect::Prepared;
use super::emission::STEPS_PER_SECOND;
use super::{Effect, Shading};
use crate::{Binding, Buffer, Frame, Gpu, Result};

/// One emitter's particles.
pub(super) struct Pool {
    pub(super) particles: Buffer,
    pub(super) instances: Buffer,
    /// For particles that cover each other.
    pub(super) order: Option<Buffer>,
    /// The steps that `particles` have taken; `None` while it is undefined.
    pub(super) taken: Option<u64>,
    /// The steps that they must take in this frame.
    pub(super) due: std::ops::Range<u64>,
    /// Seconds from the last of those to the frame's time.
    pub(super) ahead: f32,
    /// The emitter, as uploaded for this frame.
    pub(super) uniform: Binding<'static>,
    pub(super) in_view: bool,
    trail: Trail,
}

/// All that an emitter could reach in this lifetime of its particles and in the last, as it may move.
struct Trail {
    boxes: [Aabb; 2],
    begun: u64,
}

pub(crate) struct Playing {
    effect: Effect,
    seed: u32,
    started: f64,
    pub(crate) transform: Affine3A,
    /// `None` for an emitter with nothing alive.
    pools: Vec<Option<Pool>>,
}

impl Playing {
    pub(crate) fn new(effect: Effect, seed: u32, started: f64) -> Self {
        let pools = effect.0.iter().map(|_| None).collect();
        Self { effect, seed, started, transform: Affine3A::IDENTITY, pools }
    }

    /// The emitters that have particles alive.
    pub(super) fn live(&self) -> impl Iterator<Item = (&Prepared, &Pool)> + Clone {
        self.effect
            .0
            .iter()
            .zip(&self.pools)
            .filter_map(|(emitter, pool)| Some((emitter, pool.as_ref()?)))
    }

    pub(super) fn pools_mut(&mut self) -> impl Iterator<Item = &mut Pool> {
        self.pools.iter_mut().flatten()
    }

    /// Makes and drops pools, and tells each what this frame needs of it.
    pub(super) fn plan(
        &mut self,
        frame: &mut Frame,
        time: f64,
        sees: impl Fn(&Aabb) -> bool,
    ) -> Result<()> {
        // The margin keeps a sum of sixtieths from falling just short of a step.
        let elapsed = (time - self.started) * STEPS_PER_SECOND;
        let steps = (elapsed + 1e-3) as u64;
        for (index, (emitter, slot)) in (0..).zip(self.effect.0.iter().zip(&mut self.pools)) {
            let life = emitter.desc.longest_life();
            let oldest = steps.saturating_sub(life);
            if emitter.desc.born_before(oldest) == emitter.desc.born_before(steps) {
                *slot = None;
                continue;
            }
            let pool = match slot {
                Some(pool) => pool,
                None => slot.insert(Pool::new(frame.gpu(), emitter)?),
            };
            // Nothing born before `oldest` can still be alive, so a longer absence is not made up.
            pool.taken = pool.taken.filter(|&taken| taken >= oldest);
            pool.due = pool.taken.unwrap_or(oldest)..steps;
            pool.ahead = ((elapsed - steps as f64).max(0.0) / STEPS_PER_SECOND) as f32;

            let mut uniform = emitter.uniform;
            uniform.seed = self.seed.wrapping_mul(0x9e37_79b9).wrapping_add(index);
            uniform.world_from_local = Mat4::from(self.transform) * uniform.world_from_local;
            pool.uniform = frame.branching(&uniform)?;
            let bounds =
                pool.trail.extend(emitter.reach.around(uniform.world_from_local), steps, life);
            pool.in_view = !(bounds.min.is_finite() && bounds.max.is_finite()) || sees(&bounds);
        }
        Ok(())
    }
}

impl Pool {
    fn new(gpu: &Gpu, emitter: &Prepared) -> Result<Self> {
        let capacity = u64::from(emitter.uniform.capacity);
        let sorted = emitter.desc.shading != Shading::Additive && !emitter.is_solid();
        let order =
            || Buffer::new(gpu, "particle order", 8 * capacity.next_power_of_two().max(512));
        Ok(Self {
            particles: Buffer::new(gpu, "particles", 32 * capacity)?,
            instances: Buffer::new(gpu, "particle instances", 64 * capacity)?,
            order: sorted.then(order).transpose()?,
            taken: None,
            due: 0..0,
            ahead: 0.0,
            uniform: Binding::None,
            in_view: false,
            trail: Trail { boxes: [Aabb::EMPTY; 2], begun: 0 },
        })
    }
}

impl Trail {
    /// Returns a box around every particle that is alive at `step`.
    fn extend(&mut self, reach: Aabb, step: u64, life: u64) -> Aabb {
        if step > self.begun + life {
            (self.boxes, self.begun) = ([Aabb::EMPTY, self.boxes[0]], step);
        }
        self.boxes[0] = self.boxes[0].union(&reach);
        self.boxes[0].union(&self.boxes[1])
    }
}
