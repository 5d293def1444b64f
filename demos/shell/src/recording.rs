//! Recorded input. The README gives the file's format.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::UVec2;
use serde::Deserialize;

use crate::action::Translator;
use crate::game::FIXED_STEP;
use crate::panels::Painted;
use crate::{Action, Input};

const VERSION: u32 = 1;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Recording {
    version: u32,
    pub(crate) size: UVec2,
    pub(crate) scale: f32,
    pub(crate) frames: u64,
    events: Vec<(u64, Action)>,
}

impl Recording {
    pub(crate) fn new() -> Self {
        Self { version: VERSION, size: UVec2::ZERO, scale: 1.0, frames: 0, events: Vec::new() }
    }

    pub(crate) fn open(path: &Path) -> Result<Self> {
        let mut recording: Self = jogak_text::from_file(path)?;
        recording.check().with_context(|| path.display().to_string())?;
        recording.events.sort_by_key(|(frame, _)| *frame);
        Ok(recording)
    }

    fn check(&self) -> Result<()> {
        ensure!(
            self.version == VERSION,
            "the recording's version is {}, not {VERSION}",
            self.version
        );
        ensure!(crate::args::is_valid_size(self.size), "the size {} is out of range", self.size);
        ensure!(
            (0.1..=10.0).contains(&self.scale) && self.frames > 0,
            "the scale or the number of frames is out of range"
        );
        self.events.iter().try_for_each(|(frame, action)| {
            ensure!(
                action.is_valid(),
                "in frame {frame}, {action:?} names no key, button or place"
            );
            Ok(())
        })
    }

    /// One event to a line, so that the file can be read and edited.
    pub(crate) fn save(&self, path: &Path) -> Result<()> {
        let Self { version, size, scale, frames, .. } = self;
        let mut text = format!(
            "{{version: {version}, size: {size}, scale: {scale}, frames: {frames}, events: [\n"
        );
        for event in &self.events {
            writeln!(text, "  {},", serde_json::to_string(event)?)?;
        }
        std::fs::write(path, text + "]}\n")
            .with_context(|| format!("cannot write {}", path.display()))
    }

    /// Notes one more frame.
    pub(crate) fn push(&mut self, actions: &[Action]) {
        self.events.extend(actions.iter().map(|action| (self.frames, action.clone())));
        self.frames += 1;
    }

    pub(crate) fn actions(&self, frame: u64) -> impl Iterator<Item = &Action> {
        let rest = &self.events[self.events.partition_point(|(at, _)| *at < frame)..];
        rest.iter().take_while(move |(at, _)| *at == frame).map(|(_, action)| action)
    }
}

/// Each frame's input in a recording, for a program that replays one with no window and no GPU.
pub fn replay(path: &Path) -> Result<impl Iterator<Item = Input> + use<>> {
    let (tape, context) = (Recording::open(path)?, egui::Context::default());
    let mut translator = Translator::default();
    let mut input = Input::default();
    (input.seconds, input.size) = (FIXED_STEP, tape.size);
    Ok((0..tape.frames).map(move |frame| {
        let actions = Vec::from_iter(tape.actions(frame).cloned());
        let events = actions.iter().filter_map(|action| translator.event(action)).collect();
        Painted::default().run(&context, egui::RawInput { events, ..Default::default() }, |_| {});
        input.read(&context, &actions);
        input.clone()
    }))
}
