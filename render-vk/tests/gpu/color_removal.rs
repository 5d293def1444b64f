//! Colour removal against its definition, worked out in degrees.

use jogak_render_vk::glam::{UVec2, Vec3, vec3};
use jogak_render_vk::*;

use crate::studio::*;

const LUMINANCE: Vec3 = vec3(0.2126, 0.7152, 0.0722);
const STEP: f32 = 1.1 / 255.0;

fn remove(gpu: &Gpu, removed: Vec3, colors: &[[u8; 4]]) -> Vec<Vec3> {
    let source = texture(gpu, colors.len() as u32, colors, PixelFormat::Unorm);
    let target = Texture::target(gpu, source.size()).unwrap();
    ColorRemoval { removed }.record(&mut gpu.frame().unwrap(), &source, &target).unwrap();
    target.read(gpu).unwrap().chunks(4).map(unit).collect()
}

fn unit(bytes: &[u8]) -> Vec3 {
    vec3(bytes[0].into(), bytes[1].into(), bytes[2].into()) / 255.0
}

fn reference(color: Vec3, removed: Vec3) -> Vec3 {
    let (value, least) = (color.max_element(), color.min_element());
    if value == least {
        return color;
    }
    let top = color.max_position();
    let lean = (color[(top + 1) % 3] - color[(top + 2) % 3]) / (value - least);
    let hue = (120.0 * top as f32 + 60.0 * lean).rem_euclid(360.0);
    // Red stands at both ends of the scale.
    let weights = [0, 1, 2, 3].map(|index| {
        let primary = 120.0 * index as f32;
        (primary, (1.0 - (hue - primary).abs() / 120.0).max(0.0) * (1.0 - removed[index % 3]))
    });
    let sum: f32 = weights.iter().map(|(_, weight)| weight).sum();
    let mean = weights.iter().map(|(at, weight)| at * weight).sum::<f32>() / sum.max(1e-9);
    let shifted = [5.0, 3.0, 1.0].map(|channel: f32| {
        let sector = (channel + mean / 60.0) % 6.0;
        value - (value - least) * sector.min(4.0 - sector).clamp(0.0, 1.0)
    });
    Vec3::splat(color.dot(LUMINANCE)).lerp(shifted.into(), sum)
}

#[test]
fn without_red_red_is_grey_yellow_keeps_a_green_and_blue_is_untouched() {
    let (_silence, gpu) = validated(None);
    let found = remove(&gpu, Vec3::X, &[[255, 0, 0, 255], [255, 255, 0, 255], [0, 0, 255, 255]]);
    assert_near(found[0], Vec3::splat(0.2126), STEP);
    assert_near(found[1], vec3(0.464, 0.964, 0.464), STEP);
    assert_eq!(found[2], Vec3::Z);
}

#[test]
fn none_changes_nothing_all_leaves_grey_and_any_mix_follows_the_definition() {
    let (_silence, gpu) = validated(None);
    let mut random = fastrand::Rng::with_seed(13);
    let level = |index: u32| (index % 10 * 255 / 9) as u8;
    let colors = Vec::from_iter((0..1000).map(|n| [level(n), level(n / 10), level(n / 100), 255]));
    let originals = Vec::from_iter(colors.iter().map(|color| unit(color)));
    assert_eq!(remove(&gpu, Vec3::ZERO, &colors), originals);
    for (found, color) in remove(&gpu, Vec3::ONE, &colors).into_iter().zip(&originals) {
        assert_eq!(found, Vec3::splat(found.x));
        assert_near(found, Vec3::splat(color.dot(LUMINANCE)), STEP);
    }
    let mixes = (0..8).map(|_| random_point(&mut random, Vec3::ZERO, Vec3::ONE));
    for removed in mixes.chain(Vec3::AXES).chain(Vec3::AXES.map(|kept| 1.0 - kept)) {
        for (found, &color) in remove(&gpu, removed, &colors).into_iter().zip(&originals) {
            assert_near(found, reference(color, removed), STEP);
        }
    }
}

#[test]
fn it_is_a_post_effect_too_and_cannot_draw_in_place() {
    let mut studio = Studio::new(Vec3::Z * 6.0, Vec3::ZERO);
    studio.block(-Vec3::X, Vec3::ONE, &glowing(Vec3::X * 0.5));
    studio.block(Vec3::X, Vec3::ONE, &glowing(Vec3::Z * 0.5));
    let ([red, blue], before) = ([-Vec3::X, Vec3::X].map(|at| studio.pixel(at)), studio.draw());
    let removal = ColorRemoval { removed: Vec3::X };
    studio.renderer.settings.effects = vec![removal.effect().unwrap()];
    let after = studio.draw();
    assert_near(after.light(red), Vec3::splat(0.5 * LUMINANCE.x), 0.01);
    assert_near(after.raw(blue), before.raw(blue), STEP);

    let picture = Texture::target(&studio.gpu, UVec2::ONE).unwrap();
    assert!(removal.record(&mut studio.gpu.frame().unwrap(), &picture, &picture).is_err());
}
