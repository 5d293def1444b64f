//! What every actor has, and the form in which one is stored.

use std::collections::{HashMap, HashSet};

use glam::{Affine3A, Quat, Vec3, Vec4};
use jogak_reflect::prelude::*;
use jogak_reflect::{Guid, Type, Value};

use crate::Component;

/// An actor's name and switches. Every actor has one.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[reflect(kind(Component))]
pub struct Info {
    /// For people; it need not be unique.
    pub name: String,
    /// What sort of actor it is, such as `Lamp`. Collectors filter by it.
    pub class: String,
    /// A disabled actor, and all below it, is not drawn, stepped or collided with.
    pub enabled: bool,
    /// Whether it goes into checkpoints.
    pub saveable: bool,
    /// The components that are switched off, by the names of their types.
    pub disabled: Vec<String>,
}

impl Info {
    pub(crate) fn leaves_on(&self, component: &Type) -> bool {
        !self.disabled.iter().any(|name| component.answers_to(name))
    }
}

impl Default for Info {
    fn default() -> Self {
        let (name, class) = (String::new(), String::new());
        Self { name, class, enabled: true, saveable: false, disabled: Vec::new() }
    }
}

/// Where an actor is within its parent. Every actor has one, and faces its −Z.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(kind(Component))]
pub struct Transform {
    /// In metres.
    pub translation: Vec3,
    /// It is normalised on use, so `[0, 1, 0, 1]` is a quarter turn to the left.
    pub rotation: Quat,
    /// Along its own axes.
    pub scale: Vec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self::from_translation(Vec3::ZERO)
    }
}

impl Transform {
    /// Neither turned nor scaled.
    pub const fn from_translation(translation: Vec3) -> Self {
        Self { translation, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    /// From the actor's space to its parent's.
    pub fn matrix(&self) -> Affine3A {
        let rotation = Quat::from_vec4(Vec4::from(self.rotation).normalize_or(Vec4::W));
        Affine3A::from_scale_rotation_translation(self.scale, rotation, self.translation)
    }

    /// Takes a matrix apart. A shear is lost, and a flattened one keeps only its translation.
    pub fn from_matrix(matrix: Affine3A) -> Self {
        if !matrix.matrix3.determinant().is_normal() {
            return Self::from_translation(matrix.translation.into());
        }
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        Self { translation, rotation: rotation.normalize(), scale }
    }
}

/// An actor and all below it, outside any world: what levels hold, and what is spawned.
#[derive(Default, Reflect)]
pub struct ActorData {
    /// Without one, it gets one that follows from its parent's and its name.
    pub guid: Option<Guid>,
    /// Its name and switches.
    #[reflect(flatten)]
    pub info: Info,
    /// Where it is.
    #[reflect(flatten)]
    pub transform: Transform,
    /// At most one of each type. One that this build lacks is a [`Value::Object`].
    pub components: Vec<Box<dyn Reflect>>,
    /// In order.
    pub children: Vec<ActorData>,
}

impl ActorData {
    /// An empty actor with a new GUID.
    pub fn new(name: &str) -> Self {
        let info = Info { name: name.into(), ..Info::default() };
        Self { guid: Some(Guid::random()), info, ..Self::default() }
    }

    /// Moves it.
    pub fn at(mut self, translation: Vec3) -> Self {
        self.transform.translation = translation;
        self
    }

    /// Adds a component.
    pub fn with(mut self, component: impl Reflect) -> Self {
        self.components.push(Box::new(component));
        self
    }

    /// Its component of a type.
    pub fn get<T: Reflect>(&self) -> Option<&T> {
        self.components.iter().find_map(|component| (**component).downcast_ref())
    }
}

/// Calls `visit` on each actor and all below it, parents first.
pub(crate) fn walk(actors: &mut [ActorData], visit: &mut impl FnMut(&mut ActorData)) {
    for actor in actors {
        visit(actor);
        walk(&mut actor.children, visit);
    }
}

/// Gives a GUID to each actor that lacks one: the same on every machine, and unchanged by edits to
/// actors of other names.
pub(crate) fn assign_guids(actors: &mut [ActorData], parent: Guid) {
    let mut namesakes = HashMap::<_, u32>::new();
    for actor in actors {
        let guid = actor.guid.get_or_insert_with(|| {
            let count = namesakes.entry(actor.info.name.clone()).or_default();
            *count += 1;
            derive_guid(parent, &[&count.to_le_bytes(), actor.info.name.as_bytes()].concat())
        });
        assign_guids(&mut actor.children, *guid);
    }
}

/// Checkpoints refer to actors by these, so the function must never change.
pub(crate) fn derive_guid(from: Guid, salt: &[u8]) -> Guid {
    twox_hash::XxHash3_128::oneshot(&[&from.0, salt].concat()).into()
}

/// Replaces each of `own` in a value, references included, with a GUID that follows from `seed`.
pub(crate) fn renew_guids(value: &mut Value, own: &HashSet<Guid>, seed: Guid) {
    let each = |value: &mut Value| renew_guids(value, own, seed);
    match value {
        Value::Guid(guid) if own.contains(guid) => *guid = derive_guid(seed, &guid.0),
        Value::Option(Some(inner)) | Value::Variant(_, inner) | Value::Object(_, inner) => {
            each(inner)
        }
        Value::List(items) | Value::Set(items) => items.iter_mut().for_each(each),
        Value::Map(entries) => {
            entries.iter_mut().flat_map(|(key, value)| [key, value]).for_each(each)
        }
        Value::Struct(fields) => fields.iter_mut().map(|(_, value)| value).for_each(each),
        _ => {}
    }
}
