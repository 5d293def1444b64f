use fastrand::Rng;
use jogak_anim::glam::Vec3;
use jogak_anim::*;

use crate::support::*;

fn points(seed: u64) -> Vec<Vec3> {
    let mut rng = Rng::with_seed(seed);
    (0..6).map(|_| vector(&mut rng) * rng.f32() * 4.0).collect()
}

/// The pyramid of interpolations of Barry and Goldman, between the two middle points.
fn pyramid(p: &[Vec3], exponent: f32, fraction: f32) -> Vec3 {
    let mut knots = [0.0; 4];
    for i in 1..4 {
        knots[i] = knots[i - 1] + p[i].distance(p[i - 1]).powf(exponent);
    }
    let t = knots[1] + (knots[2] - knots[1]) * fraction;
    let mix = |a: Vec3, b, i: usize, j: usize| a.lerp(b, (t - knots[i]) / (knots[j] - knots[i]));
    let a = [0, 1, 2].map(|i| mix(p[i], p[i + 1], i, i + 1));
    mix(mix(a[0], a[1], 0, 2), mix(a[1], a[2], 1, 3), 1, 2)
}

#[test]
fn catmull_rom_matches_its_definition() {
    let points = points(18);
    for (knots, exponent) in [(Knots::Uniform, 0.0), (Knots::Centripetal, 0.5)] {
        let spline = Spline::catmull_rom(&points, knots, true).unwrap();
        for (segment, fraction) in
            (0..6).flat_map(|i| [0.0, 0.3, 0.8].map(|fraction| (i, fraction)))
        {
            let around = [5, 0, 1, 2].map(|offset| points[(segment + offset) % 6]);
            let found = spline.position(segment as f64 + f64::from(fraction) - 12.0).unwrap();
            assert!(found.abs_diff_eq(pyramid(&around, exponent, fraction), 1e-4));
        }
    }
}

#[test]
fn hermite_meets_its_points_and_tangents() {
    let (points, tangents) = (points(19), points(20));
    let spline = Spline::hermite(&points, &tangents, false).unwrap();
    for i in 0..6 {
        assert!(spline.position(i as f64).unwrap().abs_diff_eq(points[i], 1e-6));
        assert!(spline.tangent(i as f64).unwrap().abs_diff_eq(tangents[i], 1e-6));
    }
    assert_eq!(spline.position(99.0).unwrap(), spline.position(spline.end()).unwrap());
}

#[test]
fn equal_distances_cover_equal_lengths() {
    let points = points(21);
    for spline in [
        Spline::catmull_rom(&points, Knots::Uniform, false).unwrap(),
        Spline::catmull_rom(&points, Knots::Centripetal, false).unwrap(),
        Spline::hermite(&points, &[Vec3::ZERO; 6], false).unwrap(),
    ] {
        let step = spline.length() / 50.0;
        for nth in 0..50 {
            let [from, to] =
                [nth, nth + 1].map(|n| spline.parameter_at(f64::from(n) * step).unwrap());
            let at = |i: i32| spline.position(from + (to - from) * f64::from(i) / 200.0).unwrap();
            let walked: f64 = (0..200).map(|i| f64::from(at(i).distance(at(i + 1)))).sum();
            assert!((walked / step - 1.0).abs() < 1e-3, "{walked} is not {step}");
        }
    }
}

#[test]
fn repeated_points_are_fine_and_bad_ones_are_refused() {
    let path = [Vec3::ZERO, Vec3::ZERO, Vec3::X, Vec3::X, Vec3::X * 2.0];
    let spline = Spline::catmull_rom(&path, Knots::Centripetal, false).unwrap();
    assert!((spline.length() - 2.0).abs() < 1e-9);
    assert!(
        spline
            .position(spline.parameter_at(1.5).unwrap())
            .unwrap()
            .abs_diff_eq(Vec3::X * 1.5, 1e-5)
    );
    let dot = Spline::catmull_rom(&[Vec3::Y; 3], Knots::Centripetal, true).unwrap();
    assert_eq!(dot.position(dot.parameter_at(5.0).unwrap()).unwrap(), Vec3::Y);

    assert_refused(spline.parameter_at(f64::NAN), "must be finite");
    assert_refused(Spline::catmull_rom(&path[..1], Knots::Uniform, false), "there are 1");
    assert_refused(Spline::hermite(&path, &path[..2], false), "expected 5 tangents");
}
