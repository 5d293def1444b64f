use std::sync::OnceLock;

use glam::*;

use super::{describe, field, reflect_one};
use crate::record::declare::{FieldBuilder, RecordBuilder};
use crate::record::flatten::{FieldNames, NamedFields};
use crate::registry::Linked;
use crate::{Reflect, Shape, Type};

/// The SIMD types reach their fields through `Deref`, so offsets are measured on a value.
macro_rules! vectors {
    ($($($type:ident)+: $fields:tt)*) => {$($(vectors!(@one $type $fields);)+)*};
    (@one $type:ident [$($name:ident)+]) => {
        impl NamedFields for $type {
            const NAMES: &'static FieldNames = &FieldNames(&[$(stringify!($name)),+], &[]);
        }
        reflect_one!($type, {
            let sample = $type::default();
            let record = RecordBuilder::default()
                $(.field(field_of(&sample, &sample.$name, stringify!($name))))+;
            let mut record = record.finish();
            record.is_vector = true;
            describe::<$type>(stringify!($type), Shape::Struct(record)).default(Some($type::default))
        });
    };
}

fn field_of<Owner: Reflect, T: Reflect>(
    owner: &Owner,
    part: &T,
    name: &'static str,
) -> FieldBuilder<Owner, T> {
    let offset = (&raw const *part).addr().wrapping_sub((&raw const *owner).addr());
    assert!(offset <= size_of::<Owner>() - size_of::<T>());
    field(name, offset)
}

vectors! {
    Vec2 DVec2 IVec2 UVec2 I8Vec2 U8Vec2 I16Vec2 U16Vec2 I64Vec2 U64Vec2 BVec2: [x y]
    Vec3 Vec3A DVec3 IVec3 UVec3 I8Vec3 U8Vec3 I16Vec3 U16Vec3 I64Vec3 U64Vec3 BVec3: [x y z]
    Vec4 DVec4 IVec4 UVec4 I8Vec4 U8Vec4 I16Vec4 U16Vec4 I64Vec4 U64Vec4 BVec4: [x y z w]
    Quat DQuat: [x y z w]
    Mat2 DMat2: [x_axis y_axis]
    Mat3 Mat3A DMat3: [x_axis y_axis z_axis]
    Mat4 DMat4: [x_axis y_axis z_axis w_axis]
    Affine2 DAffine2: [matrix2 translation]
    Affine3 Affine3A DAffine3: [matrix3 translation]
}
