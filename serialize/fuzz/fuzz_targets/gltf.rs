//! Whatever opens must be safe to read whole. With no folder, no other file is touched.
#![no_main]

use std::hint::black_box;

use jogak_import::gltf::Gltf;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(file) = Gltf::from_bytes(bytes, None) else { return };
    assert_eq!(file.all_nodes().len(), file.nodes.len());
    for node in file.scene_nodes().into_iter().map(|index| &file.nodes[index]) {
        assert!(node.matrix().is_finite());
        black_box((node.scale_rotation_translation(), node.light().map(|it| &file.lights()[it])));
    }
    for (index, accessor) in file.accessors.iter().enumerate() {
        if let Ok(numbers) = file.floats(index) {
            assert_eq!(numbers.len(), accessor.count * accessor.shape.width());
        }
        let _ = black_box(file.integers(index));
    }
    for primitive in file.meshes.iter().flat_map(|mesh| &mesh.primitives) {
        let vertices =
            primitive.attributes.get("POSITION").map_or(0, |&it| file.accessors[it].count);
        let corners = file.triangles(primitive).unwrap_or_default();
        assert!(corners.len() % 3 == 0 && corners.iter().all(|&it| (it as usize) < vertices));
    }
    for map in file.materials.iter().flat_map(|material| material.maps()).flatten() {
        let _ = black_box(file.textures[map.index].source.map(|image| file.image_bytes(image)));
    }
});
