//! Turns a scene file into passes on the GPU, and does so again whenever a file that it names is saved.

mod description;
mod exhibit;
mod folder;
mod live;
mod model;
mod parameter;
mod picture;
mod shader;
mod texture;

pub use description::{Description, Label, Viewpoint};
pub use exhibit::{Exhibit, Moment};
pub use folder::Folder;
pub use live::Live;
pub use parameter::{Parameter, Value};
pub use picture::Picture;
