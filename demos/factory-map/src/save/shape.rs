//! From a building's transform and properties to its footprint or path.

use glam::{Affine3A, IVec2, Quat, Vec2, Vec3};

use super::cursor::Cursor;
use super::properties::Properties;
use super::{Error, Result};
use crate::building::{Building, centimetres};
use crate::catalog::{Category, Class};
use crate::factory::MAX_PATH;

/// Straight pieces for a bend between two points of a spline.
const STEPS: usize = 8;

/// From a building's own metres to the world's.
pub(super) fn transform(rotation: [f32; 4], position: Vec3, scale: Vec3) -> Result<Affine3A> {
    let rotation = glam::Vec4::from(rotation).normalize_or(glam::Vec4::W);
    let transform = Affine3A::from_scale_rotation_translation(
        scale,
        Quat::from_vec4(rotation),
        position / 100.0,
    );
    transform.is_finite().then_some(transform).ok_or(Error::Damaged("a transform is not finite"))
}

/// What a building's properties add to its class.
#[derive(Default)]
pub(super) struct Shape {
    /// In the world's metres.
    path: Vec<Vec3>,
    /// A beam's.
    length: Option<f32>,
}

impl Shape {
    pub(super) fn read(mut properties: Properties, transform: &Affine3A) -> Result<Self> {
        let mut shape = Self::default();
        while let Some((name, mut value)) = properties.next()? {
            match name {
                b"mSplineData" => shape.path = spline(value, properties.engine, transform)?,
                b"mWireInstances" => shape.path = wire(value, properties.engine)?,
                b"mLength" | b"BeamLength" if value.0.len() == 4 => {
                    shape.length = Some(value.f32()? / 100.0);
                }
                _ => {}
            }
        }
        Ok(shape)
    }

    pub(super) fn building(
        &self,
        (index, class): (u16, &Class),
        transform: &Affine3A,
    ) -> (Building, Vec<IVec2>) {
        if let [first, _, ..] = self.path[..] {
            // By its highest point, so that a belt that climbs to a floor is drawn on it.
            let top = self.path.iter().fold(first.z, |top, point| top.max(point.z));
            let width = Vec2::splat(class.size.x.min(3.0));
            let path = self.path.iter().map(|point| centimetres(point.truncate())).collect();
            return (Building::new(index, first.truncate(), top, 0.0, width), path);
        }
        // A beam runs from its origin along X; all else is centred on it.
        let length = self.length.filter(|_| class.category == Category::Walls);
        let size = length.map_or(class.size, |length| class.size.with_x(length));
        let center = transform.transform_point3(Vec3::X * length.unwrap_or(0.0) / 2.0);
        // The box's edges as seen from above, and a rectangle around them that turns with it.
        let edges = Vec3::AXES.map(|axis| transform.transform_vector3(axis * size).truncate());
        let along = (edges[0].try_normalize().filter(|_| edges[0].length() > 0.1 * size.x))
            .unwrap_or_else(|| -edges[1].perp().normalize_or(Vec2::NEG_X));
        let extent = |direction: Vec2| edges.iter().map(|edge| edge.dot(direction).abs()).sum();
        let sides = Vec2::new(extent(along), extent(along.perp()));
        (Building::new(index, center.truncate(), center.z, along.to_angle(), sides), Vec::new())
    }
}

/// A cubic Hermite spline, in the building's own centimetres.
fn spline(array: Cursor, engine: u32, transform: &Affine3A) -> Result<Vec<Vec3>> {
    let (mut lists, count) = Properties::of_array(array, engine)?;
    let (mut path, mut before) = (Vec::new(), None);
    for _ in 0..count.min((MAX_PATH / STEPS) as u32) {
        let [mut end, mut arrive, mut leave] = [Vec3::ZERO; 3];
        while let Some((name, mut value)) = lists.next()? {
            match name {
                b"Location" => end = value.vector()?,
                b"ArriveTangent" => arrive = value.vector()?,
                b"LeaveTangent" => leave = value.vector()?,
                _ => {}
            }
        }
        if let Some((start, depart)) = before.replace((end, leave)) {
            let side = (end - start).truncate().perp().normalize_or(Vec2::X);
            let bends = |tangent: Vec3| tangent.truncate().dot(side).abs() > 20.0;
            if bends(depart) || bends(arrive) {
                let between =
                    |step| hermite([start, depart, end, arrive], step as f32 / STEPS as f32);
                path.extend((1..STEPS).map(between));
            }
        }
        path.push(end);
    }
    Ok(path.into_iter().map(|point| transform.transform_point3(point / 100.0)).collect())
}

fn hermite([start, depart, end, arrive]: [Vec3; 4], t: f32) -> Vec3 {
    start.lerp(end, t * t * (3.0 - 2.0 * t)) + (depart * (1.0 - t) - arrive * t) * t * (1.0 - t)
}

/// The ends of a wire's first strand, which are in the world's centimetres.
fn wire(array: Cursor, engine: u32) -> Result<Vec<Vec3>> {
    let ((mut list, count), mut ends) = (Properties::of_array(array, engine)?, Vec::new());
    while count > 0
        && ends.len() < 2
        && let Some((name, mut value)) = list.next()?
    {
        if name == b"Locations" {
            ends.push(value.vector()? / 100.0);
        }
    }
    Ok(ends)
}
