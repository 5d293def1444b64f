//! The rules, without a window.

use std::path::Path;
use std::time::{Duration, Instant};

use glam::Vec2;

use crate::assets::{BUILT_IN, CHECKOUT, Data, Files};
use crate::hazard::{Hazard, HitBox};
use crate::hero::{Act, Intent};
use crate::rules::Shape;
use crate::world::{Cue, Outcome, STEP, World};

fn run(world: &mut World, data: &Data, act: Option<Act>, steps: u32) {
    world.step(Intent { walk: Vec2::ZERO, act }, data);
    (1..steps).for_each(|_| world.step(Intent::default(), data));
}

#[test]
fn a_dodge_is_invulnerable_only_at_its_start() {
    let data = Data::read(&jogak_engine::Assets::embedded(&BUILT_IN)).unwrap();
    let hurt_after = |steps: u32| {
        let mut world = World::new(&data, [false; 3], Some(0));
        run(&mut world, &data, Some(Act::Dodge), steps);
        assert_eq!(world.hero.act, Some(Act::Dodge));
        world.hazards.push(Hazard {
            area: HitBox { shape: Shape::Circle { radius: 2e3 }, at: Vec2::ZERO, heading: Vec2::X },
            figure: None,
            damage: 1.0,
            speed: 0.0,
            follows_boss: false,
            warning: 1.0,
            lasts: 1.0,
            age: 0.0,
        });
        run(&mut world, &data, None, 1);
        world.hero.wounds > 0.0
    };
    let window = (data.hero.dodge.invulnerable / STEP) as u32;
    assert_eq!([1, window - 1, window + 2].map(hurt_after), [false, false, true]);
}

#[test]
fn stamina_runs_out_and_comes_back() {
    let data = Data::read(&jogak_engine::Assets::embedded(&BUILT_IN)).unwrap();
    let mut world = World::new(&data, [false; 3], None);
    (0..200).for_each(|_| run(&mut world, &data, Some(Act::Swing), 1));
    assert!(world.cues.iter().any(|cue| cue.0 == Cue::Refused));
    assert!(world.hero.fatigue > data.hero.stamina * 0.7);
    run(&mut world, &data, None, 300);
    assert_eq!(world.hero.fatigue, 0.0);
}

#[test]
fn each_boss_warns_before_every_hit_changes_phase_and_kills_an_idle_hero() {
    let data = Data::read(&jogak_engine::Assets::embedded(&BUILT_IN)).unwrap();
    for (color, (rules, _)) in data.fights.iter().enumerate() {
        let mut world = World::new(&data, [false; 3], Some(color));
        world.boss.as_mut().unwrap().wounds = rules.health - 1.0;
        for _ in 0..60 * 120 {
            run(&mut world, &data, None, 1);
            assert!(world.hazards.iter().all(|hazard| hazard.warning >= 0.3));
        }
        assert_eq!(world.outcome, Outcome::Lost);
        assert_eq!(world.boss.unwrap().phase, rules.phases.len() - 1);
    }
}

fn edit(assets: &mut Files, file: &Path, text: &str) {
    // One rename, so that no half-written file is ever seen.
    let draft = file.with_file_name("draft");
    std::fs::write(&draft, text).unwrap();
    std::fs::rename(draft, file).unwrap();
    let start = Instant::now();
    while !assets.poll() {
        assert!(start.elapsed().as_secs() < 60, "the save was not noticed");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn an_edit_changes_the_fight_and_a_broken_one_names_its_line() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("내 게임");
    for part in ["", "arenas", "bosses"] {
        std::fs::create_dir(folder.join(part)).unwrap();
        let entries = Path::new(CHECKOUT).join(part).read_dir().unwrap().flatten();
        for entry in entries.filter(|entry| entry.path().is_file()) {
            std::fs::copy(entry.path(), folder.join(part).join(entry.file_name())).unwrap();
        }
    }
    let (mut assets, file) = (Files::open(Some(&folder)).unwrap(), folder.join("bosses/red.json5"));
    let mut world = World::new(&assets.data, [false; 3], Some(0));
    run(&mut world, &assets.data, None, 80);
    let mut speed = |assets: &Files| {
        let before = world.boss.as_ref().unwrap().at;
        run(&mut world, &assets.data, None, 1);
        (before.distance(world.boss.as_ref().unwrap().at) / STEP).round()
    };
    assert_eq!(speed(&assets), 85.0);

    let text = std::fs::read_to_string(&file).unwrap();
    let line = text.lines().position(|line| line.contains("speed: 85")).unwrap() + 1;
    let faster = text.replace("speed: 85", "speed: 300").replace('\n', "\r\n");
    edit(&mut assets, &file, &format!("\u{feff}{faster}"));
    assert_eq!((speed(&assets), &assets.problem), (300.0, &None));
    for broken in ["speed: fast", "sped: 85", "speed: -1", "speed: NaN"] {
        edit(&mut assets, &file, &text.replace("speed: 85", broken));
        let problem = assets.problem.as_ref().unwrap();
        assert!(problem.contains(&format!("red.json5:{line}:")), "{problem}");
        assert_eq!(speed(&assets), 300.0);
    }
    // Neither would ever be seen.
    let art = folder.join("art.json5");
    let figures = std::fs::read_to_string(&art).unwrap();
    edit(&mut assets, &file, &text.replacen("damage:", "delay: [9, 0], damage:", 1));
    assert!(assets.problem.as_ref().unwrap().contains("due at 9 s"), "{:?}", assets.problem);
    edit(&mut assets, &art, &figures.replacen("hero:", "heroine:", 1));
    assert!(assets.problem.as_ref().unwrap().contains("no figure `hero`"));
    edit(&mut assets, &art, &figures);

    edit(&mut assets, &file, &text);
    assert_eq!((speed(&assets), &assets.problem), (85.0, &None));
}
