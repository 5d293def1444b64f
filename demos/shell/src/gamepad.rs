//! Every gamepad that is plugged in, as one.

use gilrs::{Axis, Button, EventType, Gilrs};

use crate::{Action, Pad};

const BUTTONS: [(Button, Pad); 14] = [
    (Button::South, Pad::South),
    (Button::East, Pad::East),
    (Button::North, Pad::North),
    (Button::West, Pad::West),
    (Button::DPadUp, Pad::Up),
    (Button::DPadDown, Pad::Down),
    (Button::DPadLeft, Pad::Left),
    (Button::DPadRight, Pad::Right),
    (Button::LeftTrigger, Pad::LeftBumper),
    (Button::RightTrigger, Pad::RightBumper),
    (Button::LeftTrigger2, Pad::LeftTrigger),
    (Button::RightTrigger2, Pad::RightTrigger),
    (Button::Select, Pad::Select),
    (Button::Start, Pad::Start),
];

/// Adds what has happened since the last call.
pub(crate) fn poll(pads: &mut Gilrs, actions: &mut Vec<Action>) {
    let named = |button| BUTTONS.iter().find(|(known, _)| *known == button).map(|&(_, pad)| pad);
    while let Some(event) = pads.next_event() {
        let stick = |axes: [Axis; 2]| axes.map(|axis| pads.gamepad(event.id).value(axis));
        match event.event {
            EventType::ButtonPressed(button, _) => {
                actions.extend(named(button).map(Action::PadDown))
            }
            EventType::ButtonReleased(button, _) => {
                actions.extend(named(button).map(Action::PadUp))
            }
            EventType::AxisChanged(Axis::LeftStickX | Axis::LeftStickY, ..) => {
                actions.push(Action::LeftStick(stick([Axis::LeftStickX, Axis::LeftStickY])));
            }
            EventType::AxisChanged(Axis::RightStickX | Axis::RightStickY, ..) => {
                actions.push(Action::RightStick(stick([Axis::RightStickX, Axis::RightStickY])));
            }
            // A pad that is pulled out lets go of everything.
            EventType::Disconnected => {
                actions.extend(BUTTONS.map(|(_, button)| Action::PadUp(button)));
                actions.extend([Action::LeftStick([0.0; 2]), Action::RightStick([0.0; 2])]);
            }
            _ => {}
        }
    }
}
