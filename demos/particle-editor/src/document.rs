//! The file being edited, and its history.

use std::path::{Path, PathBuf};

use jogak_engine::jogak_serialize::write_file;
use jogak_render_vk::particles::EffectFile;
use jogak_shell::anyhow::Result;

const MAX_UNDO: usize = 1000;

pub(crate) fn presets() -> EffectFile {
    jogak_text::from_str(include_str!("presets.json5")).expect("a test reads the presets")
}

/// The panels change `file` freely. A file is small, so a step of undo is a copy of it.
pub(crate) struct Document {
    pub(crate) file: EffectFile,
    pub(crate) path: PathBuf,
    /// Why unsaved edits could not be brought back.
    pub(crate) warning: Option<String>,
    /// `file` as of the last step, and as it is on the disk.
    settled: EffectFile,
    saved: Option<EffectFile>,
    undo: Vec<EffectFile>,
    redo: Vec<EffectFile>,
}

impl Document {
    /// Edits that were never saved come back as one step, which can be undone.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let read = |path: &Path| {
            path.exists().then(|| jogak_text::from_file::<EffectFile>(path)).transpose()
        };
        let saved = read(path)?;
        let file = saved.clone().unwrap_or_else(presets);
        let mut document = Self {
            settled: file.clone(),
            file,
            path: path.into(),
            saved,
            warning: None,
            undo: Vec::new(),
            redo: Vec::new(),
        };
        match read(&document.draft_path()) {
            Ok(draft) => document.file = draft.unwrap_or_else(|| document.settled.clone()),
            Err(error) => {
                let aside = document.draft_path().with_added_extension("damaged");
                std::fs::rename(document.draft_path(), &aside)?;
                document.warning = Some(format!("{error}. It is now {}", aside.display()));
            }
        }
        document.settle()?;
        Ok(document)
    }

    fn draft_path(&self) -> PathBuf {
        self.path.with_added_extension("unsaved")
    }

    pub(crate) fn is_saved(&self) -> bool {
        self.saved.as_ref() == Some(&self.file)
    }

    /// Makes one step of all that has changed since the last.
    pub(crate) fn settle(&mut self) -> Result<()> {
        if self.file == self.settled {
            return Ok(());
        }
        // Not sooner, as a duration passes through 1 while 10 is typed.
        for emitter in self.file.effects.iter_mut().flat_map(|effect| &mut effect.emitters) {
            let last = emitter.duration.next_down();
            emitter.bursts.iter_mut().for_each(|burst| burst.time = burst.time.min(last));
        }
        self.undo.drain(..self.undo.len().saturating_sub(MAX_UNDO - 1));
        self.undo.push(std::mem::replace(&mut self.settled, self.file.clone()));
        self.redo.clear();
        self.keep_draft()
    }

    pub(crate) fn can_step(&self) -> [bool; 2] {
        [!self.undo.is_empty(), !self.redo.is_empty()]
    }

    /// Undoes a step, or redoes one.
    pub(crate) fn step(&mut self, back: bool) -> Result<()> {
        self.settle()?;
        let (from, to) =
            if back { (&mut self.undo, &mut self.redo) } else { (&mut self.redo, &mut self.undo) };
        let Some(other) = from.pop() else { return Ok(()) };
        self.file = other.clone();
        to.push(std::mem::replace(&mut self.settled, other));
        self.keep_draft()
    }

    pub(crate) fn save(&mut self) -> Result<()> {
        self.settle()?;
        write_file(&self.path, jogak_text::to_string(&self.file)?.as_bytes())?;
        self.saved = Some(self.file.clone());
        self.keep_draft()
    }

    /// So that neither a crash nor closing the window loses a step.
    fn keep_draft(&self) -> Result<()> {
        let draft = self.draft_path();
        let files = [jogak_engine::jogak_serialize::backup_path(&draft), draft.clone()];
        match self.is_saved() {
            true => {
                Ok(files.iter().filter(|file| file.exists()).try_for_each(std::fs::remove_file)?)
            }
            false => Ok(write_file(draft, jogak_text::to_string(&self.file)?.as_bytes())?),
        }
    }
}
