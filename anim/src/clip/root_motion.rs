//! A character's travel: taken out of a clip as it is built, and given back step by step.

use glam::{DMat4, DQuat, DVec3, DVec4, Quat, Vec3};

use super::build::Curves;
use super::curve::{Curve, Frame, same_side};
use super::desc::Interpolation;
use super::fit::fit;
use super::keys::bracket;
use super::section::Section;
use crate::error;
use crate::playhead::{Span, Wrap};
use crate::skeleton::Skeleton;

/// Which movement of a clip is the character's travel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RootMotionDesc {
    /// The joint that carries the character. Its ancestors may be turned and scaled, but the clip
    /// must not move them.
    pub joint: usize,
    /// The up axis in model space. The default is +Y.
    pub up: Vec3,
    /// Whether turning about `up` is travel, as it is by default, or stays in the pose.
    pub yaw: bool,
    /// Whether movement along `up` is travel too. By default it stays in the pose.
    pub vertical: bool,
}

impl Default for RootMotionDesc {
    fn default() -> Self {
        Self { joint: 0, up: Vec3::Y, yaw: true, vertical: false }
    }
}

/// One step of travel, in the character's model space as it stood before the step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RootMotion {
    /// How far the model's origin moved.
    pub translation: Vec3,
    /// Radians about `up`, anticlockwise seen from above. Whole turns are kept.
    pub yaw: f32,
    /// The unit axis of `yaw`.
    pub up: Vec3,
}

impl RootMotion {
    /// Standing still.
    pub const NONE: Self = Self { translation: Vec3::ZERO, yaw: 0.0, up: Vec3::Y };

    /// The yaw as a quaternion.
    pub fn rotation(self) -> Quat {
        Quat::from_axis_angle(self.up, self.yaw)
    }

    /// Moves and turns a character by this step.
    pub fn apply(self, position: &mut Vec3, rotation: &mut Quat) {
        *position += *rotation * self.translation;
        *rotation = (*rotation * self.rotation()).normalize();
    }

    /// This step followed by `next`.
    pub fn then(self, next: Self) -> Self {
        if self.yaw == 0.0 {
            return self.plus(next, 1.0);
        }
        self.plus(Self { translation: self.rotation() * next.translation, ..next }, 1.0)
    }

    /// Adds a term to a weighted sum.
    pub(crate) fn plus(self, other: Self, weight: f32) -> Self {
        Self {
            translation: self.translation + other.translation * weight,
            yaw: self.yaw + other.yaw * weight,
            up: if other == Self::NONE { self.up } else { other.up },
        }
    }
}

impl Default for RootMotion {
    fn default() -> Self {
        Self::NONE
    }
}

#[derive(Clone, Debug)]
pub(super) struct RootTrack {
    pub(super) up: Vec3,
    /// Where the joint starts in model space. The character turns about this point.
    pub(super) pivot: Vec3,
    pub(super) times: Section<f32>,
    /// How far the joint has travelled at each time, and its yaw. These are not rounded to 16 bits,
    /// since an error at either end would add up over loops.
    pub(super) keys: Section<[f32; 4]>,
}

/// A yaw about the track's up axis, and then a translation.
#[derive(Clone, Copy, Default)]
struct Placement {
    translation: DVec3,
    yaw: f64,
}

impl RootTrack {
    pub(super) fn memory_used(&self) -> usize {
        size_of_val(&*self.times) + size_of_val(&*self.keys)
    }

    pub(super) fn over(&self, span: Span, duration: f32) -> RootMotion {
        let at = |phase| self.at(span.wrap.fraction(phase) * f64::from(duration));
        let mut step = self.inverse(at(span.from));
        let loops = span.to.floor() - span.from.floor();
        if span.wrap == Wrap::Loop && loops != 0.0 {
            // Squaring makes a million loops cost twenty products.
            let whole = self.at(duration.into());
            let mut power = if loops < 0.0 { self.inverse(whole) } else { whole };
            let mut loops = loops.abs() as u64;
            while loops > 0 {
                if loops & 1 == 1 {
                    step = self.compose(step, power);
                }
                power = self.compose(power, power);
                loops >>= 1;
            }
        }
        let Placement { translation, yaw } = self.compose(step, at(span.to));
        RootMotion { translation: translation.as_vec3(), yaw: yaw as f32, up: self.up }
    }

    /// Where the model is at `time`, seen from where it started.
    fn at(&self, time: f64) -> Placement {
        let (before, after) = bracket(&self.times, time);
        let [a, b] = [before, after].map(|key| DVec4::from(self.keys[key].map(f64::from)));
        let [start, end] = [before, after].map(|key| f64::from(self.times[key]));
        let key = if before == after { a } else { a.lerp(b, (time - start) / (end - start)) };
        let pivot = self.pivot.as_dvec3();
        Placement { translation: key.truncate() + (pivot - self.turn(key.w, pivot)), yaw: key.w }
    }

    fn turn(&self, yaw: f64, vector: DVec3) -> DVec3 {
        if yaw == 0.0 {
            return vector;
        }
        DQuat::from_axis_angle(self.up.as_dvec3().normalize(), yaw) * vector
    }

    fn compose(&self, first: Placement, second: Placement) -> Placement {
        let translation = first.translation + self.turn(first.yaw, second.translation);
        Placement { translation, yaw: first.yaw + second.yaw }
    }

    fn inverse(&self, Placement { translation, yaw }: Placement) -> Placement {
        Placement { translation: -self.turn(-yaw, translation), yaw: -yaw }
    }
}

/// The share of a tolerance that the track may use up.
const TRACK_SHARE: f64 = 0.05;

/// Takes the travel out of the root joint's curves, so that the track undoes the change.
pub(super) fn extract(
    skeleton: &Skeleton,
    desc: RootMotionDesc,
    curves: &mut Curves,
    duration: f32,
) -> Result<RootTrack, String> {
    let joint = desc.joint;
    error::index("root joint", joint, skeleton.joints().len()).map_err(|e| e.to_string())?;
    let up = desc.up.as_dvec3().try_normalize().ok_or("the up axis has no direction")?;
    let parent = parent_to_model(skeleton, joint, curves, duration)?;
    let to_local = parent.inverse();
    if !to_local.is_finite() {
        return Err("an ancestor of the root joint has a scale of 0".into());
    }

    let translation = &mut curves.translations[joint];
    let start = translation.value(Frame::at(0.0));
    let travel_of = |local: DVec4| {
        let moved = parent.transform_vector3(local.truncate());
        if desc.vertical { moved } else { moved.reject_from_normalized(up) }
    };
    translation.shift(-start);
    let mut travel = translation.clone();
    travel.map(|local| travel_of(local).extend(0.0));
    translation.map(|local| local - to_local.transform_vector3(travel_of(local)).extend(0.0));
    translation.shift(start);

    let rotation = &mut curves.rotations[joint];
    let mut yaw = Curve::constant(false, DVec4::ZERO, rotation.tolerance as f32);
    if desc.yaw {
        if rotation.interpolation == Interpolation::Cubic {
            *rotation = rotation.resampled(&fit(&[rotation], 0.0, duration, TRACK_SHARE)?);
        }
        // A mirror above the joint reverses its sense of turning.
        let axis = to_local.transform_vector3(up).normalize() * parent.determinant().signum();
        yaw = Curve { tolerance: yaw.tolerance, ..twist(rotation, axis) };
        rotation.removed_turn = Some((axis, Box::new(yaw.clone())));
    }

    let frames = fit(&[&travel, &yaw], 0.0, duration, TRACK_SHARE)?;
    let key = |&frame| travel.value(frame).with_w(yaw.value(frame).x).as_vec4().to_array();
    Ok(RootTrack {
        up: up.as_vec3(),
        pivot: parent.transform_point3(start.truncate()).as_vec3(),
        times: frames.iter().map(|frame| frame.time).collect::<Vec<_>>().into(),
        keys: frames.iter().map(key).collect::<Vec<_>>().into(),
    })
}

fn parent_to_model(
    skeleton: &Skeleton,
    joint: usize,
    curves: &Curves,
    duration: f32,
) -> Result<DMat4, String> {
    skeleton.ancestors(joint).try_fold(DMat4::IDENTITY, |below, above| {
        let curves = [&curves.scales[above], &curves.rotations[above], &curves.translations[above]];
        if !curves.iter().all(|curve| curve.is_constant(0.0..duration, 1.0)) {
            return Err(format!("joint {above} moves, so it, not joint {joint}, is the root"));
        }
        let [scale, rotation, translation] = curves.map(|curve| curve.value(Frame::at(0.0)));
        let (scale, rotation) = (scale.truncate(), DQuat::from_vec4(rotation));
        Ok(DMat4::from_scale_rotation_translation(scale, rotation, translation.truncate()) * below)
    })
}

/// The angle that a rotation has turned about `axis` since time 0, at each of its keys.
fn twist(rotation: &Curve, axis: DVec3) -> Curve {
    let start = DQuat::from_vec4(rotation.value(Frame::at(0.0))).conjugate();
    let (mut last, mut angle) = (DVec4::W, 0.0);
    let values = rotation.values.iter().map(|&key| {
        last = same_side((DQuat::from_vec4(key) * start).into(), last);
        let (sine, cosine) = (last.truncate().dot(axis), last.w);
        // Upside down, as in the middle of a somersault, no yaw is defined and the last one holds.
        if sine.hypot(cosine) > 0.5 {
            let turn = std::f64::consts::TAU;
            let change = 2.0 * sine.atan2(cosine) - angle;
            angle += change - (change / turn).round() * turn;
        }
        DVec4::X * angle
    });
    Curve { is_rotation: false, values: values.collect(), ..rotation.clone() }
}
