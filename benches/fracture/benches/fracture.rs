//! Breaking meshes on one thread: from the unchecked mesh to pieces with normals, mass and bonds.

#[path = "../../../spatial/fracture/tests/fracture/shapes.rs"]
mod shapes;

use jogak_bench::Suite;
use jogak_fracture::glam::Vec3;
use jogak_fracture::{
    AnchorField, Fracture, Pattern, Piece, Region, Settings, StrainField, Structure,
};

fn main() -> std::io::Result<()> {
    let mut suite = Suite::new("fracture");
    let (cube, stairs) = (shapes::boxes(&[(Vec3::ZERO, Vec3::ONE)]), shapes::staircase(16));
    let (ring, fine_ring) = (shapes::ring(0.35, 100, 50), shapes::ring(0.35, 320, 160));
    let uniform = |pieces| Pattern::Uniform { pieces };
    let radial =
        Pattern::Radial { center: Vec3::ZERO, axis: Vec3::Z, rings: 25, spokes: 40, jitter: 0.3 };
    let cases = [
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
        let sum: f32 = fracture().pieces.iter().map(|piece| piece.mass.volume).sum();
        let whole = mesh.mass_properties(1.0).expect("the mesh is closed").volume;
        assert!((sum / whole - 1.0).abs() < 1e-3, "{case}: the pieces fill the mesh");
        suite.ours(case, |b| b.iter(fracture));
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
        b.iter_batched_ref(
            || standing.clone(),
            collapse,
            jogak_bench::criterion::BatchSize::LargeInput,
        );
    });
    suite.finish()
}
