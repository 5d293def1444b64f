//! Real files, changed as editors and version control change them.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jogak_watch::{Cause, Watch, Watched, Watcher};
use tempfile::TempDir;

struct Disk {
    root: TempDir,
    watcher: Watcher,
}

impl Disk {
    fn new() -> Self {
        // Long enough that a loaded machine does not split a burst.
        let watcher = Watcher::new().unwrap().with_quiet(Duration::from_millis(300));
        Self { root: TempDir::with_prefix("조각 watch").unwrap(), watcher }
    }

    fn at(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.at(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    /// All that `watch` reports, up to a marker that is written last.
    fn changes(&self, watch: &mut Watch) -> Vec<PathBuf> {
        watch.add(self.at("marker")).unwrap();
        let marker = self.write("marker", "");
        let mut seen = Vec::new();
        wait(|| {
            seen.extend(watch.wait(Duration::from_secs(30)));
            seen.contains(&marker).then_some(())
        });
        seen.retain(|path| *path != marker);
        seen
    }
}

fn wait<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(30);
    loop {
        if let Some(value) = poll() {
            return value;
        }
        assert!(Instant::now() < deadline, "no change was reported");
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn number(path: &Path) -> Result<u32, Cause> {
    Ok(fs::read_to_string(path)?.parse()?)
}

fn next(value: &mut Watched<u32>) -> Result<u32, String> {
    wait(|| Some(value.poll()?.copied().map_err(ToString::to_string)))
}

const NOTHING: [PathBuf; 0] = [];

#[test]
fn bursts_and_renames_give_one_change_and_reading_gives_none() {
    let disk = Disk::new();
    let file = disk.write("data/a.txt", "0");
    let mut watch = disk.watcher.watch([disk.at("data"), file.clone()]).unwrap();
    for round in 0..50 {
        disk.write("data/a.txt", &round.to_string());
    }
    assert_eq!(disk.changes(&mut watch), [file.as_path()]);
    for _ in 0..2 {
        fs::rename(disk.write("data/a.txt.tmp", "1"), &file).unwrap();
        assert_eq!(disk.changes(&mut watch), [file.as_path()]);
    }
    fs::read(&file).unwrap();
    disk.write("unwatched.txt", "");
    assert_eq!(disk.changes(&mut watch), NOTHING);
}

#[test]
fn a_bad_or_missing_file_keeps_the_last_good_value() {
    let disk = Disk::new();
    let file = disk.write("a.txt", "1");
    let mut value = disk.watcher.load(&file, number).unwrap();
    disk.write("a.txt", "one");
    let message = next(&mut value).unwrap_err();
    assert!(message.contains("a.txt") && message.contains("invalid digit"), "{message}");
    fs::remove_file(&file).unwrap();
    assert!(next(&mut value).is_err());
    assert_eq!((*value.get(), value.error().is_some()), (1, true));
    disk.write("a.txt", "2");
    assert_eq!(next(&mut value), Ok(2));
    assert!(value.error().is_none());

    value.depend_on(disk.at("include.txt")).unwrap();
    disk.write("include.txt", "");
    assert_eq!(next(&mut value), Ok(2));
    assert!(disk.watcher.load(disk.at("missing"), number).is_err());
}

#[test]
fn folders_above_a_file_may_come_and_go() {
    let disk = Disk::new();
    let mut value = disk.watcher.load_or(disk.at("a/b/c/n.txt"), 0, number).unwrap();
    assert_eq!((*value.get(), value.error().is_some()), (0, true));
    for round in 1..3 {
        disk.write("a/b/c/n.txt", &round.to_string());
        assert_eq!(next(&mut value), Ok(round));
        disk.write("a/b/c/n.txt", "7");
        assert_eq!(next(&mut value), Ok(7));
        fs::remove_dir_all(disk.at("a")).unwrap();
        assert!(next(&mut value).is_err());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_folder_far_above_may_be_swapped() {
    let disk = Disk::new();
    let mut value = disk.watcher.load(disk.write("a/b/c/n.txt", "1"), number).unwrap();
    disk.write("new/b/c/n.txt", "2");
    fs::rename(disk.at("a"), disk.at("old")).unwrap();
    fs::rename(disk.at("new"), disk.at("a")).unwrap();
    assert_eq!(next(&mut value), Ok(2));
    disk.write("a/b/c/n.txt", "3");
    assert_eq!(next(&mut value), Ok(3));
}

#[test]
fn a_folder_reports_the_files_that_arrive_in_it() {
    let disk = Disk::new();
    let mut watch = disk.watcher.watch([disk.at("assets")]).unwrap();
    let first = disk.write("assets/deep/er/a.txt", "");
    assert_eq!(disk.changes(&mut watch), [first.as_path()]);
    disk.write("outside/b.txt", "");
    fs::rename(disk.at("outside"), disk.at("assets/moved")).unwrap();
    fs::remove_file(&first).unwrap();
    assert_eq!(disk.changes(&mut watch), [first, disk.at("assets/moved/b.txt")]);
}

#[test]
fn watches_on_thousands_of_files_are_independent() {
    let disk = Disk::new();
    let files: Vec<_> = (0..2000).map(|i| disk.write(&format!("{}/{i}", i % 10), "")).collect();
    let mut all = disk.watcher.watch(&files).unwrap();
    drop(disk.watcher.watch([disk.at("3"), files[13].clone()]).unwrap());
    assert!(all.remove(&files[14]) && !all.remove(&files[14]));
    disk.write("3/13", "x");
    disk.write("4/14", "x");
    assert_eq!(disk.changes(&mut all), [files[13].as_path()]);
}

#[test]
fn a_file_that_never_rests_does_not_hold_back_another() {
    let disk = Disk::new();
    let mut watch = disk.watcher.watch([disk.root.path()]).unwrap();
    let file = disk.write("a.txt", "");
    wait(|| {
        disk.write("log.txt", "more");
        watch.poll().contains(&file).then_some(())
    });
}

#[test]
#[cfg(unix)]
fn links_are_followed_and_paths_keep_their_spelling() {
    use std::os::unix::fs::symlink;
    let disk = Disk::new();
    disk.write("real/other", "");
    symlink("real/a.txt", disk.at("link")).unwrap();
    symlink("loop", disk.at("loop")).unwrap();
    let name = disk.at("real/../link");
    let mut watch = disk.watcher.watch([&name, &disk.at("loop")]).unwrap();
    disk.write("real/a.txt", "");
    assert_eq!(disk.changes(&mut watch), [name.as_path()]);
    fs::remove_file(disk.at("link")).unwrap();
    symlink("real/other", disk.at("link")).unwrap();
    assert_eq!(disk.changes(&mut watch), [name.as_path()]);
    disk.write("real/other", "x");
    assert_eq!(disk.changes(&mut watch), [name]);
}
