//! From channels to a compressed clip.

use std::collections::HashSet;
use std::ops::Range;

use bytemuck::Zeroable;
use glam::{DQuat, DVec4};

use super::curve::{Curve, Frame, same_side};
use super::desc::{Additive, Channel, ClipDesc, Interpolation, Property, Tolerance};
use super::fit::fit;
use super::keys::{Keys, Track, WINDOW};
use super::{Clip, root_motion};
use crate::error::{self, Error, Result};
use crate::pose::{LINEAR_ROWS, Layout, Pose};
use crate::simd::LANES;
use crate::skeleton::Skeleton;

/// The shares of a tolerance that go to the choice of frames and to rounding keys to 16 bits. What
/// is left covers peaks between the points that the fit examines.
const FIT_SHARE: f64 = 0.6;
const ROUNDING_SHARE: f64 = 0.3;

/// Exporters leave specks such as 1e-20 where they mean 0. Their products would be subnormal
/// numbers, which processors are slow on.
const NOISE: f32 = 1e-8;

impl Clip {
    /// Checks and compresses a clip.
    pub fn new(skeleton: &Skeleton, desc: &ClipDesc) -> Result<Self> {
        let Tolerance { translation, rotation, scale } = desc.tolerance;
        for tolerance in [translation, scale] {
            let usable = (1e-7..f32::INFINITY).contains(&tolerance);
            error::require(usable, "a tolerance", "finite and at least 1e-7", tolerance)?;
        }
        let usable = (2e-4..=0.1).contains(&rotation);
        error::require(usable, "a rotation tolerance", "from 0.0002 to 0.1", rotation)?;
        if let Some(Additive::Pose(reference)) = &desc.additive {
            skeleton.expect_whole(reference)?;
        }
        build(skeleton, desc).map_err(|problem| Error::Clip { clip: desc.name.clone(), problem })
    }
}

fn build(skeleton: &Skeleton, desc: &ClipDesc) -> Result<Clip, String> {
    let mut curves = Curves::hold(skeleton.rest_pose(), desc.tolerance);
    let mut animated = HashSet::new();
    for (index, channel) in desc.channels.iter().enumerate() {
        let Channel { joint, property, .. } = *channel;
        let outcome = if animated.insert((joint, property)) {
            curves.animate(skeleton, channel)
        } else {
            Err("an earlier channel animates the same".into())
        };
        outcome.map_err(|why| format!("channel {index} ({property:?} of joint {joint}): {why}"))?;
    }

    let times = || desc.channels.iter().flat_map(|channel| &channel.times).copied();
    let mut range = 0.0..times().fold(0.0, f32::max);
    match &desc.additive {
        Some(_) if desc.root_motion.is_some() => {
            return Err("an additive clip cannot have root motion".into());
        }
        Some(Additive::FirstFrame) => {
            let first = times().fold(range.end, f32::min);
            range.start = times().filter(|&time| time > first).fold(range.end, f32::min);
            curves.all_mut().for_each(|curve| subtract(curve, curve.value(Frame::before(first))));
        }
        Some(Additive::Pose(pose)) => {
            let mut reference = Curves::hold(pose, desc.tolerance);
            for (curve, reference) in curves.all_mut().zip(reference.all_mut()) {
                subtract(curve, reference.values[0]);
            }
        }
        None => {}
    }
    let extract = |root| root_motion::extract(skeleton, root, &mut curves, range.end);
    let root = desc.root_motion.map(extract).transpose()?;

    Ok(Clip {
        name: desc.name.as_str().into(),
        layout: skeleton.layout(),
        duration: range.end - range.start,
        additive: desc.additive.is_some(),
        keys: compress(skeleton.layout(), &curves, range)?,
        root,
        events: Default::default(),
    })
}

/// Makes a curve the difference that `Pose::layer` adds to `reference` to get the curve back.
fn subtract(curve: &mut Curve, reference: DVec4) {
    if curve.is_rotation {
        curve.map(|q| (DQuat::from_vec4(reference).conjugate() * DQuat::from_vec4(q)).into());
    } else {
        curve.shift(-reference);
    }
}

/// A curve for everything in a pose.
pub(super) struct Curves {
    pub(super) translations: Vec<Curve>,
    pub(super) rotations: Vec<Curve>,
    pub(super) scales: Vec<Curve>,
    morph_weights: Vec<Curve>,
}

impl Curves {
    fn hold(pose: &Pose, tolerance: Tolerance) -> Self {
        let vector = |v: glam::Vec3, limit| Curve::constant(false, v.extend(0.0).as_dvec4(), limit);
        let rotation = |q: glam::Quat| {
            Curve::constant(true, DVec4::from(q.as_dquat()).normalize(), tolerance.rotation)
        };
        Self {
            translations: pose
                .transforms()
                .map(|joint| vector(joint.translation, tolerance.translation))
                .collect(),
            rotations: pose.transforms().map(|joint| rotation(joint.rotation)).collect(),
            scales: pose.transforms().map(|joint| vector(joint.scale, tolerance.scale)).collect(),
            morph_weights: pose
                .morph_weights()
                .iter()
                .map(|&weight| vector(glam::Vec3::X * weight, tolerance.scale))
                .collect(),
        }
    }

    fn all_mut(&mut self) -> impl Iterator<Item = &mut Curve> {
        let Self { translations, rotations, scales, morph_weights } = self;
        [translations, rotations, scales, morph_weights].into_iter().flatten()
    }

    fn animate(&mut self, skeleton: &Skeleton, channel: &Channel) -> Result<(), String> {
        let Channel { joint, property, interpolation, ref times, ref values } = *channel;
        let text = |error: Error| error.to_string();
        error::index("joint", joint, self.rotations.len()).map_err(text)?;
        let (curves, width) = match property {
            Property::Translation => (&mut self.translations[joint..=joint], 3),
            Property::Rotation => (&mut self.rotations[joint..=joint], 4),
            Property::Scale => (&mut self.scales[joint..=joint], 3),
            Property::MorphWeights => (&mut self.morph_weights[skeleton.morph_range(joint)], 1),
        };
        let cubic = interpolation == Interpolation::Cubic;
        let value_width = curves.len() * width;
        let key_width = if cubic { 3 * value_width } else { value_width };
        if curves.is_empty() {
            return Err("the joint has no morph targets".into());
        }
        if times.is_empty() {
            return Err("it has no keys".into());
        }
        error::length("numbers", times.len() * key_width, values.len()).map_err(text)?;
        // The margin keeps differences and overshoots of values finite as well.
        if let Some(value) = values.iter().find(|value| !(-1e30..=1e30).contains(*value)) {
            return Err(format!("a value is {value}"));
        }
        times.iter().try_for_each(|&time| error::non_negative("a time", time)).map_err(text)?;
        if let Some(pair) = times.windows(2).find(|pair| pair[0] > pair[1]) {
            return Err(format!("the key at {} s follows one at {} s", pair[1], pair[0]));
        }

        for (nth, curve) in curves.iter_mut().enumerate() {
            let read = |key: &[f32], part: usize| {
                let numbers = &key[part * value_width + nth * width..][..width];
                DVec4::from([0, 1, 2, 3].map(|c| numbers.get(c).map_or(0.0, |&x| x.into())))
            };
            let keys = values.chunks_exact(key_width);
            curve.interpolation = interpolation;
            curve.times.clone_from(times);
            curve.values = keys.clone().map(|key| read(key, cubic.into())).collect();
            if cubic {
                curve.tangents = keys.map(|key| [read(key, 0), read(key, 2)]).collect();
            }
            if curve.is_rotation {
                for (value, time) in curve.values.iter_mut().zip(times) {
                    let unit = value.try_normalize();
                    let unit = unit.ok_or_else(|| format!("the rotation at {time} s is all 0"))?;
                    // Tangents are in proportion to the values as they were given.
                    *value = if cubic { *value } else { unit };
                }
            }
        }
        Ok(())
    }
}

fn compress(layout: Layout, curves: &Curves, range: Range<f32>) -> Result<Keys, String> {
    let Curves { translations, rotations, scales, morph_weights } = curves;
    let [translations, rotations, scales, morph_weights] =
        [translations, rotations, scales, morph_weights].map(|curves| {
            let moves = |curve: &Curve| !curve.is_constant(range.clone(), ROUNDING_SHARE);
            curves.iter().map(|curve| (curve, moves(curve))).collect::<Vec<_>>()
        });
    let all = [&translations, &rotations, &scales, &morph_weights].into_iter().flatten();
    let moving: Vec<_> = all.filter_map(|&(curve, moves)| moves.then_some(curve)).collect();
    let frames = fit(&moving, range.start, range.end, FIT_SHARE)?;
    let values = |&(curve, moves): &(&Curve, bool)| -> Vec<DVec4> {
        frames[..if moves { frames.len() } else { 1 }].iter().map(|&f| curve.value(f)).collect()
    };

    let mut packer = Packer::new(layout);
    for (block, curves) in rotations.chunks(LANES).enumerate() {
        packer.rotations(block, curves.iter().map(values).collect());
    }
    let vector_rows = (0..).step_by(LINEAR_ROWS).zip(translations.chunks(LANES));
    let vector_rows = vector_rows.chain((3..).step_by(LINEAR_ROWS).zip(scales.chunks(LANES)));
    let morph_rows = (layout.first_morph_row()..).zip(morph_weights.chunks(LANES));
    for ((row, curves), width) in vector_rows.map(|r| (r, 3)).chain(morph_rows.map(|r| (r, 1))) {
        let lanes: Vec<_> = curves.iter().map(values).collect();
        for c in 0..width {
            let lanes = lanes.iter().map(|lane| lane.iter().map(|value| value[c]).collect());
            packer.linear(row + c, lanes.collect(), curves[0].0.tolerance * ROUNDING_SHARE);
        }
    }
    if !packer.base.as_flattened().iter().all(|number| number.abs() < 1e35) {
        return Err("a cubic curve overshoots what an f32 can hold".into());
    }
    Ok(packer.finish(frames.iter().map(|frame| frame.time - range.start).collect()))
}

/// Rounds values to 16-bit keys and lays them out as [`Keys`] describes.
struct Packer {
    blocks: usize,
    base: Vec<[f32; LANES]>,
    tracks: Vec<Track>,
    /// For each place in a frame, its key in every frame.
    columns: Vec<Vec<i16>>,
}

impl Packer {
    fn new(layout: Layout) -> Self {
        let identity = Pose::identity(layout);
        let rows = identity.rotations.as_flattened().iter().chain(&identity.linear);
        let base = rows.map(|row| row.0).collect();
        Self { blocks: layout.blocks(), base, tracks: Vec::new(), columns: Vec::new() }
    }

    fn track(&self, row: usize) -> Track {
        let offset = (self.columns.len() * size_of::<i16>()) as u32;
        Track { row: row as u32, offset, ..Track::zeroed() }
    }

    /// Each lane has a value for every frame, or a single one if it is constant.
    fn rotations(&mut self, block: usize, mut lanes: Vec<Vec<DVec4>>) {
        let mut track = self.track(0);
        let mut columns: [Vec<_>; 4] = Default::default();
        for (lane, values) in lanes.iter_mut().enumerate() {
            for frame in 1..values.len() {
                values[frame] = same_side(values[frame], values[frame - 1]);
            }
            let mut components =
                [0, 1, 2, 3].map(|c| values.iter().map(|q| q[c]).collect::<Vec<_>>());
            for (c, component) in components.iter_mut().enumerate() {
                self.base[4 * block + c][lane] = centre(component);
            }
            if values.len() > 1 {
                track.moving |= 1 << lane;
                track.units[lane] = unit(components.iter().map(|c| reach(c)).fold(0.0, f64::max));
                for (columns, component) in columns.iter_mut().zip(&mut components) {
                    columns.push(round(component, track.units[lane]));
                }
            }
        }
        self.columns.extend(columns.into_iter().flatten());
        self.tracks.push(track);
    }

    fn linear(&mut self, row: usize, mut lanes: Vec<Vec<f64>>, tolerance: f64) {
        for (base, values) in self.base[4 * self.blocks + row].iter_mut().zip(&mut lanes) {
            *base = centre(values);
        }
        // Two rounds of 16 bits are finer than an `f32`.
        for _ in 0..2 {
            let mut track = self.track(row);
            for (lane, values) in lanes.iter_mut().enumerate() {
                if values.len() > 1 && reach(values) > tolerance {
                    track.moving |= 1 << lane;
                    track.units[lane] = unit(reach(values));
                    self.columns.push(round(values, track.units[lane]));
                }
            }
            self.tracks.extend((track.moving != 0).then_some(track));
        }
    }

    fn finish(self, times: Vec<f32>) -> Keys {
        let keys = (0..times.len()).flat_map(|frame| self.columns.iter().map(move |c| c[frame]));
        let frames: Vec<u8> = keys.flat_map(i16::to_le_bytes).chain([0; WINDOW]).collect();
        Keys::new(times.into(), self.base.into(), self.tracks.into(), frames.into())
    }
}

/// Takes the middle of their range out of `values`, and returns it.
fn centre(values: &mut [f64]) -> f32 {
    let (low, high) = values.iter().fold((f64::MAX, f64::MIN), |(l, h), &v| (l.min(v), h.max(v)));
    let centre = low.midpoint(high) as f32;
    let centre = if centre.abs() < NOISE { 0.0 } else { centre };
    values.iter_mut().for_each(|value| *value -= f64::from(centre));
    centre
}

fn reach(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |reach, value| value.abs().max(reach))
}

fn unit(reach: f64) -> f32 {
    ((reach / f64::from(i16::MAX)) as f32).max(1e-15)
}

/// Gives `values` in whole `unit`s, and leaves in them what that misses.
fn round(values: &mut [f64], unit: f32) -> Vec<i16> {
    let round = |value: &mut f64| {
        let key = (*value / f64::from(unit)).round() as i16;
        *value -= f64::from(key) * f64::from(unit);
        key
    };
    values.iter_mut().map(round).collect()
}
