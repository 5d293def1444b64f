//! The expander on a desktop: the part that Linux and Windows share.
#![cfg(any(target_os = "linux", windows))]

mod clipboard;
pub(crate) mod session;
pub(crate) mod stroke;
pub(crate) mod tray;
