//! The built-in scene: a wet courtyard at dusk, made of procedural meshes and textures.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Affine2, Affine3A, Quat, UVec2, Vec2, Vec3, Vec4, vec3};
use jogak_render_vk::particles::{Effect, EffectAssets};
use jogak_render_vk::{
    AlphaMode, Camera, Environment, Gpu, Light, LightKind, Map, Material, MaterialDesc, Mesh,
    MeshData, Object, ObjectHandle, PixelFormat, Pixels, Projection, Scene, Sky, Texture,
};
use jogak_shell::Stage;
use jogak_shell::anyhow::Result;

/// The colour of the air.
pub(crate) const HAZE: Vec3 = vec3(0.3, 0.2, 0.22);
const SUN: Vec3 = vec3(0.9, -0.36, -0.05);
const FLAME: Vec3 = vec3(1.0, 0.5, 0.18);
const SCULPTURE: Vec3 = vec3(0.0, 2.05, 0.0);
const GROUND: f32 = 600.0;

pub(crate) struct Courtyard {
    rings: Vec<ObjectHandle>,
}

/// What most things are made with.
struct Mason<'a> {
    gpu: &'a Gpu,
    scene: &'a mut Scene,
    cube: Mesh,
    ball: Mesh,
    drum: Mesh,
    stone: Material,
    bronze: Material,
}

impl Courtyard {
    /// Also returns the distance from the camera to the sculpture.
    pub(crate) fn build(gpu: &Gpu, stage: &mut Stage) -> Result<(Self, f32)> {
        let sky = Sky {
            zenith: vec3(0.025, 0.07, 0.22),
            horizon: vec3(0.46, 0.28, 0.26),
            ground: vec3(0.07, 0.06, 0.07),
            sun_direction: SUN,
            glow: vec3(2.4, 1.2, 0.45),
        };
        let scene = &mut stage.scene;
        scene.set_environment(&Environment::sky(gpu, &sky)?);
        scene.insert_light(Light {
            color: vec3(1.0, 0.72, 0.46),
            range: 45.0,
            ..Light::sun(SUN, 4.5)
        })?;

        let mut mason = Mason {
            gpu,
            scene,
            cube: Mesh::new(gpu, &MeshData::cuboid(Vec3::ONE))?,
            ball: Mesh::new(gpu, &MeshData::sphere(0.5, 48, 24))?,
            drum: Mesh::new(gpu, &MeshData::cylinder(0.5, 1.0, 48))?,
            stone: material(vec3(0.68, 0.61, 0.52), 0.8, 0.0)?,
            bronze: material(vec3(0.5, 0.3, 0.16), 0.35, 1.0)?,
        };
        mason.pave()?;
        mason.colonnade()?;
        mason.ornaments()?;
        mason.braziers()?;
        let rings = mason.sculpture()?;
        // The fires are already burning when the first frame is drawn.
        stage.scene.advance(4.0)?;

        let (eye, target) = (vec3(3.4, 1.75, 9.2), vec3(-0.1, 1.45, 0.0));
        stage.camera = Camera {
            projection: Projection::Perspective { vertical_fov: 0.8, near: 0.05 },
            ..Camera::looking_at(eye, target)
        };
        Ok((Self { rings }, eye.distance(target)))
    }

    pub(crate) fn update(&self, scene: &mut Scene, seconds: f32) -> Result<()> {
        let mut rotation =
            Quat::from_rotation_y(0.7 + 0.25 * seconds) * Quat::from_rotation_x(FRAC_PI_2);
        for (depth, &ring) in (0u8..).zip(&self.rings) {
            let scale = Vec3::splat(1.0 - 0.17 * f32::from(depth));
            scene.set_transform(
                ring,
                Affine3A::from_scale_rotation_translation(scale, rotation, SCULPTURE),
            )?;
            rotation *= Quat::from_axis_angle(
                [Vec3::X, Vec3::Z][usize::from(depth % 2)],
                1.0 + 0.4 * seconds,
            );
        }
        Ok(())
    }
}

impl Mason<'_> {
    /// Stands a unit mesh on a point.
    fn stand(
        &mut self,
        mesh: &Mesh,
        material: &Material,
        foot: Vec3,
        size: Vec3,
    ) -> Result<ObjectHandle> {
        let transform = Affine3A::from_scale_rotation_translation(
            size,
            Quat::IDENTITY,
            foot + 0.5 * size * Vec3::Y,
        );
        Ok(self.scene.insert(Object::new(mesh, material, transform))?)
    }

    /// Stacks pieces of stone, each a mesh, a width and a height. Returns the top.
    fn stack(&mut self, mut foot: Vec3, pieces: &[(&Mesh, f32, f32)]) -> Result<Vec3> {
        for &(mesh, width, height) in pieces {
            self.stand(mesh, &self.stone.clone(), foot, vec3(width, height, width))?;
            foot.y += height;
        }
        Ok(foot)
    }

    /// Four polished tiles of two shades, with rough joints between them, repeated to the horizon.
    fn pave(&mut self) -> Result<()> {
        const SIDE: u32 = 512;
        let map = |format, texel: &dyn Fn(bool, f32) -> Vec3| -> Result<Option<Map>> {
            let pixel = |index: u32| {
                let at =
                    (UVec2::new(index % SIDE, index / SIDE).as_vec2() + 0.5) * (2.0 / SIDE as f32);
                let joint =
                    (((at.fract() - 0.5).abs().max_element() - 0.488) * 200.0).clamp(0.0, 1.0);
                (texel((at.x < 1.0) == (at.y < 1.0), joint).extend(1.0) * 255.0)
                    .as_u8vec4()
                    .to_array()
            };
            let bytes: Vec<u8> = (0..SIDE * SIDE).flat_map(pixel).collect();
            let texture = Texture::from_pixels(
                self.gpu,
                &Pixels { size: UVec2::splat(SIDE), bytes: &bytes, format, mipmaps: true },
            )?;
            Ok(Some(Map {
                transform: Affine2::from_scale(Vec2::splat(GROUND / 2.5)),
                ..texture.into()
            }))
        };
        let tiles = Material::new(MaterialDesc {
            base_color: Vec4::ONE,
            roughness: 1.0,
            metallic: 1.0,
            base_color_map: map(PixelFormat::Srgb, &|dark, joint| if dark { vec3(0.4, 0.41, 0.46) } else { vec3(0.56, 0.55, 0.55) } * (1.0 - 0.5 * joint))?,
            metallic_roughness_map: map(PixelFormat::Unorm, &|dark, joint| vec3(0.0, if dark { 0.07 } else { 0.11 } + 0.2 * joint, 0.5))?,
            ..Default::default()
        })?;
        let ground = Mesh::new(self.gpu, &MeshData::plane(Vec2::splat(GROUND), UVec2::splat(8)))?;
        self.scene.insert(Object {
            casts_shadows: false,
            ..Object::new(&ground, &tiles, Affine3A::IDENTITY)
        })?;
        Ok(())
    }

    /// Two thirds of a circle of columns, with a lantern in each bay.
    fn colonnade(&mut self) -> Result<()> {
        const BAY: f32 = TAU / 20.0;
        const RADIUS: f32 = 7.5;
        let (cube, drum, ball, stone, bronze) = (
            self.cube.clone(),
            self.drum.clone(),
            self.ball.clone(),
            self.stone.clone(),
            self.bronze.clone(),
        );
        let glow =
            Material::new(MaterialDesc { emission: vec3(9.0, 4.6, 1.6), ..Default::default() })?;
        for bay in -6..=6 {
            let turn = |bays: f32| {
                Affine3A::from_rotation_y(0.3 + (bay as f32 + bays) * BAY)
                    * Affine3A::from_translation(Vec3::NEG_Z * RADIUS)
            };
            let top = self.stack(
                turn(0.0).translation.into(),
                &[
                    (&drum, 0.95, 0.16),
                    (&drum, 0.72, 0.14),
                    (&drum, 0.52, 3.5),
                    (&drum, 0.72, 0.12),
                    (&drum, 0.9, 0.14),
                ],
            )?;
            if bay == 6 {
                break;
            }
            for (rise, size) in [(0.22, vec3(2.5, 0.44, 0.7)), (0.51, vec3(2.56, 0.14, 1.05))] {
                let beam = turn(0.5)
                    * Affine3A::from_translation(vec3(
                        0.0,
                        top.y + rise + 0.001 * (bay & 1) as f32,
                        0.09,
                    ))
                    * Affine3A::from_scale(size);
                self.scene.insert(Object::new(&cube, &stone, beam))?;
            }
            let position = turn(0.5).transform_point3(vec3(0.0, top.y - 0.85, 0.09));
            self.stand(&drum, &bronze, position + Vec3::Y * 0.1, vec3(0.025, 0.75, 0.025))?;
            self.stand(&ball, &glow, position - Vec3::Y * 0.12, Vec3::splat(0.24))?;
            self.scene.insert_light(Light {
                position,
                color: vec3(1.0, 0.6, 0.28),
                intensity: 2.2,
                range: 5.0,
                ..Light::default()
            })?;
        }
        Ok(())
    }

    /// A row of spheres from mirror to matte, and a pane of glass in a spotlight.
    fn ornaments(&mut self) -> Result<()> {
        let (ball, cube) = (self.ball.clone(), self.cube.clone());
        for (foot, size, color, roughness, metallic) in [
            (vec3(-2.0, 0.0, 3.6), 1.1, vec3(0.95, 0.95, 0.97), 0.05, 1.0),
            (vec3(-0.7, 0.0, 4.4), 0.6, vec3(0.62, 0.04, 0.04), 0.18, 0.0),
            (vec3(3.3, 0.0, 3.3), 0.8, vec3(0.95, 0.58, 0.42), 0.3, 1.0),
            (vec3(4.1, 0.0, 3.9), 0.45, vec3(0.05, 0.33, 0.36), 0.6, 0.0),
        ] {
            self.stand(&ball, &material(color, roughness, metallic)?, foot, Vec3::splat(size))?;
        }
        let glass = MaterialDesc {
            base_color: Vec4::new(0.25, 0.7, 0.85, 0.35),
            roughness: 0.15,
            alpha: AlphaMode::Blend,
            ..Default::default()
        };
        self.stand(&cube, &self.bronze.clone(), vec3(4.2, 0.0, -1.6), vec3(1.7, 0.1, 0.22))?;
        self.stand(&cube, &Material::new(glass)?, vec3(4.2, 0.1, -1.6), vec3(1.5, 2.3, 0.04))?;
        let kind = LightKind::Spot { inner: 0.2, outer: 0.42 };
        let (position, direction) = (vec3(4.2, 0.15, 0.2), vec3(0.0, 0.6, -1.0));
        self.scene.insert_light(Light {
            kind,
            position,
            direction,
            color: vec3(0.5, 0.8, 1.0),
            intensity: 22.0,
            range: 9.0,
            shadows: true,
        })?;
        Ok(())
    }

    fn braziers(&mut self) -> Result<()> {
        let fire = Effect::new(
            self.gpu,
            &jogak_text::from_str(include_str!("brazier.json5"))?,
            &EffectAssets::default(),
        )?;
        let (bowl, cube) =
            (Mesh::new(self.gpu, &MeshData::cone(0.42, 0.28, 32))?, self.cube.clone());
        for (seed, foot) in [(1, vec3(-3.3, 0.0, 1.2)), (2, vec3(2.9, 0.0, 0.5))] {
            let top =
                self.stack(foot, &[(&cube, 0.6, 0.12), (&cube, 0.36, 0.7), (&cube, 0.5, 0.08)])?;
            let upturned = Affine3A::from_rotation_translation(
                Quat::from_rotation_x(2.0 * FRAC_PI_2),
                top + Vec3::Y * 0.08,
            );
            self.scene.insert(Object::new(&bowl, &self.bronze, upturned))?;
            self.scene.insert_effect(
                &fire,
                Affine3A::from_translation(top + Vec3::Y * 0.25),
                seed,
            )?;
            self.scene.insert_light(Light {
                position: top + Vec3::Y * 0.75,
                color: FLAME,
                intensity: 7.0,
                range: 8.0,
                shadows: true,
                ..Light::default()
            })?;
        }
        Ok(())
    }

    /// Steps, and golden rings around a blue sphere. Returns the rings.
    fn sculpture(&mut self) -> Result<Vec<ObjectHandle>> {
        let (drum, ball) = (self.drum.clone(), self.ball.clone());
        self.stack(
            Vec3::ZERO,
            &[
                (&drum, 4.0, 0.15),
                (&drum, 3.2, 0.15),
                (&drum, 2.4, 0.15),
                (&drum, 0.9, 0.22),
                (&drum, 0.45, 0.14),
            ],
        )?;
        self.stand(
            &ball,
            &material(vec3(0.03, 0.12, 0.5), 0.1, 0.0)?,
            SCULPTURE - Vec3::Y * 0.5,
            Vec3::ONE,
        )?;
        let (ring, gold) = (
            Mesh::new(self.gpu, &MeshData::torus(1.18, 0.07, 96, 20))?,
            material(vec3(1.0, 0.76, 0.33), 0.25, 1.0)?,
        );
        Ok((0..3)
            .map(|_| self.scene.insert(Object::new(&ring, &gold, Affine3A::IDENTITY)))
            .collect::<Result<_, _>>()?)
    }
}

fn material(color: Vec3, roughness: f32, metallic: f32) -> Result<Material> {
    Ok(Material::new(MaterialDesc {
        base_color: color.extend(1.0),
        roughness,
        metallic,
        ..Default::default()
    })?)
}
