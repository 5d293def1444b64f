//! `./dev bench spatial [CASE]`. See docs/performance.md.

mod cases;

use cases::{occlusion, operations, plane, space};
use jogak_bench::Suite;
use jogak_bench_spatial::{Spread, World};

fn main() -> std::io::Result<()> {
    // Once it has freed a block this large, glibc keeps freed memory. Otherwise it is chance
    // whether a build, ours or a peer's, spends most of its time in page faults.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(31 << 20)));
    let mut suite = Suite::new("spatial");
    run(&mut suite);
    suite.finish()
}

fn run(suite: &mut Suite) {
    for (name, spread) in [("uniform", Spread::Uniform), ("clustered", Spread::Clustered)] {
        let world = cases::lazy(move || World::new(3, 100_000, spread));
        space::boxes(suite, name, &world);
        space::rays(suite, name, &world);
        space::frustums(suite, name, 0.3, &world);
        space::build(suite, name, &world);
        space::frames(suite, name, false, &world);
        space::nearest(suite, name, &world);
        space::pairs(suite, name, &world);
        let world = cases::lazy(move || World::new(2, 100_000, spread));
        plane::boxes(suite, name, &world);
        plane::build(suite, name, &world);
    }
    let world = cases::lazy(|| World::new(3, 100_000, Spread::Uniform));
    space::frustums(suite, "short", 0.1, &world);
    space::frustums(suite, "long", 2.0, &world);
    space::frames(suite, "take-turns", true, &world);
    space::inserts(suite, &world);
    space::awkward(suite);
    for count in [100, 1000, 10_000, 1_000_000] {
        let name = format!("n={count}");
        let world = cases::lazy(move || World::new(3, count, Spread::Uniform));
        space::boxes(suite, &name, &world);
        space::rays(suite, &name, &world);
        space::build(suite, &name, &world);
        let world = cases::lazy(move || World::new(2, count, Spread::Uniform));
        plane::boxes(suite, &name, &world);
        plane::build(suite, &name, &world);
    }
    for (size, count) in [("10k", 10_000), ("100k", 100_000)] {
        operations::all(suite, size, &cases::lazy(move || World::new(3, count, Spread::Uniform)));
    }
    occlusion::all(suite);
}
