//! Where a field acts.

use glam::{Affine3A, Quat, Vec3};

/// The form of a [`Region`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(jogak_reflect::Reflect))]
#[cfg_attr(feature = "reflect", reflect(name = "RegionShape"))]
pub enum Shape {
    /// A ball.
    Sphere {
        /// In metres.
        radius: f32,
    },
    /// A box.
    Box {
        /// From the centre to a corner, before rotation.
        half_size: Vec3,
    },
    /// All of space.
    Everywhere,
}

impl Default for Shape {
    fn default() -> Self {
        Self::Sphere { radius: 1.0 }
    }
}

/// How a field weakens from the centre of its region to the edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(jogak_reflect::Reflect))]
pub enum Falloff {
    /// Not at all.
    #[default]
    None,
    /// Evenly.
    Linear,
    /// Slowly at both ends.
    Smooth,
    /// Quickly at first, as a blast does.
    Square,
}

/// A shape with a place. The default is a ball of 1 m around the origin.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(jogak_reflect::Reflect))]
pub struct Region {
    /// Its form and size.
    pub shape: Shape,
    /// Its middle, from which radial fields point.
    pub center: Vec3,
    /// It turns the shape, and the direction of a directional field.
    pub rotation: Quat,
}

impl Region {
    /// All of space, centred on the origin.
    pub const EVERYWHERE: Self =
        Self { shape: Shape::Everywhere, center: Vec3::ZERO, rotation: Quat::IDENTITY };

    /// A ball.
    pub fn sphere(center: Vec3, radius: f32) -> Self {
        Self { shape: Shape::Sphere { radius }, center, ..Self::EVERYWHERE }
    }

    /// A box along the axes.
    pub fn cuboid(center: Vec3, half_size: Vec3) -> Self {
        Self { shape: Shape::Box { half_size }, center, ..Self::EVERYWHERE }
    }

    /// The region as an actor with this transform carries it. A ball stays a ball, by the largest scale.
    #[must_use]
    pub fn transformed(self, transform: Affine3A) -> Self {
        let stretch = |axis| transform.transform_vector3(self.rotation * axis).length();
        let scale = Vec3::from(Vec3::AXES.map(stretch));
        let shape = match self.shape {
            Shape::Sphere { radius } => Shape::Sphere { radius: radius * scale.max_element() },
            Shape::Box { half_size } => Shape::Box { half_size: half_size * scale },
            Shape::Everywhere => Shape::Everywhere,
        };
        // A mirror is split off as a flip of X, which reverses the region's turns about Y and Z.
        let [x, y, z, w] = self.rotation.to_array();
        let own = if mirrors(transform) { Quat::from_xyzw(x, -y, -z, w) } else { self.rotation };
        let rotation = transform.to_scale_rotation_translation().1 * own;
        Self { shape, center: transform.transform_point3(self.center), rotation }
    }

    /// Whether the point is inside or on the edge.
    pub fn contains(&self, point: Vec3) -> bool {
        self.depth(point).is_some()
    }

    /// From 1 at the centre to 0 outside.
    pub fn weight(&self, point: Vec3, falloff: Falloff) -> f32 {
        self.depth(point).map_or(0.0, |depth| match falloff {
            Falloff::None => 1.0,
            Falloff::Linear => depth,
            Falloff::Smooth => depth * depth * (3.0 - 2.0 * depth),
            Falloff::Square => depth * depth,
        })
    }

    /// From 1 at the centre to 0 at the edge.
    fn depth(&self, point: Vec3) -> Option<f32> {
        let offset = point - self.center;
        let reach = match self.shape {
            Shape::Sphere { radius } => offset.length() / radius.abs(),
            Shape::Box { half_size } => {
                (self.rotation.conjugate() * offset / half_size).abs().max_element()
            }
            Shape::Everywhere => 0.0,
        };
        (reach <= 1.0).then_some(1.0 - reach)
    }
}

pub(crate) fn mirrors(transform: Affine3A) -> bool {
    transform.matrix3.determinant() < 0.0
}
