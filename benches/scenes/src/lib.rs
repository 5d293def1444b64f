//! The seeded scenes that the benchmarks time and the demos show, as plain data for any renderer.
#![forbid(unsafe_code)]

#[cfg(feature = "render")]
mod render;

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{IVec3, Quat, Vec3};
#[cfg(feature = "render")]
pub use render::Staged;

/// The names that [`Layout::named`] knows.
pub const NAMES: [&str; 3] = ["rooms", "rooms-moving", "hall"];
/// The camera's vertical field of view.
pub const FIELD_OF_VIEW: f32 = TAU / 6.0;
/// Segments around a sphere, and rings from pole to pole.
pub const SPHERE_SEGMENTS: [u32; 2] = [32, 16];
/// How far each lamp reaches.
pub const LAMP_RANGE: f32 = 6.0;
/// The radiance that comes from all around.
pub const AMBIENT: Vec3 = Vec3::new(0.09, 0.10, 0.13);

const ROOM: Vec3 = Vec3::new(6.0, 3.0, 6.0);
const THICKNESS: f32 = 0.2;
const DOORWAY: f32 = 1.6;
const SHADOW_LAMPS: usize = 16;
const MATERIALS: usize = 32;
const FLOOR: usize = 0;
const WALL: usize = 1;

/// A mesh one unit across, centred on its origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A cube.
    Cube,
    /// A sphere of [`SPHERE_SEGMENTS`].
    Sphere,
}

/// A metallic-roughness material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Surface {
    /// Linear base colour.
    pub color: Vec3,
    /// Perceptual roughness.
    pub roughness: f32,
    /// 0 or 1.
    pub metallic: f32,
}

/// A slab, a piece of wall or a prop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Thing {
    /// Its mesh.
    pub shape: Shape,
    /// An index into [`Layout::surfaces`].
    pub surface: usize,
    /// Its centre, at rest.
    pub position: Vec3,
    /// Its rotation.
    pub rotation: Quat,
    /// Its scale.
    pub size: Vec3,
    /// Whether it [drifts](drift).
    pub moves: bool,
}

/// A point light of [`LAMP_RANGE`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lamp {
    /// Where it is, at rest.
    pub position: Vec3,
    /// Linear colour.
    pub color: Vec3,
    /// Candela.
    pub intensity: f32,
    /// Whether it casts shadows.
    pub shadows: bool,
    /// Whether it [drifts](drift).
    pub moves: bool,
}

/// A whole scene.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// The materials.
    pub surfaces: Vec<Surface>,
    /// The objects.
    pub things: Vec<Thing>,
    /// The lights.
    pub lamps: Vec<Lamp>,
    eye: Vec3,
    gaze: Vec3,
}

impl Layout {
    /// One of [`NAMES`].
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "rooms" => Some(Self::rooms(IVec3::new(16, 4, 16))),
            "rooms-moving" => Some(Self::rooms(IVec3::new(16, 4, 16)).in_motion()),
            "hall" => Some(Self::hall(32, 4)),
            _ => None,
        }
    }

    /// Rooms with a slab, four pieces of wall, 15 props and a lamp each. The camera looks down a row of
    /// doorways on the ground floor.
    pub fn rooms(count: IVec3) -> Self {
        let mut random = Rng::with_seed(1);
        let eye = Vec3::new(0.9, 1.6, (count.z / 2) as f32 * ROOM.z + 0.5 * ROOM.z);
        let mut layout = Self::empty(&mut random, eye, Vec3::new(1.0, -0.12, 0.0));
        for center in cells(count) {
            layout.furnish(&mut random, center, 15);
            let (length, height) = (0.5 * (ROOM.x - DOORWAY), ROOM.y - THICKNESS);
            for side in [-0.5, 0.5] {
                let place = Vec3::new(0.5 * ROOM.x, 0.5 * height, side * (DOORWAY + length));
                let size = Vec3::new(THICKNESS, height, length);
                let swap = |v: Vec3| Vec3::new(v.z, v.y, v.x);
                layout.things.extend(
                    [(place, size), (swap(place), swap(size))]
                        .map(|(place, size)| block(WALL, center + place, size)),
                );
            }
            layout.lamps.push(lamp(&mut random, center, 0.8, 9.0));
        }
        layout.with_shadows()
    }

    /// An open floor of `side` × `side` cells with 19 props and `lamps` lamps each, seen from above a
    /// corner.
    pub fn hall(side: i32, lamps: usize) -> Self {
        let mut random = Rng::with_seed(2);
        let mut layout =
            Self::empty(&mut random, Vec3::new(0.0, 12.0, 0.0), Vec3::new(1.0, -0.62, 1.0));
        for center in cells(IVec3::new(side, 1, side)) {
            layout.furnish(&mut random, center, 19);
            layout.lamps.extend((0..lamps).map(|_| lamp(&mut random, center, 2.8, 4.0)));
        }
        layout.with_shadows()
    }

    /// Where the camera is at a time, and a point that it looks at.
    pub fn camera(&self, seconds: f32) -> [Vec3; 2] {
        let sideways = self.gaze.cross(Vec3::Y).normalize();
        let eye = self.eye + self.gaze.with_y(0.0) * (0.4 - 0.4 * (0.5 * seconds).cos());
        [eye, eye + self.gaze + sideways * (0.06 * (0.4 * seconds).sin())]
    }

    fn empty(random: &mut Rng, eye: Vec3, gaze: Vec3) -> Self {
        let mut surfaces = vec![
            Surface { color: Vec3::new(0.16, 0.16, 0.18), roughness: 0.15, metallic: 0.0 },
            Surface { color: Vec3::new(0.72, 0.69, 0.64), roughness: 0.85, metallic: 0.0 },
        ];
        surfaces.extend((2..MATERIALS).map(|index| Surface {
            color: 0.08 + 0.8 * hue(random.f32()).lerp(Vec3::ONE, 0.4 * random.f32()),
            roughness: 0.25 + 0.65 * random.f32(),
            metallic: f32::from(index % 5 == 0),
        }));
        Self { surfaces, things: Vec::new(), lamps: Vec::new(), eye, gaze }
    }

    /// Adds a slab, and props that keep clear of the line through the doorways along X.
    fn furnish(&mut self, random: &mut Rng, center: Vec3, props: usize) {
        self.things.push(block(
            FLOOR,
            center - Vec3::Y * (0.5 * THICKNESS),
            ROOM.with_y(THICKNESS),
        ));
        // Alternating over the whole scene makes exactly half of them spheres.
        let first = self
            .things
            .iter()
            .rev()
            .find(|thing| thing.surface > WALL)
            .map_or(0, |last| usize::from(last.shape == Shape::Cube));
        for index in first..first + props {
            let size = 0.3 + 0.45 * random.f32();
            let z = (0.9 + 1.5 * random.f32()) * if random.bool() { 1.0 } else { -1.0 };
            self.things.push(Thing {
                shape: [Shape::Cube, Shape::Sphere][index % 2],
                rotation: Quat::from_rotation_y(TAU * random.f32()),
                ..block(
                    random.u32(2..MATERIALS as u32) as usize,
                    center + Vec3::new(4.8 * random.f32() - 2.4, 0.5 * size, z),
                    Vec3::splat(size),
                )
            });
        }
    }

    fn with_shadows(mut self) -> Self {
        let mut nearest: Vec<&mut Lamp> = self.lamps.iter_mut().collect();
        nearest.sort_by(|a, b| {
            a.position.distance(self.eye).total_cmp(&b.position.distance(self.eye))
        });
        nearest.into_iter().take(SHADOW_LAMPS).for_each(|lamp| lamp.shadows = true);
        self
    }

    /// Sets the shadow lamps and a tenth of the props moving, cubes and spheres alike.
    fn in_motion(mut self) -> Self {
        self.lamps.iter_mut().for_each(|lamp| lamp.moves = lamp.shadows);
        let props = self.things.iter_mut().filter(|thing| thing.surface > WALL);
        props.enumerate().for_each(|(index, prop)| prop.moves = matches!(index % 20, 0 | 11));
        self
    }
}

/// Where something that moves is at a time.
pub fn drift(rest: Vec3, seconds: f32) -> Vec3 {
    let (sine, cosine) = (1.5 * seconds + rest.x + 2.0 * rest.z).sin_cos();
    rest + Vec3::new(0.25 * cosine, 0.1 + 0.1 * sine, 0.25 * sine)
}

/// The middle of each cell's floor.
fn cells(count: IVec3) -> impl Iterator<Item = Vec3> {
    let cell = move |index| {
        IVec3::new(index % count.x, index / (count.x * count.z), index / count.x % count.z)
    };
    (0..count.element_product())
        .map(move |index| (cell(index).as_vec3() + Vec3::new(0.5, 0.0, 0.5)) * ROOM)
}

fn block(surface: usize, position: Vec3, size: Vec3) -> Thing {
    Thing { shape: Shape::Cube, surface, position, rotation: Quat::IDENTITY, size, moves: false }
}

fn lamp(random: &mut Rng, center: Vec3, scatter: f32, intensity: f32) -> Lamp {
    let [x, z] = [(); 2].map(|()| scatter * (2.0 * random.f32() - 1.0));
    let color = hue(random.f32()).lerp(Vec3::new(1.0, 0.9, 0.75), 0.7);
    Lamp { position: center + Vec3::new(x, 2.2, z), color, intensity, shadows: false, moves: false }
}

fn hue(turn: f32) -> Vec3 {
    (Vec3::new(0.0, 2.0, 1.0) / 3.0 + turn).map(|phase| 0.5 + 0.5 * (TAU * phase).cos()).powf(2.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scenes_have_their_stated_sizes() {
        let counts = NAMES.map(|name| {
            let Layout { surfaces, things, lamps, .. } = Layout::named(name).unwrap();
            let things_that = |test: fn(&&Thing) -> bool| things.iter().filter(test).count();
            let lamps_that = |test: fn(&&Lamp) -> bool| lamps.iter().filter(test).count();
            assert_eq!(
                (surfaces.len(), things.len(), lamps_that(|lamp| lamp.shadows)),
                (32, 20_480, 16)
            );
            [
                things_that(|thing| thing.shape == Shape::Sphere),
                things_that(|thing| thing.moves),
                lamps.len(),
                lamps_that(|lamp| lamp.moves),
            ]
        });
        assert_eq!(counts, [[7680, 0, 1024, 0], [7680, 1536, 1024, 16], [9728, 0, 4096, 0]]);
    }
}
