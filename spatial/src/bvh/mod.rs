//! The hierarchy behind every tree: a balanced bounding volume hierarchy, sixteen children wide.
//!
//! It knows objects only by their numbers, which run from zero without gaps.

mod batch;
mod build;
mod check;
mod edit;
mod list;
mod nearest;
mod node;
mod pairs;
mod walk;

pub(crate) use batch::{BATCH, Batch};
use fearless_simd::{mask32x16, prelude::*, u32x16};
pub(crate) use nearest::{Guide, Metric, Visitor};
use node::{AlignedRow, LEAF, NONE, WIDTH};
pub(crate) use node::{Child, Entry, INDEX_BITS, Node};
pub(crate) use walk::Walk;

use crate::bounds::Extent;

/// What queries need of a hierarchy, and the layers that they ask for.
#[derive(Clone, Copy)]
pub struct Nodes<'a, const D: usize> {
    /// Empty if there are no objects.
    pub(crate) nodes: &'a [Node<D>],
    pub(crate) root: Child,
    pub(crate) layers: u32,
    /// Whether some object may be on no layer.
    pub(crate) has_hidden: bool,
}

impl<const D: usize> Nodes<'_, D> {
    /// The lanes of a node that are on the wanted layers. If all objects are, and the caller's test
    /// `skips_unused` lanes anyway, the row of layers is not even fetched.
    #[inline(always)]
    fn wanted<S: Simd>(&self, simd: S, node: &Node<D>, skips_unused: bool) -> mask32x16<S> {
        let takes_all = skips_unused && self.layers == u32::MAX && !self.has_hidden;
        // Choosing the row, and not the result, keeps the mask out of the integer registers.
        let row = if takes_all { &[u32::MAX; WIDTH] } else { &node.layers };
        (u32x16::load_array_ref(simd, row) & self.layers).simd_ne(0)
    }

    /// Every object, whatever its layers.
    pub(crate) fn objects(&self) -> impl Iterator<Item = Entry<D>> {
        let entries = self.nodes.iter().flat_map(Node::entries).map(|(_, entry)| entry);
        entries.filter(|entry| entry.child.height() == 0)
    }

    /// Visits the boxes of the nodes below `node`, whose children are at `depth`.
    pub(crate) fn for_each_branch(
        &self,
        node: usize,
        depth: usize,
        visit: &mut dyn FnMut(Extent<D>, usize),
    ) {
        for (_, entry) in self.nodes.get(node).into_iter().flat_map(Node::entries) {
            if let Some(child) = entry.child.node() {
                visit(entry.bounds, depth);
                self.for_each_branch(child, depth + 1, visit);
            }
        }
    }
}

/// A lane of a node: the node's number times [`WIDTH`], plus the lane's.
type Place = u32;

#[inline(always)]
fn place(node: usize, lane: usize) -> Place {
    (node * WIDTH + lane) as Place
}

#[inline(always)]
fn node_and_lane(place: Place) -> (usize, usize) {
    (place as usize / WIDTH, place as usize % WIDTH)
}

/// What only edits need to know about a node.
#[derive(Clone, Copy)]
struct Link<const D: usize> {
    /// Where the node hangs, or [`NONE`] for the root.
    parent: Place,
    /// The box that its parent has for it, copied here to spare a move six cache lines.
    bounds: Extent<D>,
    height: u8,
}

#[derive(Clone, Default)]
pub(crate) struct Bvh<const D: usize> {
    /// The nodes' memory.
    rows: Vec<AlignedRow>,
    links: Vec<Link<D>>,
    spare_nodes: Vec<u32>,
    root: Child,
    /// Where each object is.
    places: Vec<Place>,
    /// How much larger than its objects a leaf's box is made.
    margin: f32,
    /// How often an object has entered, left or stretched a leaf since the last build.
    wear: usize,
    /// Whether an object has been on no layer since the last build.
    has_hidden: bool,
    scratch: build::Scratch<D>,
}

impl<const D: usize> Bvh<D> {
    pub(crate) fn with_margin(margin: f32) -> Self {
        Self { margin: margin.max(0.0), ..Self::default() }
    }

    #[inline]
    pub(crate) fn view(&self) -> Nodes<'_, D> {
        Nodes {
            nodes: self.nodes(),
            root: self.root,
            layers: u32::MAX,
            has_hidden: self.has_hidden,
        }
    }

    #[inline]
    pub(crate) fn entry(&self, object: usize) -> Entry<D> {
        let (node, lane) = node_and_lane(self.places[object]);
        self.nodes()[node].get(lane)
    }

    pub(crate) fn clear(&mut self) {
        self.rows.clear();
        self.links.clear();
        self.spare_nodes.clear();
        self.places.clear();
        (self.root, self.wear, self.has_hidden) = (Child::default(), 0, false);
    }

    /// Whether edits have cost queries enough speed to pay for a rebuild.
    pub(crate) fn is_worn(&self) -> bool {
        self.wear > WIDTH + self.places.len() / 2
    }

    /// Bytes allocated.
    pub(crate) fn memory_used(&self) -> usize {
        bytes(&self.rows)
            + bytes(&self.links)
            + bytes(&self.spare_nodes)
            + bytes(&self.places)
            + self.scratch.memory_used()
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.rows.shrink_to_fit();
        self.links.shrink_to_fit();
        self.spare_nodes.shrink_to_fit();
        self.places.shrink_to_fit();
        self.scratch = build::Scratch::default();
    }

    #[inline(always)]
    fn nodes(&self) -> &[Node<D>] {
        bytemuck::cast_slice(&self.rows)
    }

    #[inline(always)]
    fn node_mut(&mut self, index: usize) -> &mut Node<D> {
        &mut bytemuck::cast_slice_mut(&mut self.rows)[index]
    }

    #[inline(always)]
    fn as_child(&self, node: usize) -> Child {
        Child::new(self.links[node].height.into(), node)
    }

    /// Makes an empty node that hangs nowhere yet.
    #[inline(always)]
    fn add_node(&mut self, height: usize) -> usize {
        let link = Link { parent: NONE, bounds: Extent::EMPTY, height: height as u8 };
        if let Some(spare) = self.spare_nodes.pop() {
            self.links[spare as usize] = link;
            return spare as usize;
        }
        assert!(self.links.len() < 1 << INDEX_BITS, "the nodes would take over 24 GiB");
        let rows: &[node::Row] = bytemuck::cast_slice(&[Node::<D>::EMPTY]);
        self.rows.extend(rows.iter().map(|&row| AlignedRow(row)));
        self.links.push(link);
        self.links.len() - 1
    }

    /// Writes a lane, and tells its child where it now is.
    #[inline(always)]
    fn attach(&mut self, node: usize, lane: usize, entry: &Entry<D>) {
        self.node_mut(node).set(lane, entry);
        match entry.child.node() {
            Some(child) => {
                let link = &mut self.links[child];
                (link.parent, link.bounds) = (place(node, lane), entry.bounds);
            }
            None => self.places[entry.child.index()] = place(node, lane),
        }
    }

    /// The entry that a node's parent should have for it.
    #[inline(always)]
    fn summary(&self, simd: impl Simd, node: usize) -> Entry<D> {
        let entry = self.nodes()[node].summary(simd, self.as_child(node));
        let margin = if entry.child.height() == LEAF { self.margin } else { 0.0 };
        Entry { bounds: entry.bounds.padded(margin), ..entry }
    }
}

/// The size of a vector's allocation.
pub(crate) fn bytes<T>(vector: &Vec<T>) -> usize {
    vector.capacity() * size_of::<T>()
}
