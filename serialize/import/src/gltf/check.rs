//! The checks that make a document safe to index.

use super::{Document, Node, Result, invalid};

/// Checks that every index names an object, that every view lies within its buffer, and that
/// transforms are finite.
pub(super) fn indices(document: &Document) -> Result<()> {
    /// `refer!(nodes, node => meshes: node.mesh)` checks each node's references to meshes.
    macro_rules! refer {
        ($owners:ident, $owner:ident => $($targets:ident: $indices:expr),+) => {
            for (position, $owner) in document.$owners.iter().enumerate() {$(
                let place = || format!("{}[{position}]", stringify!($owners));
                within(place, stringify!($targets), document.$targets.len(), $indices)?;
            )+}
        };
    }
    refer!(accessors, accessor =>
        buffer_views: accessor.buffer_view,
        buffer_views: accessor.sparse.iter().flat_map(|s| [s.indices.buffer_view, s.values.buffer_view]));
    refer!(animations, animation =>
        nodes: animation.channels.iter().filter_map(|channel| channel.target.node),
        accessors: animation.samplers.iter().flat_map(|sampler| [sampler.input, sampler.output]));
    refer!(buffer_views, view => buffers: [view.buffer]);
    refer!(images, image => buffer_views: image.buffer_view);
    refer!(materials, material => textures: material.maps().iter().flatten().map(|map| map.index));
    refer!(meshes, mesh =>
        accessors: mesh.primitives.iter().flat_map(|p| {
            let attributes = p.targets.iter().chain([&p.attributes]).flat_map(|map| map.values());
            attributes.copied().chain(p.indices)
        }),
        materials: mesh.primitives.iter().filter_map(|primitive| primitive.material));
    refer!(nodes, node =>
        nodes: node.children.iter().copied(), cameras: node.camera, meshes: node.mesh, skins: node.skin);
    refer!(scenes, scene => nodes: scene.nodes.iter().copied());
    refer!(skins, skin => nodes: skin.joints.iter().copied(), accessors: skin.inverse_bind_matrices);
    refer!(textures, texture => samplers: texture.sampler, images: texture.source);

    within(|| "the file".into(), "scenes", document.scenes.len(), document.scene)?;
    for (position, node) in document.nodes.iter().enumerate() {
        within(|| format!("nodes[{position}]"), "lights", document.lights().len(), node.light())?;
        if !node.matrix().is_finite() {
            return Err(invalid!("the transform of nodes[{position}] is too large for a float"));
        }
    }
    for (position, animation) in document.animations.iter().enumerate() {
        let used = animation.channels.iter().map(|channel| channel.sampler);
        within(|| format!("animations[{position}]"), "samplers", animation.samplers.len(), used)?;
    }
    for (position, view) in document.buffer_views.iter().enumerate() {
        let end = view.byte_offset.checked_add(view.byte_length);
        if end.is_none_or(|end| end > document.buffers[view.buffer].byte_length) {
            return Err(invalid!("bufferViews[{position}] runs past the end of its buffer"));
        }
    }
    Ok(())
}

fn within(
    place: impl Fn() -> String,
    targets: &str,
    count: usize,
    indices: impl IntoIterator<Item = usize>,
) -> Result<()> {
    match indices.into_iter().find(|&index| index >= count) {
        Some(index) => {
            let message =
                format!("{} refers to {targets}[{index}], but there are {count}", place());
            Err(invalid!("{}", message.replace("buffer_views", "bufferViews")))
        }
        None => Ok(()),
    }
}

/// Each node's parent, if no node has two or is its own ancestor.
pub(super) fn forest(nodes: &[Node]) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; nodes.len()];
    for (parent, node) in nodes.iter().enumerate() {
        for &child in &node.children {
            if parents[child].replace(parent).is_some() {
                return Err(invalid!("nodes[{child}] has more than one parent"));
            }
        }
    }
    let mut reached: Vec<bool> = parents.iter().map(Option::is_none).collect();
    let mut pending: Vec<usize> = (0..nodes.len()).filter(|&node| reached[node]).collect();
    while let Some(node) = pending.pop() {
        reached[node] = true;
        pending.extend(&nodes[node].children);
    }
    match reached.iter().position(|reached| !reached) {
        Some(node) => Err(invalid!("the ancestors of nodes[{node}] form a cycle")),
        None => Ok(parents),
    }
}
