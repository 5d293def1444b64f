//! The map, from its save reader to its command line.

mod program;
mod redraw;
mod saves;
mod sharing;
mod writer;

use factory_map::{Building, Class, Edit, Factory, PLACEABLE, Progress, Source};
use fastrand::Rng;
use glam::{IVec2, Vec2};
use jogak_shell::Executor;

fn load(source: Source) -> Factory {
    Executor::block_on(async |budget| source.load(&Progress::default(), budget).await).unwrap()
}

/// Every id's class, building and path.
fn contents(factory: &Factory) -> Vec<Option<(&str, Building, &[IVec2])>> {
    let named = |(building, path): (&Building, _)| {
        (factory.classes()[usize::from(building.class)].name.as_str(), *building, path)
    };
    (0..factory.ids()).map(|id| factory.get(id).map(named)).collect()
}

/// Places a building within `reach` of `center`, or dismantles one.
fn random_edit(random: &mut Rng, factory: &Factory, center: Vec2, reach: f32) -> Edit {
    let id = random.u32(..=factory.ids());
    if let Some((building, _)) = factory.get(id).filter(|_| random.bool()) {
        return Edit::Dismantle { id, position: building.position };
    }
    let class = Class::named(PLACEABLE[random.usize(..PLACEABLE.len())]);
    let at = center + (Vec2::new(random.f32(), random.f32()) * 2.0 - 1.0) * reach;
    let (height, angle) = (random.i8(-5..50).into(), random.f32() * 7.0);
    Edit::Place {
        building: Building::new(0, at, height, angle, class.size.truncate()),
        class: class.name,
    }
}

fn corpus(name: &str) -> std::path::PathBuf {
    std::path::Path::new(&std::env::var("JOGAK_CORPUS").expect("JOGAK_CORPUS"))
        .join("map")
        .join(name)
}
