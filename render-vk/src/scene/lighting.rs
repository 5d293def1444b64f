//! Gathers a frame's lights, and lights the G-buffer in any of the three modes.

use glam::Vec4;
use jogak_spatial::Frustum;

use super::clusters::{Clusters, Extent};
use super::culling::Visibility;
use super::shadow::Shadows;
use super::world::World;
use crate::shaders::lighting;
use crate::technique::{Bindings, GpuLight, Output, ViewUniform, shade_everywhere};
use crate::{Binding, Frame, Gpu, LightVolumes, Lighting, Result, Texture};

/// The textures that lighting reads and writes besides the G-buffer's.
pub(super) struct LightingTextures<'a> {
    pub(super) depth: &'a Texture,
    pub(super) emission: &'a Texture,
    pub(super) occlusion: &'a Texture,
    pub(super) background: &'a Texture,
    pub(super) target: &'a Texture,
}

/// Each costs a little at every pixel, so past this many, a light around the camera is a volume too.
const MAX_SURROUNDING: usize = 8;

pub(super) struct Lights {
    /// Directional lights, then those in `seen`, then in `naive` mode all the others.
    list: Vec<GpuLight>,
    directional: u32,
    /// Point and spot lights that may touch something visible, near to far.
    seen: Vec<(u32, Extent)>,
    /// In `volumes` mode, how many lights get no volume, and then their places in `list`: the
    /// directional ones, and a few that surround the camera and so would cover the whole screen.
    listed: Vec<u32>,
    clusters: Clusters,
    volumes: LightVolumes,
}

impl Lights {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            list: Vec::new(),
            directional: 0,
            seen: Vec::new(),
            listed: Vec::new(),
            clusters: Clusters::default(),
            volumes: LightVolumes::new(gpu)?,
        })
    }

    pub(super) fn len(&self) -> usize {
        self.list.len()
    }

    /// How many of them the `volumes` mode draws as volumes.
    pub(super) fn volume_count(&self) -> usize {
        self.list.len() - self.listed[0] as usize
    }

    pub(super) fn gather(
        &mut self,
        world: &World,
        view: &ViewUniform,
        (visibility, shadows): (&Visibility, &Shadows),
        mode: Lighting,
        exposure: f32,
    ) {
        self.seen.clear();
        visibility.local_lights(world, |index| {
            self.seen.extend(
                Extent::of(view, world.light(index).sector().sphere())
                    .map(|extent| (index, extent)),
            );
        });
        self.seen
            .sort_unstable_by(|a, b| a.1.distance.total_cmp(&b.1.distance).then(a.0.cmp(&b.0)));

        let pack = |index| {
            let light = GpuLight::new(world.light(index));
            GpuLight { color: light.color * exposure, shadow: shadows.first_view(index), ..light }
        };
        self.directional = world.directional_lights.len() as u32;
        self.list.clear();
        self.list.extend(
            world
                .directional_lights
                .iter()
                .copied()
                .chain(self.seen.iter().map(|seen| seen.0))
                .map(pack),
        );
        let surrounds = |&(_, &(index, _)): &(u32, &(u32, Extent))| {
            let (center, radius) = world.light(index).sector().sphere();
            view.view_from_world.transform_point3(center).length() < radius
        };
        let surrounding =
            (self.directional..).zip(&self.seen).filter(surrounds).take(MAX_SURROUNDING);
        self.listed.clear();
        self.listed.extend(
            [0].into_iter().chain(0..self.directional).chain(surrounding.map(|(place, _)| place)),
        );
        self.listed[0] = self.listed.len() as u32 - 1;
        if mode == Lighting::Naive {
            // The reference trusts no culling. Blended objects still go by the clusters.
            let mut listed: Vec<u32> = self.seen.iter().map(|seen| seen.0).collect();
            listed.sort_unstable();
            world.local_lights.query(&Frustum::from_planes([Vec4::W; 6]), |_, index| {
                self.list.extend(listed.binary_search(index).is_err().then(|| pack(*index)));
            });
        }
    }

    /// Adds the lights, their shadows and their clusters to `shared`.
    pub(super) fn bind<'a>(
        &mut self,
        frame: &mut Frame,
        view: &ViewUniform,
        shadows: &'a Shadows,
        shared: Bindings<'a>,
    ) -> Result<Bindings<'a>> {
        let clusters = self.clusters.build(
            frame,
            view,
            self.directional,
            self.seen.iter().map(|seen| seen.1),
        )?;
        let (lights, views) = (frame.upload(&self.list)?, frame.upload(&shadows.views)?);
        Ok(shared.lights(lights, views, shadows.atlas()).clusters(clusters))
    }

    /// Fills the target with radiance, or with how many lights each pixel evaluates. `shared` holds the
    /// G-buffer, the environment and the result of `bind`.
    pub(super) fn record(
        &mut self,
        frame: &mut Frame,
        (world, view): (&World, &ViewUniform),
        shared: &Bindings,
        textures: &LightingTextures,
        (mode, output): (Lighting, Output),
    ) -> Result<()> {
        let LightingTextures { depth, emission, occlusion, background, target } = *textures;
        let [emission, occlusion, background] =
            [emission, occlusion, background].map(Binding::Sampled);
        let listed = Binding::Read(frame.upload(&self.listed)?);
        let bindings =
            shared.own([emission, occlusion, background, Binding::Storage(target, 0), listed]);
        let everywhere =
            if mode == Lighting::Naive { self.list.len() as u32 } else { self.directional };
        let shader = match (mode, output) {
            (Lighting::Clustered, Output::Light) => &lighting::CLUSTERED,
            (Lighting::Clustered, Output::Count) => &lighting::COUNT,
            (Lighting::Volumes, _) => &lighting::LISTED,
            _ => &lighting::AMBIENT,
        };
        if mode == Lighting::Clustered || output == Output::Light {
            frame.compute_pixels("lighting", shader, &bindings, &(), target.size())?;
        } else {
            frame.clear(
                "lighting",
                target,
                Vec4::X * if output == Output::Count { everywhere as f32 } else { 0.0 },
            )?;
        }
        if mode == Lighting::Naive && output == Output::Light {
            shade_everywhere(frame, shared, everywhere, target)?;
        }
        if mode == Lighting::Volumes {
            // The debug views show every light's volume.
            let is_drawn = |(place, _): &(u32, _)| {
                output != Output::Light || !self.listed[1..].contains(place)
            };
            let drawn = (self.directional..).zip(&self.seen).filter(is_drawn);
            self.volumes.batch(
                view,
                drawn.map(|(place, seen)| (world.light(seen.0), self.list[place as usize])),
            );
            self.volumes.draw(frame, view, shared, [target, depth], output)?;
        }
        Ok(())
    }
}
