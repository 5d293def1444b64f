//! The last steps of a frame: tone mapping, anti-aliasing and scaling to the target.

use ash::vk::{Format, ImageUsageFlags as Usage};

use crate::shaders::present;
use crate::technique::Bindings;
use crate::{Binding, Frame, Result, Sampler, Settings, Texture, TextureDesc};

#[derive(Default)]
pub(super) struct Presenter([Option<Texture>; 2]);

impl Presenter {
    /// `source` is the radiance, or what the debug view shows.
    pub(super) fn record(
        &mut self,
        frame: &mut Frame,
        shared: &Bindings,
        settings: &Settings,
        [source, target]: [&Texture; 2],
        size: glam::UVec2,
    ) -> Result<()> {
        let steps = match settings.debug_view {
            Some(view) => &[("debug view", &present::DEBUG_VIEW, view as u32)][..],
            None => &[
                ("tone mapping", &present::TONE_MAP, settings.tone_mapping as u32),
                ("anti-aliasing", &present::ANTI_ALIAS, 0),
            ][..1 + usize::from(settings.anti_aliasing)],
        };
        let direct = target.size() == size && target.desc().usage.contains(Usage::STORAGE);
        let usage = Usage::SAMPLED | Usage::STORAGE | Usage::TRANSFER_SRC;
        let desc = TextureDesc {
            name: "the tone-mapped picture",
            size,
            format: Format::R8G8B8A8_UNORM,
            levels: 1,
            usage,
        };
        let mut latest = source;
        for (index, (&(name, shader, mode), slot)) in steps.iter().zip(&mut self.0).enumerate() {
            let last = index + 1 == steps.len();
            let output =
                if last && direct { target } else { Texture::reuse(slot, frame.gpu(), &desc)? };
            let own = [
                Binding::Sampled(latest),
                Binding::Sampler(Sampler::BILINEAR),
                Binding::Storage(output, 0),
            ];
            frame.compute_pixels(name, shader, &shared.own(own), &mode, size)?;
            latest = output;
        }
        if !direct {
            frame.blit("scaling", latest, target)?;
        }
        frame.share([Binding::Sampled(target)])
    }
}
