//! Following imports, and keeping each file's last good contents.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::config::resolve;
use crate::json::normalize;
use crate::{Config, MatchFile, MatchSet, Place, Problem, ProblemKind, Sources};

/// Also ends a cycle that passes through a link, where every path looks new.
const MAX_IMPORT_DEPTH: usize = 32;
const MAX_FILES: usize = 10_000;

/// Loads match files through the caller's file system. Keep it for reloads: a file that no longer
/// parses then supplies its last good matches.
#[derive(Debug, Default)]
pub struct Loader {
    last_good: HashMap<PathBuf, Arc<MatchFile>>,
}

/// The result of [`Loader::load`].
#[derive(Debug)]
pub struct Loaded {
    /// The matches of every file that could be used.
    pub set: MatchSet,
    /// Errors and warnings.
    pub problems: Vec<Problem>,
}

impl Loader {
    /// Loads `sources` and their imports. The paths given to `read` are the ones to watch.
    pub fn load(
        &mut self,
        sources: &Sources,
        config: &Config,
        mut read: impl FnMut(&Path) -> io::Result<Vec<u8>>,
    ) -> Loaded {
        let mut walk = Walk {
            last_good: &mut self.last_good,
            read: &mut read,
            excludes: sources.excludes.iter().map(|path| identity(path)).collect(),
            seen: HashSet::new(),
            files: Vec::new(),
            problems: Vec::new(),
        };
        for path in &sources.files {
            walk.visit(path, Place { file: path.as_path().into(), line: 0 }, 0);
        }
        let (set, warnings) = MatchSet::new(walk.files, config);
        walk.problems.extend(warnings);
        Loaded { set, problems: walk.problems }
    }
}

struct Walk<'a> {
    last_good: &'a mut HashMap<PathBuf, Arc<MatchFile>>,
    read: &'a mut dyn FnMut(&Path) -> io::Result<Vec<u8>>,
    excludes: HashSet<PathBuf>,
    seen: HashSet<PathBuf>,
    files: Vec<Arc<MatchFile>>,
    problems: Vec<Problem>,
}

impl Walk<'_> {
    fn visit(&mut self, path: &Path, named_at: Place, depth: usize) {
        let identity = identity(path);
        if depth > 0 && self.excludes.contains(&identity) || !self.seen.insert(identity.clone()) {
            return;
        }
        let (path, bytes) = match self.read(path, depth) {
            Ok(found) => found,
            Err(error) => {
                let kind = ProblemKind::Unreadable { file: path.into(), cause: error.to_string() };
                return self.problems.push(Problem { place: named_at, kind });
            }
        };
        match MatchFile::parse(&path, bytes) {
            Ok(file) => drop(self.last_good.insert(identity.clone(), Arc::new(file))),
            Err(problem) => self.problems.push(problem),
        }
        let Some(file) = self.last_good.get(&identity).cloned() else { return };
        let folder = path.parent().unwrap_or(&path);
        for &(ref import, line) in &file.imports {
            let place = Place { file: file.path.clone(), line };
            self.visit(&resolve(folder, import), place, depth + 1);
        }
        self.files.push(file);
    }

    fn read(&mut self, path: &Path, depth: usize) -> io::Result<(PathBuf, Vec<u8>)> {
        if depth > MAX_IMPORT_DEPTH || self.seen.len() > MAX_FILES {
            let limits =
                format!("imports go {MAX_IMPORT_DEPTH} deep and to {MAX_FILES} files at most");
            return Err(io::Error::other(limits));
        }
        let mut read = |path: PathBuf| (self.read)(&path).map(|bytes| (path, bytes));
        // A file saved decomposed also decomposes the names in it.
        match (read(path.into()), composed(path)) {
            (Err(_), composed) if composed != path => read(composed),
            (result, _) => result,
        }
    }
}

fn composed(path: &Path) -> PathBuf {
    path.to_str().map_or_else(|| path.into(), |text| normalize(text.into()).into())
}

/// One spelling for every way to write a path, short of asking the file system about links.
fn identity(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in composed(path).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => _ = tidy.pop(),
            _ if cfg!(windows) => tidy.push(component.as_os_str().to_ascii_lowercase()),
            _ => tidy.push(component),
        }
    }
    tidy
}
