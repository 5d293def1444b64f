//! Occlusion culling against ray casting.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::camera::rh::proj::{directx, vulkan};
use glam::camera::rh::view::look_to_mat4;
use glam::{Affine3A, DMat4, DVec2, DVec3, Mat4, Quat, UVec2, Vec2, Vec3, vec3};

use super::on_every_simd_path;
use crate::*;

const CUBE: Aabb = Aabb::new(Vec3::NEG_ONE, Vec3::ONE);
const NEAR: f32 = 0.1;

type Triangles = Vec<[Vec3; 3]>;

fn mesh(triangles: &Triangles, sides: Sides) -> OccluderMesh {
    let indices: Vec<_> = (0..triangles.len() as u32 * 3).collect();
    OccluderMesh::new(triangles.as_flattened(), &indices, sides).unwrap()
}

/// A sheet of `columns` by `rows` quads, anticlockwise in `point`'s arguments, which run from 0 to 1.
fn sheet(columns: u32, rows: u32, point: impl Fn(f32, f32) -> Vec3) -> Triangles {
    let at = |x: u32, y: u32| point(x as f32 / columns as f32, y as f32 / rows as f32);
    let quad = |x, y| {
        [[at(x, y), at(x + 1, y), at(x + 1, y + 1)], [at(x, y), at(x + 1, y + 1), at(x, y + 1)]]
    };
    (0..columns * rows).flat_map(|index| quad(index % columns, index / columns)).collect()
}

fn square(cells: u32) -> Triangles {
    sheet(cells, cells, |x, y| vec3(x * 2.0 - 1.0, y * 2.0 - 1.0, 0.0))
}

fn cube() -> Triangles {
    let mut triangles = Vec::new();
    for (axis, sign) in (0..6).map(|face| (face % 3, if face < 3 { 1.0 } else { -1.0 })) {
        let [u, v, out] = [1, 2, 0].map(|offset| Vec3::AXES[(axis + offset) % 3]);
        triangles
            .extend(sheet(1, 1, |x, y| (u * (x * 2.0 - 1.0) + out) * sign + v * (y * 2.0 - 1.0)));
    }
    triangles
}

/// Convex and not, closed and open, flat, with a hole, inside out, and in two pieces.
fn shapes() -> Vec<Triangles> {
    let around = |turns: f32| Vec2::from_angle(turns.fract() * TAU);
    let ball = |columns, rows| {
        sheet(columns, rows, |x, y| {
            (around(x) * (y * (1.0 - y) * 4.0).sqrt()).extend(y * 2.0 - 1.0)
        })
    };
    let mut frame = square(3);
    frame.drain(8..10);
    let moved = |by: Vec3| cube().into_iter().map(move |corners| corners.map(|v| v * 0.5 + by));
    vec![
        cube(),
        cube(),
        square(1),
        frame,
        ball(5, 2),
        ball(9, 6),
        cube()[..6].to_vec(),
        cube().into_iter().map(|[a, b, c]| [a, c, b]).collect(),
        moved(Vec3::ZERO).chain(moved(Vec3::X)).collect(),
        sheet(6, 6, |x, y| {
            vec3(x * 2.0 - 1.0, y * 2.0 - 1.0, (x * 9.0).sin() * (y * 7.0).cos() * 0.4)
        }),
        // Triangles of a few pixels, in folds that overlap on the screen.
        sheet(24, 24, |x, y| {
            vec3(x * 2.0 - 1.0, y * 2.0 - 1.0, (x * 14.0).sin() * (y * 5.0).cos() * 0.3)
        }),
        sheet(8, 5, |x, y| (around(x) * (1.0 + around(y).x * 0.4)).extend(around(y).y * 0.4)),
    ]
}

fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + rng.f32() * (high - low)
}

fn vector(rng: &mut Rng, low: f32, high: f32) -> Vec3 {
    vec3(between(rng, low, high), between(rng, low, high), between(rng, low, high))
}

fn projection(kind: u64) -> (Mat4, DepthOrder) {
    match kind % 6 {
        0 => (vulkan::perspective_infinite_reverse(1.2, 1.8, NEAR), DepthOrder::Reversed),
        1 => (directx::perspective_infinite_reverse(0.7, 1.8, 1.0), DepthOrder::Reversed),
        2 => (directx::perspective(1.2, 1.8, 40.0, NEAR), DepthOrder::Reversed),
        3 => (vulkan::perspective(1.5, 1.8, 0.5, 40.0), DepthOrder::Forward),
        4 => (vulkan::orthographic(-9.0, 9.0, -5.0, 5.0, 40.0, NEAR), DepthOrder::Reversed),
        _ => (directx::orthographic(-9.0, 9.0, -5.0, 5.0, -1.0, 40.0), DepthOrder::Forward),
    }
}

/// Casts rays in double precision at the triangles that a GPU would draw.
struct Oracle {
    matrix: DMat4,
    inverse: DMat4,
    order: DepthOrder,
    triangles: Vec<([DVec3; 3], Sides)>,
}

impl Oracle {
    fn new(matrix: Mat4, order: DepthOrder) -> Self {
        let matrix = matrix.as_dmat4();
        Self { matrix, inverse: matrix.inverse(), order, triangles: Vec::new() }
    }

    fn add(&mut self, triangles: &Triangles, sides: Sides, transform: &Affine3A) {
        let mirrored = transform.matrix3.determinant() < 0.0;
        self.triangles.extend(triangles.iter().map(|corners| {
            let [a, b, c] = corners.map(|v| transform.as_daffine3().transform_point3(v.as_dvec3()));
            (if mirrored { [a, c, b] } else { [a, b, c] }, sides)
        }));
    }

    /// Whether nothing lies between the near plane and a point, which must be in the frustum.
    fn sees(&self, point: DVec3) -> bool {
        let clip = self.matrix * point.extend(1.0);
        if clip.x.abs().max(clip.y.abs()) >= clip.w || !(0.0..clip.w).contains(&clip.z) {
            return false;
        }
        let near = if self.order == DepthOrder::Reversed { 1.0 } else { 0.0 };
        let origin = self.unproject(DVec2::new(clip.x, clip.y) / clip.w, near);
        let direction = point - origin;
        !self.triangles.iter().any(|&([a, b, c], sides)| {
            let (normal, offset) = ((b - a).cross(c - a), origin - a);
            let (facing, twist) = (-direction.dot(normal), offset.cross(direction));
            let (u, v) = ((c - a).dot(twist) / facing, -(b - a).dot(twist) / facing);
            let inside = u >= -1e-9 && v >= -1e-9 && u + v <= 1.0 + 1e-9;
            let distance = offset.dot(normal) / facing;
            inside && (0.0..1.0).contains(&distance) && (facing > 0.0 || sides == Sides::Both)
        })
    }

    fn unproject(&self, position: DVec2, depth: f64) -> DVec3 {
        let point = self.inverse * position.extend(depth).extend(1.0);
        point.truncate() / point.w
    }

    fn sees_any_of(&self, bounds: &Aabb, rng: &mut Rng) -> bool {
        // Clamping puts many of the samples on faces, edges and corners.
        (0..40).any(|_| {
            let share = vector(rng, -1.0, 2.0).clamp(Vec3::ZERO, Vec3::ONE).as_dvec3();
            self.sees(bounds.min.as_dvec3() * (1.0 - share) + bounds.max.as_dvec3() * share)
        })
    }
}

#[test]
fn random_scenes_hide_nothing_that_a_ray_reaches() {
    let scenes = std::env::var("PROPTEST_CASES").map_or(48, |cases| cases.parse().unwrap());
    let shapes = shapes();
    let (mut unseen, mut culled) = (0, 0);
    for seed in 0..scenes {
        let rng = &mut Rng::with_seed(seed);
        // Some scenes are far from the origin, and in some everything lines up with the camera.
        let center = if seed % 5 == 0 { vec3(3000.0, -200.0, 900.0) } else { Vec3::ZERO };
        let aligned = seed % 7 < 2;
        let snap = |v: Vec3| if aligned { v.round() } else { v };
        let forward = if aligned { Vec3::NEG_Z } else { vector(rng, -1.0, 1.0).normalize() };
        let (projection, order) = projection(seed);
        let matrix = projection * look_to_mat4(center, forward, Vec3::Y);
        let (mut oracle, mut scene) = (Oracle::new(matrix, order), SceneIndex::new());
        for _ in 0..rng.usize(1..14) {
            let (shape, sides) =
                (&shapes[rng.usize(..shapes.len())], [Sides::Front, Sides::Both][rng.usize(..2)]);
            let stretch = if rng.u8(..12) == 0 { vec3(300.0, 1.0, 300.0) } else { Vec3::ONE };
            let scale = snap(vector(rng, 0.6, 4.0)) * vector(rng, -1.0, 3.0).signum() * stretch;
            let turn = if aligned {
                Quat::IDENTITY
            } else {
                Quat::from_scaled_axis(vector(rng, -3.0, 3.0))
            };
            let position =
                center + snap(forward * between(rng, 0.0, 12.0) + vector(rng, -5.0, 5.0));
            let transform = Affine3A::from_scale_rotation_translation(scale, turn, position);
            oracle.add(shape, sides, &transform);
            scene
                .insert_occluder(Occluder { mesh: mesh(shape, sides), transform }, Layers::ALL)
                .unwrap();
        }
        let mut boxes = Vec::new();
        for index in 0..150 {
            let position = center + forward * between(rng, 0.0, 25.0) + vector(rng, -7.0, 7.0);
            let bounds = Aabb::from_center(position, vector(rng, 0.0, 1.0).powf(3.0));
            let mobility = [Mobility::Static, Mobility::Dynamic][index % 2];
            scene.insert(ObjectDesc { bounds, mobility, ..Default::default() }, index).unwrap();
            boxes.push((bounds, oracle.sees_any_of(&bounds, rng)));
        }

        let mut buffer = OcclusionBuffer::new([64, 250, 640][rng.usize(..3)], rng.u32(30..200));
        on_every_simd_path(|| {
            buffer.begin(matrix, order).unwrap();
            buffer.draw_all(scene.occluders());
            let mut found = vec![false; boxes.len()];
            scene.all().query(&buffer, |_, &index| found[index] = true);
            let mut tested = Vec::new();
            buffer.test_boxes(
                &boxes.iter().map(|(bounds, _)| *bounds).collect::<Vec<_>>(),
                &mut tested,
            );
            assert_eq!(tested, found, "scene {seed}");
            check_rects(&buffer, order, rng);
            for (&(bounds, seen), found) in boxes.iter().zip(found) {
                assert!(found || !seen, "scene {seed} hides {bounds:?}");
                assert_eq!(found, buffer.is_visible(&bounds), "scene {seed}, {bounds:?}");
                unseen += usize::from(!seen && buffer.frustum().intersects(&bounds));
                culled += usize::from(!found && buffer.frustum().intersects(&bounds));
            }
            check_pixels(&buffer, &oracle, rng, seed);
        });
    }
    assert!(unseen > 1000 && culled * 10 > unseen * 8, "culled only {culled} of {unseen}");
}

/// Checks the test of rectangles, hierarchy and all, against a loop over their pixels.
fn check_rects(buffer: &OcclusionBuffer, order: DepthOrder, rng: &mut Rng) {
    let (size, mut rects, mut expected) = (buffer.size(), Vec::new(), Vec::new());
    let flip = |depth: f32| if order == DepthOrder::Reversed { depth } else { 1.0 - depth };
    for _ in 0..20 {
        let first = UVec2::new(rng.u32(..size.x), rng.u32(..size.y));
        let last = (first + UVec2::new(rng.u32(..160), rng.u32(..80))).min(size - 1);
        let pixels =
            (first.x..=last.x).flat_map(|x| (first.y..=last.y).map(move |y| UVec2::new(x, y)));
        let farthest =
            pixels.map(|pixel| flip(buffer.depth_at(pixel).unwrap())).fold(1.0, f32::min);
        let [min, max] =
            [first, last].map(|pixel| (pixel.as_vec2() + 0.5) / size.as_vec2() * 2.0 - 1.0);
        rects.push((Rect::new(min, max), flip(farthest)));
        expected.push(true);
        if farthest > 0.01 {
            rects.push((Rect::new(min, max), flip(farthest * 0.999)));
            expected.push(false);
        }
    }
    let mut visible: Vec<_> =
        rects.iter().map(|(rect, depth)| buffer.is_rect_visible(rect, *depth)).collect();
    assert_eq!(visible, expected);
    buffer.test_rects(&rects, &mut visible);
    assert_eq!(visible, expected);
}

/// Checks that no ray gets past the depth that a pixel claims, above all at the corners of the
/// pixels where that depth jumps.
fn check_pixels(buffer: &OcclusionBuffer, oracle: &Oracle, rng: &mut Rng, seed: u64) {
    let size = buffer.size();
    let nearness = |pixel: UVec2| {
        let depth = buffer.depth_at(pixel.min(size - 1)).unwrap();
        f64::from(if oracle.order == DepthOrder::Reversed { depth } else { 1.0 - depth })
    };
    let pixels = (0..3000).map(|_| UVec2::new(rng.u32(..size.x), rng.u32(..size.y)));
    let pixels = pixels.enumerate().filter(|&(index, pixel)| {
        let least = nearness(pixel + 1).min(nearness(pixel.saturating_sub(UVec2::ONE)));
        nearness(pixel) > 1e-3 && (index < 40 || least < nearness(pixel) * 0.8)
    });
    for (_, pixel) in pixels.take(100) {
        let behind = nearness(pixel) * (1.0 - 5e-5) - 5e-7;
        let depth = if oracle.order == DepthOrder::Reversed { behind } else { 1.0 - behind };
        for corner in [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE] {
            let position = (pixel.as_dvec2() + corner) / size.as_dvec2() * 2.0 - 1.0;
            assert!(!oracle.sees(oracle.unproject(position, depth)), "scene {seed}, pixel {pixel}");
        }
    }
}

/// A buffer for a camera at the origin that looks along −Z.
fn facing_forward() -> OcclusionBuffer {
    let mut buffer = OcclusionBuffer::default();
    buffer.begin(projection(0).0, DepthOrder::Reversed).unwrap();
    buffer
}

fn placed(half_size: Vec3, center: Vec3) -> Affine3A {
    Affine3A::from_translation(center) * Affine3A::from_scale(half_size)
}

/// Its name, and a wall from −1 to 1 whose front is at z = 0.
fn walls() -> [(&'static str, OccluderMesh); 3] {
    let solid =
        OccluderMesh::cuboid(Aabb::new(vec3(-1.0, -1.0, -1e-3), vec3(1.0, 1.0, 0.0))).unwrap();
    let bent =
        sheet(5, 5, |x, y| vec3(x * 2.0 - 1.0, y * 2.0 - 1.0, (x - 0.5).abs().powi(3) * -1e-3));
    [
        ("box", solid),
        ("quad", mesh(&square(1), Sides::Front)),
        ("surface", mesh(&bent, Sides::Front)),
    ]
}

#[test]
fn a_gap_of_a_pixel_or_far_less_stays_open() {
    // At this distance a pixel is 48 mm wide.
    let cases =
        [0.048, 0.005, 0.0005].into_iter().flat_map(|gap| (0..24).map(move |step| (gap, step)));
    on_every_simd_path(|| {
        for ((gap, step), (name, wall)) in
            cases.clone().flat_map(|case| walls().map(|wall| (case, wall)))
        {
            let roll = Affine3A::from_rotation_z((step / 8) as f32 * TAU / 8.0);
            let middle = step as f32 * 0.007;
            let mut buffer = facing_forward();
            for side in [-1.0, 1.0] {
                let center = vec3(middle + side * (20.0 + gap / 2.0), 0.0, -10.0);
                buffer.draw(&wall, &(roll * placed(vec3(20.0, 20.0, 1.0), center)));
            }
            let behind = |x: f32| {
                Aabb::from_center(roll.transform_point3(vec3(x * 2.0, 0.0, -20.0)), Vec3::ZERO)
            };
            assert!(buffer.is_visible(&behind(middle)), "{name}, gap {gap}, step {step}");
            assert!(!buffer.is_visible(&behind(middle + 0.2)), "{name}, gap {gap}, step {step}");
        }
    });
}

#[test]
fn a_mesh_has_no_seams_and_hides_neither_itself_nor_a_poster() {
    on_every_simd_path(|| {
        for (name, wall) in walls() {
            let mut buffer = facing_forward();
            let occluder =
                Occluder { mesh: wall, transform: placed(vec3(30.0, 30.0, 1.0), Vec3::Z * -10.0) };
            buffer.draw(&occluder.mesh, &occluder.transform);
            let sheet = |z: f32, half: f32| Aabb::from_center(Vec3::Z * z, vec3(half, half, 0.0));
            assert!(!buffer.is_visible(&sheet(-10.01, 50.0)), "{name}");
            assert!(buffer.is_visible(&sheet(-10.0, 0.1)), "{name}");
            assert!(buffer.is_visible(&occluder.bounds()), "{name}");
            let picture = Rect::new(Vec2::NEG_ONE, Vec2::ONE);
            assert!(buffer.is_rect_visible(&picture, NEAR / 10.0), "{name}");
            assert!(!buffer.is_rect_visible(&picture, NEAR / 10.01), "{name}");
        }
    });
}

#[test]
fn what_the_near_plane_cuts_away_hides_nothing() {
    let far_away = |x: f32| Aabb::from_center(vec3(x, 0.0, -20.0), Vec3::splat(0.1));
    on_every_simd_path(|| {
        for (name, wall) in walls() {
            let mut buffer = facing_forward();
            buffer.draw(&wall, &placed(Vec3::ONE, Vec3::Z * -0.09));
            assert!(buffer.is_visible(&far_away(0.0)), "{name}");
            // Turned, its left half is before the near plane and its right half beyond.
            buffer.draw(
                &wall,
                &(Affine3A::from_translation(Vec3::Z * -NEAR) * Affine3A::from_rotation_y(0.5)),
            );
            assert!(buffer.is_visible(&far_away(-3.0)), "{name}");
            assert!(!buffer.is_visible(&far_away(3.0)), "{name}");
            let through_the_near_plane = Aabb::new(vec3(0.02, 0.0, -30.0), vec3(0.03, 0.01, 5.0));
            assert!(buffer.is_visible(&through_the_near_plane), "{name}");
        }
    });
}

#[test]
fn only_a_double_sided_mesh_hides_from_behind_or_inside() {
    let target = Aabb::from_center(Vec3::Z * -20.0, Vec3::ONE);
    let from_behind =
        Affine3A::from_rotation_y(TAU / 2.0) * placed(Vec3::splat(5.0), Vec3::Z * 4.0);
    let mirrored = placed(vec3(-5.0, 5.0, 5.0), Vec3::Z * -4.0);
    for (shape, transform, front_hides) in
        [(square(1), from_behind, false), (cube(), mirrored, false), (square(1), mirrored, true)]
    {
        for sides in [Sides::Front, Sides::Both] {
            let mut buffer = facing_forward();
            buffer.draw(&mesh(&shape, sides), &transform);
            assert_eq!(!buffer.is_visible(&target), front_hides || sides == Sides::Both);
        }
    }
}

#[test]
fn hidden_occluders_are_skipped_and_edits_take_effect() {
    let (mut scene, mesh) = (SceneIndex::<()>::new(), OccluderMesh::cuboid(CUBE).unwrap());
    let wall = |step: i32| placed(vec3(900.0, 900.0, 0.1), Vec3::Z * -(step as f32));
    let mut add = |step| {
        scene.insert_occluder(Occluder { mesh: mesh.clone(), transform: wall(step) }, Layers(1))
    };
    let nearest = (1..200).rev().map(|step| add(step).unwrap()).collect::<Vec<_>>()[198];
    let hides_target = |scene: &SceneIndex<()>| {
        let mut buffer = facing_forward();
        assert_eq!(buffer.draw_all(scene.occluders().layers(Layers(1))), 1);
        !buffer.is_visible(&Aabb::from_center(Vec3::Z * -1.5, Vec3::splat(0.1)))
    };
    assert!(hides_target(&scene));
    scene.set_occluder_layers(nearest, Layers(2)).unwrap();
    assert!(!hides_target(&scene));
    scene.set_occluder_layers(nearest, Layers(1)).unwrap();
    assert_eq!(scene.set_occluder_transform(nearest, Affine3A::NAN), Err(Error::NotFinite));
    assert!(scene.maintain() && hides_target(&scene));
    scene.set_occluder_transform(nearest, wall(-5)).unwrap();
    assert!(!hides_target(&scene));
    assert_eq!(scene.remove_occluder(nearest).unwrap().transform, wall(-5));
    assert_eq!(scene.set_occluder_transform(nearest, wall(1)), Err(Error::StaleHandle));
    scene.check_invariants().unwrap();
}

#[test]
fn bad_input_is_refused_and_hides_nothing() {
    let new = |positions: &[Vec3], indices: &[u32]| {
        OccluderMesh::new(positions, indices, Sides::Front).err()
    };
    assert_eq!(new(&Vec3::AXES, &[0, 1]), Some(Error::IncompleteTriangle { indices: 2 }));
    assert_eq!(new(&Vec3::AXES, &[0, 1, 3]), Some(Error::Index { index: 3, vertices: 3 }));
    assert_eq!(new(&[Vec3::X, Vec3::Y, Vec3::NAN], &[0, 1, 2]), Some(Error::NotFinite));
    assert_eq!(OccluderMesh::cuboid(Aabb::new(Vec3::ONE, Vec3::ZERO)).err(), Some(Error::Inverted));

    let target = Aabb::from_center(Vec3::Z * -20.0, Vec3::ONE);
    let (cube, wall) =
        (OccluderMesh::cuboid(CUBE).unwrap(), placed(vec3(9.0, 9.0, 1.0), Vec3::Z * -5.0));
    let mut buffer = facing_forward();
    let line = mesh(&vec![[Vec3::NEG_X, Vec3::ZERO, Vec3::X], [Vec3::ZERO; 3]], Sides::Both);
    buffer.draw(&line, &wall);
    buffer.draw(&mesh(&Vec::new(), Sides::Both), &wall);
    for transform in [Affine3A::NAN, Affine3A::ZERO, placed(Vec3::splat(3e38), Vec3::Z * -3e38)] {
        buffer.draw(&cube, &transform);
    }
    assert!(buffer.is_visible(&target));
    buffer.draw(&cube, &wall);
    assert!(!buffer.is_visible(&target));
    assert!(buffer.is_visible(&Aabb::new(Vec3::MIN, Vec3::MAX)));

    for (matrix, order, error) in [
        (Mat4::NAN, DepthOrder::Reversed, Error::NotFinite),
        (Mat4::ZERO, DepthOrder::Reversed, Error::SingularCamera),
        (projection(0).0, DepthOrder::Forward, Error::WrongDepthOrder),
        (projection(3).0, DepthOrder::Reversed, Error::WrongDepthOrder),
    ] {
        assert_eq!(buffer.begin(matrix, order), Err(error));
        buffer.draw(&cube, &wall);
        assert!(buffer.is_visible(&target));
    }
    assert_eq!(OcclusionBuffer::new(0, u32::MAX).size(), UVec2::new(32, 2048));
}

#[test]
fn a_fine_floor_through_the_near_plane_hides_only_what_is_under_it() {
    // It has a hole, and reaches behind the camera and past both sides of the picture.
    let mut floor =
        sheet(60, 60, |x, y| vec3(x * 30.0 - 15.0, (x * 40.0).sin() * 0.02, 3.0 - y * 30.0));
    floor.retain(|corners| corners[0].distance(Vec3::Z * -4.0) > 0.9);
    let (floor, place) = (mesh(&floor, Sides::Front), Affine3A::from_translation(Vec3::Y * -0.5));
    on_every_simd_path(|| {
        for roll in (0..12).map(|step| Affine3A::from_rotation_z(step as f32 * 0.55)) {
            let mut buffer = facing_forward();
            buffer.draw(&floor, &(roll * place));
            let sees =
                |at| buffer.is_visible(&Aabb::from_center(roll.transform_point3(at), Vec3::ZERO));
            for (x, z) in [(-0.3, -1.5), (0.4, -2.0), (3.0, -6.0), (-4.0, -8.0)] {
                assert!(sees(vec3(x, -0.45, z)) && !sees(10.0 * vec3(x, -0.5, z)), "{x}, {z}");
            }
            assert!(sees(vec3(0.0, -1.0, -8.0)) && sees(vec3(0.0, 0.5, -90.0)));
        }
    });
}
