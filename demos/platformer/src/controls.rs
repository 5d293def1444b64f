//! The game's buttons, and the keys and pad buttons behind them.

use glam::Vec2;
use jogak_reflect::Reflect;
use jogak_shell::egui::Key;
use jogak_shell::{Control, Input, Pad};

#[derive(Reflect, Clone, Copy, PartialEq)]
pub(crate) enum Button {
    Left,
    Right,
    Jump,
    Attack,
    Pause,
}

pub(crate) const BINDINGS: [(Button, &[Key], Pad); 5] = [
    (Button::Left, &[Key::A, Key::ArrowLeft], Pad::Left),
    (Button::Right, &[Key::D, Key::ArrowRight], Pad::Right),
    (Button::Jump, &[Key::Space, Key::K, Key::Z, Key::W, Key::ArrowUp, Key::Enter], Pad::South),
    (Button::Attack, &[Key::J, Key::X], Pad::West),
    (Button::Pause, &[Key::Escape, Key::P], Pad::Start),
];

/// The buttons with a control that passes `test`, and the way that the stick leans.
pub(crate) fn buttons(stick: Vec2, test: impl Fn(Control) -> bool) -> Vec<Button> {
    let bound = BINDINGS.iter().filter(|(_, keys, pad)| {
        test(Control::Pad(*pad)) || keys.iter().any(|&key| test(Control::Key(key)))
    });
    let lean =
        (stick.x.abs() > 0.4).then_some(if stick.x < 0.0 { Button::Left } else { Button::Right });
    bound.map(|binding| binding.0).chain(lean).collect()
}

/// The buttons that are held, and those that were tapped.
pub(crate) type Buttons = (Vec<Button>, Vec<Button>);

pub(crate) fn read(input: &Input) -> Buttons {
    (buttons(input.sticks[0], |it| input.holds(it)), buttons(Vec2::ZERO, |it| input.pressed(it)))
}
