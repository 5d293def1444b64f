//! Playing sounds.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use anyhow::Result;
use jogak_engine::Assets;
use kira::sound::static_sound::{StaticSoundData, StaticSoundHandle};
use kira::{AudioManager, AudioManagerSettings, Decibels, Frame, Tween};
use serde::Deserialize;

use crate::synth::{SAMPLE_RATE, Tone, mix};

/// A game's sounds by name.
pub type Sounds = BTreeMap<String, Sound>;

/// Reads the asset `sounds.json5`.
pub fn load_sounds(assets: &Assets) -> Result<Sounds> {
    const FILE: &str = "sounds.json5";
    Ok(jogak_text::from_slice(&assets.read(FILE)?).map_err(|error| error.in_file(FILE))?)
}

/// A mix of [tones](crate#sounds), which is computed when it is first heard.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct Sound {
    tones: Vec<Tone>,
    #[serde(skip)]
    data: OnceLock<StaticSoundData>,
}

impl Sound {
    fn with(&self, playback: Playback) -> StaticSoundData {
        let data = self.data.get_or_init(|| StaticSoundData {
            sample_rate: SAMPLE_RATE,
            frames: mix(&self.tones).into_iter().map(Frame::from_mono).collect(),
            settings: Default::default(),
            slice: None,
        });
        data.volume(decibels(playback.volume))
            .panning(playback.pan)
            .playback_rate(f64::from(playback.pitch))
    }
}

/// How a sound is played.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Playback {
    /// Multiplies its height.
    pub volume: f32,
    /// From −1 for the left to 1 for the right.
    pub pan: f32,
    /// Multiplies its speed.
    pub pitch: f32,
}

impl Default for Playback {
    fn default() -> Self {
        Self { volume: 1.0, pan: 0.0, pitch: 1.0 }
    }
}

impl Playback {
    /// As `camera` hears a sound at `position`: at full volume within 3 m, and then fading.
    pub fn at(position: glam::Vec3, camera: &jogak_render_vk::Camera) -> Self {
        let offset = camera.rotation.inverse() * (position - camera.position);
        let distance = offset.length();
        Self {
            volume: 3.0 / distance.max(3.0),
            pan: 0.8 * offset.x / distance.max(1.0),
            pitch: 1.0,
        }
    }
}

/// The loudspeakers. They are silent in a headless run, and where there is no device.
#[derive(Default)]
pub struct Audio {
    device: Option<AudioManager>,
    background: Option<StaticSoundHandle>,
    played: u64,
}

impl Audio {
    pub(crate) fn open() -> Self {
        Self { device: AudioManager::new(AudioManagerSettings::default()).ok(), ..Self::default() }
    }

    /// Plays a sound once, unless 128 are playing.
    pub fn play(&mut self, sound: &Sound, playback: Playback) {
        self.played += 1;
        if let Some(device) = &mut self.device {
            let _ = device.play(sound.with(playback));
        }
    }

    /// Replaces the sound that repeats behind the others.
    pub fn set_background(&mut self, sound: Option<&Sound>) {
        self.background.take().into_iter().for_each(|mut playing| playing.stop(Tween::default()));
        self.background = self.device.as_mut().zip(sound).and_then(|(device, sound)| {
            device.play(sound.with(Playback::default()).loop_region(..)).ok()
        });
    }

    /// Sets the volume of everything, from 0 to 1.
    pub fn set_volume(&mut self, volume: f32) {
        if let Some(device) = &mut self.device {
            device.main_track().set_volume(decibels(volume), Tween::default());
        }
    }

    /// How many sounds [`Audio::play`] has been given, heard or not.
    pub fn played(&self) -> u64 {
        self.played
    }
}

fn decibels(volume: f32) -> Decibels {
    Decibels((20.0 * volume.log10()).max(Decibels::SILENCE.0))
}
