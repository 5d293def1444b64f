//! The scenes in jogak-render-vk.

use glam::{Affine3A, Vec3};
use jogak_render_vk::{
    Camera, Environment, Gpu, Light, LightHandle, Material, MaterialDesc, Mesh, MeshData, Object,
    ObjectHandle, Projection, Result, Scene, Sky,
};

use crate::{AMBIENT, FIELD_OF_VIEW, LAMP_RANGE, Lamp, Layout, SPHERE_SEGMENTS, Thing, drift};

/// A [`Layout`] that has been added to a scene.
pub struct Staged {
    layout: Layout,
    things: Vec<(ObjectHandle, Thing)>,
    lamps: Vec<(LightHandle, Lamp)>,
}

impl Staged {
    /// Adds everything, at rest.
    pub fn new(gpu: &Gpu, scene: &mut Scene, layout: Layout) -> Result<Self> {
        let [segments, rings] = SPHERE_SEGMENTS;
        let meshes = [
            Mesh::new(gpu, &MeshData::cuboid(Vec3::ONE))?,
            Mesh::new(gpu, &MeshData::sphere(0.5, segments, rings))?,
        ];
        let materials = layout.surfaces.iter().map(|surface| {
            let (base_color, roughness, metallic) =
                (surface.color.extend(1.0), surface.roughness, surface.metallic);
            Material::new(MaterialDesc { base_color, roughness, metallic, ..Default::default() })
        });
        let materials = materials.collect::<Result<Vec<_>>>()?;
        let sky = Sky {
            zenith: AMBIENT,
            horizon: AMBIENT,
            ground: AMBIENT,
            glow: Vec3::ZERO,
            ..Sky::default()
        };
        scene.set_environment(&Environment::sky(gpu, &sky)?);

        let (mut things, mut lamps) = (Vec::new(), Vec::new());
        for thing in &layout.things {
            let object = Object::new(
                &meshes[thing.shape as usize],
                &materials[thing.surface],
                placed(thing, thing.position),
            );
            things.extend(Some((scene.insert(object)?, *thing)).filter(|_| thing.moves));
        }
        for lamp in &layout.lamps {
            lamps.extend(
                Some((scene.insert_light(light(lamp, lamp.position))?, *lamp))
                    .filter(|_| lamp.moves),
            );
        }
        Ok(Self { layout, things, lamps })
    }

    /// Moves what moves to where it is at a time, and returns the camera.
    pub fn update(&self, scene: &mut Scene, seconds: f32) -> Result<Camera> {
        for (id, thing) in &self.things {
            scene.set_transform(*id, placed(thing, drift(thing.position, seconds)))?;
        }
        for (id, lamp) in &self.lamps {
            scene.set_light(*id, light(lamp, drift(lamp.position, seconds)))?;
        }
        let [eye, target] = self.layout.camera(seconds);
        let projection = Projection::Perspective { vertical_fov: FIELD_OF_VIEW, near: 0.05 };
        Ok(Camera { projection, ..Camera::looking_at(eye, target) })
    }
}

fn placed(thing: &Thing, position: Vec3) -> Affine3A {
    Affine3A::from_scale_rotation_translation(thing.size, thing.rotation, position)
}

fn light(&Lamp { color, intensity, shadows, .. }: &Lamp, position: Vec3) -> Light {
    Light { position, color, intensity, range: LAMP_RANGE, shadows, ..Light::default() }
}
