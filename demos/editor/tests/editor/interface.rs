//! The real panels, clicked and typed into.

use std::path::Path;

use editor::Interface;
use egui::{Event, ImeEvent, Key, Modifiers, Pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use glam::Vec3;
use jogak_engine::{Light, Transform};

use crate::{Editor, level_file};

struct User(Harness<'static, (Editor, Interface)>);

impl User {
    fn new(level: &Path) -> Self {
        let editor = Editor::open(level);
        let interface = Interface::new(editor.session.line());
        let frame = |ui: &mut egui::Ui, (editor, interface): &mut (Editor, Interface)| {
            interface.show(ui);
            editor.frame();
        };
        let builder = Harness::builder().with_size([1280.0, 900.0]).with_step_dt(0.1);
        let mut user = Self(builder.build_ui_state(frame, (editor, interface)));
        user.wait();
        user
    }

    fn wait(&mut self) {
        self.0.run_steps(5);
    }

    fn editor(&self) -> &Editor {
        &self.0.state().0
    }

    /// Clicks the last widget of each label, which is in a menu if one is open.
    fn click(&mut self, labels: &[&str]) {
        for label in labels {
            self.0.get_all_by_label(label).last().unwrap().click();
            self.wait();
        }
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.wait();
    }

    /// Types as an input method does.
    fn fill(&mut self, label: &str, text: &str) {
        let is_field = |it: &egui_kittest::Node| format!("{it:?}").contains("role: TextInput");
        self.0.get_all_by_label(label).find(is_field).unwrap().click();
        self.wait();
        self.press(Modifiers::COMMAND, Key::A);
        self.0
            .event(Event::Ime(ImeEvent::Preedit { text: "ㄷ".into(), active_range_chars: None }));
        self.0.event(Event::Ime(ImeEvent::Commit(text.into())));
        self.wait();
        self.press(Modifiers::NONE, Key::Enter);
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        self.0.hover_at(from);
        self.0.drag_at(from);
        (1..=4).for_each(|step| self.0.hover_at(from.lerp(to, step as f32 / 4.0)));
        self.0.drop_at(to);
        self.wait();
    }

    fn place(&self, label: &str) -> Pos2 {
        self.0.get_by_label(label).rect().center()
    }

    fn on_screen(&mut self, point: Vec3) -> Pos2 {
        self.0.state_mut().1.lens().project(point).unwrap()
    }

    fn transform(&self, name: &str) -> Transform {
        let world = self.editor().session.shown();
        *world.get(world.find_named(name).unwrap()).unwrap()
    }
}

#[test]
fn create_edit_undo_save_reopen_equal() {
    let (_folder, path) = level_file(
        r#"{name: "Shelf", translation: [1, 0, 0], components: [{Mystery: {depth: 3}}]}"#,
    );
    let mut user = User::new(&path);
    let mut states = vec![user.editor().level()];
    let steps: [&dyn Fn(&mut User); 9] = [
        &|user| user.click(&["Create", "Sphere"]),
        &|user| user.fill("name", "등불"),
        &|user| {
            user.drag(user.place("translation.y"), user.place("translation.y") + vec2(40.0, 0.0))
        },
        &|user| user.click(&["Add component", "Light"]),
        &|user| user.click(&["Light"]),
        &|user| user.click(&["Remove Mesh"]),
        &|user| user.drag(user.place("등불"), user.place("Shelf")),
        &|user| user.press(Modifiers::COMMAND, Key::D),
        &|user| user.press(Modifiers::NONE, Key::Delete),
    ];
    for (index, step) in steps.iter().enumerate() {
        step(&mut user);
        assert!(states.last() != Some(&user.editor().level()), "step {index} changed nothing");
        states.push(user.editor().level());
    }
    for state in states.iter().rev().skip(1) {
        user.press(Modifiers::COMMAND, Key::Z);
        assert_eq!(&user.editor().level(), state);
    }
    for state in &states[1..] {
        user.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
        assert_eq!(&user.editor().level(), state);
    }
    user.press(Modifiers::COMMAND, Key::S);
    assert_eq!(user.editor().errors(), [""; 0]);

    let reopened = Editor::open(&path);
    assert_eq!(reopened.level(), user.editor().level());
    assert_eq!(reopened.number("Shelf", "Mystery", "depth"), Some(3.0));
    let world = reopened.session.level();
    let lamp = world.find_named("등불").unwrap();
    assert_eq!(world.parent(lamp), world.find_named("Shelf"));
    assert!(world.get::<Light>(lamp).is_some() && world.get_enabled::<Light>(lamp).is_none());
}

#[test]
fn gizmos_work_in_the_worlds_axes_and_stopping_restores_the_level() {
    let child = r#"{name: "Lamp", components: [{Light: {}}]}"#;
    let (_folder, path) = level_file(&format!(
        r#"{{name: "Arm", rotation: [0, 1, 0, 1], scale: [2, 2, 2], children: [{child}]}}"#
    ));
    let mut user = User::new(&path);
    let (before, center) = (user.editor().level(), user.on_screen(Vec3::ZERO));
    user.drag(center, center);
    user.click(&["▶ Play"]);
    let handle =
        |user: &mut User, axis| center + (user.on_screen(axis) - center).normalized() * 50.0;

    let from = handle(&mut user, Vec3::X);
    user.drag(from, from + (from - center));
    let moved = user.transform("Lamp").translation;
    assert!(
        moved.z > 0.1 && moved.truncate().length() < 1e-4,
        "the arm's Z is the world's X: {moved}"
    );
    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(user.transform("Lamp"), Transform::default());

    user.press(Modifiers::NONE, Key::Num3);
    let from = handle(&mut user, Vec3::Y);
    user.drag(from, from + (from - center));
    assert!(user.transform("Lamp").scale.abs_diff_eq(Vec3::new(1.0, 2.0, 1.0), 1e-3));

    user.press(Modifiers::NONE, Key::Num2);
    // A point of the ring around Y that is on neither of the others.
    let radius = 80.0 / user.on_screen(Vec3::Y * 0.01).distance(center) * 0.0094;
    let [from, to] =
        [1.0, -1.0].map(|z| user.on_screen(Vec3::new(1.0, 0.0, z).normalize() * radius));
    user.drag(from, to);
    let (axis, angle) = user.transform("Lamp").rotation.to_axis_angle();
    assert!(axis.abs_diff_eq(Vec3::Y, 1e-3) && (0.3..3.0).contains(&angle), "{axis} {angle}");

    user.click(&["⏹ Stop"]);
    assert_eq!(user.transform("Lamp"), Transform::default());
    assert_eq!(user.editor().level(), before);
}

#[test]
fn the_outliner_searches_and_an_asset_is_dragged_into_the_scene() {
    let rocks = String::from_iter((0..500).map(|index| format!(r#"{{name: "Rock {index}"}},"#)));
    let (_folder, path) = level_file(&format!(r#"{{name: "Field", children: [{rocks}]}}"#));
    let mut user = User::new(&path);
    user.click(&["fold Field"]);
    assert!((20..60).contains(&user.0.query_all_by_label_contains("Rock ").count()));
    user.fill("Outliner", "ROCK 49");
    assert_eq!(user.0.query_all_by_label_contains("Rock ").count(), 11);

    let target = user.on_screen(Vec3::new(1.0, 0.0, -1.0));
    user.drag(user.place(":cone"), target);
    assert!(user.transform("Cone").translation.abs_diff_eq(Vec3::new(1.0, 0.5, -1.0), 0.02));

    user.press(Modifiers::COMMAND, Key::Q);
    user.click(&["Cancel"]);
    assert!(!user.editor().session.has_quit());
    user.press(Modifiers::COMMAND, Key::Q);
    user.click(&["Save"]);
    assert!(user.editor().session.has_quit());
    assert_eq!(Editor::open(&path).session.level().len(), 502);
}
