//! The public API against plain `f64` oracles. One binary, so that it links once.

mod allocation;
mod blend;
mod blend_space;
mod clip;
mod cook;
mod corpus;
mod files;
mod ik;
mod machine;
mod root_motion;
mod spline;
mod support;
mod unreal;
