use std::io::Cursor;

use factory_map::save::{self, Error};
use factory_map::{Category, Factory, Progress, Source};
use glam::{ivec2, ivec3, u16vec2};
use jogak_shell::Executor;

use crate::writer::{self, VERSIONS};
use crate::{contents, corpus, load};

fn read(bytes: &[u8]) -> Result<Factory, Error> {
    Executor::block_on(async |budget| {
        save::read(Cursor::new(bytes), &Progress::default(), budget).await
    })
}

#[test]
fn each_game_version_gives_footprints_paths_and_standing_lightweights() {
    for versions in VERSIONS {
        let factory = read(&writer::save(versions)).unwrap();
        let found: Vec<_> = contents(&factory).into_iter().flatten().collect();
        let [machine, belt, wire, modded, first, second] = found[..] else { panic!("{found:?}") };
        assert_eq!(
            (machine.0, machine.1.position, machine.1.yaw, machine.1.size),
            ("ConstructorMk1", ivec3(1000, 2000, 300), 16_384, u16vec2(800, 1000))
        );
        let path = [belt.2[0], belt.2[4], belt.2[8]];
        assert_eq!(path, [ivec2(1000, 2000), ivec2(725, 2525), ivec2(200, 2800)]);
        assert_eq!((wire.2, wire.1.position.z), (&[ivec2(100, 200), ivec2(5000, 200)][..], 900));
        assert_eq!((modded.0, modded.1.size), ("ModdedThing", u16vec2(200, 200)));
        assert_eq!([first.1.position.x, second.1.position.x], [0, 1600]);
        assert_eq!(factory.lightweight(), 2);
    }
}

#[test]
fn every_truncation_is_called_one() {
    let whole = writer::save(VERSIONS[1]);
    for length in 0..whole.len() {
        assert!(matches!(read(&whole[..length]), Err(Error::Truncated)), "{length}");
    }
}

#[test]
fn other_versions_and_oversized_bodies_are_refused() {
    assert!(matches!(read(&writer::save((14, 59))), Err(Error::Newer(14, 59))));
    assert!(matches!(read(&writer::save((15, 58))), Err(Error::Newer(15, 58))));
    assert!(matches!(read(&writer::save((13, 42))), Err(Error::Older(13, 42))));
    assert!(matches!(read(b"\x89PNG\r\n\x1a\n and so on"), Err(Error::NotASave)));
    let with_chunks = |chunks: Vec<u8>| read(&[writer::header(VERSIONS[0]), chunks].concat());
    let zeros = |size| writer::chunk(&[0; 1 << 17], size);
    assert!(matches!(with_chunks(zeros(1 << 17).repeat(16_385)), Err(Error::TooLarge)));
    assert!(matches!(with_chunks(zeros(100)), Err(Error::Damaged(_))));
}

#[test]
fn a_damaged_body_gives_an_error_or_a_sound_factory() {
    let (mut random, mut refused) = (fastrand::Rng::with_seed(1), 0);
    for round in 0..3000 {
        let version = VERSIONS[round % 3].1;
        let mut body = writer::body(version);
        let at = random.usize(..body.len());
        body[at] = [0, 0x7f, 0xff, random.u8(..)][random.usize(..4)];
        let progress = Progress::default();
        match Executor::block_on(async |budget| {
            save::read_body(&body, version, &progress, budget).await
        }) {
            Ok(factory) => assert_eq!(contents(&factory).len(), factory.standing()),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 200);
}

#[test]
#[ignore = "needs JOGAK_CORPUS"]
fn real_saves_have_their_buildings_and_their_belts_meet_things() {
    for (name, buildings, lightweight) in [
        ("Release-032.sav", 2993, 1900),
        ("Dunarr-027.sav", 18_371, 7208),
        ("Another-1-2.sav", 5, 0),
    ] {
        let factory = load(Source::Save(corpus(name)));
        assert_eq!((factory.standing(), factory.lightweight()), (buildings, lightweight), "{name}");
        let (mut ends, mut met) = (0, 0);
        for (class, _, path) in contents(&factory).into_iter().flatten() {
            let is_path = ["ConveyorBeltMk", "RailroadTrack", "PowerLine"]
                .iter()
                .any(|s| class.starts_with(s));
            assert!(!is_path || path.len() >= 2, "{name}: {class} has no path");
            if let Some(end) = path.last().filter(|_| is_path).map(|end| end.as_vec2()) {
                let is_thing = |other: &factory_map::Building| {
                    let class = &factory.classes()[usize::from(other.class)];
                    class.category != Category::Foundations
                        && other.center().distance(path[0].as_vec2() / 100.0) > 0.1
                };
                ends += 1;
                met += usize::from(factory.pick(end / 100.0, 1.5, is_thing).is_some());
            }
        }
        assert!(met * 100 >= ends * 95, "{name}: {met} of {ends}");
    }
}
