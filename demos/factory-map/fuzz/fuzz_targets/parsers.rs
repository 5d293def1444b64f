//! Saves and snapshots. The parsers are included as source, which keeps the renderer out of the build.
#![no_main]
#![allow(dead_code)]

extern crate self as jogak_shell;

#[path = "../../src/building.rs"]
mod building;
#[path = "../../src/catalog.rs"]
mod catalog;
#[path = "../../../shell/src/executor.rs"]
mod executor;
#[path = "../../src/factory.rs"]
mod factory;
#[path = "../../src/save/mod.rs"]
mod save;
#[path = "../../src/wire.rs"]
mod wire;
#[path = "../../tests/map/writer.rs"]
mod writer;

use std::sync::LazyLock;

use executor::{Budget, Executor};

type Progress = std::rc::Rc<std::cell::Cell<f32>>;

/// Each version's number, file and body.
static VALID: LazyLock<[(u32, Vec<u8>, Vec<u8>); 3]> = LazyLock::new(|| {
    writer::VERSIONS.map(|both| (both.1, writer::save(both), writer::body(both.1)))
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&choice, bytes)) = bytes.split_first() else { return };
    let (version, file, body) = &VALID[usize::from(choice / 3 % 3)];
    // Each three bytes change one byte of something valid, so no corpus is needed.
    let damage = |valid: &[u8]| {
        let mut valid = valid.to_vec();
        for &[low, high, value] in bytes.as_chunks().0 {
            let at = usize::from(u16::from_le_bytes([low, high])) % valid.len();
            valid[at] = value;
        }
        valid
    };
    Executor::block_on(async |budget| {
        let progress = &Progress::default();
        let factory = match choice % 3 {
            0 => save::read(std::io::Cursor::new(damage(file)), progress, budget).await.ok(),
            1 => save::read_body(&damage(body), *version, progress, budget).await.ok(),
            _ => wire::decode(bytes, progress, budget).await.ok(),
        };
        if let Some(factory) = factory {
            factory.pick(factory.bounds().center(), 100.0, |_| true);
            let sent = wire::encode(&factory, budget).await;
            let copy = wire::decode(&sent, progress, budget).await.unwrap();
            assert!((0..factory.ids()).all(|id| copy.get(id) == factory.get(id)));
        }
    });
});
