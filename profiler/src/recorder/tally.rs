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
/// A power of two, so that the stack is this deep just when it has to grow.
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

impl Open {
    fn span(&self, site: u32, thread: u32, track: u64, ticks: u64) -> Span {
        let (start, length) = (self.start_ticks, ticks.saturating_sub(self.start_ticks));
        Span { site, thread, track, start, length }
    }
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
            if self.too_deep == 0 {
                rest = self.count_usual(rest, cost);
            }
            let Some(event) = rest.first() else { return };
            let (ticks, word) = (event.ticks.load(Relaxed), event.word.load(Relaxed));
            if word & END != 0 {
                self.debt += cost;
                self.end_out_of_turn(word, ticks);
            } else if self.stack.len() < MAX_DEPTH {
                self.prepare(word, site_of);
                continue;
            } else {
                self.debt += cost;
                self.too_deep += 1;
                self.lost += 1;
            }
            rest = &rest[1..];
        }
    }

    /// Returns the events from the first that ends a call out of turn, or is not [prepared](Self::prepare).
    fn count_usual<'a>(&mut self, events: &'a [Event], cost: i64) -> &'a [Event] {
        match self.shortest {
            None => self.count_with::<false>(events, cost, 0),
            Some(shortest) => self.count_with::<true>(events, cost, shortest),
        }
    }

    /// Without `SPANS` the loop calls nothing, so its state stays in registers.
    #[inline(never)]
    fn count_with<'a, const SPANS: bool>(
        &mut self,
        mut events: &'a [Event],
        cost: i64,
        shortest: u64,
    ) -> &'a [Event] {
        let (nodes, depths) = (&mut self.forest.nodes[..], &mut self.depths[..]);
        let (stack, cache) = (&mut self.stack, &*self.cache);
        let (mut current, mut last, mut debt) = (self.current, self.last, self.debt);
        while let [event, rest @ ..] = events {
            let (ticks, word) = (event.ticks.load(Relaxed), event.word.load(Relaxed));
            let now = (ticks as i64).wrapping_sub(debt + cost);
            let next = if word & END != 0 {
                let Some(open) = stack.pop_if(|open| open.end == word) else { break };
                let (node, depth) =
                    (&mut nodes[current as usize], &mut depths[open.step.slot as usize]);
                *depth -= 1;
                node.total += if *depth == 0 { now - open.start } else { 0 };
                if SPANS {
                    let span = open.span(node.site, self.thread, self.track, ticks);
                    if span.length >= shortest { self.spans.push(span) } else { self.omitted += 1 }
                }
                open.caller
            } else {
                let known = &cache[cache_index(current, word)];
                if known.word != word || known.caller != current || stack.len() == stack.capacity()
                {
                    break;
                }
                let Cached { step, end, .. } = *known;
                let (node, depth) =
                    (&mut nodes[step.node as usize], &mut depths[step.slot as usize]);
                node.calls += 1;
                if let [next, rest @ ..] = rest
                    && next.word.load(Relaxed) == end
                    && !SPANS
                {
                    // Most calls call nothing, and need no place on the stack.
                    let time = next.ticks.load(Relaxed).wrapping_sub(ticks) as i64 - cost;
                    node.own += time;
                    node.total += if *depth == 0 { time } else { 0 };
                    // The caller's own time is settled at its next event, less this.
                    (last, debt, events) = (last + time, debt + 2 * cost, rest);
                    continue;
                }
                *depth += 1;
                stack.push(Open { caller: current, step, end, start: now, start_ticks: ticks });
                step.node
            };
            nodes[current as usize].own += now - last;
            (current, last, debt, events) = (next, now, debt + cost, rest);
        }
        (self.current, self.last, self.debt) = (current, last, debt);
        events
    }

    /// Makes room on the stack for a call, and puts it in the cache.
    fn prepare(&mut self, word: u64, site_of: &dyn Fn(u64) -> u32) {
        let (caller, end) =
            (self.current, if word & SCOPE == 0 { FUNCTION_END } else { word | END });
        self.cache[cache_index(caller, word)] =
            Cached { word, end, caller, step: self.find(caller, word, site_of) };
        self.stack.reserve(1);
    }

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
            let end = |open: &Open| Event { ticks: ticks.into(), word: open.end.into() };
            self.count_usual(&Vec::from_iter(self.stack[index..].iter().rev().map(end)), 0);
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
        let site = |open: &Open| self.forest.nodes[open.step.node as usize].site;
        self.stack.iter().map(move |open| open.span(site(open), self.thread, self.track, ticks))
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
