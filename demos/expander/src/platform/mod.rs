//! What differs between systems. Each module here gives the same names.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(unix)]
mod unix;
#[cfg(not(any(target_os = "linux", windows)))]
mod unsupported;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
pub(crate) use self::linux::*;
#[cfg(not(any(target_os = "linux", windows)))]
pub(crate) use self::unsupported::*;
#[cfg(windows)]
pub(crate) use self::windows::*;
#[cfg(any(target_os = "linux", windows))]
pub(crate) use crate::desktop::session::run;
