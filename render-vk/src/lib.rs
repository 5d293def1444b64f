#![cfg_attr(feature = "scene", doc = include_str!("../README.md"))]
#![cfg_attr(not(feature = "scene"), doc = "A Vulkan device layer, a pass graph and techniques.")]

#[cfg(feature = "canvas")]
mod canvas;
#[cfg(feature = "egui")]
mod egui_painter;
mod error;
mod gpu;
mod graph;
#[cfg(feature = "particles")]
pub mod particles;
#[cfg(feature = "scene")]
mod scene;
mod technique;
mod thread;

#[allow(dead_code, reason = "each feature uses its own shaders, and the linker drops the rest")]
mod shaders {
    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}

#[cfg(feature = "canvas")]
pub use canvas::*;
pub use error::{Error, Result};
pub use gpu::*;
pub use graph::*;
#[cfg(feature = "window")]
pub use raw_window_handle;
#[cfg(feature = "scene")]
pub use scene::*;
pub use technique::*;
pub use thread::RenderThread;
pub use {ash, glam, gpu_allocator};
#[cfg(feature = "egui")]
pub use {egui, egui_painter::EguiPainter};
