use std::cell::LazyCell;

use jogak_bench::Suite;
use jogak_bench::criterion::BatchSize;

/// What a routine found, boiled down.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Answer {
    /// The number of hits.
    pub count: u64,
    /// The sum of their objects' numbers, or of their distances in thousandths.
    pub sum: u64,
}

impl Answer {
    /// Counts a hit on an object.
    #[inline]
    pub fn add(&mut self, object: usize) {
        self.count += 1;
        self.sum += object as u64;
    }

    /// Counts hits on several objects.
    #[inline]
    pub fn add_all(&mut self, objects: &[usize]) {
        objects.iter().for_each(|&object| self.add(object));
    }

    /// Counts a hit by its distance, since which of two equally near objects is hit is arbitrary.
    #[inline]
    pub fn add_distance(&mut self, distance: f32) {
        self.add((distance.max(0.0) * 1000.0) as usize);
    }
}

/// One row of the table. Everyone who runs it must give the same answer.
pub struct Case<'a> {
    suite: &'a mut Suite,
    name: String,
    tolerance: f64,
    expected: Option<Answer>,
}

impl<'a> Case<'a> {
    /// A case whose answers must be equal.
    pub fn new(suite: &'a mut Suite, name: impl Into<String>) -> Self {
        Self { suite, name: name.into(), tolerance: 0.0, expected: None }
    }

    /// A case in which rounding decides about a grazing hit, so answers may differ by 0.1%.
    pub fn rounded(suite: &'a mut Suite, name: impl Into<String>) -> Self {
        Self { tolerance: 1e-3, ..Self::new(suite, name) }
    }

    /// Another row, for the same answer by other means.
    pub fn renamed(self, name: String) -> Self {
        Self { name, ..self }
    }

    /// Times `run` on what `prepare` makes. Neither is called if the case is filtered out.
    pub fn time<S>(
        &mut self,
        who: &str,
        prepare: impl FnOnce() -> S,
        mut run: impl FnMut(&mut S) -> Answer,
    ) {
        let (mut state, mut answer) = (LazyCell::new(prepare), None);
        self.suite.peer(&self.name, who, |bencher| {
            let state = &mut *state;
            bencher.iter(|| answer = Some(std::hint::black_box(run(state))));
        });
        self.compare(who, answer);
    }

    /// Like [`time`](Self::time), for another interface of ours. It gets a row of its own.
    pub fn time_variant<S>(
        &mut self,
        variant: &str,
        prepare: impl FnOnce() -> S,
        run: impl FnMut(&mut S) -> Answer,
    ) {
        let name = format!("{}-{variant}", self.name);
        let name = std::mem::replace(&mut self.name, name);
        self.time("ours", prepare, run);
        self.name = name;
    }

    /// Like [`time`](Self::time), but each run gets a fresh copy.
    pub fn time_fresh<S: Clone>(
        &mut self,
        who: &str,
        prepare: impl FnOnce() -> S,
        mut run: impl FnMut(&mut S) -> Answer,
    ) {
        let (state, mut answer) = (LazyCell::new(prepare), None);
        self.suite.peer(&self.name, who, |bencher| {
            let run = |state: &mut S| answer = Some(run(state));
            bencher.iter_batched_ref(|| S::clone(&state), run, BatchSize::PerIteration);
        });
        self.compare(who, answer);
    }

    /// Times `build`, dropping included. What it builds is checked by the cases that query it.
    pub fn time_build<I, R>(
        &mut self,
        who: &str,
        input: impl FnOnce() -> I,
        build: impl Fn(&I) -> R,
    ) {
        self.time(who, input, |input| {
            std::hint::black_box(build(input));
            Answer::default()
        });
    }

    fn compare(&mut self, who: &str, answer: Option<Answer>) {
        let Some(answer) = answer else { return };
        let expected = *self.expected.get_or_insert(answer);
        let close = |a: u64, b: u64| a.abs_diff(b) as f64 <= a as f64 * self.tolerance;
        let same = close(expected.count, answer.count) && close(expected.sum, answer.sum);
        assert!(same, "{}: {who} found {answer:?} instead of {expected:?}", self.name);
        if who == "ours" && answer.count > 0 {
            println!("{}: {} hits", self.name, answer.count);
        }
    }
}
