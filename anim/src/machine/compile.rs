//! Checks a description, and replaces its names with indices.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::HashMap;

use glam::Vec2;

use super::condition::Expression;
use super::desc::{
    BlendDesc, LayerDesc, MachineDesc, ParameterDesc, StateDesc, TransitionDesc, Value,
};
use super::{Fade, Input, Machine, State, Track, Transition};
use crate::blend_space::BlendSpace;
use crate::blend_tree::BlendTree;
use crate::clip::{Clip, ClipDesc};
use crate::error::{self, Error, Result};
use crate::fingerprint::Fingerprint;
use crate::layer::JointMask;
use crate::playhead::Wrap;
use crate::skeleton::Skeleton;

/// What is wrong, before it is known where.
struct Problem(String);

type Checked<T> = Result<T, Problem>;

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self(error.to_string())
    }
}

macro_rules! refuse {
    ($($message:tt)*) => { return Err(Problem(format!($($message)*))) };
}

fn within<T>(place: String, check: impl FnOnce() -> Checked<T>) -> Result<T> {
    check().map_err(|Problem(problem)| Error::Machine { place, problem })
}

/// Finds things of one kind by name.
struct Names<'a> {
    kind: &'static str,
    /// None where several have the name.
    indices: HashMap<&'a str, Option<usize>>,
}

impl<'a> Names<'a> {
    fn new(kind: &'static str, names: impl Iterator<Item = &'a str>) -> Self {
        let mut indices = HashMap::new();
        for (index, name) in names.enumerate() {
            indices.entry(name).and_modify(|found| *found = None).or_insert(Some(index));
        }
        Self { kind, indices }
    }

    fn find(&self, name: &str) -> Checked<usize> {
        let kind = self.kind;
        match self.indices.get(name) {
            Some(&Some(index)) => Ok(index),
            Some(None) => refuse!("more than one {kind} is named {name:?}"),
            None => match self.indices.keys().filter(|k| k.eq_ignore_ascii_case(name.trim())).min()
            {
                Some(close) => {
                    refuse!("there is no {kind} named {name:?}; did you mean {close:?}?")
                }
                None => refuse!("there is no {kind} named {name:?}"),
            },
        }
    }
}

struct Compiler<'a> {
    skeleton: &'a Skeleton,
    clips: Vec<Clip>,
    /// The rest pose, which all states without a clip share.
    rest: OnceCell<Clip>,
    clip_names: Names<'a>,
    state_names: Names<'a>,
    mask_names: Names<'a>,
    parameter_names: Names<'a>,
    parameters: Vec<ParameterDesc>,
}

impl Machine {
    /// The most states in a machine.
    pub const MAX_STATES: usize = 4096;
    /// The most transitions in a machine.
    pub const MAX_TRANSITIONS: usize = 1 << 16;

    /// Checks a description, and finds the clips and joints that it names. An error names the
    /// state, transition or mask at fault.
    pub fn new(desc: &MachineDesc, skeleton: &Skeleton, clips: &[Clip]) -> Result<Self> {
        error::count("states", 1, Self::MAX_STATES, desc.states.len())?;
        error::count("transitions", 0, Self::MAX_TRANSITIONS, desc.transitions.len())?;
        let mut compiler = Compiler {
            skeleton,
            clips: clips.to_vec(),
            rest: OnceCell::new(),
            clip_names: Names::new("clip", clips.iter().map(Clip::name)),
            state_names: Names::new("state", desc.states.iter().map(|state| &*state.name)),
            mask_names: Names::new("mask", desc.masks.keys().map(String::as_str)),
            parameter_names: Names::new("parameter", desc.parameters.keys().map(String::as_str)),
            parameters: desc.parameters.values().copied().collect(),
        };
        for (name, events) in &desc.events {
            within(format!("the events of {name:?}"), || {
                let clip = &mut compiler.clips[compiler.clip_names.find(name)?];
                *clip = clip.clone().with_events([clip.events(), events].concat())?;
                Ok(())
            })?;
        }

        let parameters = desc.parameters.iter().map(|(name, parameter)| {
            let value = match *parameter {
                ParameterDesc::Trigger => 0.0,
                ParameterDesc::Bool(flag) => flag.into(),
                ParameterDesc::Number(number) => number,
            };
            within(format!("parameter {name:?}"), || Ok(error::finite("it", &[value])?))?;
            Ok((name.clone(), value))
        });
        let joint_names = Names::new("joint", skeleton.joints().iter().map(|joint| &*joint.name));
        let masks = desc.masks.iter().map(|(name, branches)| {
            within(format!("mask {name:?}"), || {
                let branches = branches.iter().map(|(joint, &w)| Ok((joint_names.find(joint)?, w)));
                Ok(JointMask::from_branches(skeleton, &branches.collect::<Checked<Vec<_>>>()?)?)
            })
        });
        let states = desc.states.iter().map(|state| compiler.state(state));
        let entry = desc.entry.as_ref().map_or(Ok(0), |name| compiler.state_names.find(name));
        let mut machine = Self {
            skeleton: skeleton.clone(),
            parameters: parameters.collect::<Result<_>>()?,
            masks: masks.collect::<Result<_>>()?,
            states: states.collect::<Result<_>>()?,
            entry: within("the entry".into(), || entry)?,
            transitions: Vec::new(),
            any_state: Vec::new(),
            fingerprint: 0,
            fastest: Vec::new(),
        };

        let mut transitions: Vec<_> = desc.transitions.iter().collect();
        transitions.sort_by_key(|transition| Reverse(transition.priority));
        for transition in transitions {
            let (from, to) = (&transition.from, &transition.to);
            let from: Vec<_> = from.iter().map(|name| format!("{name:?}")).collect();
            let place = format!("the transition from {} to {to:?}", from.join(", "));
            within(place, || compiler.add_transition(transition, &mut machine))?;
        }
        machine.fingerprint = machine.shape();
        machine.fastest = machine.fastest_tracks();
        Ok(machine)
    }

    /// Covers what a player's indices mean and nothing else, so that a saved player survives the
    /// tuning of clips, speeds and transitions.
    fn shape(&self) -> u64 {
        let mut fingerprint = Fingerprint::new();
        self.parameters.iter().for_each(|(name, _)| fingerprint.add(name));
        for state in &self.states {
            fingerprint.add(&state.name);
            fingerprint.add((state.tracks.len() as u64).to_le_bytes());
        }
        // Kept within what every JSON reader holds exactly.
        fingerprint.0 >> 11
    }

    fn fastest_tracks(&self) -> Vec<(Input, f64)> {
        let mut fastest = HashMap::new();
        let tracks = self.states.iter().flat_map(|state| &state.tracks);
        for track in tracks.filter(|track| track.wrap != Wrap::Clamp) {
            let (parameter, factor) = match track.speed {
                Input::Number(speed) => (None, f64::from(speed).abs()),
                Input::Parameter(index) => (Some(index), 1.0),
            };
            for clip in track.tree.clips().iter().filter(|clip| clip.duration() > 0.0) {
                let rate: &mut f64 = fastest.entry(parameter).or_default();
                *rate = rate.max(factor / f64::from(clip.duration()));
            }
        }
        let input = |parameter: Option<_>| parameter.map_or(Input::Number(1.0), Input::Parameter);
        fastest.into_iter().map(|(parameter, rate)| (input(parameter), rate)).collect()
    }
}

impl Compiler<'_> {
    fn state(&self, desc: &StateDesc) -> Result<State> {
        let StateDesc { name, clip, blend, wrap, speed, layers } = desc;
        let base = within(format!("state {name:?}"), || {
            if name.is_empty() || name == "*" {
                refuse!("a state needs a name other than \"*\"");
            }
            self.state_names.find(name)?;
            let tree = match (clip, blend) {
                (None, None) => self.rest()?.clone().into(),
                _ => self.tree(clip, blend, 0)?,
            };
            if tree.clips()[0].is_additive() {
                refuse!("clip {:?} is additive, so it must be a layer", tree.clips()[0].name());
            }
            let (speed, weight) = (self.input(speed)?, Input::Number(1.0));
            Ok(Track { tree, wrap: *wrap, speed, weight, mask: None, restart: None })
        });
        let layers = layers.iter().enumerate().map(|(index, layer)| {
            within(format!("state {name:?}, layer {index}"), || self.layer(layer))
        });
        let tracks = std::iter::once(base).chain(layers).collect::<Result<_>>()?;
        Ok(State { name: name.clone(), tracks, transitions: Vec::new() })
    }

    fn rest(&self) -> Result<&Clip> {
        if let Some(clip) = self.rest.get() {
            return Ok(clip);
        }
        let clip = Clip::new(self.skeleton, &ClipDesc::default())?;
        Ok(self.rest.get_or_init(|| clip))
    }

    fn layer(&self, desc: &LayerDesc) -> Checked<Track> {
        let tree = self.tree(&desc.clip, &desc.blend, 0)?;
        let clip = &tree.clips()[0];
        if clip.is_additive() != desc.additive {
            let (is, says) = if desc.additive { ("was not", true) } else { ("was", false) };
            refuse!("clip {:?} {is} built as additive, but `additive` is {says}", clip.name());
        }
        if let Value::Number(weight) = desc.weight {
            error::fraction("the weight", weight)?;
        }
        let restart =
            desc.restart.as_ref().map(|name| self.parameter_names.find(name)).transpose()?;
        if restart.is_some_and(|index| self.parameters[index] != ParameterDesc::Trigger) {
            refuse!("`restart` must name a trigger");
        }
        Ok(Track {
            restart,
            tree,
            wrap: desc.wrap,
            speed: self.input(&desc.speed)?,
            weight: self.input(&desc.weight)?,
            mask: desc.mask.as_ref().map(|name| self.mask_names.find(name)).transpose()?,
        })
    }

    fn tree(
        &self,
        clip: &Option<String>,
        blend: &Option<BlendDesc>,
        depth: usize,
    ) -> Checked<BlendTree> {
        let blend = match (clip, blend) {
            (Some(name), None) => {
                let clip = &self.clips[self.clip_names.find(name)?];
                clip.expect_layout(self.skeleton.layout())?;
                return Ok(clip.clone().into());
            }
            (None, Some(blend)) => blend,
            _ => refuse!("give either a `clip` or a `blend`"),
        };
        error::count("nested blend spaces", 1, BlendTree::MAX_DEPTH, depth + 1)?;
        let x = self.parameter_names.find(&blend.x)?;
        let y = blend.y.as_ref().map(|name| self.parameter_names.find(name)).transpose()?;
        let positions: Vec<_> = blend.samples.iter().map(|at| Vec2::new(at.x, at.y)).collect();
        if y.is_none() && (blend.directional || positions.iter().any(|at| at.y != 0.0)) {
            refuse!("a blend space in two dimensions needs a parameter for `y`");
        }
        let space = if blend.directional { BlendSpace::directional } else { BlendSpace::cartesian };
        let space = space(&positions)?;
        let samples = blend.samples.iter().map(|at| self.tree(&at.clip, &at.blend, depth + 1));
        Ok(BlendTree::new(space, [x, y.unwrap_or(x)], samples.collect::<Checked<Vec<_>>>()?)?)
    }

    fn input(&self, value: &Value) -> Checked<Input> {
        Ok(match value {
            Value::Number(number) => {
                error::finite("a speed or weight", &[*number])?;
                Input::Number(*number)
            }
            Value::Parameter(name) => Input::Parameter(self.parameter_names.find(name)?),
        })
    }

    fn add_transition(&self, desc: &TransitionDesc, machine: &mut Machine) -> Checked<()> {
        if desc.from.is_empty() {
            refuse!("`from` must name a state, or be \"*\"");
        }
        for name in &desc.from {
            let list = match name.as_str() {
                "*" => &mut machine.any_state,
                name => &mut machine.states[self.state_names.find(name)?].transitions,
            };
            list.push(machine.transitions.len());
        }
        error::non_negative("the duration", desc.duration)?;
        error::non_negative("the exit time", desc.exit_time.unwrap_or(0.0))?;
        let mut triggers = Vec::new();
        let condition = Expression::parse(desc.when.as_deref().unwrap_or("true"), &mut |name| {
            let index = self.parameter_names.find(name).map_err(|Problem(problem)| problem)?;
            triggers.extend((self.parameters[index] == ParameterDesc::Trigger).then_some(index));
            Ok(index)
        });
        machine.transitions.push(Transition {
            to: self.state_names.find(&desc.to)?,
            condition: condition.map_err(Problem)?,
            triggers,
            exit_time: desc.exit_time,
            fade: Fade::new(desc),
        });
        Ok(())
    }
}
