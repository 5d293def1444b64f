//! A profile for people and for other tools.

mod flame;
mod json;
mod table;

use std::fmt;

pub use table::Table;

/// Shows a time in the unit that suits it, as in `12.35 ms`.
#[derive(Clone, Copy, Debug)]
pub struct Nanoseconds(pub u64);

impl fmt::Display for Nanoseconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match self.0 as f64 {
            ns @ ..1e3 => format!("{ns} ns"),
            ns @ ..1e6 => format!("{:.2} µs", ns / 1e3),
            ns @ ..1e9 => format!("{:.2} ms", ns / 1e6),
            ns => format!("{:.3} s", ns / 1e9),
        })
    }
}

/// A name without the characters that would steer a terminal or break XML.
fn printable(name: &str) -> String {
    name.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}
