//! A game thread owns a value, and a UI that sees only snapshots edits it by patches. A scripted
//! drag stands in for the user, so this needs no window.

use std::sync::mpsc::channel;

use egui_kittest::{Harness, kittest::Queryable};
use jogak_inspector::{Edited, Inspector, Schema, snapshot};
use jogak_reflect::glam::Vec3;
use jogak_reflect::{Error, Reflect, UndoStack};

#[derive(Debug, Default, Reflect)]
struct Lamp {
    position: Vec3,
    #[reflect(range = 0.0..=50.0)]
    reach: f32,
}

fn main() -> Result<(), Error> {
    let (send_edit, edits) = channel::<Edited>();
    let (send_snapshot, snapshots) = channel();
    let mut lamp = Lamp::default();
    let (schema, mut shown) = (Schema::of::<Lamp>(), snapshot(&lamp)?);

    std::thread::spawn(move || {
        let mut window = Harness::new_ui(|ui| {
            if let Some(newest) = snapshots.try_iter().last() {
                shown = newest;
            }
            if let Some(edited) = Inspector::new("lamp").show_value(ui, &schema, &shown) {
                _ = send_edit.send(edited);
            }
        });
        let start = window.get_by_label("position.x").rect().center();
        window.drag_at(start);
        (1..=5).for_each(|step| window.hover_at(start + egui::vec2(20.0 * step as f32, 0.0)));
        window.run();
    });

    let mut history = UndoStack::default();
    for Edited { patch, label, continues } in edits {
        print!("{} {patch}", if continues { "  and" } else { "first" });
        match continues {
            true => history.amend(&patch, &mut lamp)?,
            false => history.apply(&label, &patch, &mut lamp)?,
        }
        _ = send_snapshot.send(snapshot(&lamp)?);
    }
    history.undo(&mut lamp)?;
    println!("after one undo: {lamp:?}");
    Ok(())
}
