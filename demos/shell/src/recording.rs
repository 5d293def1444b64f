//! Recorded input. The README gives the file's format, which does not follow egui's types.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, Pos2, TouchPhase};
use glam::UVec2;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
const BUTTONS: [PointerButton; 3] =
    [PointerButton::Primary, PointerButton::Secondary, PointerButton::Middle];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    KeyDown(String),
    KeyUp(String),
    Text(String),
    /// Shift, Ctrl and Alt.
    Modifiers([bool; 3]),
    Pointer([f32; 2]),
    ButtonDown(usize),
    ButtonUp(usize),
    Scroll([f32; 2]),
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Recording {
    version: u32,
    pub(crate) size: UVec2,
    pub(crate) scale: f32,
    pub(crate) frames: u64,
    events: Vec<(u64, Action)>,
    #[serde(skip)]
    played: usize,
    #[serde(skip)]
    pointer: Pos2,
    #[serde(skip)]
    modifiers: Modifiers,
}

impl Recording {
    pub(crate) fn new() -> Self {
        let (size, frames, events, played, pointer, modifiers) = Default::default();
        Self { version: VERSION, size, scale: 1.0, frames, events, played, pointer, modifiers }
    }

    pub(crate) fn open(path: &Path) -> Result<Self> {
        let mut recording: Self = jogak_text::from_file(path)?;
        recording.check().with_context(|| path.display().to_string())?;
        recording.events.sort_by_key(|(frame, _)| *frame);
        Ok(recording)
    }

    fn check(&self) -> Result<()> {
        ensure!(
            self.version == VERSION,
            "the recording's version is {}, not {VERSION}",
            self.version
        );
        ensure!(crate::args::is_valid_size(self.size), "the size {} is out of range", self.size);
        ensure!(
            (0.1..=10.0).contains(&self.scale) && self.frames > 0,
            "the scale or the number of frames is out of range"
        );
        self.events.iter().try_for_each(|(frame, action)| {
            let known = match action {
                Action::KeyDown(name) | Action::KeyUp(name) => Key::from_name(name).is_some(),
                Action::ButtonDown(index) | Action::ButtonUp(index) => *index < BUTTONS.len(),
                Action::Pointer(pair) | Action::Scroll(pair) => {
                    pair.iter().all(|value| value.is_finite())
                }
                _ => true,
            };
            ensure!(known, "in frame {frame}, {action:?} names no key, button or place");
            Ok(())
        })
    }

    /// One event to a line, so that the file can be read and edited.
    pub(crate) fn save(&self, path: &Path) -> Result<()> {
        let Self { version, size, scale, frames, .. } = self;
        let mut text = format!(
            "{{version: {version}, size: {size}, scale: {scale}, frames: {frames}, events: [\n"
        );
        for event in &self.events {
            writeln!(text, "  {},", serde_json::to_string(event)?)?;
        }
        std::fs::write(path, text + "]}\n")
            .with_context(|| format!("cannot write {}", path.display()))
    }

    /// Notes one more frame.
    pub(crate) fn push(&mut self, events: &[Event]) {
        let actions = events.iter().filter_map(|event| {
            Some(match event {
                Event::Key { key, pressed: true, .. } => Action::KeyDown(key.name().into()),
                Event::Key { key, .. } => Action::KeyUp(key.name().into()),
                Event::Text(text) | Event::Ime(egui::ImeEvent::Commit(text)) => {
                    Action::Text(text.clone())
                }
                Event::ModifiersChanged(held) => {
                    Action::Modifiers([held.shift, held.ctrl, held.alt])
                }
                Event::PointerMoved(to) => Action::Pointer([to.x, to.y]),
                Event::PointerButton { button, pressed, .. } => {
                    let index = BUTTONS.iter().position(|known| known == button)?;
                    if *pressed { Action::ButtonDown(index) } else { Action::ButtonUp(index) }
                }
                Event::MouseWheel { unit: MouseWheelUnit::Point, delta, .. } => {
                    Action::Scroll((*delta).into())
                }
                Event::MouseWheel { delta, .. } => Action::Scroll((*delta * 40.0).into()),
                _ => return None,
            })
        });
        self.events.extend(actions.map(|action| (self.frames, action)));
        self.frames += 1;
    }

    /// The events of a frame. Frames are asked for in order.
    pub(crate) fn play(&mut self, frame: u64) -> Vec<Event> {
        let mut events = Vec::new();
        while let Some((_, action)) = self.events.get(self.played).filter(|(at, _)| *at <= frame) {
            self.played += 1;
            let (pos, modifiers) = (self.pointer, self.modifiers);
            let pressed = matches!(action, Action::KeyDown(_) | Action::ButtonDown(_));
            events.extend(match *action {
                Action::KeyDown(ref name) | Action::KeyUp(ref name) => {
                    Key::from_name(name).map(|key| Event::Key {
                        key,
                        physical_key: None,
                        pressed,
                        repeat: false,
                        modifiers,
                    })
                }
                Action::Text(ref text) => Some(Event::Text(text.clone())),
                Action::Modifiers([shift, ctrl, alt]) => {
                    self.modifiers = Modifiers { shift, ctrl, alt, command: ctrl, mac_cmd: false };
                    Some(Event::ModifiersChanged(self.modifiers))
                }
                Action::Pointer(to) => {
                    self.pointer = to.into();
                    Some(Event::PointerMoved(self.pointer))
                }
                Action::ButtonDown(index) | Action::ButtonUp(index) => {
                    Some(Event::PointerButton { pos, button: BUTTONS[index], pressed, modifiers })
                }
                Action::Scroll(delta) => Some(Event::MouseWheel {
                    unit: MouseWheelUnit::Point,
                    delta: delta.into(),
                    phase: TouchPhase::Move,
                    modifiers,
                }),
            });
        }
        events
    }
}
