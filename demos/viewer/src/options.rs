//! The command line.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use glam::Vec2;
use jogak_render_vk::{AoMethod, AoSettings, DebugView, Lighting, Quality};
use jogak_shell::Stage;
use jogak_shell::switches::{AO, Choices, LIGHTING, QUALITY, VIEWS};

const SWITCH: Choices<bool> = &[("on", true), ("off", false)];

/// Shows a glTF file, or a built-in scene.
#[derive(clap::Parser)]
#[command(version)]
pub(crate) struct Options {
    /// A .gltf or .glb file
    pub(crate) file: Option<PathBuf>,
    /// Show a benchmark scene
    #[arg(long, value_parser = jogak_scenes::NAMES, conflicts_with = "file")]
    pub(crate) scene: Option<String>,
    /// An equirectangular .hdr, .png or .jpg to use as the sky
    #[arg(long, value_name = "FILE")]
    pub(crate) environment: Option<PathBuf>,

    /// How lights find their pixels
    #[arg(long, value_parser = one_of(LIGHTING), default_value = "clustered")]
    lighting: Lighting,
    /// Ambient occlusion
    #[arg(long, value_parser = one_of(AO), default_value = "hbao")]
    ao: Whole<AoMethod>,
    /// Screen-space reflections
    #[arg(long, value_parser = one_of(SWITCH), default_value = "on")]
    ssr: Switch,
    /// Keep shadow maps from frame to frame
    #[arg(long, value_parser = one_of(SWITCH), default_value = "on")]
    shadow_cache: Switch,
    /// Skip objects and lights that are behind others
    #[arg(long, value_parser = one_of(SWITCH), default_value = "on")]
    occlusion: Switch,
    /// Draw distant meshes with fewer triangles
    #[arg(long, value_parser = one_of(SWITCH), default_value = "on")]
    lod: Switch,
    /// The preset; auto follows the frame time in a window, and is high without one
    #[arg(long, value_parser = one_of(QUALITY), default_value = "auto")]
    quality: Whole<Quality>,
    /// What to show
    #[arg(long, value_parser = one_of(VIEWS), default_value = "picture")]
    view: Whole<DebugView>,
    /// Start with the profiler open; F1 opens and closes it
    #[arg(long)]
    pub(crate) profiler: bool,

    /// Play one of the file's animations
    #[arg(long, value_name = "NAME", requires = "file")]
    pub(crate) clip: Option<String>,
    /// Hold the clip, or the first one, at this time
    #[arg(long, value_name = "SECONDS", requires = "file", value_parser = number)]
    pub(crate) time: Option<f32>,
    /// Play the blend space at this point
    #[arg(long, value_name = "X,Y", requires = "file", conflicts_with = "clip", value_parser = point, allow_hyphen_values = true)]
    pub(crate) blend: Option<Vec2>,
    /// Draw the skeleton over the model
    #[arg(long, requires = "file")]
    pub(crate) skeleton: bool,

    #[command(flatten)]
    pub(crate) shell: jogak_shell::Args,
}

// clap takes a field spelt `bool` for a flag, and one spelt `Option` for an absent value.
type Switch = bool;
type Whole<T> = Option<T>;

impl Options {
    pub(crate) fn apply(&self, stage: &mut Stage) {
        let settings = &mut stage.settings;
        settings.lighting = self.lighting;
        settings.ao =
            self.ao.map(|method| AoSettings { method, ..settings.ao.unwrap_or_default() });
        settings.ssr = settings.ssr.filter(|_| self.ssr);
        settings.shadow_cache = self.shadow_cache;
        settings.occlusion_culling = self.occlusion;
        settings.lod_error *= f32::from(self.lod);
        settings.debug_view = self.view;
        stage.quality = self.quality;
    }
}

fn one_of<T: Copy + Send + Sync>(choices: Choices<T>) -> impl TypedValueParser<Value = T> {
    let find = move |given: String| {
        choices.iter().find(|(name, _)| *name == given).map(|(_, value)| *value).ok_or("unknown")
    };
    PossibleValuesParser::new(choices.iter().map(|(name, _)| name)).try_map(find)
}

fn number(text: &str) -> Result<f32, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f32| number.is_finite())
        .ok_or("give a number, such as 0.5")
}

fn point(text: &str) -> Result<Vec2, &'static str> {
    let (x, y) = text.split_once(',').ok_or("give two numbers, such as 0.5,-1")?;
    Ok(Vec2::new(number(x)?, number(y)?))
}
