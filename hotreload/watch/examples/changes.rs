//! Prints the changes to the files and folders given, or to the current folder.

use std::time::Duration;

fn main() -> Result<(), jogak_watch::Error> {
    let mut paths: Vec<_> = std::env::args_os().skip(1).collect();
    if paths.is_empty() {
        paths.push(".".into());
    }
    let mut watch = jogak_watch::Watcher::new()?.watch(paths)?;
    loop {
        for path in watch.wait(Duration::MAX) {
            println!("{} {}", if path.exists() { "written" } else { "removed" }, path.display());
        }
    }
}
