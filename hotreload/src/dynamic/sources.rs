//! The files that a library is built from, and those among them that the host is built from too.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use jogak_watch::Watch;
use serde_json::Value as Json;
use walkdir::WalkDir;

use super::cargo::{Cargo, build_folder, path};
use super::{Supply, WAKE};
use crate::Error;

pub(super) struct Sources {
    cargo: Cargo,
    manifest: PathBuf,
    watch: Watch,
    /// The source folders of the packages that both sides depend on.
    shared_folders: Vec<PathBuf>,
    /// What they held at the start. Comparing types cannot see inside one that is not reflected.
    shared_at_start: BTreeMap<PathBuf, Vec<u8>>,
}

/// A package on this disk.
struct Package {
    manifest: PathBuf,
    folder: PathBuf,
    dependencies: Vec<String>,
    has_defaults: bool,
}

impl Sources {
    pub(super) fn new(mut cargo: Cargo, mut watch: Watch) -> Result<Self, Error> {
        let packages = local_packages(&cargo.packages()?);
        if !packages.contains_key(&cargo.package)
            && let Ok(wanted) = Path::new(&cargo.package).join("Cargo.toml").canonicalize()
            && let Some((name, _)) = packages
                .iter()
                .find(|(_, it)| it.manifest.canonicalize().is_ok_and(|it| it == wanted))
        {
            cargo.package.clone_from(name);
        }
        let Some(library) = packages.get(&cargo.package) else {
            let Cargo { package, host, .. } = &cargo;
            return Err(Error::Build(format!(
                "the workspace of `{host}` has no package `{package}`"
            )));
        };
        cargo.match_defaults(|name| packages.get(name).is_some_and(|it| it.has_defaults));
        // A host depends on its library only to link it for release.
        let in_host = reachable(&packages, cargo.host, |name| name != cargo.package);
        let mut shared_folders = Vec::new();
        for (name, package) in reachable(&packages, &cargo.package, |_| true) {
            watch.add(&package.manifest)?;
            watch.add(&package.folder)?;
            shared_folders.extend(in_host.contains_key(name).then(|| package.folder.clone()));
        }
        let shared_at_start = read_sources(&shared_folders);
        Ok(Self {
            cargo,
            manifest: library.manifest.clone(),
            watch,
            shared_folders,
            shared_at_start,
        })
    }
}

impl Supply for Sources {
    fn wait(&mut self) -> Result<bool, Error> {
        // Editors keep files of their own among the sources.
        let changes = self.watch.wait(WAKE);
        let changed = changes.iter().any(|path| is_source(path) || self.watch.contains(path));
        self.watch.take_error().map_or(Ok(changed), |error| Err(error.into()))
    }

    fn build(&mut self) -> Result<PathBuf, Error> {
        let library = self.cargo.build(&self.manifest)?;
        // Cargo lists every file that it has read, those of `include_str!` too.
        let rule = fs::read_to_string(library.with_extension("d")).unwrap_or_default();
        for file in prerequisites(&rule).filter(|file| !is_generated(file)) {
            self.watch.add(file)?;
        }
        let now = read_sources(&self.shared_folders);
        match self.shared_at_start.iter().find(|&(file, text)| now.get(file) != Some(text)) {
            Some((edited, _)) => Err(Error::SharedSource(edited.clone())),
            None => Ok(library),
        }
    }
}

fn is_generated(file: &Path) -> bool {
    build_folder(Path::new(env!("OUT_DIR"))).is_some_and(|folder| file.starts_with(folder))
}

fn is_source(file: &Path) -> bool {
    let is_hidden = file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    file.extension().is_some_and(|it| it == "rs") && !is_hidden && !is_generated(file)
}

fn read_sources(folders: &[PathBuf]) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = folders.iter().flat_map(WalkDir::new).flatten().map(|entry| entry.into_path());
    let sources = files.filter(|file| is_source(file));
    sources.filter_map(|file| fs::read(&file).ok().map(|text| (file, text))).collect()
}

/// The files after the colon of a Makefile's rule, in which a backslash guards a space.
fn prerequisites(rule: &str) -> impl Iterator<Item = PathBuf> {
    let files = rule.lines().next().and_then(|line| line.split_once(": ")).unwrap_or_default().1;
    let files: Vec<_> =
        files.replace("\\ ", "\0").split_whitespace().map(|it| it.replace('\0', " ")).collect();
    files.into_iter().map(PathBuf::from)
}

/// The members of the workspace, and the packages outside it that they name by path.
fn local_packages(members: &[Json]) -> HashMap<String, Package> {
    fn items(list: &Json) -> impl Iterator<Item = &Json> {
        list.as_array().into_iter().flatten()
    }
    let name = |json: &Json| json["name"].as_str().unwrap_or_default().to_owned();
    let plain = |root: &Path| Package {
        manifest: root.join("Cargo.toml"),
        folder: root.join("src"),
        dependencies: Vec::new(),
        has_defaults: false,
    };
    let mut packages = HashMap::new();
    for member in members {
        let Some(root) = path(&member["manifest_path"]).and_then(Path::parent) else { continue };
        let mut package = plain(root);
        package.has_defaults = !member["features"]["default"].is_null();
        let is_library = |kind: &Json| kind.as_str().is_some_and(|kind| kind.ends_with("lib"));
        let library = items(&member["targets"]).find(|it| items(&it["kind"]).any(is_library));
        if let Some(folder) = library.and_then(|it| path(&it["src_path"])?.parent()) {
            package.folder = folder.to_owned();
        }
        for dependency in items(&member["dependencies"]).filter(|it| it["kind"] != "dev") {
            if let Some(root) = path(&dependency["path"]) {
                package.dependencies.push(name(dependency));
                packages.entry(name(dependency)).or_insert_with(|| plain(root));
            }
        }
        packages.insert(name(member), package);
    }
    packages
}

/// `root` and all that it depends on, by way of packages that pass `filter`.
fn reachable<'a>(
    packages: &'a HashMap<String, Package>,
    root: &'a str,
    filter: impl Fn(&str) -> bool,
) -> HashMap<&'a str, &'a Package> {
    let (mut waiting, mut found) = (vec![root], HashMap::new());
    while let Some(name) = waiting.pop() {
        if let Some(package) = packages.get(name).filter(|_| filter(name))
            && found.insert(name, package).is_none()
        {
            waiting.extend(package.dependencies.iter().map(String::as_str));
        }
    }
    found
}
