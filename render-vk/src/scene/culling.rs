//! What the camera can see.

use jogak_spatial::{Aabb, DepthOrder, Frustum, OcclusionBuffer};

use super::world::{BLENDED, OPAQUE, World};
use crate::technique::ViewUniform;

/// With fewer objects than this, drawing them all is cheaper than finding the hidden ones.
const MIN_OBJECTS: usize = 16;
/// When more objects than this are seen and hardly any are hidden, testing them is a waste.
const OPEN_VIEW: usize = 2000;
/// The frames for which occlusion then rests before it is tried again.
const REST: u32 = 30;

/// The camera's frustum, and what its occluders hide.
pub(super) struct Visibility {
    pub(super) frustum: Frustum,
    buffer: OcclusionBuffer,
    /// How many were drawn this frame; with none, the frustum alone decides.
    pub(super) occluders: usize,
    resting: u32,
    /// The visible objects that are opaque, and those that are blended.
    pub(super) objects: [Vec<u32>; 2],
}

impl Default for Visibility {
    fn default() -> Self {
        let frustum = Frustum::from_planes([glam::Vec4::W; 6]);
        Self {
            frustum,
            buffer: OcclusionBuffer::default(),
            occluders: 0,
            resting: 0,
            objects: Default::default(),
        }
    }
}

impl Visibility {
    pub(super) fn update(&mut self, world: &World, view: &ViewUniform, occlusion: bool) {
        self.frustum = Frustum::from_view_projection(view.clip_from_world);
        self.resting = self.resting.saturating_sub(1);
        let worthwhile = occlusion
            && self.resting == 0
            && world.index.len() + world.local_lights.len() >= MIN_OBJECTS;
        let ready =
            worthwhile && self.buffer.begin(view.clip_from_world, DepthOrder::Reversed).is_ok();
        self.occluders = if ready { self.buffer.draw_all(world.index.occluders()) } else { 0 };

        let mut objects = std::mem::take(&mut self.objects);
        for (found, layer) in objects.iter_mut().zip([OPAQUE, BLENDED]) {
            found.clear();
            self.query(world.index.all().layers(layer), |index| found.push(index));
        }
        if self.occluders > 0 && objects[0].len() > OPEN_VIEW {
            let mut in_frustum = 0;
            world.index.all().layers(OPAQUE).query(&self.frustum, |_, _| in_frustum += 1);
            self.resting = if 10 * objects[0].len() > 9 * in_frustum { REST } else { 0 };
        }
        self.objects = objects;
    }

    pub(super) fn sees(&self, bounds: &Aabb) -> bool {
        if self.occluders > 0 {
            self.buffer.is_visible(bounds)
        } else {
            self.frustum.intersects(bounds)
        }
    }

    pub(super) fn local_lights(&self, world: &World, visit: impl FnMut(u32)) {
        self.query(world.local_lights.view(), visit);
    }

    fn query(&self, tree: jogak_spatial::View<u32, Aabb, 3>, mut visit: impl FnMut(u32)) {
        match self.occluders {
            0 => tree.query(&self.frustum, |_, &index| visit(index)),
            _ => tree.query(&self.buffer, |_, &index| visit(index)),
        }
    }
}
