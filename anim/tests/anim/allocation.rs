use jogak_anim::glam::{Mat4, Vec3};
use jogak_anim::machine::Workspace;
use jogak_anim::*;

use crate::machine::{BUSY, machine};
use crate::support::chain;

#[test]
fn no_frame_allocates_not_even_the_first() {
    let (skeleton, machine) = (chain(2), machine(BUSY));
    let (mut player, mut pose) = (machine.player(), skeleton.rest_pose().clone());
    let mut workspace = Workspace::new(&skeleton, RotationBlend::Eigen);
    let skin = Skin::new(&skeleton, &[1], &[Mat4::IDENTITY]).unwrap();
    let (mut model, mut skinning, mut events) = ([Mat4::ZERO; 2], [Mat4::ZERO], 0);

    let counts = allocation_counter::measure(|| {
        for frame in 0..300 {
            player.set_bool(machine.parameter("jump").unwrap(), frame % 30 == 0).unwrap();
            player.set(machine.parameter("lift").unwrap(), 0.5).unwrap();
            player.set(machine.parameter("speed").unwrap(), 1.5).unwrap();
            machine.update(&mut player, 1.0 / 60.0, |_| events += 1).unwrap();
            machine.pose(&player, &mut workspace, &mut pose).unwrap();
            LookAt { joint: 1, target: Vec3::X, ..LookAt::default() }
                .solve(&skeleton, &mut pose)
                .unwrap();
            skeleton.local_to_model(&pose, &mut model).unwrap();
            skin.matrices(&model, &mut skinning).unwrap();
        }
    });
    assert_eq!(counts.count_total, 0);
    assert!(events > 0);
}

#[test]
fn a_crowd_allocates_nothing_in_a_frame() {
    // With one thread in the pool, that thread's count covers every batch.
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        let machine = machine(BUSY);
        let mut players: Vec<_> = (0..5000).map(|_| machine.player()).collect();
        let mut model = vec![Mat4::ZERO; 2 * players.len()];
        let mut crowd = Crowd::new(&chain(2), RotationBlend::Eigen);
        let counts = allocation_counter::measure(|| {
            let animated = crowd.animate(&mut players, &mut model, |player, workspace, pose| {
                machine.update(player, 0.1, |_| {})?;
                machine.pose(player, workspace, pose)
            });
            animated.unwrap();
        });
        assert_eq!(counts.count_total, 0);
    });
}

#[test]
fn everything_can_be_shared_between_threads() {
    fn shared<T: Send + Sync + 'static>() {}
    shared::<(Skeleton, Clip, Pose, BlendTree, machine::Machine, machine::Player, Spline, Crowd)>();
}
