//! Weights for samples placed on a line or a plane.
//!
//! All kinds use the gradient bands of Rune Skovbo Johansen's thesis, "Automated Semi-Procedural
//! Animation for Character Locomotion" (2009). On a line these are plain linear interpolation. The
//! directional kind departs from his polar bands, whose signed angles jump behind each sample: it
//! wraps the plane onto a cylinder, which has no seam.

use glam::{DVec2, DVec3, Vec2};

use crate::error::{self, Result};

/// Turns a point into a weight for each sample.
///
/// Weights are never negative, sum to 1 and change continuously. On a sample, its weight is exactly
/// 1, shared equally with any others in the same place. Samples may be in any order, or in a line.
#[derive(Clone, Debug)]
pub struct BlendSpace {
    positions: Vec<Vec2>,
    kind: Kind,
}

#[derive(Clone, Debug)]
enum Kind {
    Cartesian(Bands),
    Directional(Directional),
}

impl BlendSpace {
    /// The most samples in one space.
    pub const MAX_SAMPLES: usize = 64;

    /// Samples along x, such as speeds. The two neighbours of a point share its weight, and y is
    /// ignored.
    pub fn linear(positions: &[f32]) -> Result<Self> {
        Self::cartesian(&positions.iter().map(|&x| Vec2::new(x, 0.0)).collect::<Vec<_>>())
    }

    /// Samples anywhere in a plane whose axes are any two quantities (freeform Cartesian).
    pub fn cartesian(positions: &[Vec2]) -> Result<Self> {
        Ok(Self { positions: positions.into(), kind: Kind::Cartesian(Bands::flat(positions)?) })
    }

    /// Samples that are velocities (freeform directional). Direction and speed blend separately,
    /// so half speed forwards mixes the forward sample with the one at the origin, and no other.
    pub fn directional(positions: &[Vec2]) -> Result<Self> {
        let kind = Kind::Directional(Directional::new(positions)?);
        Ok(Self { positions: positions.into(), kind })
    }

    /// Where the samples are.
    pub fn positions(&self) -> &[Vec2] {
        &self.positions
    }

    /// Writes each sample's weight at `point`.
    pub fn weights(&self, point: Vec2, weights: &mut [f32]) -> Result<()> {
        error::finite("a point in a blend space", &point.to_array())?;
        error::length("weights", self.positions.len(), weights.len())?;
        self.write_weights(point, weights);
        Ok(())
    }

    pub(crate) fn write_weights(&self, point: Vec2, weights: &mut [f32]) {
        match &self.kind {
            Kind::Cartesian(bands) => bands.weights(point.as_dvec2().extend(0.0), weights),
            Kind::Directional(space) => space.weights(point.as_dvec2(), weights),
        }
    }
}

#[derive(Clone, Debug)]
struct Bands {
    samples: Vec<Sample>,
}

#[derive(Clone, Debug)]
struct Sample {
    /// 1 over the number of samples in this place.
    share: f64,
    /// For each sample elsewhere, nearest first: its place, and the gradient of the band that
    /// rises from 0 there to 1 here.
    bands: Vec<(DVec3, DVec3)>,
}

impl Bands {
    fn flat(positions: &[Vec2]) -> Result<Self> {
        error::count("samples in a blend space", 1, BlendSpace::MAX_SAMPLES, positions.len())?;
        positions.iter().try_for_each(|at| error::finite("a sample's position", &at.to_array()))?;
        Ok(Self::new(
            &positions.iter().map(|at| Some(at.as_dvec2().extend(0.0))).collect::<Vec<_>>(),
        ))
    }

    /// A sample without a place takes no part.
    fn new(places: &[Option<DVec3>]) -> Self {
        let sample = |&here: &Option<DVec3>| {
            let Some(here) = here else { return Sample { share: 0.0, bands: Vec::new() } };
            let (same, mut others): (Vec<DVec3>, _) =
                places.iter().flatten().partition(|&&there| there == here);
            others.sort_by(|a, b| a.distance_squared(here).total_cmp(&b.distance_squared(here)));
            let band = |&there: &DVec3| (there, (here - there) / here.distance_squared(there));
            Sample { share: 1.0 / same.len() as f64, bands: others.iter().map(band).collect() }
        };
        Self { samples: places.iter().map(sample).collect() }
    }

    fn weights(&self, point: DVec3, weights: &mut [f32]) {
        for (weight, sample) in weights.iter_mut().zip(&self.samples) {
            let lowest = sample.bands.iter().try_fold(1.0, |lowest: f64, &(there, gradient)| {
                let height = (point - there).dot(gradient);
                (height > 0.0).then_some(height.min(lowest))
            });
            *weight = (lowest.unwrap_or(0.0) * sample.share) as f32;
        }
        // The nearest sample's bands are all at least ½, so only rounding, at a point absurdly far
        // away, can leave nothing.
        let mut total: f32 = weights.iter().sum();
        if total < f32::MIN_POSITIVE {
            weights.fill(1.0);
            total = weights.len() as f32;
        }
        weights.iter_mut().for_each(|weight| *weight /= total);
    }
}

#[derive(Clone, Debug)]
struct Directional {
    /// The samples away from the origin, on the cylinder.
    cylinder: Bands,
    /// Each sample's position and its length.
    velocities: Vec<(DVec2, f64)>,
    slowest: f64,
    fastest: f64,
    /// The Cartesian weights at the origin, where no direction is defined.
    standing: Vec<f32>,
}

impl Directional {
    /// How much a radian counts against a change of speed by the middle speed; Johansen's value.
    const RADIUS: f64 = 2.0;

    fn new(positions: &[Vec2]) -> Result<Self> {
        let mut standing = vec![0.0; positions.len()];
        Bands::flat(positions)?.weights(DVec3::ZERO, &mut standing);
        let velocities: Vec<_> =
            positions.iter().map(|at| at.as_dvec2()).map(|v| (v, v.length())).collect();
        let speeds = velocities.iter().map(|&(_, speed)| speed).filter(|&speed| speed > 0.0);
        let fastest = speeds.clone().fold(0.0, f64::max);
        let slowest = speeds.fold(fastest, f64::min);
        let mut space = Self { cylinder: Bands::new(&[]), velocities, slowest, fastest, standing };
        let places: Vec<_> = space.velocities.iter().map(|&(v, _)| space.on_cylinder(v)).collect();
        space.cylinder = Bands::new(&places);
        Ok(space)
    }

    fn on_cylinder(&self, velocity: DVec2) -> Option<DVec3> {
        let speed = velocity.length();
        (speed > 0.0 && self.fastest > 0.0).then(|| {
            let height =
                speed.clamp(self.slowest, self.fastest) / self.slowest.midpoint(self.fastest);
            (velocity * (Self::RADIUS / speed)).extend(height)
        })
    }

    fn weights(&self, point: DVec2, weights: &mut [f32]) {
        let Some(place) = self.on_cylinder(point) else {
            return weights.copy_from_slice(&self.standing);
        };
        self.cylinder.weights(place, weights);
        // The origin's weights make up for a point that is slower than its samples, but only
        // until the point reaches the first of them.
        let (mut speed, mut reached) = (0.0, 0.0);
        for (&weight, &(velocity, sample_speed)) in weights.iter().zip(&self.velocities) {
            speed += f64::from(weight) * sample_speed;
            if sample_speed > 0.0 {
                reached = f64::max(reached, point.dot(velocity) / velocity.dot(velocity));
            }
        }
        let moving = f64::max(point.length() / speed, reached).min(1.0) as f32;
        for (weight, standing) in weights.iter_mut().zip(&self.standing) {
            *weight = *weight * moving + standing * (1.0 - moving);
        }
    }
}
