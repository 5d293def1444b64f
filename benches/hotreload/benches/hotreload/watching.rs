//! Watching many small files, a hundred to a folder.

use std::time::{Duration, Instant};
use std::{fs, io};

use jogak_bench::Suite;
use jogak_watch::Watcher;

pub(crate) fn run(suite: &mut Suite) -> io::Result<()> {
    let root = jogak_bench::output_folder().join("watched");
    let watcher = Watcher::new().unwrap().with_quiet(Duration::from_millis(1));
    for count in [1000, 10_000] {
        let files =
            Vec::from_iter((0..count).map(|it| root.join(format!("{}/{it}.txt", it / 100))));
        for file in &files {
            fs::create_dir_all(file.with_file_name(""))?;
            fs::write(file, "")?;
        }
        suite
            .ours(&format!("watch-files/{count}"), |it| it.iter(|| watcher.watch(&files).unwrap()));
        suite.ours(&format!("watch-folder/{count}"), |it| {
            it.iter(|| watcher.watch([&root]).unwrap())
        });

        let mut watch = watcher.watch(&files).unwrap();
        suite.ours(&format!("watch-idle/{count}"), |it| it.iter(|| watch.poll()));
        suite.ours(&format!("watch-all-saved/{count}"), |bencher| {
            bencher.iter_custom(|turns| {
                let turn = |_| {
                    files.iter().for_each(|file| fs::write(file, "").unwrap());
                    let (start, mut seen) = (Instant::now(), std::collections::HashSet::new());
                    while seen.len() < count {
                        let changed = watch.wait(Duration::from_secs(30));
                        assert!(!changed.is_empty(), "a save was missed");
                        seen.extend(changed);
                    }
                    start.elapsed()
                };
                (0..turns).map(turn).sum()
            });
        });
    }
    fs::remove_dir_all(root)
}
