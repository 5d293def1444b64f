//! What one character's machine remembers.

use super::desc::{Interruption, RootMotionFade, TransitionDesc};
use super::{Machine, missing};
use crate::error::{self, Error, Result};
use crate::playhead::{Playhead, Wrap};

/// The most states that play at once. An interruption beyond that drops the lightest.
const MAX_PLAYING: usize = 8;

/// A handle to one of a machine's parameters, from [`Machine::parameter`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub(super) machine: u64,
    pub(super) index: usize,
}

/// One character's place in a [`Machine`]: its parameters, clocks and cross-fade.
///
/// It holds numbers only. A clone, or a copy saved through serde, carries on exactly as the
/// original would, even from the middle of a transition. It fits any machine with the same
/// parameter names, and the same state names in the same order with the same numbers of layers.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Player {
    machine: u64,
    pub(super) parameters: Vec<f32>,
    /// The states that are fading out, then the current one.
    pub(super) playing: Vec<Playing>,
    /// One for each track of each playing state.
    pub(super) playheads: Vec<Playhead>,
    pub(super) fade: Fade,
    /// How long the current state has played, in seconds and in cycles.
    pub(super) seconds: f64,
    pub(super) cycles: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Playing {
    pub(super) state: usize,
    /// Its weight as the cross-fade began.
    share: f32,
}

/// The latest cross-fade, under way or done.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Fade {
    duration: f32,
    /// How far it has got, from 0 to 1.
    progress: f64,
    ease: bool,
    priority: i32,
    interrupted_by: Interruption,
    pub(super) root_motion: RootMotionFade,
}

impl Fade {
    pub(super) fn new(desc: &TransitionDesc) -> Self {
        let TransitionDesc { duration, ease, priority, interrupted_by, root_motion, .. } = *desc;
        let progress = if duration > 0.0 { 0.0 } else { 1.0 };
        Self { duration, progress, ease, priority, interrupted_by, root_motion }
    }

    /// The weight of the target state.
    pub(super) fn weight(&self) -> f32 {
        let t = self.progress;
        (if self.ease { t * t * (3.0 - 2.0 * t) } else { t }) as f32
    }

    pub(super) fn seconds_left(&self) -> f64 {
        (1.0 - self.progress) * f64::from(self.duration)
    }

    /// Moves on, and gives the target's mean weight over the step.
    pub(super) fn advance(&mut self, seconds: f64) -> f32 {
        let (a, done) = (self.progress, seconds >= self.seconds_left());
        let b = if done { 1.0 } else { (a + seconds / f64::from(self.duration)).min(1.0) };
        self.progress = b;
        let eased = (a * a + a * b + b * b) - (a + b) * (a * a + b * b) / 2.0;
        (if self.ease { eased } else { a.midpoint(b) }) as f32
    }

    /// How long another transition has to wait for this one.
    pub(super) fn blocks(&self, other: &Self) -> f64 {
        match self.interrupted_by {
            Interruption::Any => 0.0,
            Interruption::HigherPriority if other.priority > self.priority => 0.0,
            _ => self.seconds_left(),
        }
    }
}

impl Player {
    /// Sets a parameter to a finite number.
    pub fn set(&mut self, parameter: Parameter, value: f32) -> Result<()> {
        error::finite("a parameter", &[value])?;
        self.get(parameter)?;
        self.parameters[parameter.index] = value;
        Ok(())
    }

    /// Sets a flag, or withdraws a trigger.
    pub fn set_bool(&mut self, parameter: Parameter, value: bool) -> Result<()> {
        self.set(parameter, value.into())
    }

    /// Sets a trigger, until a transition whose condition names it is taken.
    pub fn trigger(&mut self, parameter: Parameter) -> Result<()> {
        self.set_bool(parameter, true)
    }

    /// A parameter's value; 0 or 1 for a flag or a trigger.
    pub fn get(&self, parameter: Parameter) -> Result<f32> {
        match self.parameters.get(parameter.index) {
            Some(&value) if parameter.machine == self.machine => Ok(value),
            _ => Err(Error::OtherMachine),
        }
    }

    /// Whether a cross-fade is under way.
    pub fn is_fading(&self) -> bool {
        self.playing.len() > 1
    }

    /// How many cycles the current state has played since it was entered.
    pub fn cycles(&self) -> f64 {
        self.cycles
    }

    pub(super) fn current(&self) -> usize {
        self.playing[self.playing.len() - 1].state
    }

    /// The weight of the `nth` playing state when that of the current one is `arrived`.
    pub(super) fn weight(&self, nth: usize, arrived: f32) -> f32 {
        if nth + 1 == self.playing.len() {
            arrived
        } else {
            self.playing[nth].share * (1.0 - arrived)
        }
    }
}

impl super::Track {
    /// Where the track starts, or for a clamped one that is `finished`, where it ends.
    fn playhead(&self, parameters: &[f32], finished: bool) -> Playhead {
        let at_end = self.wrap == Wrap::Clamp && (self.speed.read(parameters) < 0.0) != finished;
        Playhead::at_phase(self.wrap, at_end.into())
    }
}

impl Machine {
    /// A new player, at the start of the entry state.
    pub fn player(&self) -> Player {
        let most_tracks = self.states.iter().map(|state| state.tracks.len()).max().unwrap_or(1);
        let mut player = Player {
            machine: self.fingerprint,
            parameters: self.parameters.iter().map(|&(_, value)| value).collect(),
            playing: Vec::with_capacity(MAX_PLAYING),
            playheads: Vec::with_capacity(MAX_PLAYING * most_tracks),
            fade: Fade::default(),
            seconds: 0.0,
            cycles: 0.0,
        };
        self.enter(&mut player, self.entry, Fade { progress: 1.0, ..Fade::default() });
        player
    }

    /// Cross-fades to the start of a state over `seconds`, whatever the transitions say.
    pub fn play(&self, player: &mut Player, state: &str, seconds: f32) -> Result<()> {
        self.expect_player(player)?;
        error::non_negative("a cross-fade's duration", seconds)?;
        let index = self.states.iter().position(|other| other.name == state);
        let fade = Fade::new(&TransitionDesc { duration: seconds, ..TransitionDesc::default() });
        self.enter(player, index.ok_or_else(|| missing("state", state))?, fade);
        Ok(())
    }

    pub(super) fn enter(&self, player: &mut Player, state: usize, fade: Fade) {
        for nth in 0..player.playing.len() {
            player.playing[nth].share = player.weight(nth, player.fade.weight());
        }
        if player.playing.len() == MAX_PLAYING {
            self.drop_lightest(player);
        }
        player.playing.push(Playing { state, share: 0.0 });
        let tracks = self.states[state].tracks.iter();
        player.playheads.extend(
            tracks.map(|track| track.playhead(&player.parameters, track.restart.is_some())),
        );
        (player.fade, player.seconds, player.cycles) = (fade, 0.0, 0.0);
        self.end_fade_if_done(player);
    }

    /// Starts the layers whose trigger is set again, and takes those triggers.
    pub(super) fn restart_layers(&self, player: &mut Player) {
        let Player { playing, playheads, parameters, .. } = player;
        let tracks = || playing.iter().flat_map(|playing| &self.states[playing.state].tracks);
        for (track, playhead) in tracks().zip(playheads) {
            if track.restart.is_some_and(|trigger| parameters[trigger] != 0.0) {
                *playhead = track.playhead(parameters, false);
            }
        }
        tracks().filter_map(|track| track.restart).for_each(|trigger| parameters[trigger] = 0.0);
    }

    pub(super) fn end_fade_if_done(&self, player: &mut Player) {
        if player.is_fading() && player.fade.progress >= 1.0 {
            let kept = self.states[player.current()].tracks.len();
            player.playheads.drain(..player.playheads.len() - kept);
            player.playing.drain(..player.playing.len() - 1);
        }
    }

    fn drop_lightest(&self, player: &mut Player) {
        let share = |nth: &usize| player.playing[*nth].share;
        let lightest = (0..MAX_PLAYING).min_by(|a, b| share(a).total_cmp(&share(b))).unwrap_or(0);
        let first = self.track_count(&player.playing[..lightest]);
        player.playheads.drain(first..self.track_count(&player.playing[..=lightest]));
        player.playing.remove(lightest);
        let total: f32 = player.playing.iter().map(|playing| playing.share).sum();
        player.playing.iter_mut().for_each(|playing| playing.share /= total);
    }

    fn track_count(&self, playing: &[Playing]) -> usize {
        playing.iter().map(|playing| self.states[playing.state].tracks.len()).sum()
    }

    /// Checks all that the other methods rely on, since a player may have come from a file.
    pub(super) fn expect_player(&self, player: &Player) -> Result<()> {
        let Player { machine, parameters, playing, playheads, fade, seconds, cycles } = player;
        let shares = |fading: &[Playing]| {
            let total: f32 = fading.iter().map(|playing| playing.share).sum();
            fading.iter().all(|playing| playing.share >= 0.0) && (total - 1.0).abs() < 0.01
        };
        let sound = *machine == self.fingerprint
            && parameters.len() == self.parameters.len()
            && parameters.iter().fold(true, |all, value| all & value.is_finite())
            && (1..=MAX_PLAYING).contains(&playing.len())
            && playing.iter().all(|playing| playing.state < self.states.len())
            && playheads.len() == self.track_count(playing)
            && playheads.iter().all(Playhead::is_sound)
            && (seconds + cycles + f64::from(fade.duration)).is_finite()
            && if player.is_fading() {
                (0.0..1.0).contains(&fade.progress)
                    && fade.duration > 0.0
                    && shares(&playing[..playing.len() - 1])
            } else {
                fade.progress == 1.0
            };
        if sound { Ok(()) } else { Err(Error::OtherMachine) }
    }
}
