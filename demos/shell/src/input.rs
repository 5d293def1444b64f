//! What the player is doing.

use egui::{Event, Key, PointerButton};
use glam::{IVec2, UVec2, Vec2};

use crate::action::BUTTONS;
use crate::{Action, Pad};

/// Anything that can be held down. Each of the three converts into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    /// On the keyboard.
    Key(Key),
    /// On the mouse.
    Button(PointerButton),
    /// On a gamepad.
    Pad(Pad),
}

impl From<Key> for Control {
    fn from(key: Key) -> Self {
        Self::Key(key)
    }
}

impl From<PointerButton> for Control {
    fn from(button: PointerButton) -> Self {
        Self::Button(button)
    }
}

impl From<Pad> for Control {
    fn from(button: Pad) -> Self {
        Self::Pad(button)
    }
}

/// The keys, the pointer and the gamepads in one frame, without what the panels took.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// Seconds since the last frame.
    pub seconds: f32,
    /// The picture's size in pixels.
    pub size: UVec2,
    /// Where the pointer is, in pixels.
    pub pointer: Option<Vec2>,
    /// How far it moved, in pixels.
    pub motion: Vec2,
    /// How far the mouse moved while [captured](crate::Stage::captures_pointer); down is positive.
    pub look: Vec2,
    /// How far the wheel turned, in points; away from the player is positive.
    pub scroll: f32,
    /// Shift, Ctrl and Alt.
    pub modifiers: egui::Modifiers,
    /// The left and the right stick, with right and up positive.
    pub sticks: [Vec2; 2],
    held: Vec<Control>,
    pressed: Vec<Control>,
}

impl Input {
    /// The usual turn of a view for each count of [`Input::look`].
    pub const RADIANS_A_COUNT: f32 = 0.0025;

    /// Whether a key or a button is down.
    pub fn holds(&self, control: impl Into<Control>) -> bool {
        self.held.contains(&control.into())
    }

    /// Whether it went down in this frame.
    pub fn pressed(&self, control: impl Into<Control>) -> bool {
        self.pressed.contains(&control.into())
    }

    /// Where W, A, S and D, the arrows, the left stick and the pad's cross point together: at most
    /// 1 long, with right and up positive.
    pub fn movement(&self) -> Vec2 {
        (direction(&self.held).as_vec2() + self.sticks[0]).clamp_length_max(1.0)
    }

    /// The same for the keys and the cross that went down in this frame.
    pub(crate) fn nudge(&self) -> IVec2 {
        direction(&self.pressed)
    }

    /// Takes a frame's keys and pointer from egui, and the rest from `actions`.
    pub(crate) fn read(&mut self, context: &egui::Context, actions: &[Action]) {
        self.held.retain(|control| matches!(control, Control::Pad(_)));
        self.pressed.clear();
        self.look = Vec2::ZERO;
        for action in actions {
            match *action {
                Action::Look(motion) => self.look += Vec2::from(motion),
                Action::PadDown(button) => {
                    self.held.push(button.into());
                    self.pressed.push(button.into());
                }
                Action::PadUp(button) => self.held.retain(|&held| held != button.into()),
                Action::LeftStick(at) => self.sticks[0] = Vec2::from(at).clamp_length_max(1.0),
                Action::RightStick(at) => self.sticks[1] = Vec2::from(at).clamp_length_max(1.0),
                _ => {}
            }
        }

        let (keys, pointer) =
            (!context.egui_wants_keyboard_input(), !context.egui_wants_pointer_input());
        context.input(|state| {
            let pixels = |v: egui::Vec2| Vec2::new(v.x, v.y) * state.pixels_per_point;
            self.pointer =
                state.pointer.latest_pos().filter(|_| pointer).map(|at| pixels(at.to_vec2()));
            // In a slow frame the pointer may have come from afar before the press; that is no drag.
            let pressed_at = state.pointer.press_origin().filter(|_| state.pointer.any_pressed());
            let since_press =
                state.pointer.latest_pos().zip(pressed_at).map(|(now, then)| now - then);
            self.motion = pixels(since_press.unwrap_or(state.pointer.delta()));
            self.scroll = if pointer { state.smooth_scroll_delta.y } else { 0.0 };
            self.modifiers = state.modifiers;
            self.held.extend(state.keys_down.iter().filter(|_| keys).map(|&key| Control::Key(key)));
            let down = |&button: &PointerButton| pointer && state.pointer.button_down(button);
            self.held.extend(BUTTONS.into_iter().filter(down).map(Control::Button));
            self.pressed.extend(state.events.iter().filter_map(|event| match *event {
                Event::Key { key, pressed: true, repeat: false, .. } if keys => {
                    Some(Control::Key(key))
                }
                Event::PointerButton { button, pressed: true, .. } if pointer => {
                    Some(button.into())
                }
                _ => None,
            }));
        });
    }
}

fn direction(controls: &[Control]) -> IVec2 {
    let any = |letter: Key, arrow: Key, pad: Pad| {
        i32::from([letter.into(), arrow.into(), pad.into()].iter().any(|it| controls.contains(it)))
    };
    let x = any(Key::D, Key::ArrowRight, Pad::Right) - any(Key::A, Key::ArrowLeft, Pad::Left);
    let y = any(Key::W, Key::ArrowUp, Pad::Up) - any(Key::S, Key::ArrowDown, Pad::Down);
    IVec2::new(x, y)
}
