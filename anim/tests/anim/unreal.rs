use fastrand::Rng;
use jogak_anim::machine::{Machine, MachineDesc};
use jogak_anim::unreal::{Imported, import};
use jogak_anim::*;

use crate::support::*;

/// Written for these tests, in the form of a copied state machine node.
const SAMPLE: &str = include_str!("../data/ground-moves.t3d");

fn only(text: &str) -> Imported {
    let [imported] = import(text).unwrap().try_into().unwrap();
    imported
}

#[test]
fn a_blueprint_becomes_a_machine_that_plays() {
    let expected = r#"{
        parameters: { Fatigue: 0, "Is In Air?": false, Mode: 0, Pace: 0, Speed: 0, bHasInput: false, bPushed: false },
        masks: { "달리기 0": { spine: 1, head: 0 } },
        entry: "Idle",
        states: [
            { name: "달리기", clip: "Run", speed: "Pace", layers: [
                { clip: "Pant", additive: true, speed: 2, weight: "Fatigue" },
                { clip: "Aim", weight: 0.75, mask: "달리기 0" } ] },
            { name: "Idle", clip: "Idle" },
            { name: "Jump", clip: "Jump", wrap: "clamp" },
            { name: "Swim" },
        ],
        transitions: [
            { from: ["Idle", "달리기"], to: "Jump", when: "`Is In Air?`", priority: 1 },
            { from: "Idle", to: "달리기", when: "Speed > 10 && (bHasInput || bPushed)", duration: 0.35, ease: true },
            { from: "달리기", to: "Idle", when: "!(Speed > 10 && (bHasInput || bPushed))", duration: 0.35, ease: true },
            { from: "Jump", to: "달리기", when: "state.remaining <= 0.2 && !`Is In Air?` && Speed > 200", duration: 0.1, ease: true },
            { from: "Jump", to: "Idle", when: "state.remaining <= 0.2 && !`Is In Air?`", ease: true },
            { from: "*", to: "Swim", when: "Mode == 1", ease: true },
            { from: "Swim", to: "Idle", when: "false", ease: true },
        ],
    }"#;
    let Imported { name, machine, .. } = only(SAMPLE);
    assert_eq!(
        (name.as_str(), &machine),
        ("Ground Moves", &MachineDesc::from_json5(expected).unwrap())
    );

    let joints = ["spine", "head"].map(|name| Joint { name: name.into(), ..Joint::default() });
    let skeleton = Skeleton::new(joints).unwrap();
    let clips = ["Run", "Pant", "Aim", "Idle", "Jump"].map(|name| {
        let additive = (name == "Pant").then_some(Additive::FirstFrame);
        Clip::new(&skeleton, &ClipDesc { name: name.into(), additive, ..ClipDesc::default() })
            .unwrap()
    });
    let desc = MachineDesc::from_json5(machine.to_json().unwrap()).unwrap();
    let machine = Machine::new(&desc, &skeleton, &clips).unwrap();
    let mut player = machine.player();
    for (parameter, value, state) in
        [("Speed", 300.0, "Idle"), ("Is In Air?", 1.0, "Jump"), ("Is In Air?", 0.0, "달리기")]
    {
        player.set(machine.parameter(parameter).unwrap(), value).unwrap();
        machine.update(&mut player, 0.5, |_| {}).unwrap();
        assert_eq!(machine.state(&player).unwrap(), state);
    }
}

#[test]
fn what_is_lost_is_reported_by_name() {
    let expected = [
        "enumeration EMovementMode: MOVE_None is 0, MOVE_Swimming is 1",
        "state \"Jump\": AnimGraphNode_Slot is not supported, so its Source is used",
        "state \"Jump\": StateEntered is left out",
        "state \"Swim\": AnimGraphNode_BlendSpacePlayer is not supported, so the state holds the rest pose",
        "state \"달리기\": bMeshSpaceRotationBlend of AnimGraphNode_LayeredBoneBlend is left out",
        "transition from \"Swim\" to \"Idle\": K2Node_CallFunction IsOnShore is not supported, so the rule is `false`",
    ];
    assert_eq!(only(SAMPLE).notes, expected);
    assert_refused(import("Begin Map\nEnd Map"), "holds no state machine");
    assert_refused(import(&SAMPLE[..SAMPLE.len() - 11]), "line 1: this Object has no End");
}

#[test]
fn other_forms_of_the_text_give_the_same_machine() {
    let clean = only(SAMPLE);
    let windows = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(import(utf16).unwrap()[0], clean);

    let exported = format!(
        "Begin Object Class=/Script/Engine.AnimBlueprint Name=\"Hero\"\n{SAMPLE}End Object"
    );
    assert_eq!(only(&exported), clean);

    let unreal_4 = SAMPLE.replace(
        "\"/Script/Engine.AnimSequence'/Game/Hero/Idle.Idle'\"",
        "AnimSequence'\"/Game/Hero/Idle.Idle\"'",
    );
    assert_eq!(only(&unreal_4), clean);

    // Nodes copied from inside the machine have no graph round them.
    let inside = |line: &&str| line.starts_with("      ");
    let pasted = only(&SAMPLE.lines().filter(inside).collect::<Vec<_>>().join("\n"));
    assert_eq!((pasted.name.as_str(), pasted.machine), ("", clean.machine));
}

#[test]
fn a_shared_rule_is_found_in_the_transition_that_owns_it() {
    let (before, after) = SAMPLE.rsplit_once("Graph'Transition'").unwrap();
    let shared = only(&format!(
        "{before}Graph'/Game/Hero.Hero:AnimStateTransitionNode_4.Transition'{after}"
    ));
    assert_eq!(shared.machine.transitions.last().unwrap().when.as_deref(), Some("Speed > 200"));
}

#[test]
fn rewired_and_damaged_graphs_end_in_json_or_an_error() {
    let lines: Vec<_> = SAMPLE.lines().collect();
    let contents: Vec<_> = (0..lines.len()).filter(|&i| !lines[i].contains(" Object")).collect();
    let mut rng = Rng::with_seed(23);
    for _ in 0..100 {
        let mut lines = lines.clone();
        for _ in 0..rng.usize(1..40) {
            let [to, from] = [(); 2].map(|()| contents[rng.usize(..contents.len())]);
            lines[to] = lines[from];
        }
        for Imported { machine, .. } in import(lines.join("\n")).unwrap_or_default() {
            assert_eq!(MachineDesc::from_json5(machine.to_json().unwrap()).unwrap(), machine);
        }
    }
}
