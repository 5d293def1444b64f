//! The workloads, in each library's own types. Every form converts to and from a [`Row`], which is
//! how the suite checks that all of them hold the same data.
#![allow(missing_docs)]

pub mod ours;
#[cfg(feature = "peers")]
pub mod peers;

/// One entity of the level.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub guid: [u8; 16],
    pub name: String,
    pub transform: [f32; 10],
    pub mesh: Option<String>,
    pub kind: RowKind,
    pub links: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RowKind {
    Prop,
    Light(f32, f32),
    Enemy(u32, f32),
}

/// Entities of random kinds. Four in five have one of 500 meshes, and each has up to three links.
pub fn level(count: u32) -> Vec<Row> {
    let mut rng = fastrand::Rng::with_seed(4);
    let row = |index| Row {
        guid: rng.u128(..).to_le_bytes(),
        name: format!("{}_{index}", ["crate", "wall_segment", "lamp", "guard"][rng.usize(..4)]),
        transform: std::array::from_fn(|_| rng.f32() * 100.0),
        mesh: (rng.u8(..5) > 0).then(|| format!("assets/meshes/prop_{:03}.glb", rng.u32(..500))),
        kind: match rng.u8(..3) {
            0 => RowKind::Prop,
            1 => RowKind::Light(rng.f32(), rng.f32()),
            _ => RowKind::Enemy(rng.u32(..1000), rng.f32()),
        },
        links: (0..rng.u8(..4)).map(|_| rng.u32(..count)).collect(),
    };
    (0..count).map(row).collect()
}

pub fn transforms(count: usize) -> Vec<[f32; 10]> {
    let mut rng = fastrand::Rng::with_seed(5);
    (0..count).map(|_| std::array::from_fn(|_| rng.f32() * 100.0)).collect()
}

/// What the changed types hold of a row: they reorder its fields, drop the GUID and add a layer.
pub fn changed(row: &Row) -> Row {
    Row { guid: [0; 16], ..row.clone() }
}

/// Declares the level's types with the given derives.
#[macro_export]
macro_rules! level_types {
    (#[$structs:meta] #[$enums:meta] $(#[$first_variant:meta])? mesh: $mesh:ty) => {
        #[$structs]
        pub struct Transform {
            pub position: Vector,
            pub rotation: Rotation,
            pub scale: Vector,
        }

        #[$structs]
        pub struct Vector {
            pub x: f32,
            pub y: f32,
            pub z: f32,
        }

        #[$structs]
        pub struct Rotation {
            pub x: f32,
            pub y: f32,
            pub z: f32,
            pub w: f32,
        }

        impl From<[f32; 10]> for Transform {
            fn from([a, b, c, d, e, f, g, h, i, j]: [f32; 10]) -> Self {
                Self {
                    position: Vector { x: a, y: b, z: c },
                    rotation: Rotation { x: d, y: e, z: f, w: g },
                    scale: Vector { x: h, y: i, z: j },
                }
            }
        }

        impl From<Transform> for [f32; 10] {
            fn from(Transform { position: p, rotation: r, scale: s }: Transform) -> Self {
                [p.x, p.y, p.z, r.x, r.y, r.z, r.w, s.x, s.y, s.z]
            }
        }

        $crate::entity_types!(#[$structs] #[$enums] $(#[$first_variant])? mesh: $mesh);
    };
}

/// Like [`level_types`], around a `Transform` that is already there.
#[macro_export]
macro_rules! entity_types {
    (#[$structs:meta] #[$enums:meta] $(#[$first_variant:meta])? mesh: $mesh:ty) => {
        #[$enums]
        pub enum Kind {
            $(#[$first_variant])?
            Prop,
            Light { power: f32, range: f32 },
            Enemy { health: u32, speed: f32 },
        }

        #[$structs]
        pub struct Entity {
            pub guid: [u8; 16],
            pub name: String,
            pub transform: Transform,
            pub mesh: Option<$mesh>,
            pub kind: Kind,
            pub links: Vec<u32>,
        }

        #[$structs]
        pub struct ChangedEntity {
            pub kind: Kind,
            pub transform: Transform,
            pub layer: u32,
            pub links: Vec<u32>,
            pub mesh: Option<$mesh>,
            pub name: String,
        }

        impl From<$crate::Row> for Entity {
            fn from($crate::Row { guid, name, transform, mesh, kind, links }: $crate::Row) -> Self {
                let kind = match kind {
                    $crate::RowKind::Prop => Kind::Prop,
                    $crate::RowKind::Light(power, range) => Kind::Light { power, range },
                    $crate::RowKind::Enemy(health, speed) => Kind::Enemy { health, speed },
                };
                Self { guid, name, transform: transform.into(), mesh: mesh.map(Into::into), kind, links }
            }
        }

        impl From<Entity> for $crate::Row {
            fn from(Entity { guid, name, transform, mesh, kind, links }: Entity) -> Self {
                let kind = match kind {
                    Kind::Prop => $crate::RowKind::Prop,
                    Kind::Light { power, range } => $crate::RowKind::Light(power, range),
                    Kind::Enemy { health, speed } => $crate::RowKind::Enemy(health, speed),
                };
                let mesh = mesh.map(|mesh| mesh.to_string());
                Self { guid, name, transform: transform.into(), mesh, kind, links }
            }
        }

        impl From<ChangedEntity> for $crate::Row {
            fn from(ChangedEntity { kind, transform, layer, links, mesh, name }: ChangedEntity) -> Self {
                assert_eq!(layer, 0);
                Entity { guid: [0; 16], name, transform, mesh, kind, links }.into()
            }
        }
    };
}
