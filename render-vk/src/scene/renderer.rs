//! The passes of a frame, in order.

use ash::vk::{Format, FormatFeatureFlags, ImageUsageFlags as Usage};
use glam::{Mat4, UVec2, Vec3, Vec4};

use super::compositor::{Compositor, Overlays};
use super::culling::Visibility;
use super::draw_list::{DrawContext, DrawList, Group, Purpose, Viewpoint, hides_dear_pixels};
use super::lighting::{LightingTextures, Lights};
use super::post::radiance_desc;
use super::present::Presenter;
use super::shadow::{ShadowContext, Shadows};
use super::world::World;
use crate::error::ensure;
use crate::technique::{Bindings, Output, ViewUniform, scratch};
use crate::{
    AmbientOcclusion, Camera, Changes, DebugView, DepthAccess, Environment, Frame, GBuffer, Gpu,
    Lighting, Load, ReflectionInput, Reflections, Result, Settings, Sky, Targets, Texture,
    TextureDesc,
};

/// What a frame did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Counters {
    /// Objects that the camera drew.
    pub objects: usize,
    /// Lights that were not culled.
    pub lights: usize,
    /// Those of them that were drawn as stencil-culled volumes.
    pub light_volumes: usize,
    /// Pixels for which a screen-space reflection was sought.
    pub reflection_pixels: u64,
    /// Occluders rasterised on the CPU.
    pub occluders: usize,
    /// Instanced draws of meshes, shadows included.
    pub draws: usize,
    /// Their triangles.
    pub triangles: u64,
    /// Lights with a place in the shadow atlas.
    pub shadow_lights: usize,
    /// Shadow maps whose static casters were drawn.
    pub static_shadow_maps: usize,
    /// Shadow maps whose dynamic casters were drawn.
    pub dynamic_shadow_maps: usize,
    /// Shadow maps that were needed, and whose static casters did not have to be drawn.
    pub cached_shadow_maps: usize,
    /// Slots for particles, live or not, in the emitters that may be in view.
    pub particles: usize,
}

/// Draws a [`Scene`](crate::Scene): deferred and in HDR, with shadows, ambient occlusion and
/// reflections.
pub struct Renderer {
    /// May be changed between any two frames.
    pub settings: Settings,
    world: World,
    default_sky: Option<Environment>,
    visibility: Visibility,
    list: DrawList,
    /// The visible objects whose depth is drawn first.
    large: Vec<u32>,
    shadows: Shadows,
    lights: Lights,
    textures: [Option<Texture>; 8],
    ao: AmbientOcclusion,
    reflections: Reflections,
    compositor: Compositor,
    presenter: Presenter,
}

/// The textures that have the size at which the scene is drawn.
struct Screen {
    depth: Texture,
    normal: Texture,
    base_color: Texture,
    material: Texture,
    emission: Texture,
    occlusion: Texture,
    radiance: [Texture; 2],
}

impl Renderer {
    /// A renderer with the default settings.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            settings: Settings::default(),
            world: World::default(),
            default_sky: None,
            visibility: Visibility::default(),
            list: DrawList::default(),
            large: Vec::new(),
            shadows: Shadows::new(gpu)?,
            lights: Lights::new(gpu)?,
            textures: Default::default(),
            ao: AmbientOcclusion::default(),
            reflections: Reflections::new(gpu)?,
            compositor: Compositor::default(),
            presenter: Presenter::default(),
        })
    }

    /// Takes a scene's changes without drawing, as for a frame that is skipped.
    pub fn update(&mut self, scene: &mut impl AsMut<Changes>) -> Result<()> {
        // Past this many, drawing every shadow again is cheaper than remembering where things changed.
        const MAX_DISTURBED: usize = 1 << 16;
        if self.world.apply(scene.as_mut())? || self.world.disturbed.len() > MAX_DISTURBED {
            self.world.disturbed.clear();
            self.shadows.forget();
        }
        Ok(())
    }

    /// Draws a [`Scene`](crate::Scene), or the [`Changes`] moved out of one, over all of `target`. That is
    /// a [`Texture::target`], or any UNORM texture that can be stored or copied to.
    pub fn draw(
        &mut self,
        frame: &mut Frame,
        scene: &mut impl AsMut<Changes>,
        camera: &Camera,
        target: &Texture,
    ) -> Result<Counters> {
        self.update(scene)?;
        self.settings.check()?;
        let encodes = matches!(target.desc().format, Format::R8G8B8A8_SRGB | Format::B8G8R8A8_SRGB);
        ensure!(!encodes, "the picture is already sRGB-encoded, so its target must be UNORM");
        self.record(frame, camera, target).inspect_err(|_| {
            // Maps that were planned may not have been drawn, and a smaller picture may need the memory.
            self.shadows.forget();
            self.textures = Default::default();
        })
    }

    fn record(&mut self, frame: &mut Frame, camera: &Camera, target: &Texture) -> Result<Counters> {
        let gpu = frame.gpu();
        // Before planning, as an upload may outdate shadows.
        gpu.record_uploads(frame)?;
        let size = (target.size().as_vec2() * self.settings.render_scale)
            .round()
            .as_uvec2()
            .max(UVec2::ONE);
        let screen = self.screen(gpu, size)?;
        let Screen { depth, normal, base_color, material, emission, .. } = &screen;
        let gbuffer = GBuffer { depth, normal, base_color, material };
        let matrices = camera.view(target.size())?;
        let mut view = gbuffer.uniform(&matrices)?;
        view.time = self.world.time as f32;

        let mut counters = Counters::default();
        let [opaque, blended, large] = self.plan(gpu, &view, camera.exposure, &mut counters)?;
        let environment = self.environment(gpu)?.scaled(camera.exposure);
        let unlit = Bindings::new(frame.uniform(&view)?).environment(environment.bindings(frame)?);
        let instances = self.list.prepare(frame, &mut self.world)?;
        #[cfg(feature = "particles")]
        {
            let (playing, sees) = ((&mut self.world.effects[..], self.world.time), |bounds: &_| {
                self.visibility.sees(bounds)
            });
            counters.particles = crate::particles::simulate(frame, playing, sees, &unlit)?;
        }

        let (world, settings) = (&self.world, &self.settings);
        let draws = DrawContext {
            world,
            list: &self.list,
            instances,
            white: gpu.white(),
            exposure: camera.exposure,
        };
        self.shadows.record(frame, &draws, &unlit)?;
        let forward = self.lights.bind(frame, &view, &self.shadows, unlit)?;
        let deferred = forward.gbuffer(&gbuffer);

        let mut access = DepthAccess::Clear(0.0);
        if !large.is_empty() {
            let targets = Targets { colors: &[], depth: Some((depth, access)) };
            let mut pass = frame.raster_pass("depth", &targets, [])?;
            // A hair too far, so that each surface passes its own depth however the shaders round.
            let farther = Mat4::from_scale(Vec3::new(1.0, 1.0, 1.0 - 1e-4)) * view.clip_from_world;
            draws.record(&mut pass, &large, Purpose::Depth, &forward, farther)?;
            access = DepthAccess::Write;
        }
        // Only the highlight flag is read where nothing was drawn.
        let colors = [
            (normal, Load::Discard),
            (base_color, Load::Discard),
            (material, Load::Clear(Vec4::ZERO)),
            (emission, Load::Discard),
        ];
        let targets = Targets { colors: &colors, depth: Some((depth, access)) };
        let mut pass = frame.raster_pass("g-buffer", &targets, forward.iter().copied())?;
        draws.record(&mut pass, &opaque, Purpose::Opaque, &forward, view.clip_from_world)?;
        drop(pass);

        if let Some(ao) = &settings.ao {
            self.ao.record(frame, &matrices, [depth, normal], ao, &screen.occlusion)?;
        }
        let occlusion = settings.ao.map_or(gpu.white(), |_| &screen.occlusion);
        let mut pictures = screen.radiance.each_ref();
        let textures = LightingTextures {
            depth,
            emission,
            occlusion,
            background: environment.background(),
            target: pictures[0],
        };
        self.lights.record(frame, (world, &view), &deferred, &textures, lighting_mode(settings))?;

        if settings.debug_view.is_none() {
            if let Some(ssr) = &settings.ssr {
                let input = ReflectionInput {
                    gbuffer,
                    color: pictures[0],
                    environment: Some(&environment),
                    occlusion: Some(occlusion),
                };
                self.reflections.record(frame, &matrices, &input, ssr, pictures[1])?;
                let pixels = pictures[1].size().as_u64vec2().element_product();
                counters.reflection_pixels = if ssr.half_resolution { pixels / 4 } else { pixels };
                pictures.swap(0, 1);
            }
            let layers = Overlays {
                draws: &draws,
                blended,
                view: &view,
                forward: &forward,
                deferred: &deferred,
                depth,
            };
            self.compositor.record(frame, &layers, &settings.effects, &mut pictures)?;
        }
        let shown = match settings.debug_view {
            Some(DebugView::BaseColor) => base_color,
            Some(DebugView::Normal) => normal,
            Some(DebugView::Material) => material,
            Some(DebugView::Emission) => emission,
            Some(DebugView::AmbientOcclusion) => occlusion,
            _ => pictures[0],
        };
        self.presenter.record(frame, &unlit.gbuffer(&gbuffer), settings, [shown, target], size)?;
        Ok(counters)
    }

    /// The CPU's share of a frame. Returns the camera's opaque, blended and depth-only draws.
    fn plan(
        &mut self,
        gpu: &Gpu,
        view: &ViewUniform,
        exposure: f32,
        counters: &mut Counters,
    ) -> Result<[Group; 3]> {
        let Self { world, settings, visibility, list, large, shadows, lights, .. } = self;
        visibility.update(world, view, settings.occlusion_culling);
        let seen = &visibility.objects;

        let error = settings.lod_error * view.unproject.y.abs();
        let (per_metre, constant) = if view.is_perspective() { (error, 0.0) } else { (0.0, error) };
        let from = Viewpoint { distance: -view.view_from_world.row(2), per_metre, constant };
        list.clear();
        large.clear();
        large.extend(seen[0].iter().filter(|&&index| hides_dear_pixels(world.object(index))));
        let groups = [
            list.group(world, &seen[0], Purpose::Opaque, from),
            list.group(world, &seen[1], Purpose::Blended, from),
            list.group(world, large, Purpose::Depth, from),
        ];

        shadows.plan(
            gpu,
            &ShadowContext { world, camera: view, visibility, settings },
            list,
            counters,
        )?;
        world.disturbed.clear();
        lights.gather(world, view, (visibility, shadows), settings.lighting, exposure);

        (counters.objects, counters.lights) = (seen[0].len() + seen[1].len(), lights.len());
        if settings.lighting == Lighting::Volumes {
            counters.light_volumes = lights.volume_count();
        }
        (counters.occluders, counters.draws, counters.triangles) =
            (visibility.occluders, list.draws(), list.triangles);
        Ok(groups)
    }

    fn environment(&mut self, gpu: &Gpu) -> Result<&Environment> {
        match (&self.world.environment, &mut self.default_sky) {
            (Some(environment), _) => Ok(environment),
            (None, Some(sky)) => Ok(sky),
            (None, sky) => Ok(sky.insert(Environment::sky(gpu, &Sky::default())?)),
        }
    }

    fn screen(&mut self, gpu: &Gpu, size: UVec2) -> Result<Screen> {
        let offered = |format, feature| gpu.device().format_features(format).contains(feature);
        let depth = match lighting_mode(&self.settings).0 {
            Lighting::Volumes
                if offered(
                    Format::D32_SFLOAT_S8_UINT,
                    FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT,
                ) =>
            {
                Format::D32_SFLOAT_S8_UINT
            }
            Lighting::Volumes => Format::D24_UNORM_S8_UINT,
            _ => Format::D32_SFLOAT,
        };
        let or_half = |format, feature| {
            if offered(format, feature) { format } else { Format::R16G16B16A16_SFLOAT }
        };
        let attachment = |name, format, usage| TextureDesc {
            name,
            size,
            format,
            levels: 1,
            usage: Usage::SAMPLED | usage,
        };
        let color = |name, format| attachment(name, format, Usage::COLOR_ATTACHMENT);
        let mut slots = self.textures.iter_mut();
        let [depth, normal, base_color, material, emission, occlusion, first, second] = [
            attachment("depth", depth, Usage::DEPTH_STENCIL_ATTACHMENT),
            color("normals", Format::A2B10G10R10_UNORM_PACK32),
            color("base colour", Format::R8G8B8A8_SRGB),
            color("material", Format::R8G8B8A8_UNORM),
            color(
                "emission",
                or_half(Format::B10G11R11_UFLOAT_PACK32, FormatFeatureFlags::COLOR_ATTACHMENT),
            ),
            TextureDesc {
                format: or_half(Format::R8_UNORM, FormatFeatureFlags::STORAGE_IMAGE),
                ..scratch("occlusion", size)
            },
            radiance_desc(size),
            radiance_desc(size),
        ]
        .map(|desc| Texture::reuse(slots.next().unwrap_or(&mut None), gpu, &desc).cloned());
        let (depth, normal, base_color, material) = (depth?, normal?, base_color?, material?);
        Ok(Screen {
            depth,
            normal,
            base_color,
            material,
            emission: emission?,
            occlusion: occlusion?,
            radiance: [first?, second?],
        })
    }
}

fn lighting_mode(settings: &Settings) -> (Lighting, Output) {
    match settings.debug_view {
        Some(DebugView::StencilMask) => (Lighting::Volumes, Output::Mask),
        Some(DebugView::LightCount) => (settings.lighting, Output::Count),
        _ => (settings.lighting, Output::Light),
    }
}
