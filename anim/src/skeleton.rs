use std::ops::Range;
use std::sync::Arc;

use crate::error::{self, Error, Result};
use crate::fingerprint::Fingerprint;
use crate::pose::{Layout, Pose};
use crate::transform::Transform;

/// One joint of a [`Skeleton`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Joint {
    /// May be empty, and need not be unique.
    pub name: String,
    /// An index into the same list, before or after this joint.
    pub parent: Option<usize>,
    /// Where the joint is when no clip moves it.
    pub rest: Transform,
    /// The rest weight of each morph target of the mesh at this joint.
    pub morph_weights: Vec<f32>,
}

/// A hierarchy of joints, in the order its maker gave them. Clones share their data.
///
/// Clips, poses and masks fit every skeleton made from the same joints, and no other.
#[derive(Clone, Debug)]
pub struct Skeleton(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    joints: Vec<Joint>,
    links: Vec<Link>,
    /// Where each joint's morph weights start, and where the last joint's end.
    morph_starts: Vec<usize>,
    rest: Pose,
}

/// A joint that has a parent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub(crate) joint: u16,
    pub(crate) parent: u16,
}

impl Skeleton {
    /// The most joints in a skeleton.
    pub const MAX_JOINTS: usize = 1 << 16;
    /// The most morph weights in a skeleton, over all of its joints.
    pub const MAX_MORPH_WEIGHTS: usize = 1 << 20;

    /// Checks that the joints form one or more trees and that their numbers are finite.
    pub fn new(joints: impl Into<Vec<Joint>>) -> Result<Self> {
        let mut joints = joints.into();
        error::count("joints", 0, Self::MAX_JOINTS, joints.len())?;
        let links = breadth_first(&joints)?;
        let mut fingerprint = Fingerprint::new();
        let mut morph_starts = vec![0];
        let mut morph_weights = Vec::new();
        for joint in &mut joints {
            joint.rest = joint.rest.checked()?;
            error::finite("a morph weight", &joint.morph_weights)?;
            morph_weights.extend_from_slice(&joint.morph_weights);
            morph_starts.push(morph_weights.len());

            fingerprint.add(&joint.name);
            fingerprint.add(joint.parent.map_or(u32::MAX, |parent| parent as u32).to_le_bytes());
            let Transform { translation, rotation, scale } = joint.rest;
            let numbers =
                [&translation.to_array()[..], &rotation.to_array(), &scale.to_array()].concat();
            for number in numbers.iter().chain(&joint.morph_weights) {
                fingerprint.add(number.to_le_bytes());
            }
        }
        error::count("morph weights", 0, Self::MAX_MORPH_WEIGHTS, morph_weights.len())?;

        let mut rest = Pose::identity(Layout {
            skeleton: fingerprint.0,
            joints: joints.len(),
            morph_weights: morph_weights.len(),
        });
        for (index, joint) in joints.iter().enumerate() {
            rest.set_transform(index, joint.rest)?;
        }
        rest.morph_weights_mut().copy_from_slice(&morph_weights);
        Ok(Self(Arc::new(Shared { joints, links, morph_starts, rest })))
    }

    /// A skeleton of unnamed joints without morph targets.
    pub fn from_parents(parents: &[Option<usize>], rest: &[Transform]) -> Result<Self> {
        error::length("rest transforms", parents.len(), rest.len())?;
        let joint = |(&parent, &rest)| Joint { parent, rest, ..Joint::default() };
        Self::new(parents.iter().zip(rest).map(joint).collect::<Vec<_>>())
    }

    /// The joints, in the order they were given.
    pub fn joints(&self) -> &[Joint] {
        &self.0.joints
    }

    /// The first joint of this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.joints().iter().position(|joint| joint.name == name)
    }

    /// The joint's parent, that joint's parent, and so on up to a root.
    pub fn ancestors(&self, joint: usize) -> impl Iterator<Item = usize> {
        let parent = |joint: &usize| self.joints().get(*joint)?.parent;
        std::iter::successors(parent(&joint), parent)
    }

    /// Every joint at rest. Clone it to get a pose to sample into.
    pub fn rest_pose(&self) -> &Pose {
        &self.0.rest
    }

    /// Where a joint's weights are in [`Pose::morph_weights`]; empty if it has none.
    pub fn morph_range(&self, joint: usize) -> Range<usize> {
        match self.0.morph_starts.get(joint..) {
            Some(&[start, end, ..]) => start..end,
            _ => 0..0,
        }
    }

    /// Every joint that has a parent, level by level. Neighbours in this order rarely depend on
    /// each other, so the processor overlaps their matrix products.
    pub(crate) fn links(&self) -> &[Link] {
        &self.0.links
    }

    pub(crate) fn layout(&self) -> Layout {
        self.0.rest.layout
    }
}

fn breadth_first(joints: &[Joint]) -> Result<Vec<Link>> {
    let mut children = vec![Vec::new(); joints.len()];
    let mut order = Vec::with_capacity(joints.len());
    for (index, joint) in joints.iter().enumerate() {
        if let Some(parent) = joint.parent {
            error::index("parent joint", parent, joints.len())?;
            children[parent].push(index);
        } else {
            order.push(index);
        }
    }
    let mut links = Vec::new();
    let mut next = 0;
    while let Some(&parent) = order.get(next) {
        for joint in std::mem::take(&mut children[parent]) {
            links.push(Link { joint: joint as u16, parent: parent as u16 });
            order.push(joint);
        }
        next += 1;
    }
    // A joint that no root reaches hangs from a cycle, and climbing far enough ends on it.
    if let Some(stray) = children.iter().position(|children| !children.is_empty()) {
        let joint = (0..joints.len()).fold(stray, |joint, _| joints[joint].parent.unwrap_or(joint));
        return Err(Error::CyclicSkeleton { joint });
    }
    Ok(links)
}
