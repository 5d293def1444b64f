//! Two-dimensional images on the GPU.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use ash::vk::{self, Format, ImageAspectFlags as Aspect, ImageUsageFlags as Usage};
use glam::UVec2;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::Allocation;
use parking_lot::Mutex;

use super::{Buffer, Device, Garbage, Gpu};
use crate::Result;
use crate::error::{ensure, invalid};
use crate::graph::SyncState;

/// The shape of a [`Texture`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextureDesc {
    /// Shown in errors and debuggers.
    pub name: &'static str,
    /// Width and height.
    pub size: UVec2,
    /// The format, which the device must support for `usage`.
    pub format: Format,
    /// Mip levels.
    pub levels: u32,
    /// How it will be used.
    pub usage: Usage,
}

impl Default for TextureDesc {
    fn default() -> Self {
        let usage = Usage::SAMPLED | Usage::STORAGE | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        Self { name: "texture", size: UVec2::ONE, format: Format::R8G8B8A8_UNORM, levels: 1, usage }
    }
}

/// How the bytes of [`Pixels`] are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum PixelFormat {
    /// RGBA bytes of sRGB colour, which sampling makes linear: base colour and emission.
    #[default]
    Srgb,
    /// RGBA bytes that are sampled as they are: normals, roughness, sprites.
    Unorm,
    /// RGBA half floats.
    Half,
}

/// An image in memory, row by row from the top.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pixels<'a> {
    /// Width and height.
    pub size: UVec2,
    /// The pixels.
    pub bytes: &'a [u8],
    /// What the bytes mean.
    pub format: PixelFormat,
    /// Whether to make mipmaps.
    pub mipmaps: bool,
}

/// An image on the GPU. Clones share it and compare equal, and it is destroyed once the last is
/// dropped and the GPU has finished with it.
#[derive(Clone)]
pub struct Texture(pub(crate) Arc<RawTexture>);

pub(crate) struct RawTexture {
    pub(crate) device: Arc<Device>,
    pub(crate) image: vk::Image,
    pub(crate) desc: TextureDesc,
    pub(crate) state: Mutex<SyncState>,
    /// All levels; of a depth format, the depth alone.
    pub(crate) sampled: vk::ImageView,
    /// One view of each level, for attachments and storage.
    pub(crate) levels: Vec<vk::ImageView>,
    /// Whether it is a material's alpha mask, so that rewriting it outdates cached shadows.
    pub(crate) is_mask: AtomicBool,
    owned: bool,
    memory: Option<Allocation>,
}

impl Texture {
    /// A texture whose contents are undefined until written.
    pub fn new(gpu: &Gpu, desc: &TextureDesc) -> Result<Self> {
        gpu.allocating(|device| Self::allocate(device, desc))
    }

    pub(super) fn allocate(device: &Arc<Device>, desc: &TextureDesc) -> Result<Self> {
        let TextureDesc { name, size, format, levels, usage } = *desc;
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width: size.x, height: size.y, depth: 1 })
            .mip_levels(levels)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        ensure!(!usage.is_empty(), "{name} has no usage");
        // SAFETY: a query on the device's own physical device.
        let supported = unsafe {
            let (instance, physical) = (&device.instance().raw, device.physical);
            let (kind, tiling, flags) = (info.image_type, info.tiling, info.flags);
            instance.get_physical_device_image_format_properties(
                physical, format, kind, tiling, usage, flags,
            )
        };
        let most =
            supported.map_err(|_| invalid!("this GPU cannot use {format:?} for {usage:?}"))?;
        let most = most.max_extent.width.min(most.max_extent.height);
        ensure!(
            size.min_element() > 0 && size.max_element() <= most,
            "{name} is {}×{}; each side must be 1 to {most} pixels",
            size.x,
            size.y
        );
        ensure!((1..=full_mip_count(size)).contains(&levels), "{name} cannot have {levels} levels");

        // SAFETY: the description was checked above, and the memory fits the image's requirements.
        unsafe {
            let image = device.raw().create_image(&info, None)?;
            let mut texture = RawTexture::new(device, image, desc, true);
            let requirements = device.raw().get_image_memory_requirements(image);
            let memory = device.allocate(name, requirements, MemoryLocation::GpuOnly, false)?;
            let memory = texture.memory.insert(memory);
            device.raw().bind_image_memory(image, memory.memory(), memory.offset())?;
            device.name(image, name);
            texture.with_views()
        }
    }

    /// A transparent black RGBA texture that can be drawn into, sampled and read back. What is drawn
    /// is stored sRGB-encoded, as a screen or a PNG wants it.
    pub fn target(gpu: &Gpu, size: UVec2) -> Result<Self> {
        let usage = TextureDesc::default().usage | Usage::COLOR_ATTACHMENT;
        let desc = TextureDesc { name: "the picture", size, usage, ..Default::default() };
        let texture = Self::new(gpu, &desc)?;
        gpu.upload_color(&texture, glam::Vec4::ZERO);
        Ok(texture)
    }

    /// A texture that holds `pixels` from the next pass on.
    pub fn from_pixels(gpu: &Gpu, pixels: &Pixels) -> Result<Self> {
        let format = match pixels.format {
            PixelFormat::Srgb => Format::R8G8B8A8_SRGB,
            PixelFormat::Unorm => Format::R8G8B8A8_UNORM,
            PixelFormat::Half => Format::R16G16B16A16_SFLOAT,
        };
        let levels = if pixels.mipmaps { full_mip_count(pixels.size) } else { 1 };
        let usage = Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let desc = TextureDesc { name: "a texture", size: pixels.size, format, levels, usage };
        let texture = Self::new(gpu, &desc)?;
        texture.write(gpu, UVec2::ZERO, pixels.size, pixels.bytes)?;
        Ok(texture)
    }

    /// Wraps the caller's image, which is never destroyed here. Pass it to
    /// [`Frame::acquire`](crate::Frame::acquire) to say what layout it is in.
    ///
    /// # Safety
    /// `image` must be a single-sample 2D image of this GPU that has memory and matches `desc`. It
    /// must outlive every frame that uses the result.
    pub unsafe fn adopt(gpu: &Gpu, image: vk::Image, desc: &TextureDesc) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { RawTexture::new(gpu.device(), image, desc, false).with_views() }
    }

    /// Replaces a rectangle before the next pass, and makes any mipmaps again.
    pub fn write(&self, gpu: &Gpu, offset: UVec2, size: UVec2, bytes: &[u8]) -> Result<()> {
        self.require(gpu.device(), Usage::TRANSFER_DST)?;
        if self.desc().levels > 1 {
            self.require(gpu.device(), Usage::TRANSFER_SRC)?;
            self.check_blit(self)?;
        }
        ensure!(offset.saturating_add(size).cmple(self.size()).all(), "a write leaves its texture");
        let expected = self.bytes_for(size)?;
        let found = bytes.len() as u64;
        ensure!(
            found == expected,
            "{}×{} pixels take {expected} bytes, not {found}",
            size.x,
            size.y
        );
        if found == 0 { Ok(()) } else { gpu.upload_pixels(self, offset, size, bytes) }
    }

    /// Waits for the GPU, and returns the top level's bytes, row by row.
    pub fn read(&self, gpu: &Gpu) -> Result<Vec<u8>> {
        let (size, location) = (self.bytes_for(self.size())?, MemoryLocation::GpuToCpu);
        let mut buffer = Buffer::allocate(gpu.device(), "a read-back", size, location)?;
        let mut frame = gpu.begin(None, false)?;
        frame.copy_to_host(self, &buffer)?;
        frame.submit_and_wait()?;
        Ok(buffer.mapped()?.to_vec())
    }

    /// Width and height.
    pub fn size(&self) -> UVec2 {
        self.0.desc.size
    }

    /// What it was made with.
    pub fn desc(&self) -> &TextureDesc {
        &self.0.desc
    }

    /// Makes `slot` hold a texture like `desc`, keeping the one it has if that fits.
    pub(crate) fn reuse<'a>(
        slot: &'a mut Option<Self>,
        gpu: &Gpu,
        desc: &TextureDesc,
    ) -> Result<&'a Self> {
        let kept = slot.take().filter(|old| old.desc() == desc);
        Ok(slot.insert(kept.map_or_else(|| Self::new(gpu, desc), Ok)?))
    }

    pub(crate) fn require(&self, device: &Arc<Device>, usage: Usage) -> Result<()> {
        let name = self.desc().name;
        ensure!(Arc::ptr_eq(&self.0.device, device), "{name} belongs to another GPU");
        ensure!(self.desc().usage.contains(usage), "{name} needs the usage {usage:?}");
        Ok(())
    }

    pub(crate) fn aspects(&self) -> Aspect {
        aspects(self.desc().format)
    }

    pub(crate) fn subresources(&self) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default()
            .aspect_mask(self.aspects())
            .level_count(self.desc().levels)
            .layer_count(1)
    }

    /// Checks that it can be scaled onto `to`. Integer formats neither filter nor blend.
    pub(crate) fn check_blit(&self, to: &Self) -> Result<()> {
        use vk::FormatFeatureFlags as Feature;
        let source = Feature::BLIT_SRC | Feature::SAMPLED_IMAGE_FILTER_LINEAR;
        for (texture, needs) in
            [(self, source), (to, Feature::BLIT_DST | Feature::COLOR_ATTACHMENT_BLEND)]
        {
            let format = texture.desc().format;
            let able = self.0.device.format_features(format).contains(needs);
            ensure!(able && texture.aspects() == Aspect::COLOR, "this GPU cannot scale {format:?}");
        }
        Ok(())
    }

    /// The layout in which shaders read it. Storage images stay in one layout throughout.
    pub(crate) fn read_layout(&self) -> vk::ImageLayout {
        match self.aspects() {
            Aspect::COLOR if self.desc().usage.contains(Usage::STORAGE) => vk::ImageLayout::GENERAL,
            _ if self.desc().usage.contains(Usage::DEPTH_STENCIL_ATTACHMENT) => {
                vk::ImageLayout::DEPTH_STENCIL_READ_ONLY_OPTIMAL
            }
            _ => vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL,
        }
    }

    fn bytes_for(&self, size: UVec2) -> Result<u64> {
        let pixel = match self.desc().format {
            Format::R8_UNORM => 1,
            Format::R16_SFLOAT | Format::R16_UNORM => 2,
            Format::R8G8B8A8_UNORM | Format::R8G8B8A8_SRGB => 4,
            Format::B8G8R8A8_UNORM | Format::B8G8R8A8_SRGB | Format::R32_SFLOAT => 4,
            Format::R16G16B16A16_SFLOAT => 8,
            Format::R32G32B32A32_SFLOAT => 16,
            other => return Err(invalid!("{other:?} cannot be copied to or from the CPU")),
        };
        Ok(size.as_u64vec2().element_product() * pixel)
    }
}

fn full_mip_count(size: UVec2) -> u32 {
    size.max_element().max(1).ilog2() + 1
}

fn aspects(format: Format) -> Aspect {
    match format {
        Format::D16_UNORM | Format::X8_D24_UNORM_PACK32 | Format::D32_SFLOAT => Aspect::DEPTH,
        Format::D16_UNORM_S8_UINT | Format::D24_UNORM_S8_UINT | Format::D32_SFLOAT_S8_UINT => {
            Aspect::DEPTH | Aspect::STENCIL
        }
        _ => Aspect::COLOR,
    }
}

impl RawTexture {
    fn new(device: &Arc<Device>, image: vk::Image, desc: &TextureDesc, owned: bool) -> Self {
        let (state, sampled, levels, is_mask) = Default::default();
        let (device, desc) = (device.clone(), *desc);
        Self { device, image, desc, state, sampled, levels, is_mask, owned, memory: None }
    }

    /// # Safety
    /// The image must have memory, and match the description.
    unsafe fn with_views(mut self) -> Result<Texture> {
        let TextureDesc { format, levels, usage, .. } = self.desc;
        let view = |aspect_mask, base_mip_level, level_count| {
            let range = vk::ImageSubresourceRange {
                aspect_mask,
                base_mip_level,
                level_count,
                base_array_layer: 0,
                layer_count: 1,
            };
            let info = vk::ImageViewCreateInfo::default()
                .image(self.image)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(format)
                .subresource_range(range);
            // SAFETY: the range lies within the image.
            unsafe { self.device.raw().create_image_view(&info, None) }
        };
        if usage.contains(Usage::SAMPLED) {
            self.sampled = view(aspects(format) & !Aspect::STENCIL, 0, levels)?;
        }
        if usage
            .intersects(Usage::STORAGE | Usage::COLOR_ATTACHMENT | Usage::DEPTH_STENCIL_ATTACHMENT)
        {
            for level in 0..levels {
                self.levels.push(view(aspects(format), level, 1)?);
            }
        }
        Ok(Texture(Arc::new(self)))
    }
}

impl Drop for RawTexture {
    fn drop(&mut self) {
        let views = self.levels.drain(..).chain([self.sampled]).map(Garbage::View);
        let image = self.owned.then_some(Garbage::Image(self.image));
        self.device.retire(views.chain(image).chain(self.memory.take().map(Garbage::Memory)));
    }
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.desc().fmt(f)
    }
}
