//! Breaking meshes on one thread: from the unchecked mesh to pieces with normals, mass and bonds.

#[path = "../../../spatial/fracture/tests/fracture/shapes.rs"]
mod shapes;

use std::cell::LazyCell;
use std::f32::consts::TAU;

use jogak_bench::Suite;
use jogak_bench::criterion::BatchSize;
use jogak_fracture::glam::{Vec2, Vec3, vec3};
use jogak_fracture::{
    AnchorField, Fracture, Hull, Mesh, Pattern, Piece, Region, Settings, StrainField, Structure,
};

fn main() -> std::io::Result<()> {
    let mut suite = Suite::new("fracture");
    let (cube, stairs) = (shapes::boxes(&[(Vec3::ZERO, Vec3::ONE)]), shapes::staircase(16));
    let (ring, fine_ring) = (shapes::ring(0.35, 100, 50), shapes::ring(0.35, 320, 160));
    let uniform = |pieces| Pattern::Uniform { pieces };
    let radial =
        Pattern::Radial { center: Vec3::ZERO, axis: Vec3::Z, rings: 25, spokes: 40, jitter: 0.3 };
    let bars = (0..10_000u16).map(|bar| vec3(0.0, (bar % 100).into(), (bar / 100).into()));
    let fence = shapes::boxes(&Vec::from_iter(bars.map(|center| (center, vec3(4.0, 0.5, 0.5)))));
    let hollow = shapes::boxes(&[(Vec3::ZERO, Vec3::ONE), (Vec3::ZERO, Vec3::splat(-0.98))]);
    let pane = shapes::boxes(&[(Vec3::ZERO, vec3(2.0, 2.0, 0.01))]);
    let web =
        Pattern::Radial { center: Vec3::ZERO, axis: Vec3::Z, rings: 50, spokes: 200, jitter: 0.0 };
    let halves = Pattern::Points(vec![Vec3::NEG_X, Vec3::X]);
    let cases = [
        ("10/cube", &cube, uniform(10)),
        ("2/ring-100k-triangles", &fine_ring, halves.clone()),
        ("2/fence-of-10k-bars", &fence, halves),
        ("1000/hollow", &hollow, uniform(1000)),
        ("10000/hollow", &hollow, uniform(10_000)),
        ("10000/web", &pane, web),
        ("1000/cube", &cube, uniform(1000)),
        ("1000/staircase", &stairs, uniform(1000)),
        ("1000/clustered", &stairs, Pattern::Clustered { pieces: 1000, clusters: 5, radius: 1.0 }),
        ("1000/radial", &cube, radial),
        ("1000/ring-10k-triangles", &ring, uniform(1000)),
        ("1000/ring-100k-triangles", &fine_ring, uniform(1000)),
        ("10000/staircase", &stairs, uniform(10_000)),
    ];
    for (case, mesh, pattern) in cases {
        let settings = Settings { pattern, ..Settings::default() };
        let fracture = || Fracture::new(mesh, &settings).expect("the mesh is closed");
        let checked = LazyCell::new(|| {
            let sum: f32 = fracture().pieces.iter().map(|piece| piece.mass.volume).sum();
            let whole = mesh.mass_properties(1.0).expect("the mesh is closed").volume;
            assert!((sum / whole - 1.0).abs() < 1e-3, "{case}: the pieces fill the mesh");
        });
        suite.ours(case, |b| {
            LazyCell::force(&checked);
            b.iter(fracture);
        });
    }

    let settings = Settings { pattern: uniform(1000), ..Settings::default() };
    let fracture = Fracture::new(&stairs, &settings).expect("the mesh is closed");
    suite
        .ours("hulls/1000", |b| b.iter(|| Vec::from_iter(fracture.pieces.iter().map(Piece::hull))));
    let standing =
        Structure::new(&fracture, &[AnchorField { region: Region::sphere(Vec3::ZERO, 1.5) }]);
    let crack = StrainField {
        region: Region::sphere(Vec3::new(4.0, 2.0, 0.0), 1.5),
        ..StrainField::default()
    };
    suite.ours("collapse/1000", |b| {
        let collapse = |it: &mut Structure| (it.strain(&[crack], 0.0), it.release());
        b.iter_batched_ref(|| standing.clone(), collapse, BatchSize::LargeInput);
    });
    let large = Fracture::new(&stairs, &Settings { pattern: uniform(10_000), ..settings }).unwrap();
    structure(&mut suite, &large);
    meshes(&mut suite, &fine_ring);
    suite.finish()
}

fn structure(suite: &mut Suite, fracture: &Fracture) {
    let foot = [AnchorField { region: Region::sphere(Vec3::ZERO, 1.5) }];
    suite.ours("structure/new-10000", |b| b.iter(|| Structure::new(fracture, &foot)));
    let mut standing = Structure::new(fracture, &foot);
    standing.release();
    suite.ours("structure/idle-10000", |b| b.iter(|| standing.release()));
    suite.ours("structure/hit-10000", |b| {
        let hit = |it: &mut Structure| (it.detach(5000), it.release());
        b.iter_batched_ref(|| standing.clone(), hit, BatchSize::LargeInput);
    });
}

fn meshes(suite: &mut Suite, ring: &Mesh) {
    suite.ours("mass/100k-triangles", |b| b.iter(|| ring.mass_properties(1.0)));
    suite.ours("hull/ring-51k-points", |b| b.iter(|| Hull::new(&ring.positions)));
    for corners in [1000u16, 10_000] {
        let way = |corner: u16| Vec2::from_angle(TAU * f32::from(corner) / f32::from(corners));
        let gear = Vec::from_iter((0..corners).map(|it| way(it) * f32::from(10 + it % 2)));
        suite.ours(&format!("prism/gear-{corners}"), |b| b.iter(|| Mesh::prism(&gear, 1.0)));
        let points = Mesh::prism(&Vec::from_iter((0..corners).map(way)), 1.0).positions;
        suite.ours(&format!("hull/cylinder-{corners}"), |b| b.iter(|| Hull::new(&points)));
    }
}
