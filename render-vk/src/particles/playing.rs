//! Steps and draws the effects that are playing.

use ash::vk::{CompareOp, CullModeFlags, Format};
use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, UVec3};

use super::effect::{Prepared, Uniform};
use super::emission::STEPS_PER_SECOND;
use super::{Effect, Look, Shading};
use crate::graph::VEC4;
use crate::scene::mesh::{NORMALS, PAINT, POSITIONS, Section};
use crate::shaders::{particle_draw, particle_step, sort};
use crate::technique::{Bindings, ViewUniform};
use crate::{
    Binding, Blend, Buffer, DepthAccess, Frame, Gpu, Load, Pipeline, RasterState, Result, Sampler,
    Stream, Targets, Texture, Wrap,
};

/// Steps in one dispatch. Catching up takes several, so that none runs long.
const MAX_STEPS: usize = 32;

const INSTANCES: Stream = Stream {
    stride: 64,
    per_instance: true,
    attributes: &[
        (5, VEC4, 0),
        (6, VEC4, 16),
        (7, VEC4, 32),
        (8, Format::R16G16B16A16_SFLOAT, 48),
        (9, Format::R32G32_SFLOAT, 56),
    ],
};
static STREAMS: [Stream; 4] = [
    INSTANCES,
    POSITIONS,
    NORMALS,
    Stream { attributes: &[(3, Format::R32G32_SFLOAT, 0)], ..PAINT },
];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Births {
    count: u32,
    serial: u32,
    slot: u32,
    time: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Parameters {
    steps: u32,
    fresh: u32,
    ahead: f32,
    sorted: u32,
}

/// One emitter's particles.
struct Pool {
    particles: Buffer,
    instances: Buffer,
    /// For particles that cover each other.
    order: Option<Buffer>,
    /// The steps that `particles` have taken; `None` while it is undefined.
    steps: Option<u64>,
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

    fn uniform(&self, index: usize) -> Uniform {
        let mut uniform = self.effect.0[index].uniform;
        uniform.seed = self.seed.wrapping_mul(0x9e37_79b9).wrapping_add(index as u32);
        uniform.world_from_local = Mat4::from(self.transform) * uniform.world_from_local;
        uniform
    }

    fn live(&self) -> impl Iterator<Item = (&Prepared, &Pool, Uniform)> + Clone {
        let pools = self.pools.iter().enumerate();
        pools.filter_map(|(index, pool)| {
            Some((&self.effect.0[index], pool.as_ref()?, self.uniform(index)))
        })
    }
}

impl Prepared {
    fn is_solid(&self) -> bool {
        matches!(self.desc.look, Look::Mesh(_)) && self.desc.shading == Shading::Lit
    }
}

/// Brings every effect up to `time`, and writes its instances. Returns the slots in use.
pub(crate) fn simulate(
    frame: &mut Frame,
    effects: &mut [Option<Playing>],
    time: f64,
    shared: &Bindings,
) -> Result<usize> {
    let mut slots = 0;
    for playing in effects.iter_mut().flatten() {
        // The margin keeps a sum of sixtieths from falling just short of a step.
        let elapsed = (time - playing.started) * STEPS_PER_SECOND;
        let steps = (elapsed + 1e-3) as u64;
        let ahead = ((elapsed - steps as f64).max(0.0) / STEPS_PER_SECOND) as f32;
        for index in 0..playing.pools.len() {
            let (uniform, emitter, slot) =
                (playing.uniform(index), &playing.effect.0[index], &mut playing.pools[index]);
            let oldest = steps.saturating_sub(emitter.desc.longest_life());
            if emitter.desc.born_before(oldest) == emitter.desc.born_before(steps) {
                *slot = None;
                continue;
            }
            let pool = match slot {
                Some(pool) => pool,
                None => slot.insert(Pool::new(frame.gpu(), emitter)?),
            };
            let uniform = frame.branching(&uniform)?;
            pool.advance(frame, emitter, (shared, uniform), oldest..steps)?;
            pool.place(frame, emitter, (shared, uniform), ahead)?;
            slots += emitter.uniform.capacity as usize;
        }
    }
    Ok(slots)
}

impl Pool {
    fn new(gpu: &Gpu, emitter: &Prepared) -> Result<Self> {
        let capacity = u64::from(emitter.uniform.capacity);
        let sorted = emitter.desc.shading != Shading::Additive && !emitter.is_solid();
        Ok(Self {
            particles: Buffer::new(gpu, "particles", 32 * capacity)?,
            instances: Buffer::new(gpu, "particle instances", 64 * capacity)?,
            order: sorted
                .then(|| {
                    Buffer::new(gpu, "particle order", 8 * capacity.next_power_of_two().max(512))
                })
                .transpose()?,
            steps: None,
        })
    }

    /// Nothing born before `steps` can still be alive, so a longer absence is not made up.
    fn advance(
        &mut self,
        frame: &mut Frame,
        emitter: &Prepared,
        (shared, uniform): (&Bindings, Binding),
        steps: std::ops::Range<u64>,
    ) -> Result<()> {
        let capacity = emitter.uniform.capacity;
        self.steps = self.steps.filter(|&taken| taken >= steps.start);
        for first in (self.steps.unwrap_or(steps.start)..steps.end).step_by(MAX_STEPS) {
            let count = (steps.end - first).min(MAX_STEPS as u64);
            let mut births = [Births::zeroed(); MAX_STEPS];
            for (births, step) in births.iter_mut().zip(first..first + count) {
                let [before, after] = [step, step + 1].map(|step| emitter.desc.born_before(step));
                let (slot, time) = (
                    (before % u64::from(capacity)) as u32,
                    (step as f64 / STEPS_PER_SECOND) as f32,
                );
                *births =
                    Births { count: (after - before) as u32, serial: before as u32, slot, time };
            }
            let births = frame.upload(&births)?;
            let cells = Binding::Read(emitter.cells.as_ref().map_or(births, Buffer::all));
            let parameters = Parameters {
                steps: count as u32,
                fresh: self.steps.is_none().into(),
                ..Parameters::zeroed()
            };
            let (parameters, particles) =
                (frame.branching(&parameters)?, Binding::Write(self.particles.all()));
            let bindings =
                shared.own([uniform, parameters, particles, cells, Binding::Read(births)]);
            frame.compute(
                "particle steps",
                &particle_step::ADVANCE,
                &bindings,
                &(),
                groups(capacity),
            )?;
            self.steps = Some(first + count);
        }
        Ok(())
    }

    fn place(
        &self,
        frame: &mut Frame,
        emitter: &Prepared,
        (shared, uniform): (&Bindings, Binding),
        ahead: f32,
    ) -> Result<()> {
        const NAME: &str = "particle steps";
        let [particles, order, instances] =
            [&self.particles, self.order.as_ref().unwrap_or(&self.particles), &self.instances]
                .map(|buffer| Binding::Write(buffer.all()));
        let sorted = self.order.is_some().into();
        let parameters = frame.branching(&Parameters { ahead, sorted, ..Parameters::zeroed() })?;
        let bindings = shared.own([
            uniform,
            parameters,
            particles,
            Binding::None,
            Binding::None,
            order,
            instances,
        ]);
        if let Some(count) = self.order.as_ref().map(|order| (order.size() / 8) as u32) {
            frame.compute(NAME, &particle_step::RANK, &bindings, &(), groups(count))?;
            for run in 9..=count.ilog2() {
                for gap in (8..run).rev() {
                    let shader = if gap == 8 { &sort::NEAR } else { &sort::FAR };
                    let stage = frame.branching(&[1u32 << run, 1 << gap])?;
                    frame.compute(NAME, shader, &[order, stage], &(), groups(count / 2))?;
                }
            }
        }

        frame.compute(NAME, &particle_step::PLACE, &bindings, &(), groups(emitter.uniform.capacity))
    }
}

fn groups(threads: u32) -> UVec3 {
    UVec3::new(threads.div_ceil(256), 1, 1)
}

/// Draws lit mesh particles, which write depth. `shared` must not hold the G-buffer.
pub(crate) fn draw_solid(
    frame: &mut Frame,
    effects: &[Option<Playing>],
    shared: &Bindings,
    [color, depth]: [&Texture; 2],
) -> Result<()> {
    let emitters =
        effects.iter().flatten().flat_map(Playing::live).filter(|(emitter, ..)| emitter.is_solid());
    draw(frame, emitters, shared, color, (depth, DepthAccess::Write))
}

/// Draws all other particles, effect by effect from far to near. `order` is scratch.
pub(crate) fn draw_blended(
    frame: &mut Frame,
    (effects, order): (&[Option<Playing>], &mut Vec<usize>),
    view: &ViewUniform,
    shared: &Bindings,
    [color, depth]: [&Texture; 2],
) -> Result<()> {
    let z = |index: usize| {
        effects[index].as_ref().map_or(0.0, |playing| {
            view.view_from_world.transform_point3a(playing.transform.translation).z
        })
    };
    order.clear();
    order.extend(0..effects.len());
    order.sort_unstable_by(|&a, &b| z(a).total_cmp(&z(b)).then(a.cmp(&b)));
    let emitters = order.iter().flat_map(|&index| &effects[index]).flat_map(Playing::live);
    draw(
        frame,
        emitters.filter(|(emitter, ..)| !emitter.is_solid()),
        shared,
        color,
        (depth, DepthAccess::Test),
    )
}

fn draw<'a>(
    frame: &mut Frame,
    emitters: impl Iterator<Item = (&'a Prepared, &'a Pool, Uniform)> + Clone,
    shared: &Bindings<'a>,
    color: &Texture,
    depth: (&Texture, DepthAccess),
) -> Result<()> {
    if emitters.clone().next().is_none() {
        return Ok(());
    }
    let white = frame.gpu().white();
    let reads = emitters
        .clone()
        .map(|(_, pool, _)| Binding::Read(pool.instances.all()))
        .chain(shared.iter().copied());
    let mut pass = frame.raster_pass(
        "particles",
        &Targets { colors: &[(color, Load::Keep)], depth: Some(depth) },
        reads,
    )?;
    for (emitter, pool, uniform) in emitters {
        let solid = emitter.is_solid();
        let fragment = match emitter.desc.shading {
            _ if solid => &particle_draw::SOLID,
            Shading::Lit => &particle_draw::LIT,
            _ => &particle_draw::UNLIT,
        };
        let blend = if solid { Blend::Replace } else { Blend::Premultiplied };
        let state = RasterState {
            blend,
            depth_test: Some(CompareOp::GREATER_OR_EQUAL),
            depth_write: solid,
            ..Default::default()
        };
        let cull = if matches!(emitter.desc.look, Look::Mesh(_)) {
            CullModeFlags::BACK
        } else {
            CullModeFlags::NONE
        };
        let pipeline = Pipeline {
            streams: &STREAMS,
            cull,
            ..Pipeline::new(&particle_draw::VERTEX, Some(fragment), state)
        };
        let sampler = Sampler { wrap: [Wrap::Clamp; 2], anisotropic: false, ..Sampler::default() };
        let own = [
            Binding::Read(pass.upload(&[uniform])?),
            Binding::Sampled(emitter.texture.as_ref().unwrap_or(white)),
            Binding::Sampler(sampler),
        ];
        pass.bind(&pipeline, &shared.own(own), &())?;

        let mesh = &emitter.mesh;
        let [positions, frames, paint] = [Section::Positions, Section::Frames, Section::Paint]
            .map(|section| mesh.section(section));
        pass.vertices([pool.instances.all(), positions, frames, paint])?;
        pass.draw_indexed(
            mesh.section(Section::Indices),
            mesh.0.levels[0].indices.clone(),
            0..uniform.capacity,
        )?;
    }
    Ok(())
}
