//! Files as people save them, and files that are not there.

use std::io::ErrorKind;

use jogak_anim::machine::MachineDesc;
use jogak_anim::{Error, Rig, unreal};

fn open_all(path: &std::path::Path) -> [Error; 3] {
    [
        Rig::open(path).unwrap_err(),
        MachineDesc::open(path).unwrap_err(),
        unreal::open(path).unwrap_err(),
    ]
}

#[test]
fn a_missing_file_is_io_and_a_wrong_one_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("걷기 동작.txt");
    for error in open_all(&file) {
        let Error::Io { path, cause } = error else { panic!("{error}") };
        assert_eq!((&path, cause.kind()), (&file, ErrorKind::NotFound));
    }
    std::fs::write(&file, "Begin nonsense").unwrap();
    for error in open_all(&file) {
        assert!(matches!(error, Error::Format { .. }), "{error}");
        assert_eq!(error.to_string().matches("걷기 동작.txt").count(), 1, "{error}");
    }
}
