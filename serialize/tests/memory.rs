//! Memory stays in proportion to the data, up to a million entities.

use jogak_reflect::Reflect;
use jogak_serialize::{AssetPath, Guid, Loader, from_bytes, to_bytes};

/// A result, the bytes that it holds, and the most that were in use while it was made.
fn measure<T>(work: impl FnOnce() -> T) -> (T, usize, usize) {
    let mut result = None;
    let counts = allocation_counter::measure(|| result = Some(work()));
    (result.unwrap(), counts.bytes_current.max(0) as usize, counts.bytes_max as usize)
}

#[derive(Reflect, PartialEq)]
struct Entity {
    guid: Guid,
    mesh: Option<AssetPath>,
    links: Vec<u32>,
}

#[test]
fn nothing_large_is_allocated_but_the_result() {
    const SPARE: usize = 64 << 10;
    let mesh = AssetPath::from("crate.glb");
    for count in [10_000, 1_000_000] {
        let entity = |id: u32| Entity {
            guid: u128::from(id).into(),
            mesh: Some(mesh.clone()),
            links: vec![id],
        };
        let level: Vec<_> = (0..count).map(entity).collect();
        let (bytes, _, peak) = measure(|| to_bytes(&level).unwrap());
        assert!(peak < bytes.len() * 5 / 4 + SPARE, "saving took {peak} for {}", bytes.len());
        let (loaded, held, peak) = measure(|| from_bytes::<Vec<Entity>>(&bytes).unwrap().value);
        assert!(loaded == level && peak < held + SPARE, "loading took {peak} for {held}");
        let ((), _, peak) = measure(|| Loader::default().check(&bytes).unwrap());
        assert!(peak < SPARE, "checking took {peak}");
    }
}
