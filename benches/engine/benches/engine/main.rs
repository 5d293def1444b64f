//! The engine, the editor and the network with 100,000 actors, or as many as `JOGAK_ACTORS` says.

mod editing;
mod network;
mod rules;
mod world;

use std::hint::black_box;
use std::time::Duration;

use cpu_time::ThreadTime;
use jogak_bench::Suite;
use jogak_bench::criterion::Bencher;

/// Levels of more actors are too long for JSON5, so they are not timed in it.
const MOST_AS_TEXT: usize = 400_000;

/// Counts this thread's processor time, so that other work on the machine does not count.
#[derive(Default)]
struct Watch(Duration);

impl Watch {
    fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = ThreadTime::now();
        let result = black_box(work());
        self.0 += start.elapsed();
        result
    }
}

/// Counts only what `routine` gives to the watch, so that it can prepare its work and undo it.
fn watched(bencher: &mut Bencher, mut routine: impl FnMut(&mut Watch)) {
    bencher.iter_custom(|iterations| {
        let mut watch = Watch::default();
        (0..iterations).for_each(|_| routine(&mut watch));
        watch.0
    });
}

/// Times a case. `prepare` runs once, and only if the case is not filtered out.
fn case<S>(
    suite: &mut Suite,
    name: &str,
    prepare: impl FnOnce() -> S,
    mut routine: impl FnMut(&mut S, &mut Watch),
) {
    let mut state = std::cell::LazyCell::new(prepare);
    suite.ours(name, |bencher| {
        let state = &mut *state;
        watched(bencher, |watch| routine(state, watch));
    });
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let actors = std::env::var("JOGAK_ACTORS").map_or(Ok(100_000), |count| count.parse())?;
    let (mut suite, folder) = (Suite::new("engine"), tempfile::tempdir()?);
    editing::cases(&mut suite, folder.path(), actors);
    world::cases(&mut suite, folder.path(), actors);
    rules::cases(&mut suite, actors);
    network::cases(&mut suite, actors);
    Ok(suite.finish()?)
}
