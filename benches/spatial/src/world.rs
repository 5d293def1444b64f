use fastrand::Rng;
use glam::camera::rh::{proj::directx, view::look_at_mat4};
use glam::{Mat4, Vec3, Vec3Swizzles};
use jogak_spatial::{Aabb, Rect};

/// Queries per run.
const QUERIES: usize = 10_000;

/// How objects are laid out.
#[derive(Clone, Copy, PartialEq)]
pub enum Spread {
    /// Evenly.
    Uniform,
    /// In 64 bell-shaped clusters.
    Clustered,
}

/// Boxes with half-sizes from 0.5 to 2.5, and queries that follow the same distribution.
#[derive(Clone)]
pub struct World {
    /// The objects. In two dimensions, they are flat.
    pub boxes: Vec<Aabb>,
    /// Boxes that hit about eight objects each.
    pub queries: Vec<Aabb>,
    side: f32,
}

impl World {
    /// A world as dense as 100,000 objects in 1,000³, or in 4,000² if `dimensions` is 2.
    pub fn new(dimensions: usize, count: usize, spread: Spread) -> Self {
        let rng = &mut Rng::with_seed(7);
        let (side, axes) =
            if dimensions == 2 { (4000.0, Vec3::ONE.with_z(0.0)) } else { (1000.0, Vec3::ONE) };
        let side = side * (count as f32 / 1e5).powf(1.0 / dimensions as f32);
        let clusters: Vec<_> = (0..64).map(|_| unit_cube(rng) * side).collect();
        let point = |rng: &mut Rng| {
            let bell = unit_cube(rng) + unit_cube(rng) + unit_cube(rng) - 1.5;
            axes * match spread {
                Spread::Uniform => unit_cube(rng) * side,
                Spread::Clustered => clusters[rng.usize(..64)] + bell * side * 0.04,
            }
        };
        let object = |_| Aabb::from_center(point(rng), (unit_cube(rng) * 2.0 + 0.5) * axes);
        let boxes: Vec<_> = (0..count).map(object).collect();
        let centers: Vec<_> = (0..QUERIES).map(|_| point(rng)).collect();

        // The half-size at which a sample of the queries has eight hits on average.
        let sample = &centers[..(10_000_000 / count).clamp(40, 400)];
        let reach = |center: Vec3, object: &Aabb| {
            (object.min - center).max(center - object.max).max_element()
        };
        let mut reaches: Vec<_> = sample
            .iter()
            .flat_map(|&center| boxes.iter().map(move |object| reach(center, object)))
            .filter(|&reach| reach < 60.0)
            .collect();
        let half_size = *reaches.select_nth_unstable_by(sample.len() * 8, f32::total_cmp).1;
        let queries = centers.iter().map(|&center| Aabb::from_center(center, axes * half_size));
        Self { boxes, queries: queries.collect(), side }
    }

    /// A box of a world in two dimensions.
    pub fn rect(bounds: &Aabb) -> Rect {
        Rect::new(bounds.min.xy(), bounds.max.xy())
    }

    /// Origins at the queries' centres, and unit directions.
    pub fn rays(&self) -> Vec<(Vec3, Vec3)> {
        let rng = &mut Rng::with_seed(8);
        self.queries
            .iter()
            .map(|query| (query.center(), (unit_cube(rng) - 0.5).normalize()))
            .collect()
    }

    /// The view-projection matrices of 200 cameras that see as far as this share of the world.
    pub fn cameras(&self, range: f32) -> Vec<Mat4> {
        let projection = directx::perspective(1.0, 16.0 / 9.0, 0.5, self.side * range);
        let view = |&(eye, forward): &(Vec3, Vec3)| look_at_mat4(eye, eye + forward, Vec3::Y);
        self.rays()[..200].iter().map(|ray| projection * view(ray)).collect()
    }

    /// For each of 60 frames, new boxes for a tenth of the objects, which fly straight at up to one
    /// unit a frame on each axis. It is the same tenth each time, unless they `take_turns`.
    pub fn moves(&self, take_turns: bool) -> Vec<Vec<(usize, Aabb)>> {
        let rng = &mut Rng::with_seed(9);
        let mut objects: Vec<_> =
            self.boxes.iter().map(|&b| (b, unit_cube(rng) * 2.0 - 1.0)).collect();
        let frame = |frame: usize| {
            let movers =
                objects.iter_mut().enumerate().skip(if take_turns { frame % 10 } else { 0 });
            let step = |(index, (bounds, velocity)): (usize, &mut (Aabb, Vec3))| {
                *bounds = Aabb::new(bounds.min + *velocity, bounds.max + *velocity);
                (index, *bounds)
            };
            movers.step_by(10).map(step).collect()
        };
        (0..60).map(frame).collect()
    }
}

pub(crate) fn unit_cube(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32())
}
