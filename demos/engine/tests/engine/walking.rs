use jogak_engine::prelude::*;
use jogak_engine::{Body, Navigator, Solids};

use crate::{assert_near, changes, named, world};

fn block(name: &str, [from, to]: [[f32; 3]; 2]) -> String {
    let [from, to] = [from, to].map(Vec3::from);
    format!(
        "{{name: '{name}', components: [{{Collider: {{center: {}, size: {}}}}}]}},",
        from.midpoint(to),
        to - from
    )
}

/// A floor, a wall with a door at its far end, and beyond it stairs up to a landing.
fn house() -> (World, Solids) {
    let mut actors = block("Floor", [[-6.0, -1.0, -6.0], [9.0, 0.0, 6.0]])
        + &block("Wall", [[1.0, 0.0, -6.0], [1.1, 3.0, 4.0]])
        + &block("Door", [[1.0, 0.0, 4.0], [1.1, 3.0, 6.0]])
        + &block("Landing", [[6.0, 1.7, -3.0], [9.0, 2.0, 3.0]]);
    for stair in (0..10).map(|it| it as f32) {
        actors += &block("Stair", [[3.0 + stair * 0.3, 0.0, -1.0], [6.0, 0.2 + stair * 0.2, 1.0]]);
    }
    let (mut world, mut solids) = (world(&actors), Solids::default());
    let changes = changes(&mut world);
    solids.update(&world, &changes);
    (world, solids)
}

#[test]
fn a_body_slides_along_a_wall_at_any_speed_and_climbs_stairs() {
    let (world, solids) = house();
    assert_near(solids.walk(Body::HUMAN, Vec3::ZERO, Vec3::new(30.0, 0.0, 2.0)), [0.7, 0.0, 2.0]);
    assert_near(solids.walk(Body::HUMAN, Vec3::X * 2.0, Vec3::X * 5.0), [7.0, 2.0, 0.0]);
    let hit = solids.cast_ray(Vec3::Y, Vec3::X, 5.0).unwrap();
    assert!(hit.actor == named(&world, "Wall") && (hit.distance - 1.0).abs() < 1e-5, "{hit:?}");
}

#[test]
fn a_way_leads_through_a_door_once_it_is_open_and_up_the_stairs() {
    let (mut world, mut solids) = house();
    let (mut navigator, mut way, goal) =
        (Navigator::new(Body::HUMAN), Vec::new(), Vec3::new(8.0, 2.0, 2.0));
    assert!(!navigator.find(&solids, [Vec3::ZERO, goal], 0.3, 100_000, &mut way));
    world.set_enabled(named(&world, "Door"), false);
    let changes = changes(&mut world);
    solids.update(&world, &changes);
    assert!(navigator.find(&solids, [Vec3::ZERO, goal], 0.3, 100_000, &mut way));

    let mut feet = Vec3::ZERO;
    for _ in 0..400 {
        let next = navigator.follow(&solids, feet, &mut way).unwrap();
        feet = solids.walk(Body::HUMAN, feet, (next - feet).with_y(0.0).clamp_length_max(0.05));
    }
    assert!(feet.distance(goal) < 0.35, "stuck at {feet}");
}

#[test]
fn a_prop_is_solid_however_its_extension_is_written() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("나무 상자.JSON5"), "\u{feff}{parts: [\r\n{solid: true}]}")
        .unwrap();
    let assets = jogak_engine::Assets::folder(folder.path()).unwrap();
    let mut world =
        crate::world_with(assets, "{name: 'Box', components: [{Mesh: {path: '나무 상자.JSON5'}}]}");
    let (changes, mut solids) = (changes(&mut world), Solids::default());
    solids.update(&world, &changes);
    assert_eq!(
        Vec::from_iter(solids.of(named(&world, "Box")).map(|it| it.center)),
        [Vec3::splat(0.5)]
    );
}
