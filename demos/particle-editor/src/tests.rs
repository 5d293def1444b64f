//! Drives the real interface with a pointer and keys.

use std::path::Path;

use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use jogak_render_vk::particles::{EffectFile, Module};
use jogak_shell::egui::{Event, Key, Modifiers, PointerButton, Pos2, vec2};

use crate::document::{Document, presets};
use crate::panels::Editor;

type Window = Harness<'static, Editor>;

fn open(path: &Path) -> Window {
    let editor = Editor::new(Document::open(path).unwrap());
    Harness::builder()
        .with_size([1280.0, 1400.0])
        .with_step_dt(0.02)
        .with_max_steps(60)
        .build_ui_state(|ui, editor: &mut Editor| editor.show(ui), editor)
}

fn click(window: &mut Window, label: &str) {
    window.get_by_label(label).click();
    window.run_steps(40);
}

/// A point at these shares of a widget's width and height.
fn within(window: &Window, label: &str, shares: [f32; 2]) -> Pos2 {
    window.get_by_label(label).rect().lerp_inside(vec2(shares[0], shares[1]))
}

/// Presses at the first point of each stroke, and lets go at its last.
fn strokes(window: &mut Window, strokes: &[&[Pos2]]) {
    let button = |pos, pressed| Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    for points in strokes {
        let moves = points.iter().map(|&point| Event::PointerMoved(point));
        for event in moves
            .clone()
            .take(1)
            .chain([button(points[0], true)])
            .chain(moves)
            .chain([button(points[points.len() - 1], false)])
        {
            window.input_mut().events.push(event);
            window.step();
        }
    }
    window.run_steps(40);
}

fn file(window: &Window) -> EffectFile {
    window.state().document.file.clone()
}

#[test]
fn create_edit_undo_save_and_reopen() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("내 효과.json5");
    let window = &mut open(&path);
    click(window, "New");
    click(window, "From empty");
    window.get_by_label("Effect's name").focus();
    window.event(Event::Text(" 불꽃".into()));
    window.key_press(Key::Enter);
    window.run_steps(5);
    click(window, "Gravity");
    click(window, "Steady flow");

    let [track, key, stop] = [
        ("Track of emitter", [0.34, 0.5]),
        ("Size curve", [0.5, 0.5]),
        ("Colour gradient", [0.25, 0.5]),
    ]
    .map(|(label, at)| within(window, label, at));
    [track, key, stop].into_iter().for_each(|point| strokes(window, &[&[point], &[point]]));
    let before_the_drag = file(window);
    // The gradient's new row has moved the curve down.
    let key = within(window, "Size curve", [0.5, 0.5]);
    let top = within(window, "Size curve", [0.5, 0.0]);
    strokes(window, &[&[key, key.lerp(top, 0.5), top]]);
    let edited = file(window);
    let (name, emitter) = (&edited.effects[5].name, &edited.effects[5].emitters[0]);
    assert_eq!(
        (name.as_str(), &emitter.off[..], emitter.affectors.len()),
        ("empty 불꽃", &[Module::Rate][..], 1)
    );
    assert!(
        (emitter.bursts[0].time - 1.0).abs() < 0.05 && emitter.size_curve[0].1 == 2.0,
        "{emitter:?}"
    );
    assert!((emitter.color_curve[0].1.w - 0.5).abs() < 0.02);

    click(window, "Undo");
    assert_eq!(file(window), before_the_drag);
    window.key_press_modifiers(Modifiers::COMMAND, Key::Y);
    click(window, "Save");
    assert_eq!(file(&open(&path)), edited);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    (0..8).for_each(|_| click(window, "Undo"));
    assert_eq!(file(window), presets());
}

#[test]
fn looking_changes_nothing_and_unsaved_edits_come_back() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("effects.json5");
    let window = &mut open(&path);
    click(window, "Save");
    ["sparks", "glare", "rain", "dust", "smoke"].into_iter().for_each(|name| click(window, name));
    assert!(window.state().document.is_saved());
    click(window, "Delete");

    let window = &mut open(&path);
    assert!(file(window).effects.len() == 4 && !window.state().document.is_saved());
    click(window, "Undo");
    assert!(window.state().document.is_saved());
}

#[test]
fn a_damaged_draft_is_put_aside_and_typing_a_duration_keeps_the_bursts() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("effects.json5.unsaved"), "{effects: [").unwrap();
    let window = &mut open(&folder.path().join("effects.json5"));
    assert!(folder.path().join("effects.json5.unsaved.damaged").exists());
    click(window, "embers");
    window.get_by_label("Duration").focus();
    window.run_steps(2);
    window.key_press_modifiers(Modifiers::COMMAND, Key::A);
    for digit in ["1", "0"] {
        window.event(Event::Text(digit.into()));
        window.run_steps(3);
    }
    window.key_press(Key::Enter);
    window.run_steps(3);
    let embers = &file(window).effects[0].emitters[2];
    assert_eq!((embers.duration, embers.bursts[1].time), (10.0, 1.4));
}
