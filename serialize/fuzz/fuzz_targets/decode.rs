//! Any bytes, with the header made right so that they reach the decoder.
#![no_main]

#[path = "../../tests/common/mod.rs"]
mod common;

use jogak_reflect::Value;
use jogak_serialize::checkpoint::{Checkpoint, hecs};
use jogak_serialize::{Limits, Loader, to_bytes};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let limits = Limits { max_memory: 64 << 20, ..Limits::default() };
    let loader = Loader { limits, ..Loader::default() };
    if !jogak_serialize::is_binary(input) || input.len() < 32 {
        return;
    }
    let mut file = input.to_vec();
    common::reseal(&mut file);

    if let Ok(loaded) = loader.from_bytes::<Value>(&file) {
        assert!(loader.check(&file).is_ok());
        if let Ok(json) = jogak_serialize::to_json(&loaded.value) {
            let mut streamed = Vec::new();
            loader.write_json(&file, &mut streamed).unwrap();
            assert!(streamed == json.as_bytes());
        }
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
