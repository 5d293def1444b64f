//! What the renderer needs of a device, and the choice of one.

use std::ffi::CStr;

use ash::{khr, vk};

use super::instance::Instance;
use crate::{Error, Result};

/// What a device must have enabled before it is handed to [`Gpu::adopt`](crate::Gpu::adopt).
#[derive(Debug)]
pub struct Requirements;

impl Requirements {
    /// The least API version of the instance and the device.
    pub const API_VERSION: u32 = vk::API_VERSION_1_3;
    /// Device extensions.
    pub const EXTENSIONS: [&CStr; 1] = [khr::push_descriptor::NAME];
    /// What the queue must be able to do.
    pub const QUEUE: vk::QueueFlags = vk::QueueFlags::from_raw(
        vk::QueueFlags::GRAPHICS.as_raw() | vk::QueueFlags::COMPUTE.as_raw(),
    );

    /// Adds the Vulkan 1.0 features. `sampler_anisotropy` and `tessellation_shader` are used if
    /// enabled, but are not required.
    pub fn features(yours: vk::PhysicalDeviceFeatures) -> vk::PhysicalDeviceFeatures {
        yours.depth_clamp(true).shader_storage_image_write_without_format(true)
    }

    /// Adds the Vulkan 1.3 features, which every 1.3 device offers.
    pub fn features_13(
        yours: vk::PhysicalDeviceVulkan13Features<'_>,
    ) -> vk::PhysicalDeviceVulkan13Features<'_> {
        yours.dynamic_rendering(true).synchronization2(true)
    }

    pub(super) fn missing_feature(features: &vk::PhysicalDeviceFeatures) -> Option<&'static str> {
        let writes = features.shader_storage_image_write_without_format;
        [(features.depth_clamp, "depthClamp"), (writes, "shaderStorageImageWriteWithoutFormat")]
            .into_iter()
            .find_map(|(present, name)| (present == vk::FALSE).then_some(name))
    }
}

/// A physical device that meets the requirements.
pub(super) struct Choice {
    pub(super) physical: vk::PhysicalDevice,
    pub(super) family: u32,
    pub(super) features: vk::PhysicalDeviceFeatures,
    extensions: Vec<&'static CStr>,
}

/// Whether a queue family of a device can present to the window.
pub(super) type Presents<'a> = &'a dyn Fn(vk::PhysicalDevice, u32) -> bool;

impl Choice {
    /// The most powerful kind of device among those whose index is `wanted` or whose name holds it.
    pub(super) fn best(
        instance: &Instance,
        wanted: Option<&str>,
        presents: Option<Presents>,
    ) -> Result<Self> {
        use vk::PhysicalDeviceType as Kind;
        const PREFERENCE: [Kind; 3] = [Kind::DISCRETE_GPU, Kind::INTEGRATED_GPU, Kind::VIRTUAL_GPU];
        // SAFETY: the instance is live.
        let devices = unsafe { instance.raw.enumerate_physical_devices() }.unwrap_or_default();
        if devices.is_empty() {
            return Err(Error::NoDriver("the loader lists no device".into()));
        }
        let (mut suitable, mut refusals) = (Vec::new(), Vec::new());
        for (index, physical) in devices.into_iter().enumerate() {
            // SAFETY: `physical` came from this instance.
            let properties = unsafe { instance.raw.get_physical_device_properties(physical) };
            let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy();
            let matches = |wanted: &str| {
                wanted.parse() == Ok(index)
                    || wanted.len() > 1 && name.to_lowercase().contains(&wanted.to_lowercase())
            };
            let verdict = match wanted {
                Some(wanted) if !matches(wanted) => Err(format!("does not match {wanted:?}")),
                _ if properties.api_version < Requirements::API_VERSION => {
                    Err("lacks Vulkan 1.3".into())
                }
                _ => Self::examine(instance, physical, presents),
            };
            let rank =
                PREFERENCE.iter().take_while(|&&kind| kind != properties.device_type).count();
            match verdict {
                Ok(choice) => suitable.push((rank, choice)),
                Err(reason) => refusals.push(format!("{index} ({name}) {reason}")),
            }
        }
        let best = suitable.into_iter().min_by_key(|(rank, _)| *rank);
        best.map(|(_, choice)| choice).ok_or_else(|| Error::NoGpu(refusals.join("; ")))
    }

    fn examine(
        instance: &Instance,
        physical: vk::PhysicalDevice,
        presents: Option<Presents>,
    ) -> std::result::Result<Self, String> {
        // SAFETY: `physical` came from this instance.
        let (available, families, offered) = unsafe {
            (
                instance.raw.get_physical_device_features(physical),
                instance.raw.get_physical_device_queue_family_properties(physical),
                instance.raw.enumerate_device_extension_properties(physical).unwrap_or_default(),
            )
        };
        if let Some(feature) = Requirements::missing_feature(&available) {
            return Err(format!("lacks {feature}"));
        }
        let offers = |name| offered.iter().any(|e| e.extension_name_as_c_str() == Ok(name));
        let mut extensions = Requirements::EXTENSIONS.to_vec();
        extensions.extend(presents.map(|_| khr::swapchain::NAME));
        if let Some(name) = extensions.iter().find(|&&name| !offers(name)) {
            return Err(format!("lacks {}", name.to_string_lossy()));
        }
        extensions.extend(Some(khr::portability_subset::NAME).filter(|&name| offers(name)));

        let family = (0..families.len() as u32).find(|&index| {
            families[index as usize].queue_flags.contains(Requirements::QUEUE)
                && presents.is_none_or(|presents| presents(physical, index))
        });
        let features = Requirements::features(vk::PhysicalDeviceFeatures {
            sampler_anisotropy: available.sampler_anisotropy,
            tessellation_shader: available.tessellation_shader,
            ..Default::default()
        });
        let family = family.ok_or("has no queue that can draw, compute and present")?;
        Ok(Self { physical, family, features, extensions })
    }

    pub(super) fn create_device(&self, instance: &Instance) -> Result<ash::Device> {
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(self.family)
            .queue_priorities(&[1.0])];
        let extensions: Vec<_> = self.extensions.iter().map(|name| name.as_ptr()).collect();
        let mut features_13 = Requirements::features_13(Default::default());
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&self.features)
            .push_next(&mut features_13);
        // SAFETY: `examine` found the family, the extensions and the features on this device.
        Ok(unsafe { instance.raw.create_device(self.physical, &info, None) }?)
    }
}
