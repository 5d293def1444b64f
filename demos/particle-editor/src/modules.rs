//! One emitter's settings, in modules that can be switched off without losing them.

use std::mem::discriminant;
use std::ops::RangeInclusive;

use glam::Vec3;
use jogak_render_vk::particles::{Affector, Emitter, Look, Module, Shading, Shape};
use jogak_shell::egui::collapsing_header::CollapsingState;
use jogak_shell::egui::{ComboBox, DragValue, Response, Ui, vec2};

use crate::curves;

const ANY: RangeInclusive<f32> = -1e4..=1e4;
const POSITIVE: RangeInclusive<f32> = 0.0..=1e4;
const SECONDS: RangeInclusive<f32> = 0.02..=600.0;

pub(crate) fn show(ui: &mut Ui, emitter: &mut Emitter) {
    row(ui, "Emitter", |ui| ui.text_edit_singleline(&mut emitter.name));
    vector(ui, "Offset", &mut emitter.offset, ANY);
    number(ui, "Duration", &mut emitter.duration, SECONDS);
    row(ui, "Looping", |ui| ui.checkbox(&mut emitter.looping, ""));
    span(ui, "Lifetime", &mut emitter.lifetime, SECONDS);
    span(ui, "Size", &mut emitter.size, POSITIVE);
    look(ui, emitter);

    module(ui, emitter, Module::ColorCurve, "Colour over life", |ui, it| {
        curves::gradient(ui, &mut it.color_curve)
    });
    module(ui, emitter, Module::SizeCurve, "Size over life", |ui, it| {
        curves::curve(ui, &mut it.size_curve)
    });
    module(ui, emitter, Module::Rate, "Steady flow", |ui, it| {
        number(ui, "A second", &mut it.rate, 0.0..=1e6)
    });
    module(ui, emitter, Module::Bursts, "Bursts", bursts);
    module(ui, emitter, Module::Shape, "Shape", shape);
    module(ui, emitter, Module::Launch, "Launch", |ui, it| {
        vector(ui, "Velocity", &mut it.velocity, ANY);
        span(ui, "Outward", &mut it.speed, ANY);
        number(ui, "Spread", &mut it.spread, POSITIVE);
    });
    module(ui, emitter, Module::Spin, "Spin", |ui, it| {
        span(ui, "Radians a second", &mut it.spin, ANY)
    });
    force(ui, emitter, "Gravity", Affector::Gravity(Vec3::Y * -9.8));
    force(ui, emitter, "Drag", Affector::Drag(1.0));
    force(ui, emitter, "Attraction", Affector::Attraction { point: Vec3::Y, strength: 2.0 });
    force(ui, emitter, "Turbulence", Affector::Turbulence { strength: 2.0, scale: 0.6 });
}

pub(crate) fn switch(ui: &mut Ui, emitter: &mut Emitter, module: Module, label: &str) {
    let mut is_on = !emitter.off.contains(&module);
    if ui.checkbox(&mut is_on, label).changed() {
        emitter.off.retain(|&other| other != module);
        emitter.off.extend((!is_on).then_some(module));
    }
}

fn module(
    ui: &mut Ui,
    emitter: &mut Emitter,
    module: Module,
    label: &str,
    body: impl FnOnce(&mut Ui, &mut Emitter),
) {
    let header = CollapsingState::load_with_default_open(ui.ctx(), ui.id().with(label), true);
    let header = header.show_header(ui, |ui| switch(ui, emitter, module, label));
    header.body(|ui| ui.add_enabled_ui(!emitter.off.contains(&module), |ui| body(ui, emitter)));
}

/// `new` is what the module starts with, the first time that it is switched on.
fn force(ui: &mut Ui, emitter: &mut Emitter, label: &str, new: Affector) {
    if emitter.affectors.iter().all(|affector| affector.module() != new.module()) {
        if ui
            .horizontal(|ui| (ui.add_space(ui.spacing().indent), ui.checkbox(&mut false, label)).1)
            .inner
            .clicked()
        {
            emitter.off.retain(|&module| module != new.module());
            emitter.affectors.push(new);
        }
        return;
    }
    module(ui, emitter, new.module(), label, |ui, emitter| {
        for affector in emitter.affectors.iter_mut().filter(|it| it.module() == new.module()) {
            match affector {
                Affector::Gravity(acceleration) => vector(ui, "Acceleration", acceleration, ANY),
                Affector::Drag(drag) => number(ui, "Slowing", drag, POSITIVE),
                Affector::Attraction { point, strength } => {
                    vector(ui, "Toward", point, ANY);
                    number(ui, "Pull", strength, ANY);
                }
                Affector::Turbulence { strength, scale } => {
                    number(ui, "Strength", strength, POSITIVE);
                    number(ui, "Eddies' width", scale, 0.01..=1e4);
                }
            }
        }
    });
}

fn bursts(ui: &mut Ui, emitter: &mut Emitter) {
    let last = emitter.duration.next_down();
    emitter.bursts.retain_mut(|burst| {
        let row = |ui: &mut Ui| {
            ui.add(DragValue::new(&mut burst.count).range(1..=1_000_000));
            ui.add(drag(&mut burst.time, 0.0..=last).prefix("at ").suffix(" s"));
            !ui.small_button("×").clicked()
        };
        ui.horizontal(row).inner
    });
    ui.weak("Double-click the timeline to add one.");
}

fn shape(ui: &mut Ui, emitter: &mut Emitter) {
    let shapes = [
        ("Point", Shape::Point),
        ("Sphere", Shape::Sphere(0.3)),
        ("Box", Shape::Box(Vec3::ONE)),
        ("Cone", Shape::Cone { radius: 0.3, height: 0.6 }),
        ("Mesh", Shape::Mesh(":cylinder".into())),
    ];
    choose(ui, "Born in a", &mut emitter.shape, shapes);
    match &mut emitter.shape {
        Shape::Point => return,
        Shape::Sphere(radius) => number(ui, "Radius", radius, POSITIVE),
        Shape::Box(size) => vector(ui, "Sides", size, POSITIVE),
        Shape::Cone { radius, height } => [("Radius", radius), ("Height", height)]
            .into_iter()
            .for_each(|(label, value)| number(ui, label, value, POSITIVE)),
        Shape::Mesh(name) => row(ui, "Mesh", |ui| ui.text_edit_singleline(name)),
    }
    row(ui, "On its surface", |ui| ui.checkbox(&mut emitter.from_surface, ""));
}

fn look(ui: &mut Ui, emitter: &mut Emitter) {
    choose(
        ui,
        "Shading",
        &mut emitter.shading,
        [("Glowing", Shading::Additive), ("Covering", Shading::Alpha), ("Lit", Shading::Lit)],
    );
    choose(
        ui,
        "Look",
        &mut emitter.look,
        [
            ("Disc", Look::Billboard),
            ("Streak", Look::Stretched(0.05)),
            ("Mesh", Look::Mesh(":box".into())),
        ],
    );
    match &mut emitter.look {
        Look::Billboard => {}
        Look::Stretched(seconds) => number(ui, "Streak's seconds", seconds, POSITIVE),
        Look::Mesh(name) => row(ui, "Drawn as", |ui| ui.text_edit_singleline(name)),
    }
    number(ui, "Softness", &mut emitter.softness, POSITIVE);
    let mut image = emitter.texture.take().unwrap_or_default();
    row(ui, "Image file", |ui| ui.text_edit_singleline(&mut image));
    emitter.texture = (!image.is_empty()).then_some(image);
    if emitter.texture.is_some() {
        row(ui, "Columns", |ui| {
            ui.add(DragValue::new(&mut emitter.flipbook.columns).range(1..=64))
        });
        row(ui, "Rows", |ui| ui.add(DragValue::new(&mut emitter.flipbook.rows).range(1..=64)));
        number(ui, "Plays in a life", &mut emitter.flipbook.cycles, POSITIVE);
    }
}

fn row(ui: &mut Ui, label: &str, add: impl FnOnce(&mut Ui) -> Response) {
    ui.horizontal(|ui| {
        let start = ui.cursor().left();
        let label = ui.label(label);
        ui.allocate_space(vec2((start + 100.0 - ui.cursor().left()).max(0.0), 0.0));
        add(ui).labelled_by(label.id);
    });
}

/// A drag changes a number in proportion to its size. One that a file has out of range is left alone.
pub(crate) fn drag(value: &mut f32, range: RangeInclusive<f32>) -> DragValue<'_> {
    let speed = (value.abs() * 0.01).max(0.002);
    DragValue::new(value).speed(speed).range(range).clamp_existing_to_range(false).max_decimals(3)
}

fn number(ui: &mut Ui, label: &str, value: &mut f32, range: RangeInclusive<f32>) {
    row(ui, label, |ui| ui.add(drag(value, range)));
}

fn vector(ui: &mut Ui, label: &str, Vec3 { x, y, z }: &mut Vec3, range: RangeInclusive<f32>) {
    row(ui, label, |ui| {
        ui.add(drag(x, range.clone())) | ui.add(drag(y, range.clone())) | ui.add(drag(z, range))
    });
}

/// The least and the most. Either pushes the other along.
fn span(ui: &mut Ui, label: &str, [least, most]: &mut [f32; 2], range: RangeInclusive<f32>) {
    row(ui, label, |ui| {
        let (first, second) =
            (ui.add(drag(least, range.clone())), ui.add(drag(most, range).prefix("to ")));
        if first.changed() {
            *most = most.max(*least);
        } else if second.changed() {
            *least = least.min(*most);
        }
        first
    });
}

fn choose<T, const N: usize>(ui: &mut Ui, label: &str, value: &mut T, choices: [(&str, T); N]) {
    let present = discriminant(value);
    let name = choices
        .iter()
        .find(|(_, choice)| discriminant(choice) == present)
        .map_or("", |(name, _)| name);
    row(ui, label, |ui| {
        let list = |ui: &mut Ui| {
            for (name, choice) in choices {
                let is_present = discriminant(&choice) == present;
                if ui.selectable_label(is_present, name).clicked() && !is_present {
                    *value = choice;
                }
            }
        };
        ComboBox::from_id_salt(label).selected_text(name).show_ui(ui, list).response
    });
}
