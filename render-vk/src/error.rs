//! The crate's one error type.

use ash::vk;

/// What went wrong. After any of these but a lost device, the GPU and the scene stay usable.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The Vulkan loader or a driver is missing.
    #[error("no Vulkan driver was found ({0}); install your GPU's driver, or Mesa's lavapipe")]
    NoDriver(String),
    /// No device has what the renderer needs. The text lists each one and what it lacks.
    #[error("no suitable GPU: {0}")]
    NoGpu(String),
    /// Validation was asked for, but its layer is not installed.
    #[error("validation needs the layer VK_LAYER_KHRONOS_validation, which is not installed")]
    NoValidationLayer,
    /// The device's memory, or the budget, is used up.
    #[error("out of GPU memory: {what} needs {bytes} bytes")]
    OutOfMemory {
        /// The name of the buffer or texture.
        what: String,
        /// Its size.
        bytes: u64,
    },
    /// An argument breaks a documented rule or passes a limit.
    #[error("{0}")]
    Invalid(String),
    /// A handle names something that was removed, or that belongs to another scene.
    #[error("the handle names something that is not in this scene")]
    StaleHandle,
    /// A glTF file could not be read.
    #[cfg(feature = "gltf")]
    #[error(transparent)]
    Gltf(#[from] jogak_import::gltf::Error),
    /// The driver reported a failure.
    #[error("Vulkan failed with {0:?}")]
    Vulkan(vk::Result),
}

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        Self::Vulkan(result)
    }
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

macro_rules! invalid {
    ($($message:tt)*) => { $crate::Error::Invalid(format!($($message)*)) };
}

/// Returns [`Error::Invalid`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        match $condition {
            true => {}
            false => return Err($crate::error::invalid!($($message)*)),
        }
    };
}

pub(crate) use {ensure, invalid};
