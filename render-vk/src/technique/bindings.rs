//! The binding numbers that the shaders in `shaders/lib` share.

use std::ops::Deref;

use ash::vk::CompareOp;

use crate::{Binding, GBuffer, Sampler, Slice, Texture};

/// A list of bindings, built up one shader library at a time.
#[derive(Clone, Copy)]
pub(crate) struct Bindings<'a>([Binding<'a>; 27]);

impl<'a> Bindings<'a> {
    pub(crate) fn new(view: Binding<'a>) -> Self {
        Self([Binding::None; 27]).at(0, [view])
    }

    pub(crate) fn geometry(self, depth: &'a Texture, normal: &'a Texture) -> Self {
        self.at(1, [depth, normal].map(Binding::Sampled))
    }

    pub(crate) fn gbuffer(self, gbuffer: &GBuffer<'a>) -> Self {
        let GBuffer { depth, normal, base_color, material } = *gbuffer;
        self.geometry(depth, normal).at(3, [base_color, material].map(Binding::Sampled))
    }

    pub(crate) fn environment(self, environment: [Binding<'a>; 3]) -> Self {
        self.at(5, environment)
    }

    pub(crate) fn lights(
        self,
        lights: Slice<'a>,
        shadow_views: Slice<'a>,
        atlas: &'a Texture,
    ) -> Self {
        let compare = Sampler { compare: Some(CompareOp::GREATER_OR_EQUAL), ..Sampler::BILINEAR };
        let (lights, views) = (Binding::Read(lights), Binding::Read(shadow_views));
        self.at(8, [lights, views, Binding::Sampled(atlas), Binding::Sampler(compare)])
    }

    #[cfg(feature = "scene")]
    pub(crate) fn clusters(self, clusters: [Binding<'a>; 2]) -> Self {
        self.at(12, clusters)
    }

    /// What is particular to one shader, from binding 14 on.
    pub(crate) fn own<const N: usize>(self, own: [Binding<'a>; N]) -> Self {
        self.at(14, own)
    }

    fn at<const N: usize>(mut self, first: usize, bindings: [Binding<'a>; N]) -> Self {
        self.0[first..][..N].copy_from_slice(&bindings);
        self
    }
}

impl<'a> Deref for Bindings<'a> {
    type Target = [Binding<'a>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
