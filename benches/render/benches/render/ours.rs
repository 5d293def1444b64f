//! Our side of each case, through the public API and on one thread.

use std::path::Path;
use std::time::{Duration, Instant};

use jogak_render_vk::glam::{Affine3A, Mat4, UVec2, Vec2, Vec3, Vec4};
use jogak_render_vk::particles::{Affector, Effect, EffectDesc, Emitter, Shading, Shape};
use jogak_render_vk::*;
use jogak_scenes::{Layout, Staged};

use crate::Frames;

const STEP: f32 = 1.0 / 60.0;

/// Records the frame for a time in seconds.
type Draw = dyn FnMut(&mut Frame, &Texture, f32) -> Result<()>;

pub(crate) struct Ours {
    gpu: Gpu,
    target: Texture,
    draw: Box<Draw>,
    seconds: f32,
    recording_only: bool,
}

pub(crate) fn full_resolution() -> Settings {
    let ao = Some(AoSettings { half_resolution: false, ..Default::default() });
    Settings {
        ao,
        ssr: Some(SsrSettings { half_resolution: false, ..Default::default() }),
        ..Settings::default()
    }
}

impl Ours {
    fn new(
        gpu: &Gpu,
        size: UVec2,
        draw: impl FnMut(&mut Frame, &Texture, f32) -> Result<()> + 'static,
    ) -> Self {
        let target = Texture::target(gpu, size).unwrap();
        let mut ours = Self {
            gpu: gpu.clone(),
            target,
            draw: Box::new(draw),
            seconds: -3.0 * STEP,
            recording_only: false,
        };
        ours.time(3);
        ours
    }

    fn in_3d(
        gpu: &Gpu,
        size: UVec2,
        mut scene: Scene,
        settings: Settings,
        mut update: impl FnMut(&mut Scene, f32) -> Result<Camera> + 'static,
    ) -> Self {
        let mut renderer = Renderer::new(gpu).unwrap();
        renderer.settings = settings;
        Self::new(gpu, size, move |frame, target, seconds| {
            let camera = update(&mut scene, seconds)?;
            scene.advance(STEP)?;
            renderer.draw(frame, &mut scene, &camera, target).map(drop)
        })
    }

    pub(crate) fn scene(gpu: &Gpu, size: UVec2, layout: Layout, settings: Settings) -> Self {
        let mut scene = Scene::new();
        let staged = Staged::new(gpu, &mut scene, layout).unwrap();
        Self::in_3d(gpu, size, scene, settings, move |scene, seconds| staged.update(scene, seconds))
    }

    /// A swirling cloud that fills the picture, with `count` alive, each about three pixels across.
    pub(crate) fn particles(gpu: &Gpu, size: UVec2, count: u32, sorted: bool) -> Self {
        let emitter = Emitter {
            rate: count as f32 / 2.0,
            lifetime: [2.0; 2],
            shape: Shape::Box(Vec3::new(16.0, 8.0, 6.0)),
            size: [0.02, 0.045],
            affectors: vec![
                Affector::Gravity(Vec3::NEG_Y),
                Affector::Drag(0.5),
                Affector::Turbulence { strength: 3.0, scale: 2.0 },
            ],
            shading: if sorted { Shading::Alpha } else { Shading::Additive },
            ..Emitter::default()
        };
        let (effect, mut scene) = (
            Effect::new(gpu, &EffectDesc { emitters: vec![emitter] }, &Default::default()).unwrap(),
            Scene::new(),
        );
        scene
            .insert_effect(&effect, Affine3A::IDENTITY, 1)
            .and_then(|_| scene.advance(2.0))
            .unwrap();
        Self::in_3d(gpu, size, scene, Settings::default(), |_, _| {
            Ok(Camera::looking_at(Vec3::Z * 10.0, Vec3::ZERO))
        })
    }

    /// Small fires of 100 sparks and 20 sorted puffs, 4 m apart, with the camera in their midst.
    pub(crate) fn fires(gpu: &Gpu, size: UVec2, count: u32) -> Self {
        let emitters =
            [(100.0, Shading::Additive), (20.0, Shading::Alpha)].map(|(rate, shading)| Emitter {
                rate,
                shading,
                lifetime: [1.0; 2],
                ..Emitter::default()
            });
        let desc = EffectDesc { emitters: emitters.into() };
        let (fire, mut scene) =
            (Effect::new(gpu, &desc, &Default::default()).unwrap(), Scene::new());
        let side = count.isqrt();
        for index in 0..count {
            let cell = UVec2::new(index % side, index / side).as_vec2() - 0.5 * side as f32;
            let place = Affine3A::from_translation(4.0 * Vec3::new(cell.x, 0.0, cell.y));
            scene.insert_effect(&fire, place, index).unwrap();
        }
        scene.advance(1.0).unwrap();
        Self::in_3d(gpu, size, scene, Settings::default(), |_, _| {
            Ok(Camera::looking_at(Vec3::Y * 2.0, Vec3::NEG_Z * 10.0))
        })
    }

    /// Capsules of 1,000 triangles and 16 joints, each posed anew on every frame, under a sun.
    pub(crate) fn crowd(gpu: &Gpu, size: UVec2, count: u16) -> Self {
        let mut data = MeshData::capsule(0.25, 1.2, 32);
        data.joints = data
            .positions
            .iter()
            .map(|position| [0, 1, 2, 3].map(|next| (7.0 * (position.y + 0.85)) as u16 + next))
            .collect();
        data.weights = vec![Vec4::ONE; data.positions.len()];
        let (mesh, material, mut scene) = (
            Mesh::new(gpu, &data).unwrap(),
            Material::new(MaterialDesc::default()).unwrap(),
            Scene::new(),
        );
        let place = |index: u16| {
            Affine3A::from_translation(Vec3::new(
                f32::from(index % 40) - 20.0,
                0.0,
                -f32::from(index / 40),
            ))
        };
        let objects: Vec<_> = (0..count)
            .map(|index| scene.insert(Object::new(&mesh, &material, place(index))).unwrap())
            .collect();
        scene.insert_light(Light::sun(Vec3::new(1.0, -2.0, -1.0), 3.0)).unwrap();
        Self::in_3d(gpu, size, scene, Settings::default(), move |scene, seconds| {
            let joints: [Mat4; 16] = std::array::from_fn(|joint| {
                Mat4::from_rotation_z(0.03 * joint as f32 * seconds.sin())
            });
            objects.iter().try_for_each(|&object| scene.set_pose(object, &joints, &[]))?;
            Ok(Camera::looking_at(Vec3::new(0.0, 14.0, 16.0), Vec3::NEG_Z * 8.0))
        })
    }

    /// Turning sprites, 1/120 of the picture wide, from four textures in turn, listed anew on every frame.
    pub(crate) fn sprites(gpu: &Gpu, size: UVec2, count: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let textures = [(); 4].map(|()| {
            let bytes: Vec<u8> =
                std::iter::repeat_with(|| random.u8(..)).take(4 * 32 * 32).collect();
            Texture::from_pixels(
                gpu,
                &Pixels {
                    size: UVec2::splat(32),
                    bytes: &bytes,
                    format: PixelFormat::Unorm,
                    mipmaps: true,
                },
            )
            .unwrap()
        });
        let centers: Vec<Vec2> =
            (0..count).map(|_| Vec2::new(random.f32(), random.f32()) * size.as_vec2()).collect();
        let mut canvas = Canvas::default();
        Self::new(gpu, size, move |frame, target, seconds| {
            canvas.clear();
            for (&center, texture) in centers.iter().zip(textures.iter().cycle()) {
                canvas.sprite(
                    texture,
                    &Sprite {
                        center,
                        size: Vec2::splat(size.x as f32 / 120.0),
                        rotation: seconds + center.x,
                        ..Sprite::default()
                    },
                );
            }
            canvas.draw(frame, target, Load::Clear(Vec4::W)).map(|draws| assert_eq!(draws, 1))
        })
    }

    /// Counts only the CPU's time to cull, plan and record.
    pub(crate) fn recording_only(self) -> Self {
        Self { recording_only: true, ..self }
    }

    pub(crate) fn saved(self, path: &Path) -> Self {
        let size = self.target.size();
        image::save_buffer(
            path,
            &self.target.read(&self.gpu).unwrap(),
            size.x,
            size.y,
            image::ColorType::Rgba8,
        )
        .unwrap();
        self
    }
}

impl Frames for Ours {
    fn time(&mut self, frames: u64) -> Duration {
        // Criterion asks for as many frames as fit in its time, and does not know of the GPU's share.
        let drawn = if self.recording_only {
            frames.min(if self.gpu.is_software() { 4 } else { 200 })
        } else {
            frames
        };
        let (start, mut recording) = (Instant::now(), Duration::ZERO);
        for _ in 0..drawn {
            self.seconds += STEP;
            if self.recording_only {
                self.gpu.wait_idle().unwrap();
            }
            let (mut frame, begun) = (self.gpu.frame().unwrap(), Instant::now());
            (self.draw)(&mut frame, &self.target, self.seconds).unwrap();
            recording += begun.elapsed();
            frame.submit().unwrap();
        }
        self.gpu.wait_idle().unwrap();
        if self.recording_only {
            recording.mul_f64(frames as f64 / drawn as f64)
        } else {
            start.elapsed()
        }
    }
}
