//! Sorts objects into instanced draws, and records them.

use std::ops::Range;

use ash::vk::{CompareOp, CullModeFlags, Format, FrontFace};
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec4};

use super::mesh::{FRAMES, NORMALS, PAINT, POSITIONS, Section};
use super::world::{Placed, World};
use crate::graph::VEC4;
use crate::shaders::mesh;
use crate::technique::Bindings;
use crate::{
    AlphaMode, Binding, Blend, Frame, Pipeline, RasterPass, RasterState, Result, Slice, Stream,
    Texture,
};

const INSTANCES: Stream = Stream::instances::<Instance>(&[
    (5, VEC4, 0),
    (6, VEC4, 16),
    (7, VEC4, 32),
    (8, Format::R32_SFLOAT, 48),
]);
static SHADOW_STREAMS: [Stream; 2] =
    [Stream::instances::<Instance>(&[(5, VEC4, 0), (6, VEC4, 16), (7, VEC4, 32)]), POSITIONS];
static PLAIN_STREAMS: [Stream; 3] = [INSTANCES, POSITIONS, NORMALS];
static FULL_STREAMS: [Stream; 4] = [INSTANCES, POSITIONS, FRAMES, PAINT];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Instance {
    rows: [[f32; 4]; 3],
    highlighted: f32,
}

/// What a group of draws is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Opaque,
    Blended,
    Shadow,
    /// The camera's depth alone, of objects for which [`hides_dear_pixels`] holds.
    Depth,
}

/// A camera or a light, as far as the choice of a level of detail goes.
#[derive(Clone, Copy)]
pub(super) struct Viewpoint {
    /// A point's distance along the axis is its dot product with this.
    pub(super) distance: Vec4,
    /// The error that may go unseen at a distance is `distance * per_metre + constant`.
    pub(super) per_metre: f32,
    pub(super) constant: f32,
}

/// Consecutive draws, for one pass or one shadow map.
#[derive(Clone, Default)]
pub(super) struct Group(Range<usize>);

impl Group {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Clone, Copy)]
struct Item {
    order: u64,
    object: u32,
    level: u8,
}

struct Batch {
    /// Its first object, which stands for the rest.
    object: u32,
    level: u8,
    instances: Range<u32>,
}

/// All of a frame's draws. Their instances share one upload.
#[derive(Default)]
pub(super) struct DrawList {
    items: Vec<Item>,
    instances: Vec<Instance>,
    batches: Vec<Batch>,
    posed: Vec<u32>,
    pub(super) triangles: u64,
}

/// What recording needs besides the list.
pub(super) struct DrawContext<'a> {
    pub(super) world: &'a World,
    pub(super) list: &'a DrawList,
    pub(super) instances: Slice<'a>,
    pub(super) white: &'a Texture,
    pub(super) exposure: f32,
}

impl DrawList {
    pub(super) fn clear(&mut self) {
        self.instances.clear();
        self.batches.clear();
        self.posed.clear();
        self.triangles = 0;
    }

    pub(super) fn draws(&self) -> usize {
        self.batches.len()
    }

    pub(super) fn group(
        &mut self,
        world: &World,
        objects: &[u32],
        purpose: Purpose,
        from: Viewpoint,
    ) -> Group {
        self.items.clear();
        self.items.extend(
            objects.iter().map(|&index| Item::new(index, world.object(index), purpose, from)),
        );
        // The index breaks ties, so that the picture does not depend on the order of culling.
        self.items
            .sort_unstable_by_key(|item| u128::from(item.order) << 32 | u128::from(item.object));

        let first = self.batches.len();
        let mut leader: Option<(&Placed, u8)> = None;
        for item in &self.items {
            let (object, at) = (world.object(item.object), self.instances.len() as u32);
            let joins = leader.is_some_and(|(leader, level)| {
                level == item.level && can_share_a_draw(leader, object, purpose)
            });
            match self.batches.last_mut().filter(|_| joins) {
                Some(batch) => batch.instances.end += 1,
                None => {
                    leader = Some((object, item.level));
                    self.batches.push(Batch {
                        object: item.object,
                        level: item.level,
                        instances: at..at + 1,
                    });
                    self.posed.extend(
                        object.pose.as_ref().filter(|pose| !pose.written).map(|_| item.object),
                    );
                }
            }
            let [x, y, z, _] = Mat4::from(object.transform).transpose().to_cols_array_2d();
            self.instances
                .push(Instance { rows: [x, y, z], highlighted: object.highlighted.into() });
            self.triangles +=
                object.mesh.0.levels[usize::from(item.level)].indices.len() as u64 / 3;
        }
        Group(first..self.batches.len())
    }

    /// Poses every listed object that needs it, and uploads the instances.
    pub(super) fn prepare(
        &mut self,
        frame: &mut Frame,
        world: &mut World,
    ) -> Result<Slice<'static>> {
        self.posed.sort_unstable();
        self.posed.dedup();
        for &index in &self.posed {
            world
                .pose_mut(index)
                .map_or(Ok(()), |(pose, mesh)| pose.allocate(frame.gpu(), mesh))?;
        }
        if !self.posed.is_empty() {
            let objects = self.posed.iter().map(|&index| world.object(index));
            let mut poses =
                objects.filter_map(|object| Some((object.pose.as_ref()?, &object.mesh)));
            let outputs = poses.clone().filter_map(|(pose, mesh)| Some(pose.streams(mesh)?[0]));
            let mut pass = frame.compute_pass("skinning", outputs.clone().map(Binding::Write))?;
            poses.try_for_each(|(pose, mesh)| pose.write(&mut pass, mesh))?;
            drop(pass);
            frame.share(outputs.map(Binding::Read))?;
        }
        for &index in &self.posed {
            world.pose_mut(index).into_iter().for_each(|(pose, _)| pose.written = true);
        }
        frame.upload(&self.instances)
    }
}

impl Item {
    fn new(index: u32, object: &Placed, purpose: Purpose, from: Viewpoint) -> Self {
        let distance = from.distance.dot(object.center.extend(1.0));
        let nearest = (distance - object.radius).max(0.0);
        let unseen = (nearest * from.per_metre + from.constant) / object.scale;
        // An occluder must cover all that it was said to, and a displaced mesh needs its vertices.
        let exact = object.occluder.is_some() || object.material.0.displaces;
        let coarser = &object.mesh.0.levels[1..];
        let level = if exact {
            0
        } else {
            coarser.iter().take_while(|level| level.error < unseen).count() as u8
        };

        let order = if purpose == Purpose::Blended {
            // Far to near: flipping bits makes floats of either sign sort as integers.
            let bits = (-distance).to_bits();
            u64::from(if bits >> 31 == 0 { bits | 1 << 31 } else { !bits })
        } else {
            // By state, and then near to far, so that hidden pixels fail the depth test early.
            let material = u64::from(material_key(object, purpose) & 0x3f_ffff);
            let mesh = u64::from(object.mesh.0.id & 0x3f_ffff);
            let state =
                material << 26 | u64::from(object.mirrored) << 25 | mesh << 3 | u64::from(level);
            state << 16 | u64::from(nearest.to_bits() >> 15)
        };
        Self { order, object: index, level }
    }
}

fn casts_plainly(object: &Placed) -> bool {
    !object.material.0.displaces && object.material.desc().alpha == AlphaMode::Opaque
}

/// Whether drawing an object's depth first is likely to pay: it is large, or a character, and its
/// pixels are dear. A fragment shader of the user's might discard.
pub(super) fn hides_dear_pixels(object: &Placed) -> bool {
    let is_plain = object.material.0.plain && !object.mesh.0.has_colors;
    (object.occluder.is_some() || object.pose.is_some())
        && !is_plain
        && casts_plainly(object)
        && object.material.desc().shaders.fragment.is_none()
}

/// Equal for materials that draw alike.
fn material_key(object: &Placed, purpose: Purpose) -> u32 {
    match purpose {
        Purpose::Shadow | Purpose::Depth if casts_plainly(object) => {
            object.material.desc().double_sided.into()
        }
        _ => object.material.0.id.wrapping_add(2),
    }
}

fn can_share_state(a: &Placed, b: &Placed, purpose: Purpose) -> bool {
    material_key(a, purpose) == material_key(b, purpose)
        && a.mirrored == b.mirrored
        && a.mesh.0.has_colors == b.mesh.0.has_colors
}

fn can_share_a_draw(a: &Placed, b: &Placed, purpose: Purpose) -> bool {
    // Blended back faces go before the front faces of their own object, not of the whole batch.
    let in_two_passes = purpose == Purpose::Blended && a.material.desc().double_sided;
    a.mesh == b.mesh
        && can_share_state(a, b, purpose)
        && a.pose.is_none()
        && b.pose.is_none()
        && !in_two_passes
}

impl DrawContext<'_> {
    /// `shared` holds all but the material.
    pub(super) fn record(
        &self,
        pass: &mut RasterPass,
        group: &Group,
        purpose: Purpose,
        shared: &Bindings,
        clip_from_world: Mat4,
    ) -> Result<()> {
        let mut bound: Option<&Placed> = None;
        for batch in &self.list.batches[group.0.clone()] {
            let object = self.world.object(batch.object);
            let mesh = &object.mesh;
            let [positions, frames] = (object.pose.as_ref().and_then(|pose| pose.streams(mesh)))
                .unwrap_or_else(|| {
                    [Section::Positions, Section::Frames].map(|section| mesh.section(section))
                });
            pass.vertices([self.instances, positions, frames, mesh.section(Section::Paint)])?;

            let culls: &[_] = match object.material.desc().double_sided {
                false => &[CullModeFlags::BACK],
                true if purpose == Purpose::Blended => &[CullModeFlags::FRONT, CullModeFlags::BACK],
                true => &[CullModeFlags::NONE],
            };
            for &cull in culls {
                if culls.len() > 1
                    || !bound.is_some_and(|bound| can_share_state(bound, object, purpose))
                {
                    self.bind(pass, object, purpose, cull, shared, clip_from_world)?;
                    bound = Some(object);
                }
                let indices = mesh.0.levels[usize::from(batch.level)].indices.clone();
                pass.draw_indexed(
                    mesh.section(Section::Indices),
                    indices,
                    batch.instances.clone(),
                )?;
            }
        }
        Ok(())
    }

    fn bind(
        &self,
        pass: &mut RasterPass,
        object: &Placed,
        purpose: Purpose,
        cull: CullModeFlags,
        shared: &Bindings,
        clip_from_world: Mat4,
    ) -> Result<()> {
        let (material, desc) = (&object.material, object.material.desc());
        // A sun's casters may be nearer to it than its maps begin.
        let parallel = clip_from_world.row(3) == Vec4::W;
        let state = RasterState {
            blend: if purpose == Purpose::Blended { Blend::Premultiplied } else { Blend::Replace },
            depth_test: Some(CompareOp::GREATER_OR_EQUAL),
            depth_write: purpose != Purpose::Blended,
            depth_clamp: purpose == Purpose::Shadow && parallel,
            slope_bias: -i8::from(purpose == Purpose::Shadow),
            stencil: None,
        };
        let front_face =
            if object.mirrored { FrontFace::CLOCKWISE } else { FrontFace::COUNTER_CLOCKWISE };
        let base =
            Pipeline { cull, front_face, ..Pipeline::new(&mesh::SHADOW_VERTEX, None, state) };
        if matches!(purpose, Purpose::Shadow | Purpose::Depth) && casts_plainly(object) {
            return pass.bind(
                &Pipeline { streams: &SHADOW_STREAMS, ..base },
                &[],
                &clip_from_world,
            );
        }

        let own = material.bindings(pass, self.white, self.exposure)?;
        if material.0.plain && !object.mesh.0.has_colors {
            let plain = Pipeline {
                vertex: &mesh::PLAIN_VERTEX,
                fragment: Some(&mesh::PLAIN),
                streams: &PLAIN_STREAMS,
                ..base
            };
            return pass.bind(
                &plain,
                &Bindings::new(Binding::None).own([own[0]]),
                &clip_from_world,
            );
        }
        let built_in = match desc.alpha {
            AlphaMode::Opaque => &mesh::OPAQUE,
            AlphaMode::Mask(_) => &mesh::MASKED,
            AlphaMode::Blend => &mesh::BLENDED,
        };
        let fragment = match purpose {
            Purpose::Shadow => &mesh::MASKED_SHADOW,
            _ => desc.shaders.fragment.as_ref().unwrap_or(built_in),
        };
        let pipeline = Pipeline {
            vertex: desc.shaders.vertex.as_ref().unwrap_or(&mesh::FULL_VERTEX),
            tessellation: desc.shaders.tessellation.as_ref().map(<[_; 2]>::each_ref),
            fragment: Some(fragment),
            streams: &FULL_STREAMS,
            ..base
        };
        pass.bind(&pipeline, &shared.own(own), &clip_from_world)
    }
}
