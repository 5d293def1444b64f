//! Pieces against the definition of a Voronoi fracture, and the structure against a plain search.

mod pieces;
mod shapes;
mod structure;

use jogak_fracture::{Fracture, Mesh, Pattern, Settings};
use proptest::test_runner::{Config, RngSeed};

fn cases(cases: u32) -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |it| it.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn broken(mesh: &Mesh, pattern: Pattern, seed: u64) -> Fracture {
    Fracture::new(mesh, &Settings { pattern, seed, ..Settings::default() }).unwrap()
}
