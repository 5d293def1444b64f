//! The whole loop: load, then update.

use std::path::Path;

use glam::Vec3;
use jogak_render_vk::{Environment, Gpu};
use jogak_scenes::{Layout, Staged};
use jogak_shell::anyhow::{Context, Result};
use jogak_shell::{CameraRig, Demo, Input, Stage, egui};

use crate::animation::Animation;
use crate::courtyard::Courtyard;
use crate::model;
use crate::options::Options;
use crate::panel::Panel;

enum Content {
    Courtyard(Courtyard),
    Benchmark(Box<Staged>),
    Model(Option<Box<Animation>>),
}

pub(crate) struct Viewer {
    content: Content,
    rig: CameraRig,
    /// Once the user steers, a benchmark scene's camera leaves its path.
    steered: bool,
    seconds: f32,
    panel: Panel,
}

impl Viewer {
    pub(crate) fn load(gpu: &Gpu, stage: &mut Stage, options: &Options) -> Result<Self> {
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
            let environment = panorama(gpu, path).with_context(|| path.display().to_string())?;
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

fn panorama(gpu: &Gpu, path: &Path) -> Result<Environment> {
    let file = image::open(path)?;
    let mut linear = image::DynamicImage::from(file.to_rgb32f());
    if !matches!(file, image::DynamicImage::ImageRgb32F(_)) {
        linear.apply_color_space(image::metadata::Cicp::SRGB_LINEAR, Default::default())?;
    }
    let pixels: Vec<Vec3> = linear.into_rgb32f().pixels().map(|pixel| pixel.0.into()).collect();
    Ok(Environment::from_panorama(gpu, (file.width(), file.height()).into(), &pixels)?)
}
