#![doc = include_str!("../README.md")]
#![deny(unsafe_code)]

mod bounds;
mod bvh;
mod error;
mod handle;
mod occlusion;
#[cfg(feature = "rayon")]
mod parallel;
mod scene;
mod shapes;
mod simd;
mod store;
#[cfg(feature = "rkyv")]
mod stored;
#[cfg(test)]
mod tests;
mod tree;
mod view;

pub use bounds::{Aabb, Bounds, Rect};
pub use error::Error;
pub use glam;
pub use handle::{Handle, Layers};
pub use occlusion::{DepthOrder, Occluder, OccluderMesh, OcclusionBuffer, Sides};
pub use scene::{Mobility, ObjectDesc, OccluderHandle, SceneIndex};
pub use shapes::{Circle, Cone, Frustum, Obb, OrientedRect, Ray, Ray2, Sector, Shape, Sphere};
#[cfg(feature = "rkyv")]
pub use stored::{ArchivedStoredTree, StoredOctree, StoredQuadtree, StoredTree};
pub use tree::{Octree, Quadtree, Tree};
pub use view::{Hit, View};

/// The most objects that a tree or a scene holds: about 67 million.
pub const MAX_OBJECTS: usize = 1 << bvh::INDEX_BITS;
