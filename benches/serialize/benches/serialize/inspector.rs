//! The inspector on a long list.

use jogak_bench::Suite;
use jogak_bench_serialize::{level, ours};
use jogak_inspector::{Inspector, Schema, egui, snapshot};

use crate::{convert, making};

/// A frame with the list unfolded: a page of 32 entities, each with its fields.
pub(crate) fn run(suite: &mut Suite, count: u32) {
    let level: &Vec<ours::Entity> = &convert(&level(count));
    let mut time = |name: &str, show: &dyn Fn(&mut egui::Ui)| {
        let context = egui::Context::default();
        let frame = |events| {
            let mut output = context.run_ui(egui::RawInput { events, ..Default::default() }, show);
            output.textures_delta.clear();
            output.shapes.len()
        };
        let (folded, pos) = (frame(Vec::new()), egui::pos2(20.0, 8.0));
        for pressed in [true, false] {
            let (button, modifiers) = (egui::PointerButton::Primary, Default::default());
            frame(vec![egui::Event::PointerButton { pos, button, pressed, modifiers }]);
        }
        assert!(frame(vec![egui::Event::PointerGone]) > folded + 32);
        suite.ours(&format!("inspector/{name}/{count}"), |it| it.iter(|| frame(Vec::new())));
    };
    let (schema, copy) = (Schema::of::<Vec<ours::Entity>>(), snapshot(level).unwrap());
    time("live", &|ui| assert!(Inspector::new("level").show(ui, level).is_none()));
    time("copy", &|ui| assert!(Inspector::new("level").show_value(ui, &schema, &copy).is_none()));
    suite.ours(&format!("inspector/snapshot/{count}"), making(|| snapshot(level).unwrap()));
}
