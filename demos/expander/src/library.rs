//! The data folder: its config, the matches for each program, and reloading them.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use jogak_expander::{Config, Loader, MAX_FILE_BYTES, MatchSet, Place, Problem, ProblemKind};
use jogak_watch::{Watch, Watcher};

const CONFIG: &str = "config.json5";
/// How long a request to reload may wait.
const PATIENCE: Duration = Duration::from_millis(250);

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

/// Loads a data folder, and keeps whatever was last good.
pub(crate) struct Librarian {
    folder: PathBuf,
    config: Config,
    loader: Loader,
}

impl Librarian {
    pub(crate) fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), config: Config::default(), loader: Loader::default() }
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

    /// Calls `will_read` with each file that it asks for.
    pub(crate) fn load(&mut self, mut will_read: impl FnMut(&Path)) -> Library {
        will_read(&self.folder.join(CONFIG));
        let mut problems = Vec::from_iter(self.load_config().err());
        let Self { folder, config, loader } = self;
        let mut sets = HashMap::new();
        let mut matches = |program| {
            let set = sets.entry(config.sources(folder, program)?).or_insert_with_key(|sources| {
                let loaded = loader.load(sources, config, |path| {
                    will_read(path);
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

    /// Loads now. A thread then loads again after each save and on each request, until `requests`
    /// is closed.
    pub(crate) fn follow(mut self, requests: Receiver<()>) -> Result<(Library, Receiver<Library>)> {
        let (watcher, (loaded, libraries)) = (Watcher::new()?, mpsc::channel());
        let (first, mut watch) = self.load_watched(&watcher);
        thread::spawn(move || {
            loop {
                let saved = !watch.wait(PATIENCE).is_empty();
                match requests.try_recv() {
                    Err(TryRecvError::Disconnected) => return,
                    Err(TryRecvError::Empty) if !saved => continue,
                    _ => {}
                }
                let library;
                (library, watch) = self.load_watched(&watcher);
                _ = loaded.send(library);
            }
        });
        Ok((first, libraries))
    }

    fn load_watched(&mut self, watcher: &Watcher) -> (Library, Watch) {
        let mut watch = watcher.empty();
        let library = self.load(|path| {
            // A folder that is imported by mistake would be watched with all that is in it.
            if !path.is_dir()
                && let Err(error) = watch.add(path)
            {
                eprintln!("{error}; use the tray's menu to reload it");
            }
        });
        (library, watch)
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
        let (_keep_watching, requests) = mpsc::channel();
        let (first, loads) = librarian.follow(requests).unwrap();
        assert_eq!((&first.config, &first.problems), (&Config::default(), &vec![]));
        assert_eq!(typed(&first, "⇄;gd"), "안녕하세요");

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
