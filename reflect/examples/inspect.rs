//! Prints a property sheet for any reflected value, edits the value, and undoes the edit.

use jogak_reflect::prelude::*;
use jogak_reflect::{Error, Patch, UndoStack, View};

#[derive(Reflect)]
struct Actor {
    #[reflect(read_only)]
    id: u32,
    name: String,
}

#[derive(Reflect)]
struct Turret {
    #[reflect(flatten)]
    actor: Actor,
    /// How far it turns to either side, in degrees.
    #[reflect(get = Self::degrees, set = Self::set_degrees, range = 0.0..=180.0)]
    sweep: f32,
    modes: Vec<Mode>,
}

#[derive(Reflect)]
enum Mode {
    Idle,
    Burst { shots: u8 },
}

impl Turret {
    fn degrees(&self) -> f32 {
        self.sweep.to_degrees()
    }

    fn set_degrees(&mut self, degrees: f32) {
        self.sweep = degrees.to_radians();
    }
}

fn print(label: &str, value: &dyn Reflect, indent: usize) -> Result<(), Error> {
    let fields = match value.view()? {
        View::Struct(fields) => {
            println!("{:indent$}{label}", "");
            fields
        }
        View::Enum(variant, fields) => {
            println!("{:indent$}{label}: {}", "", variant.name());
            fields
        }
        View::List(list) => {
            let item = |(index, item)| print(&format!("{label}[{index}]"), item, indent);
            return list.iter().enumerate().try_for_each(item);
        }
        _ => {
            println!("{:indent$}{label}: {}", "", value.to_value()?);
            return Ok(());
        }
    };
    for (index, field) in fields.record().fields().iter().enumerate() {
        let range = field.range().map(|range| format!(" ({range})")).unwrap_or_default();
        let lock = if field.is_read_only() { " (read-only)" } else { "" };
        if !field.doc().is_empty() {
            println!("{:indent$}  // {}", "", field.doc());
        }
        print(&format!("{}{range}{lock}", field.name()), &*fields.get(index), indent + 2)?;
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    let actor = Actor { id: 7, name: "Gate turret".into() };
    let mut turret = Turret { actor, sweep: 0.0, modes: vec![Mode::Burst { shots: 3 }] };
    let mut history = UndoStack::default();
    let edit = Patch::new().set("sweep".parse()?, 45).insert("modes[0]".parse()?, "Idle");
    history.apply("Tune turret", &edit, &mut turret)?;
    print("Edited", &turret, 0)?;
    history.undo(&mut turret)?;
    print("Undone", &turret, 0)
}
