use std::collections::HashMap;
use std::f64::consts::PI;

use jogak_fracture::glam::{Mat3, Quat, Vec2, Vec3, vec3};
use jogak_fracture::{Error, Fracture, Hull, Mesh, Pattern, Settings, Structure};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::shapes::{boxes, ring, staircase};
use crate::{broken, cases};

fn vectors(reach: f32) -> impl Strategy<Value = Vec3> + Clone {
    [-reach..reach, -reach..reach, -reach..reach].prop_map(Vec3::from)
}

/// Points on a coarse grid, whose planes run through each other's edges and the meshes' faces.
fn grid_points() -> impl Strategy<Value = Vec3> {
    [-3..=3i8, -3..=3, -3..=3].prop_map(|point| 0.5 * Vec3::from(point.map(f32::from)))
}

fn meshes() -> impl Strategy<Value = Mesh> {
    let star = vec(0.2..2.0f32, 3..24).prop_map(|radii| {
        let step = std::f32::consts::TAU / radii.len() as f32;
        let corner = |(index, radius)| Vec2::from_angle(step * index as f32) * radius;
        Mesh::prism(&radii.iter().enumerate().map(corner).collect::<Vec<_>>(), 1.0)
    });
    let shape = prop_oneof![
        star,
        (3..10u16).prop_map(staircase),
        (0.1..0.6f32, 3..20u32, 3..10u32).prop_map(|(a, b, c)| ring(a, b, c)),
        Just(Mesh::cuboid(vec3(2.0, 1.0, 3.0))),
        Just(boxes(&[
            (Vec3::ZERO, Vec3::splat(3.0)),
            (Vec3::ZERO, Vec3::splat(-2.0)),
            (Vec3::ZERO, Vec3::ONE)
        ])),
        Just(boxes(&[
            (Vec3::ZERO, Vec3::splat(3.0)),
            (Vec3::X, -vec3(0.5, 2.0, 2.0)),
            (Vec3::NEG_X, -vec3(0.5, 2.0, 2.0)),
            (Vec3::ZERO, Vec3::splat(-0.5)),
        ])),
    ];
    (shape, proptest::option::of(vectors(3.0))).prop_map(|(mut mesh, turn)| {
        let turn = Quat::from_scaled_axis(turn.unwrap_or_default());
        mesh.positions.iter_mut().chain(&mut mesh.normals).for_each(|it| *it = turn * *it);
        mesh
    })
}

fn patterns() -> impl Strategy<Value = Pattern> {
    let jitter = prop_oneof![Just(0.0), 0.0..1.0f32];
    let axis = prop_oneof![Just(Vec3::Z), vectors(1.0)];
    prop_oneof![
        (1..60u32).prop_map(|pieces| Pattern::Uniform { pieces }),
        (1..60u32, 1..4u32, 0.05..2.0f32)
            .prop_map(|(pieces, clusters, radius)| Pattern::Clustered { pieces, clusters, radius }),
        (grid_points(), axis, 1..5u32, 1..12u32, jitter).prop_map(
            |(center, axis, rings, spokes, jitter)| Pattern::Radial {
                center,
                axis,
                rings,
                spokes,
                jitter
            }
        ),
        vec(grid_points(), 1..60).prop_map(Pattern::Points),
    ]
}

/// How often the surface wraps the point, from the solid angles of its triangles.
fn winding(mesh: &Mesh, point: Vec3) -> f64 {
    let angle = |corners: [Vec3; 3]| {
        let [a, b, c] = corners.map(|corner| (corner.as_dvec3() - point.as_dvec3()).normalize());
        a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    mesh.triangles().map(angle).sum::<f64>() / (2.0 * PI)
}

fn is_closed(triangles: impl Iterator<Item = [Vec3; 3]>) -> bool {
    let mut balance = HashMap::new();
    for [a, b, c] in triangles.map(|it| it.map(|corner| corner.to_array().map(f32::to_bits))) {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *balance.entry((from.min(to), from.max(to))).or_insert(0) += from.cmp(&to) as i32;
        }
    }
    balance.values().all(|&balance| balance == 0)
}

fn volume(mesh: &Mesh) -> f32 {
    mesh.triangles().map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

/// The area of each triangle, negative if it faces away from its normals, and its material.
fn areas(mesh: &Mesh) -> impl Iterator<Item = (f32, u32)> {
    mesh.triangles().enumerate().map(|(index, [a, b, c])| {
        let normal = mesh.normals[mesh.indices[3 * index] as usize];
        (0.5 * (b - a).cross(c - a).dot(normal), mesh.materials[index])
    })
}

fn check_hull(hull: &Hull, points: &[Vec3]) {
    let corners = || hull.triangles.iter().map(|it| it.map(|index| hull.points[index as usize]));
    assert!(is_closed(corners()));
    assert_eq!(hull.triangles.len(), 2 * hull.points.len() - 4);
    assert!(hull.points.iter().all(|point| points.contains(point)));
    let size = points.iter().map(|point| point.distance(points[0])).fold(0.0, f32::max);
    for [a, b, c] in corners() {
        let normal = (b - a).cross(c - a);
        assert!(points.iter().all(|point| normal.dot(point - a) <= 1e-4 * size.powi(3)));
    }
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn pieces_are_closed_do_not_overlap_and_fill_the_mesh(
        mesh in meshes(), pattern in patterns(), seed: u64, probes in vec(vectors(1.0), 20),
    ) {
        let mesh = Mesh { normals: Vec::new(), ..mesh };
        let Fracture { pieces, .. } = broken(&mesh, pattern, seed);
        let sum: f32 = pieces.iter().map(|piece| volume(&piece.mesh)).sum();
        prop_assert!((sum / volume(&mesh) - 1.0).abs() < 1e-4, "{sum} of {}", volume(&mesh));
        for piece in &pieces {
            prop_assert!(is_closed(piece.mesh.triangles()));
            prop_assert!((volume(&piece.mesh) - piece.mass.volume).abs() < 1e-5 * sum);
            let folded = areas(&piece.mesh).map(|(area, _)| area).fold(0.0, f32::min);
            prop_assert!(folded > -1e-5, "a triangle of area {folded}");
            check_hull(&piece.hull().unwrap(), &piece.mesh.positions);
        }
        for (probe, near) in probes.into_iter().zip(pieces.iter().cycle()) {
            let point = near.mass.center + probe * near.mass.volume.cbrt() + 1e-3 * vec3(1.1, 1.7, 2.3);
            let windings = pieces.iter().map(|it| winding(&it.mesh, point - it.mass.center).abs());
            prop_assert!((windings.sum::<f64>() - winding(&mesh, point)).abs() < 1e-3);
        }
    }

    #[test]
    fn bonds_cover_the_inner_faces_and_hold_a_mesh_together(pieces in 2..80u32, seed: u64) {
        let fracture = broken(&ring(0.3, 12, 6), Pattern::Uniform { pieces }, seed);
        let mut bonded = vec![0.0; fracture.pieces.len()];
        for bond in &fracture.bonds {
            prop_assert!(bond.pieces[0] < bond.pieces[1]);
            bond.pieces.iter().for_each(|&piece| bonded[piece] += bond.area);
        }
        for (piece, bonded) in fracture.pieces.iter().zip(bonded) {
            let inner: f32 = areas(&piece.mesh).filter(|it| it.1 == 1).map(|it| it.0).sum();
            prop_assert!((inner - bonded).abs() < 2e-3, "{inner} and {bonded}");
        }
        prop_assert_eq!(Structure::new(&fracture, &[]).release().len(), 1);
    }

    #[test]
    fn a_hull_holds_its_points(points in prop_oneof![vec(grid_points(), 30..200), vec(vectors(9.0), 4..200)]) {
        check_hull(&Hull::new(&points).unwrap(), &points);
    }

    #[test]
    fn a_mesh_with_a_triangle_missing_or_flipped_is_open(mut mesh in meshes(), at: prop::sample::Index, flip: bool) {
        let at = 3 * at.index(mesh.indices.len() / 3);
        if flip { mesh.indices.swap(at, at + 1) } else { mesh.indices.drain(at..at + 3); }
        let is_open = matches!(Fracture::new(&mesh, &Settings::default()), Err(Error::Open { .. }));
        prop_assert!(is_open);
    }

    #[test]
    fn a_mesh_that_passes_through_itself_gives_closed_pieces(
        outline in vec(grid_points(), 3..12), pattern in patterns(),
    ) {
        let mesh = Mesh::prism(&outline.iter().map(|it| it.truncate()).collect::<Vec<_>>(), 1.0);
        if let Ok(fracture) = Fracture::new(&mesh, &Settings { pattern, ..Settings::default() }) {
            prop_assert!(fracture.pieces.iter().all(|piece| is_closed(piece.mesh.triangles())));
        }
    }
}

#[test]
fn each_piece_is_the_part_nearest_to_a_point() {
    let mut random = fastrand::Rng::with_seed(3);
    let points: Vec<_> =
        (0..300).map(|_| vec3(random.f32(), random.f32(), random.f32()) - 0.5).collect();
    let fracture = broken(&Mesh::cuboid(Vec3::ONE), Pattern::Points(points.clone()), 0);
    assert_eq!(fracture.pieces.len(), 300);
    let nearest =
        |to: Vec3| *points.iter().min_by(|a, b| a.distance(to).total_cmp(&b.distance(to))).unwrap();
    for piece in &fracture.pieces {
        let own = nearest(piece.mass.center);
        for corner in piece.mesh.positions.iter().map(|position| piece.mass.center + position) {
            assert!(own.distance(corner) < nearest(corner).distance(corner) + 1e-5);
        }
    }
}

#[test]
fn mass_properties_match_the_formula_and_add_up() {
    let (turn, center) = (Mat3::from_axis_angle(vec3(0.6, 0.0, 0.8), 1.0), vec3(50.0, 0.0, -20.0));
    let mut mesh = Mesh::cuboid(vec3(1.0, 2.0, 3.0));
    mesh.positions.iter_mut().for_each(|position| *position = center + turn * *position);
    let inertia = turn * Mat3::from_diagonal(vec3(13.0, 10.0, 5.0) * 1200.0) * turn.transpose();
    let whole = mesh.mass_properties(2400.0).unwrap();
    assert!((whole.mass - 14_400.0).abs() < 0.2 && whole.center.abs_diff_eq(center, 1e-4));
    assert!(whole.inertia.abs_diff_eq(inertia, 0.5));

    let about_center = broken(&mesh, Pattern::default(), 1).pieces.into_iter().map(|piece| {
        let d = piece.mass.center - center;
        let shift =
            Mat3::IDENTITY * d.length_squared() - Mat3::from_cols(d * d.x, d * d.y, d * d.z);
        piece.mass.inertia + shift * piece.mass.mass
    });
    assert!(about_center.sum::<Mat3>().abs_diff_eq(inertia, 0.5));
}

#[test]
fn outer_faces_keep_their_looks_and_inner_ones_get_their_own() {
    let mut mesh = ring(0.4, 16, 8);
    mesh.uvs = mesh.positions.iter().map(|position| 3.0 * position.truncate()).collect();
    mesh.materials =
        mesh.triangles().map(|[a, b, c]| if (a + b + c).y > 0.0 { 4 } else { 5 }).collect();
    let settings = Settings { inner_material: 9, ..Settings::default() };
    for piece in Fracture::new(&mesh, &settings).unwrap().pieces {
        let [top, bottom, inner] = [4, 5, 9].map(|material| piece.mesh.indices_of(material));
        assert!(!inner.is_empty());
        assert_eq!(top.len() + bottom.len() + inner.len(), piece.mesh.indices.len());
        for (indices, side) in [(top, 1.0), (bottom, -1.0)] {
            for index in indices.into_iter().map(|index| index as usize) {
                let at = piece.mass.center + piece.mesh.positions[index];
                assert!(
                    side * at.y > -1e-5
                        && piece.mesh.uvs[index].abs_diff_eq(3.0 * at.truncate(), 1e-4)
                );
                assert!(
                    piece.mesh.normals[index].dot((at - at.with_y(0.0).normalize()).normalize())
                        > 0.99
                );
            }
        }
    }
}

#[test]
fn a_seed_decides_the_pieces_and_patterns_shape_them() {
    let (pane, uniform) = (Mesh::cuboid(vec3(4.0, 4.0, 0.1)), Pattern::Uniform { pieces: 96 });
    assert_eq!(broken(&pane, uniform.clone(), 1), broken(&pane, uniform.clone(), 1));
    assert_ne!(broken(&pane, uniform.clone(), 1), broken(&pane, uniform.clone(), 2));
    let by_size = |pattern| {
        let mut pieces = broken(&pane, pattern, 1).pieces;
        pieces.sort_by(|a, b| a.mass.volume.total_cmp(&b.mass.volume));
        pieces
    };
    let clustered = by_size(Pattern::Clustered { pieces: 96, clusters: 2, radius: 0.5 });
    assert!(5.0 * clustered[48].mass.volume < by_size(uniform)[48].mass.volume);
    let radial =
        Pattern::Radial { center: Vec3::X, axis: Vec3::Z, rings: 8, spokes: 12, jitter: 0.0 };
    assert_eq!(
        by_size(radial).iter().filter(|it| it.mass.center.distance(Vec3::X) < 0.3).count(),
        12
    );
}

#[test]
fn separate_parts_are_separate_pieces_unless_asked() {
    let hollow =
        [(Vec3::ZERO, Vec3::splat(3.0)), (Vec3::ZERO, Vec3::splat(-2.0)), (Vec3::ZERO, Vec3::ONE)];
    let volumes = |split_islands| {
        let settings = Settings {
            pattern: Pattern::Uniform { pieces: 1 },
            split_islands,
            ..Settings::default()
        };
        let pieces = Fracture::new(&boxes(&hollow), &settings).unwrap().pieces;
        pieces.iter().map(|piece| piece.mass.volume.round()).collect::<Vec<_>>()
    };
    assert_eq!((volumes(true), volumes(false)), (vec![19.0, 1.0], vec![20.0]));
}

#[test]
fn degenerate_input_is_an_error() {
    let cube = || Mesh::cuboid(Vec3::ONE);
    let error = |mesh: Mesh| Fracture::new(&mesh, &Settings::default()).unwrap_err();
    assert_eq!(error(Mesh::default()), Error::NoVolume);
    assert_eq!(error(Mesh::prism(&[], 1.0)), Error::NoVolume);
    assert_eq!(error(Mesh::cuboid(vec3(1.0, 1.0, 0.0))), Error::NoVolume);
    assert_eq!(error(Mesh::cuboid(Vec3::ZERO)), Error::NoVolume);
    assert_eq!(error(Mesh::cuboid(vec3(1.0, 1.0, -1.0))), Error::InsideOut);
    assert!(matches!(error(Mesh::cuboid(Vec3::NAN)), Error::NotFinite(_)));
    assert_eq!(
        error(Mesh { indices: vec![0, 1, 8], ..cube() }),
        Error::Index { index: 8, vertices: 8 }
    );
    let short = error(Mesh { uvs: vec![Vec2::ZERO], ..cube() });
    assert_eq!(short.to_string(), "the mesh has 1 uvs, but needs 8");

    let error =
        |pattern| Fracture::new(&cube(), &Settings { pattern, ..Settings::default() }).unwrap_err();
    assert_eq!(error(Pattern::Uniform { pieces: 0 }), Error::Count(0));
    assert_eq!(error(Pattern::Uniform { pieces: 1 << 30 }), Error::Count(1 << 30));
    assert!(matches!(error(Pattern::Points(vec![Vec3::NAN])), Error::Setting(_)));
    assert_eq!(Hull::new(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::X + Vec3::Y]), None);
    assert_eq!(Hull::new(&[]), None);
}
