//! What the camera can see.

use jogak_spatial::{Aabb, DepthOrder, Frustum, OcclusionBuffer};

use super::world::{VISIBLE, World};
use crate::technique::ViewUniform;

/// With fewer objects than this, drawing them all is cheaper than finding the hidden ones.
const MIN_OBJECTS: usize = 16;

/// The camera's frustum, and what its occluders hide.
pub(super) struct Visibility {
    pub(super) frustum: Frustum,
    buffer: OcclusionBuffer,
    /// How many were drawn this frame; with none, the frustum alone decides.
    pub(super) occluders: usize,
}

impl Default for Visibility {
    fn default() -> Self {
        let frustum = Frustum::from_planes([glam::Vec4::W; 6]);
        Self { frustum, buffer: OcclusionBuffer::default(), occluders: 0 }
    }
}

impl Visibility {
    pub(super) fn update(&mut self, world: &World, view: &ViewUniform, occlusion: bool) {
        self.frustum = Frustum::from_view_projection(view.clip_from_world);
        let worthwhile = occlusion && world.index.len() + world.local_lights.len() >= MIN_OBJECTS;
        let ready =
            worthwhile && self.buffer.begin(view.clip_from_world, DepthOrder::Reversed).is_ok();
        self.occluders = if ready { self.buffer.draw_all(world.index.occluders()) } else { 0 };
    }

    pub(super) fn sees(&self, bounds: &Aabb) -> bool {
        if self.occluders > 0 {
            self.buffer.is_visible(bounds)
        } else {
            self.frustum.intersects(bounds)
        }
    }

    pub(super) fn objects(&self, world: &World, visit: impl FnMut(u32)) {
        self.query(world.index.all().layers(VISIBLE), visit);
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
