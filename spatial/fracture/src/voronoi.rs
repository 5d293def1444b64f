//! Cuts a solid into the parts that are nearest to each site.
//!
//! One k-d tree of the sites serves twice. It finds the few sites whose bisectors bound a cell. Then
//! the solid is cut to the bounds of each of its nodes in turn, so that a cell starts from the
//! triangles near it, not from the whole mesh.

use std::ops::Range;

use glam::DVec3;

use crate::solid::{Face, Knife, Plane, Solid, bounds};

const LEAF_SITES: usize = 6;

struct Node {
    sites: Range<usize>,
    /// The first child is the next node; 0 marks a leaf.
    second_child: usize,
    site_bounds: [DVec3; 2],
    cell_bounds: [DVec3; 2],
}

pub(crate) struct Diagram {
    /// In the tree's order.
    pub(crate) sites: Vec<DVec3>,
    nodes: Vec<Node>,
    /// For each site, the sites that share a face with it, the nearest first; `None` if its cell is
    /// wholly outside.
    neighbours: Vec<Option<Box<[u32]>>>,
    knife: Knife,
    margin: f64,
}

impl Diagram {
    /// The diagram within `half_size` of the origin.
    pub(crate) fn new(sites: Vec<DVec3>, half_size: DVec3) -> Self {
        let size = half_size.max_element();
        let (neighbours, knife) = (vec![None; sites.len()], Knife::new(4e-9 * size));
        let mut diagram =
            Self { sites, nodes: Vec::new(), neighbours, knife, margin: 1.234e-5 * size };
        diagram.split(0..diagram.sites.len());

        let room = Solid::cuboid(-half_size - diagram.margin, half_size + diagram.margin);
        let (mut cell, mut pending) = (Solid::default(), Vec::new());
        for index in (0..diagram.nodes.len()).rev() {
            let mut all = bounds([]);
            let mut include = |[min, max]: [DVec3; 2]| all = [all[0].min(min), all[1].max(max)];
            match diagram.nodes[index].second_child {
                0 => diagram.nodes[index].sites.clone().for_each(|site| {
                    cell.copy_from(&room);
                    diagram.find_neighbours(site, &mut cell, &mut pending);
                    include(bounds(cell.points.iter().copied()));
                }),
                second => [index + 1, second]
                    .iter()
                    .for_each(|&it| include(diagram.nodes[it].cell_bounds)),
            }
            diagram.nodes[index].cell_bounds = all;
        }
        diagram
    }

    fn split(&mut self, range: Range<usize>) {
        let (index, sites) = (self.nodes.len(), &mut self.sites[range.clone()]);
        let site_bounds @ [min, max] = bounds(sites.iter().copied());
        let cell_bounds = site_bounds;
        self.nodes.push(Node { sites: range.clone(), second_child: 0, site_bounds, cell_bounds });
        if sites.len() > LEAF_SITES {
            let (axis, half) = ((max - min).max_position(), sites.len() / 2);
            sites.select_nth_unstable_by(half, |a, b| a[axis].total_cmp(&b[axis]));
            self.split(range.start..range.start + half);
            self.nodes[index].second_child = self.nodes.len();
            self.split(range.start + half..range.end);
        }
    }

    /// Cuts `cell` down to the site's own, going through the tree from near to far.
    fn find_neighbours(&mut self, site: usize, cell: &mut Solid, pending: &mut Vec<usize>) {
        let (own, sites) = (self.sites[site], &self.sites);
        let gap =
            |point: DVec3, [min, max]: [DVec3; 2]| point.distance_squared(point.max(min).min(max));
        pending.push(0);
        while let Some(index) = pending.pop() {
            let node = &self.nodes[index];
            // A site cuts the cell only if some corner is nearer to it than to the cell's own.
            let is_near =
                |&corner: &DVec3| gap(corner, node.site_bounds) < corner.distance_squared(own);
            if !cell.points.iter().any(is_near) {
                continue;
            }
            if node.second_child == 0 {
                for other in node.sites.clone().filter(|&other| other != site) {
                    self.knife.cut(
                        cell,
                        Plane::between(own, sites[other]),
                        Face::toward(other as u32),
                    );
                }
            } else {
                let children = [index + 1, node.second_child];
                let [first, second] = children.map(|child| gap(own, self.nodes[child].site_bounds));
                pending.extend(if first < second { [children[1], children[0]] } else { children });
            }
        }

        let faces = cell.edges.iter().flat_map(|edge| [edge.left, edge.right]);
        let mut neighbours = Vec::with_capacity(2 * cell.edges.len());
        neighbours.extend(faces.filter_map(Face::neighbour));
        neighbours.sort_unstable();
        neighbours.dedup();
        let distance = |other: u32| own.distance_squared(sites[other as usize]);
        neighbours.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        self.neighbours[site] = (!cell.points.is_empty()).then(|| neighbours[..].into());
    }

    /// Calls `visit` with each site whose part of `solid` is not empty, that part, and all sites.
    pub(crate) fn divide(&mut self, solid: Solid, mut visit: impl FnMut(u32, &Solid, &[DVec3])) {
        let (mut pending, mut part, mut scaffolds) = (vec![(0, solid)], Solid::default(), 0..);
        while let Some((index, mut solid)) = pending.pop() {
            let Node { ref sites, second_child, cell_bounds: [min, max], .. } = self.nodes[index];
            for normal in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
                let offset = normal.dot(min).max(normal.dot(max)) + self.margin;
                let cap = Face::scaffold(scaffolds.next().unwrap_or_default());
                self.knife.cut(&mut solid, Plane { normal, offset }, cap);
            }
            if solid.edges.is_empty() {
                continue;
            }
            if second_child != 0 {
                pending.extend([(second_child, solid.clone()), (index + 1, solid)]);
                continue;
            }
            for site in sites.clone() {
                let Some(neighbours) = &self.neighbours[site] else { continue };
                part.copy_from(&solid);
                for &other in neighbours {
                    let plane = Plane::between(self.sites[site], self.sites[other as usize]);
                    self.knife.cut(&mut part, plane, Face::toward(other));
                }
                if !part.edges.is_empty() {
                    visit(site as u32, &part, &self.sites);
                }
            }
        }
    }
}
