//! The Vulkan instance, and the validation layer's messages.

use std::ffi::{CStr, c_char, c_void};
use std::sync::Arc;

use ash::{ext, khr, vk};
use parking_lot::Mutex;

use super::Requirements;
use crate::{Error, Result};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
const MAX_MESSAGES: usize = 100;

/// The first hundred warnings and errors of the validation layer. It outlives its [`Gpu`], so that
/// what is reported during destruction can be read too.
///
/// [`Gpu`]: crate::Gpu
#[derive(Clone, Debug, Default)]
pub struct ValidationLog(Arc<Mutex<Vec<String>>>);

impl ValidationLog {
    /// The messages so far.
    pub fn messages(&self) -> Vec<String> {
        self.0.lock().clone()
    }
}

pub(crate) struct Instance {
    pub(crate) raw: ash::Instance,
    pub(crate) has_debug_utils: bool,
    pub(crate) log: ValidationLog,
    messenger: vk::DebugUtilsMessengerEXT,
    /// `None` if the instance is the caller's. It keeps the loader's library mapped.
    pub(crate) entry: Option<ash::Entry>,
}

impl Instance {
    pub(super) fn adopt(raw: ash::Instance, has_debug_utils: bool) -> Self {
        let (log, messenger) = Default::default();
        Self { raw, has_debug_utils, log, messenger, entry: None }
    }

    pub(super) fn new(validate: bool, surface_extensions: &[*const c_char]) -> Result<Self> {
        // SAFETY: the system's Vulkan loader is trusted, and `entry` outlives all that it makes.
        let entry = unsafe { ash::Entry::load() }.map_err(|e| Error::NoDriver(e.to_string()))?;
        // SAFETY: a query with no preconditions.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }?;
        let offers = |name| offered.iter().any(|e| e.extension_name_as_c_str() == Ok(name));

        let mut extensions = surface_extensions.to_vec();
        let mut flags = vk::InstanceCreateFlags::empty();
        if offers(khr::portability_enumeration::NAME) {
            extensions.push(khr::portability_enumeration::NAME.as_ptr());
            flags |= vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }
        let has_debug_utils = validate || offers(ext::debug_utils::NAME);
        extensions.extend(has_debug_utils.then_some(ext::debug_utils::NAME.as_ptr()));
        extensions.extend(validate.then_some(ext::validation_features::NAME.as_ptr()));

        let application = vk::ApplicationInfo::default()
            .engine_name(c"jogak")
            .api_version(Requirements::API_VERSION);
        let mut info = vk::InstanceCreateInfo::default()
            .flags(flags)
            .application_info(&application)
            .enabled_extension_names(&extensions);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        if validate {
            info = info.enabled_layer_names(&layers).push_next(&mut checks);
        }
        // SAFETY: `info` points only to live locals and static strings.
        let raw = unsafe { entry.create_instance(&info, None) }.map_err(|error| match error {
            vk::Result::ERROR_LAYER_NOT_PRESENT => Error::NoValidationLayer,
            other => Error::NoDriver(format!("{other:?}")),
        })?;

        let debug = ext::debug_utils::Instance::new(&entry, &raw);
        let mut instance = Self::adopt(raw, has_debug_utils);
        instance.entry = Some(entry);
        if validate {
            use vk::{
                DebugUtilsMessageSeverityFlagsEXT as Level, DebugUtilsMessageTypeFlagsEXT as Kind,
            };
            let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(Level::WARNING | Level::ERROR)
                .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
                .pfn_user_callback(Some(record_message))
                .user_data(Arc::as_ptr(&instance.log.0).cast_mut().cast());
            // SAFETY: the log outlives the messenger, which `drop` destroys first.
            instance.messenger = unsafe { debug.create_debug_utils_messenger(&info, None) }?;
        }
        Ok(instance)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let Some(entry) = &self.entry else { return };
        // SAFETY: the device and any surface, which own this instance, are already destroyed.
        unsafe {
            if self.messenger != vk::DebugUtilsMessengerEXT::null() {
                let debug = ext::debug_utils::Instance::new(entry, &self.raw);
                debug.destroy_debug_utils_messenger(self.messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

unsafe extern "system" fn record_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    log: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and `log` is the pointer registered in `Instance::new`.
    let (text, log) = unsafe { ((*data).message_as_c_str(), &*log.cast::<Mutex<Vec<String>>>()) };
    let mut log = log.lock();
    if log.len() < MAX_MESSAGES {
        log.push(text.unwrap_or_default().to_string_lossy().into_owned());
    }
    vk::FALSE
}
