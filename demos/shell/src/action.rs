//! One thing that a player does, in the form in which it is recorded.

use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, Pos2, TouchPhase};
use serde::{Deserialize, Serialize};

pub(crate) const BUTTONS: [PointerButton; 3] =
    [PointerButton::Primary, PointerButton::Secondary, PointerButton::Middle];

/// A gamepad's button. The four on the right are named by where they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Pad {
    South,
    East,
    North,
    West,
    Up,
    Down,
    Left,
    Right,
    LeftBumper,
    RightBumper,
    LeftTrigger,
    RightTrigger,
    Select,
    Start,
}

/// One event of input. Recordings hold these, and so do not follow egui's types.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// A key, by egui's name for it.
    KeyDown(String),
    /// Likewise.
    KeyUp(String),
    /// Typed characters.
    Text(String),
    /// Shift, Ctrl and Alt.
    Modifiers([bool; 3]),
    /// Where the pointer went, in points.
    Pointer([f32; 2]),
    /// The left, right or middle button: 0, 1 or 2.
    ButtonDown(usize),
    /// Likewise.
    ButtonUp(usize),
    /// The wheel, in points.
    Scroll([f32; 2]),
    /// How far a captured mouse moved.
    Look([f32; 2]),
    /// A gamepad's button.
    PadDown(Pad),
    /// Likewise.
    PadUp(Pad),
    /// The left stick, with right and up positive.
    LeftStick([f32; 2]),
    /// The right stick.
    RightStick([f32; 2]),
}

impl Action {
    /// A key that goes down or up.
    pub fn key(key: Key, down: bool) -> Self {
        if down { Self::KeyDown(key.name().into()) } else { Self::KeyUp(key.name().into()) }
    }

    pub(crate) fn from_event(event: &Event) -> Option<Self> {
        Some(match event {
            Event::Key { key, pressed, .. } => Self::key(*key, *pressed),
            Event::Text(text) | Event::Ime(egui::ImeEvent::Commit(text)) => {
                Self::Text(text.clone())
            }
            Event::ModifiersChanged(held) => Self::Modifiers([held.shift, held.ctrl, held.alt]),
            Event::PointerMoved(to) => Self::Pointer([to.x, to.y]),
            Event::PointerButton { button, pressed, .. } => {
                let index = BUTTONS.iter().position(|known| known == button)?;
                if *pressed { Self::ButtonDown(index) } else { Self::ButtonUp(index) }
            }
            Event::MouseWheel { unit: MouseWheelUnit::Point, delta, .. } => {
                Self::Scroll((*delta).into())
            }
            Event::MouseWheel { delta, .. } => Self::Scroll((*delta * 40.0).into()),
            _ => return None,
        })
    }

    pub(crate) fn is_valid(&self) -> bool {
        match self {
            Self::KeyDown(name) | Self::KeyUp(name) => Key::from_name(name).is_some(),
            Self::ButtonDown(index) | Self::ButtonUp(index) => *index < BUTTONS.len(),
            Self::Pointer(pair)
            | Self::Scroll(pair)
            | Self::Look(pair)
            | Self::LeftStick(pair)
            | Self::RightStick(pair) => pair.iter().all(|value| value.is_finite()),
            _ => true,
        }
    }
}

/// Turns actions back into egui's events, which also carry the pointer and the modifiers.
#[derive(Default)]
pub(crate) struct Translator {
    pointer: Pos2,
    modifiers: Modifiers,
}

impl Translator {
    pub(crate) fn event(&mut self, action: &Action) -> Option<Event> {
        let (pos, modifiers) = (self.pointer, self.modifiers);
        let pressed = matches!(action, Action::KeyDown(_) | Action::ButtonDown(_));
        Some(match *action {
            Action::KeyDown(ref name) | Action::KeyUp(ref name) => {
                let key = Key::from_name(name)?;
                Event::Key { key, physical_key: None, pressed, repeat: false, modifiers }
            }
            Action::Text(ref text) => Event::Text(text.clone()),
            Action::Modifiers([shift, ctrl, alt]) => {
                self.modifiers = Modifiers { shift, ctrl, alt, command: ctrl, mac_cmd: false };
                Event::ModifiersChanged(self.modifiers)
            }
            Action::Pointer(to) => {
                self.pointer = to.into();
                Event::PointerMoved(self.pointer)
            }
            Action::ButtonDown(index) | Action::ButtonUp(index) => {
                Event::PointerButton { pos, button: *BUTTONS.get(index)?, pressed, modifiers }
            }
            Action::Scroll(delta) => Event::MouseWheel {
                unit: MouseWheelUnit::Point,
                delta: delta.into(),
                phase: TouchPhase::Move,
                modifiers,
            },
            _ => return None,
        })
    }
}
