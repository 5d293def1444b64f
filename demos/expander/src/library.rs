//! The data folder: its config, the matches for each program, and reloading them.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use jogak_expander::{Config, Loader, MAX_FILE_BYTES, MatchSet, Place, Problem, ProblemKind};

const CONFIG: &str = "config.json5";
const POLL: Duration = Duration::from_millis(250);

/// Reads a file, or enough of it to show that it is too long.
pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// What was loaded from a data folder.
pub(crate) struct Library {
    pub(crate) config: Config,
    pub(crate) config_file: PathBuf,
    pub(crate) match_file: PathBuf,
    pub(crate) problems: Vec<Problem>,
    usual: Option<Arc<MatchSet>>,
    by_program: HashMap<String, Option<Arc<MatchSet>>>,
}

impl Library {
    /// `None` if expansion is disabled in the program.
    pub(crate) fn matches(&self, program: Option<&str>) -> Option<&Arc<MatchSet>> {
        program.and_then(|name| self.by_program.get(name)).unwrap_or(&self.usual).as_ref()
    }

    pub(crate) fn trigger_count(&self) -> usize {
        self.usual.as_ref().map_or(0, |set| set.trigger_count())
    }
}

/// Tells one saved state of a file from another. Files are looked at by path, so it makes no
/// difference whether an editor overwrites, renames, or swaps a link.
type Stamp = Option<(u64, [Option<SystemTime>; 2])>;

fn stamp(path: &Path) -> Stamp {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.len(), [metadata.modified().ok(), metadata.created().ok()]))
}

/// Loads a data folder, and keeps whatever was last good.
pub(crate) struct Librarian {
    folder: PathBuf,
    config: Config,
    loader: Loader,
    /// Every file that the last load asked for, as it was just before.
    stamps: HashMap<PathBuf, Stamp>,
}

impl Librarian {
    pub(crate) fn new(folder: &Path) -> Self {
        let (config, loader, stamps) = Default::default();
        Self { folder: folder.into(), config, loader, stamps }
    }

    /// Writes the default config and a sample match file where they are missing.
    pub(crate) fn furnish(&mut self) -> Result<()> {
        create(&self.folder.join(CONFIG), include_str!("../assets/config.json5"))?;
        match self.load_config() {
            Ok(()) => create(&self.match_file(), include_str!("../assets/matches.json5")),
            // `load` reports it.
            Err(_) => Ok(()),
        }
    }

    fn match_file(&self) -> PathBuf {
        self.config.sources(&self.folder, None).unwrap_or_default().files.pop().unwrap_or_default()
    }

    fn load_config(&mut self) -> Result<(), Problem> {
        let path = self.folder.join(CONFIG);
        self.stamps = HashMap::from([(path.clone(), stamp(&path))]);
        match read(&path) {
            Ok(bytes) => self.config = Config::parse(path, bytes)?,
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => {
                let place = Place { file: path.into(), line: 0 };
                return Err(Problem { place, kind: ProblemKind::Invalid(error.to_string()) });
            }
        }
        Ok(())
    }

    pub(crate) fn load(&mut self) -> Library {
        let mut problems = Vec::from_iter(self.load_config().err());
        let Self { folder, config, loader, stamps } = self;
        let mut sets = HashMap::new();
        let mut matches = |program| {
            let set = sets.entry(config.sources(folder, program)?).or_insert_with_key(|sources| {
                let loaded = loader.load(sources, config, |path| {
                    stamps.entry(path.into()).or_insert_with(|| stamp(path));
                    read(path)
                });
                problems.extend(loaded.problems);
                Arc::new(loaded.set)
            });
            Some(set.clone())
        };
        let usual = matches(None);
        let programs = config.program_overrides.iter().flat_map(|entry| &entry.programs);
        let by_program = programs.map(|name| (name.clone(), matches(Some(name)))).collect();
        let mut seen = HashSet::new();
        problems.retain(|problem| seen.insert(problem.clone()));
        problems.sort_by_key(|problem| !problem.is_error());
        let (config_file, match_file) = (self.folder.join(CONFIG), self.match_file());
        Library {
            config: self.config.clone(),
            config_file,
            match_file,
            problems,
            usual,
            by_program,
        }
    }

    /// Loads again after each save, and on each request. It ends when `requests` is closed.
    pub(crate) fn watch(mut self, requests: &Receiver<()>, mut loaded: impl FnMut(Library)) {
        let mut previous = self.stamps.clone();
        loop {
            let request = requests.recv_timeout(POLL);
            if request == Err(RecvTimeoutError::Disconnected) {
                return;
            }
            let now = self.stamps.keys().map(|path| (path.clone(), stamp(path))).collect();
            // A save takes several steps, so the files must first stand still.
            if request.is_ok() || now != self.stamps && now == previous {
                loaded(self.load());
            }
            previous = now;
        }
    }
}

fn create(path: &Path, text: &str) -> Result<()> {
    let write = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        File::create_new(path)?.write_all(text.as_bytes())
    };
    match write() {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        result => result.with_context(|| format!("cannot create {}", path.display())),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::thread;

    use jogak_expander::{Expander, Field};

    use super::*;

    fn typed(library: &Library, keys: &str) -> String {
        let mut field = Field::new(library.config.layout);
        field.type_keys(&mut Expander::new(library.matches(None).unwrap().clone()), keys);
        field.to_string()
    }

    #[test]
    fn a_new_folder_works_and_follows_saves() {
        let folder = tempfile::tempdir().unwrap();
        let mut librarian = Librarian::new(folder.path());
        librarian.furnish().unwrap();
        let first = librarian.load();
        assert_eq!((&first.config, &first.problems), (&Config::default(), &vec![]));
        assert_eq!(typed(&first, "⇄;gd"), "안녕하세요");

        let ((_keep_watching, requests), (sender, loads)) = (mpsc::channel(), mpsc::channel());
        thread::spawn(move || librarian.watch(&requests, |library| _ = sender.send(library)));
        let save_by_rename = |path: &Path, text: &str| {
            fs::write(folder.path().join("draft"), text).unwrap();
            fs::rename(folder.path().join("draft"), path).unwrap();
            loads.recv_timeout(Duration::from_secs(60)).unwrap()
        };
        let text = "{imports: ['later'], matches: [{trigger: 'a', replace: '1'}]}";
        assert_eq!(typed(&save_by_rename(&first.match_file, text), "ab"), "1b");
        let later = first.match_file.with_file_name("later");
        let library = save_by_rename(&later, "{matches: [{trigger: 'b', replace: '2'}]}");
        assert_eq!(typed(&library, "ab"), "12");

        let library = save_by_rename(&first.match_file, "{\n\nmatches: [");
        assert_eq!((typed(&library, "ab").as_str(), library.problems[0].place.line), ("12", 3));
        save_by_rename(&first.config_file, "{undo_with_backspace: true}");
        assert_eq!(typed(&save_by_rename(&first.config_file, "{layout: 7}"), "a⌫"), "a");
    }
}
