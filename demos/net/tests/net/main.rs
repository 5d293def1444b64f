//! Sessions over the simulated link, and once over loopback.

mod flags;
mod sessions;
