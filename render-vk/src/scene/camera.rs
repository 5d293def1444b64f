//! Cameras.

use glam::camera::rh::{proj::vulkan, view};
use glam::{Mat4, Quat, UVec2, Vec3};

use crate::error::ensure;
use crate::{Result, View};

/// How a camera flattens the world. Its width follows from the picture's shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// With no far plane.
    Perspective {
        /// The field of view from bottom to top.
        vertical_fov: f32,
        /// The distance of the near plane.
        near: f32,
    },
    /// Parallel.
    Orthographic {
        /// The metres from bottom to top.
        height: f32,
        /// The distance of the near plane.
        near: f32,
        /// The distance of the far plane.
        far: f32,
    },
}

/// A camera, which looks down its own −Z with +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where it is.
    pub position: Vec3,
    /// How it is turned.
    pub rotation: Quat,
    /// Its lens.
    pub projection: Projection,
    /// What lights, emission and the environment are multiplied by. About 1 is white.
    pub exposure: f32,
}

impl Default for Camera {
    fn default() -> Self {
        let projection = Projection::Perspective { vertical_fov: 60f32.to_radians(), near: 0.05 };
        Self { position: Vec3::ZERO, rotation: Quat::IDENTITY, projection, exposure: 1.0 }
    }
}

impl Camera {
    /// An upright camera with a field of view of 60°.
    pub fn looking_at(position: Vec3, target: Vec3) -> Self {
        let forward = (target - position).normalize_or(Vec3::NEG_Z);
        let up = if forward.y.abs() > 0.9999 { Vec3::NEG_Z } else { Vec3::Y };
        Self { position, rotation: view::look_to_quat(forward, up).inverse(), ..Self::default() }
    }

    /// Its matrices for a picture of `size`, with reversed depth.
    pub fn view(&self, size: UVec2) -> Result<View> {
        let aspect = size.x as f32 / size.y as f32;
        let (sound, clip_from_view) = match self.projection {
            Projection::Perspective { vertical_fov: fov, near } => (
                fov > 0.0 && fov < std::f32::consts::PI && near > 0.0,
                vulkan::perspective_infinite_reverse(fov, aspect, near),
            ),
            Projection::Orthographic { height, near, far } => {
                let (x, y) = (0.5 * height * aspect, 0.5 * height);
                (height > 0.0 && near < far, vulkan::orthographic(-x, x, -y, y, far, near))
            }
        };
        let view_from_world = Mat4::from_quat(self.rotation.normalize().inverse())
            * Mat4::from_translation(-self.position);
        let finite = clip_from_view.is_finite() && view_from_world.is_finite();
        ensure!(
            sound && finite && (0.0..1e30).contains(&self.exposure),
            "a value is out of range in {self:?}"
        );
        Ok(View { view_from_world, clip_from_view })
    }
}
