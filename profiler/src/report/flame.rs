//! The call tree as a flame graph, growing down from the threads.

use std::io::{self, BufWriter, Write};

use super::{Nanoseconds, printable};
use crate::{Branch, Profile};

const WIDTH: f64 = 1200.0;
const ROW: usize = 18;
const MAX_DEPTH: usize = 200;
const NARROWEST: f64 = 0.2;
/// Of an 11-pixel monospace font.
const CHARACTER_WIDTH: f64 = 6.7;

impl Profile {
    /// Writes a flame graph as SVG, with no script. Pointing at a box shows its figures.
    pub fn write_flame_graph(&self, out: impl Write) -> io::Result<()> {
        let mut tree = self.tree();
        let threads = tree.iter().filter(|branch| branch.depth == 0);
        let whole = threads.map(|thread| thread.figures.total_ns as f64).sum::<f64>().max(1.0);
        let width_of = |branch: &Branch<'_>| branch.figures.total_ns as f64 / whole * WIDTH;
        tree.retain(|branch| width_of(branch) >= NARROWEST && branch.depth < MAX_DEPTH);
        let rows = tree.iter().map(|branch| branch.depth + 1).max().unwrap_or(1);

        let (mut out, height) = (BufWriter::new(out), rows * ROW);
        write!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" "#)?;
        writeln!(out, r#"font-family="monospace" font-size="11">"#)?;
        writeln!(out, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
        // Where the next box of each row begins.
        let mut next = vec![0.0; rows + 1];
        for branch @ Branch { depth, figures } in &tree {
            let (x, y, width) = (next[*depth], depth * ROW, width_of(branch));
            (next[*depth], next[depth + 1]) = (x + width, x);
            let (site, calls) = (figures.site, figures.calls);
            let (total, own) = (Nanoseconds(figures.total_ns), Nanoseconds(figures.self_ns));
            write!(out, "<g><title>{}\n{total}, self {own}, {calls} calls", escape(&site.name))?;
            if !site.file.is_empty() {
                write!(out, "\n{}:{}", escape(&site.file), site.line)?;
            }
            let fill = if *depth == 0 { "#c8d2dc".into() } else { color(&site.name) };
            write!(out, r#"</title><rect x="{x:.2}" y="{y}" width="{width:.2}" height="{ROW}" "#)?;
            write!(out, r#"fill="{fill}" stroke="white" stroke-width="0.5"/>"#)?;
            let label = escape(&shorten(&site.name, ((width - 6.0) / CHARACTER_WIDTH) as usize));
            writeln!(out, r#"<text x="{:.2}" y="{}">{label}</text></g>"#, x + 3.0, y + 13)?;
        }
        writeln!(out, "</svg>")?;
        out.flush()
    }
}

/// Keeps the end, which says more of a path than its start does.
fn shorten(name: &str, room: usize) -> String {
    // Hangeul and the scripts after it take two columns.
    let columns = |c: char| 1 + usize::from(matches!(c, '\u{1100}'..='\u{115f}' | '\u{2e80}'..));
    let mut width = name.chars().map(columns).sum::<usize>();
    if width <= room {
        return name.into();
    }
    let too_wide = |c: char| {
        let before = width;
        width -= columns(c);
        before >= room
    };
    if room < 3 { String::new() } else { format!("…{}", name.trim_start_matches(too_wide)) }
}

/// A warm colour that a function keeps from one graph to the next.
fn color(name: &str) -> String {
    let hash =
        name.bytes().fold(0u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(16777619));
    format!("#{:02x}{:02x}{:02x}", 235 + hash % 20, 135 + (hash >> 8) % 90, 70 + (hash >> 16) % 50)
}

fn escape(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[test]
fn a_label_fits_its_box_in_any_script() {
    let labels = ["a::bcd", "a::bcde", "물리::갱신"].map(|name| shorten(name, 6));
    assert_eq!(labels, ["a::bcd", "…:bcde", "…:갱신"]);
}
