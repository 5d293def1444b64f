//! A state machine as data: what its JSON file holds.

use std::collections::BTreeMap;

use crate::clip::Event;
use crate::playhead::Wrap;

/// Derives what every description has. Missing fields take their defaults.
macro_rules! descriptions {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
        $item
    )*};
}

descriptions! {
    /// What a [`Machine`](super::Machine) is built from.
    #[derive(Default)]
    pub struct MachineDesc {
        /// What the game sets, and conditions, blend spaces, speeds and weights read.
        pub parameters: BTreeMap<String, ParameterDesc>,
        /// Each mask's joints and weights, as for
        /// [`JointMask::from_branches`](crate::JointMask::from_branches).
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
        pub masks: BTreeMap<String, BTreeMap<String, f32>>,
        /// Events to add to clips, by the clip's name.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
        pub events: BTreeMap<String, Vec<Event>>,
        /// The state that a new player is in. By default, the first.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
        pub entry: Option<String>,
        /// At least one.
        pub states: Vec<StateDesc>,
        /// Of two that are due at once with the same priority, the earlier is taken.
        pub transitions: Vec<TransitionDesc>,
    }

    /// A clip or a blend space, plus layers. With neither, it holds the rest pose.
    pub struct StateDesc {
        /// Unique in the machine.
        pub name: String,
        /// The name of the clip to play.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
        pub clip: Option<String>,
        /// The blend space to play, in place of a clip.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
        pub blend: Option<BlendDesc>,
        /// By default it loops.
        pub wrap: Wrap,
        /// The rate of play, 1 by default. If it is negative, a clamped state starts at its end.
        pub speed: Value,
        /// Applied in order, on top of the clip or blend space.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
        pub layers: Vec<LayerDesc>,
    }

    /// A clip or blend space that plays over a state, on a clock of its own.
    pub struct LayerDesc {
        /// The name of the clip to play.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
        pub clip: Option<String>,
        /// The blend space to play, in place of a clip.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
        pub blend: Option<BlendDesc>,
        /// By default it loops.
        pub wrap: Wrap,
        /// The rate of play, 1 by default.
        pub speed: Value,
        /// From 0 to the default of 1. A parameter's value is clamped to that.
        pub weight: Value,
        /// The name of one of the machine's masks. By default, every joint.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
        pub mask: Option<String>,
        /// Whether the layer adds to the pose below or replaces it. Its clips must match.
        pub additive: bool,
        /// The name of a trigger that starts the layer again. A clamped layer waits for it at its end.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
        pub restart: Option<String>,
    }

    /// A blend space.
    #[derive(Default)]
    pub struct BlendDesc {
        /// The parameter along x.
        pub x: String,
        /// The parameter along y. Without one, the space is a line.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
        pub y: Option<String>,
        /// Whether a plane is [directional](crate::BlendSpace::directional), and not Cartesian.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
        pub directional: bool,
        /// At least one.
        pub samples: Vec<SampleDesc>,
    }

    /// A clip, or another blend space, at a point of a blend space.
    #[derive(Default)]
    pub struct SampleDesc {
        /// The point's x.
        pub x: f32,
        /// The point's y.
        pub y: f32,
        /// The name of the clip.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
        pub clip: Option<String>,
        /// The nested blend space, in place of a clip.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
        pub blend: Option<BlendDesc>,
    }

    /// A way from one or more states to another.
    pub struct TransitionDesc {
        /// The states it leaves. `*` stands for every state but `to`. A file may give one name
        /// without the brackets.
        #[cfg_attr(feature = "serde", serde(deserialize_with = "one_or_many"))]
        pub from: Vec<String>,
        /// The state it enters, from that state's start.
        pub to: String,
        /// A condition such as `speed > 0.1 && !crouching`. By default it always holds.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
        pub when: Option<String>,
        /// Waits until the state has played this many cycles. A looping state offers the exit
        /// again one cycle later, and a clamped one from then on.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
        pub exit_time: Option<f32>,
        /// Of two that are due at once, the higher is taken. The default is 0.
        pub priority: i32,
        /// Seconds of cross-fade. The default is 0.2.
        pub duration: f32,
        /// Whether the cross-fade eases in and out. By default it is linear.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
        pub ease: bool,
        /// Which transitions may start during the cross-fade.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
        pub interrupted_by: Interruption,
        /// Whose root motion counts during the cross-fade.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
        pub root_motion: RootMotionFade,
    }
}

impl Default for StateDesc {
    fn default() -> Self {
        let LayerDesc { clip, blend, wrap, speed, .. } = LayerDesc::default();
        Self { name: String::new(), clip, blend, wrap, speed, layers: Vec::new() }
    }
}

impl Default for LayerDesc {
    fn default() -> Self {
        let (speed, weight) = (Value::Number(1.0), Value::Number(1.0));
        Self {
            clip: None,
            blend: None,
            wrap: Wrap::Loop,
            speed,
            weight,
            mask: None,
            additive: false,
            restart: None,
        }
    }
}

impl Default for TransitionDesc {
    fn default() -> Self {
        Self {
            from: Vec::new(),
            to: String::new(),
            when: None,
            exit_time: None,
            priority: 0,
            duration: 0.2,
            ease: false,
            interrupted_by: Interruption::default(),
            root_motion: RootMotionFade::default(),
        }
    }
}

/// A parameter's kind and first value. A file gives a number, `true`, `false` or `"trigger"`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(expecting = "expected a number, true, false or \"trigger\""))]
pub enum ParameterDesc {
    /// A flag that stays set until a transition whose condition names it is taken.
    #[cfg_attr(feature = "serde", serde(rename = "trigger"))]
    Trigger,
    /// A flag, which counts as 0 or 1.
    #[cfg_attr(feature = "serde", serde(untagged))]
    Bool(bool),
    /// A finite number.
    #[cfg_attr(feature = "serde", serde(untagged))]
    Number(f32),
}

/// A fixed number, or the name of the parameter that supplies it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "serde",
    serde(untagged, expecting = "expected a number or a parameter's name")
)]
pub enum Value {
    /// Always this.
    Number(f32),
    /// Whatever this parameter holds.
    Parameter(String),
}

/// Which transitions out of the target state may start before a cross-fade ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Interruption {
    /// All of them. The new cross-fade starts from the mix of that moment, so nothing jumps.
    #[default]
    Any,
    /// Those of a higher priority.
    HigherPriority,
    /// None: they wait.
    None,
}

/// Whose root motion counts during a cross-fade.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum RootMotionFade {
    /// Every playing state's, by its weight, so that the travel matches the feet.
    #[default]
    Blend,
    /// The target state's alone, so that a dodge covers its whole distance.
    Target,
}

#[cfg(feature = "serde")]
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[cfg(feature = "serde")]
fn one_or_many<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    #[derive(serde::Deserialize)]
    #[serde(untagged, expecting = "expected a state's name, or a list of them")]
    enum Names {
        One(String),
        Many(Vec<String>),
    }
    Ok(match serde::Deserialize::deserialize(input)? {
        Names::One(name) => vec![name],
        Names::Many(names) => names,
    })
}
