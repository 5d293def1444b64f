//! State machines: written as data, shared by all characters, and played by small values.
//!
//! A [`MachineDesc`] is checked into a [`Machine`]. Each character has a [`Player`], which
//! [`Machine::update`] moves on and [`Machine::pose`] turns into a pose. The two are separate so
//! that a character out of sight can keep its events and root motion without being posed.

mod compile;
mod condition;
mod desc;
#[cfg(feature = "json")]
mod json;
mod player;
mod update;

use condition::Expression;
pub use desc::{
    BlendDesc, Interruption, LayerDesc, MachineDesc, ParameterDesc, RootMotionFade, SampleDesc,
    StateDesc, TransitionDesc, Value,
};
use player::Fade;
pub use player::{Parameter, Player};
pub use update::Fired;

use crate::blend::{Blender, RotationBlend};
use crate::blend_tree::BlendTree;
use crate::error::{Error, Result};
use crate::layer::JointMask;
use crate::playhead::{Playhead, Wrap};
use crate::pose::Pose;
use crate::skeleton::Skeleton;

/// A checked state machine, bound to a skeleton and its clips.
#[derive(Clone, Debug)]
pub struct Machine {
    skeleton: Skeleton,
    /// Names and first values, in order of name.
    parameters: Vec<(String, f32)>,
    masks: Vec<JointMask>,
    states: Vec<State>,
    entry: usize,
    /// From the highest priority down.
    transitions: Vec<Transition>,
    any_state: Vec<usize>,
    fingerprint: u64,
    /// For each source of speed, the most cycles a second that a unit of it causes.
    fastest: Vec<(Input, f64)>,
}

#[derive(Clone, Debug)]
struct State {
    name: String,
    /// The base, then the layers.
    tracks: Vec<Track>,
    transitions: Vec<usize>,
}

#[derive(Clone, Debug)]
struct Track {
    tree: BlendTree,
    wrap: Wrap,
    speed: Input,
    weight: Input,
    mask: Option<usize>,
    restart: Option<usize>,
}

#[derive(Clone, Debug)]
struct Transition {
    to: usize,
    condition: Expression,
    triggers: Vec<usize>,
    exit_time: Option<f32>,
    fade: Fade,
}

#[derive(Clone, Copy, Debug)]
enum Input {
    Number(f32),
    Parameter(usize),
}

impl Input {
    fn read(self, parameters: &[f32]) -> f32 {
        match self {
            Self::Number(number) => number,
            Self::Parameter(index) => parameters[index],
        }
    }
}

/// Scratch memory for [`Machine::pose`]. One for each thread serves any number of players.
#[derive(Clone, Debug)]
pub struct Workspace {
    /// Averages the playing states. It is free for other blends between calls.
    pub blender: Blender,
    layered: Layered,
    state: Pose,
}

/// What a state with layers needs while the blend of all states is under way.
#[derive(Clone, Debug)]
struct Layered {
    blender: Blender,
    layer: Pose,
}

impl Workspace {
    /// Makes room for poses of this skeleton.
    pub fn new(skeleton: &Skeleton, mode: RotationBlend) -> Self {
        let (blender, pose) = (|| Blender::new(skeleton, mode), || skeleton.rest_pose().clone());
        let layered = Layered { blender: blender(), layer: pose() };
        Self { blender: blender(), layered, state: pose() }
    }
}

impl Machine {
    /// The handle for setting a parameter.
    pub fn parameter(&self, name: &str) -> Result<Parameter> {
        let index = self.parameters.binary_search_by(|(other, _)| other.as_str().cmp(name));
        let index = index.map_err(|_| missing("parameter", name))?;
        Ok(Parameter { machine: self.fingerprint, index })
    }

    /// The state that a player is in, or is fading to.
    pub fn state(&self, player: &Player) -> Result<&str> {
        self.expect_player(player)?;
        Ok(&self.states[player.current()].name)
    }

    /// Each playing state with its weight, the current one last. The weights sum to 1.
    pub fn weights(&self, player: &Player) -> Result<impl Iterator<Item = (&str, f32)>> {
        self.expect_player(player)?;
        Ok(self.playing(player).map(|(state, weight, _)| (state.name.as_str(), weight)))
    }

    /// Overwrites `pose` with what a player shows now.
    pub fn pose(&self, player: &Player, workspace: &mut Workspace, pose: &mut Pose) -> Result<()> {
        self.expect_player(player)?;
        self.skeleton.layout().expect(pose.layout, "the pose")?;
        self.skeleton.layout().expect(workspace.state.layout, "the workspace")?;
        let Workspace { blender, layered, state: state_pose } = workspace;
        let parameters = &player.parameters;
        if !player.is_fading() {
            let state = &self.states[player.current()];
            return self.pose_state(state, &player.playheads, parameters, layered, pose);
        }
        let mut sum = blender.sum(pose);
        for (state, weight, playheads) in self.playing(player) {
            if let [base] = &state.tracks[..] {
                base.tree.mix_checked(parameters).add_to(&mut sum, playheads[0].fraction(), weight);
            } else {
                self.pose_state(state, playheads, parameters, layered, state_pose)?;
                sum.add_pose(state_pose, weight);
            }
        }
        sum.finish();
        Ok(())
    }

    fn pose_state(
        &self,
        state: &State,
        playheads: &[Playhead],
        parameters: &[f32],
        Layered { blender, layer }: &mut Layered,
        pose: &mut Pose,
    ) -> Result<()> {
        state.tracks[0].tree.mix_checked(parameters).sample(
            playheads[0].fraction(),
            blender,
            pose,
        )?;
        for (track, playhead) in state.tracks.iter().zip(playheads).skip(1) {
            let weight = track.weight.read(parameters).min(1.0);
            if weight > 0.0 {
                track.tree.mix_checked(parameters).sample(playhead.fraction(), blender, layer)?;
                pose.layer(layer, weight, track.mask.map(|mask| &self.masks[mask]))?;
            }
        }
        Ok(())
    }

    /// Each playing state, with its weight and its playheads.
    fn playing<'p>(
        &self,
        player: &'p Player,
    ) -> impl Iterator<Item = (&State, f32, &'p [Playhead])> {
        let (mut playheads, arrived) = (&player.playheads[..], player.fade.weight());
        player.playing.iter().enumerate().map(move |(nth, playing)| {
            let state = &self.states[playing.state];
            let own;
            (own, playheads) = playheads.split_at(state.tracks.len());
            (state, player.weight(nth, arrived), own)
        })
    }
}

fn missing(kind: &str, name: &str) -> Error {
    Error::Machine { place: format!("{kind} {name:?}"), problem: "the machine has none".into() }
}
