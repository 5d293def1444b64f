//! A character walks, waves and jumps, moved by root motion under a state machine.
//!
//! `cargo run -p jogak-anim --features json --example locomotion -- [MACHINE.json5]`

use jogak_anim::glam::{Mat4, Quat, Vec3};
use jogak_anim::machine::{Machine, MachineDesc, Workspace};
use jogak_anim::{
    Channel, Clip, ClipDesc, Joint, Result, RootMotionDesc, RotationBlend, Skeleton, Transform,
};

fn main() {
    if let Err(error) = run() {
        eprintln!("{error}");
        std::process::exit(1);
    }
}

fn run() -> Result<()> {
    let (skeleton, clips) = character()?;
    let desc = match std::env::args_os().nth(1) {
        Some(path) => MachineDesc::open(path)?,
        None => MachineDesc::from_json5(include_str!("locomotion.json5"))?,
    };
    // Shared by every character.
    let machine = Machine::new(&desc, &skeleton, &clips)?;
    // One for each thread.
    let mut workspace = Workspace::new(&skeleton, RotationBlend::Eigen);
    let mut pose = skeleton.rest_pose().clone();
    // One for each character.
    let mut player = machine.player();
    let (mut position, mut rotation) = (Vec3::ZERO, Quat::IDENTITY);
    let mut model = [Mat4::IDENTITY; 3];

    for frame in 0..240 {
        match frame {
            0 => player.set(machine.parameter("z")?, 1.0)?,
            30 => player.set(machine.parameter("greeting")?, 1.0)?,
            90 => player.trigger(machine.parameter("jump")?)?,
            180 => player.set(machine.parameter("x")?, 1.0)?,
            _ => {}
        }
        let motion = machine.update(&mut player, 1.0 / 60.0, |fired| {
            println!("frame {frame:3}: event {:?} in {}", fired.event.name, fired.state);
        })?;
        motion.apply(&mut position, &mut rotation);
        machine.pose(&player, &mut workspace, &mut pose)?;
        skeleton.local_to_model(&pose, &mut model)?;
        if frame % 30 == 29 {
            let (state, hand) = (machine.state(&player)?, model[2].w_axis.y);
            println!("frame {frame:3}: {state} at {position:.2}, hand {hand:.2} m high");
        }
    }
    Ok(())
}

/// Three joints and some one-second clips. A game would take them from `Rig::open`.
fn character() -> Result<(Skeleton, Vec<Clip>)> {
    let joint = |name: &str, parent, height: f32| Joint {
        name: name.into(),
        parent,
        rest: Transform::from_translation(Vec3::Y * height),
        ..Joint::default()
    };
    let joints =
        [joint("root", None, 0.0), joint("arm", Some(0), 1.4), joint("hand", Some(1), -0.6)];
    let skeleton = Skeleton::new(joints)?;

    let times = [0.0, 0.5, 1.0];
    let travel =
        |to: Vec3, hop| Channel::translation(0, &times, &[Vec3::ZERO, (to / 2.0).with_y(hop), to]);
    let channels = [
        ("Idle", travel(Vec3::ZERO, 0.0)),
        ("Forward", travel(Vec3::Z, 0.0)),
        ("Back", travel(-Vec3::Z, 0.0)),
        ("Left", travel(Vec3::X, 0.0)),
        ("Right", travel(-Vec3::X, 0.0)),
        ("Jump", travel(Vec3::Z * 2.0, 1.0)),
        ("Wave", Channel::rotation(1, &times, &[2.0, 2.5, 3.0].map(Quat::from_rotation_z))),
    ];
    let clips = channels.into_iter().map(|(name, channel)| {
        let (channels, root_motion) = (vec![channel], Some(RootMotionDesc::default()));
        Clip::new(
            &skeleton,
            &ClipDesc { name: name.into(), channels, root_motion, ..ClipDesc::default() },
        )
    });
    let clips = clips.collect::<Result<_>>()?;
    Ok((skeleton, clips))
}
