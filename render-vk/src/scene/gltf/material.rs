//! glTF materials, and the textures that they use.

use glam::UVec2;
use jogak_import::gltf::{self, Gltf, TextureInfo};

use crate::error::invalid;
use crate::{
    AlphaMode, Filter, Gpu, Map, Material, MaterialDesc, PixelFormat, Pixels, Result, Sampler,
    Texture, Wrap,
};

/// An image's index, and how its texels are read.
pub(super) type Image = (usize, PixelFormat);

/// In the order of [`gltf::Material::maps`].
const FORMATS: [PixelFormat; 5] = {
    use PixelFormat::{Srgb, Unorm};
    [Srgb, Unorm, Unorm, Unorm, Srgb]
};

/// The image of each map that a material has, or `None` where the map cannot be shown.
pub(super) fn images<'a>(
    file: &'a Gltf,
    source: &'a gltf::Material,
) -> impl Iterator<Item = Option<Image>> {
    source
        .maps()
        .into_iter()
        .zip(FORMATS)
        .filter_map(|(info, format)| Some(image(file, info?, format)))
}

fn image(file: &Gltf, info: &TextureInfo, format: PixelFormat) -> Option<Image> {
    Some((file.textures[info.index].source.filter(|_| info.uv_set() < 2)?, format))
}

pub(super) fn load_texture(gpu: &Gpu, file: &Gltf, (image, format): Image) -> Result<Texture> {
    // The decoder refuses, before allocating, an image of more than 512 MiB.
    let decoded = image::load_from_memory(&file.image_bytes(image)?);
    let rgba = decoded.map_err(|cause| invalid!("it cannot be decoded: {cause}"))?.into_rgba8();
    let size = UVec2::from(rgba.dimensions());
    Texture::from_pixels(gpu, &Pixels { size, bytes: &rgba, format, mipmaps: true })
}

pub(super) fn convert(
    file: &Gltf,
    source: &gltf::Material,
    texture: impl Fn(Image) -> Texture,
) -> Result<Material> {
    let infos = source.maps();
    let map = |index: usize| {
        let info = infos[index]?;
        let filters = file.textures[info.index].sampler;
        Some(Map {
            texture: texture(image(file, info, FORMATS[index])?),
            sampler: filters.map(|index| sampler(&file.samplers[index])).unwrap_or_default(),
            second_uvs: info.uv_set() == 1,
            transform: info.uv_transform(),
        })
    };
    let [base_color_map, metallic_roughness_map, normal_map, occlusion_map, emission_map] =
        std::array::from_fn(map);
    let [_, _, normal_scale, occlusion_strength, _] =
        infos.map(|info| info.map_or(1.0, |info| info.strength));
    let factors = &source.pbr_metallic_roughness;
    Material::new(MaterialDesc {
        base_color: factors.base_color_factor.into(),
        metallic: factors.metallic_factor,
        roughness: factors.roughness_factor,
        emission: source.emission(),
        normal_scale,
        occlusion_strength,
        base_color_map,
        metallic_roughness_map,
        normal_map,
        occlusion_map,
        emission_map,
        alpha: match source.alpha_mode {
            gltf::AlphaMode::Opaque => AlphaMode::Opaque,
            gltf::AlphaMode::Mask => AlphaMode::Mask(source.alpha_cutoff.unwrap_or(0.5)),
            gltf::AlphaMode::Blend => AlphaMode::Blend,
        },
        double_sided: source.double_sided,
        shaders: Default::default(),
    })
}

fn sampler(source: &gltf::Sampler) -> Sampler {
    use Filter::{Linear, Nearest};
    let (minify, mipmaps) = match source.min_filter {
        Some(9728) => (Nearest, None),
        Some(9729) => (Linear, None),
        Some(9984) => (Nearest, Some(Nearest)),
        Some(9985) => (Linear, Some(Nearest)),
        Some(9986) => (Nearest, Some(Linear)),
        _ => (Linear, Some(Linear)),
    };
    let magnify = if source.mag_filter == Some(9728) { Nearest } else { Linear };
    let wrap = [source.wrap_s, source.wrap_t].map(|mode| match mode {
        Some(33071) => Wrap::Clamp,
        Some(33648) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    let anisotropic = (magnify, minify, mipmaps) == (Linear, Linear, Some(Linear));
    Sampler { magnify, minify, mipmaps, wrap, anisotropic, compare: None }
}
