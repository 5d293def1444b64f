//! The cheapest clock there is, and its relation to real time.

use std::time::{Instant, SystemTime};

#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) fn ticks() -> u64 {
    // SAFETY: every x86-64 processor has the instruction, and it touches no memory.
    unsafe { std::arch::x86_64::_rdtsc() }
}

#[cfg(not(target_arch = "x86_64"))]
#[inline]
pub(crate) fn ticks() -> u64 {
    static START: std::sync::LazyLock<Instant> = std::sync::LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64
}

/// One moment on every clock.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    pub(crate) ticks: u64,
    pub(crate) instant: Instant,
    pub(crate) unix_ns: u64,
}

impl Moment {
    /// The tightest of three readings, as the thread may be put aside in the middle of one.
    pub(crate) fn now() -> Self {
        let mut readings = [(); 3].map(|()| {
            let (before, instant) = (ticks(), Instant::now());
            (ticks().wrapping_sub(before), before, instant)
        });
        readings.sort_unstable();
        let (gap, before, instant) = readings[0];
        let unix_ns = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_nanos() as u64);
        Self { ticks: before.wrapping_add(gap / 2), instant, unix_ns }
    }

    /// The length of a tick in nanoseconds, measured from this moment to now.
    pub(crate) fn tick_ns(self) -> f64 {
        let now = Self::now();
        let nanoseconds = (now.instant - self.instant).as_nanos().max(1);
        nanoseconds as f64 / now.ticks.saturating_sub(self.ticks).max(1) as f64
    }
}
