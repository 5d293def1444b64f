//! The command line that every graphical demo shares.

use std::path::PathBuf;

use anyhow::Result;
use etcetera::BaseStrategy;
use glam::UVec2;
use jogak_render_vk::GpuDesc;

use crate::recording::Recording;

pub(crate) const DEFAULT_SIZE: UVec2 = UVec2::new(1280, 720);
const MAX_SIDE: u32 = 16_384;

/// Flatten this into a demo's own arguments.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Every demo", about = None, long_about = None)]
pub struct Args {
    /// No window, a fixed 1/60 s step, full quality, and the same result every run
    #[arg(long)]
    pub headless: bool,
    /// Stop after N frames [default: 1 if headless, or a replay's length]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub frames: Option<u64>,
    /// The picture's size in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<UVec2>,
    /// Write the last frame
    #[arg(long, value_name = "F.png")]
    pub screenshot: Option<PathBuf>,
    /// Write the input to a file
    #[arg(long, value_name = "F", conflicts_with = "play")]
    pub record: Option<PathBuf>,
    /// Replay a file's input; headless, only its last frames are drawn
    #[arg(long, value_name = "F")]
    pub play: Option<PathBuf>,
    /// Draw every replayed frame
    #[arg(long)]
    pub(crate) draw_all: bool,
    /// Turn on Vulkan validation; any message fails the run
    #[arg(long)]
    pub(crate) validate: bool,
    /// Write the device, frame and pass times, counters and the demo's state
    #[arg(long, value_name = "F.json")]
    pub report: Option<PathBuf>,
    /// A GPU's index, or part of its name [default: JOGAK_GPU, or the most powerful]
    #[arg(long, value_name = "NAME")]
    pub(crate) gpu: Option<String>,
    /// In a window, do not wait for the display
    #[arg(long)]
    pub(crate) no_vsync: bool,
}

impl Args {
    /// Whether the run is headless or on tape, and so must not depend on the clock or on what
    /// earlier runs have left.
    pub fn is_repeatable(&self) -> bool {
        self.headless || self.record.is_some() || self.play.is_some()
    }

    pub(crate) fn gpu_desc(&self) -> GpuDesc {
        let pipeline_cache = etcetera::choose_base_strategy()
            .ok()
            .map(|folders| folders.cache_dir().join("jogak/pipelines.bin"));
        GpuDesc {
            device: self.gpu.clone(),
            validate: self.validate,
            pipeline_cache,
            memory_budget: None,
        }
    }

    pub(crate) fn replay(&self) -> Result<Option<Recording>> {
        self.play.as_deref().map(Recording::open).transpose()
    }

    pub(crate) fn picture_size(&self, replay: Option<&Recording>) -> Option<UVec2> {
        self.size.or(replay.map(|recording| recording.size))
    }
}

/// Where a demo keeps its saves and settings: under `XDG_DATA_HOME` on Linux, and `APPDATA` on Windows.
pub fn data_folder(demo: &str) -> Result<PathBuf> {
    Ok(etcetera::choose_base_strategy()?.data_dir().join("jogak").join(demo))
}

pub(crate) fn is_valid_size(size: UVec2) -> bool {
    size.min_element() > 0 && size.max_element() <= MAX_SIDE
}

fn parse_size(text: &str) -> Result<UVec2, String> {
    let sides = text.split_once(['x', 'X', '×']);
    let size = sides.and_then(|(width, height)| {
        Some(UVec2::new(width.trim().parse().ok()?, height.trim().parse().ok()?))
    });
    size.filter(|&size| is_valid_size(size))
        .ok_or(format!("give WxH, such as 1280x720, with each side from 1 to {MAX_SIDE}"))
}
