//! Cubic paths, and travel along them at constant speed.

use glam::{DVec3, Vec3};

use crate::error::{self, Result};

/// How a Catmull-Rom spline spaces its points in time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Knots {
    /// Evenly. It may overshoot or loop where points are unevenly spaced.
    Uniform,
    /// By the square root of their distance, which makes no cusp or loop within a segment.
    #[default]
    Centripetal,
}

/// A piecewise cubic path through points.
///
/// Its parameter is `i` at point `i`. For constant speed, keep a distance and turn it into a
/// parameter with [`Spline::parameter_at`]. Both wrap on a closed path, and stop at the ends of
/// an open one.
#[derive(Clone, Debug)]
pub struct Spline {
    /// The coefficients of each segment, from the constant up.
    segments: Vec<[DVec3; 4]>,
    /// The distance from the start at each of [`STEPS`] per segment, and at the end.
    distances: Vec<f64>,
    closed: bool,
}

const STEPS: usize = 16;

impl Spline {
    /// The most points on one path.
    pub const MAX_POINTS: usize = 1 << 20;

    /// Passes through each point with its tangent, which is the derivative by the parameter.
    pub fn hermite(points: &[Vec3], tangents: &[Vec3], closed: bool) -> Result<Self> {
        error::length("tangents", points.len(), tangents.len())?;
        tangents.iter().try_for_each(|tangent| error::finite("a tangent", &tangent.to_array()))?;
        Self::new(points, closed, |i| [i, (i + 1) % points.len()].map(|i| tangents[i].as_dvec3()))
    }

    /// Passes through each point, with tangents found from its neighbours.
    pub fn catmull_rom(points: &[Vec3], knots: Knots, closed: bool) -> Result<Self> {
        Self::new(points, closed, |i| {
            let point = |i: usize| points[i % points.len()].as_dvec3();
            let chord = |i: usize| point(i + 1) - point(i);
            // An open path carries straight on past its ends.
            let before = chord(if closed { i + points.len() - 1 } else { i.saturating_sub(1) });
            let after = chord(if closed { i + 1 } else { (i + 1).min(points.len() - 2) });
            let interval = |chord: DVec3| match knots {
                Knots::Uniform => 1.0,
                Knots::Centripetal => chord.length().sqrt().max(1e-30),
            };
            let (chord, own) = (chord(i), interval(chord(i)));
            [before, after].map(|neighbour| {
                let other = interval(neighbour);
                (neighbour * (own / other) + chord * (other / own)) * (own / (own + other))
            })
        })
    }

    fn new(points: &[Vec3], closed: bool, tangents: impl Fn(usize) -> [DVec3; 2]) -> Result<Self> {
        error::count("points on a spline", 2, Self::MAX_POINTS, points.len())?;
        points.iter().try_for_each(|point| error::finite("a point", &point.to_array()))?;
        let segments: Vec<_> = (0..points.len() - usize::from(!closed))
            .map(|i| {
                let (start, end) =
                    (points[i].as_dvec3(), points[(i + 1) % points.len()].as_dvec3());
                let (chord, [a, b]) = (end - start, tangents(i));
                [start, a, 3.0 * chord - 2.0 * a - b, a + b - 2.0 * chord]
            })
            .collect();
        let mut distances = vec![0.0];
        for step in 0..segments.len() * STEPS {
            let (from, to) = step_bounds(step);
            distances.push(distances[step] + arc_length(&segments[step / STEPS], from, to));
        }
        Ok(Self { segments, distances, closed })
    }

    /// The parameter at the end of the path, which is its number of segments.
    pub fn end(&self) -> f64 {
        self.segments.len() as f64
    }

    /// The length of the whole path.
    pub fn length(&self) -> f64 {
        self.distances[self.distances.len() - 1]
    }

    /// The point at a parameter.
    pub fn position(&self, parameter: f64) -> Result<Vec3> {
        let (&[a, b, c, d], t) = self.locate(parameter)?;
        Ok((((d * t + c) * t + b) * t + a).as_vec3())
    }

    /// The derivative by the parameter. Normalised, it is the direction of travel.
    pub fn tangent(&self, parameter: f64) -> Result<Vec3> {
        let (segment, t) = self.locate(parameter)?;
        Ok(velocity(segment, t).as_vec3())
    }

    /// The parameter at a distance along the path.
    pub fn parameter_at(&self, distance: f64) -> Result<f64> {
        let distance = self.confine("a distance", distance, self.length())?;
        let step = self.distances[1..].partition_point(|&reached| reached < distance);
        let (segment, (from, to)) = (&self.segments[step / STEPS], step_bounds(step));
        let wanted = distance - self.distances[step];
        let whole = self.distances[step + 1] - self.distances[step];

        // Newton's method, halving instead where the path all but stops and it would overshoot.
        let (mut low, mut high) = (from, to);
        let mut t = if whole > 0.0 { from + (to - from) * wanted / whole } else { from };
        for _ in 0..32 {
            let excess = arc_length(segment, from, t) - wanted;
            if excess.abs() <= 1e-6 * whole {
                break;
            }
            (low, high) = if excess < 0.0 { (t, high) } else { (low, t) };
            let next = t - excess / velocity(segment, t).length();
            t = if low < next && next < high { next } else { low.midpoint(high) };
        }
        Ok((step / STEPS) as f64 + t)
    }

    fn locate(&self, parameter: f64) -> Result<(&[DVec3; 4], f64)> {
        let parameter = self.confine("a spline's parameter", parameter, self.end())?;
        let segment = (parameter as usize).min(self.segments.len() - 1);
        Ok((&self.segments[segment], parameter - segment as f64))
    }

    fn confine(&self, what: &'static str, value: f64, end: f64) -> Result<f64> {
        error::require(value.is_finite(), what, "finite", value)?;
        Ok(if self.closed && end > 0.0 { value.rem_euclid(end) } else { value.clamp(0.0, end) })
    }
}

/// Where a step of the distance table starts and ends within its segment.
fn step_bounds(step: usize) -> (f64, f64) {
    let nth = (step % STEPS) as f64;
    (nth / STEPS as f64, (nth + 1.0) / STEPS as f64)
}

fn velocity(&[_, b, c, d]: &[DVec3; 4], t: f64) -> DVec3 {
    (d * (3.0 * t) + 2.0 * c) * t + b
}

/// By three-point Gauss-Legendre quadrature.
fn arc_length(segment: &[DVec3; 4], from: f64, to: f64) -> f64 {
    let (middle, half) = (from.midpoint(to), (to - from) / 2.0);
    let speed = |node: f64| velocity(segment, middle + half * node).length();
    let node = 0.6_f64.sqrt();
    half * (8.0 * speed(0.0) + 5.0 * (speed(-node) + speed(node))) / 9.0
}
