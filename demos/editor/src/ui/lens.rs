//! Between the world and the screen.

use egui::{Painter, Pos2, Rect, Stroke, vec2};
use glam::{EulerRot, Quat, Vec3};
use jogak_engine::jogak_spatial::{Aabb, Ray};

/// The editor's camera. It belongs to the interface, so moving it needs no other thread.
#[derive(Clone, Copy, Debug)]
pub struct Lens {
    /// Where it is.
    pub position: Vec3,
    /// It looks down its own −Z.
    pub rotation: Quat,
    /// How far ahead the point is that it orbits.
    pub distance: f32,
    /// How much brighter than the level's own exposure it sees.
    pub stops: f32,
    /// The whole window, which the scene fills behind the panels.
    pub(super) screen: Rect,
}

impl Default for Lens {
    fn default() -> Self {
        let rotation = Quat::from_euler(EulerRot::YXZ, 0.5, -0.36, 0.0);
        let screen = Rect::from_min_size(Pos2::ZERO, vec2(1.0, 1.0));
        Self { position: rotation * Vec3::Z * 10.0, rotation, distance: 10.0, stops: 0.0, screen }
    }
}

impl Lens {
    /// The field of view from bottom to top.
    pub const FOV: f32 = 0.9;
    /// The distance of the near plane.
    pub const NEAR: f32 = 0.05;

    /// The points on the screen that a metre covers, a metre away.
    fn focal_length(&self) -> f32 {
        self.screen.height() / 2.0 / (Self::FOV / 2.0).tan()
    }

    fn local(&self, point: Vec3) -> Vec3 {
        self.rotation.inverse() * (point - self.position)
    }

    fn flatten(&self, local: Vec3) -> Pos2 {
        self.screen.center() + vec2(local.x, -local.y) * (self.focal_length() / -local.z)
    }

    /// Where a point is on the screen, unless it is behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let local = self.local(point);
        (local.z < -Self::NEAR).then(|| self.flatten(local))
    }

    /// What is seen at a place on the screen. Its direction is a metre long.
    pub(super) fn ray(&self, at: Pos2) -> Ray {
        let offset = (at - self.screen.center()) / self.focal_length();
        Ray::new(self.position, self.rotation * Vec3::new(offset.x, -offset.y, -1.0).normalize())
    }

    /// The metres that one point of the screen covers, as far away as `point`.
    pub(super) fn scale_at(&self, point: Vec3) -> f32 {
        -self.local(point).z / self.focal_length()
    }

    /// Moves, without turning, until a box fills a part of the screen.
    pub(super) fn frame(&mut self, bounds: &Aabb, part: Rect) {
        let (middle, ahead) =
            (bounds.min.midpoint(bounds.max), self.ray(part.center()).direction());
        let at = |distance| Self { position: middle - ahead * distance, distance, ..*self };
        // The corners of a box are mostly empty, so they may stand out a little.
        let room = part.scale_from_center(1.25);
        let fits = |lens: &Self| {
            let mut corners = edges(*bounds).flatten();
            corners.all(|corner| lens.project(corner).is_some_and(|it| room.contains(it)))
        };
        let nearest = bounds.min.distance(bounds.max).max(2.0);
        *self = (0..40).map(|step| at(nearest * 1.06f32.powi(step))).find(fits).unwrap_or(*self);
    }

    /// Draws the part of a line that is in front of the camera.
    pub(super) fn line(&self, painter: &Painter, ends: [Vec3; 2], stroke: Stroke) {
        let [a, b] = ends.map(|end| self.local(end));
        let cut = a.lerp(b, (-Self::NEAR - a.z) / (b.z - a.z));
        if a.z.min(b.z) < -Self::NEAR {
            let ends = [a, b].map(|end| self.flatten(if end.z < -Self::NEAR { end } else { cut }));
            if ends.iter().all(|end| end.is_finite()) {
                painter.line_segment(ends, stroke);
            }
        }
    }
}

/// The sides of a circle a metre in radius, around an axis.
pub(super) fn circle(axis: Vec3) -> impl Iterator<Item = [Vec3; 2]> {
    const SIDES: u8 = 48;
    let (x, y) = axis.any_orthonormal_pair();
    let corner = move |index: u8| {
        let (sin, cos) = (std::f32::consts::TAU * f32::from(index) / f32::from(SIDES)).sin_cos();
        x * cos + y * sin
    };
    (0..SIDES).map(move |index| [corner(index), corner(index + 1)])
}

/// The twelve edges of a box.
pub(super) fn edges(Aabb { min, max }: Aabb) -> impl Iterator<Item = [Vec3; 2]> {
    let corner =
        move |bits: u8| Vec3::select([1, 2, 4].map(|bit| bits & bit != 0).into(), max, min);
    let from = move |bits: u8| {
        [1, 2, 4]
            .into_iter()
            .filter(move |bit| bits & bit == 0)
            .map(move |bit| [corner(bits), corner(bits | bit)])
    };
    (0..8).flat_map(from)
}
