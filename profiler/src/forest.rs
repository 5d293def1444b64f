//! Call trees of bounded size: one node for each path of calls.

use crate::hash::QuickMap;
use crate::sites::{OTHER_NAMES, OTHER_PATHS};

/// The parent of the threads.
pub(crate) const TOP: u32 = 0;
/// Once the forest is full, new paths hang here, one node to a site, so that the figures of each
/// function stay exact.
pub(crate) const OVERFLOW: u32 = 1;

/// Times are signed, as taking out the cost of recording can leave a little less than nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Node {
    pub(crate) parent: u32,
    pub(crate) site: u32,
    pub(crate) calls: i64,
    pub(crate) own: i64,
    /// Only of calls that were not inside another call of the same site.
    pub(crate) total: i64,
}

impl Node {
    pub(crate) fn add(&mut self, other: &Self) {
        self.calls = self.calls.saturating_add(other.calls);
        self.own = self.own.saturating_add(other.own);
        self.total = self.total.saturating_add(other.total);
    }
}

/// A parent always comes before its children.
#[derive(Clone, Debug)]
pub(crate) struct Forest {
    pub(crate) nodes: Vec<Node>,
    children: QuickMap<(u32, u32), u32>,
    limit: usize,
}

impl Default for Forest {
    fn default() -> Self {
        Self::with_limit(1 << 20)
    }
}

impl Forest {
    pub(crate) fn with_limit(limit: usize) -> Self {
        let nodes = [OTHER_NAMES, OTHER_PATHS].map(|site| Node { site, ..Node::default() }).into();
        Self { nodes, children: QuickMap::from_iter([((TOP, OTHER_PATHS), OVERFLOW)]), limit }
    }

    pub(crate) fn child(&mut self, parent: u32, site: u32) -> u32 {
        if let Some(&child) = self.children.get(&(parent, site)) {
            return child;
        }
        if self.nodes.len() >= self.limit && parent != OVERFLOW {
            return if parent == TOP { OVERFLOW } else { self.child(OVERFLOW, site) };
        }
        let child = self.nodes.len() as u32;
        self.nodes.push(Node { parent, site, ..Node::default() });
        self.children.insert((parent, site), child);
        child
    }

    /// Adds the nodes of another forest, each as `convert` changes its site and figures.
    pub(crate) fn add(&mut self, nodes: &[Node], convert: impl Fn(Node) -> Node) {
        let mut places = vec![TOP];
        self.children.reserve(nodes.len().min(self.limit).saturating_sub(self.nodes.len()));
        for &node in &nodes[1..] {
            let node = convert(node);
            let parent = places[node.parent as usize];
            // Two captures of one run list their nodes in much the same order.
            let next = places[places.len() - 1] + 1;
            let place = match self.nodes.get(next as usize) {
                Some(guess) if (guess.parent, guess.site) == (parent, node.site) => next,
                _ => self.child(parent, node.site),
            };
            places.push(place);
            self.nodes[place as usize].add(&node);
        }
    }
}
