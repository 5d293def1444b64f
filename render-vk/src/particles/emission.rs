//! When particles are born, and where in a mesh.

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles, Vec4};
use jogak_spatial::Aabb;

use super::Emitter;
use crate::MeshData;
use crate::scene::mesh_data::triangle_area;

pub(super) const STEPS_PER_SECOND: f64 = 60.0;
/// A mesh's volume is sampled in this many columns each way.
const COLUMNS: u32 = 64;

impl Emitter {
    /// How many are born before a step begins.
    pub(super) fn born_before(&self, step: u64) -> u64 {
        let (time, duration) = (step as f64 / STEPS_PER_SECOND, f64::from(self.duration));
        let emitting = if self.looping { time } else { time.min(duration) };
        let repeats = |at: f32| ((emitting - f64::from(at)) / duration).ceil().max(0.0) as u64;
        let bursts = self
            .bursts
            .iter()
            .map(|burst| u64::from(burst.count).saturating_mul(repeats(burst.time)));
        bursts.fold((f64::from(self.rate) * emitting) as u64, u64::saturating_add)
    }

    /// The steps after which any particle is gone.
    pub(super) fn longest_life(&self) -> u64 {
        (f64::from(self.lifetime[1]) * STEPS_PER_SECOND).ceil() as u64 + 1
    }

    /// The most that can be alive at once.
    pub(super) fn capacity(&self) -> f64 {
        let (life, duration) =
            (self.longest_life() as f64 / STEPS_PER_SECOND, f64::from(self.duration));
        let (emitting, loops) =
            if self.looping { (life, (life / duration).ceil()) } else { (life.min(duration), 1.0) };
        let burst: f64 = self.bursts.iter().map(|burst| f64::from(burst.count)).sum();
        (f64::from(self.rate) * emitting).ceil() + burst * loops + 1.0
    }
}

/// `Cell` in the shader. Empty if the mesh has no area, or encloses nothing.
pub(super) fn cells(mesh: &MeshData, surface: bool) -> Vec<[Vec4; 3]> {
    let weighted: Vec<(f32, [Vec3; 3])> = match surface {
        true => mesh
            .triangles()
            .map(|[a, b, c]| (triangle_area([a, b, c]), [a, b - a, c - a]))
            .collect(),
        false => inner_boxes(mesh)
            .map(|[corner, size]| (size.element_product(), [corner, size, Vec3::ZERO]))
            .collect(),
    };
    let total: f64 = weighted.iter().map(|cell| f64::from(cell.0)).sum();
    let with_share = |sum: &mut f64, (weight, cell): (f32, [Vec3; 3])| {
        *sum += f64::from(weight);
        Some(cell.map(|vector| vector.extend((*sum / total) as f32)))
    };
    weighted.into_iter().filter(|cell| cell.0 > 0.0).scan(0.0, with_share).collect()
}

/// The stretches of upright columns that lie inside a mesh, each as a corner and a size.
fn inner_boxes(mesh: &MeshData) -> impl Iterator<Item = [Vec3; 2]> {
    let bounds = Aabb::from_points(mesh.positions.iter().copied());
    let (origin, width) = (bounds.min.xz(), (bounds.max - bounds.min).xz() / COLUMNS as f32);
    // Off centre, so that a column misses the diagonals of a regular mesh.
    let probe = Vec2::new(0.4871, 0.5193);
    let mut crossings = vec![Vec::new(); (COLUMNS * COLUMNS) as usize];
    for corners in mesh.triangles() {
        let [a, b, c] = corners.map(|corner| (corner.xz() - origin) / width - probe);
        let (first, last) = (
            a.min(b).min(c).ceil().as_uvec2(),
            a.max(b).max(c).as_uvec2().min(UVec2::splat(COLUMNS - 1)),
        );
        for column in
            (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| UVec2::new(x, y)))
        {
            let [p, q, r] = [a, b, c].map(|corner| corner - column.as_vec2());
            let weights =
                Vec3::new(q.perp_dot(r), r.perp_dot(p), p.perp_dot(q)) / (b - a).perp_dot(c - a);
            if weights.cmpge(Vec3::ZERO).all() && weights.is_finite() {
                crossings[(column.y * COLUMNS + column.x) as usize]
                    .push(weights.dot(corners.map(|corner| corner.y).into()));
            }
        }
    }
    (0..).zip(crossings).flat_map(move |(index, mut heights): (u32, Vec<f32>)| {
        heights.sort_unstable_by(f32::total_cmp);
        let corner = origin + UVec2::new(index % COLUMNS, index / COLUMNS).as_vec2() * width;
        let stretch = move |[low, high]: [f32; 2]| {
            [Vec3::new(corner.x, low, corner.y), Vec3::new(width.x, high - low, width.y)]
        };
        (0..heights.len() / 2).map(move |pair| stretch([heights[2 * pair], heights[2 * pair + 1]]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::particles::Burst;

    #[test]
    fn no_slot_is_reused_while_its_particle_lives() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..200 {
            let duration = 0.02 + 2.0 * random.f32();
            let bursts = (0..random.u32(..3))
                .map(|_| Burst { time: 0.99 * duration * random.f32(), count: random.u32(..50) })
                .collect();
            let lifetime = [0.0, 3.0 * random.f32()];
            let emitter = Emitter {
                rate: 300.0 * random.f32(),
                bursts,
                duration,
                lifetime,
                looping: random.bool(),
                ..Emitter::default()
            };
            let alive = |step| {
                emitter.born_before(step + emitter.longest_life()) - emitter.born_before(step)
            };
            assert!((0..400).map(alive).max().unwrap() as f64 <= emitter.capacity(), "{emitter:?}");
        }
    }

    #[test]
    fn a_burst_comes_once_a_loop() {
        let once = Emitter {
            rate: 10.0,
            bursts: vec![Burst { time: 0.5, count: 100 }],
            looping: false,
            ..Emitter::default()
        };
        assert_eq!([0, 30, 31, 60, 600].map(|step| once.born_before(step)), [0, 5, 105, 110, 110]);
        assert_eq!(Emitter { looping: true, ..once }.born_before(600), 1100);
    }

    #[test]
    fn the_boxes_inside_a_torus_have_its_volume() {
        let volume: f32 = inner_boxes(&MeshData::torus(3.0, 1.0, 64, 64))
            .map(|[_, size]| size.element_product())
            .sum();
        assert!((volume / (6.0 * std::f32::consts::PI.powi(2)) - 1.0).abs() < 0.02, "{volume}");
    }
}
