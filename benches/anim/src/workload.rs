use std::f32::consts::TAU;
use std::path::Path;

use fastrand::Rng;
use jogak_anim::glam::{Quat, Vec3};
use jogak_anim::{Channel, Clip, ClipDesc, Gltf, Rig, Skeleton, Transform};

/// How many characters one frame poses.
pub const CHARACTERS: usize = 1000;

/// A skeleton and three clips.
pub struct Workload {
    /// What follows the case's name; empty for the generated humanoid.
    pub variant: &'static str,
    /// The joints.
    pub skeleton: Skeleton,
    /// The keys that every side starts from. All are linear.
    pub descs: [ClipDesc; 3],
    /// The same, compressed.
    pub clips: [Clip; 3],
}

/// Where one character is in each clip, and how it weighs them.
#[derive(Clone, Copy)]
pub struct Character {
    /// In seconds.
    pub times: [f32; 3],
    /// They sum to 1.
    pub weights: [f32; 3],
}

impl Workload {
    /// The humanoid, then Knight and Fox if `JOGAK_CORPUS` names a folder with them in `gltf`.
    pub fn all() -> Vec<Self> {
        let mut all = vec![Self::humanoid("", 1)];
        if let Some(corpus) = std::env::var_os("JOGAK_CORPUS") {
            let folder = Path::new(&corpus).join("gltf");
            let knight = ["Walking_A", "Running_A", "Running_Strafe_Left"];
            all.push(Self::from_gltf("/knight", &folder.join("Knight.glb"), knight));
            all.push(Self::from_gltf("/fox", &folder.join("Fox.glb"), ["Survey", "Walk", "Run"]));
        }
        all
    }

    /// `bodies` times 67 joints: a spine, a head, legs, and arms with fingers. Every joint turns and
    /// moves in every clip, with 30 keys a second.
    pub fn humanoid(variant: &'static str, bodies: usize) -> Self {
        let mut parents = Vec::new();
        let mut limb = |from: Option<usize>, length: usize| {
            (0..length).fold(from, |parent, _| {
                parents.push(parent);
                Some(parents.len() - 1)
            })
        };
        for _ in 0..bodies {
            let hips = limb(None, 1);
            let chest = limb(hips, 3);
            let head = limb(chest, 3);
            for _side in 0..2 {
                limb(head, 1);
                limb(hips, 5);
                let hand = limb(chest, 4);
                for _finger in 0..5 {
                    limb(hand, 4);
                }
            }
        }

        let mut rng = Rng::with_seed(67);
        let mut vector = move || Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
        let rest = |_| Transform {
            rotation: Quat::from_scaled_axis(vector()),
            ..Transform::from_translation(vector() * 0.15)
        };
        let rest: Vec<_> = parents.iter().map(rest).collect();
        let descs = [("walk", 36), ("run", 24), ("turn", 60)].map(|(name, frames)| {
            let times: Vec<_> = (0..=frames).map(|frame| frame as f32 / 30.0).collect();
            // Two harmonics about each axis, so that the clip loops smoothly.
            let mut wave = |size: f32| {
                let [first, second, phase] =
                    [vector() * size, vector() * size / 3.0, vector() * TAU];
                (0..=frames).map(move |frame| {
                    let angle = phase + TAU * frame as f32 / frames as f32;
                    first * angle.map(f32::sin) + second * (angle * 2.0).map(f32::cos)
                })
            };
            let channels = rest.iter().enumerate().flat_map(|(joint, rest)| {
                let turns: Vec<_> =
                    wave(0.4).map(|v| rest.rotation * Quat::from_scaled_axis(v)).collect();
                let moves: Vec<_> = wave(0.03).map(|v| rest.translation + v).collect();
                [
                    Channel::rotation(joint, &times, &turns),
                    Channel::translation(joint, &times, &moves),
                ]
            });
            ClipDesc { name: name.into(), channels: channels.collect(), ..ClipDesc::default() }
        });
        Self::new(variant, Skeleton::from_parents(&parents, &rest).unwrap(), descs)
    }

    fn from_gltf(variant: &'static str, path: &Path, names: [&str; 3]) -> Self {
        let mut descs = Vec::new();
        let rig =
            Rig::from_gltf_with(&Gltf::open(path).unwrap(), |_, desc| descs.push(desc.clone()));
        let find = |name| descs.iter().find(|desc| desc.name == name).unwrap().clone();
        Self::new(variant, rig.unwrap().skeleton, names.map(find))
    }

    fn new(variant: &'static str, skeleton: Skeleton, descs: [ClipDesc; 3]) -> Self {
        let clips = descs.each_ref().map(|desc| Clip::new(&skeleton, desc).unwrap());
        Self { variant, skeleton, descs, clips }
    }

    /// Characters at seeded times, with seeded weights.
    pub fn characters(&self) -> Vec<Character> {
        let mut rng = Rng::with_seed(1000);
        let character = |_| {
            let weights = Vec3::new(rng.f32(), rng.f32(), rng.f32()) + 0.1;
            let times = self.clips.each_ref().map(|clip| rng.f32() * clip.duration());
            Character { times, weights: (weights / weights.element_sum()).into() }
        };
        (0..CHARACTERS).map(character).collect()
    }

    /// Moves a character on by a sixtieth of a second.
    #[inline]
    pub fn advance(&self, character: &mut Character) {
        for (time, clip) in character.times.iter_mut().zip(&self.clips) {
            *time += 1.0 / 60.0;
            *time -= if *time > clip.duration() { clip.duration() } else { 0.0 };
        }
    }
}
