use std::time::Duration;

use factory_map::{Category, Edit, Map, PLACEABLE, Picture, Source};
use fastrand::Rng;
use glam::{UVec2, Vec2, uvec2};
use jogak_render_vk::{Gpu, GpuDesc};
use jogak_shell::Executor;

use crate::{contents, load, random_edit};

const SIZE: UVec2 = uvec2(241, 160);

fn frame(map: &mut Map, gpu: &Gpu, budget: Duration) {
    map.frame(Duration::ZERO, budget).unwrap().record(&mut gpu.frame().unwrap()).unwrap();
}

fn settle(map: &mut Map, gpu: &Gpu) -> Vec<u8> {
    frame(map, gpu, Duration::MAX);
    while !map.is_settled() {
        frame(map, gpu, Duration::MAX);
    }
    map.picture.finished(&map.view, &map.filter).unwrap().read(gpu).unwrap()
}

fn open(buildings: usize) -> (Gpu, Map) {
    let gpu = Gpu::new(&GpuDesc::default()).unwrap();
    let mut map = Map::new(&gpu, SIZE, None);
    map.load(Source::Generated(buildings));
    settle(&mut map, &gpu);
    (gpu, map)
}

fn full_redraw(map: &Map, gpu: &Gpu) -> Vec<u8> {
    let (mut picture, mut executor) = (Picture::new(gpu), Executor::default());
    picture.plan(map.model.factory().unwrap(), &map.view, &map.filter, &mut executor).unwrap();
    executor.run(Duration::MAX);
    picture.collect().record(&mut gpu.frame().unwrap()).unwrap();
    picture.finished(&map.view, &map.filter).unwrap().read(gpu).unwrap()
}

fn toggle<T: Ord>(set: &mut std::collections::BTreeSet<T>, item: T) {
    if !set.remove(&item) {
        set.insert(item);
    }
}

/// With no budget a coroutine takes one step a frame, so edits land in the middle of redraws.
#[test]
fn after_any_edits_and_filters_the_map_equals_a_full_redraw() {
    let ((gpu, mut map), mut random) = (open(4500), Rng::with_seed(1));
    let (mut before, mut patched) = (Vec::new(), 0);
    for round in 0..60 {
        match round % 10 {
            1 => toggle(&mut map.filter.hidden_categories, Category::ALL[random.usize(..13)]),
            3 => toggle(&mut map.filter.hidden_classes, PLACEABLE[random.usize(..12)].into()),
            5 => map.filter.heights = random.bool().then(|| [random.f32() * 9.0, 40.0]),
            7 => map.view.zoom = [0.1, 0.7, 1.3, 3.1, 9.0, 40.0][round / 10],
            9 => map.view.center += Vec2::new(random.f32(), random.f32()) * 9.0,
            _ => {}
        }
        let redraws = map.picture.full_redraws();
        for _ in 0..[1, 5, 50][round % 3] {
            let factory = map.model.factory().unwrap();
            let seen = map.pick(SIZE.as_vec2() * Vec2::new(random.f32(), random.f32()));
            let edit = match seen.filter(|_| random.bool()) {
                Some(id) => Edit::Dismantle { id, position: factory.get(id).unwrap().0.position },
                None => random_edit(&mut random, factory, map.view.center, 90.0 / map.view.zoom),
            };
            map.model.edit(edit).unwrap();
            (0..random.u8(..3)).for_each(|_| frame(&mut map, &gpu, Duration::ZERO));
        }
        let pixels = settle(&mut map, &gpu);
        assert!(pixels == full_redraw(&map, &gpu), "round {round}");
        if round % 2 == 0 {
            assert_eq!(map.picture.full_redraws(), redraws, "an edit redrew everything");
            patched += usize::from(pixels != before);
        }
        before = pixels;
    }
    assert!(patched > 20, "only {patched} rounds of edits showed");
}

#[test]
fn the_higher_building_is_painted_and_picked_whichever_came_first() {
    let (gpu, mut map) = open(0);
    let mut place = |class: &str, height| {
        let building = factory_map::Building::new(0, Vec2::ZERO, height, 0.8, Vec2::new(40.0, 6.0));
        map.model.edit(Edit::Place { class: class.into(), building }).unwrap();
    };
    place("SmelterMk1", 5.0);
    place("ConstructorMk1", -2.0);
    let mut seen = |heights| {
        map.filter.heights = heights;
        let pixel = map.view.pixel(Vec2::from_angle(0.8) * 15.0);
        let index = 4 * (pixel.y as usize * SIZE.x as usize + pixel.x as usize);
        (settle(&mut map, &gpu)[index..][..3].to_vec(), map.pick(pixel))
    };
    assert_eq!(seen(None), (Category::Smelting.color().into(), Some(0)));
    assert_eq!(seen(Some([-9.0, 4.0])), (Category::Production.color().into(), Some(1)));
    assert_eq!(map.pick(map.view.pixel(Vec2::from_angle(-0.8) * 15.0)), None);
}

#[test]
fn reloading_fifty_times_leaves_memory_flat() {
    let (gpu, mut map) = open(2500);
    let mut reload = |times| {
        for _ in 0..times {
            map.load(Source::Generated(2500));
            settle(&mut map, &gpu);
        }
        gpu.wait_idle().unwrap();
        gpu.memory_used()
    };
    let (video, mut later) = (reload(12), 0);
    let heap = allocation_counter::measure(|| later = reload(50));
    assert_eq!(later, video);
    assert!(heap.bytes_current < 16_000, "{heap:?}");
}

#[test]
fn the_generator_gives_the_count_asked_for_and_the_same_factory() {
    for count in [0, 1, 2048, 2049] {
        let [first, second] = [count; 2].map(|count| load(Source::Generated(count)));
        assert!(first.standing() == count && contents(&first) == contents(&second));
    }
}
