//! Sounds made from a few numbers, so that no demo needs a recording.

use std::f32::consts::TAU;

use serde::Deserialize;

pub(crate) const SAMPLE_RATE: u32 = 32_000;
/// Longer sounds are cut.
const MAX_SECONDS: f32 = 60.0;

/// The shape of a [`Tone`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Wave {
    /// Pure.
    #[default]
    Sine,
    /// Hollow.
    Square,
    /// Bright.
    Saw,
    /// Hiss, with all above the tone's pitch filtered out.
    Noise,
}

/// One layer of a sound. In a file, every field is optional.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Tone {
    /// Its shape.
    wave: Wave,
    /// The pitch that it starts at, and the one that it slides to.
    hertz: [f32; 2],
    /// The silence before it, in seconds.
    delay: f32,
    /// Its length.
    seconds: f32,
    /// For how long it swells.
    attack: f32,
    /// It fades as the time left to this power: 0 holds, 1 is even, 4 is a knock.
    decay: f32,
    /// How many times a second it throbs.
    tremolo: f32,
    /// Its height, where 1 is as loud as can be.
    volume: f32,
}

impl Default for Tone {
    fn default() -> Self {
        Self {
            wave: Wave::Sine,
            hertz: [440.0; 2],
            delay: 0.0,
            seconds: 0.2,
            attack: 0.003,
            decay: 2.0,
            tremolo: 0.0,
            volume: 0.4,
        }
    }
}

/// The sum of the tones, softly limited to ±1.
pub(crate) fn mix(tones: &[Tone]) -> Vec<f32> {
    let index = |seconds: f32| (seconds.min(MAX_SECONDS) * SAMPLE_RATE as f32) as usize;
    let length = tones.iter().map(|tone| index(tone.delay + tone.seconds)).max();
    let mut samples = vec![0.0; length.unwrap_or(0)];
    let mut random = fastrand::Rng::with_seed(1);
    for tone in tones {
        let (mut phase, mut filtered) = (0.0_f32, [0.0; 2]);
        let span =
            samples.iter_mut().take(index(tone.delay + tone.seconds)).skip(index(tone.delay));
        for (count, sample) in span.enumerate() {
            let time = count as f32 / SAMPLE_RATE as f32;
            let share = (time / tone.seconds).min(1.0);
            let [from, to] = tone.hertz;
            let step = from * (to / from).powf(share) / SAMPLE_RATE as f32;
            phase = (phase + step).fract();
            let height = match tone.wave {
                Wave::Sine => (phase * TAU).sin(),
                Wave::Square => (0.5 - phase).signum(),
                Wave::Saw => phase * 2.0 - 1.0,
                Wave::Noise => {
                    let passed = (step * TAU).min(1.0);
                    filtered[0] += (random.f32() * 2.0 - 1.0 - filtered[0]) * passed;
                    filtered[1] += (filtered[0] - filtered[1]) * passed;
                    // The filter takes away power in proportion to the band that it removes.
                    filtered[1] / passed.sqrt()
                }
            };
            let envelope = (time / tone.attack).min(1.0) * (1.0 - share).powf(tone.decay);
            let throb = 0.65 + 0.35 * (time * tone.tremolo * TAU).cos();
            *sample += height * envelope * throb * tone.volume;
        }
    }
    samples.into_iter().map(|sum| if sum.is_finite() { sum.tanh() } else { 0.0 }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tone_has_its_delay_length_and_pitch() {
        let tone =
            Tone { hertz: [100.0; 2], delay: 0.5, seconds: 1.0, decay: 0.0, ..Tone::default() };
        let samples = mix(&[tone]);
        assert_eq!(samples.len(), 48_000);
        assert!(samples[..16_000].iter().all(|&sample| sample == 0.0));
        let falls = samples.windows(2).filter(|pair| pair[0] > 0.0 && pair[1] <= 0.0).count();
        assert_eq!(falls, 100);
    }

    #[test]
    fn senseless_numbers_stay_within_range() {
        let tone = Tone { hertz: [0.0, -5.0], attack: 0.0, volume: 1e30, ..Tone::default() };
        let samples = mix(&[tone, Tone { wave: Wave::Noise, delay: -1.0, seconds: 1.1, ..tone }]);
        assert!(!samples.is_empty() && samples.iter().all(|sample| sample.abs() <= 1.0));
    }
}
