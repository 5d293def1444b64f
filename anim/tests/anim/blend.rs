use fastrand::Rng;
use jogak_anim::glam::{DMat4, DVec4, Mat4, Quat, Vec3};
use jogak_anim::*;

use crate::support::*;

/// The two largest eigenvalues and the dominant eigenvector, by Jacobi rotations.
fn exact_average(inputs: impl Iterator<Item = (Quat, f32)>) -> (f64, f64, Quat) {
    let outer = |(q, weight): (Quat, f32)| {
        let q = DVec4::from(q.as_dquat());
        DMat4::from_cols(q * q.x, q * q.y, q * q.z, q * q.w) * f64::from(weight)
    };
    let (mut matrix, mut vectors) = (inputs.map(outer).sum::<DMat4>(), DMat4::IDENTITY);
    for (p, q) in [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)].repeat(8) {
        let m = matrix.to_cols_array_2d();
        let (sin, cos) = (0.5 * (2.0 * m[p][q]).atan2(m[p][p] - m[q][q])).sin_cos();
        let mut turn = DMat4::IDENTITY.to_cols_array_2d();
        (turn[p][p], turn[p][q], turn[q][p], turn[q][q]) = (cos, sin, -sin, cos);
        let turn = DMat4::from_cols_array_2d(&turn);
        (matrix, vectors) = (turn.transpose() * matrix * turn, vectors * turn);
    }
    let mut order = [0, 1, 2, 3].map(|i| (matrix.col(i)[i], vectors.col(i)));
    order.sort_by(|a, b| b.0.total_cmp(&a.0));
    (order[0].0, order[1].0, Quat::from_vec4(order[0].1.as_vec4()))
}

fn blended(skeleton: &Skeleton, mode: RotationBlend, inputs: &[(&Pose, f32)]) -> Pose {
    let mut out = skeleton.rest_pose().clone();
    Blender::new(skeleton, mode).blend_poses(inputs, &mut out).unwrap();
    out
}

fn with_rotations(skeleton: &Skeleton, mut rotation: impl FnMut(usize) -> Quat) -> Pose {
    let mut pose = skeleton.rest_pose().clone();
    for joint in 0..pose.joint_count() {
        pose.set_transform(joint, Transform { rotation: rotation(joint), ..Transform::IDENTITY })
            .unwrap();
    }
    pose
}

#[test]
fn the_eigenvector_is_within_a_quarter_degree_of_an_exact_solver() {
    let (skeleton, mut rng) = (chain(64), Rng::with_seed(5));
    let mut hard = 0;
    for round in 0..60 {
        let base: Vec<_> = (0..64).map(|_| rotation(&mut rng)).collect();
        let axes = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(|a| a * std::f32::consts::PI);
        let inputs: Vec<_> = (0..2 + round % 5)
            .map(|nth| {
                // Half turns apart with nearly equal weights is the slowest case to converge.
                let (apart, spread) = [(0.0, 0.5), (0.0, 3.0), (1.0, 0.01)][round % 3];
                let offset = Quat::from_scaled_axis(axes[nth % 4] * apart);
                let weight = if apart > 0.0 { 1.0 + 0.02 * rng.f32() } else { rng.f32() };
                let near =
                    |j: usize| base[j] * offset * Quat::from_scaled_axis(vector(&mut rng) * spread);
                (with_rotations(&skeleton, near), weight)
            })
            .collect();
        let inputs: Vec<_> = inputs.iter().map(|(pose, weight)| (pose, *weight)).collect();
        for (joint, found) in
            blended(&skeleton, RotationBlend::Eigen, &inputs).transforms().enumerate()
        {
            let rotations =
                inputs.iter().map(|(pose, w)| (pose.transform(joint).unwrap().rotation, *w));
            let (first, second, exact) = exact_average(rotations);
            assert!((found.rotation.length() - 1.0).abs() < 1e-6);
            if second <= 0.99 * first {
                assert!(angle(found.rotation, exact).to_degrees() < 0.25, "round {round}");
                hard += usize::from(second > 0.98 * first);
            }
        }
    }
    assert!(hard > 100, "only {hard} cases were near the limit");
}

#[test]
fn equal_eigenvalues_give_a_unit_quaternion() {
    let skeleton = chain(1);
    let poses =
        [0, 1, 2, 3].map(|i| with_rotations(&skeleton, |_| Quat::from_vec4(Mat4::IDENTITY.col(i))));
    for mode in [RotationBlend::Eigen, RotationBlend::Normalized] {
        for count in 2..=4 {
            let inputs: Vec<_> = poses[..count].iter().map(|pose| (pose, 1.0)).collect();
            assert!(
                blended(&skeleton, mode, &inputs).transform(0).unwrap().rotation.is_normalized()
            );
        }
    }
}

#[test]
fn order_and_sign_do_not_matter() {
    let (skeleton, mut rng) = (chain(20), Rng::with_seed(6));
    let [a, b, c] = [(); 3].map(|()| with_rotations(&skeleton, |_| rotation(&mut rng)));
    let minus_b = with_rotations(&skeleton, |joint| -b.transform(joint).unwrap().rotation);
    let first = blended(&skeleton, RotationBlend::Eigen, &[(&a, 0.5), (&b, 0.3), (&c, 0.2)]);
    let second = blended(&skeleton, RotationBlend::Eigen, &[(&c, 2.0), (&minus_b, 3.0), (&a, 5.0)]);
    assert_close(&first, &second, 0.02, "reordered");
}

#[test]
fn the_normalised_blend_and_the_layer_match_plain_interpolation() {
    let mut rng = Rng::with_seed(7);
    let skeleton = skeleton(&mut rng, 37);
    let (a, b) = (pose(&mut rng, &skeleton), pose(&mut rng, &skeleton));
    let mix = |weights: &[f32]| {
        let mut mixed = a.clone();
        for (joint, ((a, b), &t)) in a.transforms().zip(b.transforms()).zip(weights).enumerate() {
            let (translation, scale) =
                (a.translation.lerp(b.translation, t), a.scale.lerp(b.scale, t));
            let rotation = a.rotation.lerp(b.rotation, t);
            mixed.set_transform(joint, Transform { translation, rotation, scale }).unwrap();
        }
        for (joint, t) in weights.iter().enumerate() {
            for i in skeleton.morph_range(joint) {
                mixed.morph_weights_mut()[i] += (b.morph_weights()[i] - a.morph_weights()[i]) * t;
            }
        }
        mixed
    };
    let found = blended(&skeleton, RotationBlend::Normalized, &[(&b, 0.0), (&a, 3.0), (&b, 1.0)]);
    assert_close(&found, &mix(&[0.25; 37]), 0.01, "blend");

    let weights: Vec<_> = (0..37).map(|_| rng.f32()).collect();
    let mut layered = a.clone();
    layered.layer(&b, 0.5, Some(&JointMask::new(&skeleton, &weights).unwrap())).unwrap();
    assert_close(
        &layered,
        &mix(&weights.iter().map(|w| w * 0.5).collect::<Vec<_>>()),
        0.01,
        "layer",
    );
}

#[test]
fn a_branch_inherits_the_nearest_listed_weight() {
    let mask = JointMask::from_branches(&chain(5), &[(3, 0.25), (1, 1.0)]).unwrap();
    assert_eq!(mask.weights(), [0.0, 1.0, 1.0, 0.25, 0.25]);
}

#[test]
fn an_additive_layer_scales_with_its_weight_and_mask() {
    let skeleton = chain(2);
    let turn = |joint| Channel::rotation(joint, &[0.0], &[-Quat::from_rotation_x(1.0)]);
    let channels = vec![turn(0), turn(1), Channel::translation(1, &[0.0], &[Vec3::ONE])];
    let additive = Some(Additive::Pose(skeleton.rest_pose().clone()));
    let clip =
        Clip::new(&skeleton, &ClipDesc { channels, additive, ..ClipDesc::default() }).unwrap();
    let (base, layer) = (Quat::from_rotation_y(0.7), sampled(&skeleton, &clip, 0.0));
    let mut pose = with_rotations(&skeleton, |_| base);
    pose.layer(&layer, 0.5, Some(&JointMask::new(&skeleton, &[0.0, 1.0]).unwrap())).unwrap();
    let [masked, moved] = [0, 1].map(|joint| pose.transform(joint).unwrap());
    assert!(angle(masked.rotation, base) < 1e-6);
    assert!(angle(moved.rotation, base * Quat::from_rotation_x(0.5)) < 1e-6);
    assert_eq!((moved.translation, moved.scale), (Vec3::new(0.5, 0.0, 0.5), Vec3::ONE));

    let mut blender = Blender::new(&skeleton, RotationBlend::Eigen);
    let mixed = blender.blend_poses(&[(&layer, 1.0), (skeleton.rest_pose(), 1.0)], &mut pose);
    assert!(matches!(mixed, Err(Error::Additive)));
    assert!(matches!(skeleton.local_to_model(&layer, &mut [Mat4::ZERO; 2]), Err(Error::Additive)));
}

#[test]
fn blending_clips_is_blending_their_samples() {
    let mut rng = Rng::with_seed(8);
    let skeleton = skeleton(&mut rng, 20);
    let clips = [(); 3].map(|()| {
        Clip::new(&skeleton, &clip_desc(&mut rng, &skeleton, &[Interpolation::Linear])).unwrap()
    });
    let samples =
        clips.each_ref().map(|clip| ClipSample { clip, time: rng.f32(), weight: rng.f32() });
    let poses = samples.map(|sample| sampled(&skeleton, sample.clip, sample.time));
    for mode in [RotationBlend::Eigen, RotationBlend::Normalized] {
        let mut found = pose(&mut rng, &skeleton);
        Blender::new(&skeleton, mode).blend_clips(&samples, &mut found).unwrap();
        let inputs = [0, 1, 2].map(|i| (&poses[i], samples[i].weight));
        assert_close(&found, &blended(&skeleton, mode, &inputs), 1.0, "clips");
    }
}

#[test]
fn bad_weights_are_refused_and_change_nothing() {
    let (skeleton, mut rng) = (chain(3), Rng::with_seed(9));
    let (rest, original) = (skeleton.rest_pose(), pose(&mut rng, &skeleton));
    let (mut out, mut blender) = (original.clone(), Blender::new(&skeleton, RotationBlend::Eigen));
    for weight in [f32::NAN, f32::INFINITY, -0.5] {
        assert_refused(
            blender.blend_poses(&[(rest, 1.0), (rest, weight)], &mut out),
            "blend weight",
        );
        assert_refused(out.layer(rest, weight, None), "from 0 to 1");
        assert_refused(JointMask::new(&skeleton, &[weight; 3]), "mask weight");
    }
    assert_refused(blender.blend_poses(&[(rest, 0.0)], &mut out), "sum of the blend weights");
    assert_refused(blender.blend_clips(&[], &mut out), "sum of the blend weights");
    assert_refused(
        blender.blend_poses(&[(chain(4).rest_pose(), 1.0)], &mut out),
        "another skeleton",
    );
    assert_eq!(out, original);
}

#[test]
fn a_crowd_matches_a_loop() {
    let mut rng = Rng::with_seed(10);
    let skeleton = skeleton(&mut rng, 33);
    let clip =
        Clip::new(&skeleton, &clip_desc(&mut rng, &skeleton, &[Interpolation::Linear])).unwrap();
    let mut times: Vec<_> = (0..300).map(|_| rng.f32()).collect();
    let (mut model, mut expected) = (vec![Mat4::NAN; 300 * 33], [Mat4::NAN; 33]);
    let mut crowd = Crowd::new(&skeleton, RotationBlend::Eigen);
    crowd.animate(&mut times, &mut model, |time, _, pose| clip.sample(*time, pose)).unwrap();
    for (&time, found) in times.iter().zip(model.chunks(33)) {
        skeleton.local_to_model(&sampled(&skeleton, &clip, time), &mut expected).unwrap();
        assert_eq!(found, expected);
    }
    times[250] = f32::NAN;
    assert_refused(
        crowd.animate(&mut times, &mut model, |t, _, pose| clip.sample(*t, pose)),
        "finite",
    );
}
