//! Scenes for occlusion culling.

use fastrand::Rng;
use glam::camera::rh::{proj::directx, view::look_to_mat4};
use glam::{Affine3A, Mat4, Quat, Vec2, Vec3, vec3};
use jogak_spatial::{Aabb, Rect};

use crate::world::unit_cube;

/// The distance of every camera's near plane.
pub const NEAR: f32 = 0.1;
/// The shape that the transforms here apply to.
pub const CUBE: Aabb = Aabb::new(Vec3::NEG_ONE, Vec3::ONE);

/// A camera with reversed depth.
pub fn camera(eye: Vec3, forward: Vec3) -> Mat4 {
    directx::perspective_infinite_reverse(1.0, 2.0, NEAR)
        * look_to_mat4(eye, forward.normalize(), Vec3::Y)
}

/// 1,000 turned boxes (12,000 triangles), all in view from the origin along −Z, nearest first.
pub fn boxes() -> Vec<Affine3A> {
    let rng = &mut Rng::with_seed(1);
    let place = |index: u16| {
        let distance = 20.0 + f32::from(index) * 0.18;
        let position = ((unit_cube(rng) - 0.5) * vec3(2.0, 1.0, 0.0) - Vec3::Z) * distance;
        let turn = Quat::from_scaled_axis(unit_cube(rng) * 6.0 - 3.0);
        Affine3A::from_scale_rotation_translation(unit_cube(rng) * 4.0 + 1.0, turn, position)
    };
    (0..1000).map(place).collect()
}

/// Rolling hills of 12,000 triangles times the square of `detail`, in view of the same camera:
/// positions and indices.
pub fn hills(detail: u32) -> (Vec<Vec3>, Vec<u32>) {
    let (columns, rows) = (100 * detail, 60 * detail);
    let stride = columns + 1;
    let point = |index: u32| {
        let [x, y] = [index % stride, index / stride].map(|at| at as f32 / detail as f32);
        let (x, distance) = (x / 50.0 - 1.0, 20.0 + y * 3.0);
        let height = (x * distance * 0.08).sin() * (distance * 0.07).cos() * 8.0;
        vec3(x * distance * 1.1, height - 20.0 + distance * 0.15, -distance)
    };
    let corners = (0..rows).flat_map(|row| (0..columns).map(move |column| row * stride + column));
    let indices =
        corners.flat_map(|at| [0, 1, stride + 1, 0, stride + 1, stride].map(|to| at + to));
    ((0..stride * (rows + 1)).map(point).collect(), indices.collect())
}

/// 100,000 rectangles up to a tenth of the picture wide and high, each with a depth.
pub fn rects() -> Vec<(Rect, f32)> {
    let rng = &mut Rng::with_seed(2);
    let rect = |_| {
        let center = (unit_cube(rng).truncate() - 0.5) * 1.8;
        let half_size = Vec2::new(rng.f32(), rng.f32()) * 0.1;
        (Rect::from_center(center, half_size), NEAR / (10.0 + rng.f32() * 290.0))
    };
    (0..100_000).map(rect).collect()
}

/// 16×16 rooms of 6×6×3 m on 4 floors, with doorways in line.
pub struct Rooms {
    /// A slab and four pieces of wall for each room.
    pub walls: Vec<Aabb>,
    /// Fifteen for each room.
    pub props: Vec<Aabb>,
    /// The reach of one lamp in each room.
    pub lights: Vec<Aabb>,
}

impl Default for Rooms {
    fn default() -> Self {
        let rng = &mut Rng::with_seed(3);
        let mut rooms = Self { walls: Vec::new(), props: Vec::new(), lights: Vec::new() };
        for room in 0..1024 {
            let corner = vec3(
                (room % 16) as f32 * 6.0,
                (room / 256) as f32 * 3.0,
                (room / 16 % 16) as f32 * 6.0,
            );
            let mut wall =
                |min: Vec3, max: Vec3| rooms.walls.push(Aabb::new(corner + min, corner + max));
            wall(vec3(0.0, -0.2, 0.0), vec3(6.0, 0.0, 6.0));
            for (start, end) in [(0.0, 2.2), (3.8, 6.0)] {
                wall(vec3(start, 0.0, -0.1), vec3(end, 2.8, 0.1));
                wall(vec3(-0.1, 0.0, start), vec3(0.1, 2.8, end));
            }
            let prop = |_| corner + vec3(0.5, 0.3, 0.5) + unit_cube(rng) * vec3(5.0, 1.0, 5.0);
            rooms.props.extend((0..15).map(prop).map(|at| Aabb::from_center(at, Vec3::splat(0.3))));
            rooms.lights.push(Aabb::from_center(corner + vec3(3.0, 2.4, 3.0), Vec3::splat(6.0)));
        }
        rooms
    }
}

impl Rooms {
    /// A camera that looks down a row of doorways on the second floor.
    pub fn camera() -> Mat4 {
        camera(vec3(45.2, 4.6, 3.0), vec3(0.05, 0.0, 1.0))
    }
}
