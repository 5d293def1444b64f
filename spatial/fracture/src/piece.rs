//! From a cell's part of the solid to pieces that can be drawn.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec2, Vec3};

use crate::mass::Moments;
use crate::polygon::Triangulator;
use crate::solid::{Face, Solid};
use crate::source::{Source, crossing};
use crate::{Hull, MassProperties, Mesh, Settings};

/// A part that has less than this share of its cell's volume is dust, and is left out.
const DUST: f64 = 1e-5;

/// One fragment.
#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    /// Closed, with every list filled. Positions count from the centre of mass, so a body placed at
    /// `mass.center` draws the piece where it was.
    pub mesh: Mesh,
    /// Its weight, and its place in the unbroken mesh.
    pub mass: MassProperties,
}

impl Piece {
    /// The convex hull of [`Piece::mesh`], for a collider.
    pub fn hull(&self) -> Option<Hull> {
        Hull::new(&self.mesh.positions)
    }
}

/// A connected part of the face that a piece turns toward another cell.
pub(crate) struct Contact {
    /// The piece's own, then the other.
    pub(crate) sites: [u32; 2],
    pub(crate) piece: usize,
    pub(crate) area: f64,
    pub(crate) center: DVec3,
}

/// A connected part of a face.
struct Patch {
    face: Face,
    normal: DVec3,
    triangles: Range<usize>,
    /// The vertex that stands for all that are connected to this patch.
    shell: u32,
}

pub(crate) struct Workshop<'a> {
    source: &'a Source<'a>,
    settings: &'a Settings,
    pub(crate) pieces: Vec<Piece>,
    pub(crate) contacts: Vec<Contact>,
    scratch: Scratch,
}

#[derive(Default)]
struct Scratch {
    triangulator: Triangulator,
    sides: Vec<(Face, [u32; 2])>,
    border: Vec<[u32; 2]>,
    ends: Vec<usize>,
    triangles: Vec<[u32; 3]>,
    patches: Vec<Patch>,
    leaders: Vec<u32>,
    /// For each point, the latest vertex that was made of it.
    vertices: Vec<u32>,
}

impl<'a> Workshop<'a> {
    pub(crate) fn new(source: &'a Source<'a>, settings: &'a Settings) -> Self {
        Self { source, settings, pieces: vec![], contacts: vec![], scratch: Scratch::default() }
    }

    /// Makes a piece of each connected part of a cell.
    pub(crate) fn add(&mut self, site: u32, solid: &Solid, sites: &[DVec3]) {
        self.triangulate(solid, |other| sites[other as usize] - sites[site as usize]);
        let Scratch { triangles, patches, leaders, vertices, .. } = &mut self.scratch;
        // Once serves every shell, since no point is in two.
        vertices.clear();
        vertices.resize(solid.points.len(), u32::MAX);
        if self.settings.split_islands {
            find_shells(solid.points.len(), triangles, patches, leaders);
            adopt_cavities(solid, triangles, patches);
        }
        let patches = std::mem::take(patches);
        let mut shells: Vec<_> = patches
            .chunk_by(|a, b| a.shell == b.shell)
            .map(|shell| (shell, moments(solid, triangles, shell)))
            .collect();
        let whole: f64 = shells.iter().map(|(_, moments)| moments.volume()).sum();
        let least = (DUST * whole).max(1e-15 * self.source.moments.volume());
        shells.retain(|(_, moments)| moments.volume() > least);
        for (shell, moments) in shells {
            let (anchor, density) = (solid.points[0], self.settings.density);
            let mass = moments.properties(density, self.source.origin + anchor);
            let mesh = self.mesh(solid, shell, mass.center.as_dvec3() - self.source.origin);
            self.note_contacts(site, solid, shell);
            self.pieces.push(Piece { mesh, mass });
        }
        self.scratch.patches = patches;
    }

    fn triangulate(&mut self, solid: &Solid, toward: impl Fn(u32) -> DVec3) {
        let Scratch { triangulator, sides, border, ends, triangles, patches, .. } =
            &mut self.scratch;
        sides.clear();
        triangles.clear();
        patches.clear();
        for edge in &solid.edges {
            sides.extend([(edge.left, [edge.from, edge.to]), (edge.right, [edge.to, edge.from])]);
        }
        sides.sort_unstable_by_key(|side| side.0);
        for sides in sides.chunk_by(|a, b| a.0 == b.0) {
            let face = sides[0].0;
            let of_triangle = face.triangle().map(|triangle| {
                let [a, b, c] = self.source.corners(triangle);
                (b - a).cross(c - a)
            });
            let normal = of_triangle.or(face.neighbour().map(&toward)).unwrap_or_default();
            let normal = normal.normalize_or(DVec3::Y);
            let (u, v) = normal.any_orthonormal_pair();
            let flat = |point: u32| {
                let point = solid.points[point as usize];
                DVec2::new(u.dot(point), v.dot(point))
            };
            border.clear();
            border.extend(sides.iter().map(|side| side.1));
            let mut start = triangles.len();
            triangulator.fill(border, flat, triangles, ends);
            for end in ends.drain(..) {
                let triangles = std::mem::replace(&mut start, end)..end;
                if !triangles.is_empty() {
                    patches.push(Patch { face, normal, triangles, shell: 0 });
                }
            }
        }
    }

    fn mesh(&mut self, solid: &Solid, shell: &[Patch], center: DVec3) -> Mesh {
        let Scratch { triangles, vertices, .. } = &mut self.scratch;
        let count: usize = shell.iter().map(|patch| patch.triangles.len()).sum();
        let corners = count + 2 * shell.len();
        let mut mesh = Mesh {
            positions: Vec::with_capacity(corners),
            indices: Vec::with_capacity(3 * count),
            normals: Vec::with_capacity(corners),
            uvs: Vec::with_capacity(corners),
            materials: Vec::with_capacity(count),
        };
        for patch in shell {
            let first = mesh.positions.len() as u32;
            for &point in triangles[patch.triangles.clone()].as_flattened() {
                let vertex = &mut vertices[point as usize];
                if !(first..u32::MAX).contains(vertex) {
                    *vertex = mesh.positions.len() as u32;
                    let point = solid.points[point as usize];
                    let (normal, uv) = shading(self.source, patch, point);
                    mesh.positions.push((point - center).as_vec3());
                    mesh.normals.push(normal);
                    mesh.uvs.push(uv);
                }
                mesh.indices.push(*vertex);
            }
            let material = match patch.face.triangle() {
                Some(triangle) => self.source.mesh.materials.get(triangle).copied().unwrap_or(0),
                None => self.settings.inner_material,
            };
            mesh.materials.resize(mesh.indices.len() / 3, material);
        }
        mesh
    }

    fn note_contacts(&mut self, site: u32, solid: &Solid, shell: &[Patch]) {
        for patch in shell {
            let Some(other) = patch.face.neighbour() else { continue };
            let (mut area, mut sum) = (0.0, DVec3::ZERO);
            for [a, b, c] in corners(solid, &self.scratch.triangles, patch) {
                let part = 0.5 * patch.normal.dot((b - a).cross(c - a));
                (area, sum) = (area + part, sum + part * (a + b + c));
            }
            if area > 0.0 {
                let (piece, center) = (self.pieces.len(), sum / (3.0 * area));
                self.contacts.push(Contact { sites: [site, other], piece, area, center });
            }
        }
    }
}

/// The normal and texture coordinates that the mesh had at a point, or else those of a flat face.
fn shading(source: &Source<'_>, patch: &Patch, point: DVec3) -> (Vec3, Vec2) {
    let (Mesh { normals, uvs, .. }, world) = (source.mesh, (point + source.origin).as_vec3());
    let mut normal = patch.normal.as_vec3();
    // Along the nearest axis, so that a texture runs on from one piece to the next.
    let mut uv = match normal.abs().max_position() {
        0 => Vec2::new(world.z, -world.y),
        1 => Vec2::new(world.x, world.z),
        _ => Vec2::new(world.x, -world.y),
    };
    if let Some(triangle) = patch.face.triangle().filter(|_| normals.len() + uvs.len() > 0) {
        let [a, b, c] = source.corners(triangle).map(|corner| corner - point);
        let areas =
            DVec3::from([b.cross(c), c.cross(a), a.cross(b)].map(|it| it.dot(patch.normal)));
        let weights = Some((areas / areas.element_sum()).as_vec3()).filter(|it| it.is_finite());
        let (weights, [i, j, k]) = (weights.unwrap_or(Vec3::X), source.vertices(triangle));
        if !normals.is_empty() {
            let blend = weights.x * normals[i] + weights.y * normals[j] + weights.z * normals[k];
            normal = blend.normalize_or(normal);
        }
        if !uvs.is_empty() {
            uv = weights.x * uvs[i] + weights.y * uvs[j] + weights.z * uvs[k];
        }
    }
    (normal, uv)
}

fn corners(
    solid: &Solid,
    triangles: &[[u32; 3]],
    patch: &Patch,
) -> impl Iterator<Item = [DVec3; 3]> {
    let triangles = triangles[patch.triangles.clone()].iter();
    let at = |point: u32| solid.points[point as usize];
    triangles.map(move |&[a, b, c]| [at(a), at(b), at(c)])
}

/// About the solid's first point, which keeps the sums of a small piece small.
fn moments(solid: &Solid, triangles: &[[u32; 3]], shell: &[Patch]) -> Moments {
    let (mut moments, anchor) = (Moments::default(), solid.points[0]);
    for patch in shell {
        for [a, b, c] in corners(solid, triangles, patch) {
            moments.add([a - anchor, b - anchor, c - anchor]);
        }
    }
    moments
}

/// Sorts the patches into connected surfaces.
fn find_shells(
    points: usize,
    triangles: &[[u32; 3]],
    patches: &mut [Patch],
    leaders: &mut Vec<u32>,
) {
    fn leader(leaders: &mut [u32], mut point: u32) -> u32 {
        while leaders[point as usize] != point {
            leaders[point as usize] = leaders[leaders[point as usize] as usize];
            point = leaders[point as usize];
        }
        point
    }
    leaders.clear();
    leaders.extend(0..points as u32);
    for triangle in triangles {
        let found = triangle.map(|point| leader(leaders, point));
        let least = found[0].min(found[1]).min(found[2]);
        found.into_iter().for_each(|point| leaders[point as usize] = least);
    }
    for patch in &mut *patches {
        patch.shell = leader(leaders, triangles[patch.triangles.start][0]);
    }
    patches.sort_by_key(|patch| patch.shell);
}

/// A surface that faces inward is the wall of a cavity, and belongs to the smallest one around it.
fn adopt_cavities(solid: &Solid, triangles: &[[u32; 3]], patches: &mut [Patch]) {
    if patches.first().map(|patch| patch.shell) == patches.last().map(|patch| patch.shell) {
        return;
    }
    let shells = patches.chunk_by(|a, b| a.shell == b.shell);
    let mut shells: Vec<_> =
        shells.map(|it| (it, moments(solid, triangles, it).volume())).collect();
    shells.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut owners = Vec::new();
    for &(cavity, volume) in shells.iter().take_while(|(_, volume)| *volume < 0.0) {
        let Some([a, b, c]) = corners(solid, triangles, &cavity[0]).next() else { continue };
        // Uneven weights keep the ray off the edges of a symmetrical mesh.
        let probe = 0.2137 * a + 0.3319 * b + 0.4544 * c;
        let encloses = |&&(shell, size): &&(&[Patch], f64)| {
            let walls = shell.iter().flat_map(|patch| corners(solid, triangles, patch));
            size > -volume && walls.map(|corners| crossing(probe, corners)).sum::<i32>() > 0
        };
        let owner = shells.iter().find(encloses).or(shells.last());
        owners.extend(owner.map(|(owner, _)| (cavity[0].shell, owner[0].shell)));
    }
    owners.sort_unstable();
    for patch in &mut *patches {
        if let Ok(index) = owners.binary_search_by_key(&patch.shell, |(cavity, _)| *cavity) {
            patch.shell = owners[index].1;
        }
    }
    patches.sort_by_key(|patch| patch.shell);
}
