//! The level in Jogak's types.

use jogak_reflect::Reflect;

crate::level_types!(#[derive(Reflect, Clone)] #[derive(Reflect, Clone)] mesh: jogak_reflect::AssetPath);

/// With each mesh path in a `String` of its own, as the peers have it.
pub mod strings {
    use super::{Reflect, Transform};

    crate::entity_types!(#[derive(Reflect, Clone)] #[derive(Reflect, Clone)] mesh: String);
}

/// glam's `Quat` is aligned to 16 bytes, so this has padding and cannot be copied as a block.
#[derive(Reflect)]
pub struct GlamTransform {
    pub position: jogak_reflect::glam::Vec3,
    pub rotation: jogak_reflect::glam::Quat,
    pub scale: jogak_reflect::glam::Vec3,
}

impl From<GlamTransform> for [f32; 10] {
    fn from(GlamTransform { position: p, rotation: r, scale: s }: GlamTransform) -> Self {
        [p.x, p.y, p.z, r.x, r.y, r.z, r.w, s.x, s.y, s.z]
    }
}
