//! The call tree and the top functions, as text.

use std::fmt;

use super::{Nanoseconds, printable};
use crate::{Branch, Figures, Profile};

const MAX_TREE_ROWS: usize = 150;
const MAX_INDENT: usize = 40;

/// Displays a profile. [`Profile::table`] gives one with the defaults.
#[derive(Clone, Copy, Debug)]
pub struct Table<'a> {
    /// What is shown.
    pub profile: &'a Profile,
    /// How many functions are listed. The default is 20.
    pub top: usize,
    /// Branches with less than this share of the longest thread's time are left out of the tree.
    /// The default is 0.005.
    pub min_share: f64,
}

impl Profile {
    /// The call tree, the top functions, frames, counters and anything dropped, for `println!`.
    pub fn table(&self) -> Table<'_> {
        Table { profile: self, top: 20, min_share: 0.005 }
    }
}

impl fmt::Display for Table<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tree(f)?;
        let (profile, functions) = (self.profile, self.profile.functions());
        let shown = self.top.min(functions.len());
        heading(f, &format!("\nTop {shown} of {} functions, by self time", functions.len()))?;
        functions[..shown].iter().try_for_each(|figures| row(f, figures, 0))?;
        writeln!(f)?;

        let mut frames = profile.recent_frames_ns().to_vec();
        frames.sort_unstable();
        if let Some(&worst) = frames.last() {
            let (median, worst) = (Nanoseconds(frames[frames.len() / 2]), Nanoseconds(worst));
            let (all, recent) = (profile.frames(), frames.len());
            writeln!(f, "{all} frames; of the last {recent}, median {median} and worst {worst}.")?;
        }
        for (name, counter) in profile.counters() {
            let (name, mean) = (printable(name), counter.sum / counter.samples as f64);
            let (last, min, max) = (counter.last, counter.min, counter.max);
            writeln!(f, "{name}: last {last}, mean {mean:.2}, from {min} to {max}")?;
        }
        let overhead = profile.overhead_ns();
        writeln!(f, "Recording cost {overhead:.0} ns a call, which is taken out of these times.")?;
        write!(f, "{}", profile.dropped())
    }
}

impl Table<'_> {
    fn tree(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tree = self.profile.tree();
        let mut totals: Vec<u64> = tree.iter().map(|branch| branch.figures.total_ns).collect();
        totals.sort_unstable_by(|a, b| b.cmp(a));
        let by_share = totals.first().map_or(0, |&whole| (whole as f64 * self.min_share) as u64);
        // Asking for every branch lifts the limit on rows too.
        let by_rows = totals.get(MAX_TREE_ROWS).filter(|_| self.min_share > 0.0);
        let least = by_share.max(by_rows.map_or(0, |total| total.saturating_add(1)));

        heading(f, "Call tree")?;
        let mut hidden = 0;
        for Branch { depth, figures } in &tree {
            match depth {
                _ if figures.total_ns < least => hidden += 1,
                0 => {
                    let (total, name) = (Nanoseconds(figures.total_ns), &figures.site.name);
                    writeln!(f, "{total:>11} {:23}  [{}]", "", printable(name))?;
                }
                _ => row(f, figures, *depth)?,
            }
        }
        if hidden > 0 {
            writeln!(f, "{:35}  and {hidden} branches under {}", "", Nanoseconds(least))?;
        }
        Ok(())
    }
}

fn heading(f: &mut fmt::Formatter<'_>, title: &str) -> fmt::Result {
    writeln!(f, "{title}\n{:>11} {:>11} {:>11}", "total", "self", "calls")
}

fn row(f: &mut fmt::Formatter<'_>, figures: &Figures<'_>, depth: usize) -> fmt::Result {
    let Figures { site, calls, total_ns, self_ns } = *figures;
    let (total, own, indent) = (Nanoseconds(total_ns), Nanoseconds(self_ns), depth.min(MAX_INDENT));
    write!(
        f,
        "{total:>11} {own:>11} {calls:>11}  {}{}",
        "  ".repeat(indent),
        printable(&site.name)
    )?;
    if !site.file.is_empty() {
        write!(f, "  {}:{}", printable(&site.file), site.line)?;
    }
    writeln!(f)
}
