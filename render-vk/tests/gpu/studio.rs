//! A GPU, a scene and a renderer for one test, and ways to measure a picture.

use jogak_render_vk::glam::{Affine3A, Quat, UVec2, Vec2, Vec3, Vec3Swizzles};
use jogak_render_vk::*;

pub(crate) const SIZE: UVec2 = UVec2::new(160, 120);

/// Fails the test if validation said anything. Declare it last, so that it sees destruction too.
pub(crate) struct Silence(ValidationLog);

impl Drop for Silence {
    fn drop(&mut self) {
        let messages = self.0.messages();
        assert!(messages.is_empty() || std::thread::panicking(), "{}", messages.join("\n\n"));
    }
}

pub(crate) fn validated(memory_budget: Option<u64>) -> (Silence, Gpu) {
    let gpu = Gpu::new(&GpuDesc { validate: true, memory_budget, ..Default::default() }).unwrap();
    (Silence(gpu.validation_log()), gpu)
}

/// It starts dark, with all that blurs or bends a value switched off.
pub(crate) struct Studio {
    pub(crate) gpu: Gpu,
    pub(crate) scene: Scene,
    pub(crate) renderer: Renderer,
    pub(crate) camera: Camera,
    pub(crate) target: Texture,
    pub(crate) counters: Counters,
    pub(crate) cube: Mesh,
    _silence: Silence,
}

pub(crate) fn plain_renderer(gpu: &Gpu) -> Renderer {
    let mut renderer = Renderer::new(gpu).unwrap();
    let tone_mapping = ToneMapping::Clamp;
    renderer.settings = Settings {
        ao: None,
        ssr: None,
        anti_aliasing: false,
        tone_mapping,
        shadow_atlas_height: 1024,
        ..Default::default()
    };
    renderer
}

impl Studio {
    pub(crate) fn new(eye: Vec3, target: Vec3) -> Self {
        let (_silence, gpu) = validated(None);
        let mut studio = Self {
            scene: Scene::new(),
            renderer: plain_renderer(&gpu),
            camera: Camera::looking_at(eye, target),
            target: Texture::target(&gpu, SIZE).unwrap(),
            counters: Counters::default(),
            cube: Mesh::new(&gpu, &MeshData::cuboid(Vec3::ONE)).unwrap(),
            gpu,
            _silence,
        };
        studio.ambient(0.0);
        studio
    }

    pub(crate) fn ambient(&mut self, radiance: f32) {
        self.scene
            .set_environment(&Environment::uniform(&self.gpu, Vec3::splat(radiance)).unwrap());
    }

    pub(crate) fn block(&mut self, center: Vec3, size: Vec3, material: &Material) -> ObjectHandle {
        self.scene.insert(Object::new(&self.cube, material, placed(center, size))).unwrap()
    }

    /// Its top is at zero.
    pub(crate) fn floor(&mut self, material: &Material) -> ObjectHandle {
        self.block(Vec3::NEG_Y * 0.5, Vec3::new(40.0, 1.0, 40.0), material)
    }

    pub(crate) fn mesh(
        &mut self,
        data: &MeshData,
        material: &Material,
        transform: Affine3A,
    ) -> ObjectHandle {
        self.scene
            .insert(Object::new(&Mesh::new(&self.gpu, data).unwrap(), material, transform))
            .unwrap()
    }

    pub(crate) fn try_draw(&mut self) -> Result<Picture> {
        self.counters = self.renderer.draw(
            &mut self.gpu.frame()?,
            &mut self.scene,
            &self.camera,
            &self.target,
        )?;
        Ok(Picture::of(&self.gpu, &self.target))
    }

    pub(crate) fn draw(&mut self) -> Picture {
        self.try_draw().unwrap()
    }

    pub(crate) fn view(&mut self, view: DebugView) -> Picture {
        self.renderer.settings.debug_view = Some(view);
        let picture = self.draw();
        self.renderer.settings.debug_view = None;
        picture
    }

    /// The pixel at which the camera sees a point.
    pub(crate) fn pixel(&self, point: Vec3) -> UVec2 {
        let view = self.camera.view(self.target.size()).unwrap();
        let clip = (view.clip_from_view * view.view_from_world).project_point3(point).xy();
        assert!(clip.abs().max_element() < 1.0, "{point} is out of view");
        ((0.5 * clip + 0.5) * self.target.size().as_vec2()).as_uvec2()
    }

    pub(crate) fn lenses(height: f32) -> [Projection; 2] {
        [Camera::default().projection, Projection::Orthographic { height, near: 0.1, far: 100.0 }]
    }
}

pub(crate) fn placed(center: Vec3, size: Vec3) -> Affine3A {
    Affine3A::from_scale_rotation_translation(size, Quat::IDENTITY, center)
}

pub(crate) fn material(desc: MaterialDesc) -> Material {
    Material::new(desc).unwrap()
}

pub(crate) fn matte() -> Material {
    material(MaterialDesc { roughness: 1.0, ..Default::default() })
}

/// It shows its emission and reflects nothing.
pub(crate) fn glowing_desc(emission: Vec3) -> MaterialDesc {
    MaterialDesc {
        emission,
        base_color: Vec3::ZERO.extend(1.0),
        metallic: 1.0,
        roughness: 1.0,
        ..Default::default()
    }
}

pub(crate) fn glowing(emission: Vec3) -> Material {
    material(glowing_desc(emission))
}

/// A square from −1 to 1 that faces +Z, with V down.
pub(crate) fn square() -> MeshData {
    let mut mesh = MeshData::plane(Vec2::splat(2.0), UVec2::ONE);
    mesh.positions.iter_mut().chain(&mut mesh.normals).for_each(|v| *v = Vec3::new(v.x, -v.z, v.y));
    mesh
}

pub(crate) fn texture(gpu: &Gpu, width: u32, pixels: &[[u8; 4]], format: PixelFormat) -> Texture {
    let size = UVec2::new(width, pixels.len() as u32 / width);
    Texture::from_pixels(gpu, &Pixels { size, bytes: pixels.as_flattened(), format, mipmaps: true })
        .unwrap()
}

#[derive(Clone, PartialEq)]
pub(crate) struct Picture {
    pub(crate) size: UVec2,
    pub(crate) bytes: Vec<u8>,
}

impl Picture {
    pub(crate) fn of(gpu: &Gpu, texture: &Texture) -> Self {
        Self { size: texture.size(), bytes: texture.read(gpu).unwrap() }
    }

    /// From 0 to 1, as stored.
    pub(crate) fn raw(&self, pixel: UVec2) -> Vec3 {
        let at = 4 * (pixel.y * self.size.x + pixel.x) as usize;
        Vec3::from([0, 1, 2].map(|channel| f32::from(self.bytes[at + channel]))) / 255.0
    }

    /// Decoded from sRGB.
    pub(crate) fn light(&self, pixel: UVec2) -> Vec3 {
        self.raw(pixel)
            .map(|c| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) })
    }

    pub(crate) fn pixels(&self) -> impl Iterator<Item = UVec2> + use<> {
        let size = self.size;
        (0..size.y).flat_map(move |y| (0..size.x).map(move |x| UVec2::new(x, y)))
    }

    pub(crate) fn count(&self, test: impl Fn(Vec3) -> bool) -> usize {
        self.pixels().filter(|&pixel| test(self.raw(pixel))).count()
    }

    /// The centre of the light in the picture, in pixels.
    pub(crate) fn centroid(&self) -> Vec2 {
        let sum: Vec3 = self
            .pixels()
            .map(|pixel| (pixel.as_vec2() + 0.5).extend(1.0) * self.light(pixel).element_sum())
            .sum();
        sum.xy() / sum.z
    }

    /// Peak signal to noise, in decibels.
    pub(crate) fn psnr(&self, other: &Self) -> f32 {
        let error: f32 =
            self.pixels().map(|pixel| self.raw(pixel).distance_squared(other.raw(pixel))).sum();
        -10.0 * (error / (3 * self.size.element_product()) as f32).log10()
    }
}

#[track_caller]
pub(crate) fn assert_near(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(
        found.abs_diff_eq(expected, tolerance),
        "{found} is not within {tolerance} of {expected}"
    );
}

pub(crate) fn random_point(random: &mut fastrand::Rng, min: Vec3, max: Vec3) -> Vec3 {
    min + (max - min) * Vec3::new(random.f32(), random.f32(), random.f32())
}
