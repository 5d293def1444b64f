//! Breaks a staircase uniformly, a ring in clusters and a pane radially, and draws them pulled apart.
//!
//! `cargo run --release --example explode -- exploded.png`

#[path = "../tests/fracture/shapes.rs"]
mod shapes;

use image::{Rgb, RgbImage, imageops};
use jogak_fracture::glam::{Mat3, Vec3, vec3};
use jogak_fracture::{Fracture, Pattern, Settings};

/// Of each of the three pictures, which are drawn at twice their final size.
const SIDE: u32 = 900;
const COLORS: [Vec3; 2] = [vec3(150.0, 185.0, 225.0), vec3(245.0, 150.0, 70.0)];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: explode PICTURE.png")?;
    let radial = Pattern::Radial {
        center: vec3(0.3, 0.2, 0.0),
        axis: Vec3::Z,
        rings: 7,
        spokes: 14,
        jitter: 0.35,
    };
    let scenes = [
        (shapes::staircase(8), Pattern::Uniform { pieces: 40 }, 1.22),
        (
            shapes::ring(0.35, 48, 24),
            Pattern::Clustered { pieces: 60, clusters: 3, radius: 0.7 },
            1.4,
        ),
        (shapes::boxes(&[(Vec3::ZERO, vec3(3.0, 3.0, 0.15))]), radial, 1.2),
    ];
    let mut sheet = RgbImage::new(3 * SIDE, SIDE);
    for (column, (mesh, pattern, spread)) in (0..).zip(scenes) {
        let fracture = Fracture::new(&mesh, &Settings { pattern, seed: 4, ..Settings::default() })?;
        println!("{} pieces, {} bonds", fracture.pieces.len(), fracture.bonds.len());
        imageops::replace(&mut sheet, &draw(&fracture, spread), column * i64::from(SIDE), 0);
    }
    Ok(imageops::thumbnail(&sheet, 3 * SIDE / 2, SIDE / 2).save(path)?)
}

/// A plain depth-buffered drawing, with each piece `spread` times as far from the origin.
fn draw(fracture: &Fracture, spread: f32) -> RgbImage {
    let view = Mat3::from_rotation_x(0.5) * Mat3::from_rotation_y(0.6);
    let mut triangles = Vec::new();
    for piece in &fracture.pieces {
        for (corners, &material) in piece.mesh.triangles().zip(&piece.mesh.materials) {
            let corners = corners.map(|corner| view * (corner + spread * piece.mass.center));
            triangles.push((corners, COLORS[material as usize]));
        }
    }
    let corners = triangles.iter().flat_map(|(corners, _)| *corners);
    let (min, max) = corners.fold((Vec3::MAX, Vec3::MIN), |(a, b), it| (a.min(it), b.max(it)));
    let scale = 0.92 * SIDE as f32 / (max - min).truncate().max_element();

    let mut picture = RgbImage::from_pixel(SIDE, SIDE, Rgb([24, 27, 33]));
    let mut depths = vec![f32::MIN; (SIDE * SIDE) as usize];
    for (corners, color) in triangles {
        let [a, b, c] = corners.map(|it| (it - min.midpoint(max)) * scale + 0.5 * SIDE as f32);
        let light = (b - a).cross(c - a).normalize_or_zero().dot(vec3(0.15, 0.8, 0.58));
        let color = Rgb((color * (0.35 + 0.65 * light.max(0.0))).as_u8vec3().to_array());
        let (low, high) = (a.min(b).min(c).as_uvec3(), a.max(b).max(c).as_uvec3());
        for (x, y) in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (x, y))) {
            let pixel = vec3(x as f32, y as f32, 0.0);
            let weights =
                Vec3::from([(b, c), (c, a), (a, b)].map(|(p, q)| (p - pixel).cross(q - pixel).z));
            let depth = weights.dot(vec3(a.z, b.z, c.z)) / weights.element_sum();
            if weights.min_element() >= 0.0 && depth > depths[(y * SIDE + x) as usize] {
                depths[(y * SIDE + x) as usize] = depth;
                picture.put_pixel(x, SIDE - 1 - y, color);
            }
        }
    }
    picture
}
