//! Triangulates a face by clipping ears, after Eberly's "Triangulation by Ear Clipping".
//!
//! Unlike the usual libraries it keeps every vertex, even one in the middle of a straight side, and
//! it always finishes, so that the triangles have exactly the border they were given and a closed
//! surface stays closed.

use glam::DVec2;

/// Corners that turn by less than this many radians are straight.
const STRAIGHT: f64 = 1e-12;

#[derive(Clone, Copy)]
struct Corner {
    vertex: u32,
    at: DVec2,
}

/// Holds the memory for the work.
#[derive(Default)]
pub(crate) struct Triangulator {
    used: Vec<bool>,
    ring: Vec<Corner>,
}

impl Triangulator {
    /// Fills the loops that `edges` form; anticlockwise ones are outlines and the others holes. For
    /// each outline, `ends` gets the length of `triangles` after its own were added.
    pub(crate) fn fill(
        &mut self,
        edges: &mut [[u32; 2]],
        at: impl Fn(u32) -> DVec2,
        triangles: &mut Vec<[u32; 3]>,
        ends: &mut Vec<usize>,
    ) {
        if let [[a, b], [c, d], _] = *edges {
            triangles.push([a, b, if c == b { d } else { c }]);
            return ends.push(triangles.len());
        }
        edges.sort_unstable_by_key(|edge| edge[0]);
        self.used.clear();
        self.used.resize(edges.len(), false);
        let (mut outlines, mut holes) = (Vec::new(), Vec::new());
        for first in 0..edges.len() {
            self.trace(edges, first, &at);
            if self.ring.len() == edges.len() {
                clip_ears(&mut self.ring, triangles);
                return ends.push(triangles.len());
            }
            if self.ring.len() >= 3 {
                if area(&self.ring) < 0.0 { &mut holes } else { &mut outlines }
                    .push(self.ring.clone());
            }
        }

        // From right to left, so that a bridge never has to cross a hole that is still open.
        holes.sort_by(|a, b| b[rightmost(b)].at.x.total_cmp(&a[rightmost(a)].at.x));
        outlines.sort_by(|a, b| area(a).total_cmp(&area(b)));
        for hole in holes {
            let probe = hole[0].at;
            let around = |outline: &&mut Vec<Corner>| {
                contains(outline, probe) && area(outline) > -area(&hole)
            };
            match outlines.iter_mut().find(around) {
                Some(outline) => bridge(outline, &hole),
                None => outlines.push(hole),
            }
        }
        for mut outline in outlines {
            clip_ears(&mut outline, triangles);
            ends.push(triangles.len());
        }
    }

    /// Follows unused edges from `first` until they come back to it.
    fn trace(&mut self, edges: &[[u32; 2]], first: usize, at: impl Fn(u32) -> DVec2) {
        self.ring.clear();
        let mut current = (!self.used[first]).then_some(first);
        while let Some(index) = current {
            let [from, to] = edges[index];
            self.used[index] = true;
            self.ring.push(Corner { vertex: from, at: at(from) });
            let start = edges.partition_point(|edge| edge[0] < to);
            let mut onward = (start..edges.len()).take_while(|&next| edges[next][0] == to);
            current = onward.find(|&next| !self.used[next]);
        }
    }
}

fn sides(ring: &[Corner]) -> impl Iterator<Item = (DVec2, DVec2)> {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(a, b)| (a.at, b.at))
}

/// Twice the signed area.
fn area(ring: &[Corner]) -> f64 {
    sides(ring).map(|(a, b)| (a - ring[0].at).perp_dot(b - ring[0].at)).sum()
}

fn rightmost(ring: &[Corner]) -> usize {
    (0..ring.len()).max_by(|&a, &b| ring[a].at.x.total_cmp(&ring[b].at.x)).unwrap_or(0)
}

fn contains(ring: &[Corner], p: DVec2) -> bool {
    let passes = |&(a, b): &(DVec2, DVec2)| {
        (a.y > p.y) != (b.y > p.y) && ((b - a).perp_dot(p - a) > 0.0) == (b.y > a.y)
    };
    sides(ring).filter(passes).count() % 2 == 1
}

/// Whether `p` is clearly to the left of the line from `a` to `b`.
fn is_left(a: DVec2, b: DVec2, p: DVec2) -> bool {
    (b - a).perp_dot(p - a) > STRAIGHT * (a.distance_squared(b) + a.distance_squared(p))
}

fn around(ring: &[Corner], index: usize) -> [Corner; 3] {
    let before = index.checked_sub(1).unwrap_or(ring.len() - 1);
    [ring[before], ring[index], *ring.get(index + 1).unwrap_or(&ring[0])]
}

/// Makes a hole part of its outline, by a way there and back from the nearest corner in sight.
fn bridge(outline: &mut Vec<Corner>, hole: &[Corner]) {
    let start = rightmost(hole);
    let p = hole[start].at;
    let in_sight = |&index: &usize| {
        let [a, q, c] = around(outline, index).map(|corner| corner.at);
        let (after, before) = (is_left(q, c, p), is_left(a, q, p));
        let faces_it = if is_left(a, q, c) { after && before } else { after || before };
        let apart = |a, b, c, d| {
            (is_left(a, b, c) && is_left(a, b, d)) || (is_left(b, a, c) && is_left(b, a, d))
        };
        let blocks = |(a, b)| a != q && b != q && !apart(p, q, a, b) && !apart(a, b, p, q);
        q == p || (q.x >= p.x && faces_it && !sides(outline).any(blocks))
    };
    let mut order: Vec<usize> = (0..outline.len()).collect();
    let distance = |index: usize| outline[index].at.distance_squared(p);
    order.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
    let end = order.iter().copied().find(in_sight).unwrap_or(order[0]);
    let way = [&outline[end..=end], &hole[start..], &hole[..=start]].concat();
    outline.splice(end..end, way);
}

fn clip_ears(ring: &mut Vec<Corner>, triangles: &mut Vec<[u32; 3]>) {
    let is_convex = |ring: &[Corner], index| {
        let [a, b, c] = around(ring, index);
        is_left(b.at, c.at, a.at)
    };
    // Only these can be inside an ear. Clipping never adds one.
    let mut blockers: Vec<Corner> =
        (0..ring.len()).filter(|&it| !is_convex(ring, it)).map(|index| ring[index]).collect();
    if blockers.is_empty() {
        let fan = ring.windows(2).skip(1).map(|it| [ring[0].vertex, it[0].vertex, it[1].vertex]);
        return triangles.extend(fan);
    }

    blockers.sort_by(|a, b| a.at.x.total_cmp(&b.at.x));
    let between = |blockers: &[Corner], left: f64, right: f64| {
        let start = blockers.partition_point(|it| it.at.x < left);
        start..start + blockers[start..].partition_point(|it| it.at.x <= right)
    };

    let mut index = 0;
    while ring.len() >= 3 {
        let is_ear = |&index: &usize| {
            let [a, b, c] = around(ring, index).map(|corner| corner.at);
            let is_clear = |&Corner { at: p, .. }: &Corner| {
                is_left(a, c, p) || is_left(b, a, p) || is_left(c, b, p) || [a, b, c].contains(&p)
            };
            let (min, max) = (a.min(b).min(c), a.max(b).max(c));
            let slack = 1e-6 * (max - min).max_element();
            is_convex(ring, index)
                && blockers[between(&blockers, min.x - slack, max.x + slack)].iter().all(is_clear)
        };
        // With no ear left, the ring has no width, and the least corner does the least harm.
        let size = |index: usize| area(&around(ring, index)).abs();
        let least = || (0..ring.len()).min_by(|&a, &b| size(a).total_cmp(&size(b)));
        let ear = (index..ring.len()).chain(0..index).find(is_ear).or_else(least).unwrap_or(0);
        triangles.push(around(ring, ear).map(|corner| corner.vertex));
        let clipped = ring.remove(ear);
        // A bridge puts a vertex in the ring twice, and it blocks until both are gone.
        let level = between(&blockers, clipped.at.x, clipped.at.x);
        let is_clipped = |corner: &Corner| corner.vertex == clipped.vertex;
        if blockers[level.clone()].iter().any(is_clipped) && !ring.iter().any(is_clipped) {
            blockers.extract_if(level, |corner| is_clipped(corner)).for_each(drop);
        }
        // Moving on, not fanning out from one corner, keeps triangles from being needles.
        index = (ear + 1) % ring.len();
    }
}
