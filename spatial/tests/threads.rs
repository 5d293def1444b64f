//! Queries from many threads equal those from one.

use fastrand::Rng;
use jogak_spatial::glam::{Vec3, vec3};
use jogak_spatial::{Aabb, Handle, Hit, OcclusionBuffer, Octree, Ray, SceneIndex, Sphere};

fn points(seed: u64, count: usize) -> Vec<Vec3> {
    let mut rng = Rng::with_seed(seed);
    (0..count).map(|_| vec3(rng.f32(), rng.f32(), rng.f32()) * 100.0).collect()
}

fn tree() -> Octree<usize> {
    Octree::build(points(1, 5000).into_iter().map(|at| Aabb::from_center(at, Vec3::ONE)).zip(0..))
        .unwrap()
}

fn in_sphere(tree: &Octree<usize>, sphere: &Sphere) -> Vec<Handle> {
    let mut found = Vec::new();
    tree.query(sphere, |handle, _| found.push(handle));
    found.sort();
    found
}

#[test]
fn your_own_threads_share_a_tree() {
    fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(SceneIndex<String>, OcclusionBuffer)>();

    let (tree, sphere) = (tree(), Sphere::new(Vec3::splat(50.0), 30.0));
    let expected = in_sphere(&tree, &sphere);
    assert!(expected.len() > 100);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..20).for_each(|_| assert_eq!(in_sphere(&tree, &sphere), expected)));
        }
    });
}

#[test]
fn rayon_batches_equal_loops() {
    let tree = tree();
    let (mut found, mut hits, mut neighbors) = (Vec::new(), Vec::new(), Vec::new());
    // The buffers are reused, for fewer queries and then for none.
    for count in [777, 5, 0] {
        let points = points(count as u64, count);
        let spheres: Vec<_> =
            points.iter().map(|&at| Sphere::new(at, at.x.powi(6) * 4e-11)).collect();
        tree.view().par_query(&spheres, &mut found);
        found.iter_mut().for_each(|handles| handles.sort());
        assert_eq!(
            found,
            spheres.iter().map(|sphere| in_sphere(&tree, sphere)).collect::<Vec<_>>()
        );

        let rays: Vec<_> = points.iter().map(|&at| Ray::new(at, 50.0 - at)).collect();
        let odd = |value: &usize, entry| (value % 2 == 1).then_some(entry);
        tree.view().par_cast_rays(&rays, |_, _, value, entry| odd(value, entry), &mut hits);
        let cast = |ray| tree.cast_ray(ray, |_, value, entry| odd(value, entry));
        assert_eq!(hits, rays.iter().map(cast).collect::<Vec<_>>());

        tree.view().par_nearest(&points, 3, &mut neighbors);
        let nearest = |&point| {
            let mut hits: Vec<Hit> = Vec::new();
            tree.nearest(point, 3, &mut hits);
            hits
        };
        assert_eq!(neighbors, points.iter().map(nearest).collect::<Vec<_>>());
    }
}
