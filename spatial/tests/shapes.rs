//! Each shape's test against geometry worked out another way.

use std::f32::consts::PI;

use fastrand::Rng;
use jogak_spatial::glam::camera::rh::proj::{directx, vulkan};
use jogak_spatial::glam::camera::rh::view::look_at_mat4;
use jogak_spatial::glam::{Affine2, Affine3A, Quat, Vec2, Vec3, Vec3Swizzles, vec3};
use jogak_spatial::{Aabb, Circle, Cone, Frustum, Obb, OrientedRect, Ray, Rect, Sector, Sphere};

fn vector(rng: &mut Rng, reach: f32) -> Vec3 {
    (vec3(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * reach
}

fn cases() -> impl Iterator<Item = (Rng, Aabb)> {
    (0..3000).map(Rng::with_seed).map(|mut rng| {
        let bounds = Aabb::from_center(vector(&mut rng, 3.0), vector(&mut rng, 2.0).abs());
        (rng, bounds)
    })
}

fn flat(bounds: Aabb) -> Rect {
    Rect::new(bounds.min.xy(), bounds.max.xy())
}

fn corners(bounds: Aabb) -> [Vec3; 8] {
    let corner = |bits: usize| {
        Vec3::from([0, 1, 2].map(|axis| [bounds.min, bounds.max][bits >> axis & 1][axis]))
    };
    std::array::from_fn(corner)
}

/// The distance between two boxes, by projecting a point on each in turn.
fn gap(bounds: Aabb, other: Aabb, transform: Affine3A) -> f32 {
    let (inverse, mut point, mut distance) = (transform.inverse(), bounds.center(), 0.0);
    for _ in 0..300 {
        let there =
            transform.transform_point3(inverse.transform_point3(point).clamp(other.min, other.max));
        point = there.clamp(bounds.min, bounds.max);
        distance = point.distance(there);
    }
    distance
}

#[test]
fn oriented_boxes_are_exact() {
    let mut hits = 0;
    for (mut rng, bounds) in cases().take(600) {
        let (center, half, angle) =
            (vector(&mut rng, 1.0), vector(&mut rng, 3.0).abs(), rng.f32() * 7.0);
        let turn = Quat::from_scaled_axis(vector(&mut rng, 3.0));
        let local = Aabb::from_center(Vec3::ZERO, half);
        let distance = gap(bounds, local, Affine3A::from_rotation_translation(turn, center));
        let hit = Obb::new(center, half, turn).intersects(&bounds);
        assert!(if hit { distance < 0.03 } else { distance > 1e-5 }, "{hit} at {distance}");
        hits += usize::from(hit);

        let tall = Aabb::new(bounds.min.with_z(-9.0), bounds.max.with_z(9.0));
        let distance = gap(
            tall,
            local,
            Affine3A::from_rotation_translation(Quat::from_rotation_z(angle), center),
        );
        let hit = OrientedRect::new(center.xy(), half.xy(), angle).intersects(&flat(bounds));
        assert!(if hit { distance < 0.03 } else { distance > 1e-5 }, "{hit} at {distance}");
    }
    assert!((150..450).contains(&hits), "{hits}");
}

#[test]
fn spheres_and_circles_are_exact() {
    for (mut rng, bounds) in cases() {
        let (center, radius) = (vector(&mut rng, 3.0), rng.f32() * 4.0);
        let offset = center.clamp(bounds.min, bounds.max) - center;
        assert_eq!(Sphere::new(center, radius).intersects(&bounds), offset.length() <= radius);
        assert_eq!(
            Circle::new(center.xy(), radius).intersects(&flat(bounds)),
            offset.xy().length() <= radius
        );
    }
}

#[test]
fn cones_miss_no_point_inside_and_take_few_outside() {
    for (mut rng, _) in cases() {
        let (apex, axis, angle) = (vector(&mut rng, 1.0), vector(&mut rng, 2.0), rng.f32() * PI);
        let (cone, sector) =
            (Cone::new(apex, axis, angle, 3.0), Sector::new(apex.xy(), axis.xy(), angle, 3.0));
        for offset in (0..20).map(|_| vector(&mut rng, 3.0)) {
            let point = Aabb::new(apex + offset, apex + offset);
            // An octagon's corners are 1 / cos(22.5°) as far out as its sides.
            let widest = if angle < PI / 2.0 { (angle.tan() * 1.083).atan() } else { PI };
            for (hit, distance, off_axis) in [
                (cone.intersects(&point), offset.length(), offset.angle_between(axis)),
                (
                    sector.intersects(&flat(point)),
                    offset.xy().length(),
                    offset.xy().angle_to(axis.xy()).abs(),
                ),
            ] {
                let (inside, near) = (
                    distance < 2.999 && off_axis < angle - 1e-3,
                    distance < 3.001 && off_axis < widest + 1e-3,
                );
                assert!(
                    if hit { near } else { !inside },
                    "{hit}: {off_axis} of {angle} at {distance}"
                );
            }
        }
    }
}

#[test]
fn a_frustum_drops_the_boxes_that_one_clip_plane_does() {
    let view = look_at_mat4(vec3(1.0, 2.0, 3.0), Vec3::ZERO, Vec3::Y);
    for projection in [
        directx::perspective(0.6, 1.5, 2.0, 5.0),
        directx::perspective(0.6, 1.5, 5.0, 2.0),
        vulkan::perspective_infinite(0.6, 1.5, 2.0),
        vulkan::perspective_infinite_reverse(0.6, 1.5, 2.0),
        vulkan::orthographic(-1.0, 2.0, -1.0, 1.0, 2.0, 5.0),
        directx::orthographic(-1.0, 2.0, -1.0, 1.0, 5.0, -2.0),
    ] {
        let frustum = Frustum::from_view_projection(projection * view);
        for (_, bounds) in cases() {
            let clip = corners(bounds).map(|corner| projection * view * corner.extend(1.0));
            let inside = clip.map(|c| [c.w + c.x, c.w - c.x, c.w + c.y, c.w - c.y, c.z, c.w - c.z]);
            let dropped = (0..6).any(|plane| inside.iter().all(|corner| corner[plane] < 0.0));
            assert_eq!(frustum.intersects(&bounds), !dropped);
        }
    }
}

#[test]
fn a_ray_enters_where_stepping_along_it_does() {
    for (mut rng, bounds) in cases().take(600) {
        let origin = vector(&mut rng, 4.0);
        let ray = Ray::new(origin, (bounds.center() + vector(&mut rng, 2.0) - origin).normalize());
        let first_inside =
            (0..1500).map(|step| step as f32 * 0.01).find(|&t| bounds.distance(ray.at(t)) == 0.0);
        match (ray.entry(&bounds), first_inside) {
            (Some(entry), Some(inside)) => assert!((inside - entry - 0.005).abs() < 0.0051),
            (Some(entry), None) => assert!(bounds.distance(ray.at(entry)) < 1e-5),
            (None, inside) => assert_eq!(inside, None),
        }
    }
}

#[test]
fn a_ray_aimed_at_a_corner_hits() {
    for (mut rng, bounds) in cases() {
        let origin = vector(&mut rng, 50.0);
        assert!(
            corners(bounds)
                .iter()
                .all(|&corner| Ray::new(origin, corner - origin).intersects(&bounds))
        );
    }
}

#[test]
fn a_transformed_box_is_the_box_around_its_corners() {
    for (mut rng, bounds) in cases() {
        let (scale, angle, shift) = (vector(&mut rng, 2.0), rng.f32() * 7.0, vector(&mut rng, 5.0));
        let transform =
            Affine3A::from_scale_rotation_translation(scale, Quat::from_scaled_axis(shift), shift);
        let expected =
            Aabb::from_points(corners(bounds).map(|corner| transform.transform_point3(corner)));
        let found = bounds.transformed(&transform);
        assert!(
            found.expanded(1e-4).contains(&expected) && expected.expanded(1e-4).contains(&found)
        );

        let transform = Affine2::from_scale_angle_translation(scale.xy(), angle, Vec2::ONE);
        let expected = Rect::from_points(
            corners(bounds).map(|corner| transform.transform_point2(corner.xy())),
        );
        let found = flat(bounds).transformed(&transform);
        assert!(
            found.expanded(1e-4).contains(&expected) && expected.expanded(1e-4).contains(&found)
        );
    }
}
