//! Walks for several small regions together, a level at a time.
//!
//! One small query spends most of its time waiting for each node in turn. The nodes of different
//! queries do not depend on each other, so here the processor fetches many at once.

use super::list::List;
use super::walk::is_leaf;
use super::{Nodes, WIDTH};
use crate::shapes::Region;
use crate::simd::dispatch;

/// The most regions in a batch.
pub(crate) const BATCH: usize = 16;
const ROOM: usize = 64 * BATCH;

/// Nodes or objects, each with the position in the batch of the region that it touches.
pub struct Batch {
    items: List<{ ROOM + WIDTH }>,
    regions: List<{ ROOM + WIDTH }>,
}

impl Batch {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self { items: List::new(), regions: List::new() }
    }

    /// Each region's position, and the number of an object that touches it.
    #[inline(always)]
    pub(crate) fn hits(&self) -> impl Iterator<Item = (usize, u32)> {
        let regions = self.regions.as_slice().iter().map(|&region| region as usize);
        regions.zip(self.items.as_slice().iter().copied())
    }
}

impl<const D: usize> Nodes<'_, D> {
    /// Finds the objects in each of the first `count` regions, or returns false if they are too many.
    #[inline(always)]
    pub(crate) fn walk_batch<Q: Region<D>>(
        &self,
        regions: &[Q; BATCH],
        count: usize,
        found: &mut Batch,
    ) -> bool {
        let nodes = *self;
        dispatch!(simd => {
            let mut queue = Batch::new();
            for region in 0..if nodes.nodes.is_empty() { 0 } else { count as u32 } {
                queue.items.push(nodes.root.0);
                queue.regions.push(region);
            }
            let mut front = 0;
            while let Some(&node) = queue.items.as_slice().get(front)
                && !is_leaf(node)
            {
                if queue.items.len() > ROOM {
                    return false;
                }
                let region = queue.regions.as_slice()[front];
                let shape = &regions[region as usize % BATCH];
                nodes.expand::<_, _, _, true>(simd, node, shape, &mut queue.items);
                queue.regions.extend_to(simd, queue.items.len(), region);
                front += 1;
            }
            let leaves = queue.items.as_slice()[front..].iter().zip(&queue.regions.as_slice()[front..]);
            for (&leaf, &region) in leaves {
                if found.items.len() > ROOM {
                    return false;
                }
                let shape = &regions[region as usize % BATCH];
                nodes.expand::<_, _, _, false>(simd, leaf, shape, &mut found.items);
                found.regions.extend_to(simd, found.items.len(), region);
            }
            true
        })
    }
}
