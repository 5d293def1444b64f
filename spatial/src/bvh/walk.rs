//! Finds the objects in a region, breadth first.
//!
//! The children that pass a node's test are packed onto a queue without a branch. So a small query
//! mispredicts about once, and the loads of one level's nodes overlap.

use std::ops::ControlFlow;

use fearless_simd::{prelude::*, u32x16};

use super::node::BRANCH;
use super::{Nodes, WIDTH};
use crate::shapes::Region;
use crate::simd::dispatch;

/// Takes the numbers of the objects found, a batch at a time.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(&[u32]) -> ControlFlow<()>;

const QUEUE: usize = 128;
/// Marks a queued node that lies wholly inside the region.
const ENCLOSED: u32 = 1 << 31;

impl<const D: usize> Nodes<'_, D> {
    #[inline]
    pub(crate) fn walk(&self, region: &impl Region<D>, sink: Sink<'_>) -> ControlFlow<()> {
        if self.nodes.is_empty() {
            return ControlFlow::Continue(());
        }
        self.walk_from(self.root | BRANCH, region, sink)
    }

    fn walk_from(&self, start: u32, region: &impl Region<D>, sink: Sink<'_>) -> ControlFlow<()> {
        dispatch!(simd => {
            let mut queue = [0; QUEUE + WIDTH];
            let (mut head, mut tail) = (0, self.expand(simd, start, region, &mut queue));
            // Every leaf is equally deep, so the objects queue up behind all the nodes.
            while head < tail && queue[head] & BRANCH != 0 {
                if tail > QUEUE {
                    // Make room by finishing the newest entries first.
                    let newest = queue[tail - 1];
                    if newest & BRANCH != 0 {
                        self.walk_from(newest, region, sink)?;
                        tail -= 1;
                    } else {
                        let objects = head + queue[head..tail].partition_point(|c| c & BRANCH != 0);
                        sink(&queue[objects..tail])?;
                        tail = objects;
                    }
                    if head > QUEUE / 2 {
                        queue.copy_within(head..tail, 0);
                        (head, tail) = (0, tail - head);
                    }
                    continue;
                }
                tail += self.expand(simd, queue[head], region, &mut queue[tail..]);
                head += 1;
            }
            sink(&queue[head..tail])
        })
    }

    /// Writes the children of `parent` that touch the region to `out`, and counts them.
    #[inline(always)]
    fn expand<S: Simd>(
        &self,
        simd: S,
        parent: u32,
        region: &impl Region<D>,
        out: &mut [u32],
    ) -> usize {
        let node = &self.nodes[(parent & (BRANCH - 1)) as usize];
        let boxes = node.boxes(simd);
        let mut children = u32x16::load_array_ref(simd, &node.children);
        let mut passed = node.on_layers(simd, self.layers);
        // Only a branch gains the mark, which is the bit above the one that makes it a branch.
        let marked = children | (children & BRANCH) << 1;
        match region.encloses(&boxes) {
            Some(_) if parent & ENCLOSED != 0 => children = marked,
            enclosed => {
                passed = region.refine(&boxes, passed & region.touches(&boxes));
                if let Some(enclosed) = enclosed {
                    children = enclosed.select(marked, children);
                }
            }
        }
        children.compress(passed).store_slice(&mut out[..WIDTH]);
        passed.to_bitmask().count_ones() as usize
    }
}
