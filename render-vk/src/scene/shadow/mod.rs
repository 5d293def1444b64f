//! Shadow maps, in an atlas, redrawn only as far as something changed.
//!
//! Lights sample one atlas. A map there is drawn from the static casters, and then the dynamic ones
//! are drawn over it. Before that happens, the static map is saved to the same place in a second
//! atlas; when a dynamic caster moves, it is copied back. The depths are those that drawing everything
//! would give, so the cache cannot change the picture.

mod budget;
mod placement;
mod tiles;
mod views;

use std::sync::atomic::Ordering;

use ash::vk::{Format, ImageUsageFlags as Usage};
use glam::UVec2;
use jogak_spatial::{Frustum, Mobility};

use super::culling::Visibility;
use super::draw_list::{DrawContext, DrawList, Group, Purpose};
use super::world::{CASTERS, Placed, World};
use crate::technique::{Bindings, ViewUniform};
use crate::{
    Counters, DepthAccess, Frame, Gpu, Light, Result, Settings, Targets, Texture, TextureDesc,
};
use budget::Claim;
use placement::Placement;
use tiles::Tile;
use views::{GpuShadowView, ShadowView};

/// Past this many tests of a changed box against a map, forgetting every map is cheaper.
const MAX_INVALIDATION_TESTS: usize = 1 << 20;

/// The dynamic casters in a map: how many, and the latest change among them. Whatever enters or moves
/// has changed since the last look, and whatever leaves lowers the count.
#[derive(Clone, Copy, Default, PartialEq)]
struct Dynamic {
    count: usize,
    latest_change: u64,
}

struct Map {
    tile: Tile,
    view: ShadowView,
    frustum: Frustum,
    /// What is drawn over the static casters; `None` if the map is out of date.
    holds: Option<Dynamic>,
    /// Whether the second atlas has its static casters.
    saved: bool,
}

/// A light's share of the atlas. It is kept while the light is off screen, until the space is needed.
struct Holding {
    maps: Vec<Map>,
    /// Its first entry in `views`, if it has shadows in this frame.
    first_view: Option<u32>,
    /// The last frame in which it was in view.
    claimed: u64,
}

struct Job {
    tile: Tile,
    view: ShadowView,
    casters: Group,
}

pub(super) struct Shadows {
    atlas: Texture,
    saved: Option<Texture>,
    /// What every map depends on: the atlas's height, the error of levels of detail, and the masks.
    drawn_with: Option<(u32, f32, u64)>,
    placement: Placement,
    pub(super) views: Vec<GpuShadowView>,
    claims: Vec<Claim>,
    casters: [Vec<u32>; 2],
    static_jobs: Vec<Job>,
    saves: Vec<Tile>,
    restores: Vec<Tile>,
    dynamic_jobs: Vec<Job>,
}

/// What the shadows are planned for.
pub(super) struct ShadowContext<'a> {
    pub(super) world: &'a World,
    pub(super) camera: &'a ViewUniform,
    pub(super) visibility: &'a Visibility,
    pub(super) settings: &'a Settings,
}

fn atlas_desc(size: UVec2) -> TextureDesc {
    let usage = Usage::DEPTH_STENCIL_ATTACHMENT
        | Usage::SAMPLED
        | Usage::TRANSFER_SRC
        | Usage::TRANSFER_DST;
    TextureDesc { name: "the shadow atlas", size, format: Format::D32_SFLOAT, levels: 1, usage }
}

impl Shadows {
    /// The atlas is one texel until a light needs it.
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let atlas = Texture::new(gpu, &atlas_desc(UVec2::ONE))?;
        Ok(Self {
            atlas,
            saved: None,
            drawn_with: None,
            placement: Placement::default(),
            views: Vec::new(),
            claims: Vec::new(),
            casters: Default::default(),
            static_jobs: Vec::new(),
            saves: Vec::new(),
            restores: Vec::new(),
            dynamic_jobs: Vec::new(),
        })
    }

    pub(super) fn atlas(&self) -> &Texture {
        &self.atlas
    }

    /// Makes the next frame start afresh.
    pub(super) fn forget(&mut self) {
        self.drawn_with = None;
    }

    /// The `shadow` field of a light in the shader.
    pub(super) fn first_view(&self, light: u32) -> f32 {
        let first = |holding: &Holding| {
            Some(holding.first_view? as f32 + if holding.maps.len() == 6 { 0.5 } else { 0.0 })
        };
        self.placement.holdings.get(&light).and_then(first).unwrap_or(-1.0)
    }

    /// Decides which maps to draw and copy, and adds their casters to `list`.
    pub(super) fn plan(
        &mut self,
        gpu: &Gpu,
        context: &ShadowContext,
        list: &mut DrawList,
        counters: &mut Counters,
    ) -> Result<()> {
        let ShadowContext { world, settings, .. } = *context;
        let height = settings.shadow_atlas_height;
        let now = (height, settings.lod_error, gpu.device().mask_rewrites.load(Ordering::Relaxed));
        if self.drawn_with.replace(now) != Some(now) {
            self.placement.reset(height);
        }
        self.invalidate(world, settings.shadow_cache);
        self.claim(context);
        budget::share(&mut self.claims, height);
        self.claims.retain(|claim| claim.granted > 0);
        self.placement.place(&mut self.claims, height);
        let size = UVec2::new(2 * height, height);
        if self.atlas.size() != size && !self.claims.is_empty() {
            self.saved = None;
            self.atlas = Texture::new(gpu, &atlas_desc(size))?;
        }

        self.views.clear();
        for jobs in [&mut self.static_jobs, &mut self.dynamic_jobs] {
            jobs.clear();
        }
        self.saves.clear();
        self.restores.clear();
        for at in 0..self.claims.len() {
            let index = self.claims[at].light;
            let Some(mut holding) = self.placement.holdings.remove(&index) else { continue };
            holding.first_view = Some(self.views.len() as u32);
            for (face, map) in holding.maps.iter_mut().enumerate() {
                self.plan_map(context, (world.light(index), face), map, list, counters);
            }
            self.placement.holdings.insert(index, holding);
        }
        counters.shadow_lights = self.claims.len();
        counters.static_shadow_maps = self.static_jobs.len();
        counters.dynamic_shadow_maps = self.dynamic_jobs.len();
        Ok(())
    }

    fn invalidate(&mut self, world: &World, cache: bool) {
        let all = !cache
            || world.disturbed.len() * self.placement.holdings.len() * 6 > MAX_INVALIDATION_TESTS;
        for holding in self.placement.holdings.values_mut() {
            holding.first_view = None;
            for map in &mut holding.maps {
                if all || world.disturbed.iter().any(|bounds| map.frustum.intersects(bounds)) {
                    (map.holds, map.saved) = (None, false);
                }
            }
        }
    }

    /// Lists the lights in the frustum. Occlusion has no say, so that it cannot change the picture.
    fn claim(&mut self, &ShadowContext { world, camera, visibility, settings }: &ShadowContext) {
        self.claims.clear();
        let mut consider = |index: u32| {
            let light = world.light(index);
            if !(light.shadows && settings.shadows) {
                return;
            }
            let maps = views::map_count(light);
            let height = settings.shadow_atlas_height as f32;
            let (importance, ideal) = if light.is_directional() {
                (1e30, (3.0 * camera.size.y).max(1024.0).min(height / 2.0))
            } else {
                let distance = light.position.distance(camera.world_from_view.w_axis.truncate());
                let pixel = camera.unproject.y.abs()
                    * if camera.is_perspective() { distance.max(light.range) } else { 1.0 };
                // Brightness has no say, or a flickering lamp's shadow would come and go.
                (
                    light.range / (distance + 0.1 * light.range),
                    (1.4 * light.range / pixel).min(height / 4.0),
                )
            };
            let held = self
                .placement
                .holdings
                .get(&index)
                .filter(|holding| holding.maps.len() == maps as usize);
            let held = held.map_or(0, |holding| holding.maps[0].tile.side);
            self.claims.push(Claim { light: index, maps, importance, ideal, held, granted: 0 });
        };
        world.directional_lights.iter().for_each(|&index| consider(index));
        world.local_lights.query(&visibility.frustum, |_, &index| consider(index));
    }

    fn plan_map(
        &mut self,
        context: &ShadowContext,
        (light, face): (&Light, usize),
        map: &mut Map,
        list: &mut DrawList,
        counters: &mut Counters,
    ) {
        let ShadowContext { world, camera, visibility, settings } = *context;
        let (tile, view) = (map.tile, ShadowView::new(light, face, map.tile.side, camera));
        self.views.push(view.pack(tile, self.atlas.size(), light, camera));
        // A light that has just moved will likely move again, so its static map is not worth saving.
        let moving = map.view != view && map.view != ShadowView::default();
        if map.view != view {
            *map = Map { tile, view, frustum: view.frustum(), holds: None, saved: false };
        }
        if !views::is_needed(light, face, visibility) {
            return;
        }

        let [statics, dynamics] = &mut self.casters;
        let find = |mobility, found: &mut Vec<u32>| {
            found.clear();
            world
                .index
                .only(mobility)
                .layers(CASTERS)
                .query(&map.frustum, |_, &index| found.push(index));
            // Half of a cube's frustums lies beyond the light's range.
            let in_range = |object: &Placed| {
                object.center.distance(light.position) < light.range + object.radius
            };
            found.retain(|&index| light.is_directional() || in_range(world.object(index)));
        };
        find(Mobility::Dynamic, dynamics);
        let objects = || dynamics.iter().map(|&index| world.object(index));
        let now = Dynamic {
            count: dynamics.len(),
            latest_change: objects().map(|object| object.changed).max().unwrap_or(0),
        };
        let mut job = |casters| Job {
            tile,
            view,
            casters: list.group(
                world,
                casters,
                Purpose::Shadow,
                view.viewpoint(settings.lod_error),
            ),
        };

        counters.cached_shadow_maps += usize::from(map.holds.is_some());
        match map.holds {
            Some(held) if held == now && !objects().any(|object| object.material.0.displaces) => {
                return;
            }
            Some(held) if held.count == 0 => {}
            Some(_) if map.saved => self.restores.push(tile),
            _ => {
                counters.cached_shadow_maps -= usize::from(map.holds.is_some());
                find(Mobility::Static, statics);
                self.static_jobs.push(job(statics));
            }
        }
        if now.count > 0 {
            if settings.shadow_cache && !moving && !std::mem::replace(&mut map.saved, true) {
                self.saves.push(tile);
            }
            self.dynamic_jobs.push(job(dynamics));
        }
        map.holds = Some(now);
    }

    /// `shared` must not hold the atlas.
    pub(super) fn record(
        &mut self,
        frame: &mut Frame,
        draws: &DrawContext,
        shared: &Bindings,
    ) -> Result<()> {
        let draw = |frame: &mut Frame, jobs: &[Job], clear: bool| {
            if jobs.is_empty() {
                return Ok(());
            }
            let targets = Targets { colors: &[], depth: Some((&self.atlas, DepthAccess::Write)) };
            let mut pass = frame.raster_pass("shadows", &targets, shared.iter().copied())?;
            // Clears come first: a software driver finishes all earlier draws for each one.
            for Job { tile, .. } in jobs.iter().filter(|_| clear) {
                pass.clear_depth(tile.corner, UVec2::splat(tile.side), 0.0)?;
            }
            jobs.iter().filter(|job| !job.casters.is_empty()).try_for_each(
                |Job { tile, view, casters }| {
                    pass.viewport(tile.corner, UVec2::splat(tile.side));
                    draws.record(&mut pass, casters, Purpose::Shadow, shared, view.clip_from_world)
                },
            )
        };
        draw(frame, &self.static_jobs, true)?;
        if !(self.saves.is_empty() && self.restores.is_empty()) {
            let saved = Texture::reuse(
                &mut self.saved,
                frame.gpu(),
                &TextureDesc { name: "the shadow cache", ..*self.atlas.desc() },
            )?;
            for (tiles, from, to) in
                [(&self.saves, &self.atlas, saved), (&self.restores, saved, &self.atlas)]
            {
                if !tiles.is_empty() {
                    frame.copy_squares(
                        "shadows",
                        from,
                        to,
                        tiles.iter().map(|tile| (tile.corner, tile.side)),
                    )?;
                }
            }
        }
        draw(frame, &self.dynamic_jobs, false)
    }
}
