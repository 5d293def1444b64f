//! The feedback for each cue: a sound, sparks and a shake.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Vec2, Vec4};
use jogak_render_vk::Canvas;
use jogak_shell::{Audio, Playback};

use crate::assets::Data;
use crate::world::{Cue, STEP, World};

struct Spark {
    at: Vec2,
    velocity: Vec2,
    life: f32,
    color: Vec4,
}

pub(crate) struct Sparks {
    sparks: Vec<Spark>,
    random: Rng,
    /// How far the camera is thrown.
    pub(crate) shake: f32,
    /// From 1 down to 0: after a change of place, a wound, and a press that was refused.
    pub(crate) fade: f32,
    pub(crate) pain: f32,
    pub(crate) refusal: f32,
}

impl Sparks {
    pub(crate) fn new() -> Self {
        let (shake, fade, pain, refusal) = (0.0, 0.0, 0.0, 0.0);
        Self { sparks: Vec::new(), random: Rng::with_seed(1), shake, fade, pain, refusal }
    }

    /// Takes the world's cues.
    pub(crate) fn step(&mut self, world: &mut World, data: &Data, audio: &mut Audio) {
        let tint = world.fight().map_or(Vec4::ONE, |color| data.fights[color].0.color.0);
        let (gold, dust) = (Vec4::new(1.0, 0.9, 0.55, 1.0), Vec4::new(0.8, 0.8, 0.8, 0.5));
        let mut last = None;
        for (cue, at) in world.cues.drain(..) {
            // A volley is heard once.
            if last.replace(cue) != Some(cue)
                && let Some(sound) = data.sounds.get(&format!("{cue:?}"))
            {
                let pitch = 0.96 + 0.08 * self.random.f32();
                audio.play(sound, Playback { pan: at.x / 900.0, pitch, volume: 1.0 });
            }
            match cue {
                Cue::Hit => self.burst(at, 14, 420.0, gold, 4.0),
                Cue::Dodge => self.burst(at, 6, 110.0, dust, 0.0),
                Cue::Heal => self.burst(at, 20, 170.0, gold, 0.0),
                Cue::Slam => self.burst(at, 10, 300.0, tint, 4.0),
                Cue::Blink => self.burst(at, 24, 260.0, tint, 0.0),
                Cue::Roar => self.burst(at, 60, 700.0, tint, 12.0),
                Cue::Victory => self.burst(at, 220, 1300.0, tint, 16.0),
                Cue::Hurt | Cue::Death => {
                    self.burst(at, 22, 380.0, Vec4::new(1.0, 0.5, 0.45, 1.0), 10.0);
                    self.pain = 1.0;
                }
                Cue::Gate => self.fade = 1.0,
                Cue::Refused => self.refusal = 1.0,
                Cue::Swing | Cue::Drink | Cue::Warn | Cue::Shot => {}
            }
        }
        self.shake *= 0.86;
        for level in [&mut self.fade, &mut self.pain, &mut self.refusal] {
            *level = (*level - 2.5 * STEP).max(0.0);
        }
        self.sparks.retain_mut(|spark| {
            spark.at += spark.velocity * STEP;
            (spark.velocity, spark.life) = (spark.velocity * 0.93, spark.life - STEP);
            spark.life > 0.0
        });
    }

    fn burst(&mut self, at: Vec2, count: usize, speed: f32, color: Vec4, shake: f32) {
        self.shake = self.shake.max(shake);
        self.sparks.extend((0..count).map(|_| Spark {
            at: at - Vec2::Y * 16.0,
            velocity: Vec2::from_angle(self.random.f32() * TAU) * speed * (0.2 + self.random.f32()),
            life: 0.2 + self.random.f32() * speed / 900.0,
            color,
        }));
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas) {
        for spark in &self.sparks {
            let tail = spark.at - spark.velocity * 0.035;
            canvas.line(&[spark.at, tail], (spark.life * 12.0).min(3.5), spark.color);
        }
    }
}
