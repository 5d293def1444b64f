//! The projections of a light's shadow maps. All have reversed depth.

use bytemuck::{Pod, Zeroable};
use glam::camera::rh::{proj::vulkan, view};
use glam::{Mat4, UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};
use jogak_spatial::{Aabb, Frustum};

use super::tiles::Tile;
use crate::scene::culling::Visibility;
use crate::scene::draw_list::Viewpoint;
use crate::scene::world::light_bounds;
use crate::technique::ViewUniform;
use crate::{Light, LightKind};

/// Where each cascade ends, as a share of the sun's range.
const CASCADE_ENDS: [f32; 3] = [0.1, 0.32, 1.0];
/// A wider spot is given a cube, as one map would spend most of its texels on the rim.
const WIDEST_SINGLE_MAP: f32 = 1.1;
/// Texels around what a map must cover, for the filter and the normal offset.
const BORDER: f32 = 3.0;

const CUBE: [Vec3; 6] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];

/// `ShadowView` in `light.wgsl`, which explains the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GpuShadowView {
    atlas_from_world: Mat4,
    bounds: Vec4,
    texel: Vec4,
    splits: Vec4,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct ShadowView {
    pub(super) clip_from_world: Mat4,
    /// A texel measures `texel.x * w + texel.y` metres.
    texel: Vec2,
}

pub(super) fn map_count(light: &Light) -> u32 {
    match light.kind {
        LightKind::Directional => CASCADE_ENDS.len() as u32,
        LightKind::Spot { outer, .. } if outer <= WIDEST_SINGLE_MAP => 1,
        _ => CUBE.len() as u32,
    }
}

/// Whether the camera may see anything that looks a map up.
pub(super) fn is_needed(light: &Light, index: usize, visibility: &Visibility) -> bool {
    // A cube's face is a pyramid cut off by a sphere. Each slice of it is a depth range and a half width.
    const SLICES: [(f32, f32, f32); 4] =
        [(0.0, 0.25, 0.25), (0.25, 0.5, 0.5), (0.5, 0.87, 0.71), (0.87, 1.0, 0.5)];
    match map_count(light) {
        1 => visibility.sees(&light_bounds(light)),
        6 => SLICES.iter().any(|&(from, to, width)| {
            let half_size = Vec3::splat(width) + CUBE[index].abs() * (0.5 * (to - from) - width);
            let center = light.position + CUBE[index] * (0.5 * (from + to) * light.range);
            visibility.sees(&Aabb::from_center(center, half_size * (1.001 * light.range)))
        }),
        _ => true,
    }
}

impl ShadowView {
    pub(super) fn new(light: &Light, index: usize, side: u32, camera: &ViewUniform) -> Self {
        let margin = side as f32 / (side as f32 - 2.0 * BORDER);
        let (direction, tangent) = match map_count(light) {
            1 => (light.direction.normalize(), light.sector().angle.tan() * margin),
            6 => (CUBE[index], margin),
            _ => return Self::cascade(light, index, side, camera),
        };
        let near = (0.002 * light.range).min(0.02);
        let projection = vulkan::perspective(2.0 * tangent.atan(), 1.0, light.range, near);
        let clip_from_world =
            projection * facing(direction) * Mat4::from_translation(-light.position);
        Self { clip_from_world, texel: Vec2::new(2.0 * tangent / side as f32, 0.0) }
    }

    /// It covers a sphere around a slice of the frustum, so turning does not resize it. It moves in
    /// steps of a sixteenth of its width: edges do not crawl, and it stays cached between steps.
    fn cascade(light: &Light, index: usize, side: u32, camera: &ViewUniform) -> Self {
        let from =
            index.checked_sub(1).map_or(camera.near, |before| cascade_end(light, camera, before));
        let to = cascade_end(light, camera, index);
        let corner = camera.unproject.zw().length();
        let [near_corner, far_corner] =
            [from, to].map(|at| if camera.is_perspective() { corner * at } else { corner });
        let middle =
            (0.5 * (from + to + (far_corner.powi(2) - near_corner.powi(2)) / (to - from))).min(to);
        let half = 1.12 * far_corner.hypot(to - middle);

        let rotation = facing(light.direction.normalize());
        let center = (rotation * camera.world_from_view).transform_point3(Vec3::NEG_Z * middle);
        let center = (center * (8.0 / half)).round() * (half / 8.0);
        let projection = vulkan::orthographic(-half, half, -half, half, half, -half);
        let clip_from_world = projection * Mat4::from_translation(-center) * rotation;
        Self { clip_from_world, texel: Vec2::new(0.0, 2.0 * half / side as f32) }
    }

    /// Where casters may be. A sun's may be any distance toward it.
    pub(super) fn frustum(&self) -> Frustum {
        let mut planes = Frustum::from_view_projection(self.clip_from_world).planes();
        if self.texel.x == 0.0 {
            planes[5] = Vec4::W;
        }
        Frustum::from_planes(planes)
    }

    /// For levels of detail that stray by up to `error` texels.
    pub(super) fn viewpoint(&self, error: f32) -> Viewpoint {
        Viewpoint {
            distance: self.clip_from_world.row(3),
            per_metre: self.texel.x * error,
            constant: self.texel.y * error,
        }
    }

    pub(super) fn pack(
        &self,
        tile: Tile,
        atlas: UVec2,
        light: &Light,
        camera: &ViewUniform,
    ) -> GpuShadowView {
        let (corner, half, atlas) =
            (tile.corner.as_vec2(), 0.5 * tile.side as f32, atlas.as_vec2());
        let atlas_from_clip = Mat4::from_translation(((corner + half) / atlas).extend(0.0))
            * Mat4::from_scale((half / atlas).extend(1.0));
        let ends = Vec3::from([0, 1, 2].map(|index| cascade_end(light, camera, index)));
        GpuShadowView {
            atlas_from_world: atlas_from_clip * self.clip_from_world,
            bounds: ((corner + 2.0) / atlas, (corner + 2.0 * half - 2.0) / atlas).into(),
            texel: (self.texel, Vec2::ZERO).into(),
            splits: ends.extend(0.1 * light.range),
        }
    }
}

fn cascade_end(light: &Light, camera: &ViewUniform, index: usize) -> f32 {
    camera.near + light.range * CASCADE_ENDS[index]
}

fn facing(direction: Vec3) -> Mat4 {
    let up = if direction.y.abs() > 0.99 { Vec3::Z } else { Vec3::Y };
    view::look_to_mat4(Vec3::ZERO, direction, up)
}
