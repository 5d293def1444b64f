//! Draws the fields over the picture.

use std::f32::consts::TAU;

use collapse_game::Game;
use glam::{Mat4, UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};
use jogak_fracture::{Region, Shape};
use jogak_render_vk::{Camera, Canvas, Result, Style};

pub(crate) const LEGEND: [(&str, Vec4); 3] = [
    ("Anchors pin pieces", Vec4::new(0.3, 1.0, 0.45, 1.0)),
    ("Strains break bonds", Vec4::new(1.0, 0.3, 0.25, 1.0)),
    ("Forces steer debris", Vec4::new(1.0, 0.85, 0.25, 1.0)),
];

struct Pen<'a> {
    canvas: &'a mut Canvas,
    clip_from_world: Mat4,
    size: Vec2,
}

pub(crate) fn draw(game: &Game, camera: &Camera, size: UVec2, canvas: &mut Canvas) -> Result<()> {
    let view = camera.view(size)?;
    let clip_from_world = view.clip_from_view * view.view_from_world;
    let mut pen = Pen { canvas, clip_from_world, size: size.as_vec2() };
    let [green, red, yellow] = LEGEND.map(|(_, color)| color);
    // A field is bright while it acts.
    let strength = |timing: jogak_fracture::Timing| {
        0.45 + 0.55 * game.seconds.map_or(0.0, |seconds| timing.weight(seconds, 0.0))
    };
    game.fields.anchors.iter().for_each(|field| pen.outline(&field.region, green));
    for field in &game.fields.strains {
        pen.outline(&field.region, red.with_w(strength(field.timing)));
    }
    for field in &game.fields.forces {
        let color = yellow.with_w(strength(field.timing));
        pen.outline(&field.region, color);
        let always = jogak_fracture::ForceField { timing: Default::default(), ..*field };
        for corner in corners() {
            let at = field.region.center
                + field.region.rotation * (corner * reach(&field.region) * 0.45);
            pen.arrow(at, always.at(at, 0.0).normalize_or_zero() * 0.7, color);
        }
    }
    Ok(())
}

fn reach(region: &Region) -> Vec3 {
    match region.shape {
        Shape::Sphere { radius } => Vec3::splat(radius),
        Shape::Box { half_size } => half_size,
        Shape::Everywhere => Vec3::ONE,
    }
}

fn corners() -> impl Iterator<Item = Vec3> {
    (0..8).map(|bits| Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 })))
}

impl Pen<'_> {
    fn outline(&mut self, region: &Region, color: Vec4) {
        let place = |point: Vec3| region.center + region.rotation * (point * reach(region));
        for axis in Vec3::AXES {
            if let Shape::Sphere { .. } = region.shape {
                let (u, v) = axis.any_orthonormal_pair();
                let around = |step: u8| Vec2::from_angle(f32::from(step) * TAU / 32.0);
                let point = |step| place(u * around(step).x + v * around(step).y);
                (0..32).for_each(|step| _ = self.line(point(step), point(step + 1), color));
            } else {
                for corner in corners().filter(|corner| corner.dot(axis) < 0.0) {
                    self.line(place(corner), place(corner + 2.0 * axis), color);
                }
            }
        }
    }

    fn arrow(&mut self, from: Vec3, along: Vec3, color: Vec4) {
        if let Some([tail, tip]) = self.line(from, from + along, color) {
            let back = (tail - tip).normalize_or_zero() * self.size.y / 70.0;
            let head = [
                tip - back * 0.5,
                tip + back * 0.5 + back.perp() * 0.4,
                tip + back * 0.5 - back.perp() * 0.4,
            ];
            self.canvas.triangle(head, &Style::fill(color));
        }
    }

    /// Draws the part that is before the camera, and returns its ends in pixels.
    fn line(&mut self, from: Vec3, to: Vec3, color: Vec4) -> Option<[Vec2; 2]> {
        const NEAR: f32 = 0.3;
        let [a, b] = [from, to].map(|point| self.clip_from_world * point.extend(1.0));
        if a.w.max(b.w) <= NEAR || from == to {
            return None;
        }
        let cut =
            |end: Vec4| if end.w < NEAR { a.lerp(b, (NEAR - a.w) / (b.w - a.w)) } else { end };
        let ends = [a, b].map(cut).map(|clip| (clip.xy() / clip.w + 1.0) * self.size / 2.0);
        self.canvas.line(&ends, self.size.y / 260.0, color);
        Some(ends)
    }
}
