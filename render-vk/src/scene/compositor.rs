//! What is drawn over the lit, opaque picture: blended objects, particles and effects.

use super::draw_list::{DrawContext, Group, Purpose};
use super::post::PostChain;
#[cfg(feature = "particles")]
use crate::particles;
use crate::technique::{Bindings, ViewUniform};
use crate::{DepthAccess, Frame, Load, PostEffect, Result, Targets, Texture};

pub(super) struct Overlays<'a> {
    pub(super) draws: &'a DrawContext<'a>,
    pub(super) blended: Group,
    pub(super) view: &'a ViewUniform,
    /// The lights and the environment, for a pass that writes depth.
    #[cfg_attr(not(feature = "particles"), expect(dead_code))]
    pub(super) forward: &'a Bindings<'a>,
    /// The same with the G-buffer.
    pub(super) deferred: &'a Bindings<'a>,
    pub(super) depth: &'a Texture,
}

#[derive(Default)]
pub(super) struct Compositor {
    post: PostChain,
    #[cfg(feature = "particles")]
    effect_order: Vec<usize>,
}

impl Compositor {
    /// The picture starts and ends in the first of `pictures`.
    pub(super) fn record(
        &mut self,
        frame: &mut Frame,
        overlays: &Overlays,
        effects: &[PostEffect],
        pictures: &mut [&Texture; 2],
    ) -> Result<()> {
        let Overlays { draws, ref blended, view, deferred, depth, .. } = *overlays;
        #[cfg(feature = "particles")]
        particles::draw_solid(frame, &draws.world.effects, overlays.forward, [pictures[0], depth])?;
        self.post.record(frame, effects, true, deferred, pictures)?;

        if !blended.is_empty() {
            let targets = Targets {
                colors: &[(pictures[0], Load::Keep)],
                depth: Some((depth, DepthAccess::Test)),
            };
            let mut pass = frame.raster_pass("blended", &targets, deferred.iter().copied())?;
            draws.record(&mut pass, blended, Purpose::Blended, deferred, view.clip_from_world)?;
        }
        #[cfg(feature = "particles")]
        {
            let playing = (&draws.world.effects[..], &mut self.effect_order);
            particles::draw_blended(frame, playing, view, deferred, [pictures[0], depth])?;
        }
        self.post.record(frame, effects, false, deferred, pictures)
    }
}
