//! Shows a glTF file, or a built-in scene, with every switch of the renderer.
#![forbid(unsafe_code)]

mod animation;
mod blend_pad;
mod courtyard;
mod model;
mod options;
mod panel;

use std::process::ExitCode;

use clap::Parser;
use glam::Vec3;
use jogak_render_vk::{Environment, Gpu};
use jogak_scenes::{Layout, Staged};
use jogak_shell::anyhow::{Context, Result};
use jogak_shell::{CameraRig, Demo, Input, Stage, egui};

use animation::Animation;
use courtyard::Courtyard;
use options::Options;
use panel::Panel;

enum Content {
    Courtyard(Courtyard),
    Benchmark(Box<Staged>),
    Model(Option<Box<Animation>>),
}

struct Viewer {
    content: Content,
    rig: CameraRig,
    /// Once the user steers, a benchmark scene's camera leaves its path.
    steered: bool,
    seconds: f32,
    panel: Panel,
}

fn main() -> ExitCode {
    let options = Options::parse();
    jogak_shell::run("viewer", &options.shell, |gpu, stage| Viewer::load(gpu, stage, &options))
}

impl Viewer {
    fn load(gpu: &Gpu, stage: &mut Stage, options: &Options) -> Result<Self> {
        let mut panel = Panel::default();
        panel.profiling = options.profiler;
        let (content, distance) =
            match (&options.file, options.scene.as_deref().and_then(Layout::named)) {
                (Some(path), _) => {
                    let (animation, distance) = model::show(gpu, stage, path, options)
                        .with_context(|| path.display().to_string())?;
                    (Content::Model(animation.map(Box::new)), distance)
                }
                (None, Some(layout)) => {
                    (Content::Benchmark(Staged::new(gpu, &mut stage.scene, layout)?.into()), 8.0)
                }
                (None, None) => {
                    (panel.bloom, panel.fog) = (true, true);
                    let (courtyard, distance) = Courtyard::build(gpu, stage)?;
                    (Content::Courtyard(courtyard), distance)
                }
            };
        if let Some(path) = &options.environment {
            let panorama = image::open(path).with_context(|| path.display().to_string())?;
            let mut linear = image::DynamicImage::from(panorama.to_rgb32f());
            if !matches!(panorama, image::DynamicImage::ImageRgb32F(_)) {
                linear.apply_color_space(image::metadata::Cicp::SRGB_LINEAR, Default::default())?;
            }
            let pixels: Vec<Vec3> =
                linear.into_rgb32f().pixels().map(|pixel| pixel.0.into()).collect();
            let environment = Environment::from_panorama(
                gpu,
                (panorama.width(), panorama.height()).into(),
                &pixels,
            )?;
            stage.scene.set_environment(&environment.scaled(stage.camera.exposure.recip()));
        }
        options.apply(stage);
        panel.adopt(stage)?;
        Ok(Self { content, rig: CameraRig { distance }, steered: false, seconds: 0.0, panel })
    }
}

impl Demo for Viewer {
    fn update(&mut self, stage: &mut Stage, input: &Input) -> Result<()> {
        self.steered |= self.rig.steer(&mut stage.camera, input);
        self.panel.apply(stage, self.rig.distance);
        jogak_profiler::scope!("animate");
        match &mut self.content {
            Content::Courtyard(courtyard) => courtyard.update(&mut stage.scene, self.seconds)?,
            Content::Benchmark(staged) => {
                let path = staged.update(&mut stage.scene, self.seconds)?;
                if !self.steered {
                    (stage.camera.position, stage.camera.rotation) = (path.position, path.rotation);
                }
            }
            Content::Model(Some(animation)) => animation.update(stage, input)?,
            Content::Model(None) => {}
        }
        self.seconds += input.seconds;
        Ok(())
    }

    fn ui(&mut self, stage: &mut Stage, ui: &mut egui::Ui) {
        self.panel.show(stage, ui);
        if let Content::Model(Some(animation)) = &mut self.content {
            animation.ui(ui);
        }
    }

    fn state(&self, stage: &Stage) -> serde_json::Value {
        let mut state = serde_json::json!({
            "camera": stage.camera.position.to_array(),
            "lighting": format!("{:?}", stage.settings.lighting).to_lowercase(),
        });
        if let Content::Model(Some(animation)) = &self.content {
            state["animation"] = animation.state();
        }
        state
    }
}
