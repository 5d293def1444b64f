//! The engine's G-buffer: a ball on a polished floor, ray traced so that the example needs no shaders.

use jogak_render_vk::View;
use jogak_render_vk::glam::{UVec2, Vec2, Vec3, Vec4};

const BALL: Vec3 = Vec3::new(0.0, 0.8, 0.0);
const RADIUS: f32 = 0.8;
const FLOOR_RADIUS: f32 = 4.0;

#[derive(Default)]
pub(crate) struct Pixels {
    pub(crate) depth: Vec<f32>,
    pub(crate) normal: Vec<Vec4>,
    pub(crate) base_color: Vec<Vec4>,
    /// Occlusion, roughness and metalness.
    pub(crate) material: Vec<Vec4>,
}

pub(crate) fn trace(view: &View, eye: Vec3, size: UVec2) -> Pixels {
    let clip_from_world = view.clip_from_view * view.view_from_world;
    let (world_from_clip, mut pixels) = (clip_from_world.as_dmat4().inverse(), Pixels::default());
    let depth_at = |distance: f32| view.clip_from_view.project_point3(Vec3::NEG_Z * distance).z;
    let far = f32::from(depth_at(2.0) > depth_at(1.0));
    for index in 0..size.element_product() {
        let clip = (Vec2::new((index % size.x) as f32, (index / size.x) as f32) + 0.5)
            / size.as_vec2()
            * 2.0
            - 1.0;
        let ray = (world_from_clip.project_point3(clip.extend(0.5).as_dvec3()) - eye.as_dvec3())
            .normalize()
            .as_vec3();
        let along = ray.dot(BALL - eye);
        let on_ball = eye
            + ray * (along - (RADIUS * RADIUS - eye.distance_squared(BALL) + along * along).sqrt());
        let on_floor = eye - ray * (eye.y / ray.y);
        let (point, normal, color, material) = match on_ball.is_finite() {
            true => (
                Some(on_ball),
                (on_ball - BALL) / RADIUS,
                Vec3::new(0.8, 0.15, 0.1),
                Vec3::new(1.0, 0.7, 0.0),
            ),
            false => (
                Some(on_floor).filter(|point| point.length() < FLOOR_RADIUS),
                Vec3::Y,
                Vec3::splat(0.8),
                Vec3::new(1.0, 0.1, 0.7),
            ),
        };
        pixels.depth.push(point.map_or(far, |point| clip_from_world.project_point3(point).z));
        pixels.normal.push(normal.extend(0.0));
        pixels.base_color.push(color.extend(1.0));
        pixels.material.push(material.extend(0.0));
    }
    pixels
}
