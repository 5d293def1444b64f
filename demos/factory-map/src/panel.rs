//! The panel at the left.

use std::collections::BTreeSet;
use std::path::PathBuf;

use factory_map::{Category, Class, Export, Factory, Filter, PLACEABLE, Source};
use jogak_shell::anyhow::Result;
use jogak_shell::egui::{self, Color32, RichText, Ui, collapsing_header::CollapsingState};

use crate::app::App;
use crate::options::BUDGETS;

const WIDTH: f32 = 250.0;

pub(crate) fn show(app: &mut App, ui: &mut Ui) -> Result<()> {
    jogak_shell::add_korean_font(ui.ctx());
    ui.ctx().set_theme(egui::Theme::Dark);
    let frame = egui::Frame::new().fill(Color32::from_rgb(23, 29, 39)).inner_margin(12);
    let panel = egui::Panel::left("panel").exact_size(WIDTH).resizable(false).frame(frame);
    let scrolled =
        |ui: &mut Ui| egui::ScrollArea::vertical().show(ui, |ui| contents(app, ui)).inner;
    let result = panel.show(ui, scrolled).inner;
    progress(app, ui);
    result
}

fn contents(app: &mut App, ui: &mut Ui) -> Result<()> {
    ui.visuals_mut().override_text_color = Some(Color32::from_rgb(200, 208, 220));
    let title = match &app.source {
        Some(Source::Save(path)) => path.file_stem().unwrap_or_default().to_string_lossy(),
        Some(_) => "Generated factory".into(),
        None => "Shared factory".into(),
    };
    ui.label(RichText::new(title).heading().color(Color32::WHITE));
    app.map.model.network().map(|network| ui.label(network));
    let Some(factory) = app.map.model.factory().cloned() else { return Ok(()) };
    ui.label(format!("{} buildings", factory.standing()));
    ui.separator();

    let mut toggled = false;
    for category in Category::ALL {
        toggled |= legend(ui, category, &factory, &mut app.map.filter);
    }
    ui.separator();
    heights(ui, &factory, &mut app.map.filter);
    let budget = egui::Slider::new(&mut app.budget_ms, BUDGETS).logarithmic(true);
    ui.add(budget.suffix(" ms").text("Budget"));
    ui.separator();
    let label = |index: usize| Class::named(PLACEABLE[index]).label();
    egui::ComboBox::from_label("Place").width(160.0).show_index(
        ui,
        &mut app.controls.placing,
        PLACEABLE.len(),
        label,
    );
    ui.small("Click places, R turns, right-click dismantles.\nDrag pans, the wheel zooms.");
    ui.separator();
    let exporting = ui.horizontal(|ui| {
        app.map.unfitted |= ui.button("Fit").clicked();
        if ui.add_enabled(app.source.is_some(), egui::Button::new("Reload")).clicked() {
            app.reload();
        }
        ui.add_enabled(app.export.is_none(), egui::Button::new("Export PNG")).clicked()
    });
    ui.label(&app.notice);

    if exporting.inner {
        let names = (1..).map(|number| PathBuf::from(format!("factory-map-{number}.png")));
        let path = std::path::absolute({ names }.find(|path| !path.exists()).unwrap_or_default())?;
        let (filter, executor) = (&app.map.filter, &mut app.map.executor);
        app.export = Some(Export::start(&app.gpu, &factory, filter, path, executor)?);
    }
    app.toggles_file
        .as_ref()
        .filter(|_| toggled)
        .map_or(Ok(()), |path| app.map.filter.remember(path))
}

/// A category's toggle, which opens to its classes'. Returns whether any was clicked.
fn legend(ui: &mut Ui, category: Category, factory: &Factory, filter: &mut Filter) -> bool {
    let classes = factory.classes().iter().zip(factory.counts());
    let mut classes: Vec<_> =
        classes.filter(|&(class, &count)| class.category == category && count > 0).collect();
    if classes.is_empty() {
        return false;
    }
    let mut toggled = false;
    let state =
        CollapsingState::load_with_default_open(ui.ctx(), ui.id().with(category as u8), false);
    let header = state.show_header(ui, |ui| {
        let [red, green, blue] = category.color();
        let (swatch, _) = ui.allocate_exact_size([12.0, 12.0].into(), egui::Sense::hover());
        ui.painter().rect_filled(swatch, 3.0, Color32::from_rgb(red, green, blue));
        let count = classes.iter().map(|(_, count)| *count).sum();
        toggled |=
            toggle(ui, &mut filter.hidden_categories, &category, format!("{category:?}"), count);
    });
    header.body(|ui| {
        classes.sort_by_key(|(class, _)| &class.name);
        for (class, &count) in classes {
            let hidden = &mut filter.hidden_classes;
            toggled |=
                ui.horizontal(|ui| toggle(ui, hidden, &class.name, class.label(), count)).inner;
        }
    });
    toggled
}

fn toggle<T: Ord + Clone>(
    ui: &mut Ui,
    hidden: &mut BTreeSet<T>,
    item: &T,
    label: String,
    count: usize,
) -> bool {
    let mut shown = !hidden.contains(item);
    let sides = egui::Sides::new().shrink_left().truncate();
    let check = |ui: &mut Ui| ui.checkbox(&mut shown, label).changed();
    let (changed, _) = sides.show(ui, check, |ui| ui.small(count.to_string()));
    if changed && !hidden.remove(item) {
        hidden.insert(item.clone());
    }
    changed
}

fn heights(ui: &mut Ui, factory: &Factory, filter: &mut Filter) {
    let [least, most] = factory.heights();
    let all = [least.floor(), most.ceil()];
    let [mut low, mut high] = filter.heights.unwrap_or(all);
    let slider = |value, text| {
        egui::Slider::new(value, all[0]..=all[1])
            .step_by(1.0)
            .max_decimals(0)
            .suffix(" m")
            .text(text)
    };
    let lowered = ui.add(slider(&mut high, "Up to")).changed();
    let raised = ui.add(slider(&mut low, "From")).changed();
    if lowered || raised {
        let range = if lowered { [low.min(high), high] } else { [low, high.max(low)] };
        filter.heights = (range != all).then_some(range);
    }
}

fn progress(app: &App, ui: &Ui) {
    let drawing = || app.map.picture.progress().map(|done| ("Drawing", done));
    let exporting = || app.export.as_ref().map(|export| ("Exporting", export.progress()));
    if let Some((work, done)) = app.map.model.progress().or_else(drawing).or_else(exporting) {
        let area = egui::Area::new("progress".into()).interactable(false);
        area.anchor(egui::Align2::CENTER_BOTTOM, [WIDTH / 2.0, -24.0]).show(ui.ctx(), |ui| {
            let text = format!("{work}: {:.0}%", done * 100.0);
            ui.add(egui::ProgressBar::new(done).desired_width(320.0).text(text));
        });
    }
}
