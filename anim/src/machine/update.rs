//! Moves a player through time.
//!
//! A step is cut where an exit time falls and where a cross-fade ends, and the rest of it goes to
//! what follows. So states, events and travel do not depend on the frame rate.

use super::condition::Clock;
use super::desc::RootMotionFade;
use super::{Machine, Player, Transition};
use crate::clip::{Clip, Event, RootMotion};
use crate::error::{self, Result};
use crate::playhead::{Playhead, Wrap};

/// The most transitions in one step. The last state entered plays whatever time is left.
const MAX_TRANSITIONS_PER_STEP: usize = 64;
/// Cycles by which an exit is overshot, so that rounding cannot lose an event at the same moment.
const OVERSHOOT: f64 = 1e-9;
/// Cycles for which the exit of a looping state stays open once passed; more than [`OVERSHOOT`].
const GRACE: f64 = 1e-6;

/// An event that a step has passed.
#[derive(Clone, Copy, Debug)]
pub struct Fired<'a> {
    /// Its name, and its time in the clip.
    pub event: &'a Event,
    /// The clip that holds it.
    pub clip: &'a Clip,
    /// The state that plays the clip, as its base or in a layer.
    pub state: &'a str,
    /// The weight of that state times that of the layer. A state that is fading out still fires
    /// its events, and this tells how much of it shows.
    pub weight: f32,
}

impl Machine {
    /// Takes the transitions that are due, plays `seconds`, and gives the root motion of the step.
    ///
    /// `on_event` is called once for each pass over an event. Parameters count from the start of
    /// the step. A state that is entered plays for some time before another transition leaves it.
    pub fn update<'a>(
        &'a self,
        player: &mut Player,
        seconds: f32,
        mut on_event: impl FnMut(Fired<'a>),
    ) -> Result<RootMotion> {
        self.expect_player(player)?;
        error::non_negative("a time step", seconds)?;
        let mut left = f64::from(seconds);
        for (speed, rate) in &self.fastest {
            Playhead::expect_step(left * rate * f64::from(speed.read(&player.parameters)))?;
        }
        self.restart_layers(player);
        let mut motion = RootMotion::NONE;
        for taken in 0..MAX_TRANSITIONS_PER_STEP {
            let next = self.next_transition(player, taken == 0).filter(|&(_, wait)| wait <= left);
            let Some((transition, wait)) = next else { break };
            motion = motion.then(self.advance(player, wait, &mut on_event));
            left -= wait;
            transition.triggers.iter().for_each(|&trigger| player.parameters[trigger] = 0.0);
            self.enter(player, transition.to, transition.fade);
        }
        Ok(motion.then(self.advance(player, left, &mut on_event)))
    }

    /// The transition that is due first, and in how many seconds.
    fn next_transition(&self, player: &Player, at_once: bool) -> Option<(&Transition, f64)> {
        let state = &self.states[player.current()];
        let (base, parameters) = (&state.tracks[0], &player.parameters[..]);
        let duration = || base.tree.mix_checked(parameters).duration();
        let speed = base.speed.read(parameters);
        let clock = || -> Clock {
            let playhead = &player.playheads[player.playheads.len() - state.tracks.len()];
            let (fraction, duration) = (playhead.fraction(), duration());
            let ahead = if speed < 0.0 { fraction } else { 1.0 - fraction };
            let ahead = if duration > 0.0 { ahead } else { 0.0 };
            [player.seconds as f32, fraction * duration, fraction, ahead * duration, ahead]
        };
        let wait = |transition: &Transition| {
            let blocked = player.fade.blocks(&transition.fade);
            let Some(exit) = transition.exit_time.map(f64::from) else { return blocked };
            let rate = f64::from(speed.abs()) / f64::from(duration());
            if !rate.is_finite() {
                return blocked;
            }
            let mut short = exit - (player.cycles + blocked * rate);
            if base.wrap != Wrap::Clamp {
                short += (-short - GRACE).ceil().max(0.0);
            }
            if short > 0.0 { blocked + (short + OVERSHOOT) / rate } else { blocked }
        };

        let elsewhere = |index: &&usize| self.transitions[**index].to != player.current();
        (state.transitions.iter().chain(self.any_state.iter().filter(elsewhere)))
            .filter(|&&index| self.transitions[index].condition.holds(parameters, &clock))
            .map(|&index| (index, wait(&self.transitions[index])))
            .filter(|&(_, wait)| at_once || wait > 0.0)
            .min_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)))
            .map(|(index, wait)| (&self.transitions[index], wait))
    }

    fn advance<'a>(
        &'a self,
        player: &mut Player,
        seconds: f64,
        on_event: &mut dyn FnMut(Fired<'a>),
    ) -> RootMotion {
        let fading = seconds.min(player.fade.seconds_left());
        let during = self.play_states(player, fading, on_event);
        during.then(self.play_states(player, seconds - fading, on_event))
    }

    /// Plays a stretch in which no state starts or stops.
    fn play_states<'a>(
        &'a self,
        player: &mut Player,
        seconds: f64,
        on_event: &mut dyn FnMut(Fired<'a>),
    ) -> RootMotion {
        let mut motion = RootMotion::NONE;
        if seconds <= 0.0 {
            return motion;
        }
        let arrived = player.fade.advance(seconds);
        let travelling =
            if player.fade.root_motion == RootMotionFade::Blend { arrived } else { 1.0 };
        let mut next_playhead = 0;
        for nth in 0..player.playing.len() {
            let state = &self.states[player.playing[nth].state];
            let (shown, travel) = (player.weight(nth, arrived), player.weight(nth, travelling));
            for (layer, track) in state.tracks.iter().enumerate() {
                let mix = track.tree.mix_checked(&player.parameters);
                let duration = mix.duration();
                let played = seconds * f64::from(track.speed.read(&player.parameters));
                let playhead = &mut player.playheads[next_playhead];
                next_playhead += 1;
                let span = playhead.step(played, duration);

                let layer_weight = track.weight.read(&player.parameters).min(1.0);
                mix.fire_events(playhead, span, |clip, event| {
                    if layer_weight > 0.0 {
                        let weight = shown * layer_weight;
                        on_event(Fired { event, clip, state: &state.name, weight });
                    }
                });
                if layer == 0 && travel > 0.0 {
                    motion = motion.plus(mix.root_motion(span), travel);
                }
                if layer == 0 && nth + 1 == player.playing.len() {
                    let cycles = player.cycles + played.abs() / f64::from(duration);
                    player.cycles = if duration > 0.0 { cycles } else { player.cycles.max(1.0) };
                }
            }
        }
        player.seconds += seconds;
        self.end_fade_if_done(player);
        motion
    }
}
