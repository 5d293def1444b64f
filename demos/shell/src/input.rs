//! What the player is doing.

use egui::{Key, PointerButton};
use glam::{UVec2, Vec2};

/// The keys and the pointer in one frame, without what the panels took.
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
    /// How far the wheel turned, in points; away from the player is positive.
    pub scroll: f32,
    /// Shift, Ctrl and Alt.
    pub modifiers: egui::Modifiers,
    held: Vec<Key>,
    pressed: Vec<Key>,
    buttons: Vec<PointerButton>,
}

impl Input {
    /// Whether a key is down.
    pub fn holds(&self, key: Key) -> bool {
        self.held.contains(&key)
    }

    /// Whether a key went down in this frame.
    pub fn pressed(&self, key: Key) -> bool {
        self.pressed.contains(&key)
    }

    /// Whether a button is down.
    pub fn drags(&self, button: PointerButton) -> bool {
        self.buttons.contains(&button)
    }

    pub(crate) fn read(&mut self, context: &egui::Context) {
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
            self.held.clear();
            self.held.extend(state.keys_down.iter().filter(|_| keys));
            self.pressed.clear();
            self.pressed.extend(state.events.iter().filter_map(|event| match event {
                egui::Event::Key { key, pressed: true, repeat: false, .. } if keys => Some(*key),
                _ => None,
            }));
            self.buttons.clear();
            let buttons = [PointerButton::Primary, PointerButton::Secondary, PointerButton::Middle];
            self.buttons.extend(
                buttons.into_iter().filter(|&button| pointer && state.pointer.button_down(button)),
            );
        });
    }
}
