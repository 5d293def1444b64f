use jogak_fracture::glam::{Affine3A, Quat, Vec3, vec3};
use jogak_fracture::{
    AnchorField, Direction, Falloff, ForceField, Fracture, Mesh, Pattern, Region, StrainField,
    Structure, Timing,
};
use proptest::prelude::*;

use crate::shapes::{boxes, staircase};
use crate::{broken, cases};

/// Five cubes in a row along X, with the first one anchored.
fn beam() -> (Fracture, Structure) {
    let points = (-2..=2).map(|x| x as f32 * Vec3::X).collect();
    let fracture = broken(&Mesh::cuboid(vec3(5.0, 1.0, 1.0)), Pattern::Points(points), 0);
    let wall = AnchorField { region: Region::cuboid(-2.5 * Vec3::X, vec3(0.1, 1.0, 1.0)) };
    let structure = Structure::new(&fracture, &[wall]);
    (fracture, structure)
}

proptest! {
    #![proptest_config(cases(30))]

    #[test]
    fn exactly_the_pieces_with_no_way_to_an_anchor_come_free(seed: u64) {
        let fracture = broken(&staircase(8), Pattern::Uniform { pieces: 60 }, seed);
        let foot = AnchorField { region: Region::sphere(Vec3::ZERO, 1.1) };
        let mut structure = Structure::new(&fracture, &[foot]);
        let (mut random, mut given) = (fastrand::Rng::with_seed(seed), vec![false; fracture.pieces.len()]);
        for _ in 0..20 {
            (0..20).for_each(|_| structure.break_bond(random.usize(..fracture.bonds.len())));
            structure.detach(random.usize(..given.len()));
            structure.release().concat().into_iter().for_each(|piece| given[piece] = true);

            let mut held: Vec<bool> = fracture.pieces.iter().map(|piece| foot.pins(piece)).collect();
            for _ in 0..held.len() {
                for (_, bond) in fracture.bonds.iter().enumerate().filter(|it| structure.is_intact(it.0)) {
                    let [a, b] = bond.pieces;
                    (held[a], held[b]) = (held[a] || held[b], held[a] || held[b]);
                }
            }
            for (piece, held) in held.into_iter().enumerate() {
                prop_assert_eq!((structure.is_free(piece), given[piece]), (!held, !held));
            }
        }
    }
}

#[test]
fn a_timed_strain_frees_what_hangs_beyond_it_as_one_chunk() {
    let (_, mut structure) = beam();
    let timing = Timing { start: 1.0, ramp: 4.0, ..Timing::default() };
    let crack = StrainField {
        region: Region::sphere(-0.5 * Vec3::X, 0.2),
        timing,
        ..StrainField::default()
    };
    assert_eq!(
        [0.5, 1.9, 2.1, 3.0].map(|seconds| structure.strain(&[crack], seconds)),
        [0, 0, 1, 0]
    );
    assert_eq!(structure.release(), [[2, 3, 4]]);
    assert!(structure.release().is_empty());

    structure.detach(4);
    assert_eq!(structure.release(), [vec![2, 3], vec![4]]);
    structure.set_anchored(0, false);
    assert_eq!(structure.release(), [[0, 1]]);
}

#[test]
fn strain_can_be_directional_and_can_spread() {
    let (fracture, mut structure) = beam();
    assert!(
        fracture
            .bonds
            .iter()
            .all(|bond| (bond.area, bond.strength, bond.normal) == (1.0, 1.0, Vec3::X))
    );
    let everywhere = StrainField { region: Region::EVERYWHERE, ..StrainField::default() };
    let along = |way| StrainField { direction: Direction::Directional(way), ..everywhere };
    assert_eq!(
        [Vec3::Y, Vec3::NEG_X].map(|way| structure.clone().strain(&[along(way)], 0.0)),
        [0, 4]
    );
    let wave =
        StrainField { timing: Timing { speed: Some(1.0), ..Timing::default() }, ..everywhere };
    assert_eq!(
        [0.4, 0.6, 1.4, 1.6].map(|seconds| structure.strain(&[wave], seconds)),
        [0, 2, 0, 2]
    );
}

#[test]
fn forces_point_fade_end_and_follow_their_actor() {
    let timing = Timing { duration: Some(1.0), ..Timing::default() };
    let region = Region::sphere(Vec3::X, 4.0);
    let blast = ForceField { region, timing, falloff: Falloff::Square, ..ForceField::default() };
    assert_eq!(blast.at(3.0 * Vec3::X, 0.5), 2.5 * Vec3::X);
    assert_eq!([blast.at(6.0 * Vec3::X, 0.5), blast.at(3.0 * Vec3::X, 1.0)], [Vec3::ZERO; 2]);

    let (region, direction) =
        (Region::cuboid(Vec3::ZERO, vec3(2.0, 1.0, 1.0)), Direction::Directional(Vec3::X));
    let quarter = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
    let actor = Affine3A::from_scale_rotation_translation(Vec3::splat(2.0), quarter, 9.0 * Vec3::Z);
    let wind = ForceField { region, direction, ..ForceField::default() }.transformed(actor);
    assert!(wind.at(vec3(0.0, 3.9, 9.0), 0.0).abs_diff_eq(10.0 * Vec3::Y, 1e-4));
    assert_eq!(wind.at(vec3(2.1, 0.0, 9.0), 0.0), Vec3::ZERO);
}

#[test]
fn noise_is_smooth_bounded_and_favours_no_way() {
    let direction = Direction::Noise { wavelength: 1.0, seed: 5 };
    let field = ForceField {
        region: Region::EVERYWHERE,
        direction,
        acceleration: 1.0,
        ..ForceField::default()
    };
    let values: Vec<_> =
        (-5000..5000).map(|it| field.at(it as f32 * vec3(0.02, 0.01, 0.013), 0.0)).collect();
    assert!(
        values.windows(2).all(|pair| pair[0].distance(pair[1]) < 0.2 && pair[0].length() < 1.001)
    );
    assert!(values.iter().sum::<Vec3>().length() < 0.1 * values.len() as f32);
    assert!(values.iter().map(|value| value.length()).sum::<f32>() > 0.4 * values.len() as f32);
}

#[cfg(feature = "reflect")]
#[test]
fn fields_pass_through_reflection() {
    use jogak_reflect::ReflectExt;
    let direction = Direction::Noise { wavelength: 2.0, seed: 1 };
    let field = StrainField {
        direction,
        region: Region::cuboid(Vec3::X, Vec3::ONE),
        ..StrainField::default()
    };
    let stored = field.to_value().unwrap();
    assert_eq!(stored.to::<StrainField>().unwrap(), field);
}

#[test]
fn a_mirrored_actor_mirrors_a_turned_field() {
    let turn = Quat::from_scaled_axis(vec3(0.3, 0.5, 0.7));
    let region = Region { rotation: turn, ..Region::cuboid(Vec3::X, vec3(3.0, 0.2, 0.2)) };
    let direction = Direction::Directional(vec3(1.0, 2.0, 3.0));
    let wind = ForceField { region, direction, ..ForceField::default() };
    let inside = Vec3::X + turn * vec3(2.9, 0.1, 0.1);
    for scale in [vec3(-1.0, 1.0, 1.0), vec3(1.0, 1.0, -1.0), Vec3::NEG_ONE] {
        let actor = Affine3A::from_scale_rotation_translation(scale, turn * turn, Vec3::Y);
        let found = wind.transformed(actor).at(actor.transform_point3(inside), 0.0);
        assert!(found.abs_diff_eq(actor.transform_vector3(wind.at(inside, 0.0)), 1e-4), "{scale}");
    }
}

#[test]
fn each_bar_of_a_fence_keeps_its_own_bond() {
    let bars =
        (0..400).map(|bar| (vec3(0.0, (bar % 20) as f32, (bar / 20) as f32), vec3(4.0, 0.9, 0.9)));
    let halves = Pattern::Points(vec![Vec3::NEG_X, Vec3::X]);
    let Fracture { pieces, bonds } = broken(&boxes(&Vec::from_iter(bars)), halves, 0);
    assert_eq!((pieces.len(), bonds.len()), (800, 400));
    for bond in bonds {
        let [a, b] = bond.pieces.map(|piece| pieces[piece].mass.center);
        assert!((b - a).abs().abs_diff_eq(2.0 * Vec3::X, 1e-3));
    }
}
