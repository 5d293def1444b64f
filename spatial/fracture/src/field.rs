//! Fields that pin pieces, break bonds and steer fragments.

use glam::{Affine3A, Vec3};

use crate::region::mirrors;
use crate::{Bond, Falloff, Piece, Region};

/// Pins the pieces that have their centre or a corner in its region.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(jogak_reflect::Reflect))]
pub struct AnchorField {
    /// Where it acts.
    pub region: Region,
}

/// Breaks the bonds in its region that are weaker than it is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(jogak_reflect::Reflect))]
pub struct StrainField {
    /// Where it acts.
    pub region: Region,
    /// How it weakens toward the edge.
    pub falloff: Falloff,
    /// When it acts.
    pub timing: Timing,
    /// Radial strains every bond alike. Directional strains those most that face along it. Noise
    /// strains in patches.
    pub direction: Direction,
    /// Against bonds of about 1. The default, 4, breaks all but a rare large one.
    pub strain: f32,
}

/// Accelerates the fragments in its region, whatever their mass.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(jogak_reflect::Reflect))]
pub struct ForceField {
    /// Where it acts.
    pub region: Region,
    /// How it weakens toward the edge.
    pub falloff: Falloff,
    /// When it acts.
    pub timing: Timing,
    /// Which way it pushes.
    pub direction: Direction,
    /// In m/s²; a negative one pulls. The default is 10.
    pub acceleration: f32,
}

/// Which way a field points.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(jogak_reflect::Reflect))]
#[cfg_attr(feature = "reflect", reflect(name = "FieldDirection"))]
pub enum Direction {
    /// Away from the region's centre.
    #[default]
    Radial,
    /// One way, which turns with the region. Its length does not matter.
    Directional(Vec3),
    /// A way and a strength that change smoothly from place to place.
    Noise {
        /// The size of a patch, in metres.
        wavelength: f32,
        /// Chooses the pattern.
        seed: u32,
    },
}

/// When a field acts, in seconds from whatever the caller takes as the start. The default is always.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(jogak_reflect::Reflect))]
#[cfg_attr(feature = "reflect", reflect(name = "FieldTiming"))]
pub struct Timing {
    /// When it begins.
    pub start: f32,
    /// How long it lasts; without one it never ends. Keep it longer than a step of the simulation.
    pub duration: Option<f32>,
    /// How long it takes to reach full strength. A strain that grows breaks weak bonds first.
    pub ramp: f32,
    /// How fast it spreads from the region's centre, in m/s; without one it is everywhere at once.
    pub speed: Option<f32>,
}

impl Timing {
    /// From 0 to 1, at `distance` from the centre.
    pub fn weight(&self, seconds: f32, distance: f32) -> f32 {
        let age = seconds - self.start - self.speed.map_or(0.0, |speed| distance / speed);
        match age >= 0.0 && self.duration.is_none_or(|duration| age < duration) {
            true if age < self.ramp => age / self.ramp,
            true => 1.0,
            false => 0.0,
        }
    }
}

impl Direction {
    /// The region's rotation carries all of a transform but a mirror's flip of X.
    fn transformed(self, transform: Affine3A) -> Self {
        match self {
            Self::Directional(way) if mirrors(transform) => Self::Directional(way.with_x(-way.x)),
            _ => self,
        }
    }

    /// Of length 1 at most.
    fn at(self, region: &Region, point: Vec3) -> Vec3 {
        match self {
            Self::Radial => (point - region.center).normalize_or(Vec3::Y),
            Self::Directional(way) => (region.rotation * way).normalize_or_zero(),
            Self::Noise { wavelength, seed } => {
                let value = noise((point - region.center) / wavelength, seed);
                if value.is_finite() { value.clamp_length_max(1.0) } else { Vec3::ZERO }
            }
        }
    }
}

/// Random vectors on the integer grid, blended smoothly between.
fn noise(point: Vec3, seed: u32) -> Vec3 {
    let (cell, t) = (point.floor(), point - point.floor());
    let t = t * t * (3.0 - 2.0 * t);
    let corner = |index: u32| {
        let side = Vec3::from([1, 2, 4].map(|bit| f32::from(index & bit != 0)));
        let mix = |hash: u64, it: i32| fastrand::Rng::with_seed(hash ^ it as u64).u64(..);
        let hash = (cell + side).as_ivec3().to_array().into_iter().fold(mix(1, seed as i32), mix);
        let vector =
            Vec3::from([0, 16, 32].map(|shift| f32::from((hash >> shift) as i16) / 32768.0));
        vector * (side * t + (1.0 - side) * (1.0 - t)).element_product()
    };
    (0..8).map(corner).sum()
}

fn weight(region: &Region, falloff: Falloff, timing: Timing, point: Vec3, seconds: f32) -> f32 {
    region.weight(point, falloff) * timing.weight(seconds, point.distance(region.center))
}

impl AnchorField {
    /// Whether it holds the piece. The field is in the space of the unbroken mesh.
    pub fn pins(&self, piece: &Piece) -> bool {
        let mut offsets = [Vec3::ZERO].iter().chain(&piece.mesh.positions);
        offsets.any(|offset| self.region.contains(piece.mass.center + offset))
    }

    /// See [`Region::transformed`].
    #[must_use]
    pub fn transformed(self, transform: Affine3A) -> Self {
        Self { region: self.region.transformed(transform) }
    }
}

impl StrainField {
    /// The strain on a bond. The field is in the space of the unbroken mesh.
    pub fn on(&self, bond: &Bond, seconds: f32) -> f32 {
        let weight = weight(&self.region, self.falloff, self.timing, bond.center, seconds);
        let share = match self.direction {
            _ if weight == 0.0 => return 0.0,
            Direction::Radial => 1.0,
            way @ Direction::Directional(_) => {
                way.at(&self.region, bond.center).dot(bond.normal).abs()
            }
            way @ Direction::Noise { .. } => way.at(&self.region, bond.center).length(),
        };
        self.strain * weight * share
    }

    /// See [`Region::transformed`].
    #[must_use]
    pub fn transformed(self, transform: Affine3A) -> Self {
        let direction = self.direction.transformed(transform);
        Self { region: self.region.transformed(transform), direction, ..self }
    }
}

impl ForceField {
    /// The acceleration of a fragment at this point. Multiply by its mass for the force.
    pub fn at(&self, point: Vec3, seconds: f32) -> Vec3 {
        match weight(&self.region, self.falloff, self.timing, point, seconds) {
            0.0 => Vec3::ZERO,
            weight => self.acceleration * weight * self.direction.at(&self.region, point),
        }
    }

    /// See [`Region::transformed`].
    #[must_use]
    pub fn transformed(self, transform: Affine3A) -> Self {
        let direction = self.direction.transformed(transform);
        Self { region: self.region.transformed(transform), direction, ..self }
    }
}

impl Default for StrainField {
    fn default() -> Self {
        let (region, falloff, timing, direction) = Default::default();
        Self { region, falloff, timing, direction, strain: 4.0 }
    }
}

impl Default for ForceField {
    fn default() -> Self {
        let (region, falloff, timing, direction) = Default::default();
        Self { region, falloff, timing, direction, acceleration: 10.0 }
    }
}
