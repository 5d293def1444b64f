//! All that is not a timed call: marks, captures, reports and text, on small and large profiles.

use std::hint::black_box;
use std::io::sink;
use std::time::{Duration, Instant};

use jogak_bench::Suite;
use jogak_profiler::{Live, Profile, Scope, capture, counter, frame_mark, gpu_span, keep_timeline};

pub(crate) fn all(suite: &mut Suite) {
    suite.ours("mark/named-scope", |b| b.iter(|| drop(Scope::named(black_box("enemy 17")))));
    suite.ours("mark/counter", |b| b.iter(|| counter(black_box("draw calls"), 1.0)));
    let submitted = Instant::now();
    suite.ours("mark/gpu-span", |b| b.iter(|| gpu_span("shadows", submitted, Duration::ZERO)));
    suite.ours("mark/frame", |b| b.iter(frame_mark));
    for paths in [1000, 10_000, 100_000] {
        keep_timeline(paths);
        record(paths);
        reports(suite, paths, &capture());
    }
    keep_timeline(0);
}

/// Calls by this many paths of three functions, with a name for every tenth.
fn record(paths: usize) {
    let scope = |number: usize| Scope::named(&format!("game::systems::module_{number}::update"));
    for path in 0..paths {
        let _outer = scope(path / 1000);
        let _middle = scope(path / 50);
        let _inner = scope(path / 50 * 5 + path % 50);
    }
}

fn reports(suite: &mut Suite, paths: usize, profile: &Profile) {
    let (mut live, text) = (Live::new(Duration::ZERO), profile.to_text());
    let other: Profile = text.parse().expect("it was just written");
    let mut case = |name: &str, work: &mut dyn FnMut()| {
        suite.ours(&format!("report/{name}/{paths}"), |b| b.iter(&mut *work));
    };
    case("capture", &mut || _ = black_box(capture()));
    case("live", &mut || _ = black_box(live.update()));
    case("merge", &mut || black_box(Profile::default()).merge(&other));
    case("table", &mut || _ = black_box(profile.table().to_string()));
    case("flame", &mut || profile.write_flame_graph(sink()).unwrap());
    case("summary", &mut || profile.write_summary(sink()).unwrap());
    case("trace", &mut || profile.write_trace(sink()).unwrap());
    case("to-text", &mut || _ = black_box(profile.to_text()));
    case("parse", &mut || _ = black_box(text.parse::<Profile>()));
}
