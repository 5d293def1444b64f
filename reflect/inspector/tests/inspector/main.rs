//! Drives the widgets as a user does. Each test runs on a live value, and on a snapshot that lags.

mod collections;
mod values;

use std::collections::VecDeque;
use std::rc::Rc;

use egui::{Key, Modifiers, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use jogak_inspector::{Inspector, Schema, snapshot};
use jogak_reflect::{Reflect, UndoStack, Value};

struct Editor<T> {
    value: T,
    history: UndoStack,
    /// The label of each step of undo.
    steps: Vec<String>,
    refusals: Vec<String>,
    /// Snapshots on their way to the UI, unless it sees the live value.
    lagging: Option<VecDeque<Rc<Value>>>,
}

struct Panel<T>(Harness<'static, Editor<T>>);

const LAG: usize = 2;

fn both<T: Reflect>(make: impl Fn() -> T, test: impl Fn(&mut Panel<T>)) {
    for lags in [false, true] {
        println!("lagging: {lags}");
        let (value, schema) = (make(), Schema::of::<T>());
        let lagging =
            lags.then(|| std::iter::repeat_n(snapshot(&value).unwrap().into(), LAG).collect());
        let (history, steps, refusals) = Default::default();
        let frame = move |ui: &mut egui::Ui, editor: &mut Editor<T>| {
            let inspector = Inspector::new("test").choices(|path, _| {
                vec![(format!("wood for {path}"), Value::AssetPath("wood.png".into()))]
            });
            let edited = match &mut editor.lagging {
                None => inspector.show(ui, &editor.value),
                Some(queue) => inspector.show_value(ui, &schema, &queue[0]),
            };
            if let Some(edited) = &edited {
                let applied = if edited.continues {
                    editor.history.amend(&edited.patch, &mut editor.value)
                } else {
                    editor.steps.push(edited.label.clone());
                    editor.history.apply(&edited.label, &edited.patch, &mut editor.value)
                };
                editor.refusals.extend(applied.err().map(|error| error.to_string()));
            }
            if let Some(queue) = &mut editor.lagging {
                queue.pop_front();
                let unchanged = queue.back().filter(|_| edited.is_none()).cloned();
                queue.push_back(
                    unchanged.unwrap_or_else(|| snapshot(&editor.value).unwrap().into()),
                );
            }
        };
        let editor = Editor { value, history, steps, refusals, lagging };
        let mut panel =
            Panel(Harness::builder().with_size([420.0, 1400.0]).build_ui_state(frame, editor));
        panel.settle();
        test(&mut panel);
        assert_eq!(panel.0.state().refusals, [""; 0]);
    }
}

impl<T: Reflect> Panel<T> {
    fn value(&self) -> &T {
        &self.0.state().value
    }

    fn steps(&self) -> &[String] {
        &self.0.state().steps
    }

    fn settle(&mut self) {
        self.0.run_steps(LAG + 2);
    }

    #[track_caller]
    fn click(&mut self, label: &str) {
        self.0.get_by_label(label).click();
        self.settle();
    }

    #[track_caller]
    fn shown(&self, label: &str) -> String {
        self.0.get_by_label(label).value().unwrap()
    }

    fn has(&self, label: &str) -> bool {
        self.0.query_all_by_label(label).next().is_some()
    }

    /// Types over a field, a character to a frame.
    #[track_caller]
    fn write(&mut self, label: &str, text: &str) {
        self.click(label);
        self.0.key_press_modifiers(Modifiers::COMMAND, Key::A);
        text.chars().for_each(|letter| self.0.event(egui::Event::Text(letter.into())));
        self.0.step();
    }

    #[track_caller]
    fn enter(&mut self, label: &str, text: &str) {
        self.write(label, text);
        self.press(Key::Enter);
    }

    fn press(&mut self, key: Key) {
        self.0.key_press(key);
        self.settle();
    }

    #[track_caller]
    fn drag(&mut self, label: &str, points: f32) {
        self.drag_from(self.0.get_by_label(label).rect().center(), points);
    }

    fn drag_from(&mut self, start: egui::Pos2, points: f32) {
        self.0.hover_at(start);
        self.0.drag_at(start);
        (1..=10).for_each(|step| self.0.hover_at(start + vec2(points * step as f32 / 10.0, 0.0)));
        self.0.drop_at(start + vec2(points, 0.0));
        self.settle();
    }

    fn undo(&mut self) {
        let Editor { history, value, lagging, .. } = self.0.state_mut();
        assert!(history.undo(value).unwrap());
        lagging.iter_mut().for_each(|queue| queue[LAG - 1] = snapshot(value).unwrap().into());
        self.settle();
    }
}
