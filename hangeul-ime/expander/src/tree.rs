//! The trigger tree, flattened in level order.
//!
//! In that order a node's children are neighbours, and start where those of the node before end.
//! So a node needs only its first child, and finding a child is a search in one run of letters.

use std::collections::VecDeque;
use std::ops::Range;

pub(crate) type NodeId = u32;
pub(crate) const ROOT: NodeId = 0;

/// A way through the tree.
pub(crate) struct Branch<'a> {
    pub(crate) letters: &'a [char],
    pub(crate) rule: u32,
    /// The rule always fires here, so nothing below can be reached.
    pub(crate) blocks: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    first_child: u32,
    first_rule: u32,
    /// A bit for each child's letter, so that most misses need no search.
    filter: u64,
}

#[derive(Debug)]
pub(crate) struct Tree {
    /// With one more at the end, which closes the last node's ranges.
    nodes: Vec<Node>,
    /// The letter that leads to each node.
    letters: Vec<char>,
    rules: Vec<u32>,
    /// The root has thousands of children and every letter starts there, so it gets a table. It
    /// covers the letters up to the last syllable, with [`ROOT`] for no child.
    from_root: Vec<NodeId>,
    pub(crate) depth: usize,
}

#[inline]
fn filter_bit(letter: char) -> u64 {
    1 << (u32::from(letter).wrapping_mul(0x9e37_79b9) >> 26)
}

impl Tree {
    /// `branches` are in order of their letters. Rules that end at one node keep their order.
    pub(crate) fn new(branches: &[Branch]) -> Self {
        let (mut nodes, mut letters, mut rules) = (Vec::new(), vec!['\0'], Vec::new());
        let mut queue = VecDeque::from([(0, branches)]);
        let mut depth = 0;
        while let Some((level, group)) = queue.pop_front() {
            depth = level;
            let (first_child, first_rule) = (letters.len() as u32, rules.len() as u32);
            let (ending, longer) =
                group.split_at(group.partition_point(|b| b.letters.len() == level));
            rules.extend(ending.iter().map(|branch| branch.rule));
            let reachable = if ending.iter().any(|branch| branch.blocks) { &[] } else { longer };
            let mut filter = 0;
            for child in reachable.chunk_by(|a, b| a.letters[level] == b.letters[level]) {
                let letter = child[0].letters[level];
                filter |= filter_bit(letter);
                letters.push(letter);
                queue.push_back((level + 1, child));
            }
            nodes.push(Node { first_child, first_rule, filter });
        }
        let (first_child, first_rule) = (letters.len() as u32, rules.len() as u32);
        nodes.push(Node { first_child, first_rule, filter: 0 });

        let mut from_root = vec![ROOT; '힣' as usize + 1];
        for child in nodes[0].first_child..nodes[1].first_child {
            if let Some(entry) = from_root.get_mut(letters[child as usize] as usize) {
                *entry = child;
            }
        }
        Self { nodes, letters, rules, from_root, depth }
    }

    /// The child of the root.
    #[inline]
    pub(crate) fn start(&self, letter: char) -> Option<NodeId> {
        match self.from_root.get(letter as usize) {
            Some(&child) => (child != ROOT).then_some(child),
            None => self.child(ROOT, letter),
        }
    }

    #[inline]
    pub(crate) fn child(&self, node: NodeId, letter: char) -> Option<NodeId> {
        if self.nodes[node as usize].filter & filter_bit(letter) == 0 {
            return None;
        }
        let children = self.range(node, |node| node.first_child);
        let index = self.letters[children.clone()].binary_search(&letter).ok()?;
        Some((children.start + index) as NodeId)
    }

    /// The rules whose triggers end at this node.
    #[inline]
    pub(crate) fn rules(&self, node: NodeId) -> &[u32] {
        &self.rules[self.range(node, |node| node.first_rule)]
    }

    #[inline]
    fn range(&self, node: NodeId, first: impl Fn(&Node) -> u32) -> Range<usize> {
        first(&self.nodes[node as usize]) as usize..first(&self.nodes[node as usize + 1]) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nodes_are_in_level_order_and_unreachable_ones_are_pruned() {
        let words = [("ab", true), ("abc", true), ("ax", true), ("c", false), ("cat", true)];
        let words = words.map(|(word, blocks)| (Vec::from_iter(word.chars()), blocks));
        let branches = words.iter().zip(0..).map(|(&(ref letters, blocks), rule)| Branch {
            letters,
            rule,
            blocks,
        });
        let tree = Tree::new(&Vec::from_iter(branches));
        assert_eq!(String::from_iter(&tree.letters), "\0acbxat");
        assert_eq!(tree.rules, [3, 0, 2, 4]);
        assert_eq!(tree.depth, 3);
    }
}
