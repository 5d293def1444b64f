//! A level editor in two halves, neither of which needs a GPU. A [`Session`] owns the world, on the
//! game thread. An [`Interface`] draws its [`Snapshot`]s and sends it [`Request`]s, on any other.
#![forbid(unsafe_code)]

#[cfg(feature = "window")]
mod app;
mod autosave;
mod history;
mod journal;
mod library;
mod messages;
#[cfg(feature = "window")]
mod program;
mod project;
mod session;
mod sharing;
mod ui;
mod worlds;

pub use history::Action;
pub use jogak_hotreload::cargo;
pub use library::{Library, Workspace};
pub use messages::{Line, Next, Request, Snapshot};
#[cfg(feature = "window")]
pub use program::run;
pub use project::Project;
pub use session::{Session, Sight};
pub use sharing::PROTOCOL;
pub use ui::{Interface, Lens};
