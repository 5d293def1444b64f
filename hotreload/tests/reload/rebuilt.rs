//! The host watches the sources and builds them itself.

use crate::project::Program;
use crate::{BOTH, Edits, Fixture, assert_has, until};

fn start() -> (Fixture, Program) {
    let fixture = Fixture::new();
    fixture.project.build(BOTH);
    let mut host = fixture.start(None);
    assert_eq!([host.ask("update"), host.ask("update")], ["frame 1", "frame 2"]);
    (fixture, host)
}

/// Edits the game, and returns the report of the swap.
#[track_caller]
fn swap(fixture: &mut Fixture, host: &mut Program, edits: Edits) -> String {
    fixture.edit(edits);
    until(host, "wait", "Ready");
    let report = host.ask("reload");
    assert_eq!(host.ask("version"), fixture.version.to_string(), "{report}");
    report
}

#[test]
fn state_survives_a_field_added_removed_and_retyped() {
    let (mut fixture, mut host) = start();
    let added = ("frames: u8,", "#[reflect(default = [7; 3])] bag: [u64; 3], frames: u8,");
    fixture.edit(&[added]);
    assert_eq!([host.ask("wait"), host.ask("version")], ["Ready", "0"], "the host chooses when");
    assert_eq!(host.ask("reload-alone"), "defaulted State.bag (1×)");
    assert_has(host.ask("state"), &["bag: [7, 7, 7]", "frames: 2", "hero"]);
    assert_eq!(host.ask("update"), "frame 3");

    let retyped = [("frames: u8", "frames: f64"), ("1 as u8", "0.5")];
    assert_eq!(swap(&mut fixture, &mut host, &retyped), "dropped State.bag (1×)");
    assert_eq!(host.ask("update"), "frame 3.5");

    fixture.edit(&[]);
    assert_has(until(&mut host, "reload", "error"), &["cannot be carried over", "frames", "3.5"]);
    assert_eq!([host.ask("update"), host.ask("build")], ["frame 4", "2"]);
    host.finish();
}

#[test]
fn components_in_the_hosts_world_survive_and_registries_merge() {
    let (mut fixture, mut host) = start();
    assert_eq!(host.ask("type Spin"), "Some(fixture_game::Spin)");
    assert_eq!(host.ask("ask type Position"), "Some(fixture_api::Position)");
    let grown = ("turns: u8,", "trail: [u64; 8], label: String, turns: u32,");
    let door = ("struct Farewell;", "struct Farewell; #[derive(Reflect)] struct Door(bool);");

    // A new field changes a type's identity, and a field's new type does not.
    for edit in [grown, ("turns: u8,", "turns: u128,")] {
        fixture.edit(&[edit]);
        assert_has(host.ask("reload-alone"), &["error", "fixture_game::Spin", "reload_with"]);
    }
    swap(&mut fixture, &mut host, &[("turns: u8,", "turns: u128,")]);

    swap(&mut fixture, &mut host, &[grown, door]);
    host.ask("update");
    let grown_spin = "Spin:{trail:[0,0,0,0,0,0,0,0],label:,turns:3}";
    assert_has(host.ask("world"), &["Position:130", "Position:30", grown_spin]);
    assert_eq!(host.ask("construct Door"), "Door false");

    // A world that cannot be loaded stays as it is.
    let before = host.ask("world");
    fixture.edit(&[("turns: u8,", "turns: u8, label: bool,")]);
    assert_has(until(&mut host, "reload", "error"), &["the host's data", "label"]);
    assert_eq!(host.ask("world"), before);

    // The data of a type that is gone waits for it to come back.
    swap(&mut fixture, &mut host, &[("Spin", "Whirl")]);
    assert_eq!([host.ask("type Spin"), host.ask("type Door")], ["None", "None"]);
    swap(&mut fixture, &mut host, &[]);
    host.ask("update");
    assert_has(host.ask("world"), &["Spin:{turns:4}"]);
    host.finish();
}

#[test]
fn a_compile_error_or_an_edit_to_shared_code_leaves_the_old_code_running() {
    let (mut fixture, mut host) = start();
    fixture.edit(&[("1 as u8", "oops")]);
    assert_has(until(&mut host, "reload", "error"), &["the build failed", "`oops`", "lib.rs:"]);
    assert_eq!(host.ask("update"), "frame 3");

    let included = [(r#""frame {}""#, r#"include_str!("../text")"#)];
    fixture.project.write("fixture-game/text", "first {}");
    swap(&mut fixture, &mut host, &included);
    fixture.project.write("fixture-game/text", "second {}");
    assert_eq!([host.ask("reload"), host.ask("update")], ["", "second 4"]);

    // No comparison of types can see this one.
    fixture.edit_api(&[("bits: u32", "bits: f32")]);
    assert_has(until(&mut host, "reload", "error"), &["fixture-api", "restart"]);
    fixture.edit_api(&[]);
    until(&mut host, "wait", "Ready");
    assert_eq!([host.ask("reload"), host.ask("update")], ["", "second 5"]);
    host.finish();
}

#[test]
fn a_panic_in_new_code_brings_back_the_old_code_and_its_state() {
    let (mut fixture, mut host) = start();
    fixture.edit(&[("// loaded", r#"panic!("bad load");"#)]);
    assert_has(until(&mut host, "reload", "error"), &["panicked at", "lib.rs:", "bad load"]);
    assert_eq!([host.ask("version"), host.ask("build")], ["0", "0"]);

    let bad_default =
        ("turns: u8,", r#"turns: u8, #[reflect(default = None.expect("no"))] a: u8,"#);
    fixture.edit(&[bad_default]);
    assert_has(until(&mut host, "reload", "error"), &["panicked at", "no"]);

    // What new code does to the state goes with it.
    swap(&mut fixture, &mut host, &[("// updated", r#"self.frames = 99; panic!("bad step");"#)]);
    assert_has(host.ask("update"), &["error: panicked at", "bad step"]);
    assert_has(host.ask("reload"), &["the code before it runs again", "bad step"]);
    assert_eq!([host.ask("version"), host.ask("update")], ["0", "frame 3"]);

    // But the progress of code that has long run well is kept.
    swap(&mut fixture, &mut host, &[]);
    (0..150).for_each(|_| drop(host.ask("update")));
    assert_has(host.ask("ask nonsense"), &["no such question"]);
    assert_has(host.ask("reload"), &["the code before it runs again"]);
    assert_eq!([host.ask("version"), host.ask("update")], ["0", "frame 154"]);
    assert_has(host.ask("world"), &["Spin:{turns:154}"]);
    host.finish();
}

#[test]
fn globals_services_logger_and_allocator_are_bound_on_each_load() {
    let (mut fixture, mut host) = start();
    assert_eq!([host.ask("ask log unheard"), host.ask("verbose")], ["done", "done"]);
    host.ask("ask log one");
    swap(&mut fixture, &mut host, &[]);
    host.ask("ask log two");
    assert_eq!([host.ask("notes"), host.ask("build")], ["logged one, logged two", "1"]);
    assert_eq!([host.ask("ask size 50000000"), host.ask("largest")], ["50000000"; 2]);
    assert_eq!(host.ask("ask shout hey"), "HEY");
    assert_has(host.ask("ask shout"), &["error: panicked", "nothing to shout"]);
    host.finish();
}

#[test]
fn threads_and_thread_locals_outlive_their_library() {
    let (mut fixture, mut host) = start();
    assert_eq!([host.ask("ask thread"), host.ask("ask thread-local")], ["done", "done"]);
    swap(&mut fixture, &mut host, &[]);
    swap(&mut fixture, &mut host, &[]);
    host.ask("note go");
    until(&mut host, "notes", "go, THREAD OF 0 ENDS");
    host.ask("");
    assert_eq!(host.ask("notes"), "go, THREAD OF 0 ENDS, thread-local of 0 dropped");
    host.finish();
}
