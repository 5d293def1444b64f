//! The generated humanoid's clips. The README lists them.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};
use std::sync::OnceLock;

use glam::{Quat, Vec3, vec3};
use jogak_anim::{Additive, Channel, Clip, ClipDesc, Event, Result, RootMotionDesc, Skeleton};

use super::body::{self, HIPS, JOINTS, ROOT, SIDES};
use super::stance::{Stance, ease};

const KEYS_A_SECOND: f32 = 40.0;
const COMPASS: [&str; 8] = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"];

const STANDING: Stance = Stance::STANDING;
const AIMING: Stance = Stance {
    spine: vec3(-0.08, 0.0, 0.0),
    head: vec3(0.02, 0.0, -0.1),
    hands: [vec3(0.05, 0.17, -0.43), vec3(0.11, 0.21, -0.46)],
    wrists: FRAC_PI_2 + 0.08,
    ..STANDING
};
const HUNCHED: Stance = Stance {
    hips: [vec3(0.0, -0.05, 0.03), Vec3::ZERO],
    spine: vec3(-0.4, 0.1, 0.12),
    head: vec3(0.2, -0.1, 0.45),
    hands: [vec3(-0.22, -0.28, -0.24), vec3(0.24, -0.2, -0.3)],
    wrists: 0.5,
    ..STANDING
};
const CROUCHED: Stance = Stance {
    hips: [vec3(0.0, -0.6, 0.22), vec3(-0.5, 0.0, 0.0)],
    spine: vec3(-0.7, 0.0, 0.0),
    head: vec3(-0.4, 0.0, 0.2),
    hands: [vec3(-0.2, 0.1, -0.36), vec3(0.2, 0.1, -0.36)],
    wrists: 1.6,
    ..STANDING
};
const LYING: Stance = Stance {
    hips: [vec3(0.0, -0.83, 0.55), vec3(1.52, 0.0, 0.0)],
    spine: vec3(0.05, 0.0, 0.15),
    head: vec3(0.0, 0.8, 0.0),
    feet: [(vec3(-0.2, 0.09, -0.24), 1.2), (vec3(0.14, 0.08, -0.15), 0.7)],
    hands: [vec3(-0.55, 0.3, 0.06), vec3(0.42, -0.25, 0.06)],
    ..STANDING
};

/// A way of walking.
struct Gait {
    speed: f32,
    /// For two steps.
    seconds: f32,
    /// The share of that for which a foot is planted.
    planted: f32,
    /// How high a foot is lifted, how low the hips are carried, and how far the hands swing.
    lift: f32,
    crouch: f32,
    swing: f32,
    upper: Stance,
}

const WALK: Gait = Gait {
    speed: 1.4,
    seconds: 0.85,
    planted: 0.56,
    lift: 0.08,
    crouch: 0.055,
    swing: 0.15,
    upper: STANDING,
};
const RUN: Gait = Gait {
    speed: 3.2,
    seconds: 0.66,
    planted: 0.32,
    lift: 0.24,
    crouch: 0.075,
    swing: 0.2,
    upper: Stance {
        spine: vec3(-0.26, 0.0, 0.0),
        head: vec3(0.2, 0.0, 0.0),
        hands: [vec3(-0.21, -0.16, -0.16), vec3(0.21, -0.16, -0.16)],
        wrists: 1.3,
        ..STANDING
    },
};
const SHAMBLE: Gait = Gait {
    speed: 0.7,
    seconds: 1.3,
    planted: 0.62,
    lift: 0.04,
    crouch: 0.07,
    swing: 0.06,
    upper: HUNCHED,
};
const LURCH: Gait = Gait {
    speed: 1.5,
    seconds: 0.9,
    planted: 0.52,
    lift: 0.1,
    crouch: 0.1,
    swing: 0.05,
    upper: Stance {
        hands: [vec3(-0.2, 0.24, -0.46), vec3(0.24, 0.36, -0.44)],
        wrists: 1.7,
        ..HUNCHED
    },
};

impl Gait {
    /// `heading` is clockwise from ahead. A planted foot goes back exactly as fast as the root goes
    /// on, so under root motion it does not slide.
    fn stance(&self, heading: f32, time: f32) -> Stance {
        let (cycle, stride) = (
            time / self.seconds,
            Quat::from_rotation_y(-heading) * Vec3::NEG_Z * self.speed * self.seconds,
        );
        // The legs turn toward the way, or away from it when backing, so that they do not cross.
        let pelvis = -heading.sin() * if heading.cos() < -0.1 { -0.8 } else { 0.9 };
        let foot = |side: usize| {
            let phase = (cycle + 0.5 * side as f32).fract();
            let swung = ((phase - self.planted) / (1.0 - self.planted)).max(0.0);
            let rest = Quat::from_rotation_y(pelvis) * vec3(0.09 * SIDES[side], 0.08, 0.0);
            let lifted = (swung * PI).sin();
            let ankle = rest
                + stride * (self.planted / 2.0 - phase + ease(swung))
                + Vec3::Y * self.lift * lifted;
            (ankle, -self.lift * 4.0 * lifted * (1.0 - swung * 1.4))
        };
        let (sway, bob) = ((cycle * TAU).cos(), ((cycle - 0.03) * 2.0 * TAU).cos());
        let swing = |side: usize| {
            vec3(0.0, 0.25 * sway.abs(), -SIDES[side] * sway * heading.cos()) * self.swing
        };
        Stance {
            root: stride * cycle,
            hips: [vec3(-0.018 * (cycle * TAU).sin(), -self.crouch - 0.024 * bob, 0.0), Vec3::ZERO],
            pelvis,
            spine: self.upper.spine + Vec3::Y * 0.1 * sway,
            head: self.upper.head - Vec3::Y * 0.1 * sway,
            feet: [0, 1].map(foot),
            hands: [0, 1].map(|side| self.upper.hands[side] + swing(side)),
            wrists: self.upper.wrists,
        }
    }
}

/// Every clip. They are the same for all humanoids, and are made once.
pub(super) fn all() -> Result<&'static [Clip]> {
    static CLIPS: OnceLock<Vec<Clip>> = OnceLock::new();
    if let Some(clips) = CLIPS.get() {
        return Ok(clips);
    }
    let skeleton = body::skeleton()?;
    let mut clips = Vec::new();
    let mut add =
        |name: &str, seconds: f32, events: &[(&str, f32)], stance: &dyn Fn(f32) -> Stance| {
            let events = events.iter().map(|&(name, time)| Event { name: name.into(), time });
            let clip =
                bake(&skeleton, name, seconds, stance)?.with_events(events.collect::<Vec<_>>());
            clip.map(|clip| clips.push(clip))
        };
    let mut walk = |name: &str, gait: &Gait, heading| {
        let steps = [0.02, 0.52].map(|share| ("step", share * gait.seconds));
        add(name, gait.seconds, &steps, &|time| gait.stance(heading, time))
    };
    for (index, way) in COMPASS.into_iter().enumerate() {
        walk(&format!("Walk{way}"), &WALK, index as f32 * FRAC_PI_4)?;
        walk(&format!("Run{way}"), &RUN, index as f32 * FRAC_PI_4)?;
    }
    walk("Shamble", &SHAMBLE, 0.0)?;
    walk("Lurch", &LURCH, 0.0)?;
    for (name, event, keys) in keyed() {
        add(name, keys[keys.len() - 1].0, event.as_slice(), &|time| Stance::among(&keys, time))?;
    }
    Ok(CLIPS.get_or_init(|| clips))
}

/// A clip's name, its event, and its keys.
type Keyed = (&'static str, Option<(&'static str, f32)>, Vec<(f32, Stance)>);

fn keyed() -> Vec<Keyed> {
    let bent = |from: Stance, by: f32| Stance { spine: from.spine + Vec3::X * by, ..from };
    let breathing = |from: Stance, by: f32| vec![(0.0, from), (1.4, bent(from, by)), (3.0, from)];
    let kicked = Stance {
        hands: AIMING.hands.map(|hand| hand + vec3(0.0, 0.07, 0.06)),
        wrists: AIMING.wrists + 0.45,
        ..bent(AIMING, 0.07)
    };
    let loading = |left: Vec3| Stance {
        head: vec3(-0.45, 0.0, 0.0),
        hands: [left, vec3(0.1, 0.0, -0.28)],
        wrists: 2.0,
        ..STANDING
    };
    let (grip, pouch) = (loading(vec3(0.05, -0.08, -0.28)), loading(vec3(-0.19, -0.27, -0.04)));
    let raised = Stance {
        hands: [vec3(-0.3, 0.58, -0.1), vec3(0.3, 0.6, -0.05)],
        wrists: 2.6,
        ..bent(HUNCHED, 0.65)
    };
    let struck = Stance {
        hips: [vec3(0.0, -0.14, -0.15), Vec3::ZERO],
        hands: [vec3(-0.08, 0.3, -0.48), vec3(0.08, 0.26, -0.48)],
        wrists: 1.6,
        ..bent(HUNCHED, -0.4)
    };
    // One step back with each foot, while the other stays where it is.
    let backed = |root: f32, [left, right]: [f32; 2], lean| {
        let foot = |side: usize, back: f32| (STANDING.feet[side].0 + Vec3::Z * (back - root), 0.0);
        Stance {
            root: Vec3::Z * root,
            feet: [foot(0, left), foot(1, right)],
            ..bent(HUNCHED, lean)
        }
    };
    let flailing = |sign: f32| Stance {
        feet: [(vec3(-0.15, 0.25, -0.2 * sign), -0.4), (vec3(0.15, 0.2, 0.2 * sign), -0.4)],
        hands: [vec3(-0.55, 0.45 + 0.1 * sign, -0.1), vec3(0.55, 0.45 - 0.1 * sign, -0.1)],
        wrists: 2.4,
        ..STANDING
    };
    let buckled = Stance {
        hips: [vec3(0.0, -0.4, 0.25), vec3(0.3, 0.0, 0.0)],
        head: vec3(0.5, 0.0, 0.0),
        ..HUNCHED
    };
    vec![
        ("Idle", None, breathing(STANDING, 0.035)),
        ("Sway", None, breathing(HUNCHED, -0.14)),
        ("Crouch", None, breathing(CROUCHED, 0.08)),
        ("Aim", None, breathing(AIMING, 0.01)),
        ("AimUp", None, breathing(bent(AIMING, 0.8), 0.01)),
        ("AimDown", None, breathing(bent(AIMING, -0.8), 0.01)),
        ("Recoil", None, vec![(0.0, AIMING), (0.05, kicked), (0.3, AIMING)]),
        (
            "Flinch",
            None,
            vec![
                (0.0, STANDING),
                (0.08, Stance { head: vec3(0.4, 0.3, 0.0), ..bent(STANDING, 0.4) }),
                (0.45, STANDING),
            ],
        ),
        (
            "Reload",
            None,
            vec![
                (0.0, grip),
                (0.4, pouch),
                (0.6, pouch),
                (1.0, grip),
                (1.1, bent(grip, 0.05)),
                (1.4, grip),
            ],
        ),
        (
            "Rise",
            None,
            vec![
                (0.0, CROUCHED),
                (0.7, Stance { head: vec3(0.7, 0.0, -0.4), ..CROUCHED }),
                (1.7, HUNCHED),
            ],
        ),
        (
            "Attack",
            Some(("strike", 0.72)),
            vec![(0.0, HUNCHED), (0.55, raised), (0.75, struck), (1.0, struck), (1.5, HUNCHED)],
        ),
        (
            "Stagger",
            None,
            vec![
                (0.0, HUNCHED),
                (0.2, backed(0.18, [0.0, 0.35], 0.7)),
                (0.55, backed(0.35, [0.35; 2], 0.0)),
            ],
        ),
        ("Fall", None, vec![(0.0, flailing(1.0)), (0.3, flailing(-1.0)), (0.6, flailing(1.0))]),
        ("Land", None, vec![(0.0, STANDING), (0.12, CROUCHED), (0.45, CROUCHED), (1.1, STANDING)]),
        (
            "Die",
            Some(("thud", 0.8)),
            vec![(0.0, STANDING), (0.4, buckled), (0.85, LYING), (1.2, LYING)],
        ),
    ]
}

fn bake(
    skeleton: &Skeleton,
    name: &str,
    seconds: f32,
    stance: &dyn Fn(f32) -> Stance,
) -> Result<Clip> {
    let count = (seconds * KEYS_A_SECOND).ceil().min(60.0);
    let times: Vec<_> = (0..=count as usize).map(|key| seconds * (key as f32 / count)).collect();
    let transforms =
        |&time: &f32| Ok(stance(time).pose(skeleton)?.transforms().collect::<Vec<_>>());
    let poses = times.iter().map(transforms).collect::<Result<Vec<_>>>()?;
    let turns = |joint| {
        Channel::rotation(
            joint,
            &times,
            &poses.iter().map(|pose| pose[joint].rotation).collect::<Vec<_>>(),
        )
    };
    let moves = |joint| {
        Channel::translation(
            joint,
            &times,
            &poses.iter().map(|pose| pose[joint].translation).collect::<Vec<_>>(),
        )
    };
    let adds = matches!(name, "Recoil" | "Flinch");
    let desc = ClipDesc {
        name: name.into(),
        channels: (0..JOINTS.len()).map(turns).chain([ROOT, HIPS].map(moves)).collect(),
        additive: adds.then(|| stance(0.0).pose(skeleton)).transpose()?.map(Additive::Pose),
        root_motion: (!adds).then(RootMotionDesc::default),
        ..ClipDesc::default()
    };
    Clip::new(skeleton, &desc)
}
