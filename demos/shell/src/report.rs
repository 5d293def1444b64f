//! The files that a run leaves.

use std::path::Path;

use anyhow::{Context, Result};
use glam::UVec2;
use serde_json::{Value, json};

use crate::painter::Outcome;

/// Writes rows of RGBA pixels as a PNG file.
pub fn write_png(path: &Path, size: UVec2, pixels: &[u8]) -> Result<()> {
    let (color, format) = (image::ColorType::Rgba8, image::ImageFormat::Png);
    image::save_buffer_with_format(path, pixels, size.x, size.y, color, format)
        .with_context(|| format!("cannot write {}", path.display()))
}

/// `counters` are the demo's own, which join the renderer's.
pub(crate) fn write_report(
    path: &Path,
    outcome: &Outcome,
    frames: u64,
    counters: Value,
    state: Value,
) -> Result<()> {
    let stats = &outcome.stats;
    let passes: serde_json::Map<_, _> =
        stats.passes.iter().map(|pass| (pass.name.into(), json!(pass.milliseconds))).collect();
    let mut report = json!({
        "device": stats.device,
        "frames": frames,
        "first_frame_ms": outcome.first_frame_ms,
        "frame_ms": outcome.frame_ms,
        "frame_ms_p99": outcome.frame_ms_p99,
        "cpu_ms": stats.cpu_ms,
        "passes": passes,
        "passes_p99": outcome.passes_p99,
        "counters": stats.counters,
        "state": state,
    });
    for (name, count) in counters.as_object().into_iter().flatten() {
        report["counters"][name] = count.clone();
    }
    std::fs::write(path, format!("{report:#}\n"))
        .with_context(|| format!("cannot write {}", path.display()))
}
