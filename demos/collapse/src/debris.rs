//! Shows the pieces.

use collapse_game::Game;
use glam::{Affine3A, Quat, Vec3};
use jogak_engine::Surface;
use jogak_render_vk::{
    Gpu, Material, MaterialDesc, Mesh, MeshData, Object, ObjectHandle, Result, Scene,
};

struct Shown {
    /// One for each of its materials.
    objects: Vec<ObjectHandle>,
    /// Before the last step, and after it.
    poses: [(Vec3, Quat); 2],
    drawn: (Vec3, Quat),
}

/// Every piece of every ruin, in order.
#[derive(Default)]
pub(crate) struct Debris(Vec<Shown>);

impl Debris {
    /// Replaces what is shown with a new game's pieces.
    pub(crate) fn reset(&mut self, game: &Game, gpu: &Gpu, scene: &mut Scene) -> Result<()> {
        self.0.drain(..).flat_map(|shown| shown.objects).try_for_each(|it| scene.remove(it))?;
        for ruin in &game.ruins {
            let materials: Vec<_> = ruin.surfaces.iter().map(material).collect::<Result<_>>()?;
            for piece in &ruin.fracture.pieces {
                let (mut objects, pose) = (Vec::new(), (piece.mass.center, Quat::IDENTITY));
                for (index, material) in (0..).zip(&materials) {
                    let corners = piece.mesh.indices_of(index).into_iter().map(|it| it as usize);
                    let vertex = |it: usize| (piece.mesh.positions[it], piece.mesh.normals[it]);
                    let (positions, normals): (Vec<_>, _) = corners.map(vertex).unzip();
                    if !positions.is_empty() {
                        let indices = (0..positions.len() as u32).collect();
                        let data = MeshData { positions, normals, indices, ..MeshData::default() };
                        let place = Affine3A::from_translation(pose.0);
                        objects.push(scene.insert(Object::new(
                            &Mesh::new(gpu, &data)?,
                            material,
                            place,
                        ))?);
                    }
                }
                self.0.push(Shown { objects, poses: [pose; 2], drawn: pose });
            }
        }
        Ok(())
    }

    /// Follows a step.
    pub(crate) fn follow(&mut self, game: &Game) {
        for (shown, pose) in self.0.iter_mut().zip(game.ruins.iter().flat_map(|it| game.poses(it)))
        {
            shown.poses = [shown.poses[1], pose];
        }
    }

    /// Draws each `share` of the way through the last step. One at rest keeps its cached shadow.
    pub(crate) fn blend(&mut self, share: f32, scene: &mut Scene) -> Result<()> {
        for shown in &mut self.0 {
            let [from, to] = shown.poses;
            let pose =
                if from == to { to } else { (from.0.lerp(to.0, share), from.1.lerp(to.1, share)) };
            if std::mem::replace(&mut shown.drawn, pose) != pose {
                let transform = Affine3A::from_rotation_translation(pose.1, pose.0);
                shown.objects.iter().try_for_each(|&it| scene.set_transform(it, transform))?;
            }
        }
        Ok(())
    }
}

fn material(surface: &Surface) -> Result<Material> {
    let Surface { color, roughness, metallic, emission, .. } = *surface;
    let base_color = color.extend(1.0);
    Material::new(MaterialDesc { base_color, roughness, metallic, emission, ..Default::default() })
}
