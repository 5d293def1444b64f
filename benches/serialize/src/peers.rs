//! The level in each peer's types, in the form that is fastest for it.

/// Ten floats in one struct: a nested struct costs these formats a header each.
macro_rules! flat_transform {
    (#[$derive:meta] $(#[$float:meta])?) => {
        flat_transform!(@fields #[$derive] [$(#[$float])?] a b c d e f g h i j);
    };
    (@fields #[$derive:meta] $attribute:tt $($name:ident)*) => {
        flat_transform!(@struct #[$derive] $($attribute $name)*);

        impl From<[f32; 10]> for Transform {
            fn from([$($name),*]: [f32; 10]) -> Self {
                Self { $($name),* }
            }
        }

        impl From<Transform> for [f32; 10] {
            fn from(transform: Transform) -> Self {
                [$(transform.$name),*]
            }
        }
    };
    (@struct #[$derive:meta] $([$(#[$float:meta])?] $name:ident)*) => {
        #[$derive]
        pub struct Transform {
            $($(#[$float])? pub $name: f32,)*
        }
    };
}

/// For rkyv, bitcode and serde.
pub mod fixed {
    use bitcode::{Decode, Encode};
    use rkyv::{Archive, Deserialize, Serialize};

    crate::level_types!(
        #[derive(Archive, Serialize, Deserialize, Encode, Decode, serde::Serialize, serde::Deserialize)]
        #[derive(Archive, Serialize, Deserialize, Encode, Decode, serde::Serialize, serde::Deserialize)]
        mesh: String
    );
}

pub mod bevy {
    crate::level_types!(#[derive(bevy_reflect::Reflect)] #[derive(bevy_reflect::Reflect)] mesh: String);
}

pub mod fory {
    use fory::{Fory, ForyStruct, ForyUnion, StructSerializer};

    flat_transform!(#[derive(ForyStruct)]);
    crate::entity_types!(#[derive(ForyStruct)] #[derive(ForyUnion)] #[fory(default)] mesh: String);

    /// Compatible mode, with `E` as the entity.
    pub fn with_entity<E: StructSerializer>() -> Result<Fory, fory::Error> {
        let mut fory =
            Fory::builder().xlang(false).compatible(true).max_graph_memory_bytes(4 << 30).build();
        fory.register::<Transform>(1)?;
        fory.register::<Kind>(2)?;
        fory.register::<E>(3)?;
        Ok(fory)
    }
}

pub mod proto {
    use prost::{Message, Oneof};

    use crate::{Row, RowKind};

    flat_transform!(#[derive(Message, Clone, PartialEq)] #[prost(float)]);

    #[derive(Message)]
    pub struct Transforms {
        #[prost(message, repeated)]
        pub all: Vec<Transform>,
    }

    #[derive(Message)]
    pub struct Level {
        #[prost(message, repeated)]
        pub entities: Vec<Entity>,
    }

    /// The GUID is two numbers, since `bytes` would allocate.
    #[derive(Message)]
    pub struct Entity {
        #[prost(fixed64, tag = 1)]
        guid_low: u64,
        #[prost(fixed64)]
        guid_high: u64,
        #[prost(string)]
        name: String,
        #[prost(message, required)]
        transform: Transform,
        #[prost(string, optional)]
        mesh: Option<String>,
        #[prost(fixed32, repeated)]
        links: Vec<u32>,
        #[prost(oneof = "Kind", tags = "7, 8")]
        kind: Option<Kind>,
    }

    #[derive(Message)]
    pub struct ChangedLevel {
        #[prost(message, repeated)]
        pub entities: Vec<ChangedEntity>,
    }

    #[derive(Message)]
    pub struct ChangedEntity {
        #[prost(oneof = "Kind", tags = "7, 8")]
        kind: Option<Kind>,
        #[prost(message, required, tag = 4)]
        transform: Transform,
        #[prost(uint32, tag = 9)]
        layer: u32,
        #[prost(fixed32, repeated, tag = 6)]
        links: Vec<u32>,
        #[prost(string, optional, tag = 5)]
        mesh: Option<String>,
        #[prost(string, tag = 3)]
        name: String,
    }

    #[derive(Oneof)]
    enum Kind {
        #[prost(message, tag = 7)]
        Light(Light),
        #[prost(message, tag = 8)]
        Enemy(Enemy),
    }

    #[derive(Message)]
    struct Light(#[prost(float)] f32, #[prost(float)] f32);

    #[derive(Message)]
    struct Enemy(#[prost(uint32)] u32, #[prost(float)] f32);

    impl From<Row> for Entity {
        fn from(Row { guid, name, transform, mesh, kind, links }: Row) -> Self {
            let kind = match kind {
                RowKind::Prop => None,
                RowKind::Light(power, range) => Some(Kind::Light(Light(power, range))),
                RowKind::Enemy(health, speed) => Some(Kind::Enemy(Enemy(health, speed))),
            };
            let guid = u128::from_le_bytes(guid);
            let (guid_low, guid_high) = (guid as u64, (guid >> 64) as u64);
            Self { guid_low, guid_high, name, transform: transform.into(), mesh, links, kind }
        }
    }

    impl From<Entity> for Row {
        fn from(
            Entity { guid_low, guid_high, name, transform, mesh, links, kind }: Entity,
        ) -> Self {
            let kind = match kind {
                None => RowKind::Prop,
                Some(Kind::Light(Light(power, range))) => RowKind::Light(power, range),
                Some(Kind::Enemy(Enemy(health, speed))) => RowKind::Enemy(health, speed),
            };
            let guid = (u128::from(guid_high) << 64 | u128::from(guid_low)).to_le_bytes();
            Self { guid, name, transform: transform.into(), mesh, kind, links }
        }
    }

    impl From<ChangedEntity> for Row {
        fn from(
            ChangedEntity { kind, transform, layer, links, mesh, name }: ChangedEntity,
        ) -> Self {
            assert_eq!(layer, 0);
            Entity { guid_low: 0, guid_high: 0, name, transform, mesh, links, kind }.into()
        }
    }
}
