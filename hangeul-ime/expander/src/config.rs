//! The settings in `config.json5`.

use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer};

use crate::json::{Document, normalize};
use crate::{Hotkey, Layout, Problem};

/// The settings. Each field is a key of the file, and each is optional there.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, expecting = "an object")]
pub struct Config {
    /// The main match file.
    pub match_file_path: PathBuf,
    /// How many wrong letters can be typed and erased inside a trigger without losing it.
    pub max_backspace_count: i64,
    /// Marks the caret's place in a replacement.
    pub cursor_placeholder: String,
    /// Notify when the config is reloaded.
    pub notify_config_load: bool,
    /// Notify when matches are ready.
    pub notify_match_load: bool,
    /// Notify when turned on or off.
    pub notify_on_off: bool,
    /// Turns expansion on or off.
    #[serde(deserialize_with = "Hotkey::over::<'s', _>")]
    pub hotkey_toggle_on_off: Hotkey,
    /// Copies and shows the focused program's name.
    #[serde(deserialize_with = "Hotkey::over::<'d', _>")]
    pub hotkey_get_program_name: Hotkey,
    /// Other matches for some programs.
    pub program_overrides: Vec<ProgramOverride>,
    /// Backspace straight after an expansion brings the trigger back.
    pub undo_with_backspace: bool,
    /// How long a `replace_command` may run.
    pub command_timeout_ms: u32,
    /// The input method's layout: `dubeolsik`, `390` or `final`.
    #[serde(deserialize_with = "layout")]
    pub layout: Layout,
}

/// An entry of [`Config::program_overrides`].
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, expecting = "an object")]
pub struct ProgramOverride {
    /// Program names, compared whole and with case.
    pub programs: Vec<String>,
    /// Expand nothing in these programs.
    pub disable: bool,
    /// Their main match file, if not the config's.
    pub match_file_path: Option<PathBuf>,
    /// More match files, loaded after the main one.
    pub includes: Vec<PathBuf>,
    /// Files to skip wherever they are imported.
    pub excludes: Vec<PathBuf>,
}

/// The files that make up a set of matches.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sources {
    /// Loaded in order, each after its imports.
    pub files: Vec<PathBuf>,
    /// Skipped where an `imports` list names them.
    pub excludes: Vec<PathBuf>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            match_file_path: "match/matches.json5".into(),
            max_backspace_count: 5,
            cursor_placeholder: "|_|".into(),
            notify_config_load: true,
            notify_match_load: true,
            notify_on_off: false,
            hotkey_toggle_on_off: Hotkey::standard('s'),
            hotkey_get_program_name: Hotkey::standard('d'),
            program_overrides: Vec::new(),
            undo_with_backspace: false,
            command_timeout_ms: 3000,
            layout: Layout::Dubeolsik,
        }
    }
}

fn layout<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Layout, D::Error> {
    match String::deserialize(deserializer)?.as_str() {
        "dubeolsik" => Ok(Layout::Dubeolsik),
        "390" => Ok(Layout::Sebeolsik390),
        "final" => Ok(Layout::SebeolsikFinal),
        other => Err(serde::de::Error::unknown_variant(other, &["dubeolsik", "390", "final"])),
    }
}

/// A path from a file, which may have been written on Windows, placed in `folder` if relative.
pub(crate) fn resolve(folder: &Path, written: &Path) -> PathBuf {
    folder.join(written.to_string_lossy().replace('\\', "/"))
}

impl Config {
    /// Reads the bytes of a file. `path` is for messages.
    pub fn parse(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<Self, Problem> {
        let mut config: Self = Document::new(path.as_ref(), bytes.as_ref())?.parse(PhantomData)?;
        let names = config.program_overrides.iter_mut().flat_map(|entry| &mut entry.programs);
        for text in names.chain([&mut config.cursor_placeholder]) {
            *text = normalize(std::mem::take(text));
        }
        Ok(config)
    }

    /// The files for a program, or `None` if it is disabled. Relative paths start at `folder`.
    pub fn sources(&self, folder: &Path, program: Option<&str>) -> Option<Sources> {
        let applies = |entry: &&ProgramOverride| {
            entry.programs.iter().any(|name| Some(name.as_str()) == program)
        };
        let plain = ProgramOverride::default();
        let entry = self.program_overrides.iter().rfind(applies).unwrap_or(&plain);
        let main = entry.match_file_path.as_ref().filter(|path| !path.as_os_str().is_empty());
        let files = [main.unwrap_or(&self.match_file_path)].into_iter().chain(&entry.includes);
        (!entry.disable).then(|| Sources {
            files: files.map(|path| resolve(folder, path)).collect(),
            excludes: entry.excludes.iter().map(|path| resolve(folder, path)).collect(),
        })
    }
}
