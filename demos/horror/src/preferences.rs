//! The player's settings.

use std::path::{Path, PathBuf};

use glam::Vec2;
use jogak_engine::jogak_serialize::{self, Loader};
use jogak_engine::prelude::*;
use jogak_shell::switches::QUALITY;
use jogak_shell::{Input, Stage};

use crate::hud::Hud;

#[derive(Reflect)]
pub(crate) struct Preferences {
    #[reflect(range = 0..=10)]
    volume: i32,
    #[reflect(range = 0..=10)]
    brightness: i32,
    #[reflect(range = 0..=10)]
    look_speed: i32,
    inverts_look: bool,
    #[reflect(range = 0..=4)]
    quality: i32,
    #[reflect(skip)]
    file: Option<PathBuf>,
    #[reflect(skip)]
    is_applied: bool,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            volume: 8,
            brightness: 5,
            look_speed: 5,
            inverts_look: false,
            quality: 0,
            file: None,
            is_applied: false,
        }
    }
}

impl Preferences {
    /// A file that cannot be read is no reason not to play.
    pub(crate) fn load(folder: Option<&Path>, hud: &mut Hud) -> Self {
        let file = folder.map(|folder| folder.join("settings.json5"));
        let loader = Loader { check_ranges: true, ..Loader::default() };
        let loaded =
            file.as_ref().filter(|file| file.exists()).map(|file| loader.load_json5::<Self>(file));
        let loaded = loaded.and_then(|loaded| loaded.map_err(|error| hud.tell(error)).ok());
        Self { file, ..loaded.map(|loaded| loaded.value).unwrap_or_default() }
    }

    pub(crate) fn save(&self) -> Result<(), jogak_serialize::Error> {
        self.file.as_ref().map_or(Ok(()), |file| jogak_serialize::save_json5(file, self))
    }

    pub(crate) fn lines(&self) -> Vec<String> {
        vec![
            format!("Volume  {}", self.volume),
            format!("Brightness  {}", self.brightness),
            format!("Look speed  {}", self.look_speed),
            format!("Invert look  {}", if self.inverts_look { "on" } else { "off" }),
            format!("Quality  {}", QUALITY[self.quality as usize].0),
        ]
    }

    /// Changes what one of the [lines](Self::lines) shows. Past either end it goes round.
    pub(crate) fn adjust(&mut self, line: usize, by: i32) {
        let (value, count) = match line {
            0 => (&mut self.volume, 11),
            1 => (&mut self.brightness, 11),
            2 => (&mut self.look_speed, 11),
            3 => return self.inverts_look ^= true,
            _ => (&mut self.quality, QUALITY.len() as i32),
        };
        (*value, self.is_applied) = ((*value + by).rem_euclid(count), false);
    }

    /// Only after a change, so that the F1 window can set the quality too.
    pub(crate) fn apply(&mut self, stage: &mut Stage) {
        if !std::mem::replace(&mut self.is_applied, true) {
            stage.audio.set_volume((self.volume as f32 / 10.0).powi(2));
            stage.quality = QUALITY[self.quality as usize].1;
        }
    }

    pub(crate) fn exposure(&self) -> f32 {
        1.25_f32.powi(self.brightness - 5)
    }

    /// How far the mouse and the right stick turn the view in this frame. A stick is slower while aiming.
    pub(crate) fn look(&self, input: &Input, aim: f32) -> Vec2 {
        let stick =
            input.sticks[1] * input.sticks[1].length() * Vec2::new(2.8, -1.8) * (1.0 - 0.55 * aim);
        let turn = (input.look * Input::RADIANS_A_COUNT + stick * input.seconds)
            * 1.25_f32.powi(self.look_speed - 5);
        if self.inverts_look { turn * Vec2::new(1.0, -1.0) } else { turn }
    }
}
