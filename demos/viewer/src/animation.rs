//! Plays a file's clips. `jogak-anim` makes matrices and the renderer takes them; neither knows the other.

use glam::{Affine3A, Mat4, Vec3, Vec4, Vec4Swizzles};
use jogak_anim::{Blender, Gltf, Pose, Rig, RotationBlend};
use jogak_render_vk::{Light, Model, ModelInstance, Scene, Style};
use jogak_shell::anyhow::{Context, Result, ensure};
use jogak_shell::{Input, Stage, egui};

use crate::blend_pad::BlendPad;
use crate::options::Options;

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Rest,
    Clip(usize),
    BlendSpace,
}

pub(crate) struct Animation {
    rig: Rig,
    model: Model,
    instance: ModelInstance,
    source: Source,
    pad: BlendPad,
    /// How far through its cycle the source is, from 0 to 1.
    phase: f32,
    playing: bool,
    show_skeleton: bool,
    /// A model that has never moved stays static, and keeps its cached shadows.
    has_moved: bool,
    pose: Pose,
    blender: Blender,
    /// Each node in the model's space, and each skin's matrices.
    nodes: Vec<Mat4>,
    skins: Vec<Vec<Mat4>>,
}

impl Animation {
    /// `None` if nothing in the file can move.
    pub(crate) fn new(
        file: &Gltf,
        model: Model,
        instance: ModelInstance,
        options: &Options,
    ) -> Result<Option<Self>> {
        let asked = options.clip.is_some() || options.time.is_some() || options.blend.is_some();
        ensure!(!asked || !file.animations.is_empty(), "the file has no animations");
        if file.animations.is_empty() && file.skins.is_empty() {
            return Ok(None);
        }
        let rig = Rig::from_gltf(file)?;
        let names = || rig.clips.iter().map(|clip| clip.name());
        let unknown = |name| {
            format!(
                "there is no clip named {name:?}; there are: {}",
                names().collect::<Vec<_>>().join(", ")
            )
        };
        let source = match &options.clip {
            Some(name) => Source::Clip(
                names().position(|known| known == name).with_context(|| unknown(name))?,
            ),
            None if options.blend.is_some() => Source::BlendSpace,
            None if asked => Source::Clip(0),
            None => Source::Rest,
        };
        let mut animation = Self {
            pad: BlendPad::new(&rig.clips, options.blend.unwrap_or_default()),
            pose: rig.skeleton.rest_pose().clone(),
            blender: Blender::new(&rig.skeleton, RotationBlend::default()),
            nodes: vec![Mat4::IDENTITY; file.nodes.len()],
            skins: rig.skins.iter().map(|skin| vec![Mat4::IDENTITY; skin.joints().len()]).collect(),
            playing: options.time.is_none(),
            show_skeleton: options.skeleton,
            has_moved: false,
            phase: 0.0,
            source,
            rig,
            model,
            instance,
        };
        // A time past the end goes round again, but the end itself is the last key.
        let cycles = options.time.unwrap_or(0.0) / animation.duration()?.max(1e-6);
        animation.phase = if cycles == 1.0 { 1.0 } else { cycles.rem_euclid(1.0) };
        Ok(Some(animation))
    }

    fn duration(&mut self) -> Result<f32> {
        Ok(match self.source {
            Source::Rest => 0.0,
            Source::Clip(index) => self.rig.clips[index].duration(),
            Source::BlendSpace => self.pad.mix(&self.rig.clips)?.duration(),
        })
    }

    pub(crate) fn update(&mut self, stage: &mut Stage, input: &Input) -> Result<()> {
        let duration = self.duration()?;
        self.has_moved |= self.source != Source::Rest;
        match self.source {
            Source::Rest => self.pose.clone_from(self.rig.skeleton.rest_pose()),
            Source::Clip(index) => {
                self.rig.clips[index].sample(self.phase * duration, &mut self.pose)?
            }
            Source::BlendSpace => self.pad.mix(&self.rig.clips)?.sample(
                self.phase,
                &mut self.blender,
                &mut self.pose,
            )?,
        }
        self.rig.skeleton.local_to_model(&self.pose, &mut self.nodes)?;
        if self.has_moved {
            self.place(&mut stage.scene)?;
        }
        if self.show_skeleton {
            self.draw_skeleton(stage, input)?;
        }
        if self.playing && duration > 0.0 {
            self.phase = (self.phase + input.seconds / duration).fract();
        }
        Ok(())
    }

    fn place(&mut self, scene: &mut Scene) -> Result<()> {
        for (skin, matrices) in self.rig.skins.iter().zip(&mut self.skins) {
            skin.matrices(&self.nodes, matrices)?;
        }
        for (part, &object) in self.model.parts.iter().zip(&self.instance.objects) {
            let weights = self.pose.morph_weights().get(self.rig.skeleton.morph_range(part.node));
            let weights = weights
                .and_then(|all| all.get(..part.morph_weights.len()))
                .unwrap_or(&part.morph_weights);
            scene.set_pose(object, part.skin.map_or(&[], |skin| &self.skins[skin]), weights)?;
            if part.skin.is_none() {
                scene.set_transform(object, Affine3A::from_mat4(self.nodes[part.node]))?;
            }
        }
        for (&(node, light), &id) in self.model.lights.iter().zip(&self.instance.lights) {
            let (position, direction) = (
                self.nodes[node].w_axis.xyz(),
                (-self.nodes[node].z_axis.xyz()).normalize_or(light.direction),
            );
            scene.set_light(id, Light { position, direction, ..light })?;
        }
        Ok(())
    }

    /// Draws the skins' joints, or every node if there is no skin.
    fn draw_skeleton(&self, stage: &mut Stage, input: &Input) -> Result<()> {
        const BONE: Vec4 = Vec4::new(1.0, 0.75, 0.1, 1.0);
        let view = stage.camera.view(input.size)?;
        let on_screen = |node: usize| {
            let clip = view.clip_from_view * view.view_from_world * self.nodes[node].w_axis;
            (clip.w > 0.0).then(|| (0.5 * clip.xy() / clip.w + 0.5) * input.size.as_vec2())
        };
        let is_joint = |node: &usize| {
            self.rig.skins.is_empty()
                || self.rig.skins.iter().any(|skin| skin.joints().contains(node))
        };
        for (node, joint) in
            self.rig.skeleton.joints().iter().enumerate().filter(|(node, _)| is_joint(node))
        {
            let Some(end) = on_screen(node) else { continue };
            if let Some(start) = joint.parent.filter(is_joint).and_then(on_screen) {
                stage.canvas.line(&[start, end], 2.0, BONE);
            }
            stage.canvas.circle(
                end,
                3.5,
                &Style { fill: BONE, stroke: Vec3::ZERO.extend(0.8), stroke_width: 1.0 },
            );
        }
        Ok(())
    }

    pub(crate) fn ui(&mut self, ui: &mut egui::Ui) {
        egui::Window::new("Animation")
            .anchor(egui::Align2::RIGHT_TOP, [-8.0, 8.0])
            .default_width(232.0)
            .resizable(false)
            .show(ui.ctx(), |ui| {
                let clips = &self.rig.clips;
                let name = |source| match source {
                    Source::Rest => "Rest pose",
                    Source::BlendSpace => "Blend space",
                    Source::Clip(index) => clips[index].name(),
                };
                let sources = [Source::Rest]
                    .into_iter()
                    .chain((clips.len() > 1).then_some(Source::BlendSpace))
                    .chain((0..clips.len()).map(Source::Clip));
                let before = self.source;
                egui::ComboBox::from_id_salt("source")
                    .width(200.0)
                    .selected_text(name(before))
                    .show_ui(ui, |ui| {
                        sources.for_each(|source| {
                            _ = ui.selectable_value(&mut self.source, source, name(source))
                        });
                    });
                if self.source != before {
                    self.phase = 0.0;
                }
                ui.horizontal(|ui| {
                    ui.checkbox(&mut self.playing, "Play");
                    ui.checkbox(&mut self.show_skeleton, "Skeleton");
                });
                ui.add(
                    egui::Slider::new(&mut self.phase, 0.0..=1.0).show_value(false).text("Time"),
                );
                if self.source == Source::BlendSpace {
                    self.pad.ui(ui, clips);
                }
            });
    }

    pub(crate) fn state(&self) -> serde_json::Value {
        let clip = if let Source::Clip(index) = self.source {
            Some(self.rig.clips[index].name())
        } else {
            None
        };
        let blend = (self.source == Source::BlendSpace).then_some(self.pad.point.to_array());
        serde_json::json!({"clip": clip, "blend": blend, "phase": self.phase})
    }
}
