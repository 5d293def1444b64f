//! Presenting to a window.

use std::any::Any;
use std::sync::Arc;

use ash::{khr, vk};
use glam::UVec2;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::{Gpu, GpuDesc, Handles, Instance, Texture, TextureDesc};
use crate::error::{ensure, invalid};
use crate::graph::FRAMES_IN_FLIGHT;
use crate::{Frame, Result};

/// A window's surface and swapchain.
///
/// Draw into a [`Texture::target`], and pass it to [`Window::present`]. The swapchain's images stay
/// private: they are acquired as late as possible, and need not support storage.
pub struct Window {
    gpu: Gpu,
    surfaces: khr::surface::Instance,
    swapchains: khr::swapchain::Device,
    surface: vk::SurfaceKHR,
    swapchain: vk::SwapchainKHR,
    /// Each image, and the semaphore that its presentation waits for.
    images: Vec<(Texture, vk::Semaphore)>,
    acquired: [vk::Semaphore; FRAMES_IN_FLIGHT],
    /// The picture size and vsync that the swapchain was made for; `None` if it is out of date.
    made_for: Option<(UVec2, bool)>,
    /// Whether presenting waits for the display. On by default.
    pub vsync: bool,
    _window: Arc<dyn Any + Send + Sync>,
}

impl Window {
    /// Opens a GPU that can present to `window`. On Windows, call this on the window's thread; the
    /// result may then move to another.
    pub fn new<W>(window: Arc<W>, desc: &GpuDesc) -> Result<Self>
    where
        W: HasDisplayHandle + HasWindowHandle + Send + Sync + 'static,
    {
        let unavailable = |cause| invalid!("the window has no handle: {cause}");
        let display = window.display_handle().map_err(unavailable)?.as_raw();
        let handle = window.window_handle().map_err(unavailable)?.as_raw();
        let extensions = ash_window::enumerate_required_extensions(display)?;
        let instance = Instance::new(desc.validate, extensions)?;
        let entry = instance.entry.as_ref().ok_or_else(|| invalid!("the instance is adopted"))?;
        let surfaces = khr::surface::Instance::new(entry, &instance.raw);

        // SAFETY: the handles stay valid because the result holds `window`. The surface is destroyed
        // before the instance on both paths.
        let (surface, device, choice) = unsafe {
            let surface = ash_window::create_surface(entry, &instance.raw, display, handle, None)?;
            let presents = |physical, family| {
                surfaces.get_physical_device_surface_support(physical, family, surface) == Ok(true)
            };
            Gpu::choose(&instance, desc, Some(&presents))
                .and_then(|choice| Ok((surface, choice.create_device(&instance)?, choice)))
                .inspect_err(|_| surfaces.destroy_surface(surface, None))?
        };
        let swapchains = khr::swapchain::Device::new(&instance.raw, &device);
        let mut this = Self {
            gpu: Gpu::open(Handles { device, instance }, &choice, desc)?,
            surfaces,
            swapchains,
            surface,
            swapchain: vk::SwapchainKHR::null(),
            images: Vec::new(),
            acquired: Default::default(),
            made_for: None,
            vsync: true,
            _window: window,
        };
        for slot in 0..FRAMES_IN_FLIGHT {
            this.acquired[slot] = this.new_semaphore()?;
        }
        Ok(this)
    }

    /// The GPU that presents to this window.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Submits the frame and shows `picture`, which should have the window's size; a new size remakes
    /// the swapchain. Returns false if nothing could be shown, as when the window is minimised.
    pub fn present(&mut self, mut frame: Frame, picture: &Texture) -> Result<bool> {
        const SECOND: u64 = 1_000_000_000;
        ensure!(frame.submits_to(&self.gpu), "a window presents frames from its own Gpu::frame");
        picture.require(self.gpu.device(), vk::ImageUsageFlags::TRANSFER_SRC)?;
        if self.made_for != Some((picture.size(), self.vsync)) {
            frame.wait_for_earlier_frames()?;
            self.remake(picture.size())?;
        }
        if self.made_for.is_none() {
            return frame.submit().map(|()| false);
        }
        let acquired = self.acquired[frame.slot()];
        // SAFETY: the frame that last waited on this slot's semaphore has finished.
        let next = unsafe {
            self.swapchains.acquire_next_image(self.swapchain, SECOND, acquired, vk::Fence::null())
        };
        let index = match next {
            Ok((index, _)) => index,
            Err(
                vk::Result::TIMEOUT | vk::Result::NOT_READY | vk::Result::ERROR_OUT_OF_DATE_KHR,
            ) => {
                self.made_for = None;
                return frame.submit().map(|()| false);
            }
            Err(error) => return Err(error.into()),
        };

        let (image, drawn) = &self.images[index as usize];
        // SAFETY: the submission waits for `acquired`, after which the image is ours to overwrite.
        unsafe { frame.acquire(image, vk::ImageLayout::UNDEFINED) };
        frame.blit("present", picture, image)?;
        // SAFETY: this is a swapchain image.
        unsafe { frame.release(image, vk::ImageLayout::PRESENT_SRC_KHR) };
        let queue = frame.submit_between(Some((acquired, *drawn)))?;

        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(std::slice::from_ref(drawn))
            .swapchains(std::slice::from_ref(&self.swapchain))
            .image_indices(std::slice::from_ref(&index));
        // SAFETY: the frame still holds the queue, and its submission signals `drawn`.
        match unsafe { self.swapchains.queue_present(queue, &info) } {
            Ok(false) => {}
            Ok(true) | Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.made_for = None,
            Err(error) => return Err(error.into()),
        }
        Ok(true)
    }

    /// The queue must be idle.
    fn remake(&mut self, wanted: UVec2) -> Result<()> {
        use vk::{CompositeAlphaFlagsKHR as Alpha, Format, PresentModeKHR as Mode};
        self.destroy_swapchain();
        let (physical, surface) = (self.gpu.device().physical, self.surface);
        // SAFETY: the device was chosen for this surface.
        let (limits, formats, modes) = unsafe {
            (
                self.surfaces.get_physical_device_surface_capabilities(physical, surface)?,
                self.surfaces.get_physical_device_surface_formats(physical, surface)?,
                self.surfaces.get_physical_device_surface_present_modes(physical, surface)?,
            )
        };
        let vector = |extent: vk::Extent2D| UVec2::new(extent.width, extent.height);
        let size = wanted.max(vector(limits.min_image_extent)).min(vector(limits.max_image_extent));
        if size.min_element() == 0 {
            return Ok(());
        }
        // Pictures are already sRGB-encoded, so the copy must not encode them again.
        let format = [Format::B8G8R8A8_UNORM, Format::R8G8B8A8_UNORM]
            .into_iter()
            .find(|&format| formats.iter().any(|offered| offered.format == format))
            .ok_or_else(|| invalid!("the window offers no 8-bit UNORM format"))?;
        let unsynced = [Mode::MAILBOX, Mode::IMMEDIATE].into_iter().find(|m| modes.contains(m));
        let alpha = [Alpha::OPAQUE, Alpha::INHERIT, Alpha::PRE_MULTIPLIED]
            .into_iter()
            .find(|&alpha| limits.supported_composite_alpha.contains(alpha));
        let most_images =
            if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };
        let usage = vk::ImageUsageFlags::TRANSFER_DST;
        ensure!(limits.supported_usage_flags.contains(usage), "the window cannot be copied to");
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface)
            .min_image_count(limits.min_image_count.max(3).min(most_images))
            .image_format(format)
            .image_extent(vk::Extent2D { width: size.x, height: size.y })
            .image_array_layers(1)
            .image_usage(usage)
            .pre_transform(limits.current_transform)
            .composite_alpha(alpha.unwrap_or(Alpha::POST_MULTIPLIED))
            .present_mode(unsynced.filter(|_| !self.vsync).unwrap_or(Mode::FIFO))
            .clipped(true);
        let desc = TextureDesc { name: "swapchain", size, format, levels: 1, usage };
        // SAFETY: every choice above is among those offered, and the textures die with the swapchain.
        unsafe {
            self.swapchain = self.swapchains.create_swapchain(&info, None)?;
            for image in self.swapchains.get_swapchain_images(self.swapchain)? {
                self.images.push((Texture::adopt(&self.gpu, image, &desc)?, self.new_semaphore()?));
            }
        }
        self.made_for = Some((wanted, self.vsync));
        Ok(())
    }

    fn new_semaphore(&self) -> Result<vk::Semaphore> {
        // SAFETY: the default description is valid.
        Ok(unsafe { self.gpu.device().raw().create_semaphore(&Default::default(), None) }?)
    }

    /// The queue must be idle.
    fn destroy_swapchain(&mut self) {
        self.made_for = None;
        // SAFETY: nothing is in flight, and destroying a null handle is allowed.
        unsafe {
            self.swapchains.destroy_swapchain(std::mem::take(&mut self.swapchain), None);
            for (_, semaphore) in self.images.drain(..) {
                self.gpu.device().raw().destroy_semaphore(semaphore, None);
            }
        }
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        if self.gpu.wait_idle().is_err() {
            // The swapchain may be in use, so it is leaked, with all that it stands on.
            return std::mem::forget((self.gpu.clone(), self._window.clone()));
        }
        self.destroy_swapchain();
        // SAFETY: nothing is in flight, and the swapchain is gone.
        unsafe {
            for semaphore in self.acquired {
                self.gpu.device().raw().destroy_semaphore(semaphore, None);
            }
            self.surfaces.destroy_surface(self.surface, None);
        }
    }
}
