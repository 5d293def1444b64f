//! The rules that a hierarchy keeps.

use super::{Bvh, Entry, NONE, Node, Nodes, WIDTH, branch, node_and_lane, place};
use crate::Error;
use crate::bounds::Extent;
use crate::error::ensure;

/// Far more levels than any sequence of edits can make, and few enough to recurse through.
const MAX_DEPTH: usize = 32;

impl<const D: usize> Nodes<'_, D> {
    /// Checks all that queries rely on, for nodes that may hold any bits.
    pub(crate) fn check(&self, objects: usize) -> Result<(), Error> {
        let mut object_seen = vec![false; objects];
        let mut node_seen = vec![false; self.nodes.len()];
        let mut level = Vec::new();
        if !self.nodes.is_empty() {
            let everything = Extent { min: [f32::MIN; D], max: [f32::MAX; D] };
            level.push((self.root as usize, everything, u32::MAX));
        }
        for _ in 0..MAX_DEPTH {
            let (mut next, mut holds_objects) = (Vec::new(), false);
            for (index, bounds, layers) in level {
                ensure(first_visit(&mut node_seen, index), "each branch has a node of its own")?;
                let node = &self.nodes[index];
                ensure(node.children != [NONE; WIDTH], "no node in use is empty")?;
                for entry in (0..WIDTH).map(|lane| node.get(lane)).filter(|e| *e != Entry::UNUSED) {
                    ensure(entry.bounds.checked().is_ok(), "every box is finite and upright")?;
                    ensure(bounds.contains(&entry.bounds), "a box holds the boxes below it")?;
                    ensure(entry.layers & !layers == 0, "a branch has the layers below it")?;
                    ensure(entry.child >> 31 == 0, "a lane in use has a child")?;
                    if let Some(child) = branch(entry.child) {
                        next.push((child, entry.bounds, entry.layers));
                    } else {
                        holds_objects = true;
                        let is_new = first_visit(&mut object_seen, entry.child as usize);
                        ensure(is_new, "each lane of a leaf has an object of its own")?;
                    }
                }
            }
            ensure(next.is_empty() || !holds_objects, "all objects are equally deep")?;
            level = next;
        }
        ensure(level.is_empty(), "the tree is at most 32 levels deep")?;
        ensure(!object_seen.contains(&false), "every object is in a leaf")?;
        let mut spare = self.nodes.iter().zip(node_seen).filter(|(_, seen)| !seen);
        let empty = bytemuck::bytes_of(&Node::<D>::EMPTY);
        ensure(spare.all(|(node, _)| bytemuck::bytes_of(node) == empty), "spare nodes are empty")
    }
}

fn first_visit(seen: &mut [bool], index: usize) -> bool {
    seen.get_mut(index).is_some_and(|seen| !std::mem::replace(seen, true))
}

impl<const D: usize> Bvh<D> {
    /// Also checks what edits rely on.
    pub(crate) fn check(&self, objects: usize) -> Result<(), Error> {
        self.view().check(objects)?;
        ensure(self.places.len() == objects, "every object has a place")?;
        let mut in_use = 0;
        for (index, node) in self.nodes().iter().enumerate() {
            in_use += usize::from(node.children != [NONE; WIDTH]);
            for (lane, entry) in node.entries() {
                let linked = match branch(entry.child).map(|child| &self.links[child]) {
                    Some(link) => link.parent == place(index, lane) && link.bounds == entry.bounds,
                    None => node_and_lane(self.places[entry.child as usize]) == (index, lane),
                };
                ensure(linked, "a child knows where it hangs")?;
                let is_leaf = branch(entry.child).is_none();
                ensure(self.links[index].is_leaf == is_leaf, "a node knows if it is a leaf")?;
            }
        }
        let root = self.links.get(self.root as usize);
        ensure(root.is_none_or(|root| root.parent == NONE), "the root has no parent")?;
        ensure(in_use + self.spare_nodes.len() == self.links.len(), "no node is lost")
    }
}
