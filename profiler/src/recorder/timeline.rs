//! Single calls and counter values, for a trace.
//!
//! A full timeline gives up its shortest spans, not its oldest: the whole run stays in view, a
//! hitch is never lost, and no span outlives its parent.

#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub(crate) site: u32,
    /// The site that names the track.
    pub(crate) thread: u32,
    pub(crate) track: u64,
    pub(crate) start: u64,
    pub(crate) length: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub(crate) site: u32,
    /// How many values its counter had before.
    pub(crate) index: u64,
    pub(crate) time: u64,
    pub(crate) value: f64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Timeline {
    pub(crate) spans: Vec<Span>,
    pub(crate) samples: Vec<Sample>,
    pub(crate) omitted: u64,
    /// 0 keeps no timeline.
    capacity: usize,
    shortest: u64,
    /// A sample is kept if its index ends in this many zero bits.
    thinning: u32,
}

impl Timeline {
    pub(crate) fn restart(&mut self, capacity: usize) {
        *self = Self { capacity, ..Self::default() };
    }

    /// The length of the shortest span that is wanted, if any is.
    pub(crate) fn shortest(&self) -> Option<u64> {
        (self.capacity > 0).then_some(self.shortest)
    }

    pub(crate) fn push_span(&mut self, span: Span) {
        if self.capacity == 0 {
            return;
        }
        if self.spans.len() >= self.capacity {
            let before = self.spans.len();
            let (_, median, _) = self.spans.select_nth_unstable_by_key(before / 2, |s| s.length);
            self.shortest = median.length.saturating_add(1);
            self.spans.retain(|span| span.length >= self.shortest);
            self.omitted += (before - self.spans.len()) as u64;
        }
        if span.length >= self.shortest { self.spans.push(span) } else { self.omitted += 1 }
    }

    pub(crate) fn push_sample(&mut self, sample: Sample) {
        if self.capacity == 0 {
            return;
        }
        let wanted = |sample: &Sample, thinning| sample.index.trailing_zeros() >= thinning;
        while self.samples.len() >= self.capacity {
            let before = self.samples.len();
            self.thinning += 1;
            self.samples.retain(|sample| wanted(sample, self.thinning));
            self.omitted += (before - self.samples.len()) as u64;
        }
        if wanted(&sample, self.thinning) { self.samples.push(sample) } else { self.omitted += 1 }
    }
}
