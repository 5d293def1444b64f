//! Closed meshes for the tests, the example and the benchmark.

use std::f32::consts::TAU;

use jogak_fracture::Mesh;
use jogak_fracture::glam::{Vec2, Vec3, vec2, vec3};

/// A flight of steps 0.25 m high and 0.5 m deep, on a sloping slab 2 m wide.
pub(crate) fn staircase(steps: u16) -> Mesh {
    let corner = |x: u16, y: u16| vec2(0.5 * f32::from(x), 0.25 * f32::from(y));
    let mut outline: Vec<Vec2> =
        (0..steps).flat_map(|step| [corner(step, step), corner(step, step + 1)]).collect();
    outline.extend([
        corner(steps, steps),
        corner(steps, steps) - 0.5 * Vec2::Y,
        corner(2, 0) - 0.25 * Vec2::Y,
    ]);
    Mesh::prism(&outline, 2.0)
}

/// A ring of radius 1 around Y, with smooth normals and `2 * around * across` triangles.
pub(crate) fn ring(thickness: f32, around: u32, across: u32) -> Mesh {
    let mut mesh = Mesh::default();
    for (i, j) in (0..around).flat_map(|i| (0..across).map(move |j| (i, j))) {
        let [u, v] = [(i, around), (j, across)]
            .map(|(at, of)| Vec2::from_angle(TAU * at as f32 / of as f32));
        let normal = vec3(u.x * v.x, v.y, u.y * v.x);
        mesh.positions.push(vec3(u.x, 0.0, u.y) + thickness * normal);
        mesh.normals.push(normal);
        let index = |[di, dj]: [u32; 2]| (i + di) % around * across + (j + dj) % across;
        mesh.indices.extend([[0, 0], [0, 1], [1, 1], [0, 0], [1, 1], [1, 0]].map(index));
    }
    mesh
}

/// Boxes, each given by its centre and size. One with a negative size is a cavity.
pub(crate) fn boxes(boxes: &[(Vec3, Vec3)]) -> Mesh {
    let mut mesh = Mesh::default();
    for &(center, size) in boxes {
        let (unit, first) = (Mesh::cuboid(Vec3::ONE), mesh.positions.len() as u32);
        mesh.positions.extend(unit.positions.iter().map(|position| center + position * size));
        mesh.indices.extend(unit.indices.iter().map(|index| first + index));
    }
    mesh
}
