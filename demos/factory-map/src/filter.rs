//! What is shown.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use jogak_shell::anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{Building, Category, Class};

const VERSION: u32 = 1;

/// The default shows everything.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    /// Categories that are switched off.
    pub hidden_categories: BTreeSet<Category>,
    /// The names of classes that are switched off.
    pub hidden_classes: BTreeSet<String>,
    /// The least and greatest height in metres. It belongs to one factory, so it is not remembered.
    pub heights: Option<[f32; 2]>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Remembered {
    version: u32,
    hidden_categories: BTreeSet<Category>,
    hidden_classes: BTreeSet<String>,
}

impl Filter {
    /// Whether a class is switched on.
    pub fn shows(&self, class: &Class) -> bool {
        !self.hidden_categories.contains(&class.category)
            && !self.hidden_classes.contains(&class.name)
    }

    /// Whether a building is within the heights.
    pub fn spans(&self, building: &Building) -> bool {
        self.heights.is_none_or(|[low, high]| (low..=high).contains(&building.height()))
    }

    /// Reads the toggles that [`remember`](Self::remember) wrote, if it ever did.
    pub fn recall(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Ok(Self::default());
        }
        let Remembered { version, hidden_categories, hidden_classes } =
            jogak_text::from_file(path)?;
        ensure!(version == VERSION, "{}: version {version} is not known", path.display());
        Ok(Self { hidden_categories, hidden_classes, heights: None })
    }

    /// Replaces the file in one step.
    pub fn remember(&self, path: &Path) -> Result<()> {
        let Self { hidden_categories, hidden_classes, .. } = self.clone();
        let remembered = Remembered { version: VERSION, hidden_categories, hidden_classes };
        let write = || -> Result<()> {
            let folder = std::path::absolute(path)?.with_file_name("");
            std::fs::create_dir_all(&folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(jogak_text::to_string(&remembered)?.as_bytes())?;
            Ok(file.persist(path).map(drop)?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}
