//! Finds the objects in a region, breadth first.
//!
//! The children that pass a node's test are packed onto a queue without a branch. So a small query
//! mispredicts little, and the loads of one level's nodes overlap.

use std::ops::ControlFlow;

use fearless_simd::{prelude::*, u32x16};

use super::list::List;
use super::node::{Child, LEAF, MAX_HEIGHT};
use super::{Nodes, WIDTH};
use crate::shapes::Region;
use crate::simd::dispatch;

/// Once the queue is this long, the walk goes depth first, which adds at most a node per level.
const BREADTH: usize = 256;
/// A step ends when it has found this many objects.
const STEP: usize = 128;
/// Marks a queued node that lies wholly inside the region.
const ENCLOSED: u32 = 1 << 31;

/// A query in progress. It hands over its objects in batches, so that the SIMD code need not be
/// compiled into each caller, and the caller's loop is its own.
pub struct Walk {
    /// The entries of `queue` before this are done. The others never rise in height.
    head: usize,
    queue: List<{ BREADTH + (MAX_HEIGHT + 1) * WIDTH }>,
    found: List<{ STEP + WIDTH }>,
}

impl<const D: usize> Nodes<'_, D> {
    /// Calls `step` until the walk is over, and `visit` with the number of each object found.
    #[inline(always)]
    pub(crate) fn walk<R>(
        &self,
        step: impl Fn(&Self, &mut Walk),
        mut visit: impl FnMut(u32) -> ControlFlow<R>,
    ) -> ControlFlow<R> {
        let mut walk = Walk { head: 0, queue: List::new(), found: List::new() };
        if !self.nodes.is_empty() {
            walk.queue.push(self.root.0);
        }
        while walk.head < walk.queue.len() {
            step(self, &mut walk);
            for &object in walk.found.as_slice() {
                visit(object)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Finds the next batch of objects. The region is made in the SIMD code, so that it can stay in
    /// registers.
    #[inline(always)]
    pub(crate) fn step<Q: Region<D>>(&self, region: impl Fn() -> Q, walk: &mut Walk) {
        dispatch!(simd => {
            let (nodes, region) = (*self, &region());
            let Walk { head, queue, found } = walk;
            found.truncate(0);
            let mut front = *head;
            loop {
                while let Some(&next) = queue.as_slice().get(front)
                    && !is_leaf(next)
                    && queue.len() <= BREADTH
                {
                    nodes.expand::<_, _, _, true>(simd, next, region, queue);
                    front += 1;
                }
                // Now only leaves are left, or else the queue is full. Go on from its other end.
                let mut back = queue.len();
                while back > front && is_leaf(queue.as_slice()[back - 1]) && found.len() <= STEP {
                    back -= 1;
                    nodes.expand::<_, _, _, false>(simd, queue.as_slice()[back], region, found);
                }
                queue.truncate(back);
                if back <= front || found.len() > STEP {
                    break;
                }
                let newest = queue.as_slice()[back - 1];
                queue.truncate(back - 1);
                nodes.expand::<_, _, _, true>(simd, newest, region, queue);
            }
            *head = front;
        });
    }

    /// Appends the children of `parent` that touch the region. `BRANCHES` tells if they are nodes.
    #[cfg_attr(not(test), inline(always))]
    pub(super) fn expand<S: Simd, Q: Region<D>, const N: usize, const BRANCHES: bool>(
        &self,
        simd: S,
        parent: u32,
        region: &Q,
        out: &mut List<N>,
    ) {
        let node = &self.nodes[Child(parent).index()];
        let boxes = node.boxes(simd);
        let mut children = u32x16::load_array_ref(simd, &node.children);
        let mut passed = self.wanted(simd, node, Q::SKIPS_UNUSED);
        let marked = if BRANCHES { children | ENCLOSED } else { children };
        match region.encloses(&boxes) {
            Some(_) if parent & ENCLOSED != 0 => children = marked,
            enclosed => {
                passed = region.refine(&boxes, passed & region.touches(&boxes));
                if let Some(enclosed) = enclosed {
                    children = enclosed.select(marked, children);
                }
            }
        }
        out.push_lanes(children, passed);
    }
}

#[inline(always)]
pub(super) fn is_leaf(queued: u32) -> bool {
    Child(queued & !ENCLOSED).height() == LEAF
}
