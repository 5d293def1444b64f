//! Which keys and buttons do what.

use horror_game::Controls;
use jogak_shell::egui::{Key, PointerButton};
use jogak_shell::{Input, Pad};

pub(crate) const HELP: &str = "WASD  move      Shift  run      Mouse  look      Right button  aim      Left button  shoot\n\
    E  use      R  reload      F  flashlight      Esc  pause      F1  timings";

/// A press is kept until a step has seen it, as a quick frame may have no step.
pub(crate) fn read(input: &Input, controls: &mut Controls) {
    controls.movement = input.movement();
    controls.run = input.modifiers.shift || input.holds(Pad::LeftBumper);
    controls.aim = input.holds(PointerButton::Secondary) || input.holds(Pad::LeftTrigger);
    controls.fire |= input.pressed(PointerButton::Primary) || input.pressed(Pad::RightTrigger);
    controls.reload |= input.pressed(Key::R) || input.pressed(Pad::West);
    controls.interact |= input.pressed(Key::E) || input.pressed(Pad::South);
    controls.flashlight |= input.pressed(Key::F) || input.pressed(Pad::North);
}

pub(crate) fn forget_presses(controls: &mut Controls) {
    let Controls { movement, run, aim, .. } = *controls;
    *controls = Controls { movement, run, aim, ..Controls::default() };
}

pub(crate) fn pauses(input: &Input) -> bool {
    input.pressed(Key::Escape) || input.pressed(Pad::Start)
}
