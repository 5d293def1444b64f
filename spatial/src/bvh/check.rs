//! The rules that a hierarchy keeps.

use super::node::MAX_HEIGHT;
use super::{Bvh, Entry, LEAF, NONE, Node, Nodes, WIDTH, node_and_lane, place};
use crate::Error;
use crate::bounds::Extent;
use crate::error::ensure;

impl<const D: usize> Nodes<'_, D> {
    /// Checks all that queries rely on, for nodes that may hold any bits.
    pub(crate) fn check(&self, objects: usize) -> Result<(), Error> {
        let mut object_seen = vec![false; objects];
        let mut node_seen = vec![false; self.nodes.len()];
        let mut waiting = Vec::new();
        if !self.nodes.is_empty() {
            ensure((LEAF..=MAX_HEIGHT).contains(&self.root.height()), "the root is a node")?;
            let everything = Extent { min: [f32::MIN; D], max: [f32::MAX; D] };
            waiting.push(Entry { bounds: everything, layers: u32::MAX, child: self.root });
        }
        while let Some(Entry { bounds, layers, child }) = waiting.pop() {
            let Some(index) = child.node() else {
                ensure(first_visit(&mut object_seen, child.index()), "each object is in one lane")?;
                continue;
            };
            ensure(first_visit(&mut node_seen, index), "each branch has a node of its own")?;
            let node = &self.nodes[index];
            ensure(node.children != [NONE; WIDTH], "no node in use is empty")?;
            for entry in (0..WIDTH).map(|lane| node.get(lane)).filter(|e| *e != Entry::UNUSED) {
                ensure(entry.bounds.checked().is_ok(), "every box is finite and upright")?;
                ensure(bounds.contains(&entry.bounds), "a box holds the boxes below it")?;
                ensure(entry.layers & !layers == 0, "a branch has the layers below it")?;
                ensure(entry.child.height() + 1 == child.height(), "a child is one level down")?;
                ensure(entry.layers != 0 || self.has_hidden, "objects on no layer are declared")?;
                waiting.push(entry);
            }
        }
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
                let linked = match entry.child.node().map(|child| &self.links[child]) {
                    Some(link) => link.parent == place(index, lane) && link.bounds == entry.bounds,
                    None => node_and_lane(self.places[entry.child.index()]) == (index, lane),
                };
                ensure(linked, "a child knows where it hangs")?;
                let height = self.as_child(index).height();
                ensure(height == entry.child.height() + 1, "a node knows its height")?;
            }
        }
        let root = self.links.get(self.root.index());
        ensure(root.is_none_or(|root| root.parent == NONE), "the root has no parent")?;
        ensure(in_use + self.spare_nodes.len() == self.links.len(), "no node is lost")
    }
}
