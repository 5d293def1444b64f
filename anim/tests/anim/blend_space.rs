use std::f32::consts::TAU;

use fastrand::Rng;
use jogak_anim::glam::{Vec2, Vec3, vec2};
use jogak_anim::*;

use crate::support::*;

fn weights(space: &BlendSpace, point: Vec2) -> Vec<f32> {
    let mut weights = vec![f32::NAN; space.positions().len()];
    space.weights(point, &mut weights).unwrap();
    weights
}

#[track_caller]
fn assert_weights(space: &BlendSpace, point: Vec2, expected: &[(usize, f32)]) {
    for (sample, found) in weights(space, point).into_iter().enumerate() {
        let expected = expected.iter().find(|e| e.0 == sample).map_or(0.0, |e| e.1);
        assert!((found - expected).abs() < 1e-5, "{:?} at {point}", weights(space, point));
    }
}

fn ring(radius: f32) -> impl Iterator<Item = Vec2> {
    (0..8).map(move |i| Vec2::from_angle(i as f32 * TAU / 8.0) * radius)
}

#[test]
fn weights_are_a_continuous_partition_that_is_exact_on_samples() {
    let mut rng = Rng::with_seed(11);
    let mut layouts = vec![
        vec![Vec2::ZERO],
        vec![Vec2::X],
        vec![Vec2::X, Vec2::Y],
        vec![-Vec2::Y, Vec2::ZERO, Vec2::Y, Vec2::Y * 2.0],
        vec![vec2(-1.0, 1.0), vec2(0.0, 1.0), vec2(1.0, 1.0)],
        vec![Vec2::X, Vec2::ZERO, Vec2::X, Vec2::ZERO, Vec2::X, Vec2::Y],
        ring(1.0).collect(),
        ring(1.0).chain(ring(2.0)).chain([Vec2::ZERO]).collect(),
    ];
    let mut on_grid = || vec2(rng.i8(-2..=2).into(), rng.i8(-2..=2).into());
    layouts.extend((2..12).map(|count| (0..count).map(|_| on_grid()).collect()));
    for layout in &layouts {
        for space in
            [BlendSpace::cartesian(layout).unwrap(), BlendSpace::directional(layout).unwrap()]
        {
            for &at in layout {
                let share = 1.0 / layout.iter().filter(|&&other| other == at).count() as f32;
                let exact: Vec<_> =
                    layout.iter().map(|&o| if o == at { share } else { 0.0 }).collect();
                assert_eq!(weights(&space, at), exact, "{layout:?} at {at}");
            }
            // Straight through the origin, and all the way round it.
            let line = |t: f32| vec2(6.0, 3.0) * (t - 0.5);
            let circle = |t: f32| Vec2::from_angle(t * TAU) * 0.9;
            for path in [&line as &dyn Fn(f32) -> Vec2, &circle] {
                let mut last = weights(&space, path(0.0));
                for point in (1..=1000).map(|step| path(step as f32 / 1000.0)) {
                    let now = weights(&space, point);
                    assert!(now.iter().all(|&weight| weight >= 0.0));
                    assert!((now.iter().sum::<f32>() - 1.0).abs() < 1e-5);
                    let jump =
                        now.iter().zip(&last).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
                    assert!(jump < 0.04, "{layout:?} jumps by {jump} at {point}");
                    last = now;
                }
            }
            for point in [Vec2::MAX, Vec2::splat(1e-40), vec2(-1e30, 1.0)] {
                assert!((weights(&space, point).iter().sum::<f32>() - 1.0).abs() < 1e-5);
            }
        }
    }
}

#[test]
fn a_line_interpolates_between_neighbours() {
    let space = BlendSpace::linear(&[4.0, 0.0, 1.0]).unwrap();
    assert_weights(&space, vec2(0.25, 9.0), &[(1, 0.75), (2, 0.25)]);
    assert_weights(&space, vec2(3.0, 0.0), &[(0, 2.0 / 3.0), (2, 1.0 / 3.0)]);
    assert_weights(&space, vec2(-5.0, 0.0), &[(1, 1.0)]);
}

#[test]
fn cartesian_weights_are_gradient_bands() {
    let mut rng = Rng::with_seed(12);
    let layout: Vec<_> = (0..9).map(|_| vector(&mut rng).truncate()).collect();
    let space = BlendSpace::cartesian(&layout).unwrap();
    for point in (0..100).map(|_| vector(&mut rng).truncate() * 1.5) {
        let influence = |&i: &Vec2| {
            let band = |&j: &Vec2| 1.0 - (point - i).dot(j - i) / (j - i).length_squared();
            layout.iter().filter(|&&j| j != i).map(band).fold(1.0, f32::min).max(0.0)
        };
        let total: f32 = layout.iter().map(influence).sum();
        let expected: Vec<_> = layout.iter().map(|i| influence(i) / total).enumerate().collect();
        assert_weights(&space, point, &expected);
    }
}

#[test]
fn eight_way_locomotion_keeps_direction_and_speed_apart() {
    let layout: Vec<_> = ring(1.0).chain(ring(3.0)).chain([Vec2::ZERO]).collect();
    let space = BlendSpace::directional(&layout).unwrap();
    assert_weights(&space, Vec2::X * 0.5, &[(0, 0.5), (16, 0.5)]);
    assert_weights(&space, Vec2::from_angle(TAU / 16.0), &[(0, 0.5), (1, 0.5)]);
    assert_weights(&space, Vec2::X * 9.0, &[(8, 1.0)]);
    let between = weights(&space, Vec2::X * 2.0);
    assert!(between[0] > 0.49 && between[8] > 0.49, "{between:?}");
}

fn slide(skeleton: &Skeleton, seconds: f32) -> Clip {
    build(skeleton, "", &[Channel::translation(0, &[0.0, seconds], &[Vec3::ZERO, Vec3::X])])
}

#[test]
fn nested_weights_multiply_and_clips_stay_in_phase() {
    let skeleton = chain(1);
    let line = || BlendSpace::linear(&[0.0, 1.0]).unwrap();
    let inner = BlendTree::new(line(), [1, 1], [slide(&skeleton, 2.0), slide(&skeleton, 4.0)]);
    let tree =
        BlendTree::new(line(), [0, 0], [slide(&skeleton, 1.0).into(), inner.unwrap()]).unwrap();
    let mix = tree.mix(&[0.5, 0.25]).unwrap();
    let found: Vec<_> = mix.clips().map(|(clip, weight)| (clip.duration(), weight)).collect();
    assert_eq!(found, [(1.0, 0.5), (2.0, 0.375), (4.0, 0.125)]);
    assert_eq!(mix.duration(), 1.75);

    let (mut playhead, mut pose) = (Playhead::default(), skeleton.rest_pose().clone());
    mix.advance(&mut playhead, 1.75 * 1.3, |_, _| {}).unwrap();
    let mut blender = Blender::new(&skeleton, RotationBlend::Eigen);
    mix.sample(playhead.fraction(), &mut blender, &mut pose).unwrap();
    assert!((pose.transform(0).unwrap().translation.x - 0.3).abs() < 1e-5);

    assert_refused(tree.mix(&[0.5]), "expected 2 parameters");
    assert_refused(tree.mix(&[0.5, f32::NAN]), "must be finite");
    assert_refused(BlendTree::new(line(), [0, 0], [slide(&skeleton, 1.0)]), "expected 2 samples");
    let strangers = [slide(&skeleton, 1.0), slide(&chain(2), 1.0)];
    assert_refused(BlendTree::new(line(), [0, 0], strangers), "another skeleton");
    assert_refused(BlendSpace::linear(&[]), "1 to 64 samples");
    assert_refused(line().weights(Vec2::NAN, &mut [0.0; 2]), "must be finite");
}

#[test]
fn footsteps_fire_once_a_cycle_while_the_weights_swing() {
    let (skeleton, mut rng) = (chain(1), Rng::with_seed(13));
    let walk = slide(&skeleton, 1.0).with_events(events(&[("L", 0.2), ("R", 0.7)])).unwrap();
    let run = slide(&skeleton, 0.5).with_events(events(&[("L", 0.15), ("R", 0.4)])).unwrap();
    let tree =
        BlendTree::new(BlendSpace::linear(&[0.0, 1.0]).unwrap(), [0, 0], [walk, run]).unwrap();
    let (mut playhead, mut steps) = (Playhead::default(), String::new());
    while playhead.phase() < 20.0 {
        let mix = tree.mix(&[rng.f32()]).unwrap();
        mix.advance(&mut playhead, 0.03, |_, event| steps += &event.name).unwrap();
    }
    assert_eq!(steps, "LR".repeat(20));
}
