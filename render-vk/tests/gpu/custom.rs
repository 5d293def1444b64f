//! Shaders from elsewhere, written in GLSL against the documented interface, and the built-in effects.

use std::process::Command;

use jogak_render_vk::glam::{Affine3A, UVec2, Vec2, Vec3, Vec4, vec3};
use jogak_render_vk::*;

use crate::studio::*;

fn spirv(name: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let (source, binary) = (
        format!("{}/tests/gpu/shaders/{name}", env!("CARGO_MANIFEST_DIR")),
        folder.path().join("out.spv"),
    );
    let output = Command::new("glslangValidator")
        .args(["-V", &source, "-o"])
        .arg(&binary)
        .output()
        .expect("glslangValidator is not installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    std::fs::read(binary).unwrap()
}

fn compile(name: &str) -> Shader {
    // SAFETY: glslang's output is valid, and these shaders follow the interface.
    unsafe { Shader::from_spirv(&spirv(name)) }.unwrap()
}

#[test]
fn a_tessellated_material_displaces_itself_and_its_shadow_and_can_be_replaced() {
    let mut studio = Studio::new(vec3(0.0, 1.0, 6.0), Vec3::Y);
    let (tessellation, fragment) =
        (Some([compile("bulge.tesc"), compile("bulge.tese")]), Some(compile("flat.frag")));
    let bulging = |height: f32, color: Vec3| {
        let (tessellation, fragment, parameters) =
            (tessellation.clone(), fragment.clone(), vec![Vec4::splat(height), color.extend(1.0)]);
        material(MaterialDesc {
            shaders: CustomShaders {
                vertex: None,
                tessellation,
                fragment,
                parameters,
                reach: height,
            },
            double_sided: true,
            ..Default::default()
        })
    };
    let (low, high) = (bulging(0.5, Vec3::X), bulging(2.0, Vec3::Y));
    studio.mesh(&MeshData::plane(Vec2::splat(2.0), UVec2::ONE), &low, Affine3A::IDENTITY);
    studio.block(vec3(0.0, 0.0, -2.5), vec3(20.0, 20.0, 1.0), &matte());
    studio
        .scene
        .insert_light(Light { range: 15.0, ..Light::sun(vec3(1.0, 0.0, -1.0), 3.0) })
        .unwrap();
    let [inside, above, shadow] =
        [Vec3::Y * 0.3, Vec3::Y * 1.5, vec3(2.0, 1.3, -2.0)].map(|point| studio.pixel(point));

    let picture = studio.draw();
    assert!(
        picture.raw(inside).abs_diff_eq(Vec3::X, 0.01)
            && picture.light(above).z > 0.3
            && picture.light(shadow).z > 0.3
    );
    studio.scene.replace_material(&low, &high);
    let picture = studio.draw();
    assert_near(picture.raw(above), Vec3::Y, 0.01);
    assert_eq!(picture.raw(shadow), Vec3::ZERO);
}

#[test]
fn a_post_pass_can_be_replaced_while_running_and_bad_ones_are_refused() {
    let mut studio = Studio::new(Vec3::Z, Vec3::ZERO);
    studio.ambient(0.25);
    for (name, gain) in [
        ("gain.frag", vec3(2.0, 1.0, 0.0)),
        ("gain.comp", vec3(0.0, 3.0, 1.0)),
        ("gain.frag", Vec3::X),
    ] {
        studio.renderer.settings.effects = vec![
            PostEffect::new("gain", [PostPass::new(&compile(name), &[gain.extend(1.0)])]).unwrap(),
        ];
        assert_near(studio.draw().light(SIZE / 2), 0.25 * gain, 0.01);
    }
    let whole = spirv("gain.comp");
    // SAFETY: none of these is accepted, and so none reaches a driver.
    let cut = |length| unsafe { Shader::from_spirv(&whole[..length]) };
    assert!((0..whole.len()).all(|length| cut(length).is_err()));
    let wrong_stage = PostEffect::new("gain", [PostPass::new(&compile("bulge.tesc"), &[])]);
    assert!(wrong_stage.unwrap_err().to_string().contains("TESSELLATION_CONTROL"));
    // A fragment pass has no storage image, and a material's bindings are not a post pass's.
    studio.renderer.settings.effects =
        vec![PostEffect::new("flat", [PostPass::new(&compile("flat.frag"), &[])]).unwrap()];
    assert!(
        studio.try_draw().err().unwrap().to_string().contains("binding 25, which is not bound")
    );
}

#[test]
fn toon_has_flat_bands_with_steps_one_pixel_wide() {
    let mut studio = Studio::new(Vec3::Z * 2.5, Vec3::ZERO);
    studio
        .scene
        .insert_light(Light { shadows: false, ..Light::sun(vec3(-1.0, -0.5, -0.5), 3.0) })
        .unwrap();
    let ball = studio.mesh(&MeshData::sphere(1.0, 64, 32), &matte(), Affine3A::IDENTITY);
    let [jagged, smooth] = [false, true].map(|smooth| {
        studio
            .scene
            .set_material(
                ball,
                &material(MaterialDesc {
                    shaders: Toon { bands: 3, smooth }.shaders(),
                    ..Default::default()
                }),
            )
            .unwrap();
        let picture = studio.draw();
        let band = |pixel| picture.light(pixel).x / (0.8 / std::f32::consts::PI);
        assert!((0..=3).all(|level| {
            picture.pixels().filter(|&pixel| (band(pixel) - level as f32).abs() < 0.06).count()
                > 400
        }));
        picture.pixels().filter(|&pixel| (band(pixel) - band(pixel).round()).abs() > 0.1).count()
    });
    assert!(
        jagged < 5 && (100..500).contains(&smooth),
        "{jagged} and {smooth} pixels lie between bands"
    );
}

#[test]
fn an_outline_rings_the_selection_and_greys_the_rest() {
    let mut studio = Studio::new(Vec3::Z * 4.0, Vec3::ZERO);
    let [chosen, _] = [-1.5, 1.5].map(|x| {
        studio.mesh(&square(), &glowing(Vec3::Y), Affine3A::from_translation(Vec3::X * x))
    });
    studio.scene.set_highlighted(chosen, true).unwrap();
    studio
        .renderer
        .settings
        .effects
        .push(Outline { color: Vec3::X, ..Outline::default() }.effect().unwrap());
    let (picture, edge) = (studio.draw(), studio.pixel(Vec3::X * -0.5));
    assert_eq!(
        [-2, 2, 6].map(|x| picture.raw(edge.saturating_add_signed((x, 0).into()))),
        [Vec3::Y, Vec3::X, Vec3::ZERO]
    );
    assert_near(picture.light(studio.pixel(Vec3::X * 1.5)), Vec3::splat(0.7152), 0.01);
}

#[test]
fn fog_follows_beers_law_and_bloom_keeps_the_light_that_it_spreads() {
    let mut studio = Studio::new(Vec3::Z * 10.0, Vec3::ZERO);
    studio.mesh(&square(), &glowing(Vec3::X), Affine3A::IDENTITY);
    studio.renderer.settings.effects =
        vec![Fog { color: Vec3::Z, density: 0.1, height: -2.0, falloff: 0.5 }.effect().unwrap()];
    let clear = (-(-1.0f32).exp()).exp();
    assert_near(studio.draw().light(SIZE / 2), vec3(clear, 0.0, 1.0 - clear), 0.02);

    let [sharp, soft] = [0.0, 0.5].map(|strength| {
        studio.renderer.settings.effects = vec![Bloom { strength, spread: 0.4 }.effect().unwrap()];
        studio.draw()
    });
    let total =
        |picture: &Picture| picture.pixels().map(|pixel| picture.light(pixel).x).sum::<f32>();
    let beside = studio.pixel(Vec3::X * 1.3);
    assert!(
        sharp.light(beside).x == 0.0
            && soft.light(beside).x > 0.03
            && (total(&soft) / total(&sharp) - 1.0).abs() < 0.05
    );
}
