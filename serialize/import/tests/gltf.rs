//! The glTF reader against the specification's rules.
#![cfg(feature = "gltf")]

use base64::Engine;
use jogak_import::gltf::glam::Vec2;
use jogak_import::gltf::{Error, Gltf};
use serde_json::{Value, json};

/// A document whose one buffer and first view hold `bytes`, with `rest` merged in.
fn document(bytes: &[u8], rest: Value) -> Value {
    let uri = format!("data:;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes));
    let mut all = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"uri": uri, "byteLength": bytes.len()}],
        "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}],
    });
    all.as_object_mut().unwrap().extend(rest.as_object().unwrap().clone());
    all
}

fn open(bytes: &[u8], rest: Value) -> Result<Gltf, Error> {
    Gltf::from_bytes(document(bytes, rest).to_string().as_bytes(), None)
}

fn refusal(rest: Value) -> String {
    open(&[0; 4], rest).unwrap_err().to_string()
}

#[test]
fn interleaved_normalised_and_sparse_data_decode() {
    let file = open(
        &[0, 255, 9, 9, 51, 0, 9, 9, 1, 255, 255],
        json!({
            "bufferViews": [
                {"buffer": 0, "byteLength": 8, "byteStride": 4},
                {"buffer": 0, "byteOffset": 8, "byteLength": 3},
            ],
            "accessors": [
                {"bufferView": 0, "componentType": 5121, "normalized": true, "count": 2, "type": "VEC2"},
                {"componentType": 5120, "count": 3, "type": "VEC2", "sparse": {"count": 1,
                    "indices": {"bufferView": 1, "componentType": 5121},
                    "values": {"bufferView": 1, "byteOffset": 1}}},
                {"bufferView": 0, "componentType": 5126, "count": 3, "type": "SCALAR"},
                {"componentType": 5126, "count": 1u64 << 40, "type": "SCALAR"},
            ],
        }),
    )
    .unwrap();
    assert_eq!(file.vectors::<2>(0).unwrap(), [[0.0, 1.0], [0.2, 0.0]]);
    assert_eq!(file.floats(1).unwrap(), [0.0, 0.0, -1.0, -1.0, 0.0, 0.0]);
    assert!(file.floats(2).unwrap_err().to_string().contains("past the end"));
    assert!(file.floats(3).unwrap_err().to_string().contains("limit"));
    assert!(file.vectors::<3>(0).unwrap_err().to_string().contains("2 components, not 3"));
}

#[test]
fn strips_and_fans_of_every_index_type_become_lists() {
    for (component, size) in [(5121, 1), (5123, 2), (5125, 4)] {
        let bytes: Vec<u8> =
            [3u32, 2, 1, 0].iter().flat_map(|index| index.to_le_bytes()[..size].to_vec()).collect();
        let triangles = |mode: u32, vertices: u32| {
            let file = open(
                &bytes,
                json!({
                    "accessors": [
                        {"componentType": 5126, "count": vertices, "type": "VEC3"},
                        {"bufferView": 0, "componentType": component, "count": 4, "type": "SCALAR"},
                    ],
                    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "mode": mode}]}],
                }),
            )?;
            file.triangles(&file.meshes[0].primitives[0])
        };
        assert_eq!(triangles(4, 4).unwrap(), [3, 2, 1]);
        assert_eq!(triangles(5, 4).unwrap(), [3, 2, 1, 2, 0, 1]);
        assert_eq!(triangles(6, 4).unwrap(), [2, 1, 3, 1, 0, 3]);
        assert!(triangles(4, 3).unwrap_err().to_string().contains("index 3 is out of range"));
    }
}

#[test]
fn broken_references_are_named() {
    let primitive = json!({"meshes": [{"primitives": [{"attributes": {"POSITION": 7}}]}]});
    assert_eq!(refusal(primitive), "meshes[0] refers to accessors[7], but there are 0");
    assert!(refusal(json!({"nodes": [{"children": [1]}, {"children": [0]}]})).contains("cycle"));
    assert!(refusal(json!({"nodes": [{"children": [1, 1]}, {}]})).contains("more than one parent"));
    let view = json!({"bufferViews": [{"buffer": 0, "byteOffset": u64::MAX, "byteLength": 2}]});
    assert!(refusal(view).contains("past the end"));
    let remote = json!({"buffers": [{"uri": "https://example.com/a.bin", "byteLength": 4}]});
    assert!(refusal(remote).contains("not a path on this computer"));
}

#[test]
fn required_extensions_are_refused_by_name_unless_a_material_can_fall_back() {
    let requiring = |name| json!({"extensionsRequired": [name], "extensionsUsed": [name]});
    assert!(
        refusal(requiring("KHR_draco_mesh_compression")).contains("KHR_draco_mesh_compression")
    );
    let file = open(&[0; 4], requiring("KHR_materials_sheen")).unwrap();
    assert_eq!(file.ignored_material_extensions().collect::<Vec<_>>(), ["KHR_materials_sheen"]);
}

#[test]
fn escaped_uris_and_a_byte_order_mark_are_read() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("조각 1.bin"), [1, 2, 3, 4]).unwrap();
    let text = document(
        &[0; 4],
        json!({
            "buffers": [{"uri": "%EC%A1%B0%EA%B0%81%201.bin", "byteLength": 4}],
            "images": [{"bufferView": 0}, {"uri": "gone.png"}],
        }),
    );
    let path = folder.path().join("a.gltf");
    std::fs::write(&path, format!("\u{feff}{text}")).unwrap();
    let file = Gltf::open(path).unwrap();
    assert_eq!(*file.image_bytes(0).unwrap(), [1, 2, 3, 4]);
    assert!(file.image_bytes(1).unwrap_err().to_string().contains("gone.png"));
}

#[test]
fn every_truncation_of_a_glb_is_an_error() {
    let json =
        document(&[0; 4], json!({"buffers": [{"byteLength": 4}], "images": [{"bufferView": 0}]}))
            .to_string();
    let word = |value: usize| (value as u32).to_le_bytes();
    let parts: [&[u8]; 9] = [
        b"glTF",
        &word(2),
        &word(json.len() + 32),
        &word(json.len()),
        b"JSON",
        json.as_bytes(),
        &word(4),
        b"BIN\0",
        &[1, 2, 3, 4],
    ];
    let glb = parts.concat();
    let on_disk = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&on_disk, &glb).unwrap();
    for file in [Gltf::from_bytes(&glb, None), Gltf::open(&on_disk)] {
        assert_eq!(*file.unwrap().image_bytes(0).unwrap(), [1, 2, 3, 4]);
    }
    for length in 4..glb.len() {
        let error = Gltf::from_bytes(&glb[..length], None).unwrap_err();
        assert!(error.to_string().contains("truncated"), "{length}: {error}");
    }
}

/// The extension's own example turns the lower-left quarter of an image by 90°.
#[test]
fn a_texture_transform_follows_the_extension() {
    let transform = json!({"offset": [0, 1], "rotation": std::f32::consts::FRAC_PI_2, "scale": [0.5, 0.5], "texCoord": 1});
    let map = json!({"index": 0, "extensions": {"KHR_texture_transform": transform}});
    let file =
        open(&[0; 4], json!({"textures": [{}], "materials": [{"emissiveTexture": map}]})).unwrap();
    let map = file.materials[0].emissive_texture.as_ref().unwrap();
    assert_eq!(map.uv_set(), 1);
    assert!(map.uv_transform().transform_point2(Vec2::ONE).abs_diff_eq(Vec2::splat(0.5), 1e-6));
}

#[test]
fn integers_may_be_written_as_decimals() {
    let file = open(&[0; 4], json!({"nodes": [{"children": [1.0], "scale": [2.0, 0.5, 1e2]}, {}]}))
        .unwrap();
    assert_eq!((file.parents(), file.nodes[0].matrix().z_axis.z), (&[None, Some(0)][..], 100.0));
    assert!(refusal(json!({"nodes": [{"children": [0.5]}]})).contains("0.5"));
}

#[test]
fn what_would_be_misread_or_take_gigabytes_is_refused() {
    let file = open(
        &[0; 24],
        json!({
            "bufferViews": [{"buffer": 0, "byteLength": 24, "byteStride": 4}],
            "accessors": [
                {"componentType": 5126, "count": 1 << 26, "type": "MAT4"},
                {"bufferView": 0, "componentType": 5126, "count": 2, "type": "VEC3"},
            ],
        }),
    )
    .unwrap();
    assert!(file.floats(0).unwrap_err().to_string().contains("the limit for this file is 65536"));
    assert!(file.floats(1).unwrap_err().to_string().contains("longer than their stride"));
    assert!(open(&[0; 4], json!({"nodes": [{"translation": [1e39, 0, 0]}]})).is_err());
    let windows_949 = json!({"buffers": [{"uri": "%C1%B6%B0%A2.bin", "byteLength": 4}]});
    assert!(refusal(windows_949).contains("are not UTF-8"));
}

#[test]
fn utf_16_is_named_as_the_cause() {
    for (mark, order) in [("\u{feff}", u16::to_le_bytes as fn(_) -> _), ("", u16::to_be_bytes)] {
        let text = format!("{mark}{}", document(&[0; 4], json!({})));
        let bytes = Vec::from_iter(text.encode_utf16().flat_map(order));
        assert!(Gltf::from_bytes(&bytes, None).unwrap_err().to_string().contains("is UTF-16"));
    }
}

#[test]
fn korean_and_spaces_may_stand_in_folders_uris_and_names() {
    let folder = tempfile::TempDir::with_prefix("새 폴더 100%").unwrap();
    std::fs::create_dir(folder.path().join("내 자료")).unwrap();
    std::fs::write(folder.path().join("내 자료/50% 문+1.bin"), [1, 2, 3, 4]).unwrap();
    let unescaped = ["50%dark.bin", "a%20b.bin"];
    unescaped
        .iter()
        .for_each(|name| std::fs::write(folder.path().join(name), [1, 2, 3, 4]).unwrap());
    for uri in [
        unescaped[0],
        unescaped[1],
        "내 자료/50% 문+1.bin",
        "\u{1102}\u{1162} 자료/50% 문+1.bin",
        "내%20자료\\50%25%20%eb%ac%b8+1.bin",
        "./내 자료/50%25 문%2B1.bin",
    ] {
        let rest = json!({
            "buffers": [{"uri": uri, "byteLength": 4}],
            "images": [{"bufferView": 0}, {"uri": uri}],
            "nodes": [{"name": "앞 문%20"}],
        });
        let path = folder.path().join("모형 %201.gltf");
        std::fs::write(&path, format!("{:#}", document(&[0; 4], rest)).replace('\n', "\r\n"))
            .unwrap();
        let file = Gltf::open(path).unwrap();
        assert_eq!([0, 1].map(|it| file.image_bytes(it).unwrap().to_vec()), [[1, 2, 3, 4]; 2]);
        assert_eq!(file.nodes[0].name.as_deref(), Some("앞 문%20"));
    }
}
