//! The regions of triggers and collectors, and finding what is in them.

use glam::{Affine3A, Vec3};
use jogak_reflect::prelude::*;
use jogak_spatial::{Aabb, Octree};

/// With fewer points or fewer volumes than this, testing every pair is quicker than building a tree.
const WORTH_A_TREE: usize = 32;

/// A region around an actor, which turns and scales with it.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub enum Volume {
    /// A box.
    Box {
        /// Its sides.
        #[reflect(range = 0.0.., default = Vec3::splat(2.0))]
        size: Vec3,
    },
    /// A sphere.
    Sphere {
        /// Its radius.
        #[reflect(range = 0.0.., default = 1.0)]
        radius: f32,
    },
}

impl Default for Volume {
    fn default() -> Self {
        Self::Box { size: Vec3::splat(2.0) }
    }
}

impl Volume {
    /// The test of whether a point of the world is within it, for an actor placed so.
    pub fn placed(self, placement: Affine3A) -> impl Fn(Vec3) -> bool {
        let local_from_world = placement.inverse();
        move |point| {
            let local = local_from_world.transform_point3(point);
            match self {
                Self::Box { size } => local.abs().cmple(size / 2.0).all(),
                Self::Sphere { radius } => local.length() <= radius,
            }
        }
    }

    /// The box around it, in its actor's space.
    pub fn bounds(self) -> Aabb {
        match self {
            Self::Box { size } => Aabb::from_center(Vec3::ZERO, size / 2.0),
            Self::Sphere { radius } => Aabb::from_center(Vec3::ZERO, Vec3::splat(radius)),
        }
    }
}

/// Things at places in the world.
pub(crate) enum Points<T> {
    List(Vec<(Vec3, T)>),
    Tree(Box<Octree<(Vec3, T)>>),
}

impl<T: Copy> Points<T> {
    /// For about so many calls of [`Points::within`].
    pub(crate) fn new(points: Vec<(Vec3, T)>, volumes: usize) -> Self {
        if points.len().min(volumes) < WORTH_A_TREE {
            return Self::List(points);
        }
        let finite = points.iter().filter(|(at, _)| at.is_finite());
        let tree = Octree::build(finite.map(|&(at, thing)| (Aabb::new(at, at), (at, thing))));
        tree.map(Box::new).map_or(Self::List(points), Self::Tree)
    }

    pub(crate) fn is_empty(&self) -> bool {
        matches!(self, Self::List(points) if points.is_empty())
    }

    /// Visits those in a volume, in no particular order.
    pub(crate) fn within(&self, volume: Volume, placement: Affine3A, mut visit: impl FnMut(T)) {
        let holds = volume.placed(placement);
        let mut test = |&(at, thing): &(Vec3, T)| {
            if holds(at) {
                visit(thing);
            }
        };
        match self {
            Self::List(points) => points.iter().for_each(test),
            // The margin covers rounding, as the exact test works in the volume's space.
            Self::Tree(tree) => {
                let around = volume.bounds().transformed(&placement).expanded(0.1);
                if around.min.is_finite() && around.max.is_finite() {
                    tree.query(&around, |_, it| test(it));
                } else {
                    tree.iter().for_each(|(_, it)| test(it));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_volume_finds_the_same_points_in_a_tree() {
        let points = Points::new(
            (0..100).map(|at| (Vec3::new(9.0, 0.3, -7.0) * at as f32, at)).collect(),
            100,
        );
        assert!(matches!(points, Points::Tree(_)));
        let (plane, mut found) = (Volume::Box { size: Vec3::INFINITY.with_y(2.0) }, Vec::new());
        points.within(plane, Affine3A::IDENTITY, |at| found.push(at));
        found.sort();
        assert_eq!(found, [0, 1, 2, 3]);
    }
}
