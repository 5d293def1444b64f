//! Edits a file of particle effects, with a live preview.
#![forbid(unsafe_code)]

mod curves;
mod document;
mod modules;
mod panels;
mod preview;
#[cfg(test)]
mod tests;
mod timeline;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use document::Document;
use jogak_shell::anyhow::{Context, Result};
use jogak_shell::{Demo, Input, Stage, egui};
use panels::Editor;
use preview::Preview;

/// Edits a file of particle effects.
#[derive(Parser)]
#[command(version)]
struct Options {
    /// The file. If there is none yet, it starts with the presets
    #[arg(default_value = "effects.json5")]
    file: PathBuf,
    /// The effect to show first
    #[arg(long, value_name = "NAME")]
    effect: Option<String>,
    /// The time to start the preview at
    #[arg(long, value_name = "SECONDS", default_value_t = 2.0)]
    time: f32,
    #[command(flatten)]
    shell: jogak_shell::Args,
}

struct Tool {
    editor: Editor,
    preview: Preview,
    fonts: std::sync::Once,
}

fn main() -> ExitCode {
    let options = Options::parse();
    jogak_shell::run("particle-editor", &options.shell, |gpu, stage| {
        let mut editor = Editor::new(Document::open(&options.file)?);
        if let Some(name) = &options.effect {
            let found = editor.document.file.effects.iter().position(|effect| effect.name == *name);
            editor.effect = found
                .with_context(|| format!("{} has no effect {name:?}", options.file.display()))?;
        }
        editor.transport.seek(options.time);
        Ok(Tool {
            preview: Preview::new(gpu, &options.file, stage)?,
            editor,
            fonts: std::sync::Once::new(),
        })
    })
}

impl Demo for Tool {
    fn update(&mut self, stage: &mut Stage, input: &Input) -> Result<()> {
        self.preview.update(&mut self.editor, stage, input)
    }

    fn ui(&mut self, _: &mut Stage, ui: &mut egui::Ui) {
        self.fonts.call_once(|| _ = jogak_shell::add_korean_font(ui.ctx()));
        self.editor.show(ui);
    }

    fn finish(&mut self) -> Result<()> {
        self.editor.document.settle()
    }

    fn state(&self, _: &Stage) -> serde_json::Value {
        serde_json::json!({"problem": self.editor.problem, "saved": self.editor.document.is_saved()})
    }
}
