//! The difference between two summaries.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use jogak_profiler::Nanoseconds;
use serde::Deserialize;

#[derive(Default, Deserialize)]
struct Function {
    name: String,
    calls: u64,
    total_ns: u64,
    self_ns: u64,
}

fn read(path: &Path) -> Result<Vec<Function>> {
    let text = fs::read_to_string(path).context(format!("cannot read {}", path.display()))?;
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .context(format!("{} is not a file that --summary wrote", path.display()))
}

/// The `top` functions whose self time changed most. They are matched by name, as lines move.
pub(crate) fn table(before: &Path, after: &Path, top: usize) -> Result<String> {
    let mut pairs = BTreeMap::<String, [Function; 2]>::new();
    let mut wholes = [0u64; 2];
    for (side, path) in [before, after].into_iter().enumerate() {
        for function in read(path)? {
            let sum = &mut pairs.entry(function.name).or_default()[side];
            sum.calls = sum.calls.saturating_add(function.calls);
            sum.total_ns = sum.total_ns.saturating_add(function.total_ns);
            sum.self_ns = sum.self_ns.saturating_add(function.self_ns);
            wholes[side] = wholes[side].saturating_add(function.self_ns);
        }
    }
    let mut pairs = Vec::from_iter(pairs);
    pairs.sort_by_key(|(_, [old, new])| Reverse(old.self_ns.abs_diff(new.self_ns)));

    let mut out = format!("{:^31} {:^31} {:^21}\n", "self", "total", "calls");
    for (name, [old, new]) in pairs.iter().take(top) {
        let (own, total) = (change(old.self_ns, new.self_ns), change(old.total_ns, new.total_ns));
        let name = name.replace(char::is_control, " ");
        writeln!(out, "{own} {total} {:>9} → {:<9}  {name}", old.calls, new.calls)?;
    }
    writeln!(out, "{} in all {} functions", change(wholes[0], wholes[1]), pairs.len())?;
    Ok(out)
}

fn change(old: u64, new: u64) -> String {
    let percent = match (old, new) {
        (0, 0) => String::new(),
        (0, _) => "new".into(),
        (_, 0) => "gone".into(),
        _ => format!("{:+.0}%", (new as f64 / old as f64 - 1.0) * 100.0),
    };
    format!("{:>10} → {:<10} {percent:>7}", Nanoseconds(old), Nanoseconds(new))
}
