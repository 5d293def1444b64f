//! Materials.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Vec3, Vec4};

use super::slots::unique;
use crate::error::ensure;
use crate::{Binding, RasterPass, Result, Sampler, Shader, Texture};

/// The most `Vec4`s that a custom shader or a post pass is given.
pub(super) const MAX_PARAMETERS: usize = 16;

/// What the base colour's alpha means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// The surface is absent where alpha is below this.
    Mask(f32),
    /// Coverage. Such objects are drawn last, far to near, and lit and shadowed, but cast no shadow.
    Blend,
}

/// A texture, and how a material addresses it.
#[derive(Clone, Debug)]
pub struct Map {
    /// The image.
    pub texture: Texture,
    /// Filters and wrapping.
    pub sampler: Sampler,
    /// Whether it uses the mesh's second set of UVs.
    pub second_uvs: bool,
    /// Applied to the UVs first.
    pub transform: Affine2,
}

impl From<Texture> for Map {
    fn from(texture: Texture) -> Self {
        Self {
            texture,
            sampler: Sampler::default(),
            second_uvs: false,
            transform: Affine2::IDENTITY,
        }
    }
}

/// Your own stages for a material; any left out is the built-in one. `docs/render-shaders.md` gives
/// the interface. To replace a shader while running, make a new material and call
/// [`Scene::replace_material`](crate::Scene::replace_material).
#[derive(Clone, Debug, Default)]
pub struct CustomShaders {
    /// The vertex stage, which also draws shadows.
    pub vertex: Option<Shader>,
    /// The control and evaluation stages, which also draw shadows.
    pub tessellation: Option<[Shader; 2]>,
    /// The fragment stage. It writes the G-buffer, or one colour if the material is blended.
    pub fragment: Option<Shader>,
    /// Up to 16 values for the shaders.
    pub parameters: Vec<Vec4>,
    /// How far the stages may move a vertex, in metres, for culling.
    pub reach: f32,
}

/// glTF's metallic-roughness material. Each map multiplies its factor.
#[derive(Clone, Debug)]
pub struct MaterialDesc {
    /// Linear colour and alpha.
    pub base_color: Vec4,
    /// From 0 for a dielectric to 1 for a metal.
    pub metallic: f32,
    /// From 0 for a mirror to 1.
    pub roughness: f32,
    /// Emitted radiance.
    pub emission: Vec3,
    /// Scales the normal map's X and Y.
    pub normal_scale: f32,
    /// How much of the occlusion map applies.
    pub occlusion_strength: f32,
    /// Colour and alpha.
    pub base_color_map: Option<Map>,
    /// Roughness in green, metalness in blue.
    pub metallic_roughness_map: Option<Map>,
    /// A tangent-space normal, with +Y up.
    pub normal_map: Option<Map>,
    /// Occlusion of the environment, in red.
    pub occlusion_map: Option<Map>,
    /// Emitted colour.
    pub emission_map: Option<Map>,
    /// Opaque, masked or blended.
    pub alpha: AlphaMode,
    /// Whether back faces are drawn, and cast shadows.
    pub double_sided: bool,
    /// Stages that replace the built-in ones.
    pub shaders: CustomShaders,
}

impl Default for MaterialDesc {
    /// A light grey, half-rough dielectric.
    fn default() -> Self {
        Self {
            base_color: Vec4::new(0.8, 0.8, 0.8, 1.0),
            metallic: 0.0,
            roughness: 0.5,
            emission: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            base_color_map: None,
            metallic_roughness_map: None,
            normal_map: None,
            occlusion_map: None,
            emission_map: None,
            alpha: AlphaMode::Opaque,
            double_sided: false,
            shaders: CustomShaders::default(),
        }
    }
}

impl MaterialDesc {
    fn maps(&self) -> [Option<&Map>; 5] {
        let Self {
            base_color_map,
            metallic_roughness_map,
            normal_map,
            occlusion_map,
            emission_map,
            ..
        } = self;
        [base_color_map, metallic_roughness_map, normal_map, occlusion_map, emission_map]
            .map(Option::as_ref)
    }
}

/// A checked material. Clones share it and compare equal.
#[derive(Clone, Debug)]
pub struct Material(pub(super) Arc<RawMaterial>);

#[derive(Debug)]
pub(super) struct RawMaterial {
    pub(super) id: u32,
    /// Whether it has only factors, and so can take the cheapest shaders.
    pub(super) plain: bool,
    /// Whether its own shaders may move vertices, and differently on every frame.
    pub(super) displaces: bool,
    desc: MaterialDesc,
    uniform: Uniform,
}

/// `Material` in `material.wgsl`, which explains the fields.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Uniform {
    base_color: Vec4,
    emission: Vec3,
    alpha_cutoff: f32,
    factors: Vec4,
    uv_rows: [[Vec4; 2]; 5],
}

impl Material {
    /// Checks a description. Factors are clamped to their ranges; a NaN or an infinity is an error.
    pub fn new(desc: MaterialDesc) -> Result<Self> {
        let uv_rows = desc.maps().map(|map| {
            map.map_or([Vec4::ZERO; 2], |map| {
                let [[a, b], [c, d], [x, y]] = map.transform.to_cols_array_2d();
                [Vec4::new(a, c, x, map.second_uvs.into()), Vec4::new(b, d, y, 1.0)]
            })
        });
        let mut uniform = Uniform {
            base_color: desc.base_color,
            emission: desc.emission,
            alpha_cutoff: if let AlphaMode::Mask(cutoff) = desc.alpha { cutoff } else { -1.0 },
            factors: Vec4::new(
                desc.occlusion_strength,
                desc.roughness,
                desc.metallic,
                desc.normal_scale,
            ),
            uv_rows,
        };
        let numbers: &[f32] = bytemuck::cast_slice(std::slice::from_ref(&uniform));
        ensure!(
            numbers.iter().all(|number| number.is_finite()),
            "a material holds a NaN or an infinity"
        );
        uniform.base_color = uniform.base_color.saturate();
        uniform.emission = uniform.emission.max(Vec3::ZERO);
        uniform.factors = uniform.factors.saturate().with_w(desc.normal_scale);

        let CustomShaders { vertex, tessellation, fragment, parameters, reach } = &desc.shaders;
        ensure!(
            parameters.len() <= MAX_PARAMETERS,
            "a material has more than {MAX_PARAMETERS} parameters"
        );
        ensure!((0.0..1e12).contains(reach), "a material's reach is {reach}");
        if let (AlphaMode::Mask(_), Some(map)) = (desc.alpha, &desc.base_color_map) {
            map.texture.0.is_mask.store(true, Ordering::Relaxed);
        }
        let displaces = vertex.is_some() || tessellation.is_some();
        let custom = displaces || fragment.is_some();
        let plain =
            !custom && desc.alpha == AlphaMode::Opaque && desc.maps().iter().all(Option::is_none);
        Ok(Self(Arc::new(RawMaterial { id: unique() as u32, plain, displaces, desc, uniform })))
    }

    /// What it was made from.
    pub fn desc(&self) -> &MaterialDesc {
        &self.0.desc
    }

    /// Bindings 14 to 26 of a mesh shader. The cheapest shaders read only the first.
    pub(super) fn bindings<'a>(
        &'a self,
        pass: &mut RasterPass,
        white: &'a Texture,
        exposure: f32,
    ) -> Result<[Binding<'a>; 13]> {
        let uniform = Uniform { emission: self.0.uniform.emission * exposure, ..self.0.uniform };
        let mut bindings = [Binding::None; 13];
        let uniform = pass.upload(&[uniform])?;
        (bindings[0], bindings[12]) = (Binding::Uniform(uniform), Binding::Read(uniform));
        for (index, map) in self.desc().maps().into_iter().enumerate() {
            bindings[1 + index] = Binding::Sampled(map.map_or(white, |map| &map.texture));
            bindings[6 + index] =
                Binding::Sampler(map.map_or(Sampler::BILINEAR, |map| map.sampler));
        }
        bindings[11] = Binding::Uniform(pass.upload(&padded(&self.desc().shaders.parameters))?);
        Ok(bindings)
    }
}

pub(super) fn padded(parameters: &[Vec4]) -> [Vec4; MAX_PARAMETERS] {
    std::array::from_fn(|index| parameters.get(index).copied().unwrap_or_default())
}

impl PartialEq for Material {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
