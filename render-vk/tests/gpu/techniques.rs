//! Ambient occlusion and reflections against geometry.

use jogak_render_vk::glam::{UVec2, Vec3, Vec4, vec3};
use jogak_render_vk::*;

use crate::studio::*;

fn ao_settings() -> impl Iterator<Item = AoSettings> {
    let both = |method| {
        [true, false].map(|half_resolution| AoSettings {
            method,
            half_resolution,
            ..Default::default()
        })
    };
    [AoMethod::Hbao, AoMethod::Ssao].into_iter().flat_map(both)
}

#[test]
fn a_plane_is_open_and_a_corner_is_not() {
    let mut studio = Studio::new(vec3(1.0, 2.0, 4.0), Vec3::ZERO);
    studio.floor(&matte());
    let wall = studio.block(vec3(0.0, 5.0, -0.5), vec3(40.0, 10.0, 1.0), &matte());
    for projection in Studio::lenses(4.0) {
        for ao in ao_settings() {
            (studio.camera.projection, studio.renderer.settings.ao) = (projection, Some(ao));
            studio.scene.set_visible(wall, false).unwrap();
            assert_eq!(
                studio.view(DebugView::AmbientOcclusion).count(|open| open.x < 0.99),
                0,
                "{projection:?} {ao:?}"
            );

            studio.scene.set_visible(wall, true).unwrap();
            let picture = studio.view(DebugView::AmbientOcclusion);
            let [near, middle, far] =
                [0.08, 0.45, 1.5].map(|z| picture.raw(studio.pixel(Vec3::Z * z)).x);
            assert!(
                near < 0.75 && near < middle && middle < far && far > 0.99,
                "{projection:?} {ao:?}: {near} {middle} {far}"
            );
            // No bright line along the crease, and no noise either.
            let crease: Vec<f32> =
                (-20..20).map(|x| picture.raw(studio.pixel(Vec3::X * 0.05 * x as f32)).x).collect();
            assert!(crease.iter().all(|&open| open < 0.8), "{projection:?} {ao:?}: {crease:?}");
        }
    }
}

#[test]
fn an_object_far_in_front_of_a_wall_has_no_halo() {
    let mut studio = Studio::new(Vec3::Z * 6.0, Vec3::ZERO);
    studio.block(Vec3::NEG_Z * 0.5, vec3(40.0, 40.0, 1.0), &matte());
    studio.block(Vec3::Z * 3.0, Vec3::ONE, &matte());
    for ao in ao_settings() {
        studio.renderer.settings.ao = Some(ao);
        assert_eq!(
            studio.view(DebugView::AmbientOcclusion).count(|open| open.x < 0.99),
            0,
            "{ao:?}"
        );
    }
}

fn mirror_room(roughness: f32, metallic: f32) -> Studio {
    let mut studio = Studio::new(vec3(0.0, 1.5, 6.0), Vec3::ZERO);
    studio.target = Texture::target(&studio.gpu, 2 * SIZE).unwrap();
    studio.renderer.settings.ssr = Some(SsrSettings::default());
    studio.floor(&material(MaterialDesc {
        base_color: Vec4::ONE.with_x(metallic),
        roughness,
        metallic,
        ..Default::default()
    }));
    studio.block(vec3(0.5, 0.75, -0.1), vec3(1.0, 1.5, 0.2), &glowing(Vec3::X * 0.8));
    studio
}

#[test]
fn a_mirror_floor_shows_an_object_where_geometry_says() {
    let mut studio = mirror_room(0.0, 1.0);
    studio.ambient(0.1);
    for projection in Studio::lenses(5.0) {
        for half_resolution in [true, false] {
            studio.camera.projection = projection;
            studio.renderer.settings.ssr =
                Some(SsrSettings { half_resolution, ..Default::default() });
            let picture = studio.draw();
            let mirrored = |x: f32, y: f32| picture.light(studio.pixel(vec3(x, -y, 0.0)));
            for (x, y) in [(0.1, 0.1), (0.9, 0.1), (0.5, 0.7), (0.1, 1.35), (0.9, 1.35)] {
                assert_near(mirrored(x, y), Vec3::X * 0.8, 0.04);
            }
            // All around it, the sky shows.
            for (x, y) in [(-0.17, 0.7), (1.17, 0.7), (0.5, 1.7), (-2.0, 1.0)] {
                assert_near(mirrored(x, y), Vec3::splat(0.1), 0.01);
            }
            let holes = (1..26).filter(|&step| mirrored(0.5, 0.05 * step as f32).x < 0.7).count();
            assert_eq!(holes, 0, "{projection:?}");
            assert!(studio.draw() == picture);
        }
    }
}

#[test]
fn a_dielectric_reflects_by_fresnel() {
    let mut studio = mirror_room(0.0, 0.0);
    let [steep, grazing] = [4.0, 0.6].map(|height| {
        studio.camera = Camera::looking_at(vec3(0.0, height, 6.0), Vec3::ZERO);
        studio.draw().light(studio.pixel(vec3(0.5, -0.4, 0.0))).x / 0.8
    });
    assert!((0.02..0.1).contains(&steep) && (0.25..0.6).contains(&grazing), "{steep} {grazing}");
}

#[test]
fn roughness_blurs_a_silhouette_smoothly_and_more_with_distance() {
    let mut studio = mirror_room(0.3, 1.0);
    let picture = studio.draw();
    let profile = |height: f32| {
        let (from, to) =
            (studio.pixel(vec3(-1.0, -height, 0.0)), studio.pixel(vec3(0.4, -height, 0.0)));
        (from.x..to.x).map(|x| picture.light(UVec2::new(x, from.y)).x).collect::<Vec<f32>>()
    };
    let [contact, distant] = [profile(0.12), profile(1.0)];
    let ramp =
        |profile: &[f32]| profile.iter().filter(|value| (0.05..0.6).contains(*value)).count();
    assert!(
        ramp(&distant) >= 6 && 2 * ramp(&distant) > 3 * ramp(&contact),
        "{contact:?}\n{distant:?}"
    );
    assert!(distant.is_sorted_by(|a, b| *a <= b + 0.01), "speckle in {distant:?}");
}

#[test]
fn anti_aliasing_nears_a_supersampled_edge() {
    let mut studio = Studio::new(Vec3::Z * 3.0, Vec3::ZERO);
    studio.mesh(&square(), &glowing(Vec3::splat(0.8)), glam::Affine3A::from_rotation_z(0.2));
    let [jagged, smooth, reference] =
        [(false, 1.0), (true, 1.0), (false, 2.0)].map(|(anti_aliasing, render_scale)| {
            studio.renderer.settings =
                Settings { anti_aliasing, render_scale, ..studio.renderer.settings.clone() };
            studio.draw()
        });
    assert!(
        smooth.psnr(&reference) > jagged.psnr(&reference) + 3.0,
        "{} {}",
        smooth.psnr(&reference),
        jagged.psnr(&reference)
    );
}

#[test]
fn a_normal_map_does_not_reflect_its_own_surface() {
    let mut studio = Studio::new(Vec3::Z * 2.0, Vec3::ZERO);
    studio.ambient(0.5);
    // Tilted by 60°, so that the mirror ray goes into the square.
    let normal_map =
        Some(texture(&studio.gpu, 1, &[[238, 128, 191, 255]], PixelFormat::Unorm).into());
    let desc = MaterialDesc {
        base_color: Vec4::splat(0.5),
        metallic: 1.0,
        roughness: 0.0,
        normal_map,
        ..Default::default()
    };
    studio.mesh(&square(), &material(desc), Default::default());
    let without = studio.draw();
    studio.renderer.settings.ssr = Some(SsrSettings::default());
    assert!(studio.draw() == without);
}
