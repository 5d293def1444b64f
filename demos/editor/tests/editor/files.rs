use std::time::Duration;

use editor::{Next, Request};
use jogak_engine::Collector;

use crate::{Editor, level_file, wait_until};

fn has_autosave(folder: &std::path::Path) -> bool {
    let files = jogak_engine::Assets::folder(folder.join(".나의 level.json5.autosave"));
    files.is_ok_and(|files| files.list().iter().any(|file| file.ends_with("/level.jogak")))
}

#[test]
fn work_that_is_ten_seconds_old_survives_a_crash() {
    let (folder, path) = level_file(r#"{name: "A", components: [{Mystery: {depth: 3}}]}"#);
    let mut first = Editor::open(&path);
    // Edits that never pause must not put the autosave off.
    for second in 0..=10 {
        first.set("A", "Transform", "translation.x", second as f32);
        first.now += Duration::from_secs(1);
    }
    wait_until(|| has_autosave(folder.path()));
    let is_offered = |editor: &Editor| editor.session.line().snapshot().recoverable;
    let mut second = Editor::open(&path);
    assert!(!is_offered(&second), "a living editor's work is its own");

    let work = first.level();
    drop(first);
    // A program that another test starts may hold a copy of the lock for a moment.
    wait_until(|| {
        second.now = Duration::ZERO;
        second.frame();
        is_offered(&second)
    });
    assert!(second.level() != work);
    second.ask(Request::Recover(true));
    assert_eq!(second.level(), work);
    assert!(has_autosave(folder.path()), "it is still not saved");
    second.ask(Request::Save(path.clone()));
    assert!(!has_autosave(folder.path()));
    assert_eq!(Editor::open(&path).level(), work);
}

#[test]
fn the_sample_saves_with_its_assets_its_unknown_components_and_its_collector_baked() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["copy.json5", "copy.jogak"] {
        let path = folder.path().join(name);
        Editor::new(None, Default::default(), None).ask(Request::Save(path.clone()));
        let copy = Editor::new(Some(&path), crate::game(folder.path()), None);
        assert_eq!(copy.number("Gem 3", "Gem", "carats"), Some(3.0));
        let world = copy.session.level();
        world.assets().read("sample/pagoda.json5").unwrap();
        let mut lanterns = [1, 2, 3, 4].map(|number| copy.guid(&format!("Lantern {number}")));
        lanterns.sort();
        let collector = world.find_named("Lantern collector").unwrap();
        assert_eq!(world.get::<Collector>(collector).unwrap().gathered, lanterns);
    }
}

#[test]
fn a_save_that_fails_keeps_the_editor_open_and_the_work_unsaved() {
    let (_folder, path) = level_file(r#"{name: "A"}"#);
    let mut editor = Editor::open(&path);
    editor.set("A", "Info", "class", "Lamp");
    editor.ask(Request::Close(Next::Quit));
    editor.ask(Request::Save(path.join("within a file.json5")));
    assert!(editor.errors()[0].contains("within a file.json5"), "{:?}", editor.errors());
    assert!(!editor.session.has_quit() && editor.session.line().snapshot().unsaved);
    editor.ask(Request::Save(path));
    assert!(editor.session.has_quit());
}

#[test]
fn another_level_opens_only_once_unsaved_work_is_settled_and_a_bad_one_loses_nothing() {
    let ((_folder, path), (_other, other)) =
        (level_file(r#"{name: "A"}"#), level_file(r#"{name: "B"}"#));
    let mut editor = Editor::open(&path);
    editor.set("A", "Info", "class", "Lamp");
    let work = editor.level();
    for (next, discards) in [(Next::New, false), (Next::Open(other.with_extension("jogak")), true)]
    {
        editor.ask(Request::Close(next));
        editor.ask(Request::Discard(discards));
        assert!(editor.level() == work && editor.session.line().snapshot().unsaved);
    }
    editor.ask(Request::Close(Next::Open(other.clone())));
    editor.ask(Request::Save(path.clone()));
    assert_eq!((Editor::open(&path).level(), editor.level()), (work, Editor::open(&other).level()));
    editor.ask(Request::Close(Next::New));
    assert_eq!(editor.session.line().snapshot().file, None, "it must not be saved over the last");
}
