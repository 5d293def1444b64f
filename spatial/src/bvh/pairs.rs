//! Finds overlapping pairs by descending two subtrees together.

use std::ops::ControlFlow;

use fearless_simd::prelude::*;

use super::{Child, Entry, Node, Nodes, WIDTH};
use crate::bounds::Extent;
use crate::shapes::Region;
use crate::simd::{Bits, dispatch};

type PairSink<'a> = &'a mut dyn FnMut(u32, u32) -> ControlFlow<()>;

impl<const D: usize> Nodes<'_, D> {
    /// Reports each overlapping pair once.
    pub(crate) fn pairs(&self, sink: PairSink<'_>) -> ControlFlow<()> {
        match self.nodes.get(self.root.index()) {
            Some(root) => self.pairs_within(root, sink),
            None => ControlFlow::Continue(()),
        }
    }

    /// Reports the overlaps of an object here with one in `other`, in that order.
    pub(crate) fn pairs_with(&self, other: &Self, sink: PairSink<'_>) -> ControlFlow<()> {
        self.objects().filter(|entry| entry.layers & self.layers != 0).try_for_each(|entry| {
            other.walk(
                |nodes, walk| nodes.step(|| entry.bounds, walk),
                |object| sink(entry.child.0, object),
            )
        })
    }

    fn pairs_within(&self, node: &Node<D>, sink: PairSink<'_>) -> ControlFlow<()> {
        dispatch!(simd => {
            for lane in Bits(node.on_layers(simd, self.layers).to_bitmask()) {
                let entry = node.get(lane % WIDTH);
                let later = self.touching(simd, node, &entry.bounds) & !1 << lane;
                self.pair_up(&entry, node, later, sink)?;
                if let Some(child) = entry.child.node() {
                    self.pairs_within(&self.nodes[child], sink)?;
                }
            }
            ControlFlow::Continue(())
        })
    }

    /// Pairs what is below `a` with what is below `b`, a node of the same level with these bounds.
    fn pairs_between(
        &self,
        a: &Node<D>,
        b: &Node<D>,
        b_bounds: &Extent<D>,
        sink: PairSink<'_>,
    ) -> ControlFlow<()> {
        dispatch!(simd => {
            for lane in Bits(self.touching(simd, a, b_bounds)) {
                let entry = a.get(lane % WIDTH);
                self.pair_up(&entry, b, self.touching(simd, b, &entry.bounds), sink)?;
            }
            ControlFlow::Continue(())
        })
    }

    /// Pairs `entry` with some lanes of a node on its level.
    #[inline(always)]
    fn pair_up(
        &self,
        entry: &Entry<D>,
        node: &Node<D>,
        lanes: u64,
        sink: PairSink<'_>,
    ) -> ControlFlow<()> {
        for lane in Bits(lanes) {
            let other = node.children[lane % WIDTH];
            match (Child(other).node(), entry.child.node()) {
                (Some(a), Some(b)) => {
                    self.pairs_between(&self.nodes[a], &self.nodes[b], &entry.bounds, sink)?;
                }
                _ => sink(entry.child.0, other)?,
            }
        }
        ControlFlow::Continue(())
    }

    #[cfg_attr(not(test), inline(always))]
    fn touching<S: Simd>(&self, simd: S, node: &Node<D>, bounds: &Extent<D>) -> u64 {
        (bounds.touches(&node.boxes(simd)) & node.on_layers(simd, self.layers)).to_bitmask()
    }
}
