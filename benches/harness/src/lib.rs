//! Times Jogak beside its peers with criterion, and reports the ratios.
//!
//! ```no_run
//! let mut suite = jogak_bench::Suite::new("sorting");
//! let numbers: Vec<u32> = (0..1000).rev().collect();
//! suite.ours("reversed", |b| b.iter(|| numbers.clone().sort_unstable()));
//! suite.peer("reversed", "stable", |b| b.iter(|| numbers.clone().sort()));
//! suite.finish()?;
//! # std::io::Result::Ok(())
//! ```
#![deny(unsafe_code)]

mod heap;

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

pub use criterion;
use criterion::{Bencher, Criterion, SamplingMode};
pub use heap::peak_heap;
use serde::{Deserialize, Serialize};

const OURS: &str = "ours";

/// One line of `target/bench/SUITE.json`. A case with no peer has null for the peer's fields.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// Its name, which may end in `/variant`.
    pub case: String,
    /// A name in brackets is a baseline of our own making, which the chart leaves out.
    pub peer: Option<String>,
    /// Our median time.
    pub ours_ns: f64,
    /// The peer's.
    pub peer_ns: Option<f64>,
    /// The peak of our heap in one iteration, with the set-up that the routine does for it.
    pub ours_bytes: Option<usize>,
    /// The peer's.
    pub peer_bytes: Option<usize>,
}

struct Timing {
    case: String,
    who: String,
    nanoseconds: f64,
    bytes: Option<usize>,
}

/// A named set of cases. Criterion's arguments apply, so `./dev bench SUITE box3` runs a part.
pub struct Suite {
    /// Clear it for work that is done in another process, whose heap cannot be counted.
    pub counts_heap: bool,
    name: &'static str,
    criterion: Criterion,
    timings: Vec<Timing>,
}

impl Suite {
    /// Starts the suite that writes `target/bench/NAME.json`.
    pub fn new(name: &'static str) -> Self {
        let criterion = Criterion::default()
            .output_directory(&output_folder().join("criterion"))
            .sample_size(10)
            .nresamples(2000)
            .warm_up_time(Duration::from_millis(200))
            .measurement_time(Duration::from_secs(1))
            .configure_from_args();
        Self { counts_heap: true, name, criterion, timings: Vec::new() }
    }

    /// Times our side of a case. `routine` is not called if the case is filtered out.
    pub fn ours(&mut self, case: &str, routine: impl FnMut(&mut Bencher)) {
        self.peer(case, OURS, routine);
    }

    /// Times a peer on the same work as [`Suite::ours`].
    pub fn peer(&mut self, case: &str, peer: &str, mut routine: impl FnMut(&mut Bencher)) {
        // The layout that criterion gives to a group and a function in it.
        let folder = |name: &str| name.replace(['/', ':', '*', '?', '<', '>', '|', '^'], "_");
        let group_name = format!("{}/{case}", self.name);
        let results =
            output_folder().join("criterion").join(folder(&group_name)).join(folder(peer));
        let estimates = results.join("new/estimates.json");
        // A filtered-out case must not pick up an earlier run's figure.
        let _ = fs::remove_file(&estimates);

        let mut group = self.criterion.benchmark_group(group_name);
        // Criterion's first call is one iteration of warm-up, so counting it slows no sample.
        let mut bytes = None;
        group.sampling_mode(SamplingMode::Flat).bench_function(peer, |bencher| match bytes {
            None => bytes = Some(peak_heap(|| routine(bencher))),
            Some(_) => routine(bencher),
        });
        group.finish();
        if let Some(nanoseconds) = median(&estimates) {
            let bytes = bytes.filter(|_| self.counts_heap);
            self.timings.push(Timing { case: case.into(), who: peer.into(), nanoseconds, bytes });
        }
    }

    /// Prints the table of ratios and writes the JSON file.
    pub fn finish(self) -> io::Result<()> {
        let rows = rows(&self.timings);
        println!(
            "\n{:<36} {:>11} {:>9}  {:<24} {:>11} {:>9} {:>8}",
            "case", "ours", "heap", "peer", "time", "heap", "ratio"
        );
        for row in &rows {
            let (time, heap) = (readable(row.ours_ns), readable_size(row.ours_bytes));
            print!("{:<36} {time:>11} {heap:>9}", row.case);
            if let (Some(peer), Some(ns)) = (&row.peer, row.peer_ns) {
                let (time, heap) = (readable(ns), readable_size(row.peer_bytes));
                print!("  {peer:<24} {time:>11} {heap:>9} {:>7.2}×", ns / row.ours_ns);
            }
            println!();
        }
        fs::create_dir_all(output_folder())?;
        let file = output_folder().join(self.name).with_extension("json");
        fs::write(file, serde_json::to_vec_pretty(&rows)?)
    }
}

/// `target/bench`, where suites leave their figures and pictures.
pub fn output_folder() -> PathBuf {
    let workspace_target = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target");
    std::env::var_os("CARGO_TARGET_DIR").map_or_else(workspace_target, PathBuf::from).join("bench")
}

fn median(estimates: &Path) -> Option<f64> {
    let json: serde_json::Value = serde_json::from_slice(&fs::read(estimates).ok()?).ok()?;
    json["median"]["point_estimate"].as_f64()
}

/// Pairs each of our timings with its peers, the fastest first.
fn rows(timings: &[Timing]) -> Vec<Row> {
    let mut rows = Vec::new();
    for ours in timings.iter().filter(|timing| timing.who == OURS) {
        let mut peers: Vec<_> =
            timings.iter().filter(|other| other.case == ours.case && other.who != OURS).collect();
        peers.sort_by(|a, b| a.nanoseconds.total_cmp(&b.nanoseconds));
        let row = |peer: Option<&Timing>| Row {
            case: ours.case.clone(),
            peer: peer.map(|peer| peer.who.clone()),
            ours_ns: ours.nanoseconds,
            peer_ns: peer.map(|peer| peer.nanoseconds),
            ours_bytes: ours.bytes,
            peer_bytes: peer.and_then(|peer| peer.bytes),
        };
        rows.extend(peers.iter().map(|&peer| row(Some(peer))));
        if peers.is_empty() {
            rows.push(row(None));
        }
    }
    rows
}

fn readable(nanoseconds: f64) -> String {
    match nanoseconds {
        ..1e3 => format!("{nanoseconds:.2} ns"),
        1e3..1e6 => format!("{:.2} µs", nanoseconds / 1e3),
        _ => format!("{:.2} ms", nanoseconds / 1e6),
    }
}

fn readable_size(bytes: Option<usize>) -> String {
    let Some(bytes) = bytes else { return String::new() };
    match bytes {
        ..1000 => format!("{bytes} B"),
        1000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fastest_peer_comes_first_and_a_case_may_have_none() {
        let timings = [("a", "slow", 9.0), ("a", OURS, 1.0), ("a", "fast", 3.0), ("b", OURS, 2.0)]
            .map(|(case, who, nanoseconds)| Timing {
                case: case.into(),
                who: who.into(),
                nanoseconds,
                bytes: Some(10 * nanoseconds as usize),
            });
        let row = |case: &str, ours: usize, peer: Option<(&str, usize)>| Row {
            case: case.into(),
            peer: peer.map(|(name, _)| name.into()),
            ours_ns: ours as f64,
            peer_ns: peer.map(|(_, time)| time as f64),
            ours_bytes: Some(10 * ours),
            peer_bytes: peer.map(|(_, time)| 10 * time),
        };
        let expected =
            [row("a", 1, Some(("fast", 3))), row("a", 1, Some(("slow", 9))), row("b", 2, None)];
        assert_eq!(rows(&timings), expected);
    }
}
