//! What was recorded, and the views of it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use crate::Site;
use crate::forest::{Forest, Node, OVERFLOW, TOP};
use crate::recorder::timeline::{Sample, Span};
use crate::sites::{OTHER_NAMES, Sites};

/// The figures of a run, or of a part of one. Times leave out the cost of recording.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub(crate) sites: Sites,
    /// In nanoseconds, as all times here are.
    pub(crate) forest: Forest,
    pub(crate) counters: BTreeMap<u32, Counter>,
    pub(crate) frames: u64,
    pub(crate) frame_ns: Vec<u64>,
    pub(crate) spans: Vec<Span>,
    pub(crate) samples: Vec<Sample>,
    pub(crate) lost: u64,
    pub(crate) misnested: u64,
    pub(crate) omitted: u64,
    pub(crate) event_ns: f64,
}

/// The calls and times of a function or a scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Figures<'a> {
    /// Its name and place.
    pub site: &'a Site,
    /// Calls begun, on all threads.
    pub calls: u64,
    /// Wall time, with what it called. Time inside a recursive call counts once.
    pub total_ns: u64,
    /// Wall time, without the timed functions and scopes that it called.
    pub self_ns: u64,
}

/// A line of the call tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Branch<'a> {
    /// 0 for the GPU and for a thread; threads of one name are added up.
    pub depth: usize,
    /// Of the calls that came by this path. A function that calls itself is one branch.
    pub figures: Figures<'a>,
}

/// The values that a counter was given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Counter {
    /// The latest.
    pub last: f64,
    /// The least.
    pub min: f64,
    /// The greatest.
    pub max: f64,
    /// All of them added up.
    pub sum: f64,
    /// How many there were.
    pub samples: u64,
}

/// What a profile lacks. All are 0 unless a limit was reached or scopes were misused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dropped {
    /// Calls that are counted nowhere: those made inside the profiler's own allocations, after
    /// their thread's last destructor, or more than 2²⁰ deep.
    pub lost: u64,
    /// Calls that count for their function, but are under `(other call paths)` in the tree.
    pub unplaced: u64,
    /// Calls that are counted under `(other names)`.
    pub unnamed: u64,
    /// Scopes that were cut short because the one around them ended first.
    pub misnested: u64,
    /// Short spans and counter values that are in the figures but not in the trace.
    pub untraced: u64,
}

/// A line for each kind that is not 0.
impl fmt::Display for Dropped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = [
            (self.lost, "calls were dropped, and are counted nowhere"),
            (self.unplaced, "calls found the tree full, and are under (other call paths)"),
            (self.unnamed, "calls are counted under (other names)"),
            (self.misnested, "scopes outlived the one around them, and were cut short"),
            (self.untraced, "short spans and values were dropped from the trace, not the figures"),
        ];
        let mut lines = kinds.iter().filter(|(count, _)| *count > 0);
        lines.try_for_each(|(count, what)| writeln!(f, "{count} {what}."))
    }
}

impl Counter {
    pub(crate) const EMPTY: Self =
        Self { last: 0.0, min: f64::INFINITY, max: f64::NEG_INFINITY, sum: 0.0, samples: 0 };

    pub(crate) fn add(&mut self, later: Self) {
        *self = Self {
            last: later.last,
            min: self.min.min(later.min),
            max: self.max.max(later.max),
            sum: self.sum + later.sum,
            samples: self.samples.saturating_add(later.samples),
        };
    }
}

impl Profile {
    /// Every function, scope and GPU span that ran, the one with the most self time first.
    pub fn functions(&self) -> Vec<Figures<'_>> {
        let mut sums = vec![Node::default(); self.sites.list().len()];
        for node in self.calls() {
            sums[node.site as usize].site = node.site;
            sums[node.site as usize].add(node);
        }
        let ran = sums.iter().filter(|sum| sum.calls > 0 || sum.total > 0);
        let mut functions: Vec<_> = ran.map(|sum| self.figures(sum, sum.total)).collect();
        functions.sort_by_key(|function| Reverse(function.self_ns));
        functions
    }

    /// The function or scope with this name; of several, the one with the most self time.
    pub fn function(&self, name: &str) -> Option<Figures<'_>> {
        self.functions().into_iter().find(|function| function.site.name == name)
    }

    /// The call tree, each branch followed by its children, the longest first.
    pub fn tree(&self) -> Vec<Branch<'_>> {
        let nodes = &self.forest.nodes;
        let mut totals: Vec<i64> = nodes.iter().map(|node| node.own.max(0)).collect();
        let mut children = vec![Vec::new(); nodes.len()];
        for (index, node) in nodes.iter().enumerate().skip(1).rev() {
            // What is left of a node in a difference of two profiles is rounding, unless it ran.
            if node.calls > 0 || node.own > 1000 || !children[index].is_empty() {
                let parent = node.parent as usize;
                totals[parent] = totals[parent].saturating_add(totals[index]);
                children[parent].push(index);
            }
        }
        let (mut tree, mut pending) = (Vec::new(), vec![(TOP as usize, 0)]);
        while let Some((index, level)) = pending.pop() {
            if let Some(depth) = usize::checked_sub(level, 1) {
                tree.push(Branch { depth, figures: self.figures(&nodes[index], totals[index]) });
            }
            children[index].sort_by_key(|&child| totals[child]);
            pending.extend(children[index].iter().map(|&child| (child, level + 1)));
        }
        tree
    }

    /// The counters by name, in the order of their first use.
    pub fn counters(&self) -> impl Iterator<Item = (&str, Counter)> {
        self.counters.iter().map(|(&site, &counter)| (self.site(site).name.as_str(), counter))
    }

    /// The number of frame marks.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// The time from mark to mark of up to 600 of the latest frames, the oldest first.
    pub fn recent_frames_ns(&self) -> &[u64] {
        &self.frame_ns
    }

    /// The cost of recording that was taken out of each call.
    pub fn overhead_ns(&self) -> f64 {
        2.0 * self.event_ns
    }

    /// What is missing from this profile.
    pub fn dropped(&self) -> Dropped {
        let calls = |wanted: fn(&Node) -> bool| {
            let nodes = self.calls().filter(|node| wanted(node));
            nodes.fold(0, |sum: u64, node| sum.saturating_add_signed(node.calls))
        };
        Dropped {
            lost: self.lost,
            unplaced: calls(|node| node.parent == OVERFLOW),
            unnamed: calls(|node| node.site == OTHER_NAMES),
            misnested: self.misnested,
            untraced: self.omitted,
        }
    }

    /// The calls, times and frames since an earlier capture of the same run. Counters, recent
    /// frames and the timeline stay as they are in `self`.
    pub fn since(&self, earlier: &Self) -> Self {
        let mut part = self.clone();
        part.add_calls(earlier, -1);
        part.frames = self.frames.saturating_sub(earlier.frames);
        part.lost = self.lost.saturating_sub(earlier.lost);
        part.misnested = self.misnested.saturating_sub(earlier.misnested);
        part
    }

    /// Adds the profile of another process or run.
    pub fn merge(&mut self, other: &Self) {
        let sites = self.add_calls(other, 1);
        let site = |site: u32| sites[site as usize];
        for (&id, &counter) in &other.counters {
            self.counters.entry(site(id)).or_insert(Counter::EMPTY).add(counter);
        }
        let span = |span: &Span| Span { site: site(span.site), thread: site(span.thread), ..*span };
        self.spans.extend(other.spans.iter().map(span));
        self.samples.extend(other.samples.iter().map(|it| Sample { site: site(it.site), ..*it }));
        if other.frames > 0 {
            self.frame_ns.clone_from(&other.frame_ns);
        }
        self.frames = self.frames.saturating_add(other.frames);
        self.lost = self.lost.saturating_add(other.lost);
        self.misnested = self.misnested.saturating_add(other.misnested);
        self.omitted = self.omitted.saturating_add(other.omitted);
        self.event_ns = self.event_ns.max(other.event_ns);
    }

    /// Returns the number here of each of `other`'s sites.
    fn add_calls(&mut self, other: &Self, sign: i64) -> Vec<u32> {
        let sites = self.sites.adopt(&other.sites);
        self.forest.add(&other.forest.nodes, |node| {
            let [calls, own, total] =
                [node.calls, node.own, node.total].map(|figure| figure.saturating_mul(sign));
            Node { site: sites[node.site as usize], calls, own, total, ..node }
        });
        sites
    }

    pub(crate) fn site(&self, site: u32) -> &Site {
        &self.sites.list()[site as usize]
    }

    /// The nodes that are not threads.
    fn calls(&self) -> impl Iterator<Item = &Node> {
        self.forest.nodes.iter().filter(|node| node.parent != TOP)
    }

    fn figures(&self, node: &Node, total: i64) -> Figures<'_> {
        let [calls, self_ns, total_ns] =
            [node.calls, node.own, total.max(node.own)].map(|figure| figure.max(0) as u64);
        Figures { site: self.site(node.site), calls, total_ns, self_ns }
    }
}
