//! Trees in rkyv archives.

use jogak_spatial::glam::{Vec2, vec2};
use jogak_spatial::{
    Circle, Handle, Layers, Quadtree, Ray2, Rect, StoredOctree, StoredQuadtree, View,
};
use rkyv::rancor::Error;
use rkyv::util::AlignedVec;
use rkyv::{Archive, Archived, Deserialize, Serialize};

#[derive(Archive, Serialize, Deserialize)]
struct Level {
    name: String,
    tree: StoredQuadtree<String>,
}

/// A row of 24 named squares on two layers, of which the sixth has been removed.
fn tree() -> (Quadtree<String>, Vec<Handle>) {
    let square = |n: u8| {
        (
            Rect::from_center(vec2(n.into(), 0.0), Vec2::splat(0.25)),
            Layers(1 << (n % 2)),
            n.to_string(),
        )
    };
    let mut tree = Quadtree::build_layered((0..24).map(square)).unwrap();
    let handles: Vec<_> = tree.iter().map(|(handle, _)| handle).collect();
    tree.remove(handles[5]).unwrap();
    (tree, handles)
}

fn bytes() -> AlignedVec {
    rkyv::to_bytes::<Error>(&Level { name: "an odd length".into(), tree: tree().0.into() }).unwrap()
}

fn assert_answers<T: AsRef<str>>(view: View<T, Rect, 2>) {
    let handles = tree().1;
    let mut found = Vec::new();
    view.layers(Layers(2)).query(&Circle::new(vec2(5.0, 0.0), 3.0), |handle, name| {
        found.push((handle, name.as_ref()))
    });
    found.sort();
    assert_eq!(found, [(handles[3], "3"), (handles[7], "7")]);
    let hit =
        view.cast_ray(&Ray2::new(vec2(4.5, 0.0), Vec2::X), |_, _, entry| Some(entry)).unwrap();
    assert_eq!((hit.handle, hit.distance), (handles[6], 1.25));
    assert_eq!([5, 23].map(|n| view.get(handles[n]).map(AsRef::as_ref)), [None, Some("23")]);
}

#[test]
fn a_stored_tree_answers_in_place_and_can_be_edited_again() {
    let bytes = bytes();
    assert_answers(rkyv::access::<ArchivedLevel, Error>(&bytes).unwrap().tree.view());

    let mut restored =
        Quadtree::try_from(rkyv::from_bytes::<Level, Error>(&bytes).unwrap().tree).unwrap();
    assert_answers(restored.view());
    let (new, removed) = (restored.insert(Rect::default(), "new".into()).unwrap(), tree().1[5]);
    assert!(new.index() == removed.index() && new != removed);
    restored.check_invariants().unwrap();
}

#[test]
fn the_first_format_still_opens() {
    let mut bytes = AlignedVec::<16>::new();
    bytes.extend_from_slice(include_bytes!("fixtures/level-1.rkyv"));
    assert_answers(rkyv::access::<ArchivedLevel, Error>(&bytes).unwrap().tree.view());
}

#[test]
fn an_empty_tree_opens_but_not_with_other_dimensions() {
    let bytes = rkyv::to_bytes::<Error>(&StoredQuadtree::from(Quadtree::<u8>::new())).unwrap();
    let stored = rkyv::access::<Archived<StoredQuadtree<u8>>, Error>(&bytes).unwrap();
    stored.view().query(&Vec2::ZERO, |_, _| panic!("found an object"));
    let error =
        rkyv::access::<Archived<StoredOctree<u8>>, rkyv::rancor::BoxedError>(&bytes).err().unwrap();
    assert!(error.to_string().contains("dimensions"), "{error}");
}

#[test]
fn damaged_bytes_are_refused_or_make_a_sound_tree() {
    let (intact, mut refused) = (bytes(), 0);
    let truncated = (0..intact.len()).map(|length| intact[..length].to_vec());
    let flipped = (0..intact.len() * 8).map(|bit| {
        let mut bytes = intact.to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        bytes
    });
    for damaged in truncated.chain(flipped) {
        let mut bytes = AlignedVec::<16>::new();
        bytes.extend_from_slice(&damaged);
        let Ok(level) = rkyv::access::<ArchivedLevel, rkyv::rancor::Failure>(&bytes) else {
            refused += 1;
            continue;
        };
        let restored =
            Quadtree::try_from(rkyv::deserialize::<_, Error>(&level.tree).unwrap()).unwrap();
        restored.check_invariants().unwrap();
        let (everywhere, mut difference) = (Rect::new(Vec2::NEG_INFINITY, Vec2::INFINITY), 0);
        level.tree.view().query(&everywhere, |_, _| difference += 1);
        restored.query(&everywhere, |_, _| difference -= 1);
        assert_eq!(difference, 0);
    }
    assert!(refused > intact.len() * 6, "{refused}");
}
