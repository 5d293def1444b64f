//! What a game waits for outside its steady frames: loading, building a scene and starting up.

use std::cell::LazyCell;
use std::io::Cursor;

use jogak_bench::Suite;
use jogak_render_vk::glam::{Affine3A, UVec2, Vec2, Vec3, Vec4};
use jogak_render_vk::*;
use serde_json::json;

pub(crate) fn all(suite: &mut Suite, gpu: &Gpu) {
    meshes(suite, gpu);
    images(suite, gpu);
    scenes(suite, gpu);
    text(suite, gpu);
}

/// Times `work` until the GPU has finished it. `input` runs only if the case is not filtered out.
fn time<I, T>(
    (suite, gpu): (&mut Suite, &Gpu),
    case: &str,
    input: impl FnOnce() -> I,
    mut work: impl FnMut(&mut I) -> Result<T>,
) {
    let mut input = LazyCell::new(input);
    suite.ours(&format!("setup/{case}"), |bencher| {
        let input = LazyCell::force_mut(&mut input);
        bencher.iter(|| work(input).map(drop).and_then(|()| gpu.wait_idle()).unwrap());
    });
}

fn hills(triangles: u32) -> MeshData {
    let side = (triangles / 2).isqrt() + 1;
    let height =
        |index| ((index % side) as f32 * 0.11).sin() * ((index / side) as f32 * 0.07).cos();
    let heights: Vec<f32> = (0..side * side).map(height).collect();
    MeshData::height_field(Vec2::splat(100.0), UVec2::splat(side), &heights).unwrap()
}

fn meshes(suite: &mut Suite, gpu: &Gpu) {
    let upload = |data: &mut MeshData| Mesh::new(gpu, data);
    for triangles in [1000, 100_000, 1_000_000] {
        time((suite, gpu), &format!("mesh/{triangles}"), || hills(triangles), upload);
    }
    let faceted = || MeshData { normals: Vec::new(), ..hills(100_000) };
    time((suite, gpu), "mesh/100000-faceted", faceted, upload);
    for count in [1000, 10_000] {
        let cube = || MeshData::cuboid(Vec3::ONE);
        time((suite, gpu), &format!("cubes/{count}"), cube, |cube| {
            (0..count).map(|_| Mesh::new(gpu, cube)).collect::<Result<Vec<_>>>()
        });
    }
    time(
        (suite, gpu),
        "model",
        || model_file(16),
        |file| Model::from_gltf(gpu, &Gltf::from_bytes(file, None)?),
    );
}

fn noise(side: u32) -> image::RgbaImage {
    let mut random = fastrand::Rng::with_seed(1);
    image::RgbaImage::from_fn(side, side, |x, y| {
        [x as u8 / 2 + random.u8(..8), y as u8 / 2 + random.u8(..8), random.u8(..8), 255].into()
    })
}

/// A `.glb` of `parts` meshes of 20,000 triangles, each with a PNG of 1024² of its own.
fn model_file(parts: usize) -> Vec<u8> {
    let (mesh, mut png) = (hills(20_000), Vec::new());
    noise(1024).write_to(&mut Cursor::new(&mut png), image::ImageFormat::Png).unwrap();
    let (mut binary, mut views) = (Vec::new(), Vec::new());
    for bytes in [
        bytemuck::cast_slice(&mesh.positions),
        bytemuck::cast_slice(&mesh.normals),
        bytemuck::cast_slice(&mesh.uvs[0]),
        bytemuck::cast_slice(&mesh.indices),
        &png[..],
    ] {
        views.push(json!({ "buffer": 0, "byteOffset": binary.len(), "byteLength": bytes.len() }));
        binary.extend_from_slice(bytes);
    }
    let floats = |view, shape| json!({ "bufferView": view, "componentType": 5126, "count": mesh.positions.len(), "type": shape });
    let indices = json!({ "bufferView": 3, "componentType": 5125, "count": mesh.indices.len(), "type": "SCALAR" });
    let attributes = json!({ "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2 });
    let each = |item: &dyn Fn(usize) -> serde_json::Value| Vec::from_iter((0..parts).map(item));
    let document = json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "byteLength": binary.len() }],
        "bufferViews": views,
        "accessors": [floats(0, "VEC3"), floats(1, "VEC3"), floats(2, "VEC2"), indices],
        "images": each(&|_| json!({ "bufferView": 4 })),
        "textures": each(&|part| json!({ "source": part })),
        "materials": each(&|part| json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": part } } })),
        "meshes": each(&|part| json!({ "primitives": [{ "attributes": attributes, "indices": 3, "material": part }] })),
        "nodes": each(&|part| json!({ "mesh": part })),
        "scenes": [{ "nodes": each(&|part| json!(part)) }],
    });
    let chunk = |kind: &[u8], mut bytes: Vec<u8>, padding| {
        bytes.resize(bytes.len().next_multiple_of(4), padding);
        [&(bytes.len() as u32).to_le_bytes(), kind, &bytes].concat()
    };
    let chunks =
        [chunk(b"JSON", document.to_string().into(), b' '), chunk(b"BIN\0", binary, 0)].concat();
    [&b"glTF\x02\0\0\0"[..], &(chunks.len() as u32 + 12).to_le_bytes(), &chunks].concat()
}

fn images(suite: &mut Suite, gpu: &Gpu) {
    for side in [256, 4096] {
        time(
            (suite, gpu),
            &format!("texture/{side}"),
            || noise(side),
            |bytes| {
                let (size, format) = (UVec2::splat(side), PixelFormat::Srgb);
                Texture::from_pixels(gpu, &Pixels { size, bytes, format, mipmaps: true })
            },
        );
    }
    time((suite, gpu), "sky", Sky::default, |sky| Environment::sky(gpu, sky));
    for height in [1024, 4096] {
        let size = UVec2::new(2 * height, height);
        let pixels =
            || (0..size.element_product()).map(|at| Vec3::splat((at % 97) as f32)).collect();
        time((suite, gpu), &format!("panorama/{}", size.x), pixels, |pixels: &mut Vec<_>| {
            Environment::from_panorama(gpu, size, pixels)
        });
    }
}

fn scenes(suite: &mut Suite, gpu: &Gpu) {
    let material = || Material::new(MaterialDesc::default()).unwrap();
    let filled = |count: usize, materials: &[Material]| {
        let (cube, mut scene) = (Mesh::new(gpu, &MeshData::cuboid(Vec3::ONE))?, Scene::new());
        let mut random = fastrand::Rng::with_seed(1);
        let objects = materials.iter().cycle().take(count).map(|material| {
            let place = Vec3::new(random.f32(), 0.02 * random.f32(), random.f32()) * 1000.0;
            scene.insert(Object::new(&cube, material, Affine3A::from_translation(place)))
        });
        Ok::<_, Error>((objects.collect::<Result<Vec<_>>>()?, scene))
    };
    let renderer = || Renderer::new(gpu).unwrap();
    for count in [20_000, 200_000] {
        time((suite, gpu), &format!("insert/{count}"), renderer, |renderer| {
            renderer.update(&mut filled(count, &[material()])?.1)
        });
        time((suite, gpu), &format!("insert-and-remove/{count}"), renderer, |renderer| {
            let (objects, mut scene) = filled(count, &[material()])?;
            renderer.update(&mut scene)?;
            objects.into_iter().try_for_each(|object| scene.remove(object))?;
            renderer.update(&mut scene)
        });
    }
    let painted = || {
        let materials: Vec<_> = std::iter::repeat_with(material).take(1000).collect();
        let (mut scene, mut renderer) = (filled(200_000, &materials).unwrap().1, renderer());
        renderer.update(&mut scene).unwrap();
        (materials, scene, renderer)
    };
    time((suite, gpu), "replace-materials", painted, |(materials, scene, renderer)| {
        for old in materials {
            let new = material();
            scene.replace_material(&std::mem::replace(old, new.clone()), &new);
        }
        renderer.update(scene)
    });
}

fn text(suite: &mut Suite, gpu: &Gpu) {
    let font = || Font::new(gpu, &[epaint_default_fonts::UBUNTU_LIGHT]).unwrap();
    let prose = "We took the boat down past the old mill, and waited. ".repeat(200);
    let mut canvas = Canvas::default();
    time((suite, gpu), "text/10000", font, |font| {
        canvas.clear();
        canvas.text(font, &prose, Vec2::ZERO, 16.0, Vec4::ONE)
    });
    time((suite, gpu), "wrap/10000", font, |font| Ok(font.wrap(&prose, 16.0, 600.0)));
}
