//! Tests against brute force. They live inside the crate so that they can pick the SIMD path.

mod edge_cases;
mod edits;
mod occlusion;

use std::cell::Cell;

use fearless_simd::Level;
use proptest::test_runner::{Config, RngSeed};

thread_local! {
    pub(crate) static LEVEL: Cell<Option<Level>> = const { Cell::new(None) };
}

/// Runs `test` with each instruction set that this processor has, and with the portable one.
fn on_every_simd_path(mut test: impl FnMut()) {
    let best = Level::new();
    let mut levels = vec![Level::fallback(), best];
    #[cfg(target_arch = "x86_64")]
    {
        levels.extend(best.as_sse2().map(Level::Sse2));

        levels.extend(best.as_avx2().map(Level::Avx2));
    }
    for level in levels {
        LEVEL.set(Some(level));
        test();
    }
    LEVEL.set(None);
}

fn seeded(cases: u32) -> Config {
    // `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a run longer or different.
    let config = Config { cases, rng_seed: RngSeed::Fixed(1), ..Config::default() };
    proptest::test_runner::contextualize_config(Config { failure_persistence: None, ..config })
}
