//! Counts one thread's events into its call tree.
//!
//! Events are folded in as they come and then forgotten, so counts are exact and memory does not
//! grow with the length of a run. Time is kept on a clock that stands still while the profiler works.

use std::sync::atomic::Ordering::Relaxed;

use super::buffer::{END, Event, FUNCTION_END, SCOPE};
use super::timeline::Span;
use crate::forest::{Forest, Node, TOP};
use crate::hash::QuickMap;

const MAX_NODES: usize = 1 << 17;
const MAX_DEPTH: usize = 1 << 20;
const CACHE_BITS: u32 = 10;

/// A call that has not ended.
#[derive(Clone, Copy)]
struct Open {
    caller: u32,
    step: Step,
    /// The word that ends it.
    end: u64,
    start: i64,
    start_ticks: u64,
}

/// Where a call leads.
#[derive(Clone, Copy, Default)]
struct Step {
    node: u32,
    /// The site's place in `Tally::depths`.
    slot: u32,
}

#[derive(Clone, Copy, Default)]
struct Cached {
    word: u64,
    end: u64,
    /// [`TOP`], which calls nothing, marks an empty entry.
    caller: u32,
    step: Step,
}

#[inline(always)]
fn cache_index(caller: u32, word: u64) -> usize {
    ((word ^ u64::from(caller) << 20).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - CACHE_BITS))
        as usize
}

pub(crate) struct Tally {
    forest: Forest,
    stack: Vec<Open>,
    /// How many calls of each site are open.
    depths: Vec<u32>,
    slots: QuickMap<u32, u32>,
    /// The site of each word that this thread has seen.
    sites: QuickMap<u64, u32>,
    cache: Box<[Cached; 1 << CACHE_BITS]>,
    current: u32,
    last: i64,
    thread: u32,
    track: u64,
    /// Open calls past [`MAX_DEPTH`].
    too_deep: u64,
    /// The ticks that the profiler has taken from this thread.
    pub(crate) debt: i64,
    /// How many of the buffer's events are counted.
    pub(crate) read: usize,
    /// Spans for the timeline, if they are as long as `shortest`; the others are only counted.
    pub(crate) spans: Vec<Span>,
    pub(crate) shortest: Option<u64>,
    pub(crate) omitted: u64,
    pub(crate) lost: u64,
    pub(crate) misnested: u64,
}

impl Tally {
    pub(crate) fn new(thread: u32, track: u64) -> Self {
        let mut forest = Forest::with_limit(MAX_NODES);
        Self {
            current: forest.child(TOP, thread),
            forest,
            stack: Vec::new(),
            depths: Vec::new(),
            slots: QuickMap::default(),
            sites: QuickMap::default(),
            cache: Box::new([Cached::default(); _]),
            last: 0,
            thread,
            track,
            too_deep: 0,
            debt: 0,
            read: 0,
            spans: Vec::new(),
            shortest: None,
            omitted: 0,
            lost: 0,
            misnested: 0,
        }
    }

    /// `cost` is the ticks of one event, and `site_of` names a word that is seen for the first time.
    pub(crate) fn count(&mut self, events: &[Event], cost: i64, site_of: &dyn Fn(u64) -> u32) {
        let mut rest = events;
        loop {
            if self.shortest.is_none() {
                rest = self.count_leaves(rest, cost);
            }
            let Some(event) = rest.split_off_first() else { return };
            let (ticks, word) = (event.ticks.load(Relaxed), event.word.load(Relaxed));
            self.debt += cost;
            let now = (ticks as i64).wrapping_sub(self.debt);
            self.forest.nodes[self.current as usize].own += now - self.last;
            self.last = now;
            if word & END != 0 {
                match self.stack.pop_if(|open| open.end == word && self.too_deep == 0) {
                    Some(open) => self.close(open, ticks),
                    None => self.end_out_of_turn(word, ticks),
                }
            } else if self.stack.len() < MAX_DEPTH {
                self.open(word, ticks, site_of);
            } else {
                self.too_deep += 1;
                self.lost += 1;
            }
        }
    }

    /// Most calls call nothing, and need no place on the stack. Returns the events after a run of them.
    #[inline(always)]
    fn count_leaves<'a>(&mut self, mut events: &'a [Event], cost: i64) -> &'a [Event] {
        let (nodes, depths, cache) = (&mut self.forest.nodes[..], &self.depths[..], &*self.cache);
        let (caller, before, mut sum) = (self.current, events.len(), 0);
        while let [begin, end, rest @ ..] = events {
            let word = begin.word.load(Relaxed);
            let known = &cache[cache_index(caller, word)];
            if known.word != word || known.end != end.word.load(Relaxed) || known.caller != caller {
                break;
            }
            let time =
                end.ticks.load(Relaxed).wrapping_sub(begin.ticks.load(Relaxed)) as i64 - cost;
            let node = &mut nodes[known.step.node as usize];
            node.calls += 1;
            node.own += time;
            node.total += if depths[known.step.slot as usize] == 0 { time } else { 0 };
            (sum, events) = (sum + time, rest);
        }
        // The caller's own time is settled at its next event, less this.
        self.last += sum;
        self.debt += cost * (before - events.len()) as i64;
        events
    }

    #[inline(always)]
    fn open(&mut self, word: u64, ticks: u64, site_of: &dyn Fn(u64) -> u32) {
        let (caller, index) = (self.current, cache_index(self.current, word));
        if self.cache[index].word != word || self.cache[index].caller != caller {
            let end = if word & SCOPE == 0 { FUNCTION_END } else { word | END };
            self.cache[index] =
                Cached { word, end, caller, step: self.find(caller, word, site_of) };
        }
        let Cached { step, end, .. } = self.cache[index];
        self.forest.nodes[step.node as usize].calls += 1;
        self.depths[step.slot as usize] += 1;
        self.stack.push(Open { caller, step, end, start: self.last, start_ticks: ticks });
        self.current = step.node;
    }

    #[cold]
    fn find(&mut self, caller: u32, word: u64, site_of: &dyn Fn(u64) -> u32) -> Step {
        let site = *self.sites.entry(word).or_insert_with(|| site_of(word));
        let slot = *self.slots.entry(site).or_insert_with(|| {
            self.depths.push(0);
            self.depths.len() as u32 - 1
        });
        // A function that calls itself stays one node, however deep it goes.
        let above = self.forest.nodes[caller as usize];
        let recursive = above.site == site && above.parent != TOP;
        Step { node: if recursive { caller } else { self.forest.child(caller, site) }, slot }
    }

    #[inline(always)]
    fn close(&mut self, open: Open, ticks: u64) {
        let depth = &mut self.depths[open.step.slot as usize];
        *depth -= 1;
        if *depth == 0 {
            self.forest.nodes[open.step.node as usize].total += self.last - open.start;
        }
        if let Some(shortest) = self.shortest {
            let span = self.span(&open, ticks);
            if span.length >= shortest { self.spans.push(span) } else { self.omitted += 1 }
        }
        self.current = open.caller;
    }

    fn span(&self, open: &Open, ticks: u64) -> Span {
        let site = self.forest.nodes[open.step.node as usize].site;
        let (start, length) = (open.start_ticks, ticks.saturating_sub(open.start_ticks));
        Span { site, thread: self.thread, track: self.track, start, length }
    }

    /// A scope that outlives its parent ends with it, and its own end is then ignored.
    #[cold]
    fn end_out_of_turn(&mut self, word: u64, ticks: u64) {
        let ends = |open: &Open| open.end == word || open.end == FUNCTION_END;
        if self.too_deep > 0 {
            self.too_deep -= 1;
        } else if let Some(index) = self.stack.iter().rposition(ends)
            && self.stack[index].end == word
        {
            self.misnested += (self.stack.len() - index - 1) as u64;
            self.stack.split_off(index).into_iter().rev().for_each(|open| self.close(open, ticks));
        }
    }

    /// Addresses mean something else once a library has been loaded.
    #[cfg_attr(not(all(feature = "hooks", target_os = "linux")), allow(dead_code))]
    pub(crate) fn forget_addresses(&mut self) {
        self.sites.clear();
        self.cache.fill(Cached::default());
    }

    /// The nodes as they would be if every open call ended at `ticks`.
    pub(crate) fn nodes_at(&self, ticks: u64) -> Vec<Node> {
        let now = (ticks as i64).wrapping_sub(self.debt).max(self.last);
        let mut nodes = self.forest.nodes.clone();
        nodes[self.current as usize].own += now - self.last;
        let mut seen = vec![false; self.depths.len()];
        for open in &self.stack {
            if !std::mem::replace(&mut seen[open.step.slot as usize], true) {
                nodes[open.step.node as usize].total += now - open.start;
            }
        }
        // What a thread does outside every scope is not measured.
        nodes.iter_mut().filter(|node| node.parent == TOP).for_each(|thread| thread.own = 0);
        nodes
    }

    pub(crate) fn open_spans(&self, ticks: u64) -> impl Iterator<Item = Span> {
        self.stack.iter().map(move |open| self.span(open, ticks))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::forest::OVERFLOW;

    const SITES: usize = 12;

    /// Random nested calls on a made-up clock, and their calls, self and total time by definition.
    struct Run {
        random: fastrand::Rng,
        events: Vec<Event>,
        ticks: u64,
        expected: [[i64; 3]; SITES],
        path: Vec<usize>,
    }

    impl Run {
        const COST: u64 = 7;

        fn event(&mut self, word: u64) {
            self.ticks += Self::COST;
            self.events.push(Event { ticks: self.ticks.into(), word: word.into() });
        }

        fn call(&mut self) -> i64 {
            let (site, own) = (self.random.usize(..SITES), self.random.i64(0..100));
            let is_scope = site % 2 == 0;
            let word = site as u64 + 3 + if is_scope { SCOPE } else { 0 };
            self.event(word);
            self.ticks += own as u64;
            self.path.push(site);
            let children = if self.path.len() < 12 { self.random.u8(..4) } else { 0 };
            let total = own + (0..children).map(|_| self.call()).sum::<i64>();
            self.path.pop();
            self.event(if is_scope { word | END } else { FUNCTION_END });
            let outermost = if self.path.contains(&site) { 0 } else { total };
            let [calls, own_sum, total_sum] = self.expected[site];
            self.expected[site] = [calls + 1, own_sum + own, total_sum + outermost];
            total
        }
    }

    #[test]
    fn figures_are_exact_with_recursion_and_in_a_full_tree() {
        for limit in [MAX_NODES, 40] {
            let random = fastrand::Rng::with_seed(limit as u64);
            let (events, expected, path) = Default::default();
            let mut run = Run { random, events, ticks: 1000, expected, path };
            (0..50).for_each(|_| _ = run.call());

            let mut tally = Tally::new(2, 0);
            tally.forest = Forest::with_limit(limit);
            tally.current = tally.forest.child(TOP, 2);
            for events in run.events.chunks(37) {
                tally.count(events, Run::COST as i64, &|word| word as u32);
            }
            let nodes = tally.nodes_at(run.ticks);
            let mut found = [[0; 3]; SITES];
            for node in nodes.iter().filter(|node| node.parent != TOP) {
                let [calls, own, total] = found[node.site as usize - 3];
                found[node.site as usize - 3] =
                    [calls + node.calls, own + node.own, total + node.total];
            }
            assert_eq!(found, run.expected);
            assert!(nodes.len() <= limit + SITES);
            assert_eq!(nodes.iter().any(|node| node.parent == OVERFLOW), limit == 40);
        }
    }
}
