//! The window: the panels edit the document, and the preview follows it.

use jogak_render_vk::Gpu;
use jogak_shell::anyhow::{Context, Result};
use jogak_shell::{Demo, Input, Stage, egui};

use crate::Options;
use crate::document::Document;
use crate::panels::Editor;
use crate::preview::Preview;

pub(crate) struct Tool {
    editor: Editor,
    preview: Preview,
}

impl Tool {
    pub(crate) fn open(options: &Options, gpu: &Gpu, stage: &mut Stage) -> Result<Self> {
        let mut editor = Editor::new(Document::open(&options.file)?);
        if let Some(name) = &options.effect {
            let found = editor.document.file.effects.iter().position(|effect| effect.name == *name);
            editor.effect = found
                .with_context(|| format!("{} has no effect {name:?}", options.file.display()))?;
        }
        editor.transport.seek(options.time);
        let preview = Preview::new(gpu, &options.file, stage)?;
        Ok(Self { editor, preview })
    }
}

impl Demo for Tool {
    fn update(&mut self, stage: &mut Stage, input: &Input) -> Result<()> {
        self.preview.update(&mut self.editor, stage, input)
    }

    fn ui(&mut self, _: &mut Stage, ui: &mut egui::Ui) {
        jogak_shell::add_korean_font(ui.ctx());
        self.editor.show(ui);
    }

    fn finish(&mut self) -> Result<()> {
        self.editor.document.settle()
    }

    fn state(&self, _: &Stage) -> serde_json::Value {
        serde_json::json!({"problem": self.editor.problem, "saved": self.editor.document.is_saved()})
    }
}
