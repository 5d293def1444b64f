//! Saves on disk, and the cooked cache.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};
use std::{env, fs};

use jogak_reflect::Reflect;
use jogak_serialize::cooked::{Cache, rkyv};
use jogak_serialize::{Error, ErrorKind, backup_path, load, load_json5, save, save_json5};

fn names(folder: &Path) -> Vec<String> {
    let entries =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = entries.collect();
    names.sort();
    names
}

#[test]
fn a_damaged_save_falls_back_to_the_one_before() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saves/slot.save");
    (1..=3u32).for_each(|turn| save(&path, &turn).unwrap());
    assert_eq!(names(path.parent().unwrap()), ["slot.save", "slot.save.bak"]);
    let loaded = load::<u32>(&path).unwrap();
    assert!(loaded.value == 3 && loaded.fell_back.is_none());
    // A change of type is no damage, and an older save would only hide it.
    assert_eq!(
        load::<bool>(&path).unwrap_err().to_string(),
        format!("{}: expected bool, found 3", path.display())
    );

    let whole = fs::read(&path).unwrap();
    for damaged in [&whole[..20], &[], &[0; 50]] {
        fs::write(&path, damaged).unwrap();
        let loaded = load::<u32>(&path).unwrap();
        assert_eq!((loaded.value, loaded.fell_back.unwrap().file()), (2, Some(&*path)));
    }
    // The one good save is not pushed out by the damaged one.
    save(&path, &4u32).unwrap();
    assert_eq!(load::<u32>(backup_path(&path)).unwrap().value, 2);

    fs::remove_file(&path).unwrap();
    assert!(matches!(load::<u32>(&path).unwrap_err().kind(), ErrorKind::Io(_)));
    assert!(save(folder.path(), &1u8).is_err());
    save_json5(&path, &[1u8, 2]).unwrap();
    assert_eq!(load_json5::<Vec<u8>>(&path).unwrap().value, [1, 2]);
}

#[test]
fn only_abandoned_temporary_files_are_cleared() {
    let folder = tempfile::tempdir().unwrap();
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let [old, running] = [now - 3600, now].map(|made| format!(".jogak-tmp-{made}-a"));
    for name in [&old, &running, "a.notes"] {
        // A running save's link to the file before it is as old as that file.
        let long_ago = SystemTime::now() - Duration::from_secs(3600);
        fs::File::create(folder.path().join(name)).unwrap().set_modified(long_ago).unwrap();
    }
    save(folder.path().join("a"), &1u8).unwrap();
    assert_eq!(names(folder.path()), [&running, "a", "a.notes"]);
}

#[cfg(unix)]
#[test]
fn a_name_may_be_as_long_as_the_system_allows() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("저장 ".repeat(35));
    save(&path, &1u8).and_then(|()| save(&path, &2u8)).unwrap();
    assert_eq!(load::<u8>(&path).unwrap().value, 2);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (real, link) = (folder.path().join("real"), folder.path().join("link"));
    save(&real, &1u8).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&real, &link).unwrap();
    save(&link, &2u8).unwrap();
    assert!(link.is_symlink() && load::<u8>(&real).unwrap().value == 2);
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_killed_save_leaves_a_loadable_file() {
    const TARGET: &str = "JOGAK_TEST_SAVE_FOR_EVER";
    if let Some(path) = env::var_os(TARGET) {
        for turn in 0u32.. {
            save(&path, &vec![turn; 50_000]).unwrap();
            println!("saved");
        }
    }
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(7));
    let path = folder.path().join("slot");
    for _ in 0..30 {
        let mut saver = Command::new(env::current_exe().unwrap())
            .args(["--exact", "a_killed_save_leaves_a_loadable_file", "--nocapture"])
            .env(TARGET, &path)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(saver.stdout.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().ends_with("saved")));
        std::thread::sleep(Duration::from_micros(rng.u64(..5000)));
        saver.kill().and_then(|()| saver.wait()).unwrap();
        for path in
            [path.clone(), backup_path(&path)].iter().filter(|it| **it == path || it.exists())
        {
            let loaded = load::<Vec<u32>>(path).unwrap();
            assert!(loaded.fell_back.is_none() && loaded.value == vec![loaded.value[0]; 50_000]);
        }
    }
}

#[test]
fn the_cache_cooks_again_only_when_it_must() {
    #[derive(Reflect, rkyv::Archive, rkyv::Serialize)]
    struct Mesh {
        name: String,
    }
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache { folder: folder.path().join("cache"), version: 1 };
    let was_cached = |cache: &Cache, source: &str| {
        let cook = || Ok::<_, Error>(Mesh { name: source.to_uppercase() });
        let mesh = cache.get_or_cook("../mesh", source.as_bytes(), cook).unwrap();
        assert_eq!(mesh.name, source.to_uppercase());
        mesh.was_cached()
    };
    assert_eq!(
        ["a", "a", "b", "b"].map(|source| was_cached(&cache, source)),
        [false, true, false, true]
    );
    assert!(!was_cached(&Cache { version: 2, ..cache.clone() }, "b") && !was_cached(&cache, "b"));

    let [entry] = &names(&cache.folder)[..] else { panic!("one entry") };
    let (entry, whole) = (cache.folder.join(entry), fs::read(cache.folder.join(entry)).unwrap());
    for at in (0..whole.len()).step_by(3) {
        let mut bytes = whole.clone();
        bytes[at] ^= 1;
        fs::write(&entry, if at % 2 == 0 { &bytes } else { &whole[..at] }).unwrap();
        assert!(!was_cached(&cache, "b"));
    }
    {
        #[derive(Reflect, rkyv::Archive, rkyv::Serialize)]
        struct Mesh {
            name: [u8; 8],
        }
        let changed =
            cache.get_or_cook("../mesh", b"b", || Ok::<_, Error>(Mesh { name: [1; 8] })).unwrap();
        assert!(!changed.was_cached());
        let blocked = Cache { folder: entry, version: 1 };
        let unstored =
            blocked.get_or_cook("x", b"", || Ok::<_, Error>(Mesh { name: [2; 8] })).unwrap();
        assert!(unstored.store_error().is_some() && unstored.name == [2; 8]);
    }
}
