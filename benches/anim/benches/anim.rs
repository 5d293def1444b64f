//! One iteration is one frame of 1,000 characters, except in `compress`, `load` and `building.rs`.

mod building;

use std::hint::black_box;
use std::sync::Arc;

use jogak_anim::glam::{Mat4, Vec2, Vec3};
use jogak_anim::machine::{Machine, MachineDesc, Workspace};
use jogak_anim::{
    BlendSpace, Clip, Cooked, Crowd, Knots, LookAt, RotationBlend, Skin, Spline, TwoBoneIk,
};
use jogak_bench::Suite;
use jogak_bench::criterion::Bencher;
use jogak_bench_anim::plain::Plain;
use jogak_bench_anim::{CHARACTERS, Ours, Pipeline, Workload};

fn main() -> std::io::Result<()> {
    let mut suite = Suite::new("anim");
    let mut workloads = Workload::all();
    workloads.push(Workload::humanoid("/670-joints", 10));
    for work in &workloads {
        pipelines(&mut suite, work);
    }
    let humanoid = &workloads[0];
    crowd(&mut suite, humanoid);
    machine(&mut suite, humanoid);
    pieces(&mut suite, humanoid);
    building::all(&mut suite, humanoid);
    suite.finish()?;

    println!("\n{:<36} {:>11} {:>11}", "memory in bytes", "ours", "f32 keys");
    for work in &workloads {
        for (clip, desc) in work.clips.iter().zip(&work.descs) {
            let numbers: usize = desc.channels.iter().map(|channel| channel.values.len()).sum();
            let name = format!("{}{}", clip.name(), work.variant);
            println!("{name:<36} {:>11} {:>11}", clip.memory_used(), numbers * size_of::<f32>());
        }
    }
    Ok(())
}

fn pipelines(suite: &mut Suite, work: &Workload) {
    // The peers interpolate keys by nlerp, and the blends differ where rotations are far apart.
    for (case, mode, limit) in
        [("pipeline", RotationBlend::Normalized, 1e-3), ("eigen", RotationBlend::Eigen, 0.1)]
    {
        let case = &format!("{case}{}", work.variant);
        suite.ours(case, frames(work, Ours::new(work, mode), limit));
        suite.peer(case, "plain glam", frames(work, Plain::<false>::new(work), 0.01));
        // On the largest skeleton Fyrox takes over a second a frame.
        #[cfg(feature = "fyrox")]
        if work.skeleton.joints().len() < 100 {
            suite.peer(case, "fyrox-animation", {
                frames(work, jogak_bench_anim::fyrox::Fyrox::new(work), 0.1)
            });
        }
    }
}

/// Checks that the mean error of the matrices' columns against the oracle is within `limit`, and
/// gives the routine that times frames.
fn frames(work: &Workload, mut pipeline: impl Pipeline, limit: f32) -> impl FnMut(&mut Bencher) {
    let (joints, mut characters) = (work.skeleton.joints().len(), work.characters());
    let mut model = vec![Mat4::ZERO; CHARACTERS * joints];
    let (mut oracle, mut exact) = (Plain::<true>::new(work), vec![Mat4::ZERO; joints]);
    for character in &characters[..50] {
        pipeline.pose(character, &mut model[..joints]);
        oracle.pose(character, &mut exact);
        let columns =
            model.iter().zip(&exact).flat_map(|(a, b)| [0, 1, 2, 3].map(|c| (a.col(c), b.col(c))));
        let error =
            columns.map(|(a, b)| a.distance(b) / b.length()).sum::<f32>() / (4 * joints) as f32;
        assert!(
            error < limit,
            "{} is {error} from the oracle",
            std::any::type_name_of_val(&pipeline)
        );
    }
    move |bencher| {
        bencher.iter(|| {
            for (character, model) in characters.iter_mut().zip(model.chunks_mut(joints)) {
                work.advance(character);
                pipeline.pose(character, model);
            }
            black_box(&mut model);
        });
    }
}

fn crowd(suite: &mut Suite, work: &Workload) {
    let mut characters = work.characters();
    let mut model = vec![Mat4::ZERO; CHARACTERS * work.skeleton.joints().len()];
    let mut crowd = Crowd::new(&work.skeleton, RotationBlend::Normalized);
    suite.ours("crowd", |bencher| {
        bencher.iter(|| {
            let animated = crowd.animate(&mut characters, &mut model, |character, space, pose| {
                work.advance(character);
                space.blender.blend_clips(&character.samples(&work.clips), pose)
            });
            animated.unwrap();
        });
    });
}

fn machine(suite: &mut Suite, work: &Workload) {
    let text = r#"{
        parameters: { speed: 0, turn: "trigger" },
        events: { walk: [{ name: "step", time: 0.3 }], run: [{ name: "step", time: 0.2 }] },
        states: [
            { name: "move", blend: { x: "speed", samples: [{ x: 0, clip: "walk" }, { x: 1, clip: "run" }] } },
            { name: "turn", clip: "turn", wrap: "clamp" },
        ],
        transitions: [
            { from: "*", to: "turn", when: "turn && speed < 2", duration: 0.5 },
            { from: "turn", to: "move", exit_time: 0.25, duration: 0.5 },
        ],
    }"#;
    let machine =
        Machine::new(&MachineDesc::from_json5(text).unwrap(), &work.skeleton, &work.clips);
    let (machine, mut rng) = (machine.unwrap(), fastrand::Rng::with_seed(1));
    let [speed, turn] = ["speed", "turn"].map(|name| machine.parameter(name).unwrap());
    let mut players: Vec<_> = (0..CHARACTERS).map(|_| machine.player()).collect();
    let mut workspace = Workspace::new(&work.skeleton, RotationBlend::Eigen);
    let mut pose = work.skeleton.rest_pose().clone();
    let mut model = vec![Mat4::ZERO; CHARACTERS * pose.joint_count()];
    for (case, posed) in [("machine/update", false), ("machine/update-and-pose", true)] {
        suite.ours(case, |bencher| {
            bencher.iter(|| {
                for (player, model) in players.iter_mut().zip(model.chunks_mut(pose.joint_count()))
                {
                    player.set(speed, rng.f32()).unwrap();
                    player.set_bool(turn, rng.u8(..60) == 0).unwrap();
                    black_box(
                        machine.update(player, 1.0 / 60.0, |fired| _ = black_box(fired)).unwrap(),
                    );
                    if posed {
                        machine.pose(player, &mut workspace, &mut pose).unwrap();
                        work.skeleton.local_to_model(&pose, model).unwrap();
                    }
                }
            });
        });
    }
}

/// Times `call` once for each character, with a number from 0 to 1 that differs between them.
fn each_character<T>(
    suite: &mut Suite,
    case: &str,
    mut call: impl FnMut(f32) -> jogak_anim::Result<T>,
) {
    let mut rng = fastrand::Rng::with_seed(2);
    suite.ours(case, |bencher| {
        bencher.iter(|| (0..CHARACTERS).for_each(|_| _ = black_box(call(rng.f32()).unwrap())));
    });
}

fn pieces(suite: &mut Suite, work: &Workload) {
    let Workload { skeleton, clips, descs, .. } = work;
    let (rest, joints) = (skeleton.rest_pose(), skeleton.joints().len());
    let (mut pose, mut model) = (rest.clone(), vec![Mat4::IDENTITY; joints]);
    each_character(suite, "sample", |t| clips[0].sample(t, &mut pose));
    each_character(suite, "layer", |t| pose.layer(rest, t * 0.01, None));
    each_character(suite, "local-to-model", |_| skeleton.local_to_model(&pose, &mut model));
    let skin = Skin::new(skeleton, &(0..joints).collect::<Vec<_>>(), &model).unwrap();
    let mut skinning = model.clone();
    each_character(suite, "skin", |_| skin.matrices(&model, &mut skinning));

    let ring =
        (0..16).map(|i| Vec2::from_angle((i as f32 * 45.0).to_radians()) * (1 + i / 8) as f32);
    let space = BlendSpace::directional(&ring.chain([Vec2::ZERO]).collect::<Vec<_>>()).unwrap();
    each_character(suite, "blend-space", |t| {
        space.weights(Vec2::new(t, 1.0 - 3.0 * t), &mut [0.0; 17])
    });
    each_character(suite, "ik/two-bone", |t| {
        let target = Vec3::new(t, 0.1, 0.2);
        TwoBoneIk { joints: [8, 9, 10], target, ..Default::default() }.solve(skeleton, &mut pose)
    });
    each_character(suite, "ik/look-at", |t| {
        LookAt { joint: 5, target: Vec3::new(t, 1.0, 2.0), ..Default::default() }
            .solve(skeleton, &mut pose)
    });
    let points: Vec<_> = model.iter().map(|matrix| matrix.w_axis.truncate()).collect();
    let path = Spline::catmull_rom(&points, Knots::Centripetal, true).unwrap();
    each_character(suite, "spline", |t| {
        path.position(path.parameter_at(f64::from(t) * path.length())?)
    });

    suite.ours("compress", |bencher| bencher.iter(|| Clip::new(skeleton, &descs[2]).unwrap()));
    let cooked = Cooked { skeleton: skeleton.clone(), clips: clips.into() };
    let bytes: Arc<[u8]> = cooked.to_bytes().unwrap().into();
    suite.ours("load", |bencher| bencher.iter(|| Cooked::from_bytes(bytes.clone()).unwrap()));
}
