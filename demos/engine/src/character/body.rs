//! The generated humanoid's skeleton and skin. It is 1.75 m tall, and faces −Z.

use std::f32::consts::TAU;

use glam::{Mat4, Vec2, Vec3, Vec4, vec2, vec3};
use jogak_anim::{Joint, Result, Skeleton, Skin, Transform};
use jogak_reflect::prelude::*;

pub(super) const ROOT: usize = 0;
pub(super) const HIPS: usize = 1;
/// Turns with the legs, and leaves the spine facing ahead.
pub(super) const PELVIS: usize = 2;
pub(super) const SPINE: usize = 3;
pub(super) const CHEST: usize = 4;
pub(super) const HEAD: usize = 5;
/// Shoulder, elbow and wrist; left, then right.
pub(super) const ARMS: [[usize; 3]; 2] = [[6, 7, 8], [9, 10, 11]];
/// Hip, knee and ankle.
pub(super) const LEGS: [[usize; 3]; 2] = [[12, 13, 14], [15, 16, 17]];
/// The sign of X on each side.
pub(super) const SIDES: [f32; 2] = [-1.0, 1.0];

/// Each joint's name, parent and place in the model. None is turned at rest.
pub(super) const JOINTS: [(&str, usize, Vec3); 18] = [
    ("root", ROOT, Vec3::ZERO),
    ("hips", ROOT, vec3(0.0, 0.96, 0.0)),
    ("pelvis", HIPS, vec3(0.0, 0.96, 0.0)),
    ("spine", HIPS, vec3(0.0, 1.06, 0.0)),
    ("chest", SPINE, vec3(0.0, 1.26, 0.0)),
    ("head", CHEST, vec3(0.0, 1.53, 0.0)),
    ("arm_l", CHEST, vec3(-0.19, 1.42, 0.0)),
    ("forearm_l", 6, vec3(-0.23, 1.14, 0.02)),
    ("hand_l", 7, vec3(-0.25, 0.89, 0.0)),
    ("arm_r", CHEST, vec3(0.19, 1.42, 0.0)),
    ("forearm_r", 9, vec3(0.23, 1.14, 0.02)),
    ("hand_r", 10, vec3(0.25, 0.89, 0.0)),
    ("thigh_l", PELVIS, vec3(-0.09, 0.92, 0.0)),
    ("shin_l", 12, vec3(-0.095, 0.5, -0.02)),
    ("foot_l", 13, vec3(-0.1, 0.08, 0.0)),
    ("thigh_r", PELVIS, vec3(0.09, 0.92, 0.0)),
    ("shin_r", 15, vec3(0.095, 0.5, -0.02)),
    ("foot_r", 16, vec3(0.1, 0.08, 0.0)),
];

/// How many vertices go around a limb.
const AROUND: u32 = 14;

/// The build and the linear colours of a generated humanoid.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub(super) struct Looks {
    /// Multiplies its thickness.
    #[reflect(range = 0.4..=2.0)]
    build: f32,
    /// Of its face and hands.
    skin: Vec3,
    /// Of its hair.
    hair: Vec3,
    /// How far the hair hangs below the ears.
    #[reflect(range = 0.0..=0.6)]
    hair_length: f32,
    /// Of its coat.
    coat: Vec3,
    /// How far the coat hangs below the hips.
    #[reflect(range = 0.0..=0.7)]
    coat_length: f32,
    /// Of its trousers.
    trousers: Vec3,
    /// Of its shoes and belt.
    shoes: Vec3,
}

impl Default for Looks {
    fn default() -> Self {
        Self {
            build: 1.0,
            skin: vec3(0.55, 0.34, 0.24),
            hair: vec3(0.02, 0.014, 0.01),
            hair_length: 0.03,
            coat: vec3(0.12, 0.16, 0.22),
            coat_length: 0.12,
            trousers: vec3(0.04, 0.045, 0.06),
            shoes: vec3(0.03, 0.02, 0.015),
        }
    }
}

/// Triangles whose vertices each follow up to four joints.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs, reason = "they are glTF's attributes")]
pub struct SkinnedMesh {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub colors: Vec<Vec4>,
    pub joints: Vec<[u16; 4]>,
    pub weights: Vec<Vec4>,
    pub indices: Vec<u32>,
}

pub(super) fn skeleton() -> Result<Skeleton> {
    let joint = |(index, &(name, parent, at)): (usize, &(&str, usize, Vec3))| Joint {
        name: name.into(),
        parent: (index != ROOT).then_some(parent),
        rest: Transform::from_translation(at - JOINTS[parent].2),
        ..Joint::default()
    };
    Skeleton::new(JOINTS.iter().enumerate().map(joint).collect::<Vec<_>>())
}

pub(super) fn skin(skeleton: &Skeleton) -> Result<Skin> {
    let joints: Vec<_> = (0..JOINTS.len()).collect();
    Skin::new(skeleton, &joints, &JOINTS.map(|(.., at)| Mat4::from_translation(-at)))
}

/// A level cross-section: its middle, its radii along X and Z, its colour, and the two joints that
/// move it with the second one's share.
#[derive(Clone, Copy)]
struct Ring(Vec3, Vec2, Vec3, (usize, usize, f32));

impl SkinnedMesh {
    /// Joins rings, from the top down, into a tube that is closed at both ends.
    fn loft(&mut self, rings: &[Ring]) {
        let cap = |&Ring(at, _, color, joints): &Ring| Ring(at, Vec2::ZERO, color, joints);
        let closed = rings
            .first()
            .map(cap)
            .into_iter()
            .chain(rings.iter().copied())
            .chain(rings.last().map(cap));
        for (row, Ring(at, radii, color, (first, second, share))) in closed.enumerate() {
            let start = self.positions.len() as u32;
            for column in 0..AROUND {
                let around = Vec2::from_angle(column as f32 / AROUND as f32 * TAU);
                self.positions.push(at + vec3(around.x * radii.x, 0.0, around.y * radii.y));
                self.colors.push(color.extend(1.0));
                // Whatever hangs from the pelvis, below it, goes some way with the nearer thigh.
                let drawn =
                    if first == PELVIS { ((0.92 - at.y) * 3.0).clamp(0.0, 0.85) } else { 0.0 };
                let right = (0.5 + around.x * 0.7).clamp(0.0, 1.0);
                self.joints.push([first, second, LEGS[0][0], LEGS[1][0]].map(|joint| joint as u16));
                let [own, other] = [1.0 - share, share].map(|weight| weight * (1.0 - drawn));
                self.weights.push(Vec4::new(own, other, drawn * (1.0 - right), drawn * right));
                if row > 0 {
                    let [here, next] = [column, (column + 1) % AROUND].map(|it| start + it);
                    self.indices.extend([
                        here,
                        here - AROUND,
                        next,
                        next,
                        here - AROUND,
                        next - AROUND,
                    ]);
                }
            }
        }
    }

    fn ellipsoid(&mut self, middle: Vec3, radii: Vec3, color: Vec3, joint: usize) {
        let ring = |index: usize| {
            let arc = Vec2::from_angle((index as f32 + 0.4) / 8.8 * TAU / 2.0);
            Ring(
                middle + Vec3::Y * arc.x * radii.y,
                vec2(radii.x, radii.z) * arc.y,
                color,
                (joint, joint, 0.0),
            )
        };
        self.loft(&std::array::from_fn::<_, 9, _>(ring));
    }

    fn smooth(&mut self) {
        self.normals = vec![Vec3::ZERO; self.positions.len()];
        for corners in self.indices.chunks(3) {
            let [a, b, c] = [0, 1, 2].map(|corner| self.positions[corners[corner] as usize]);
            corners
                .iter()
                .for_each(|&corner| self.normals[corner as usize] += (b - a).cross(c - a));
        }
        self.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));
    }
}

pub(super) fn mesh(looks: &Looks) -> SkinnedMesh {
    let Looks { build, skin, hair, coat, trousers, shoes, .. } = *looks;
    let mut mesh = SkinnedMesh::default();
    let trunk = |y, z, width, depth, color, joints| {
        Ring(vec3(0.0, y, z), vec2(width, depth) * build, color, joints)
    };
    let (hem, flare) = (0.9 - looks.coat_length, looks.coat_length * 0.12);
    mesh.loft(&[
        trunk(1.545, 0.012, 0.068, 0.066, coat * 0.8, (CHEST, HEAD, 0.3)),
        trunk(1.495, 0.01, 0.08, 0.072, coat * 0.6, (CHEST, CHEST, 0.0)),
        trunk(1.465, 0.005, 0.16, 0.088, coat, (CHEST, CHEST, 0.0)),
        trunk(1.41, 0.0, 0.19, 0.108, coat, (CHEST, CHEST, 0.0)),
        trunk(1.3, -0.008, 0.172, 0.122, coat, (SPINE, CHEST, 0.8)),
        trunk(1.18, -0.004, 0.155, 0.112, coat, (SPINE, CHEST, 0.25)),
        trunk(1.075, 0.0, 0.14, 0.1, coat * 0.75, (HIPS, SPINE, 0.7)),
        trunk(1.07, 0.0, 0.143, 0.103, shoes, (HIPS, SPINE, 0.7)),
        trunk(1.035, 0.0, 0.145, 0.105, shoes, (HIPS, SPINE, 0.4)),
        trunk(1.03, 0.0, 0.146, 0.106, coat * 0.75, (HIPS, SPINE, 0.4)),
        trunk(0.93, 0.008, 0.185, 0.128, coat, (PELVIS, HIPS, 0.3)),
        trunk(
            0.93_f32.midpoint(hem),
            0.008,
            0.195 + flare / 2.0,
            0.135 + flare / 2.0,
            coat,
            (PELVIS, PELVIS, 0.0),
        ),
        trunk(hem, 0.008, 0.2 + flare, 0.138 + flare, coat * 0.7, (PELVIS, PELVIS, 0.0)),
    ]);

    let head = (HEAD, HEAD, 0.0);
    mesh.loft(
        &[1.6, 1.48]
            .map(|y| Ring(vec3(0.0, y, 0.005), Vec2::splat(0.046), skin, (CHEST, HEAD, 0.6))),
    );
    mesh.ellipsoid(vec3(0.0, 1.64, -0.015), vec3(0.074, 0.11, 0.09), skin, HEAD);
    mesh.ellipsoid(vec3(0.0, 1.622, -0.102), vec3(0.012, 0.026, 0.016), skin, HEAD);
    mesh.ellipsoid(vec3(0.0, 1.578, -0.083), vec3(0.022, 0.007, 0.01), skin * 0.3, HEAD);
    let hanging = (HEAD, CHEST, (looks.hair_length * 3.0).min(0.9));
    mesh.loft(&[
        Ring(vec3(0.0, 1.764, -0.005), vec2(0.025, 0.03), hair, head),
        Ring(vec3(0.0, 1.74, -0.008), vec2(0.062, 0.075), hair, head),
        Ring(vec3(0.0, 1.7, -0.006), vec2(0.083, 0.098), hair, head),
        Ring(vec3(0.0, 1.66, 0.016), vec2(0.088, 0.086), hair, head),
        Ring(vec3(0.0, 1.6, 0.034), vec2(0.085, 0.068), hair, head),
        Ring(
            vec3(0.0, 1.58 - looks.hair_length, 0.05 + looks.hair_length * 0.22),
            vec2(0.075, 0.045),
            hair,
            hanging,
        ),
    ]);

    for (side, sign) in SIDES.into_iter().enumerate() {
        let ([arm, forearm, hand], [thigh, shin, foot]) = (ARMS[side], LEGS[side]);
        let limb = |x: f32, y, z, radius: f32, color, joints| {
            Ring(vec3(x * sign, y, z), vec2(radius, radius * 1.08) * build, color, joints)
        };
        mesh.ellipsoid(
            vec3(0.031 * sign, 1.652, -0.089),
            vec3(0.017, 0.011, 0.01),
            Vec3::splat(0.004),
            HEAD,
        );
        mesh.loft(&[
            limb(0.175, 1.468, 0.0, 0.028, coat, (CHEST, arm, 0.4)),
            limb(0.19, 1.43, 0.0, 0.058, coat, (CHEST, arm, 0.8)),
            limb(0.205, 1.33, 0.005, 0.057, coat, (arm, arm, 0.0)),
            limb(0.224, 1.19, 0.016, 0.049, coat * 0.9, (arm, forearm, 0.15)),
            limb(0.23, 1.14, 0.02, 0.05, coat * 0.7, (arm, forearm, 0.5)),
            limb(0.235, 1.08, 0.016, 0.048, coat, (arm, forearm, 0.9)),
            limb(0.249, 0.905, 0.002, 0.036, coat * 0.8, (forearm, forearm, 0.0)),
        ]);
        mesh.ellipsoid(vec3(0.25 * sign, 0.835, 0.0), vec3(0.024, 0.082, 0.04), skin, hand);
        mesh.ellipsoid(vec3(0.238 * sign, 0.845, -0.04), vec3(0.013, 0.038, 0.014), skin, hand);
        mesh.loft(&[
            limb(0.085, 0.96, 0.0, 0.078, trousers, (HIPS, thigh, 0.5)),
            limb(0.09, 0.82, 0.0, 0.084, trousers, (thigh, thigh, 0.0)),
            limb(0.094, 0.57, -0.016, 0.063, trousers, (thigh, shin, 0.1)),
            limb(0.095, 0.5, -0.02, 0.059, trousers * 0.8, (thigh, shin, 0.5)),
            limb(0.096, 0.39, -0.006, 0.06, trousers, (thigh, shin, 1.0)),
            limb(0.099, 0.2, 0.0, 0.046, trousers, (shin, shin, 0.0)),
        ]);
        let shoe = |y, z, width, length, share| {
            Ring(vec3(0.1 * sign, y, z), vec2(width, length), shoes, (shin, foot, share))
        };
        mesh.loft(&[
            shoe(0.22, 0.0, 0.05, 0.054, 0.0),
            shoe(0.1, -0.004, 0.045, 0.055, 0.6),
            shoe(0.055, -0.048, 0.05, 0.115, 1.0),
            shoe(0.02, -0.055, 0.054, 0.13, 1.0),
            shoe(0.0, -0.055, 0.052, 0.128, 1.0),
        ]);
    }
    mesh.smooth();
    mesh
}
