//! A camera that orbits and flies.

use egui::{Key, PointerButton};
use glam::{EulerRot, Quat, Vec3};
use jogak_render_vk::{Camera, Projection};

use crate::Input;

/// Moves a camera about the point `distance` in front of it.
///
/// Dragging orbits, the right button looks around, the middle button or Shift pans, and the wheel
/// zooms. W, A, S, D, Q and E fly, faster with Shift.
#[derive(Clone, Copy, Debug)]
pub struct CameraRig {
    /// How far ahead the point of interest is. Speeds are in proportion to it.
    pub distance: f32,
}

impl CameraRig {
    /// Returns whether the camera moved.
    pub fn steer(&mut self, camera: &mut Camera, input: &Input) -> bool {
        let before = *camera;
        let drag = input.motion / input.size.y.max(1) as f32;
        let (left, right) =
            (input.holds(PointerButton::Primary), input.holds(PointerButton::Secondary));
        if input.holds(PointerButton::Middle) || left && input.modifiers.shift {
            camera.position += camera.rotation * Vec3::new(-drag.x, drag.y, 0.0) * self.distance;
        } else if (left || right) && drag != glam::Vec2::ZERO {
            let (yaw, pitch, _) = camera.rotation.to_euler(EulerRot::YXZ);
            let turn = drag * if left { 4.0 } else { 2.0 };
            camera.rotation = Quat::from_euler(
                EulerRot::YXZ,
                yaw - turn.x,
                (pitch - turn.y).clamp(-1.55, 1.55),
                0.0,
            );
            if left {
                camera.position +=
                    (camera.rotation * Vec3::Z - before.rotation * Vec3::Z) * self.distance;
            }
        }

        let distance = (self.distance * (-0.003 * input.scroll).exp()).clamp(1e-5, 1e7);
        camera.position += camera.rotation * Vec3::Z * (distance - self.distance);
        if let Projection::Orthographic { height, .. } = &mut camera.projection {
            *height *= distance / self.distance;
        }
        self.distance = distance;

        let axis =
            |less: Key, more: Key| f32::from(input.holds(more)) - f32::from(input.holds(less));
        let heading = camera.rotation * Vec3::new(axis(Key::A, Key::D), 0.0, axis(Key::W, Key::S))
            + Vec3::Y * axis(Key::Q, Key::E);
        camera.position += heading
            * (self.distance * input.seconds * if input.modifiers.shift { 2.0 } else { 0.6 });
        *camera != before
    }
}
