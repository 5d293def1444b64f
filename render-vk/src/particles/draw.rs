//! Draws the emitters that the camera may see.

use ash::vk::{CompareOp, CullModeFlags, Format};

use super::effect::Prepared;
use super::playing::Pool;
use super::{Look, Playing, Shading};
use crate::graph::VEC4;
use crate::scene::mesh::{NORMALS, PAINT, POSITIONS, Section};
use crate::shaders::particle_draw;
use crate::technique::{Bindings, ViewUniform};
use crate::{
    Binding, Blend, DepthAccess, Frame, Load, Pipeline, RasterState, Result, Sampler, Stream,
    Targets, Texture, Wrap,
};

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
    emitters: impl Iterator<Item = (&'a Prepared, &'a Pool)> + Clone,
    shared: &Bindings<'a>,
    color: &Texture,
    depth: (&Texture, DepthAccess),
) -> Result<()> {
    let emitters = emitters.filter(|(_, pool)| pool.in_view);
    if emitters.clone().next().is_none() {
        return Ok(());
    }
    let white = frame.gpu().white();
    let reads = emitters
        .clone()
        .map(|(_, pool)| Binding::Read(pool.instances.all()))
        .chain(shared.iter().copied());
    let mut pass = frame.raster_pass(
        "particles",
        &Targets { colors: &[(color, Load::Keep)], depth: Some(depth) },
        reads,
    )?;
    for (emitter, pool) in emitters {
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
            pool.uniform,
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
            0..emitter.uniform.capacity,
        )?;
    }
    Ok(())
}
