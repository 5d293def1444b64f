//! Volume, centre and inertia, summed over the tetrahedra between the origin and each triangle.

use glam::{DMat3, DVec3, Mat3, Vec3};

/// What a physics engine needs to know of a body of even density.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MassProperties {
    /// In m³.
    pub volume: f32,
    /// In kg.
    pub mass: f32,
    /// The centre of mass, in the space of the unbroken mesh.
    pub center: Vec3,
    /// The inertia tensor about the centre of mass, in kg·m².
    pub inertia: Mat3,
}

/// The integrals of 1, p and p·pᵀ over a solid, times 6, 24 and 120.
#[derive(Clone, Copy, Default)]
pub(crate) struct Moments {
    zeroth: f64,
    first: DVec3,
    /// xx, yy, zz.
    squares: DVec3,
    /// xy, yz, zx.
    products: DVec3,
}

impl Moments {
    pub(crate) fn add(&mut self, [a, b, c]: [DVec3; 3]) {
        let (weight, sum) = (a.dot(b.cross(c)), a + b + c);
        let mixed = |p: DVec3| p * DVec3::new(p.y, p.z, p.x);
        self.zeroth += weight;
        self.first += weight * sum;
        self.squares += weight * (a * a + b * b + c * c + sum * sum);
        self.products += weight * (mixed(a) + mixed(b) + mixed(c) + mixed(sum));
    }

    pub(crate) fn volume(&self) -> f64 {
        self.zeroth / 6.0
    }

    pub(crate) fn center(&self) -> DVec3 {
        self.first / (4.0 * self.zeroth)
    }

    /// `origin` is where the origin of the triangles lies.
    pub(crate) fn properties(&self, density: f32, origin: DVec3) -> MassProperties {
        let (volume, c, density) = (self.volume(), self.center(), f64::from(density));
        let [xx, yy, zz] = (self.squares / 120.0 - volume * c * c).to_array();
        let [xy, yz, zx] =
            (self.products / 120.0 - volume * c * DVec3::new(c.y, c.z, c.x)).to_array();
        let inertia = [[yy + zz, -xy, -zx], [-xy, zz + xx, -yz], [-zx, -yz, xx + yy]];
        MassProperties {
            volume: volume as f32,
            mass: (volume * density) as f32,
            center: (origin + c).as_vec3(),
            inertia: (DMat3::from_cols_array_2d(&inertia) * density).as_mat3(),
        }
    }
}
