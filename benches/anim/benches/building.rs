//! What happens as a game loads, at a usual size and at ten times that.

use std::fmt::Write;
use std::hint::black_box;
use std::path::Path;

use jogak_anim::glam::{Quat, Vec3};
use jogak_anim::machine::{Machine, MachineDesc};
use jogak_anim::{
    Channel, Clip, ClipDesc, Event, Knots, Playhead, Rig, Skeleton, Spline, Transform, Wrap, unreal,
};
use jogak_bench::Suite;
use jogak_bench_anim::Workload;

pub(crate) fn all(suite: &mut Suite, work: &Workload) {
    for scale in [1, 10] {
        clips(suite, work, 10 * scale);
        machines(suite, work, 400 * scale);
        let count = 1000 * scale;
        let chain = Vec::from_iter((0..count).map(|joint: usize| joint.checked_sub(1)));
        let rest = vec![Transform::IDENTITY; count];
        time(suite, format!("skeleton/{count}"), || Skeleton::from_parents(&chain, &rest).unwrap());
        let helix = (0..count).map(|at| Quat::from_rotation_y(at as f32) * Vec3::X + at as f32);
        let helix = Vec::from_iter(helix);
        time(suite, format!("spline/{count}"), || {
            Spline::catmull_rom(&helix, Knots::Centripetal, false).unwrap()
        });
    }
    if let Some(corpus) = std::env::var_os("JOGAK_CORPUS") {
        for name in ["Fox", "Knight"] {
            let path = Path::new(&corpus).join(format!("gltf/{name}.glb"));
            time(suite, format!("rig/{name}"), || Rig::open(&path).unwrap());
        }
    }
}

fn time<T>(suite: &mut Suite, case: String, mut work: impl FnMut() -> T) {
    suite.ours(&format!("build/{case}"), |bencher| bencher.iter(&mut work));
}

/// Every joint sways for `seconds`, with 30 keys a second: quickly, or so slowly that most are dropped.
fn clips(suite: &mut Suite, work: &Workload, seconds: usize) {
    let times = Vec::from_iter((0..=30 * seconds).map(|frame| frame as f32 / 30.0));
    for (name, speed) in [("clip", 3.0), ("slow-clip", 0.03)] {
        let channel = |joint: usize| {
            let turn = |time: &f32| Quat::from_rotation_x((time * speed + joint as f32).sin());
            Channel::rotation(joint, &times, &Vec::from_iter(times.iter().map(turn)))
        };
        let channels = (0..work.skeleton.joints().len()).map(channel).collect();
        let desc = ClipDesc { channels, ..ClipDesc::default() };
        time(suite, format!("{name}/{seconds}s"), || Clip::new(&work.skeleton, &desc).unwrap());
    }

    let (clip, count) = (work.clips[2].clone(), 100 * seconds);
    let event = |nth| Event { name: "viseme".into(), time: 2.0 * nth as f32 / count as f32 };
    let clip = clip.with_events(Vec::from_iter((0..count).map(event))).unwrap();
    let mut playhead = Playhead::new(Wrap::Loop);
    suite.ours(&format!("events/{count}"), |bencher| {
        bencher.iter(|| clip.events_in(playhead.advance(1e-4, 2.0).unwrap()).count());
    });
}

/// A ring of states, each with a parameter and a way on.
fn machines(suite: &mut Suite, work: &Workload, count: usize) {
    let [mut parameters, mut states, mut transitions, mut t3d] = [const { String::new() }; 4];
    for state in 0..count {
        let next = (state + 1) % count;
        _ = write!(parameters, "p{state}: 0, ");
        _ = writeln!(states, "{{ name: 's{state}', clip: 'walk' }},");
        _ = writeln!(transitions, "{{ from: 's{state}', to: 's{next}', when: 'p{state} > 1' }},");
        t3d += &T3D_STATE.replace("{N}", &state.to_string()).replace("{NEXT}", &next.to_string());
    }
    let text = format!(
        "{{parameters: {{{parameters}}}, states: [{states}], transitions: [{transitions}]}}"
    );
    let build = || Machine::new(&MachineDesc::from_json5(&text)?, &work.skeleton, &work.clips);
    time(suite, format!("machine/{count}"), || build().unwrap());
    time(suite, format!("unreal/{count}"), || {
        assert_eq!(unreal::import(&t3d).unwrap()[0].machine.transitions.len(), count);
    });

    let machine = build().unwrap();
    let mut player = machine.player();
    suite.ours(&format!("machine/one-update/{count}"), |bencher| {
        bencher.iter(|| black_box(machine.update(&mut player, 1.0 / 60.0, |_| {}).unwrap()));
    });
}

const T3D_STATE: &str = r#"
Begin Object Class=/Script/AnimGraph.AnimStateNode Name="S{N}"
   Begin Object Class=/Script/AnimGraph.AnimationStateGraph Name="State {N}"
      Begin Object Class=/Script/AnimGraph.AnimGraphNode_StateResult Name="Out"
         CustomProperties Pin (PinName="Result",LinkedTo=(Player 1,),)
      End Object
      Begin Object Class=/Script/AnimGraph.AnimGraphNode_SequencePlayer Name="Player"
         Node=(Sequence="/Script/Engine.AnimSequence'/Game/Walk.Walk'")
      End Object
   End Object
   BoundGraph="/Script/AnimGraph.AnimationStateGraph'State {N}'"
End Object
Begin Object Class=/Script/AnimGraph.AnimStateTransitionNode Name="T{N}"
   bAutomaticRuleBasedOnSequencePlayerInState=True
   CustomProperties Pin (PinName="In",LinkedTo=(S{N} 1,),)
   CustomProperties Pin (PinName="Out",Direction="EGPD_Output",LinkedTo=(S{NEXT} 1,),)
End Object
"#;
