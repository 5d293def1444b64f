//! Which part of the world a picture shows.

use glam::{UVec2, Vec2};
use jogak_spatial::Rect;

const ZOOMS: [f32; 2] = [0.002, 60.0];

/// North is up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// The point in the middle, in metres.
    pub center: Vec2,
    /// Pixels for each metre.
    pub zoom: f32,
    /// In pixels.
    pub size: UVec2,
}

impl View {
    /// Shows all of a region, clear of the `covered` pixels at the left.
    pub fn fitting(region: Rect, size: UVec2, covered: f32) -> Self {
        let free = (size.as_vec2() - Vec2::X * covered).max(Vec2::ONE);
        let zoom = (0.47 * free / region.half_size().max(Vec2::splat(20.0))).min_element();
        let zoom = zoom.clamp(ZOOMS[0], ZOOMS[1]);
        Self { center: region.center() - Vec2::X * covered / 2.0 / zoom, zoom, size }
    }

    /// The pixel at a point of the world.
    pub fn pixel(&self, point: Vec2) -> Vec2 {
        (point - self.center) * self.zoom + self.size.as_vec2() / 2.0
    }

    /// The point of the world at a pixel.
    pub fn point(&self, pixel: Vec2) -> Vec2 {
        (pixel - self.size.as_vec2() / 2.0) / self.zoom + self.center
    }

    /// Zooms, and keeps what is at `pixel` there.
    pub fn zoom_at(&mut self, pixel: Vec2, factor: f32) {
        let before = self.point(pixel);
        self.zoom = (self.zoom * factor).clamp(ZOOMS[0], ZOOMS[1]);
        self.center += before - self.point(pixel);
    }
}
