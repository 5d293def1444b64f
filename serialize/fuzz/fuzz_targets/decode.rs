//! Any bytes, with the header made right so that they reach the decoder.
#![no_main]

#[path = "../../tests/common/mod.rs"]
mod common;

use jogak_reflect::Value;
use jogak_serialize::checkpoint::{Checkpoint, hecs};
use jogak_serialize::{Limits, Loader, to_bytes};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let limits = Limits { max_memory: 64 << 20, ..Limits::default() };
    let loader = Loader { limits, drop_unknown_keys: true, ..Loader::default() };
    if !jogak_serialize::is_binary(input) || input.len() < 32 {
        let _ = loader.from_json5::<common::Sample>(input);
        return;
    }
    let mut file = input.to_vec();
    common::reseal(&mut file);

    if let Ok(loaded) = loader.from_bytes::<Value>(&file) {
        assert!(loader.check(&file).is_ok());
        if let Ok(again) = to_bytes(&loaded.value) {
            assert_eq!(jogak_serialize::from_bytes::<Value>(&again).unwrap().value, loaded.value);
        }
    }
    if let Ok(loaded) = loader.from_bytes::<common::Sample>(&file) {
        let _ = to_bytes(&loaded.value);
    }
    if let Ok(checkpoint) = Checkpoint::from_bytes(file) {
        let _ = checkpoint.restore_with(&mut hecs::World::new(), &loader);
    }
});
