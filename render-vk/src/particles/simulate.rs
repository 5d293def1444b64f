//! Steps, sorts and places particles. Each stage is one pass over all emitters, so the number of
//! barriers does not grow with theirs.

use bytemuck::{Pod, Zeroable};
use glam::UVec3;
use jogak_spatial::Aabb;

use super::Playing;
use super::effect::Prepared;
use super::emission::STEPS_PER_SECOND;
use super::playing::Pool;
use crate::shaders::{particle_step, sort};
use crate::technique::Bindings;
use crate::{Binding, Buffer, ComputePass, Frame, Result, Shader};

/// Steps in one dispatch. Catching up takes several, so that none runs long.
const MAX_STEPS: usize = 32;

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

/// Brings every effect up to `time`, and writes the instances of the emitters that the camera may see.
/// Returns how many slots those have.
pub(crate) fn simulate(
    frame: &mut Frame,
    (effects, time): (&mut [Option<Playing>], f64),
    sees: impl Fn(&Aabb) -> bool,
    shared: &Bindings,
) -> Result<usize> {
    effects.iter_mut().flatten().try_for_each(|playing| playing.plan(frame, time, &sees))?;
    while live(effects).any(|(_, pool)| !pool.due.is_empty()) {
        let behind = live(effects).filter(|(_, pool)| !pool.due.is_empty());
        stage(frame, behind, shared, |pass, emitter, pool| pool.advance(pass, emitter, shared))?;
        for pool in effects.iter_mut().flatten().flat_map(Playing::pools_mut) {
            pool.due.start = pool.next_steps().end;
            pool.taken = Some(pool.due.start);
        }
    }

    let seen = live(effects).filter(|(_, pool)| pool.in_view);
    let sorted = |run: u32| seen.clone().filter(move |(_, pool)| pool.ranks() >= 1 << run);
    stage(frame, sorted(0), shared, |pass, _, pool| {
        pool.run(pass, &particle_step::RANK, shared, pool.ranks())
    })?;
    let longest = seen.clone().map(|(_, pool)| pool.ranks()).fold(1, u32::max);
    for run in 9..=longest.ilog2() {
        for gap in (8..run).rev() {
            let shader = if gap == 8 { &sort::NEAR } else { &sort::FAR };
            let step = frame.branching(&[1u32 << run, 1 << gap])?;
            stage(frame, sorted(run), shared, |pass, _, pool| {
                pass.dispatch(shader, &[pool.written()[1], step], &(), groups(pool.ranks() / 2))
            })?;
        }
    }
    stage(frame, seen.clone(), shared, |pass, emitter, pool| {
        pool.run(pass, &particle_step::PLACE, shared, emitter.uniform.capacity)
    })?;
    Ok(seen.map(|(emitter, _)| emitter.uniform.capacity as usize).sum())
}

fn live(effects: &[Option<Playing>]) -> impl Iterator<Item = (&Prepared, &Pool)> + Clone {
    effects.iter().flatten().flat_map(Playing::live)
}

/// One pass, with a dispatch for each of `pools`.
fn stage<'a>(
    frame: &mut Frame,
    mut pools: impl Iterator<Item = (&'a Prepared, &'a Pool)> + Clone,
    shared: &Bindings<'a>,
    dispatch: impl Fn(&mut ComputePass, &Prepared, &Pool) -> Result<()>,
) -> Result<()> {
    if pools.clone().next().is_none() {
        return Ok(());
    }
    let written = pools.clone().flat_map(|(_, pool)| pool.written());
    let mut pass = frame.compute_pass("particle steps", written.chain(shared.iter().copied()))?;
    pools.try_for_each(|(emitter, pool)| dispatch(&mut pass, emitter, pool))
}

impl Pool {
    /// Its particles, their order and their instances. A pool with no order still binds something there.
    fn written(&self) -> [Binding<'_>; 3] {
        [&self.particles, self.order.as_ref().unwrap_or(&self.particles), &self.instances]
            .map(|buffer| Binding::Write(buffer.all()))
    }

    /// The entries to sort, which is none or a power of two.
    fn ranks(&self) -> u32 {
        self.order.as_ref().map_or(0, |order| (order.size() / 8) as u32)
    }

    fn next_steps(&self) -> std::ops::Range<u64> {
        self.due.start..self.due.end.min(self.due.start + MAX_STEPS as u64)
    }

    fn advance(&self, pass: &mut ComputePass, emitter: &Prepared, shared: &Bindings) -> Result<()> {
        let (capacity, steps) = (emitter.uniform.capacity, self.next_steps());
        let mut births = [Births::zeroed(); MAX_STEPS];
        let births = &mut births[..(steps.end - steps.start) as usize];
        for (births, step) in births.iter_mut().zip(steps) {
            let [before, after] = [step, step + 1].map(|step| emitter.desc.born_before(step));
            *births = Births {
                count: (after - before) as u32,
                serial: before as u32,
                slot: (before % u64::from(capacity)) as u32,
                time: (step as f64 / STEPS_PER_SECOND) as f32,
            };
        }
        let (steps, fresh) = (births.len() as u32, self.taken.is_none().into());
        let parameters = pass.upload(&[Parameters { steps, fresh, ..Parameters::zeroed() }])?;
        let births = pass.upload(births)?;
        let cells = emitter.cells.as_ref().map_or(births, Buffer::all);
        let [parameters, cells, births] = [parameters, cells, births].map(Binding::Read);
        let bindings = shared.own([self.uniform, parameters, self.written()[0], cells, births]);
        pass.dispatch(&particle_step::ADVANCE, &bindings, &(), groups(capacity))
    }

    /// Ranks or places the particles.
    fn run(
        &self,
        pass: &mut ComputePass,
        shader: &Shader,
        shared: &Bindings,
        threads: u32,
    ) -> Result<()> {
        let (ahead, sorted) = (self.ahead, self.order.is_some().into());
        let parameters =
            Binding::Read(pass.upload(&[Parameters { ahead, sorted, ..Parameters::zeroed() }])?);
        let [particles, order, instances] = self.written();
        let own =
            [self.uniform, parameters, particles, Binding::None, Binding::None, order, instances];
        pass.dispatch(shader, &shared.own(own), &(), groups(threads))
    }
}

fn groups(threads: u32) -> UVec3 {
    UVec3::new(threads.div_ceil(256), 1, 1)
}
