//! Convex hulls, by Barber, Dobkin and Huhdanpaa's Quickhull.
//!
//! A piece has many points in one plane, which is where floating point goes wrong. So the points
//! are rounded to a grid on which every test is exact in 64-bit integers.

use glam::{I64Vec3, Vec3};

use crate::solid::bounds;

/// Steps across each axis. A determinant of differences then stays under 2⁶⁰.
const GRID: f64 = (1 << 19) as f64;
/// A point must be this many steps outside a face to count, so that rounding makes no corners.
const SLACK: i64 = 2;
const NONE: u32 = u32::MAX;

/// The smallest convex solid around some points, to within a hundred-thousandth of their extent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hull {
    /// Its corners, each one of the given points.
    pub points: Vec<Vec3>,
    /// Anticlockwise from outside.
    pub triangles: Vec<[u32; 3]>,
}

struct Facet {
    corners: [u32; 3],
    /// The facet across the side that starts at each corner.
    across: [u32; 3],
    normal: I64Vec3,
    offset: i64,
    /// The first of the points outside it, linked through `Builder::next`.
    outside: u32,
    buried: bool,
}

struct Builder {
    points: Vec<I64Vec3>,
    next: Vec<u32>,
    facets: Vec<Facet>,
}

impl Hull {
    /// `None` if the points lie in one plane, or are not finite.
    pub fn new(points: &[Vec3]) -> Option<Self> {
        points.iter().all(|point| point.is_finite()).then_some(())?;
        let [min, max] = bounds(points.iter().map(|point| point.as_dvec3()));
        let scale = GRID / (max - min);
        // One number for each point makes it quick to drop the repeats that hard edges bring.
        let key = |(index, point): (usize, &Vec3)| {
            let step = ((point.as_dvec3() - min) * scale + 0.5).as_i64vec3();
            (step.x << 40 | step.y << 20 | step.z, index)
        };
        let mut keys: Vec<_> = points.iter().enumerate().map(key).collect();
        keys.sort_unstable_by_key(|key| key.0);
        keys.dedup_by_key(|key| key.0);
        let steps = keys.iter().map(|(key, _)| I64Vec3::new(key >> 40, key >> 20, *key) & 0xf_ffff);

        let (next, facets) = (vec![NONE; keys.len()], Vec::with_capacity(6 * keys.len().min(256)));
        let mut builder = Builder { points: steps.collect(), next, facets };
        builder.start()?;
        builder.grow();

        let (mut hull, mut places) = (Self::default(), vec![NONE; keys.len()]);
        for facet in builder.facets.iter().filter(|facet| !facet.buried) {
            hull.triangles.push(facet.corners.map(|corner| {
                let place = &mut places[corner as usize];
                if *place == NONE {
                    *place = hull.points.len() as u32;
                    hull.points.push(points[keys[corner as usize].1]);
                }
                *place
            }));
        }
        Some(hull)
    }
}

impl Facet {
    fn height(&self, point: I64Vec3) -> i64 {
        self.normal.dot(point) - self.offset
    }
}

impl Builder {
    /// Begins with a large tetrahedron.
    fn start(&mut self) -> Option<()> {
        let points = &self.points;
        let farthest = |measure: &dyn Fn(I64Vec3) -> i64| {
            let measures = points.iter().map(|&point| measure(point - points[0])).zip(0u32..);
            let (most, index) = measures.max()?;
            (most > 0).then(|| (index, points[index as usize] - points[0]))
        };
        let (b, along) = farthest(&|point| point.length_squared())?;
        let (c, aside) = farthest(&|point| point.cross(along).abs().max_element())?;
        let (d, up) = farthest(&|point| point.dot(along.cross(aside)).abs())?;
        let (b, c) = if up.dot(along.cross(aside)) > 0 { (c, b) } else { (b, c) };
        self.add_facet([0, b, c], [1, 2, 3]);
        self.add_facet([b, 0, d], [0, 3, 2]);
        self.add_facet([c, b, d], [0, 1, 3]);
        self.add_facet([0, c, d], [0, 2, 1]);
        (0..self.points.len() as u32).for_each(|point| self.assign(point, 0));
        Some(())
    }

    fn add_facet(&mut self, corners: [u32; 3], across: [u32; 3]) {
        let [a, b, c] = corners.map(|corner| self.points[corner as usize]);
        let normal = (b - a).cross(c - a);
        let offset = normal.dot(a);
        self.facets.push(Facet { corners, across, normal, offset, outside: NONE, buried: false });
    }

    /// Gives the point to a facet from `first` on that it is outside of, if there is one.
    fn assign(&mut self, point: u32, first: usize) {
        let at = self.points[point as usize];
        let sees = |it: &&mut Facet| it.height(at) > SLACK * it.normal.abs().max_element();
        if let Some(facet) = self.facets[first..].iter_mut().find(sees) {
            self.next[point as usize] = std::mem::replace(&mut facet.outside, point);
        }
    }

    fn outside(&self, facet: usize) -> impl Iterator<Item = u32> {
        let some = |point: u32| (point != NONE).then_some(point);
        std::iter::successors(some(self.facets[facet].outside), move |&it| {
            some(self.next[it as usize])
        })
    }

    fn grow(&mut self) {
        let (mut visible, mut orphans) = (Vec::new(), Vec::new());
        // For each corner of the horizon, the new facet whose base starts there.
        let mut starting_at = vec![NONE; self.points.len()];
        for index in 0.. {
            let Some(facet) = self.facets.get(index) else { break };
            let height = |&point: &u32| facet.height(self.points[point as usize]);
            let Some(apex) = self.outside(index).max_by_key(height) else { continue };

            let first = self.facets.len();
            self.facets[index].buried = true;
            visible.push(index);
            while let Some(index) = visible.pop() {
                orphans.extend(self.outside(index));
                self.facets[index].outside = NONE;
                let Facet { corners, across, .. } = self.facets[index];
                for side in 0..3 {
                    let (from, to, new) =
                        (corners[side], corners[(side + 1) % 3], self.facets.len());
                    let other = &mut self.facets[across[side] as usize];
                    if other.buried {
                    } else if other.height(self.points[apex as usize]) > 0 {
                        other.buried = true;
                        visible.push(across[side] as usize);
                    } else {
                        let back = other.corners.iter().position(|&corner| corner == to);
                        other.across[back.unwrap_or(0)] = new as u32;
                        starting_at[from as usize] = new as u32;
                        self.add_facet([from, to, apex], [across[side], NONE, NONE]);
                    }
                }
            }
            for new in first..self.facets.len() {
                let after = starting_at[self.facets[new].corners[1] as usize];
                self.facets[new].across[1] = after;
                self.facets[after as usize].across[2] = new as u32;
            }
            orphans.drain(..).for_each(|point| self.assign(point, first));
        }
    }
}
