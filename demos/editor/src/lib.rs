//! A level editor in two halves, neither of which needs a GPU. A [`Session`] owns the world, on the
//! game thread. An [`Interface`] draws its [`Snapshot`]s and sends it [`Request`]s, on any other.
#![forbid(unsafe_code)]

mod autosave;
mod history;
mod library;
mod messages;
mod project;
mod session;
mod sharing;
mod ui;
mod worlds;

pub use history::Action;
pub use library::Library;
pub use messages::{Line, Next, Request, Snapshot};
pub use project::Project;
pub use session::{Session, Sight};
pub use sharing::PROTOCOL;
pub use ui::{Interface, Lens};
