//! The pass graph. A pass declares what it reads and writes, and is recorded at once; barriers,
//! debug labels and GPU timings follow from the declaration.

mod barrier;
mod binding;
mod compute;
mod frame;
mod pipeline;
mod pipeline_cache;
mod queue;
mod raster;
mod timer;
mod transfer;

pub(crate) use barrier::SyncState;
pub use binding::Binding;
pub use compute::ComputePass;
pub use frame::Frame;
pub(crate) use pipeline::VEC4;
pub use pipeline::{Blend, Pipeline, RasterState, Stencil, Stream};
#[cfg(feature = "window")]
pub(crate) use queue::FRAMES_IN_FLIGHT;
pub(crate) use queue::Queue;
pub use raster::{DepthAccess, Load, RasterPass, Targets};
pub use timer::PassTime;
