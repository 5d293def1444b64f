//! glTF files, from the text to the picture.

use base64::Engine;
use jogak_render_vk::glam::{Affine3A, Vec3, vec3};
use jogak_render_vk::*;
use serde_json::{Value, json};

use crate::studio::*;

/// A fan with interleaved positions and UVs, under a node tree with a camera and a light.
fn document() -> Value {
    let corners: [[f32; 5]; 4] = [
        [-1.0, -1.0, 0.0, 0.0, 1.0],
        [1.0, -1.0, 0.0, 1.0, 1.0],
        [1.0, 1.0, 0.0, 1.0, 0.0],
        [-1.0, 1.0, 0.0, 0.0, 0.0],
    ];
    let bytes: Vec<u8> =
        corners.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect();
    json!({
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_materials_sheen"],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot", "intensity": 7, "spot": {"outerConeAngle": 0.5}}]}},
        "buffers": [{"uri": format!("data:;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes)), "byteLength": 80}],
        "bufferViews": [{"buffer": 0, "byteLength": 80, "byteStride": 20}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
            {"bufferView": 0, "byteOffset": 12, "componentType": 5126, "count": 4, "type": "VEC2"},
        ],
        "images": [{"uri": "two%20texels.png"}],
        "samplers": [{"magFilter": 9728}],
        "textures": [{"source": 0, "sampler": 0}],
        "materials": [{
            "emissiveFactor": [0.125, 0.125, 0.125],
            "emissiveTexture": {"index": 0, "extensions": {"KHR_texture_transform": {"offset": [0.5, 0]}}},
            "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
        }],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 6, "material": 0}]}],
        "cameras": [{"type": "orthographic", "orthographic": {"xmag": 2, "ymag": 2, "znear": 0, "zfar": 9}}],
        "nodes": [
            {"translation": [5, 0, 0], "children": [1, 2, 3]},
            {"mesh": 0},
            {"camera": 0, "translation": [0, 0, 3], "extensions": {"KHR_lights_punctual": {"light": 0}}},
            {"mesh": 0, "translation": [0, 0, 1], "scale": [2, 2, 2], "extensions": {"KHR_node_visibility": {"visible": false}}},
        ],
    })
}

fn save(document: &Value) -> (tempfile::TempDir, std::path::PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    image::save_buffer(
        folder.path().join("two texels.png"),
        &[255, 0, 0, 0, 255, 0],
        2,
        1,
        image::ColorType::Rgb8,
    )
    .unwrap();
    let path = folder.path().join("model.gltf");
    std::fs::write(&path, document.to_string()).unwrap();
    (folder, path)
}

#[test]
fn a_file_shows_its_camera_light_and_extensions() {
    let mut studio = Studio::new(Vec3::Z, Vec3::ZERO);
    let (_folder, path) = save(&document());
    let model = Model::open(&studio.gpu, path).unwrap();
    assert_eq!(model.warnings, ["KHR_materials_sheen is not supported; the core material is used"]);
    assert_eq!(model.bounds, Aabb::new(vec3(4.0, -1.0, 0.0), vec3(6.0, 1.0, 0.0)));
    let (node, light) = model.lights[0];
    assert_eq!(
        (node, light.position, light.direction, light.intensity),
        (2, vec3(5.0, 0.0, 3.0), Vec3::NEG_Z, 7.0)
    );

    model.insert_into(&mut studio.scene, Affine3A::IDENTITY).unwrap();
    studio.camera = model.cameras[0];
    let picture = studio.view(DebugView::Emission);
    assert_near(picture.light(studio.pixel(vec3(4.5, 0.5, 0.0))), Vec3::Y * 0.5, 0.01);
    assert_near(picture.light(studio.pixel(vec3(5.5, -0.5, 0.0))), Vec3::X * 0.5, 0.01);
    assert_eq!(picture.count(|color| color != Vec3::ZERO), 60 * 60);
}

#[test]
fn a_damaged_file_is_an_error_that_says_where() {
    let (_silence, gpu) = validated(None);
    for (pointer, value, cause) in [
        ("/images/0/uri", json!("gone.png"), "images[0]: cannot read"),
        ("/images/0/uri", json!("model.gltf"), "images[0]: it cannot be decoded"),
        (
            "/accessors/1/count",
            json!(3),
            "meshes[0].primitives[0]: a mesh has 4 vertices but 3 UVs",
        ),
        ("/accessors/0/count", json!(5), "accessors[0] runs past the end"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(9), "refers to accessors[9]"),
    ] {
        let mut damaged = document();
        *damaged.pointer_mut(pointer).unwrap() = value;
        let message = Model::open(&gpu, &save(&damaged).1).unwrap_err().to_string();
        assert!(message.contains(cause), "{message:?} does not say {cause:?}");
    }
}

/// Each number in the file is replaced in turn. The result is an error or a picture.
#[test]
fn no_number_makes_it_panic() {
    fn pointers(value: &Value, path: String, found: &mut Vec<String>) {
        match value {
            Value::Number(_) => found.push(path),
            Value::Array(items) => items
                .iter()
                .enumerate()
                .for_each(|(index, item)| pointers(item, format!("{path}/{index}"), found)),
            Value::Object(fields) => fields
                .iter()
                .for_each(|(name, field)| pointers(field, format!("{path}/{name}"), found)),
            _ => {}
        }
    }
    let mut studio = Studio::new(vec3(5.0, 0.0, 3.0), Vec3::X * 5.0);
    studio.target = Texture::target(&studio.gpu, (8, 8).into()).unwrap();
    let (mut all, mut outcomes) = (Vec::new(), [0, 0]);
    pointers(&document(), String::new(), &mut all);
    for (pointer, value) in all.iter().flat_map(|pointer| {
        [json!(0), json!(3), json!(-1e30), json!(1u64 << 40)].map(|value| (pointer, value))
    }) {
        let mut changed = document();
        *changed.pointer_mut(pointer).unwrap() = value;
        let shown = Model::open(&studio.gpu, &save(&changed).1).and_then(|model| {
            let instance = model.insert_into(&mut studio.scene, Affine3A::IDENTITY)?;
            studio.camera = model.cameras.first().copied().unwrap_or_default();
            studio.try_draw().and(instance.remove_from(&mut studio.scene))
        });
        outcomes[usize::from(shown.is_ok())] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
}

#[test]
fn loading_and_dropping_200_times_leaks_nothing() {
    let mut studio = Studio::new(vec3(5.0, 0.0, 3.0), Vec3::X * 5.0);
    studio.target = Texture::target(&studio.gpu, (8, 8).into()).unwrap();
    let (_folder, path) = save(&document());
    let used: Vec<u64> = (0..200)
        .map(|_| {
            studio.scene = Scene::new();
            Model::open(&studio.gpu, &path)
                .unwrap()
                .insert_into(&mut studio.scene, Affine3A::IDENTITY)
                .unwrap();
            studio.draw();
            studio.gpu.memory_used()
        })
        .collect();
    assert!(used[3..].iter().all(|&bytes| bytes == used[3]), "{used:?}");
    studio.scene = Scene::new();
    studio.draw();
    assert!(studio.gpu.memory_used() < used[3]);
}
