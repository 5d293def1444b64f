//! The hierarchy: linked lists of children, so that no edit takes longer in a larger world.

use jogak_reflect::Guid;

use crate::Actor;

#[derive(Clone, Copy, Default)]
pub(crate) struct Node {
    pub(crate) guid: Guid,
    pub(crate) parent: Option<Actor>,
    pub(crate) next: Option<Actor>,
    previous: Option<Actor>,
    children: Ends,
    /// Made by a prefab, and so not part of the level's file.
    pub(crate) generated: bool,
    /// Whether it is in the list of changes, alone and with all below it.
    pub(crate) noted: [bool; 2],
}

#[derive(Clone, Copy, Default)]
struct Ends {
    first: Option<Actor>,
    last: Option<Actor>,
}

/// It takes only living actors.
#[derive(Default)]
pub(crate) struct Tree {
    nodes: Vec<Node>,
    roots: Ends,
}

impl std::ops::Index<Actor> for Tree {
    type Output = Node;

    fn index(&self, actor: Actor) -> &Node {
        &self.nodes[actor.id() as usize]
    }
}

impl std::ops::IndexMut<Actor> for Tree {
    fn index_mut(&mut self, actor: Actor) -> &mut Node {
        &mut self.nodes[actor.id() as usize]
    }
}

impl Tree {
    /// Makes a node that is not linked yet.
    pub(crate) fn create(&mut self, actor: Actor, guid: Guid, generated: bool) {
        self.nodes.resize(self.nodes.len().max(actor.id() as usize + 1), Node::default());
        self[actor] = Node { guid, generated, ..Node::default() };
    }

    fn ends(&mut self, parent: Option<Actor>) -> &mut Ends {
        match parent {
            Some(parent) => &mut self[parent].children,
            None => &mut self.roots,
        }
    }

    /// Makes `left` and `right` neighbours. `None` is that end of the list.
    fn join(&mut self, parent: Option<Actor>, left: Option<Actor>, right: Option<Actor>) {
        match left {
            Some(left) => self[left].next = right,
            None => self.ends(parent).first = right,
        }
        match right {
            Some(right) => self[right].previous = left,
            None => self.ends(parent).last = left,
        }
    }

    /// `before` is a child of `parent`; without it, `actor` becomes the last.
    pub(crate) fn link(&mut self, actor: Actor, parent: Option<Actor>, before: Option<Actor>) {
        let last = self.ends(parent).last;
        self.join(parent, before.map_or(last, |before| self[before].previous), Some(actor));
        self.join(parent, Some(actor), before);
        self[actor].parent = parent;
    }

    pub(crate) fn unlink(&mut self, actor: Actor) {
        let Node { parent, previous, next, .. } = self[actor];
        self.join(parent, previous, next);
    }

    pub(crate) fn first_child(&self, parent: Option<Actor>) -> Option<Actor> {
        parent.map_or(self.roots, |parent| self[parent].children).first
    }

    /// `top` and all below it, parents first.
    pub(crate) fn subtree(&self, top: Actor) -> impl Iterator<Item = Actor> {
        self.descent(top).map(|(actor, _)| actor)
    }

    /// The same, each with how many levels below `top` it is.
    pub(crate) fn descent(&self, top: Actor) -> impl Iterator<Item = (Actor, usize)> {
        std::iter::successors(Some((top, 0)), move |&(actor, depth)| {
            self[actor].children.first.map(|child| (child, depth + 1)).or_else(|| {
                let mut way_up = self.lineage(actor).zip((1..=depth).rev());
                way_up.find_map(|(above, depth)| Some((self[above].next?, depth)))
            })
        })
    }

    /// `actor`, its parent, and so on.
    pub(crate) fn lineage(&self, actor: Actor) -> impl Iterator<Item = Actor> {
        std::iter::successors(Some(actor), |&actor| self[actor].parent)
    }
}
