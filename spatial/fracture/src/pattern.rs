//! Where the cells' sites go.

use std::collections::HashSet;
use std::f64::consts::TAU;

use fastrand::Rng;
use glam::{DVec3, Vec3};

use crate::Error;
use crate::source::{Interior, Source};

/// The most points that a pattern may have.
pub const MAX_PIECES: usize = 100_000;
/// After so many points outside the mesh, a point on its surface is taken.
const TRIES: usize = 200;

/// Places the points that a mesh breaks around: each piece is the part nearest to one of them.
/// Positions are in the mesh's space.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(jogak_reflect::Reflect))]
pub enum Pattern {
    /// Pieces of about one size.
    Uniform {
        /// How many points.
        pieces: u32,
    },
    /// Small pieces in a few places, and large ones between.
    Clustered {
        /// How many points.
        pieces: u32,
        /// How many places.
        clusters: u32,
        /// How far from its place a point may be. Half are within half of this.
        radius: f32,
    },
    /// Rings and spokes around an impact, as in a window, with the smallest pieces in the middle.
    Radial {
        /// The point of impact.
        center: Vec3,
        /// The direction of impact, along which the cracks run through.
        axis: Vec3,
        /// They reach to the far end of the mesh.
        rings: u32,
        /// Points in each ring.
        spokes: u32,
        /// From 0, a perfect web, to 1.
        jitter: f32,
    },
    /// Points of your own. They may be outside the mesh, and repeats are ignored.
    Points(Vec<Vec3>),
}

impl Default for Pattern {
    fn default() -> Self {
        Self::Uniform { pieces: 50 }
    }
}

impl Pattern {
    fn check(&self) -> Result<(), Error> {
        let (count, is_valid, rule) = match *self {
            Self::Uniform { pieces } => (pieces as usize, true, ""),
            Self::Clustered { pieces, clusters, radius } => (
                pieces as usize,
                clusters > 0 && radius > 0.0 && radius.is_finite(),
                "a clustered pattern needs a cluster and a positive radius",
            ),
            Self::Radial { center, axis, rings, spokes, jitter } => (
                rings.saturating_mul(spokes) as usize,
                center.is_finite()
                    && axis.try_normalize().is_some()
                    && (0.0..=1.0).contains(&jitter),
                "a radial pattern needs a finite centre, an axis that is not zero, and a jitter from 0 to 1",
            ),
            Self::Points(ref points) => {
                (points.len(), points.iter().all(|it| it.is_finite()), "a point is not finite")
            }
        };
        if !(1..=MAX_PIECES).contains(&count) {
            return Err(Error::Count(count));
        }
        if is_valid { Ok(()) } else { Err(Error::Setting(rule)) }
    }

    /// No two are the same.
    pub(crate) fn sites(&self, source: &Source<'_>, seed: u64) -> Result<Vec<DVec3>, Error> {
        self.check()?;
        let mut random = Rng::with_seed(seed);
        let in_bounds = |random: &mut Rng| in_cube(random) * source.half_size;
        let mut sites: Vec<DVec3> = match *self {
            Self::Uniform { pieces } => {
                let interior = Interior::new(source);
                (0..pieces).map(|_| inside(source, &interior, &mut random, in_bounds)).collect()
            }
            Self::Clustered { pieces, clusters, radius } => {
                let interior = Interior::new(source);
                let place = |_| inside(source, &interior, &mut random, in_bounds);
                let places: Vec<_> = (0..clusters.min(pieces)).map(place).collect();
                let site = |&place: &DVec3| {
                    inside(source, &interior, &mut random, |random| {
                        place + on_sphere(random) * random.f64() * f64::from(radius)
                    })
                };
                places.iter().cycle().take(pieces as usize).map(site).collect()
            }
            Self::Radial { center, axis, rings, spokes, jitter } => {
                let (center, axis) =
                    (center.as_dvec3() - source.origin, axis.as_dvec3().normalize());
                let (u, v) = axis.any_orthonormal_pair();
                let distances =
                    source.solid.points.iter().map(|it| axis.cross(it - center).length());
                let reach = distances.fold(0.0, f64::max);
                let site = |index: u32| {
                    let shake = 0.5 * f64::from(jitter) * in_cube(&mut random);
                    let ring = (f64::from(index / spokes) + 0.5 + shake.x) / f64::from(rings);
                    let angle = (f64::from(index % spokes) + shake.y) / f64::from(spokes) * TAU;
                    center + reach * ring * ring.sqrt() * (angle.cos() * u + angle.sin() * v)
                };
                (0..rings * spokes).map(site).collect()
            }
            Self::Points(ref points) => {
                points.iter().map(|it| it.as_dvec3() - source.origin).collect()
            }
        };
        let mut seen = HashSet::with_capacity(sites.len());
        sites.retain(|site| seen.insert((site.as_vec3() + 0.0).to_array().map(f32::to_bits)));
        Ok(sites)
    }
}

fn inside(
    source: &Source<'_>,
    interior: &Interior<'_>,
    random: &mut Rng,
    candidate: impl Fn(&mut Rng) -> DVec3,
) -> DVec3 {
    (0..TRIES).map(|_| candidate(random)).find(|&point| interior.contains(point)).unwrap_or_else(
        || {
            let [a, b, c] = source.corners(random.u32(..source.triangle_count() as u32) as usize);
            a.lerp(b.lerp(c, random.f64()), random.f64().sqrt())
        },
    )
}

fn in_cube(random: &mut Rng) -> DVec3 {
    2.0 * DVec3::new(random.f64(), random.f64(), random.f64()) - 1.0
}

fn on_sphere(random: &mut Rng) -> DVec3 {
    loop {
        let point = in_cube(random);
        if (1e-6..1.0).contains(&point.length_squared()) {
            return point.normalize();
        }
    }
}
