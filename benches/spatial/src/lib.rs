//! Seeded workloads for the spatial suite, and a runner that compares the answers.
#![forbid(unsafe_code)]

mod case;
pub mod city;
mod world;

pub use case::{Answer, Case};
pub use world::{Spread, World};
