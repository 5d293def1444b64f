//! What a designer places to direct a collapse. A field moves, turns and scales with its actor.

use jogak_engine::prelude::*;
use jogak_fracture::{AnchorField, ForceField, Settings, StrainField};

/// Breaks the actor's prop. Its parts are taken as boxes, which may touch but must not overlap.
#[derive(Clone, Debug, Default, Reflect)]
#[reflect(kind(Component))]
pub struct Breakable {
    /// How. A pattern's points are in the world's space.
    pub settings: Settings,
    /// The surface of the new faces.
    pub inside: AssetPath,
}

/// Pins the pieces in a region.
#[derive(Clone, Debug, Default, Reflect)]
#[reflect(kind(Component))]
pub struct Anchor {
    /// Where.
    pub field: AnchorField,
}

/// Breaks the bonds between pieces.
#[derive(Clone, Debug, Default, Reflect)]
#[reflect(kind(Component))]
pub struct Strain {
    /// Where, when and how hard.
    pub field: StrainField,
}

/// Steers the debris.
#[derive(Clone, Debug, Default, Reflect)]
#[reflect(kind(Component))]
pub struct Force {
    /// Where, when and which way.
    pub field: ForceField,
}

/// Entering the actor's `Trigger` starts the clock by which fields and beats are timed.
#[derive(Clone, Debug, Default, Reflect)]
#[reflect(kind(Component))]
pub struct Director;

/// Entering the actor's `Trigger` wins.
#[derive(Clone, Debug, Default, Reflect)]
#[reflect(kind(Component))]
pub struct Exit;

/// A moment of the collapse. It enables the actor's children, and fails the lamps in its `Collector`.
#[derive(Clone, Debug, Default, Reflect)]
#[reflect(kind(Component))]
pub struct Beat {
    /// Seconds after the director was set off.
    #[reflect(range = 0.0..)]
    pub at: f32,
    /// A name in `sounds.json5`.
    pub sound: String,
    /// How hard the ground shakes. The hero staggers meanwhile.
    #[reflect(range = 0.0..=1.0)]
    pub shake: f32,
}

/// A level's enabled fields, in the world's space.
pub struct Fields {
    /// Those that pin.
    pub anchors: Vec<AnchorField>,
    /// Those that break.
    pub strains: Vec<StrainField>,
    /// Those that steer.
    pub forces: Vec<ForceField>,
}

impl Fields {
    pub(crate) fn of(world: &World) -> Self {
        fn all<T: Reflect, F>(world: &World, field: impl Fn(&T, Actor) -> F) -> Vec<F> {
            let one = |actor| Some(field(&*world.get::<T>(actor)?, actor));
            world.enabled::<T>().into_iter().filter_map(one).collect()
        }
        Self {
            anchors: all(world, |it: &Anchor, actor| it.field.transformed(world.placement(actor))),
            strains: all(world, |it: &Strain, actor| it.field.transformed(world.placement(actor))),
            forces: all(world, |it: &Force, actor| it.field.transformed(world.placement(actor))),
        }
    }
}
