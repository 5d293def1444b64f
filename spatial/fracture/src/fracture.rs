//! Breaking a mesh, and finding which pieces touch.

use glam::{DVec3, Vec3};

use crate::piece::{Contact, Workshop};
use crate::source::Source;
use crate::voronoi::Diagram;
use crate::{Error, Mesh, Pattern, Piece};

/// How a mesh breaks.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(jogak_reflect::Reflect))]
#[cfg_attr(feature = "reflect", reflect(name = "FractureSettings"))]
pub struct Settings {
    /// Where the cracks go. The default is 50 uniform pieces.
    pub pattern: Pattern,
    /// The same seed gives the same pieces.
    pub seed: u64,
    /// The material of the new faces. The default is 1.
    pub inner_material: u32,
    /// In kg/m³. The default, 2,400, is concrete.
    pub density: f32,
    /// The strength of a bond of average area. The default is 1.
    pub strength: f32,
    /// Whether each connected part of a cell is a piece of its own, as by default. Switch it off for
    /// a mesh of separate blocks that touch, so that the pieces hold them together.
    pub split_islands: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            pattern: Pattern::default(),
            seed: 0,
            inner_material: 1,
            density: 2400.0,
            strength: 1.0,
            split_islands: true,
        }
    }
}

/// The face that two pieces share.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bond {
    /// Their places in [`Fracture::pieces`], the lower first.
    pub pieces: [usize; 2],
    /// In m².
    pub area: f32,
    /// In the space of the unbroken mesh.
    pub center: Vec3,
    /// From the first piece to the second.
    pub normal: Vec3,
    /// The strain that it withstands. It starts as [`Settings::strength`] times the square root of
    /// its area over the average; change it to make a weak spot.
    pub strength: f32,
}

/// A mesh in pieces.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fracture {
    /// Together they fill the mesh. There are more than the pattern has points where a concave mesh
    /// passes through a cell twice, and fewer where a cell misses the mesh.
    pub pieces: Vec<Piece>,
    /// One for each pair of pieces that share a face.
    pub bonds: Vec<Bond>,
}

impl Fracture {
    /// Breaks a closed mesh. It may be concave, hollow or in several parts, but must not pass through
    /// itself, which is not checked.
    pub fn new(mesh: &Mesh, settings: &Settings) -> Result<Self, Error> {
        if !(settings.density > 0.0 && settings.density.is_finite()) {
            return Err(Error::Setting("the density must be positive and finite"));
        }
        if settings.strength < 0.0 || settings.strength.is_nan() {
            return Err(Error::Setting("the strength must be 0 or more"));
        }
        let mut source = Source::new(mesh)?;
        let sites = settings.pattern.sites(&source, settings.seed)?;
        let mut diagram = Diagram::new(sites, source.half_size);
        let solid = std::mem::take(&mut source.solid);
        let mut workshop = Workshop::new(&source, settings);
        diagram.divide(solid, |site, part, sites| workshop.add(site, part, sites));

        let mut bonds = bonds(&mut workshop.contacts, &diagram.sites, source.origin);
        let mean = bonds.iter().map(|bond| f64::from(bond.area)).sum::<f64>() / bonds.len() as f64;
        // Such a face is left where cells meet only along an edge.
        bonds.retain(|bond| f64::from(bond.area) > 1e-6 * mean);
        for bond in &mut bonds {
            bond.strength = settings.strength * (f64::from(bond.area) / mean).sqrt() as f32;
        }
        Ok(Self { pieces: workshop.pieces, bonds })
    }
}

/// Two cells see the same patches from either side, so each is paired with its like.
fn bonds(contacts: &mut [Contact], sites: &[DVec3], origin: DVec3) -> Vec<Bond> {
    let pair =
        |&Contact { sites: [a, b], .. }: &Contact| u64::from(a.min(b)) << 32 | u64::from(a.max(b));
    contacts.sort_unstable_by_key(|contact| (pair(contact), contact.piece));
    let mut bonds: Vec<Bond> = Vec::with_capacity(contacts.len() / 2);
    for contacts in contacts.chunk_by_mut(|a, b| pair(a) == pair(b)) {
        let [own, other] = contacts[0].sites;
        let (near, far) = contacts.split_at_mut(contacts.partition_point(|it| it.sites[0] == own));
        let normal = (sites[other as usize] - sites[own as usize]).normalize();
        // In order along a slanted line, so that a crack through a fence is not searched whole.
        let (u, v) = normal.any_orthonormal_pair();
        let along = |contact: &Contact| contact.center.dot(0.8 * u + 0.6 * v);
        far.sort_by(|a, b| along(a).total_cmp(&along(b)));
        let first = bonds.len();
        for a in &*near {
            let passed = |offset: f64| far.partition_point(|b| along(b) < along(a) + offset);
            let close = &far[passed(-a.area.sqrt())..passed(a.area.sqrt())];
            let unlike =
                |b: &Contact| a.center.distance_squared(b.center) + (a.area - b.area).abs();
            let like = close.iter().min_by(|b, c| unlike(b).total_cmp(&unlike(c)));
            let Some(b) = like.filter(|b| unlike(b) < a.area.max(b.area)) else { continue };
            let smaller = if a.area < b.area { a } else { b };
            let (pieces, area) = ([a.piece, b.piece], smaller.area as f32);
            let (center, normal) = ((origin + smaller.center).as_vec3(), normal.as_vec3());
            bonds.extend((area > 0.0).then_some(Bond {
                pieces,
                area,
                center,
                normal,
                strength: 0.0,
            }));
        }
        bonds[first..].sort_by_key(|bond| bond.pieces);
    }
    bonds.dedup_by(|more, bond| {
        if more.pieces == bond.pieces {
            bond.area += more.area;
            bond.center = bond.center.lerp(more.center, more.area / bond.area);
        }
        more.pieces == bond.pieces
    });
    bonds
}
