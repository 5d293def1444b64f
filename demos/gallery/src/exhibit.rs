//! A scene that has loaded.

use std::collections::BTreeMap;

use glam::{EulerRot, Mat4, Quat, UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};
use jogak_render_vk::{Camera, Gpu, MeshData, PixelFormat, Pixels, Projection, Texture};
use jogak_shell::anyhow::{Error, Result};

use crate::description::{Mistake, Pass, find};
use crate::folder::Files;
use crate::model::Geometry;
use crate::parameter::{Derived, Lookup};
use crate::picture::{Draw, Step};
use crate::shader::{Program, declarations};
use crate::texture::{Image, Target, TextureSource};
use crate::{Description, Parameter, Picture, Value, Viewpoint};

const MAX_VERTICES: u32 = 1 << 20;
const MAX_COPIES: u32 = 4096;
/// The longest side that is drawn, which is enough for four samples a pixel at 4K.
const MAX_SIDE: f32 = 8192.0;

/// What a [`Picture`] depends on besides its scene.
#[derive(Clone, Copy)]
pub struct Moment {
    /// Its position and rotation are used.
    pub camera: Camera,
    /// In pixels on the screen.
    pub size: UVec2,
    /// Below 1 draws fewer pixels, for a slow GPU.
    pub scale: f32,
    /// In seconds.
    pub time: f32,
}

/// A scene's shaders, textures and models on the GPU.
pub struct Exhibit {
    /// The file, as it was read.
    pub description: Description,
    /// Its parameters, with their present values.
    pub parameters: Vec<Parameter>,
    gpu: Gpu,
    programs: BTreeMap<String, Program>,
    images: BTreeMap<String, Derived<Image>>,
    models: BTreeMap<String, Derived<Geometry>>,
    output: Target,
    /// Bound where there is no texture, and no model.
    stand_ins: (Texture, Geometry),
}

impl Exhibit {
    /// A parameter keeps its value from `before`, unless the file now gives it another.
    pub(crate) fn new(
        gpu: &Gpu,
        description: Description,
        files: &mut Files,
        before: Option<&Self>,
    ) -> Result<Self> {
        let mut parameters = description.parameters.clone();
        let old = before.iter().flat_map(|it| it.description.parameters.iter().zip(&it.parameters));
        let old: Vec<_> = old.collect();
        for new in &mut parameters {
            let same = old.iter().find(|(was, _)| was.name == new.name && was.value == new.value);
            new.value = same.map_or(new.value, |(_, now)| now.value);
        }
        if let Some(faulty) = parameters.iter().find(|it| !it.is_finite()) {
            return Err(Mistake::about(&faulty.name, "a parameter holds a NaN or an infinity"));
        }
        let is_point = |it: &&Parameter| matches!(it.value, Value::Point(_));
        let points = || parameters.iter().filter(is_point).map(|it| it.name.as_str());
        let mut origins = parameters.iter().filter_map(|it| it.from.as_deref());
        if let Some(name) = origins.find(|name| !points().any(|point| point == *name)) {
            return Err(Mistake::unknown("point", name, points()));
        }

        let declarations = declarations(&description)?;
        let mut programs = BTreeMap::new();
        for (name, shader) in &description.shaders {
            programs.insert(name.clone(), shader.compile(&declarations, files)?);
        }
        let (size, format) = (UVec2::ONE, PixelFormat::Unorm);
        let white =
            Texture::from_pixels(gpu, &Pixels { size, bytes: &[255; 4], format, mipmaps: false })?;
        let mut exhibit = Self {
            description,
            parameters,
            gpu: gpu.clone(),
            programs,
            images: BTreeMap::new(),
            models: BTreeMap::new(),
            output: Target::new(gpu, size, true)?,
            stand_ins: (white, Geometry::new(gpu, &MeshData::cuboid(Vec3::ONE))?),
        };
        exhibit.refresh(size, Some(files))?;
        let Viewpoint { position, target } = exhibit.description.camera;
        if !position.distance(target).is_finite() {
            return Err(Mistake::about("camera", "the camera holds a NaN or an infinity"));
        }
        // A trial finds the mistakes in passes, even in those that are switched off.
        let moment = Moment { camera: Camera::default(), size, scale: 1.0, time: 0.0 };
        for pass in &exhibit.description.passes {
            exhibit.step(pass, &moment)?;
        }
        Ok(exhibit)
    }

    /// Plans a frame.
    pub fn picture(&mut self, moment: &Moment) -> Result<Picture> {
        let samples = if self.description.aliased { 1.0 } else { 2.0 * moment.scale };
        let samples = samples.min(MAX_SIDE / moment.size.max_element() as f32);
        self.refresh((moment.size.as_vec2() * samples).as_uvec2().max(UVec2::ONE), None)?;
        let steps = self.description.passes.iter().map(|pass| self.step(pass, moment));
        Ok(Picture {
            steps: steps.filter_map(Result::transpose).collect::<Result<_>>()?,
            parameters: self.parameters.iter().map(|it| it.value.packed()).collect(),
            images: self.images.values().map(|image| image.value.clone()).collect(),
            white: self.stand_ins.0.clone(),
            background: self.description.background.extend(1.0),
            output: self.output.clone(),
        })
    }

    /// Makes each texture and model that is missing, or whose parameters or size have changed.
    fn refresh(&mut self, size: UVec2, mut files: Option<&mut Files>) -> Result<()> {
        let Self { description, parameters, gpu, images, models, output, .. } = self;
        let resized = output.depth.size() != size;
        if resized {
            *output = Target::new(gpu, size, true)?;
        }
        for (name, source) in &description.textures {
            let current = images.get(name).is_some_and(|image| image.is_current(parameters));
            if !current || resized && matches!(source, TextureSource::Image {}) {
                let make =
                    |lookup: &mut Lookup| source.make(gpu, size, lookup, files.as_deref_mut());
                images.insert(name.clone(), Derived::new(parameters, make).map_err(about(name))?);
            }
        }
        for (name, model) in &description.models {
            if !models.get(name).is_some_and(|model| model.is_current(parameters)) {
                let make = |lookup: &mut Lookup| {
                    Geometry::new(gpu, &model.mesh(lookup, files.as_deref_mut())?)
                };
                models.insert(name.clone(), Derived::new(parameters, make).map_err(about(name))?);
            }
        }
        Ok(())
    }

    /// `None` if the pass is switched off.
    fn step(&self, pass: &Pass, moment: &Moment) -> Result<Option<Step>> {
        let mut lookup = Lookup::new(&self.parameters);
        let program = find("shader", &self.programs, &pass.shader)?.clone();
        let target = match &pass.into {
            None => &self.output,
            Some(name) => match &find("texture", &self.images, name)?.value {
                Image::Drawn(target) => target,
                _ => {
                    return Err(Mistake::about(name, "only an image or a depth can be drawn into"));
                }
            },
        };
        if program.has_color != target.color.is_some() {
            let rule = "a shader for a depth has no `fragment`, and every other needs one";
            return Err(Mistake::about(&pass.shader, rule));
        }
        let (share, whole) =
            (pass.region.unwrap_or(Vec4::new(0.0, 0.0, 1.0, 1.0)), target.depth.size());
        let region = [share.xy(), share.zw()].map(|it| (it * whole.as_vec2()).round().as_uvec2());
        let size = region[1].max(UVec2::ONE);

        let projection = Projection::Perspective { vertical_fov: 40f32.to_radians(), near: 0.1 };
        let view = Camera { projection, ..moment.camera }.view(size)?;
        // The renderer's depth is reversed, and a textbook's is not.
        let unreverse = Mat4::from_cols(Vec4::X, Vec4::Y, Vec4::NEG_Z, Vec4::Z + Vec4::W);
        let draw = Draw {
            clip_from_world: unreverse * view.clip_from_view * view.view_from_world,
            world_from_model: Mat4::IDENTITY,
            color: Vec4::ONE,
            data: lookup.all(&pass.data)?.into(),
            eye: moment.camera.position,
            time: moment.time,
            size: size.as_vec2(),
            padding: Vec2::ZERO,
        };
        let mut draws = Vec::new();
        if let Some(group) = &pass.group {
            for object in find("group", &self.description.groups, group)? {
                let [x, y, z] = lookup.all(&object.turn)?.map(f32::to_radians);
                let world_from_model = Mat4::from_scale_rotation_translation(
                    Vec3::splat(lookup.or(&object.scale, 1.0)?),
                    Quat::from_euler(EulerRot::YXZ, y, x, z),
                    lookup.all(&object.at)?.into(),
                );
                let color = object.color.unwrap_or(Vec3::splat(0.8)).extend(1.0);
                let geometry = find("model", &self.models, &object.model)?.value.clone();
                draws.push((Draw { world_from_model, color, ..draw }, geometry));
            }
        } else {
            let corners = lookup.count(&pass.vertices, 3, MAX_VERTICES)?;
            draws.push((draw, Geometry { corners, ..self.stand_ins.1.clone() }));
        }
        let copies = lookup.count(&pass.copies, 1, MAX_COPIES)?;
        let step = Step { program, target: target.clone(), region, copies, draws };
        Ok((lookup.or(&pass.when, 1.0)? != 0.0).then_some(step))
    }
}

/// Ties an error to a declaration, unless it is about some word within that.
fn about(name: &str) -> impl Fn(Error) -> Error {
    move |error| if error.is::<Mistake>() { error } else { Mistake::about(name, error) }
}
