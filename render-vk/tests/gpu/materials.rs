//! What meshes and materials put in the G-buffer.

use jogak_render_vk::glam::{Affine2, Affine3A, Mat4, Vec2, Vec3, Vec4, vec3};
use jogak_render_vk::*;

use crate::studio::*;

const NEAREST: Sampler =
    Sampler { magnify: Filter::Nearest, wrap: [Wrap::Repeat; 2], ..Sampler::BILINEAR };

fn facing() -> Studio {
    Studio::new(Vec3::Z * 3.0, Vec3::ZERO)
}

#[test]
fn all_five_maps_and_vertex_colours_multiply_their_factors() {
    let mut studio = facing();
    let map = |texel, format| Some(texture(&studio.gpu, 1, &[texel], format).into());
    let desc = MaterialDesc {
        base_color: Vec4::new(1.0, 0.5, 1.0, 1.0),
        base_color_map: map([188, 255, 255, 255], PixelFormat::Srgb),
        roughness: 0.5,
        metallic: 1.0,
        metallic_roughness_map: map([0, 204, 51, 255], PixelFormat::Unorm),
        normal_map: map([204, 128, 230, 255], PixelFormat::Unorm),
        occlusion_strength: 0.5,
        occlusion_map: map([102, 0, 0, 255], PixelFormat::Unorm),
        emission: vec3(1.0, 0.25, 1.0),
        emission_map: map([188, 255, 0, 255], PixelFormat::Srgb),
        ..Default::default()
    };
    studio.mesh(
        &MeshData { colors: vec![Vec4::new(1.0, 1.0, 0.25, 1.0); 4], ..square() },
        &material(desc),
        Affine3A::IDENTITY,
    );
    assert_near(studio.view(DebugView::BaseColor).light(SIZE / 2), vec3(0.5, 0.5, 0.25), 0.01);
    assert_near(studio.view(DebugView::Material).raw(SIZE / 2), vec3(0.7, 0.4, 0.2), 0.01);
    assert_near(studio.view(DebugView::Emission).light(SIZE / 2), vec3(0.5, 0.25, 0.0), 0.01);
    assert_near(
        studio.view(DebugView::Normal).raw(SIZE / 2) * 2.0 - 1.0,
        vec3(0.6, 0.0, 0.8),
        0.02,
    );
}

#[test]
fn normal_maps_agree_with_or_without_tangents_when_mirrored_and_from_behind() {
    let mut studio = facing();
    let bump = vec3(0.48, 0.6, 0.64);
    let normal_map = Some(
        texture(
            &studio.gpu,
            1,
            &[((bump * 0.5 + 0.5) * 255.0).as_u8vec3().extend(255).into()],
            PixelFormat::Unorm,
        )
        .into(),
    );
    let both_sides =
        material(MaterialDesc { normal_map, double_sided: true, ..Default::default() });
    for tangents in [Vec::new(), vec![Vec4::new(1.0, 0.0, 0.0, 1.0); 4]] {
        for (scale, side) in [
            (Vec3::ONE, 1.0),
            (vec3(-1.0, 1.0, 1.0), 1.0),
            (vec3(1.0, -1.0, 1.0), 1.0),
            (vec3(-1.0, 1.0, -1.0), -1.0),
        ] {
            let id = studio.mesh(
                &MeshData { tangents: tangents.clone(), ..square() },
                &both_sides,
                Affine3A::from_scale(scale),
            );
            assert_near(
                studio.view(DebugView::Normal).raw(SIZE / 2) * 2.0 - 1.0,
                bump * scale * side,
                0.02,
            );
            studio.scene.remove(id).unwrap();
        }
    }
}

#[test]
fn back_faces_are_culled_and_a_mirrored_front_is_not() {
    let mut studio = facing();
    let no_normals = MeshData { normals: Vec::new(), ..square() };
    for (scale, normal) in
        [(vec3(-1.0, 1.0, 1.0), vec3(0.5, 0.5, 1.0)), (vec3(1.0, 1.0, -1.0), Vec3::ZERO)]
    {
        let id = studio.mesh(&no_normals, &matte(), Affine3A::from_scale(scale));
        assert_near(studio.view(DebugView::Normal).raw(SIZE / 2), normal, 0.01);
        studio.scene.remove(id).unwrap();
    }
}

#[test]
fn a_mask_cuts_the_surface_and_its_shadow_through_transformed_second_uvs() {
    let mut studio = facing();
    let stripes = texture(&studio.gpu, 2, &[[255, 0, 0, 255], [255, 0, 0, 100]], PixelFormat::Srgb);
    let map = Map {
        texture: stripes.clone(),
        sampler: NEAREST,
        second_uvs: true,
        transform: Affine2::from_translation(Vec2::X * 0.5),
    };
    let mut mesh = square();
    mesh.uvs.swap(0, 1);
    studio.mesh(
        &mesh,
        &material(MaterialDesc {
            base_color_map: Some(map),
            alpha: AlphaMode::Mask(0.5),
            ..Default::default()
        }),
        Affine3A::IDENTITY,
    );
    studio.block(Vec3::NEG_Z * 1.5, vec3(20.0, 20.0, 1.0), &matte());
    studio
        .scene
        .insert_light(Light { range: 10.0, ..Light::sun(vec3(0.0, -1.5, -1.0), 3.0) })
        .unwrap();
    let picture = studio.draw();
    let green = |x, y, z| picture.light(studio.pixel(vec3(x, y, z))).y;
    assert!(green(-0.5, 0.5, 0.0) > 0.3 && green(0.5, 0.5, 0.0) < 0.05);
    assert!(green(-0.5, -1.8, -1.0) > 0.3 && green(0.5, -1.8, -1.0) < 0.01);

    // The cached shadow follows a change to the texture.
    stripes.write(&studio.gpu, glam::UVec2::ZERO, stripes.size(), &[0; 8]).unwrap();
    assert!(studio.draw().light(studio.pixel(vec3(0.5, -1.8, -1.0))).y > 0.3);
}

#[test]
fn a_distant_checkerboard_is_grey() {
    let mut studio = facing();
    let checks: Vec<[u8; 4]> =
        (0..256 * 256).map(|index| [255 * ((index ^ index >> 8) & 1) as u8; 4]).collect();
    let emission_map = Some(texture(&studio.gpu, 256, &checks, PixelFormat::Srgb).into());
    studio.mesh(
        &square(),
        &material(MaterialDesc { emission_map, ..glowing_desc(Vec3::ONE) }),
        Affine3A::IDENTITY,
    );
    let picture = studio.draw();
    (0..20).for_each(|step| assert_near(picture.light(SIZE / 2 + step), Vec3::splat(0.5), 0.02));
}

#[test]
fn blended_objects_are_drawn_far_to_near_whatever_their_order() {
    let mut studio = facing();
    for (z, color) in [(0.0, Vec3::Y), (0.5, Vec3::X), (-0.5, Vec3::Z)] {
        let desc = MaterialDesc {
            base_color: Vec4::W * 0.5,
            alpha: AlphaMode::Blend,
            double_sided: true,
            ..glowing_desc(color)
        };
        studio.mesh(&square(), &material(desc), Affine3A::from_translation(Vec3::Z * z));
    }
    assert_near(studio.draw().light(SIZE / 2), vec3(0.5, 0.25, 0.125), 0.01);
    studio.camera = Camera::looking_at(Vec3::NEG_Z * 3.0, Vec3::ZERO);
    assert_near(studio.draw().light(SIZE / 2), vec3(0.125, 0.25, 0.5), 0.01);
}

#[test]
fn a_posed_mesh_matches_the_same_mesh_deformed_on_the_cpu() {
    let mut studio = Studio::new(vec3(10.0, 2.0, 5.0), Vec3::X * 10.0);
    studio.renderer.settings.lod_error = 0.0;
    studio.block(vec3(10.0, -2.5, 0.0), vec3(20.0, 1.0, 20.0), &matte());
    studio
        .scene
        .insert_light(Light { range: 15.0, ..Light::sun(vec3(0.5, -1.0, -0.6), 3.0) })
        .unwrap();
    let rest = MeshData::capsule(0.5, 2.0, 16);
    let shares = |position: &Vec3| (0.5 + 0.4 * position.y).clamp(0.0, 1.0);
    let target = |direction: Vec3| MorphTarget {
        positions: rest.normals.iter().map(|normal| normal * direction).collect(),
        normals: rest.normals.iter().map(|normal| 0.2 * normal * direction).collect(),
        tangents: Vec::new(),
    };
    let rigged = MeshData {
        joints: vec![[2, 0, 999, 0]; rest.positions.len()],
        weights: rest
            .positions
            .iter()
            .map(|position| 3.0 * Vec4::new(shares(position), 1.0 - shares(position), 0.0, 0.0))
            .collect(),
        morph_targets: vec![target(Vec3::X), target(Vec3::Y), target(Vec3::Z)],
        ..rest.clone()
    };
    let id = studio.mesh(&rigged, &matte(), Affine3A::IDENTITY);
    assert!(
        studio
            .scene
            .set_pose(id, &[Mat4::IDENTITY], &[])
            .unwrap_err()
            .to_string()
            .contains("uses 3 joints")
    );

    // The joints carry it far from its rest bounds, where a stale box would cull it.
    for (bend, weights) in [(0.9, [0.5, 0.0, -0.2]), (-0.6, [0.0, 1.0, 0.0])] {
        let base = Mat4::from_translation(Vec3::X * 10.0);
        let joints = [
            base,
            Mat4::ZERO,
            base * Mat4::from_rotation_z(bend) * Mat4::from_scale(vec3(1.5, 1.0, 1.0)),
        ];
        studio.scene.set_visible(id, true).unwrap();
        studio.scene.set_pose(id, &joints, &weights).unwrap();
        let posed = studio.draw();

        let mut baked = rest.clone();
        for (position, normal) in baked.positions.iter_mut().zip(&mut baked.normals) {
            let skin = joints[2] * shares(position) + joints[0] * (1.0 - shares(position));
            let delta = *normal * Vec3::from(weights);
            (*position, *normal) = (
                skin.transform_point3(*position + delta),
                glam::Mat3::from_mat4(skin).inverse().transpose() * (*normal + 0.2 * delta),
            );
        }
        studio.scene.set_visible(id, false).unwrap();
        let empty = studio.draw();
        let reference = studio.mesh(&baked, &matte(), Affine3A::IDENTITY);
        assert!(studio.draw().psnr(&posed) > 45.0 && empty.psnr(&posed) < 30.0);
        studio.scene.remove(reference).unwrap();
    }
}

#[test]
fn levels_of_detail_save_triangles_and_keep_the_outline() {
    let mut studio = Studio::new(Vec3::Z * 12.0, Vec3::ZERO);
    studio.mesh(
        &MeshData::torus(1.5, 0.6, 96, 48),
        &glowing(Vec3::ONE),
        Affine3A::from_rotation_x(1.0),
    );
    let [(full, many), (coarse, few)] = [0.0, 0.5].map(|lod_error| {
        studio.renderer.settings.lod_error = lod_error;
        (studio.draw().count(|color| color.x > 0.5), studio.counters.triangles)
    });
    assert!(many == 2 * 96 * 48 && few * 8 <= many, "{few} of {many} triangles");
    assert!(full.abs_diff(coarse) * 20 < full, "{coarse} pixels instead of {full}");
}

#[test]
fn replacements_of_materials_apply_in_order() {
    let mut studio = Studio::new(Vec3::Z * 5.0, Vec3::ZERO);
    let colors = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE];
    let (materials, mut random) = (colors.map(glowing), fastrand::Rng::with_seed(2));
    let cube = Object::new(&studio.cube, &materials[0], Affine3A::IDENTITY);
    let (cube, mut expected) = (studio.scene.insert(cube).unwrap(), 0);
    for _ in 0..20 {
        for _ in 0..6 {
            let [old, new] = [(); 2].map(|()| random.usize(..4));
            if random.u8(..8) == 0 {
                studio.scene.set_material(cube, &materials[new]).unwrap();
                expected = new;
            } else {
                studio.scene.replace_material(&materials[old], &materials[new]);
                expected = if expected == old { new } else { expected };
            }
        }
        assert_near(studio.draw().light(SIZE / 2), colors[expected], 0.02);
    }
}
