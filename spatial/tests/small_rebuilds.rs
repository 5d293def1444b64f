//! A rebuild reuses its scratch memory, and must not be led by what is left there.

use jogak_spatial::glam::Vec3;
use jogak_spatial::{Aabb, Octree};

#[test]
fn a_tree_that_is_rebuilt_as_it_grows_and_shrinks_finds_everything() {
    let (mut tree, mut handles) = (Octree::new(), Vec::new());
    for step in 0..80 {
        if step < 40 {
            handles.push(
                tree.insert(Aabb::from_center(Vec3::X * step as f32, Vec3::ONE), ()).unwrap(),
            );
        } else {
            tree.remove(handles.pop().unwrap()).unwrap();
        }
        tree.rebuild();
        tree.check_invariants().unwrap();
        let mut found = 0;
        tree.query(&Aabb::from_center(Vec3::ZERO, Vec3::splat(100.0)), |_, ()| found += 1);
        assert_eq!(found, handles.len());
    }
}
