use fastrand::Rng;
use jogak_anim::glam::Vec3;
use jogak_anim::machine::*;
use jogak_anim::*;

use crate::support::*;

/// One-second clips that travel along z at their number's speed and hold joint 1 at that x, and an
/// additive clip that lifts both joints.
fn clips(skeleton: &Skeleton) -> Vec<Clip> {
    let numbered =
        [("Idle", 0.0), ("Walk", 1.0), ("Run", 3.0), ("Jump", 10.0)].map(|(name, x)| ClipDesc {
            name: name.into(),
            channels: vec![
                Channel::translation(0, &[0.0, 1.0], &[Vec3::ZERO, Vec3::Z * x]),
                Channel::translation(1, &[0.0], &[Vec3::X * x]),
            ],
            root_motion: Some(RootMotionDesc::default()),
            ..ClipDesc::default()
        });
    let lift =
        |joint| Channel::translation(joint, &[0.0, 0.1, 2.1], &[Vec3::ZERO, Vec3::Y, Vec3::Y]);
    let (channels, additive) = (vec![lift(0), lift(1)], Some(Additive::FirstFrame));
    let lift = ClipDesc { name: "Lift".into(), channels, additive, ..ClipDesc::default() };
    numbered.iter().chain([&lift]).map(|desc| Clip::new(skeleton, desc).unwrap()).collect()
}

fn compile(text: &str) -> Result<Machine> {
    Machine::new(&MachineDesc::from_json5(text)?, &chain(2), &clips(&chain(2)))
}

const STATES: &str = r#"
    parameters: { speed: 0, lift: 0, go: false, jump: "trigger", "in air": false },
    masks: { top: { "1": 1 } },
    events: { Jump: [{ name: "<", time: 0 }, { name: ">", time: 1 }], Walk: [{ name: "s", time: 0.5 }] },
    states: [
        { name: "Idle", clip: "Idle" },
        { name: "Walk", clip: "Walk" },
        { name: "Jump", clip: "Jump", wrap: "clamp" },
        { name: "Back", clip: "Jump", wrap: "clamp", speed: -2 },
        { name: "Rest" },
        { name: "Move",
          blend: { x: "speed", samples: [{ x: 1, clip: "Walk" }, { x: 3, clip: "Run" }] },
          layers: [{ clip: "Lift", additive: true, weight: "lift", mask: "top" }] },
    ],"#;

pub(crate) fn machine(transitions: &str) -> Machine {
    compile(&format!("{{ {STATES} transitions: [{transitions}] }}")).unwrap()
}

#[derive(Clone)]
struct Game {
    machine: Machine,
    player: Player,
    travelled: f32,
    events: String,
}

impl Game {
    fn new(transitions: &str) -> Self {
        let machine = machine(transitions);
        Self { player: machine.player(), machine, travelled: 0.0, events: String::new() }
    }

    fn set(&mut self, name: &str, value: f32) -> &mut Self {
        self.player.set(self.machine.parameter(name).unwrap(), value).unwrap();
        self
    }

    fn play(&mut self, state: &str) -> &mut Self {
        self.machine.play(&mut self.player, state, 0.0).unwrap();
        self
    }

    fn run(&mut self, seconds: f32, steps: u32) -> &str {
        for _ in 0..steps {
            let note = |fired: Fired| self.events += &fired.event.name;
            let motion = self.machine.update(&mut self.player, seconds / steps as f32, note);
            self.travelled += motion.unwrap().translation.z;
        }
        self.machine.state(&self.player).unwrap()
    }

    fn joint(&self, joint: usize) -> Vec3 {
        let mut pose = chain(2).rest_pose().clone();
        let mut workspace = Workspace::new(&chain(2), RotationBlend::Eigen);
        self.machine.pose(&self.player, &mut workspace, &mut pose).unwrap();
        pose.transform(joint).unwrap().translation
    }
}

#[test]
fn conditions_follow_the_usual_precedence() {
    for (condition, holds) in [
        ("speed > 1.5 && go", true),
        ("speed >= 2 && speed <= 2e0 && speed == 2 && speed != -2 && -1.5e-1 < speed", true),
        ("go || jump && `in air`", true),
        ("(go || jump) && `in air`", false),
        ("!go || !(speed < 3)", false),
        ("go == true && !!go && jump == false && lift < speed", true),
        ("state.elapsed == 0.25 && state.remaining == 0.75 && state.fraction == state.time", true),
    ] {
        let mut game =
            Game::new(&format!("{{ from: 'Walk', to: 'Jump', when: 'speed && ({condition})' }}"));
        game.play("Walk").run(0.25, 1);
        assert_eq!(
            game.set("speed", 2.0).set("go", 1.0).run(0.0, 1) == "Jump",
            holds,
            "{condition}"
        );
    }
}

#[test]
fn priority_then_order_decides_and_only_the_winner_spends_its_trigger() {
    let mut game = Game::new(
        "{ from: 'Idle', to: 'Walk', when: 'jump' },
         { from: '*', to: 'Move', when: 'go', priority: 1 },
         { from: ['Idle', 'Walk'], to: 'Rest', when: 'go', priority: 1 },
         { from: 'Move', to: 'Jump', when: 'jump' }",
    );
    let jump = game.machine.parameter("jump").unwrap();
    assert_eq!(game.set("go", 1.0).set("jump", 1.0).run(0.1, 1), "Move");
    assert_eq!(game.player.get(jump).unwrap(), 1.0);
    assert_eq!(game.run(0.1, 1), "Jump", "any-state must not re-enter its own target");
    assert_eq!(game.player.get(jump).unwrap(), 0.0);
}

#[test]
fn exits_events_and_travel_do_not_depend_on_the_step() {
    for (fade, travel) in [
        ("duration: 0", 10.0 + 1.25),
        ("duration: 0.5", 10.0 + 1.0),
        ("duration: 0.5, ease: true", 10.0 + 1.0),
        ("duration: 0.5, root_motion: 'target'", 10.0 + 1.25),
    ] {
        for steps in [1, 2, 7, 135] {
            let mut game =
                Game::new(&format!("{{ from: 'Jump', to: 'Walk', exit_time: 1, {fade} }}"));
            assert_eq!(game.play("Jump").run(2.25, steps), "Walk");
            assert_eq!(game.events, "<>s");
            assert!(
                (game.travelled - travel).abs() < 1e-4,
                "{fade} in {steps}: {}",
                game.travelled
            );
        }
    }
}

#[test]
fn a_looping_state_offers_its_exit_once_a_cycle() {
    let mut game =
        Game::new("{ from: 'Idle', to: 'Walk', when: 'go', exit_time: 0.5, duration: 0 }");
    game.run(0.75, 3);
    assert_eq!(game.set("go", 1.0).run(0.7, 9), "Idle");
    assert_eq!(game.run(0.1, 1), "Walk");
    assert!((game.player.cycles() - 0.05).abs() < 1e-6);
}

#[test]
fn reversed_and_empty_states_finish() {
    let mut game = Game::new(
        "{ from: 'Back', to: 'Rest', exit_time: 1, duration: 0 }, { from: 'Rest', to: 'Idle', exit_time: 1 }",
    );
    assert_eq!(game.play("Back").run(0.6, 1), "Rest");
    assert_eq!((game.events.as_str(), game.travelled, game.joint(1)), ("><", -10.0, Vec3::Y));
    assert_eq!(game.run(0.1, 1), "Idle");
}

#[test]
fn an_interruption_starts_from_the_mix_or_waits() {
    for (rule, priority, interrupts) in [
        ("any", 0, true),
        ("higher_priority", 0, false),
        ("higher_priority", 1, true),
        ("none", 1, false),
    ] {
        let mut game = Game::new(&format!(
            "{{ from: 'Idle', to: 'Walk', duration: 1, interrupted_by: '{rule}' }},
             {{ from: 'Walk', to: 'Jump', when: 'go', duration: 1, priority: {priority} }}"
        ));
        game.run(0.5, 1);
        assert_eq!(game.joint(1).x, 0.5);
        game.set("go", 1.0).run(0.75, 1);
        let weights: Vec<_> = game.machine.weights(&game.player).unwrap().collect();
        if interrupts {
            assert_eq!(weights, [("Idle", 0.125), ("Walk", 0.125), ("Jump", 0.75)]);
        } else {
            assert_eq!(weights, [("Walk", 0.75), ("Jump", 0.25)]);
        }
    }
}

#[test]
fn endless_interruptions_keep_the_weights_whole() {
    let mut game =
        Game::new("{ from: '*', to: 'Move', duration: 9 }, { from: '*', to: 'Jump', duration: 9 }");
    for _ in 0..40 {
        let before = game.joint(1).x;
        game.run(0.01, 1);
        let total: f32 = game.machine.weights(&game.player).unwrap().map(|(_, w)| w).sum();
        assert!((total - 1.0).abs() < 1e-5 && (game.joint(1).x - before).abs() < 0.05);
    }
}

#[test]
fn a_state_blends_its_base_and_applies_its_layers() {
    let mut game = Game::new("{ from: 'Move', to: 'Idle', when: 'go', duration: 1 }");
    game.play("Move").set("speed", 2.0).set("lift", 0.5).run(0.5, 1);
    assert_eq!((game.joint(0), game.joint(1)), (Vec3::ZERO, Vec3::new(2.0, 0.5, 0.0)));
    assert_eq!(game.travelled, 1.0);
    game.set("go", 1.0).run(0.5, 1);
    assert_eq!(game.joint(1), Vec3::new(1.0, 0.25, 0.0));
}

pub(crate) const BUSY: &str = "{ from: '*', to: 'Jump', when: 'jump', duration: 0.3, ease: true },
    { from: 'Jump', to: 'Move', exit_time: 0.4, duration: 0.7 }";

#[test]
fn a_saved_player_resumes_in_mid_transition() {
    let (mut game, mut rng) = (Game::new(BUSY), Rng::with_seed(22));
    let (mut restored, mut fades) = (game.clone(), 0);
    for _ in 0..100 {
        let (jump, speed, seconds) = (rng.u8(..8) == 0, rng.f32() * 4.0, rng.f32() * 0.2);
        restored.player =
            serde_json::from_str(&serde_json::to_string(&restored.player).unwrap()).unwrap();
        for game in [&mut game, &mut restored] {
            game.set("jump", jump.into()).set("speed", speed).run(seconds, 1);
        }
        assert_eq!((&restored.player, restored.joint(1)), (&game.player, game.joint(1)));
        fades += u32::from(game.player.is_fading());
    }
    assert_eq!((restored.events, restored.travelled), (game.events, game.travelled));
    assert!(fades > 20);
}

const SAVED: &str = include_str!("../data/player-v1.json");

#[test]
fn a_player_saved_by_version_1_still_resumes() {
    let mut game = Game { player: serde_json::from_str(SAVED).unwrap(), ..Game::new(BUSY) };
    assert!((game.joint(1).x - 6.0).abs() < 1e-5, "half way from Jump to Move");
    assert_eq!(game.run(0.3, 1), "Move");
    assert!(game.player.is_fading());
}

#[test]
fn a_damaged_or_foreign_player_is_refused() {
    let machine = machine(BUSY);
    let saved: serde_json::Value = serde_json::from_str(SAVED).unwrap();
    for (path, value) in [
        ("/machine", "1"),
        ("/parameters", "[]"),
        ("/playing", "[]"),
        ("/playing/0/state", "99"),
        ("/playing/0/share", "0"),
        ("/playheads", "[]"),
        ("/playheads/0/phase", "1e300"),
        ("/fade/progress", "-4"),
        ("/fade/duration", "0"),
    ] {
        let mut damaged = saved.clone();
        *damaged.pointer_mut(path).unwrap() = value.parse().unwrap();
        let mut player = serde_json::from_value(damaged).unwrap();
        assert!(
            matches!(machine.update(&mut player, 0.1, |_| {}), Err(Error::OtherMachine)),
            "{path}"
        );
    }
    let other = compile("{ parameters: { a: 0 }, states: [{ name: 'A' }] }").unwrap();
    let mut player = machine.player();
    assert!(matches!(player.set(other.parameter("a").unwrap(), 1.0), Err(Error::OtherMachine)));
    assert_refused(player.set(machine.parameter("speed").unwrap(), f32::NAN), "must be finite");
    assert_refused(machine.update(&mut player, f32::NAN, |_| {}), "must be finite");
    assert_refused(machine.update(&mut player, 1e12, |_| {}), "a million cycles");
    assert_refused(machine.parameter("sped"), "parameter \"sped\"");
    assert_eq!(player, machine.player());
}

#[test]
fn faults_are_reported_with_the_name_of_their_state() {
    for (state, words) in [
        ("clip: 'walk'", "state \"A\": there is no clip named \"walk\"; did you mean \"Walk\"?"),
        ("clip: 'Lift'", "state \"A\": clip \"Lift\" is additive"),
        ("speed: 'pace'", "state \"A\": there is no parameter named \"pace\""),
        ("clip: 'Walk', blend: {}", "state \"A\": give either"),
        ("blend: { x: 'p', samples: [] }", "state \"A\": there must be 1 to 64 samples"),
        (
            "blend: { x: 'p', samples: [{ y: 1, clip: 'Run' }] }",
            "state \"A\": a blend space in two",
        ),
        ("layers: [{ clip: 'Run', additive: true }]", "state \"A\", layer 0: clip \"Run\" was not"),
        ("layers: [{ clip: 'Run', mask: 'arms' }]", "state \"A\", layer 0: there is no mask"),
        ("layers: [{ clip: 'Run', weight: 2 }]", "state \"A\", layer 0: the weight must be"),
        ("}, { name: 'A'", "more than one state is named \"A\""),
        ("clipp: 'Walk'", "unknown field `clipp`"),
    ] {
        assert_refused(
            compile(&format!("{{ parameters: {{ p: 0 }}, states: [{{ name: 'A', {state} }}] }}")),
            words,
        );
    }
    let deep = format!("when: '{}go'", "(!".repeat(9999));
    for (transition, words) in [
        ("duration: -1", "the duration must be"),
        ("exit_time: NaN", "the exit time must be"),
        ("when: 'sped > 1'", "there is no parameter named \"sped\""),
        ("when: 'speed = 1'", "expected &&, || or a comparison such as == at \"= 1\""),
        ("when: '(go && '", "expected a parameter or a number at the end"),
        (&deep, "the condition nests more than 64 deep"),
    ] {
        let text =
            format!("{{ {STATES} transitions: [{{ from: 'Idle', to: 'Walk', {transition} }}] }}");
        assert_refused(
            compile(&text),
            &format!("the transition from \"Idle\" to \"Walk\": {words}"),
        );
    }
    assert_refused(compile("{ parameters: { p: 'yes' } }"), "a number, true, false or \"trigger\"");
    assert_refused(
        compile("{ entry: 'B', states: [{ name: 'A' }] }"),
        "the entry: there is no state",
    );
    assert_refused(compile("{}"), "there must be 1 to 4096 states");
}

#[test]
fn a_description_survives_json() {
    let desc = MachineDesc::from_json5(format!("{{ {STATES} transitions: [{BUSY}] }}")).unwrap();
    assert_eq!(desc.parameters["jump"], ParameterDesc::Trigger);
    assert_eq!(serde_json::from_str::<MachineDesc>(&desc.to_json().unwrap()).unwrap(), desc);
}

#[test]
fn a_trigger_restarts_a_layer_and_leaves_its_state_playing() {
    let text = r#"{ parameters: { kick: "trigger" }, events: { Jump: [{ name: "kicked", time: 0.5 }] },
        states: [{ name: "Walk", clip: "Walk", layers: [{ clip: "Jump", wrap: "clamp", restart: "kick" }] }] }"#;
    let machine = compile(text).unwrap();
    let (mut player, mut kicks) = (machine.player(), Vec::new());
    for step in 0..16 {
        if step == 5 || step == 10 {
            player.trigger(machine.parameter("kick").unwrap()).unwrap();
        }
        machine.update(&mut player, 0.3, |_| kicks.push(step)).unwrap();
    }
    assert_eq!(kicks, [6, 11]);
    assert!((player.cycles() - 4.8).abs() < 1e-5);
    let error = compile(&text.replace("\"trigger\"", "0")).unwrap_err();
    assert!(error.to_string().contains("must name a trigger"));
}
