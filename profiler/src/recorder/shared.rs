//! What all threads have in common: names, frames, counters, GPU spans and the timeline.

use std::collections::{BTreeMap, VecDeque};
use std::time::Instant;

use super::clock::{Moment, ticks};
use super::timeline::{Sample, Span, Timeline};
use crate::Counter;
use crate::forest::{Forest, TOP};
use crate::hash::QuickMap;
use crate::sites::Sites;

/// How many frames have their own time remembered.
const RECENT_FRAMES: usize = 600;
const FRAME_TRACK: u64 = 0;
const GPU_TRACK: u64 = 1;

pub(crate) struct Shared {
    pub(crate) start: Moment,
    pub(crate) sites: Sites,
    /// The site of each function, by the address at which it calls the entry hook.
    pub(crate) functions: QuickMap<u64, u32>,
    /// In ticks.
    pub(crate) timeline: Timeline,
    /// In nanoseconds.
    pub(crate) gpu: Forest,
    pub(crate) counters: BTreeMap<u32, Counter>,
    pub(crate) frames: u64,
    pub(crate) frame_ns: VecDeque<u64>,
    pub(crate) misnested: u64,
    last_mark: Option<(Instant, u64)>,
    last_track: u64,
}

impl Shared {
    pub(crate) fn new() -> Self {
        Self {
            start: Moment::now(),
            sites: Sites::default(),
            functions: QuickMap::default(),
            timeline: Timeline::default(),
            gpu: Forest::default(),
            counters: BTreeMap::new(),
            frames: 0,
            frame_ns: VecDeque::with_capacity(RECENT_FRAMES),
            misnested: 0,
            last_mark: None,
            last_track: GPU_TRACK,
        }
    }

    pub(crate) fn new_track(&mut self) -> u64 {
        self.last_track += 1;
        self.last_track
    }

    pub(crate) fn frame_mark(&mut self) {
        self.frames += 1;
        let (now, end) = (Instant::now(), ticks());
        let Some((then, start)) = self.last_mark.replace((now, end)) else { return };
        if self.frame_ns.len() == RECENT_FRAMES {
            self.frame_ns.pop_front();
        }
        self.frame_ns.push_back((now - then).as_nanos() as u64);
        if self.timeline.shortest().is_some() {
            let [site, thread] = ["frame", "Frames"].map(|name| self.sites.intern(name, "", 0));
            let length = end.saturating_sub(start);
            self.timeline.push_span(Span { site, thread, track: FRAME_TRACK, start, length });
        }
    }

    pub(crate) fn counter(&mut self, name: &str, value: f64) {
        let site = self.sites.intern(name, "", 0);
        let counter = self.counters.entry(site).or_insert(Counter::EMPTY);
        self.timeline.push_sample(Sample { site, index: counter.samples, time: ticks(), value });
        counter.add(Counter { last: value, min: value, max: value, sum: value, samples: 1 });
    }

    /// The span began `ago_ns` before now.
    pub(crate) fn gpu_span(&mut self, name: &str, ago_ns: f64, length_ns: f64) {
        let [site, thread] = [name, "GPU"].map(|name| self.sites.intern(name, "", 0));
        let root = self.gpu.child(TOP, thread);
        let node = self.gpu.child(root, site);
        let node = &mut self.gpu.nodes[node as usize];
        node.calls += 1;
        node.own = node.own.saturating_add(length_ns as i64);
        node.total = node.own;
        if self.timeline.shortest().is_some() {
            let (now, tick_ns) = (ticks(), self.start.tick_ns());
            let start = now.saturating_add_signed((-ago_ns / tick_ns) as i64);
            let length = (length_ns / tick_ns) as u64;
            self.timeline.push_span(Span { site, thread, track: GPU_TRACK, start, length });
        }
    }
}
