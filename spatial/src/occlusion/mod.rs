//! Occlusion culling on the CPU.
//!
//! The depth buffer is that of Hasselgren, Andersson and Akenine-Möller, "Masked Software Occlusion
//! Culling" (2016): two depths and a coverage mask for each block of 8×4 pixels. The rasteriser
//! departs from theirs, which samples pixel centres and so closes narrow gaps. Here a pixel counts
//! only if one occluder covers all of it.
//!
//! Depth is always *nearness* in this module: 1 on the near plane and 0 on the far plane.

mod camera;
mod convex;
mod depth;
mod mesh;
mod outline;
mod patch;
mod surface;

use std::fmt;

use camera::Camera;
pub use camera::DepthOrder;
use depth::DepthBuffer;
use fearless_simd::{f32x16, mask32x16, prelude::*};
use glam::{Affine3A, UVec2};
pub use mesh::{OccluderMesh, Sides};

use crate::bounds::Extent;
use crate::bvh::{Guide, Nodes, Walk};
use crate::shapes::Region;
use crate::simd::{Real, dispatch};
use crate::{Aabb, Error, Frustum, Rect, Shape, View};

const PICTURE: Extent<2> = Extent { min: [-1.0; 2], max: [1.0; 2] };

/// A mesh in its place in the world.
#[derive(Clone, Debug)]
pub struct Occluder {
    /// Its shape, which must lie within something opaque.
    pub mesh: OccluderMesh,
    /// From the mesh's space to the world. If it mirrors, the outside stays the outside.
    pub transform: Affine3A,
}

impl Occluder {
    /// Its box in world space.
    pub fn bounds(&self) -> Aabb {
        self.mesh.bounds().transformed(&self.transform)
    }
}

/// A small depth buffer that tells what is hidden behind occluders.
///
/// Each frame, call [`begin`](Self::begin), draw the occluders, and then test boxes one by one or
/// pass the buffer to a query as its [`Shape`]. That finds the objects that are in the frustum and
/// not hidden, and skips whole nodes that are.
///
/// It never hides a box of which any point can be seen, whatever the resolution of your picture.
/// The price is that a gap of no width is a gap too: occluders close a seam only where their
/// outlines overlap by a pixel, as those of thick walls do, or where they are one mesh.
///
/// ```
/// use jogak_spatial::glam::{Affine3A, Vec3, camera::rh::proj::directx};
/// use jogak_spatial::{Aabb, DepthOrder, OccluderMesh, OcclusionBuffer};
///
/// let wall = OccluderMesh::cuboid(Aabb::new(Vec3::new(-4.0, -4.0, -6.0), Vec3::new(4.0, 4.0, -5.0)))?;
/// let mut buffer = OcclusionBuffer::default();
/// buffer.begin(directx::perspective_infinite_reverse(1.0, 2.0, 0.1), DepthOrder::Reversed)?;
/// buffer.draw(&wall, &Affine3A::IDENTITY);
///
/// assert!(buffer.is_visible(&Aabb::from_center(Vec3::new(0.0, 0.0, -3.0), Vec3::ONE)));
/// assert!(!buffer.is_visible(&Aabb::from_center(Vec3::new(0.0, 0.0, -9.0), Vec3::ONE)));
/// # Ok::<(), jogak_spatial::Error>(())
/// ```
#[derive(Clone)]
pub struct OcclusionBuffer {
    camera: Camera,
    depth: DepthBuffer,
    surface: surface::Scratch,
}

/// 512×256 pixels.
impl Default for OcclusionBuffer {
    fn default() -> Self {
        Self::new(512, 256)
    }
}

impl fmt::Debug for OcclusionBuffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OcclusionBuffer").field("size", &self.size()).finish_non_exhaustive()
    }
}

impl OcclusionBuffer {
    /// A buffer that hides nothing yet. The width is rounded up to a multiple of 32 and the height
    /// to one of 16, and neither goes above 2,048. They need not have your picture's proportions.
    pub fn new(width: u32, height: u32) -> Self {
        let depth = DepthBuffer::new(width, height);
        Self { camera: Camera::BLIND, depth, surface: surface::Scratch::default() }
    }

    /// The width and height in pixels.
    pub fn size(&self) -> UVec2 {
        self.depth.size.as_uvec2()
    }

    /// Clears the buffer and sets the camera: perspective or orthographic, with clip depth from 0
    /// to 1 in the given order, and with or without a far plane.
    ///
    /// # Errors
    /// If the matrix is not finite or has no inverse, or is a perspective one with the other depth
    /// order. The buffer then hides nothing until the next call.
    pub fn begin(&mut self, view_projection: glam::Mat4, order: DepthOrder) -> Result<(), Error> {
        self.depth.clear();
        self.camera = Camera::BLIND;
        self.camera = Camera::new(view_projection, order)?;
        Ok(())
    }

    /// The camera's frustum.
    pub fn frustum(&self) -> &Frustum {
        &self.camera.frustum
    }

    /// Draws one occluder. Any order is safe, and nearest first hides most. With a transform that
    /// is not finite or has no inverse, it hides nothing.
    pub fn draw(&mut self, mesh: &OccluderMesh, transform: &Affine3A) {
        let Some(placement) = self.camera.place(transform, &mesh.bounds()) else { return };
        for piece in mesh.pieces() {
            let drawn = piece.convex.as_ref().is_some_and(
                |convex| dispatch!(simd => convex.draw(simd, &placement, &mut self.depth)),
            );
            if !drawn {
                piece.surface.draw(&placement, &mut self.surface, &mut self.depth);
            }
        }
    }

    /// Draws the occluders of a tree nearest first, and returns how many it drew. It skips every
    /// node and occluder that is outside the frustum or already hidden.
    pub fn draw_all(&mut self, occluders: View<'_, Occluder, Aabb, 3>) -> usize {
        let mut drawn = 0;
        for part in occluders.parts() {
            let camera = self.camera;
            let mut feeder = Feeder { buffer: self, occluders: part.values, drawn: &mut drawn };
            part.nodes.nearest_first(&camera, f32::INFINITY, &mut feeder);
        }
        drawn
    }

    /// Whether any of a box in world space may be seen: it touches the frustum and is not hidden.
    pub fn is_visible(&self, bounds: &Aabb) -> bool {
        let bounds = Extent::from(*bounds);
        dispatch!(simd => {
            self.camera.frustum.touches(&bounds) && {
                let (rect, nearness) = self.camera.project(&bounds);
                self.depth.shows(simd, self.depth.pixels(&rect), nearness)
            }
        })
    }

    /// Whether any of a rectangle may be seen. It is in normalised device coordinates, where the
    /// picture runs from −1 to 1, and `depth` is that of its nearest point.
    #[inline]
    pub fn is_rect_visible(&self, rect: &Rect, depth: f32) -> bool {
        let nearness = self.camera.nearness(depth);
        !self.depth.surely_hides(rect, nearness) && self.rect_shows(rect, nearness)
    }

    #[inline(never)]
    fn rect_shows(&self, rect: &Rect, nearness: f32) -> bool {
        dispatch!(simd => {
            let rect = Extent::from(*rect);
            PICTURE.touches(&rect) && self.depth.shows(simd, self.depth.pixels(&rect), nearness)
        })
    }

    /// Replaces the contents of `visible` with [`is_visible`](Self::is_visible) for each box. It is
    /// faster than a loop, as it projects sixteen at a time.
    pub fn test_boxes(&self, boxes: &[Aabb], visible: &mut Vec<bool>) {
        visible.clear();
        dispatch!(simd => for boxes in boxes.chunks(16) {
            let lanes = Extent::side_by_side(simd, boxes.iter().map(|&bounds| bounds.into()));
            let shown = self.refine(&lanes, self.touches(&lanes)).to_bitmask();
            visible.extend((0..boxes.len()).map(|lane| shown >> lane & 1 == 1));
        });
    }

    /// Replaces the contents of `visible` with [`is_rect_visible`](Self::is_rect_visible) for each
    /// rectangle and its depth.
    pub fn test_rects(&self, rects: &[(Rect, f32)], visible: &mut Vec<bool>) {
        visible.clear();
        dispatch!(simd => for rects in rects.chunks(16) {
            let lanes = Extent::side_by_side(simd, rects.iter().map(|&(rect, _)| rect.into()));
            let mut nearness = f32x16::splat(simd, 0.0);
            for (nearness, &(_, depth)) in nearness.iter_mut().zip(rects) {
                *nearness = self.camera.nearness(depth);
            }
            let shown = self.depth.shows_each(&lanes, nearness, PICTURE.touches(&lanes));
            visible.extend((0..rects.len()).map(|lane| shown >> lane & 1 == 1));
        });
    }

    /// The depth behind which a pixel hides everything, for drawing the buffer. Pixel (0, 0) is at
    /// (−1, −1) in normalised device coordinates.
    pub fn depth_at(&self, pixel: UVec2) -> Option<f32> {
        let inside = pixel.cmplt(self.size()).all();
        inside.then(|| self.camera.order.convert(self.depth.nearness_at(pixel)))
    }
}

impl Shape<3> for OcclusionBuffer {
    fn step(&self, nodes: &Nodes<'_, 3>, walk: &mut Walk) {
        nodes.step(|| self, walk);
    }
}

impl Region<3> for &OcclusionBuffer {
    #[inline(always)]
    fn touches<R: Real>(&self, boxes: &Extent<3, R>) -> R::Mask {
        self.camera.frustum.touches(boxes)
    }

    #[inline(always)]
    fn refine<S: Simd>(&self, boxes: &Extent<3, f32x16<S>>, lanes: mask32x16<S>) -> mask32x16<S> {
        let (rects, nearness) = self.camera.project(boxes);
        mask32x16::from_bitmask(nearness.simd, self.depth.shows_each(&rects, nearness, lanes))
    }
}

/// Draws each occluder that it is led to, unless those before have hidden it.
struct Feeder<'a> {
    buffer: &'a mut OcclusionBuffer,
    occluders: &'a [Occluder],
    drawn: &'a mut usize,
}

impl Guide<3> for Feeder<'_> {
    fn admits(&mut self, bounds: &Extent<3>) -> bool {
        self.buffer.is_visible(&(*bounds).into())
    }

    fn visit(&mut self, object: u32, _distance: f32) -> f32 {
        let Occluder { mesh, transform } = &self.occluders[object as usize];
        self.buffer.draw(mesh, transform);
        *self.drawn += 1;
        f32::INFINITY
    }
}
