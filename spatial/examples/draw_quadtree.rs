//! Draws a quadtree and three queries on it: `cargo run --example draw_quadtree [FILE.png]`.

use std::f32::consts::TAU;

use image::{Rgb, RgbImage};
use jogak_spatial::glam::{Vec2, vec2};
use jogak_spatial::{Circle, Quadtree, Ray2, Rect, Sector};

const SIZE: Vec2 = vec2(880.0, 440.0);
const PAPER: Rgb<u8> = Rgb([252, 252, 250]);
const GREY: Rgb<u8> = Rgb([150, 155, 165]);
const LEAF: Rgb<u8> = Rgb([190, 210, 235]);
const BRANCH: Rgb<u8> = Rgb([40, 85, 160]);
const ORANGE: Rgb<u8> = Rgb([230, 105, 10]);
const GREEN: Rgb<u8> = Rgb([0, 140, 100]);
const PURPLE: Rgb<u8> = Rgb([175, 40, 165]);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let rects = scatter();
    let tree = Quadtree::build(rects.iter().map(|&rect| (rect, rect)))?;

    let mut canvas = Canvas(RgbImage::from_pixel(SIZE.x as u32, SIZE.y as u32, PAPER));
    tree.view().for_each_node(|node, depth| match depth {
        1 => canvas.outline(node.expanded(2.0), BRANCH),
        _ => canvas.outline(node, LEAF),
    });
    rects.iter().for_each(|&rect| canvas.fill(rect, GREY));

    let circle = Circle::new(vec2(190.0, 270.0), 85.0);
    tree.query(&circle, |_, &rect| canvas.fill(rect, ORANGE));
    canvas.arc(circle, 0.0, TAU, ORANGE);

    let (eye, heading, half_angle, range) = (vec2(480.0, 380.0), -0.65, 0.3, 340.0);
    let sight = Sector::new(eye, Vec2::from_angle(heading), half_angle, range);
    tree.query(&sight, |_, &rect| canvas.fill(rect, GREEN));
    canvas.arc(Circle::new(eye, range), heading - half_angle, heading + half_angle, GREEN);
    for side in [-half_angle, half_angle] {
        canvas.line(eye, eye + Vec2::from_angle(heading + side) * range, GREEN);
    }

    for step in 0..12 {
        let ray = Ray2::with_length(
            vec2(400.0, 130.0),
            Vec2::from_angle(step as f32 * TAU / 12.0),
            110.0,
        );
        let hit = tree.cast_ray(&ray, |_, _, entry| Some(entry));
        canvas.line(ray.origin(), ray.at(hit.map_or(110.0, |hit| hit.distance)), PURPLE);
        if let Some(&rect) = hit.and_then(|hit| tree.get(hit.handle)) {
            canvas.fill(rect, PURPLE);
        }
    }

    let path = std::env::args().nth(1).unwrap_or("quadtree.png".into());
    canvas.0.save(&path).map_err(|error| format!("cannot write {path}: {error}"))?;
    println!("Wrote {path}");
    Ok(())
}

/// Small rectangles, half of them in two crowds.
fn scatter() -> Vec<Rect> {
    let mut rng = fastrand::Rng::with_seed(4);
    let mut random = move || vec2(rng.f32(), rng.f32());
    let rect = |index: usize| {
        let center = match index % 4 {
            0 => vec2(240.0, 300.0) + (random() + random() - 1.0) * 120.0,
            1 => vec2(690.0, 170.0) + (random() + random() - 1.0) * 150.0,
            _ => random() * (SIZE - 24.0) + 12.0,
        };
        Rect::from_center(center, random() * 2.0 + 1.5)
    };
    (0..1000).map(rect).collect()
}

struct Canvas(RgbImage);

impl Canvas {
    fn dot(&mut self, at: Vec2, color: Rgb<u8>) {
        if let Some(pixel) = self.0.get_pixel_mut_checked(at.x.round() as u32, at.y.round() as u32)
        {
            *pixel = color;
        }
    }

    fn line(&mut self, from: Vec2, to: Vec2, color: Rgb<u8>) {
        let steps = from.distance(to).ceil() + 1.0;
        (0..=steps as u32).for_each(|step| self.dot(from.lerp(to, step as f32 / steps), color));
    }

    fn arc(&mut self, circle: Circle, from: f32, to: f32, color: Rgb<u8>) {
        for step in 0..=1000 {
            let angle = from + (to - from) * step as f32 / 1000.0;
            self.dot(circle.center + Vec2::from_angle(angle) * circle.radius, color);
        }
    }

    fn outline(&mut self, Rect { min, max }: Rect, color: Rgb<u8>) {
        for corner in [vec2(min.x, max.y), vec2(max.x, min.y)] {
            self.line(min.floor(), corner.floor(), color);
            self.line(corner.floor(), max.floor(), color);
        }
    }

    fn fill(&mut self, Rect { min, max }: Rect, color: Rgb<u8>) {
        for y in min.y as u32..=max.y as u32 {
            (min.x as u32..=max.x as u32).for_each(|x| self.dot(vec2(x as f32, y as f32), color));
        }
    }
}
