//! Records a small game loop, prints its profile, and writes a trace and a flame graph.
//!
//! `cargo run --example frames -- FOLDER`

use std::fs::File;
use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, Instant};

use jogak_profiler::{capture, counter, frame_mark, gpu_span, keep_timeline, scope};

fn update(frame: u64) {
    scope!("update");
    for _ in 0..2 {
        scope!("physics");
        sleep(Duration::from_millis(1));
    }
    if frame == 20 {
        scope!("load a level");
        sleep(Duration::from_millis(30));
    }
    counter("enemies", (frame / 4) as f64);
}

fn render() {
    scope!("render");
    let submitted = Instant::now();
    sleep(Duration::from_millis(2));
    // A real renderer takes the length from timestamp queries, a frame or two later.
    gpu_span("lighting", submitted, submitted.elapsed());
}

fn main() -> std::io::Result<()> {
    keep_timeline(100_000);
    for frame in 0..30 {
        update(frame);
        render();
        frame_mark();
    }
    let profile = capture();
    print!("{}", profile.table());
    if let Some(folder) = std::env::args_os().nth(1).map(PathBuf::from) {
        profile.write_trace(File::create(folder.join("trace.json"))?)?;
        profile.write_flame_graph(File::create(folder.join("flame.svg"))?)?;
    }
    Ok(())
}
