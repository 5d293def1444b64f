//! The T3D reader and the Blueprint importer: whatever is imported must survive JSON.
#![no_main]

use jogak_anim::machine::MachineDesc;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    for imported in jogak_anim::unreal::import(text).unwrap_or_default() {
        let json = imported.machine.to_json().unwrap();
        assert_eq!(MachineDesc::from_json5(&json).unwrap(), imported.machine);
    }
});
