//! A solid as a list of edges, and cutting it with a plane.
//!
//! A face is only a number on the sides of its edges, so it may be concave, have holes or be in
//! several parts, and nothing is triangulated until the last cut is made. Every cut joins each place
//! where a face's border leaves to a place where it comes back, so a solid stays closed whatever
//! rounding does.

use std::hint::select_unpredictable;

use glam::DVec3;

/// What made a face.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Face(u32);

impl Face {
    const CELL: u32 = 1 << 31;
    /// Of a box around cells, which their own faces later cut away.
    pub(crate) fn scaffold(number: u32) -> Self {
        Self(u32::MAX - number)
    }

    pub(crate) fn of_triangle(triangle: u32) -> Self {
        Self(triangle)
    }

    pub(crate) fn toward(site: u32) -> Self {
        Self(Self::CELL | site)
    }

    pub(crate) fn triangle(self) -> Option<usize> {
        (self.0 < Self::CELL).then_some(self.0 as usize)
    }

    /// The site of the cell on the other side.
    pub(crate) fn neighbour(self) -> Option<u32> {
        (self.0 >> 30 == 2).then_some(self.0 & !Self::CELL)
    }
}

/// It runs anticlockwise around `left`, seen from outside.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub(crate) from: u32,
    pub(crate) to: u32,
    pub(crate) left: Face,
    pub(crate) right: Face,
}

#[derive(Clone, Default)]
pub(crate) struct Solid {
    pub(crate) points: Vec<DVec3>,
    pub(crate) edges: Vec<Edge>,
}

impl Solid {
    /// Its faces are the scaffolds 0 to 5.
    pub(crate) fn cuboid(min: DVec3, max: DVec3) -> Self {
        let bit = |corner: u32, axis: u32| (corner >> (axis % 3)) & 1;
        let point =
            |corner| DVec3::select([0, 1, 2].map(|it| bit(corner, it) == 1).into(), max, min);
        let edge = |from: u32, axis: u32| {
            let [a, b] =
                [1, 2].map(|it| Face::scaffold((axis + it) % 3 * 2 + bit(from, axis + it)));
            let (left, right) =
                if bit(from, axis + 1) == bit(from, axis + 2) { (a, b) } else { (b, a) };
            (bit(from, axis) == 0).then_some(Edge { from, to: from | 1 << axis, left, right })
        };
        let edges = (0..8).flat_map(|from| (0..3).filter_map(move |axis| edge(from, axis)));
        Self { points: (0..8).map(point).collect(), edges: edges.collect() }
    }

    /// Unlike `clone`, it keeps the memory.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.points.clone_from(&other.points);
        self.edges.clone_from(&other.edges);
    }
}

/// The points `p` with `normal · p < offset` are kept. The normal has length 1.
#[derive(Clone, Copy)]
pub(crate) struct Plane {
    pub(crate) normal: DVec3,
    pub(crate) offset: f64,
}

impl Plane {
    /// Keeps what is nearer to `own`.
    pub(crate) fn between(own: DVec3, other: DVec3) -> Self {
        let normal = (other - own).normalize();
        Self { normal, offset: 0.5 * normal.dot(own + other) }
    }
}

/// Where the border of a face leaves or re-enters what is kept.
#[derive(Clone, Copy)]
struct Crossing {
    face: Face,
    point: u32,
}

/// Cuts solids, and holds the memory for it.
#[derive(Default)]
pub(crate) struct Knife {
    /// Too little to see in single precision, and far more than rounding in double.
    tolerance: f64,
    heights: Vec<f64>,
    places: Vec<u32>,
    points: Vec<DVec3>,
    crossed: Vec<Edge>,
    leaving: Vec<Crossing>,
    entering: Vec<Crossing>,
}

const GONE: u32 = u32::MAX;

impl Knife {
    pub(crate) fn new(tolerance: f64) -> Self {
        Self { tolerance, ..Self::default() }
    }

    /// Closes the cut with `cap`. Returns whether anything was cut away.
    pub(crate) fn cut(&mut self, solid: &mut Solid, plane: Plane, cap: Face) -> bool {
        let Self { tolerance, heights, places, points, crossed, leaving, entering } = self;
        // Tidy patterns put planes exactly through the corners and along the edges of tidy meshes.
        // Cutting a hair's breadth short, by another amount for each cap, leaves no such case.
        let inset =
            *tolerance * (1.0 + f64::from(cap.0.wrapping_mul(0x9e37_79b9)) / f64::from(u32::MAX));
        let offset = plane.offset - inset;
        heights.clear();
        heights.extend(solid.points.iter().map(|point| plane.normal.dot(*point) - offset));
        if !heights.iter().fold(false, |any, &height| any | (height > 2.0 * inset)) {
            return false;
        }

        std::mem::swap(points, &mut solid.points);
        solid.points.resize(points.len(), DVec3::ZERO);
        places.resize(points.len(), GONE);
        let kept = keep_points(points, heights, &mut solid.points, places);
        solid.points.truncate(kept);

        // It only needs the length, and is never shortened.
        crossed.extend_from_slice(solid.edges.get(crossed.len()..).unwrap_or_default());
        let (whole, split) = sort_edges(&mut solid.edges, places, crossed);
        solid.edges.truncate(whole);

        leaving.clear();
        entering.clear();
        for &Edge { from, to, left, right } in &crossed[..split] {
            let (inner, outer, left, right) = match heights[from as usize] < 0.0 {
                true => (from as usize, to as usize, left, right),
                false => (to as usize, from as usize, right, left),
            };
            let (point, share) =
                (solid.points.len() as u32, heights[inner] / (heights[inner] - heights[outer]));
            solid.points.push(points[inner] + share * (points[outer] - points[inner]));
            solid.edges.push(Edge { from: places[inner], to: point, left, right });
            leaving.push(Crossing { face: left, point });
            entering.push(Crossing { face: right, point });
        }
        self.close(solid, cap);
        true
    }

    /// Joins the crossings of each face. They lie on one line, and pair up in their order along it.
    fn close(&mut self, solid: &mut Solid, cap: Face) {
        self.leaving.sort_unstable_by_key(|crossing| crossing.face);
        self.entering.sort_unstable_by_key(|crossing| crossing.face);
        let same_face = |a: &Crossing, b: &Crossing| a.face == b.face;
        let faces = self.leaving.chunk_by_mut(same_face).zip(self.entering.chunk_by_mut(same_face));
        for (leaving, entering) in faces {
            if leaving.len() > 1 {
                let at = |crossing: &Crossing| solid.points[crossing.point as usize];
                let offsets = leaving.iter().chain(&*entering).map(|it| at(it) - at(&leaving[0]));
                let axis = offsets.fold(DVec3::ZERO, |most, it| most.max(it.abs())).max_position();
                leaving.sort_unstable_by(|a, b| at(a)[axis].total_cmp(&at(b)[axis]));
                entering.sort_unstable_by(|a, b| at(a)[axis].total_cmp(&at(b)[axis]));
            }
            for (from, to) in leaving.iter().zip(&*entering) {
                solid.edges.push(Edge {
                    from: from.point,
                    to: to.point,
                    left: from.face,
                    right: cap,
                });
            }
        }
    }
}

// Which side a point or an edge is on cannot be predicted, so these two do not branch on it.

/// Copies the points below the plane to `kept`, notes their `places` there, and counts them.
fn keep_points(points: &[DVec3], heights: &[f64], kept: &mut [DVec3], places: &mut [u32]) -> usize {
    let mut count = 0;
    for ((&point, &height), place) in points.iter().zip(heights).zip(places) {
        kept[count] = point;
        *place = select_unpredictable(height < 0.0, count as u32, GONE);
        count += usize::from(height < 0.0);
    }
    count
}

/// Moves the edges that stay whole to the front, copies those that are cut to `crossed`, and counts both.
fn sort_edges(edges: &mut [Edge], places: &[u32], crossed: &mut [Edge]) -> (usize, usize) {
    let (mut whole, mut split) = (0, 0);
    for index in 0..edges.len() {
        let edge = edges[index];
        let (from, to) = (places[edge.from as usize], places[edge.to as usize]);
        crossed[split] = edge;
        split += usize::from((from == GONE) != (to == GONE));
        edges[whole] = Edge { from, to, ..edge };
        whole += usize::from((from | to) != GONE);
    }
    (whole, split)
}

/// The least and the greatest of each coordinate.
pub(crate) fn bounds(points: impl IntoIterator<Item = DVec3>) -> [DVec3; 2] {
    let empty = [DVec3::INFINITY, DVec3::NEG_INFINITY];
    points.into_iter().fold(empty, |[min, max], point| [min.min(point), max.max(point)])
}
