use editor::{Action, Request};

use crate::{Editor, edit_game, game, level_file, wait_until};

#[test]
fn a_running_level_gains_a_field_and_keeps_its_state() {
    let (folder, path) = level_file(
        r#"{name: "Top", components: [{Spinner: {speed: 1}}, {Gem: {carats: 5}}, {Prefab: {path: "part.json5"}}]}"#,
    );
    let part = r#"{version: 1, actors: [{name: "Part", components: [{Spinner: {speed: 3}}]}]}"#;
    std::fs::write(folder.path().join("part.json5"), part).unwrap();
    let mut editor = Editor::new(Some(&path), game(folder.path()), None);
    editor.set("Top", "Spinner", "speed", 3.0);
    editor.ask(Request::Play(true));
    (0..30).for_each(|_| editor.frame());
    editor.ask(Request::Pause(true));
    let field = |editor: &Editor, name| editor.number("Top", "Spinner", name);
    let turned = field(&editor, "turned");
    assert!(turned > Some(1.0) && field(&editor, "steps").is_none());

    edit_game(folder.path());
    wait_until(|| {
        editor.frame();
        field(&editor, "steps").is_some()
    });
    editor.ask(Request::Pause(false));
    assert_eq!((field(&editor, "turned"), field(&editor, "steps")), (turned, Some(8.0)));
    assert_eq!(editor.number("Part", "Spinner", "turned"), turned, "a prefab's actor goes on too");
    assert_eq!(editor.number("Top", "Gem", "carats"), Some(5.0), "a type that is gone is kept");

    editor.ask(Request::Play(false));
    assert_eq!((field(&editor, "turned"), field(&editor, "steps")), (Some(0.0), Some(7.0)));
    editor.ask(Request::Act(Action::Undo));
    assert_eq!(field(&editor, "speed"), Some(1.0), "undo reaches back over the swap");
    assert_eq!(editor.errors(), [""; 0]);
}

#[test]
fn a_package_of_another_workspace_is_not_taken_for_its_namesake() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("Cargo.toml"), "[package]\nname = 'editor-game'").unwrap();
    let error = editor::Library::open(folder.path(), crate::workspace).err().unwrap();
    assert!(format!("{error:#}").contains("has no package"), "{error:#}");
}
