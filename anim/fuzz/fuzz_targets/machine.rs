//! A machine that is accepted must play, with weights that sum to 1. The clips are those that
//! `examples/locomotion.json5` names.
#![no_main]

use std::sync::LazyLock;

use jogak_anim::glam::Vec3;
use jogak_anim::machine::{Machine, MachineDesc, Workspace};
use jogak_anim::{Channel, Clip, ClipDesc, Error, Joint, RotationBlend, Skeleton};

static CHARACTER: LazyLock<(Skeleton, Vec<Clip>)> = LazyLock::new(|| {
    let skeleton = Skeleton::new([Joint { name: "arm".into(), ..Joint::default() }]).unwrap();
    let names = ["Idle", "Forward", "Back", "Left", "Right", "Jump", "Wave"];
    let clips = (0_u8..).zip(names).map(|(seconds, name)| {
        let channels = vec![Channel::translation(0, &[0.0, seconds.into()], &[Vec3::X, Vec3::Y])];
        Clip::new(&skeleton, &ClipDesc { name: name.into(), channels, ..ClipDesc::default() })
    });
    (skeleton.clone(), clips.map(Result::unwrap).collect())
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (skeleton, clips) = &*CHARACTER;
    let Ok(desc) = MachineDesc::from_json5(text) else { return };
    let Ok(machine) = Machine::new(&desc, skeleton, clips) else { return };
    let (mut player, mut pose) = (machine.player(), skeleton.rest_pose().clone());
    let mut workspace = Workspace::new(skeleton, RotationBlend::Eigen);
    for (step, name) in desc.parameters.keys().cycle().take(16).enumerate() {
        player.set(machine.parameter(name).unwrap(), (step % 3) as f32 - 0.5).unwrap();
        let seconds = [0.0, 0.03, 0.1, 4.0][step % 4];
        assert!(!matches!(machine.update(&mut player, seconds, |_| {}), Err(Error::OtherMachine)));
        machine.pose(&player, &mut workspace, &mut pose).unwrap();
        let total: f32 = machine.weights(&player).unwrap().map(|(_, weight)| weight).sum();
        assert!((total - 1.0).abs() < 1e-3 && pose.transform(0).unwrap().rotation.is_normalized());
    }
});
