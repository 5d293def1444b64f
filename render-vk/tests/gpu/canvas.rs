//! The canvas against exact areas and known pixels.

use std::f32::consts::{FRAC_PI_2, PI};

use jogak_render_vk::glam::{UVec2, Vec2, Vec3, Vec4, uvec2, vec2};
use jogak_render_vk::*;

use crate::studio::*;

const QUARTERS: [[u8; 4]; 4] =
    [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255, 255, 255, 128]];

fn paint(gpu: &Gpu, fill: impl FnOnce(&mut Canvas)) -> (Picture, usize) {
    let (target, mut canvas) = (Texture::target(gpu, SIZE).unwrap(), Canvas::default());
    fill(&mut canvas);
    let draws = canvas.draw(&mut gpu.frame().unwrap(), &target, Load::Clear(Vec4::W)).unwrap();
    (Picture::of(gpu, &target), draws)
}

fn ink(picture: &Picture) -> f32 {
    picture.pixels().map(|pixel| picture.raw(pixel).x).sum()
}

#[test]
fn shapes_cover_their_exact_areas_with_soft_edges() {
    let (_silence, gpu) = validated(None);
    let (white, middle) = (Style::fill(Vec4::ONE), vec2(80.3, 60.1));
    let outline = Style { stroke: Vec4::ONE, stroke_width: 3.0, ..Style::default() };
    type Shape<'a> = &'a dyn Fn(&mut Canvas);
    let cases: [(f32, Shape); 7] = [
        (PI * 900.0, &|canvas| canvas.circle(middle, 30.0, &white)),
        (2.0 * PI * 90.0, &|canvas| canvas.circle(middle, 30.0, &outline)),
        (2000.0 - (4.0 - PI) * 64.0, &|canvas| {
            canvas.rectangle(middle, vec2(50.0, 40.0), 0.4, 8.0, &white)
        }),
        (1625.0, &|canvas| {
            canvas.triangle([vec2(10.0, 10.0), vec2(20.0, 70.0), vec2(65.0, 15.0)], &white)
        }),
        (400.0 + 4.0 * PI, &|canvas| {
            canvas.line(&[vec2(10.0, 10.0), vec2(90.0, 70.0)], 4.0, Vec4::ONE)
        }),
        (30.0, &|canvas| canvas.line(&[vec2(10.0, 10.0), vec2(90.0, 70.0)], 0.3, Vec4::ONE)),
        (PI * 400.0, &|canvas| {
            canvas.set_camera(Some(Camera2d {
                center: vec2(500.0, 0.0),
                zoom: 40.0,
                rotation: 1.0,
            }));
            canvas.circle(vec2(500.0, 0.0), 0.5, &white);
        }),
    ];
    for (area, shape) in cases {
        let (picture, _) = paint(&gpu, shape);
        assert!((ink(&picture) / area - 1.0).abs() < 0.02, "{} is not {area}", ink(&picture));
        assert!(picture.count(|color| (0.05..0.95).contains(&color.x)) > 50);
    }
}

#[test]
fn sprites_follow_their_sheet_camera_and_scissor() {
    let (_silence, gpu) = validated(None);
    for format in [PixelFormat::Unorm, PixelFormat::Srgb] {
        let sheet =
            SpriteSheet { texture: texture(&gpu, 2, &QUARTERS, format), cells: UVec2::splat(2) };
        let camera = Camera2d { center: vec2(10.0, 0.0), zoom: 4.0, rotation: FRAC_PI_2 };
        let (picture, draws) = paint(&gpu, |canvas| {
            for index in 0..4 {
                let center = vec2(10.0 + 20.0 * index as f32, 10.0);
                canvas.sprite(
                    &sheet.texture,
                    &Sprite {
                        center,
                        size: Vec2::splat(20.0),
                        region: sheet.region(index + 4),
                        ..Sprite::default()
                    },
                );
            }
            canvas.set_camera(Some(camera));
            canvas.set_filter(Filter::Nearest);
            canvas.set_scissor(Some([uvec2(0, 0), uvec2(95, 1000)]));
            canvas.sprite(
                &sheet.texture,
                &Sprite { center: camera.center, size: Vec2::splat(10.0), ..Sprite::default() },
            );
        });
        assert_eq!(draws, 2);
        // Even at its very edge, a cell takes nothing from its neighbour.
        for (x, color) in [(19, Vec3::X), (20, Vec3::Y), (59, Vec3::Z), (60, Vec3::splat(0.5))] {
            assert_near(picture.raw(uvec2(x, 19)), color, 0.01);
        }
        let seen = |offset: Vec2| {
            picture.raw(
                camera.pixel_from_world(SIZE).transform_point2(camera.center + offset).as_uvec2(),
            )
        };
        assert_eq!(
            [vec2(-2.0, -2.0), vec2(2.0, -2.0), vec2(-2.0, 2.0), vec2(-2.0, 4.5)].map(seen),
            [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ZERO]
        );
    }
}

#[test]
fn a_hundred_thousand_sprites_of_eight_textures_take_one_draw() {
    let (_silence, gpu) = validated(None);
    let textures: Vec<Texture> = (0..9)
        .map(|index| texture(&gpu, 1, &[[25 * index, 0, 0, 255]], PixelFormat::Unorm))
        .collect();
    for (kinds, count, expected) in [(8, 100_000, 1), (9, 9, 2)] {
        let (picture, draws) = paint(&gpu, |canvas| {
            for index in 0..count {
                let center = uvec2(index % SIZE.x, index / SIZE.x % SIZE.y).as_vec2() + 0.5;
                canvas.sprite(
                    &textures[(index % kinds) as usize],
                    &Sprite { center, ..Sprite::default() },
                );
            }
        });
        assert_eq!(draws, expected);
        (0..kinds).for_each(|x| assert_eq!(picture.bytes[4 * x as usize], 25 * x as u8));
    }
}

#[test]
fn a_texture_keeps_what_was_drawn_and_can_be_a_map() {
    let mut studio = Studio::new(Vec3::Z * 3.0, Vec3::ZERO);
    let board = Texture::target(&studio.gpu, UVec2::splat(32)).unwrap();
    studio.mesh(
        &square(),
        &material(MaterialDesc {
            emission_map: Some(board.clone().into()),
            ..glowing_desc(Vec3::ONE)
        }),
        Default::default(),
    );
    for (x, color) in [(8.0, Vec3::X), (24.0, Vec3::Z)] {
        let mut canvas = Canvas::default();
        canvas.circle(vec2(x, 16.0), 6.0, &Style::fill(color.extend(1.0)));
        canvas.draw(&mut studio.gpu.frame().unwrap(), &board, Load::Keep).unwrap();
    }
    let picture = studio.draw();
    assert_eq!(
        [-0.5, 0.0, 0.5].map(|x| picture.raw(studio.pixel(Vec3::X * x))),
        [Vec3::X, Vec3::ZERO, Vec3::Z]
    );
}

#[test]
fn text_fills_its_measure_and_survives_a_full_glyph_page() {
    let (_silence, gpu) = validated(None);
    assert!(Font::new(&gpu, &[b"not a font"]).is_err());
    let mut font = Font::new(&gpu, &[epaint_default_fonts::HACK_REGULAR]).unwrap();
    // Hack's glyphs are 1233 of 2048 units wide.
    let extent = font.measure("HHHH\nHH", 20.0);
    assert!((extent.x - 80.0 * 1233.0 / 2048.0).abs() < 0.01, "{extent}");
    assert_eq!(font.wrap("a b cd\nlongword e f", 20.0, 50.0), "a b\ncd\nlongword\ne f");
    let write = |font: &mut Font| {
        paint(&gpu, |canvas| {
            canvas.text(font, "HHHH\r\nHH", vec2(10.0, 10.0), 20.0, Vec4::ONE).unwrap()
        })
        .0
    };
    let picture = write(&mut font);
    let inked = picture
        .pixels()
        .filter(|&pixel| picture.raw(pixel).x > 0.3)
        .map(|pixel| pixel.as_vec2() - 10.0);
    let (min, max) =
        inked.fold((Vec2::MAX, Vec2::MIN), |(min, max), point| (min.min(point), max.max(point)));
    assert!(
        min.cmpge(Vec2::ZERO).all()
            && min.x < 3.0
            && max.cmple(extent).all()
            && max.cmpgt(0.8 * extent).all(),
        "{min} to {max}"
    );

    paint(&gpu, |canvas| {
        (170..190).for_each(|size| {
            canvas.text(&mut font, "ABCDEFGH", Vec2::ZERO, size as f32, Vec4::ONE).unwrap()
        })
    });
    assert!(write(&mut font) == picture);
}
