//! Edits in the manner of an R-tree. Each leaves the hierarchy balanced and ready for queries.

use fearless_simd::{f32x16, prelude::*};

use super::{Bvh, Child, Entry, LEAF, NONE, Node, WIDTH, node_and_lane};
use crate::bounds::Extent;
use crate::shapes::Region;
use crate::simd::{Real, dispatch};

impl<const D: usize> Bvh<D> {
    /// Adds an object with the next number.
    pub(crate) fn push(&mut self, bounds: Extent<D>, layers: u32) {
        let entry = Entry { bounds, layers, child: Child::new(0, self.places.len()) };
        self.places.push(NONE);
        self.has_hidden |= layers == 0;
        self.insert(&entry);
    }

    /// Removes an object, and gives its number to the last one.
    pub(crate) fn swap_remove(&mut self, object: usize) {
        self.detach(object);
        self.places.swap_remove(object);
        if let Some(&moved) = self.places.get(object) {
            let (node, lane) = node_and_lane(moved);
            self.node_mut(node).children[lane] = object as u32;
        }
    }

    #[inline]
    pub(crate) fn set_bounds(&mut self, object: usize, bounds: Extent<D>) {
        let (leaf, lane) = node_and_lane(self.places[object]);
        let link = &self.links[leaf];
        if link.bounds.contains(&bounds) || link.parent == NONE {
            self.node_mut(leaf).set_bounds(lane, &bounds);
        } else if link.bounds.touches(&bounds) && !self.is_worn() {
            // Stretching the leaf is quicker than finding another, and the next rebuild repairs it.
            self.wear += 1;
            self.node_mut(leaf).set_bounds(lane, &bounds);
            self.refit(leaf);
        } else {
            let layers = self.nodes()[leaf].layers[lane];
            self.detach(object);
            self.insert(&Entry { bounds, layers, child: Child::new(0, object) });
        }
    }

    pub(crate) fn set_layers(&mut self, object: usize, layers: u32) {
        let (leaf, lane) = node_and_lane(self.places[object]);
        self.node_mut(leaf).layers[lane] = layers;
        self.has_hidden |= layers == 0;
        self.refit(leaf);
    }

    fn insert(&mut self, entry: &Entry<D>) {
        self.wear += 1;
        if self.links.is_empty() {
            self.root = Child::new(LEAF, self.add_node(LEAF));
        }
        let mut node = self.root;
        dispatch!(simd => while node.height() > LEAF {
            let parent = &self.nodes()[node.index()];
            node = Child(parent.children[closest_lane(simd, parent, &entry.bounds)]);
        });
        self.add_to(node.index(), entry);
    }

    /// Puts `entry` in a node, and splits it and its ancestors as far as they are full.
    fn add_to(&mut self, node: usize, entry: &Entry<D>) {
        if let Some(lane) = self.nodes()[node].children.iter().position(|&child| child == NONE) {
            self.attach(node, lane, entry);
            return self.refit(node);
        }
        let mut entries = [*entry; WIDTH + 1];
        for (lane, entry) in self.nodes()[node].entries() {
            entries[lane] = entry;
        }
        let cut = partition(&mut entries);
        let height = entry.child.height() + 1;
        let sibling = self.add_node(height);
        *self.node_mut(node) = Node::EMPTY;
        for (half, entries) in [(node, &entries[..cut]), (sibling, &entries[cut..])] {
            for (lane, entry) in entries.iter().enumerate() {
                self.attach(half, lane, entry);
            }
        }
        let (parent, lane) = match self.links[node].parent {
            NONE => {
                self.root = Child::new(height + 1, self.add_node(height + 1));
                (self.root.index(), 0)
            }
            parent => node_and_lane(parent),
        };
        let (kept, moved) =
            dispatch!(simd => (self.summary(simd, node), self.summary(simd, sibling)));
        self.attach(parent, lane, &kept);
        self.add_to(parent, &moved);
    }

    /// Takes an object out of its leaf, and drops the nodes that this empties.
    fn detach(&mut self, object: usize) {
        self.wear += 1;
        let mut place = self.places[object];
        while place != NONE {
            let (node, lane) = node_and_lane(place);
            self.node_mut(node).set(lane, &Entry::UNUSED);
            if self.nodes()[node].children != [NONE; WIDTH] {
                return self.refit(node);
            }
            self.spare_nodes.push(node as u32);
            place = self.links[node].parent;
        }
        self.rows.clear();
        self.links.clear();
        self.spare_nodes.clear();
    }

    /// Brings the entries above a changed node up to date.
    fn refit(&mut self, mut node: usize) {
        dispatch!(simd => while self.links[node].parent != NONE {
            let (parent, lane) = node_and_lane(self.links[node].parent);
            let entry = self.summary(simd, node);
            if entry.bounds == self.links[node].bounds
                && entry.layers == self.nodes()[parent].layers[lane]
            {
                break;
            }
            self.attach(parent, lane, &entry);
            node = parent;
        });
    }
}

/// The lane that has to grow least to take in `bounds`, with a preference for small ones.
#[inline(always)]
fn closest_lane<S: Simd, const D: usize>(simd: S, node: &Node<D>, bounds: &Extent<D>) -> usize {
    let mut boxes = node.boxes(simd);
    let before = boxes.bulk();
    for axis in 0..D {
        boxes.min[axis] = boxes.min[axis].min(bounds.min[axis]);
        boxes.max[axis] = boxes.max[axis].max(bounds.max[axis]);
    }
    let cost = f32x16::splat(simd, f32::MAX).lower_to(boxes.bulk() - before * 0.97);
    let cost = node.unused(simd).select(f32::INFINITY.simd_into(simd), cost);
    cost.simd_eq(cost.reduce_min()).to_bitmask().trailing_zeros() as usize % WIDTH
}

/// Sorts the entries along the axis on which they spread most, and returns where to cut them.
fn partition<const D: usize>(entries: &mut [Entry<D>; WIDTH + 1]) -> usize {
    let spread = |axis: usize| {
        let positions = || entries.iter().map(|entry| entry.bounds.position(axis));
        positions().fold(f32::MIN, f32::max) - positions().fold(f32::MAX, f32::min)
    };
    let axis = (0..D).max_by(|&a, &b| spread(a).total_cmp(&spread(b))).unwrap_or(0);
    entries.sort_unstable_by(|a, b| a.bounds.position(axis).total_cmp(&b.bounds.position(axis)));
    let gap =
        |cut: usize| entries[cut].bounds.position(axis) - entries[cut - 1].bounds.position(axis);
    (WIDTH / 2 - 2..=WIDTH / 2 + 3).max_by(|&a, &b| gap(a).total_cmp(&gap(b))).unwrap_or(WIDTH / 2)
}
