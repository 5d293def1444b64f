//! JSON5 that is read must be written and read again the same, and JSON must read as serde_json's does.
#![no_main]

#[allow(dead_code)]
#[path = "../../tests/common/mod.rs"]
mod common;

use jogak_reflect::{Patch, Value};
use jogak_serialize::{Loader, from_json5, to_json5};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let lenient = Loader { drop_unknown_keys: true, check_ranges: true, ..Loader::default() };
    for loader in [Loader::default(), lenient] {
        if let Err(error) = loader.from_json5::<common::Sample>(text) {
            std::hint::black_box(error.to_string());
        }
    }
    let value = from_json5::<Value>(text);
    assert_eq!(value.is_ok(), lenient.check_json5(text).is_ok());
    if let Ok(loaded) = value {
        let again = from_json5::<Value>(to_json5(&loaded.value).unwrap()).unwrap();
        assert_eq!(again.value, loaded.value);
        if let Ok(patch) = loaded.value.to::<Patch>() {
            let _ = patch.apply(&mut common::sample());
        }
    }
    if let Ok(theirs) = serde_json::from_slice::<serde_json::Value>(text) {
        assert_eq!(jogak_text::Reader::default().parse::<serde_json::Value>(text).unwrap(), theirs);
    }
});
