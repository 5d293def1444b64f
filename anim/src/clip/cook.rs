//! Compressed clips as a file that is used where it lies.

use std::sync::Arc;

use bytemuck::Pod;
use glam::{Quat, Vec3};
use rkyv::primitive::{ArchivedF32, ArchivedU32};
use rkyv::rancor::BoxedError;
use rkyv::util::AlignedVec;

use super::keys::{Keys, WINDOW};
use super::root_motion::RootTrack;
use super::section::Section;
use super::{Clip, Event};
use crate::error::{Error, Result};
use crate::skeleton::{Joint, Skeleton};
use crate::transform::Transform;

pub(super) type Bytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// Ends in the version of the layout. Its length keeps the archive after it aligned.
const HEADER: &[u8; 16] = b"jogak-anim v0001";

/// A skeleton and its clips, to save once compressed and load without compressing again.
#[derive(Clone, Debug)]
pub struct Cooked {
    /// What the clips animate.
    pub skeleton: Skeleton,
    /// With their events and root motion.
    pub clips: Vec<Clip>,
}

#[derive(rkyv::Archive, rkyv::Serialize)]
struct File {
    fingerprint: u64,
    joints: Vec<StoredJoint>,
    clips: Vec<StoredClip>,
}

#[derive(rkyv::Archive, rkyv::Serialize)]
struct StoredJoint {
    name: String,
    parent: Option<u32>,
    translation: [f32; 3],
    rotation: [f32; 4],
    scale: [f32; 3],
    morph_weights: Vec<f32>,
}

/// Sections are stored as words, which aligns them.
#[derive(rkyv::Archive, rkyv::Serialize)]
struct StoredClip {
    name: String,
    additive: bool,
    events: Vec<(String, f32)>,
    times: Vec<u32>,
    base: Vec<u32>,
    tracks: Vec<u32>,
    frames: Vec<u8>,
    root: Option<StoredRoot>,
}

#[derive(rkyv::Archive, rkyv::Serialize)]
struct StoredRoot {
    up: [f32; 3],
    pivot: [f32; 3],
    times: Vec<u32>,
    keys: Vec<u32>,
}

impl Cooked {
    /// The bytes of a cooked file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let layout = self.skeleton.layout();
        self.clips.iter().try_for_each(|clip| clip.expect_layout(layout))?;
        if self.clips.iter().map(Clip::memory_used).sum::<usize>() > 1 << 30 {
            return Err(problem("the clips are over the limit of 1 GiB for one file"));
        }
        let file = File {
            fingerprint: layout.skeleton,
            joints: self.skeleton.joints().iter().map(store_joint).collect(),
            clips: self.clips.iter().map(store_clip).collect(),
        };
        Ok([HEADER, &rkyv::to_bytes::<BoxedError>(&file).map_err(problem)?[..]].concat())
    }

    /// Validates a cooked file, held in a `Vec`, a memory map or a static.
    ///
    /// The clips share `bytes` and sample from them in place; only names, events and the skeleton
    /// are copied. Bytes that are not aligned to 8 are first copied whole.
    pub fn from_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self> {
        let mut bytes: Bytes = Arc::new(bytes);
        if !(*bytes).as_ref().as_ptr().cast::<u64>().is_aligned() {
            let mut aligned = AlignedVec::<16>::new();
            aligned.extend_from_slice((*bytes).as_ref());
            bytes = Arc::new(aligned);
        }
        let archive = (*bytes).as_ref().strip_prefix(HEADER).ok_or_else(|| {
            problem("this is not a cooked file, or was cooked by a later version")
        })?;
        if cfg!(target_endian = "big") {
            return Err(problem("a big-endian processor cannot read them in place"));
        }
        let file = rkyv::access::<ArchivedFile, BoxedError>(archive)
            .map_err(|error| problem(format!("the file is damaged or cut short ({error})")))?;

        let skeleton = Skeleton::new(file.joints.iter().map(load_joint).collect::<Vec<_>>())?;
        if skeleton.layout().skeleton != file.fingerprint {
            return Err(problem("the skeleton is damaged"));
        }
        let clips = file.clips.iter().map(|stored| {
            let damaged = || problem(format!("clip {:?} is damaged", stored.name));
            let events = stored.events.iter();
            let events = events.map(|e| Event { name: e.0.as_str().into(), time: e.1.into() });
            let clip = load_clip(&bytes, &skeleton, stored).ok_or_else(damaged)?;
            clip.with_events(events.collect::<Vec<_>>())
        });
        let clips = clips.collect::<Result<_>>()?;
        Ok(Self { skeleton, clips })
    }
}

fn problem(problem: impl ToString) -> Error {
    Error::Format { format: "cooked clips", problem: problem.to_string() }
}

fn store_joint(joint: &Joint) -> StoredJoint {
    StoredJoint {
        name: joint.name.clone(),
        parent: joint.parent.map(|parent| parent as u32),
        translation: joint.rest.translation.into(),
        rotation: joint.rest.rotation.into(),
        scale: joint.rest.scale.into(),
        morph_weights: joint.morph_weights.clone(),
    }
}

fn load_joint(stored: &ArchivedStoredJoint) -> Joint {
    Joint {
        name: stored.name.as_str().into(),
        parent: stored.parent.as_ref().map(|parent| parent.to_native() as usize),
        rest: Transform {
            translation: vector(stored.translation),
            rotation: Quat::from_array(stored.rotation.map(f32::from)),
            scale: vector(stored.scale),
        },
        morph_weights: stored.morph_weights.iter().map(f32::from).collect(),
    }
}

fn vector(stored: [ArchivedF32; 3]) -> Vec3 {
    stored.map(f32::from).into()
}

fn store_clip(clip: &Clip) -> StoredClip {
    fn words<T: Pod>(section: &Section<T>) -> Vec<u32> {
        bytemuck::cast_slice(section).to_vec()
    }
    StoredClip {
        name: clip.name().into(),
        additive: clip.additive,
        events: clip.events.iter().map(|event| (event.name.clone(), event.time)).collect(),
        times: words(&clip.keys.times),
        base: words(&clip.keys.base),
        tracks: words(&clip.keys.tracks),
        frames: clip.keys.frames.to_vec(),
        root: clip.root.as_ref().map(|root| StoredRoot {
            up: root.up.into(),
            pivot: root.pivot.into(),
            times: words(&root.times),
            keys: words(&root.keys),
        }),
    }
}

/// The clip, if sampling it stays within its sections and reads only finite numbers.
fn load_clip(file: &Bytes, skeleton: &Skeleton, stored: &ArchivedStoredClip) -> Option<Clip> {
    let layout = skeleton.layout();
    let times = timeline(file, &stored.times)?;
    let frames: Section<u8> = section(file, &stored.frames)?;
    frames.len().checked_sub(WINDOW).filter(|bytes| bytes.is_multiple_of(times.len()))?;
    let duration = *times.last()?;
    let keys =
        Keys::new(times, section(file, &stored.base)?, section(file, &stored.tracks)?, frames);
    let sound = keys.base.len() == 4 * layout.blocks() + layout.linear_rows()
        && finite(keys.base.as_flattened())
        && keys.tracks.len() >= layout.blocks()
        && keys.tracks.iter().all(|track| {
            (track.row as usize) < layout.linear_rows()
                && track.offset as usize <= keys.frame_bytes
                && finite(&track.units)
        });
    let root = match stored.root.as_ref() {
        Some(root) => Some(load_root(file, root)?),
        None => None,
    };
    let (name, additive) = (stored.name.as_str().into(), stored.additive);
    sound.then(|| Clip { name, layout, duration, additive, keys, root, events: Arc::default() })
}

fn load_root(file: &Bytes, stored: &ArchivedStoredRoot) -> Option<RootTrack> {
    let (times, keys) = (timeline(file, &stored.times)?, section(file, &stored.keys)?);
    let root = RootTrack { up: vector(stored.up), pivot: vector(stored.pivot), times, keys };
    let sound = root.keys.len() == root.times.len() && finite(root.keys.as_flattened());
    (sound && root.up.is_normalized() && root.pivot.is_finite()).then_some(root)
}

fn timeline(file: &Bytes, stored: &[ArchivedU32]) -> Option<Section<f32>> {
    section(file, stored)
        .filter(|times| times.first() == Some(&0.0) && times.is_sorted() && finite(times))
}

/// The part of `file` that `stored` points to, as items of another type.
fn section<T: Pod, Stored>(file: &Bytes, stored: &[Stored]) -> Option<Section<T>> {
    let bytes = (**file).as_ref();
    let start = stored.as_ptr().addr().checked_sub(bytes.as_ptr().addr())?;
    let range = start..start + size_of_val(stored);
    bytemuck::try_cast_slice::<u8, T>(bytes.get(range.clone())?).ok()?;
    Some(Section::Cooked(file.clone(), range))
}

fn finite(numbers: &[f32]) -> bool {
    numbers.iter().all(|number| number.is_finite())
}
