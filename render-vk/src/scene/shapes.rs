//! Procedural meshes. Each is centred on the origin, with normals and UVs, and its axis along Y.
//! Counts of segments are raised to the least that make the shape, and cut to 4,096.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{UVec2, Vec2, Vec3};

use crate::error::ensure;
use crate::{MeshData, Result};

const MAX_SEGMENTS: u32 = 4096;

/// A point of an outline that is turned about Y: radius and height, then its normal likewise.
type Profile = (Vec2, Vec2);

impl MeshData {
    /// A rectangle that faces up, of `size` along X and Z.
    pub fn plane(size: Vec2, cells: UVec2) -> Self {
        let cells = cells.clamp(UVec2::ONE, UVec2::splat(MAX_SEGMENTS));
        Self::default().grid(cells, |_, uv| (flat((uv - 0.5) * size), Vec3::Y))
    }

    /// A box.
    pub fn cuboid(size: Vec3) -> Self {
        let faces = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
        faces.into_iter().fold(Self::default(), |mesh, normal| {
            let down = if normal.y == 0.0 { Vec3::NEG_Y } else { Vec3::Z * normal.y };
            let right = normal.cross(down);
            mesh.grid(UVec2::ONE, |_, uv| {
                ((normal * 0.5 + right * (uv.x - 0.5) + down * (uv.y - 0.5)) * size, normal)
            })
        })
    }

    /// A sphere of `segments` around and `rings` from pole to pole.
    pub fn sphere(radius: f32, segments: u32, rings: u32) -> Self {
        let outline: Vec<_> = arc(Vec2::ZERO, radius, 0.0, PI, rings.max(2)).collect();
        Self::default().lathe(&outline, segments)
    }

    /// A cylinder with both ends closed.
    pub fn cylinder(radius: f32, height: f32, segments: u32) -> Self {
        Self::frustum([radius, radius], height, segments)
    }

    /// A cone with its tip up and its base closed.
    pub fn cone(radius: f32, height: f32, segments: u32) -> Self {
        Self::frustum([0.0, radius], height, segments)
    }

    /// A cylinder of `length` between two half spheres.
    pub fn capsule(radius: f32, length: f32, segments: u32) -> Self {
        let (end, rings) = (Vec2::new(0.0, 0.5 * length), segments.div_ceil(4).max(1));
        let outline: Vec<_> = arc(end, radius, 0.0, FRAC_PI_2, rings)
            .chain(arc(-end, radius, FRAC_PI_2, PI, rings))
            .collect();
        Self::default().lathe(&outline, segments)
    }

    /// A ring whose middle has `radius`, and whose tube has `tube_radius`.
    pub fn torus(radius: f32, tube_radius: f32, segments: u32, tube_segments: u32) -> Self {
        let outline: Vec<_> =
            arc(Vec2::new(radius, 0.0), tube_radius, 0.0, TAU, tube_segments.max(3)).collect();
        Self::default().lathe(&outline, segments)
    }

    /// Terrain of `size` along X and Z, from rows of `samples.x` heights that start at −X, −Z.
    pub fn height_field(size: Vec2, samples: UVec2, heights: &[f32]) -> Result<Self> {
        let fits = samples.min_element() >= 2
            && samples.as_u64vec2().element_product() == heights.len() as u64;
        ensure!(
            fits,
            "{} heights do not make a field of {samples}, at least 2 each way",
            heights.len()
        );
        let cells = samples - 1;
        let point = |at: UVec2| {
            flat((at.as_vec2() / cells.as_vec2() - 0.5) * size)
                .with_y(heights[(at.y * samples.x + at.x) as usize])
        };
        Ok(Self::default().grid(cells, |at, _| {
            let slope =
                |axis: UVec2| point((at + axis).min(cells)) - point(at.saturating_sub(axis));
            (point(at), slope(UVec2::Y).cross(slope(UVec2::X)).normalize_or(Vec3::Y))
        }))
    }

    fn frustum([top, bottom]: [f32; 2], height: f32, segments: u32) -> Self {
        let y = 0.5 * height;
        let corners =
            [Vec2::new(0.0, y), Vec2::new(top, y), Vec2::new(bottom, -y), Vec2::new(0.0, -y)];
        corners.windows(2).fold(Self::default(), |mesh, side| {
            match (side[1] - side[0]).perp().try_normalize() {
                Some(normal) => mesh.lathe(&[(side[0], normal), (side[1], normal)], segments),
                None => mesh,
            }
        })
    }

    fn lathe(self, outline: &[Profile], segments: u32) -> Self {
        let segments = segments.clamp(3, MAX_SEGMENTS);
        self.grid(UVec2::new(segments, outline.len() as u32 - 1), |at, _| {
            // The last column repeats the first exactly, so that the seam is closed.
            let (sine, cosine) = ((at.x % segments) as f32 * TAU / segments as f32).sin_cos();
            let turn = |point: Vec2| Vec3::new(point.x * sine, point.y, point.x * cosine);
            let (point, normal) = outline[at.y as usize];
            (turn(point), turn(normal))
        })
    }

    /// Appends a sheet whose U runs right and V down as seen from the front. Empty triangles are left out.
    fn grid(mut self, cells: UVec2, vertex: impl Fn(UVec2, Vec2) -> (Vec3, Vec3)) -> Self {
        let (first, row) = (self.positions.len() as u32, cells.x + 1);
        for at in (0..=cells.y).flat_map(|y| (0..row).map(move |x| UVec2::new(x, y))) {
            let uv = at.as_vec2() / cells.as_vec2();
            let (position, normal) = vertex(at, uv);
            self.positions.push(position);
            self.normals.push(normal);
            self.uvs[0].push(uv);
        }
        for a in (0..cells.y).flat_map(|y| (0..cells.x).map(move |x| first + y * row + x)) {
            for corners in [[a, a + row, a + 1], [a + 1, a + row, a + row + 1]] {
                let [p, q, r] = corners.map(|index| self.positions[index as usize]);
                if p != q && q != r && r != p {
                    self.indices.extend(corners);
                }
            }
        }
        self
    }
}

fn flat(point: Vec2) -> Vec3 {
    Vec3::new(point.x, 0.0, point.y)
}

/// Part of a circle, by angles from straight up.
fn arc(center: Vec2, radius: f32, from: f32, to: f32, steps: u32) -> impl Iterator<Item = Profile> {
    let steps = steps.min(MAX_SEGMENTS);
    (0..=steps).map(move |step| {
        let (sine, cosine) = (from + (to - from) * (step as f32 / steps as f32)).sin_cos();
        // Exact zeros put a pole's vertices on one point.
        let normal = Vec2::new(sine, cosine).map(|c| if c.abs() < 1e-6 { 0.0 } else { c });
        (center + normal * radius, normal)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solids_have_their_volume_and_face_outward() {
        for (mesh, volume) in [
            (MeshData::cuboid(Vec3::new(1.0, 2.0, 3.0)), 6.0),
            (MeshData::sphere(2.0, 96, 48), 32.0 * PI / 3.0),
            (MeshData::cylinder(2.0, 3.0, 96), 12.0 * PI),
            (MeshData::cone(2.0, 3.0, 96), 4.0 * PI),
            (MeshData::capsule(1.0, 2.0, 96), 10.0 * PI / 3.0),
            (MeshData::torus(3.0, 1.0, 96, 96), 6.0 * PI * PI),
        ] {
            mesh.check().unwrap();
            let found: f32 = mesh.triangles().map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
            assert!((found / volume - 1.0).abs() < 0.005, "{found} is not {volume}");
            for ([a, b, c], corners) in mesh.triangles().zip(mesh.indices.chunks(3)) {
                let facing = (b - a).cross(c - a).normalize();
                assert!(
                    corners.iter().all(|&corner| mesh.normals[corner as usize].dot(facing) > 0.99)
                );
            }
        }
    }

    #[test]
    fn sheets_face_up_and_a_ramp_has_its_slope() {
        let plane = MeshData::plane(Vec2::new(2.0, 3.0), UVec2::new(4, 2));
        let area: f32 = plane.triangles().map(|[a, b, c]| 0.5 * (b - a).cross(c - a).y).sum();
        assert_eq!(area, 6.0);
        let ramp = MeshData::height_field(
            Vec2::splat(2.0),
            UVec2::new(3, 2),
            &[0.0, 1.0, 2.0, 0.0, 1.0, 2.0],
        )
        .unwrap();
        let expected = Vec3::new(-1.0, 1.0, 0.0).normalize();
        assert!(ramp.normals.iter().all(|normal| normal.abs_diff_eq(expected, 1e-6)));
        assert!(MeshData::height_field(Vec2::ONE, UVec2::new(3, 2), &[0.0; 5]).is_err());
    }
}
