//! An engine's assets on the GPU.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use anyhow::{Context, Result, bail};
use glam::{Affine3A, Mat4, Vec3};
use jogak_engine::jogak_anim::Gltf;
use jogak_engine::jogak_spatial::Aabb;
use jogak_engine::{self as engine, AssetPath, Assets, Cache, Figure, Particles, Posed};
use jogak_render_vk::particles::{Effect, EffectFile, NamedEffect};
use jogak_render_vk::{Gpu, Material, MaterialDesc, Mesh, MeshData, Model};

use super::{pattern, prop};

/// Past this many, tinted materials are forgotten, which only costs some instancing.
const MAX_TINTS: usize = 4096;

/// One object's worth of a model.
#[derive(Clone)]
pub(super) struct Piece {
    pub(super) mesh: Mesh,
    pub(super) material: Material,
    /// From its space to the actor's.
    pub(super) local: Affine3A,
    pub(super) shadows: bool,
    /// What a pointer can pick.
    pub(super) boxes: Arc<[(Affine3A, Aabb)]>,
    /// The figure's skin that poses it.
    pub(super) skin: Option<usize>,
    /// The joints and morph weights that its file leaves it with.
    pub(super) rest_pose: Option<Arc<(Vec<Mat4>, Vec<f32>)>>,
}

impl Piece {
    pub(super) fn new(mesh: Mesh, material: &Material) -> Self {
        let (boxes, material) = ([(Affine3A::IDENTITY, mesh.bounds())].into(), material.clone());
        Self {
            mesh,
            material,
            local: Affine3A::IDENTITY,
            shadows: true,
            boxes,
            skin: None,
            rest_pose: None,
        }
    }
}

/// A piece as its file has it.
struct Source {
    piece: Piece,
    /// A prop's surface, which is looked up each time as it reloads by itself.
    surface: AssetPath,
    /// A glTF file's node, where the piece is within that, and whether the file shows it.
    node: usize,
    within_node: Affine3A,
    visible: bool,
}

impl From<Piece> for Source {
    fn from(piece: Piece) -> Self {
        Self {
            piece,
            surface: AssetPath::default(),
            node: 0,
            within_node: Affine3A::IDENTITY,
            visible: true,
        }
    }
}

pub(super) struct Library {
    pub(super) gpu: Gpu,
    pub(super) scratch: Vec<Piece>,
    plain: Option<Material>,
    /// In the order of their nodes.
    models: Cache<Arc<[Source]>>,
    surfaces: Cache<Material>,
    images: Cache<jogak_render_vk::Texture>,
    effects: Cache<Vec<(String, Arc<Effect>)>>,
    figures: Vec<(Weak<Figure>, Arc<[Source]>)>,
    /// By the address of the material's description, which the entry keeps alive, and the tint's bits.
    tints: HashMap<(usize, [u32; 4]), [Material; 2]>,
}

impl Library {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            scratch: Vec::new(),
            plain: None,
            models: Cache::default(),
            surfaces: Cache::default(),
            images: Cache::default(),
            effects: Cache::default(),
            figures: Vec::new(),
            tints: HashMap::new(),
        }
    }

    /// Returns whether any of the files is in use.
    pub(super) fn invalidate(&mut self, changed: &[AssetPath]) -> bool {
        let repainted = self.images.invalidate(changed);
        if repainted {
            self.surfaces.invalidate_all();
        }
        repainted
            | self.models.invalidate(changed)
            | self.surfaces.invalidate(changed)
            | self.effects.invalidate(changed)
    }

    pub(super) fn problems(&self) -> impl Iterator<Item = &str> {
        self.models
            .problems()
            .chain(self.surfaces.problems())
            .chain(self.images.problems())
            .chain(self.effects.problems())
    }

    fn plain(&mut self) -> Result<Material> {
        let plain = self.plain.take().map_or_else(|| Material::new(MaterialDesc::default()), Ok)?;
        Ok(self.plain.insert(plain).clone())
    }

    /// Adds the pieces of a mesh component.
    pub(super) fn mesh(
        &mut self,
        assets: &Assets,
        mesh: &engine::Mesh,
        pieces: &mut Vec<Piece>,
    ) -> Result<()> {
        let (plain, gpu) = (self.plain()?, &self.gpu);
        let load = || {
            load_model(gpu, assets, mesh, &plain)
                .with_context(|| format!("the mesh {:?}", mesh.path.as_str()))
        };
        let Some(sources) = self.models.get(&mesh.path, load).cloned() else {
            let missing =
                engine::Mesh { color: Vec3::new(1.0, 0.0, 1.0), ..engine::Mesh::default() };
            return if mesh.path == missing.path {
                Ok(())
            } else {
                self.mesh(assets, &missing, pieces)
            };
        };
        let start = |node: u64| sources.partition_point(|source| (source.node as u64) < node);
        let node = mesh.node.map(u64::from);
        let chosen = node.map_or(&sources[..], |node| &sources[start(node)..start(node + 1)]);
        for source in chosen.iter().filter(|source| source.visible || node.is_some()) {
            let surface = if mesh.surface.is_empty() { &source.surface } else { &mesh.surface };
            let material =
                self.surface(assets, surface).unwrap_or_else(|| source.piece.material.clone());
            pieces.push(Piece {
                material: self.tinted(material, mesh.color, mesh.glow)?,
                local: if node.is_some() { source.within_node } else { source.piece.local },
                shadows: mesh.shadows,
                skin: None,
                ..source.piece.clone()
            });
        }
        Ok(())
    }

    fn surface(&mut self, assets: &Assets, path: &AssetPath) -> Option<Material> {
        let Self { gpu, surfaces, images, .. } = self;
        let load = || {
            let surface: engine::Surface = assets.load(path)?;
            let image = || {
                pattern::image(gpu, &assets.read(&surface.image)?).context(surface.image.clone())
            };
            let image =
                (!surface.image.is_empty()).then(|| images.get(&surface.image, image).cloned());
            pattern::material(gpu, &surface, image.flatten()).context(path.clone())
        };
        (!path.is_empty()).then(|| surfaces.get(path, load).cloned())?
    }

    fn tinted(&mut self, material: Material, color: Vec3, glow: f32) -> Result<Material> {
        if color == Vec3::ONE && glow == 1.0 {
            return Ok(material);
        }
        if self.tints.len() > MAX_TINTS {
            self.tints.clear();
        }
        let desc = material.desc();
        let key =
            (std::ptr::from_ref(desc).addr(), color.extend(glow).to_array().map(f32::to_bits));
        if let Some([_, tinted]) = self.tints.get(&key) {
            return Ok(tinted.clone());
        }
        let (base_color, emission) =
            (desc.base_color * color.extend(1.0), desc.emission * color * glow);
        let tinted = Material::new(MaterialDesc { base_color, emission, ..desc.clone() })?;
        self.tints.insert(key, [material, tinted.clone()]);
        Ok(tinted)
    }

    /// Adds the pieces of a character, and of what it carries.
    pub(super) fn figure(
        &mut self,
        assets: &Assets,
        posed: &Posed,
        pieces: &mut Vec<Piece>,
    ) -> Result<()> {
        let figure = &posed.figure;
        self.figures.retain(|(known, _)| known.strong_count() > 0);
        let known =
            self.figures.iter().position(|(known, _)| known.as_ptr() == Arc::as_ptr(figure));
        let index = known.unwrap_or(self.figures.len());
        if known.is_none() {
            let sources = load_figure(&self.gpu, figure)?;
            self.figures.push((Arc::downgrade(figure), sources.into()));
        }
        pieces.extend(self.figures[index].1.iter().map(|source| {
            let local = if source.piece.skin.is_some() {
                figure.placement
            } else {
                posed.joint(source.node)
            };
            Piece { local, ..source.piece.clone() }
        }));
        for (path, joint, grip) in &figure.carried {
            let first = pieces.len();
            self.mesh(assets, &engine::Mesh::new(path), pieces)?;
            pieces[first..]
                .iter_mut()
                .for_each(|piece| piece.local = posed.joint(*joint) * *grip * piece.local);
        }
        Ok(())
    }

    /// A file that does not load gives `None`, and is among the problems.
    pub(super) fn effect(
        &mut self,
        assets: &Assets,
        particles: &Particles,
    ) -> Result<Option<Arc<Effect>>> {
        let folder = particles.path.trim_end_matches(|it| it != '/' && it != '\\');
        let load = || -> Result<_> {
            let file: EffectFile = jogak_text::from_slice(&assets.read(&particles.path)?)?;
            let build = |effect: NamedEffect| {
                let built = super::build_effect(&self.gpu, assets, folder, &effect)?;
                Ok((effect.name, Arc::new(built)))
            };
            file.effects.into_iter().map(build).collect()
        };
        let load = || load().context(particles.path.clone());
        let Particles { path, effect: wanted } = particles;
        let effects = (!path.is_empty()).then(|| self.effects.get(path, load)).flatten();
        let find = |effects: &Vec<(String, Arc<Effect>)>| {
            let named = effects.iter().find(|(name, _)| name == wanted || wanted.is_empty());
            named
                .map(|(_, effect)| effect.clone())
                .with_context(|| format!("{path} has no effect {wanted:?}"))
        };
        effects.map(find).transpose()
    }
}

fn load_model(
    gpu: &Gpu,
    assets: &Assets,
    mesh: &engine::Mesh,
    plain: &Material,
) -> Result<Arc<[Source]>> {
    let data = match mesh.path.as_str() {
        path if let Some(data) = prop::built_in(path) => data,
        "" => return Ok([].into()),
        path if path.starts_with(':') => bail!("there is no such built-in mesh"),
        path if mesh.is_prop() => {
            let pieces = prop::pieces(gpu, &assets.load(path)?, plain)?.into_iter();
            return Ok(pieces.map(|(surface, piece)| Source { surface, ..piece.into() }).collect());
        }
        path => return Ok(load_gltf(gpu, &assets.gltf(path)?)?.into()),
    };
    Ok([Piece::new(Mesh::new(gpu, &data)?, plain).into()].into())
}

fn load_gltf(gpu: &Gpu, file: &Gltf) -> Result<Vec<Source>> {
    let source = |part: jogak_render_vk::Part| {
        // Joints place a skinned mesh in the file's space, whatever its node says.
        let lineage =
            std::iter::successors(part.skin.map(|_| part.node), |&node| file.parents()[node]);
        let node = lineage.fold(Mat4::IDENTITY, |below, node| file.nodes[node].matrix() * below);
        let is_posed = !part.joints.is_empty() || !part.morph_weights.is_empty();
        let piece = Piece {
            local: part.object.transform,
            skin: part.skin,
            rest_pose: is_posed.then(|| Arc::new((part.joints, part.morph_weights))),
            ..Piece::new(part.object.mesh, &part.object.material)
        };
        Source {
            node: part.node,
            within_node: Affine3A::from_mat4(node).inverse(),
            visible: part.object.visible,
            ..piece.into()
        }
    };
    let mut sources: Vec<_> = Model::from_gltf(gpu, file)?.parts.into_iter().map(source).collect();
    sources.sort_by_key(|source| source.node);
    Ok(sources)
}

fn load_figure(gpu: &Gpu, figure: &Figure) -> Result<Vec<Source>> {
    match &figure.model {
        engine::Model::Generated(mesh) => {
            let engine::SkinnedMesh { positions, normals, colors, joints, weights, indices } =
                mesh.clone();
            let data = MeshData {
                positions,
                normals,
                colors,
                joints,
                weights,
                indices,
                ..MeshData::default()
            };
            let cloth = Material::new(MaterialDesc {
                base_color: glam::Vec4::ONE,
                roughness: 0.6,
                ..MaterialDesc::default()
            })?;
            Ok(vec![Piece { skin: Some(0), ..Piece::new(Mesh::new(gpu, &data)?, &cloth) }.into()])
        }
        engine::Model::Gltf { file, hidden } => {
            let is_shown = |source: &Source| source.visible && !hidden.contains(&source.node);
            Ok(load_gltf(gpu, file)?.into_iter().filter(is_shown).collect())
        }
    }
}
