//! What every screen-space technique starts from: a camera's matrices and a G-buffer.

use ash::vk::Format;
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::error::ensure;
use crate::{Result, Texture, TextureDesc};

/// The matrices that a G-buffer was drawn with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// A rigid transform to a right-handed space in which the camera looks down −Z.
    pub view_from_world: Mat4,
    /// To Vulkan's clip space, where Y points down; if you flip the viewport, flip this too. It may be
    /// perspective or orthographic, off-centre, and have depth in either direction, which is read from
    /// it. Pixels at the far depth count as empty.
    pub clip_from_view: Mat4,
}

/// The surfaces that a camera sees. All have one size, and can be sampled.
#[derive(Clone, Copy, Debug)]
pub struct GBuffer<'a> {
    /// The depth buffer.
    pub depth: &'a Texture,
    /// World-space normals in RGB: times ½ plus ½ in a UNORM format, and as they are in any other.
    pub normal: &'a Texture,
    /// Linear base colour in RGB.
    pub base_color: &'a Texture,
    /// Occlusion, roughness and metalness in RGB, as in glTF.
    pub material: &'a Texture,
}

impl GBuffer<'_> {
    pub(crate) fn uniform(&self, view: &View) -> Result<ViewUniform> {
        same_size(self.depth, &[self.base_color, self.material])?;
        ViewUniform::new(view, self.depth, self.normal)
    }
}

pub(super) fn same_size(depth: &Texture, others: &[&Texture]) -> Result<()> {
    for TextureDesc { name, size, .. } in others.iter().map(|other| other.desc()) {
        ensure!(
            *size == depth.size(),
            "{name} is {size}, but the depth buffer is {}",
            depth.size()
        );
    }
    Ok(())
}

/// `View` in `view.wgsl`, which explains the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct ViewUniform {
    pub(crate) clip_from_world: Mat4,
    pub(crate) view_from_world: Mat4,
    pub(crate) world_from_view: Mat4,
    pub(crate) unproject: Vec4,
    linearize: Vec4,
    pub(crate) size: Vec2,
    normal_decode: Vec2,
    perspective: f32,
    far_depth: f32,
    pub(crate) near: f32,
    pub(crate) time: f32,
}

impl ViewUniform {
    pub(crate) fn new(view: &View, depth: &Texture, normal: &Texture) -> Result<Self> {
        same_size(depth, &[normal])?;
        let View { view_from_world, clip_from_view: p } = *view;
        let size = depth.size().as_vec2();
        let perspective = p.z_axis.w != 0.0;
        let focal = Vec2::new(p.x_axis.x, p.y_axis.y);
        let shift = if perspective { p.z_axis.xy() } else { -p.w_axis.xy() };
        let (scale, offset) = (2.0 / (size * focal), (shift - 1.0) / focal);
        let linearize = Vec4::new(p.w_axis.z, p.w_axis.w, p.z_axis.z, p.z_axis.w);
        let reversed = p.z_axis.w * p.w_axis.z < p.z_axis.z * p.w_axis.w;
        let near_depth = f32::from(reversed);
        let biased = matches!(
            normal.desc().format,
            Format::R8G8B8A8_UNORM
                | Format::B8G8R8A8_UNORM
                | Format::A8B8G8R8_UNORM_PACK32
                | Format::A2B10G10R10_UNORM_PACK32
                | Format::A2R10G10B10_UNORM_PACK32
                | Format::R16G16B16A16_UNORM
        );
        let uniform = Self {
            clip_from_world: p * view_from_world,
            view_from_world,
            world_from_view: view_from_world.inverse(),
            unproject: (scale, offset).into(),
            linearize,
            size,
            normal_decode: if biased { Vec2::new(2.0, -1.0) } else { Vec2::X },
            perspective: perspective.into(),
            far_depth: 1.0 - near_depth,
            near: (linearize.x - near_depth * linearize.y)
                / (linearize.z - near_depth * linearize.w),
            time: 0.0,
        };
        let numbers: &[f32] = bytemuck::cast_slice(std::slice::from_ref(&uniform));
        ensure!(numbers.iter().all(|n| n.is_finite()), "the camera's matrices are degenerate");
        ensure!(
            !perspective || p.z_axis.w == -1.0,
            "the projection must look down −Z, with w = −z"
        );
        Ok(uniform)
    }

    pub(crate) fn is_perspective(&self) -> bool {
        self.perspective != 0.0
    }

    pub(crate) fn is_reversed(&self) -> bool {
        self.far_depth == 0.0
    }

    pub(crate) fn pixels(&self) -> UVec2 {
        self.size.as_uvec2()
    }

    /// The first and last pixel of a rectangle that holds a sphere; `None` if none is on the screen.
    pub(crate) fn cover(&self, center: Vec3, radius: f32) -> Option<[UVec2; 2]> {
        let center = self.view_from_world.transform_point3(center);
        let distance = -center.z;
        // The tangents from the eye to the sphere, in the plane of one axis.
        let span = |x: f32| {
            if !self.is_perspective() {
                return [x - radius, x + radius];
            }
            let tangent = (x * x + distance * distance - radius * radius).sqrt();
            [-radius, radius].map(|r| match distance * tangent - r * x {
                ahead if ahead > 0.0 => (x * tangent + r * distance) / ahead,
                _ => r * f32::INFINITY,
            })
        };
        let ([left, right], [bottom, top]) = (span(center.x), span(center.y));
        let pixel = |x, y| (Vec2::new(x, y) - self.unproject.zw()) / self.unproject.xy();
        let (a, b) = (pixel(left, bottom), pixel(right, top));
        let (first, last) = (a.min(b).max(Vec2::ZERO), a.max(b).min(self.size - 0.5));
        let seen = first.cmple(last).all() && distance + radius > self.near;
        seen.then(|| [first.as_uvec2(), last.as_uvec2()])
    }
}
