//! Reads the game's files through reflection, and again when one is saved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use jogak_reflect::{Converter, Reflect, Type};
use jogak_shell::Sound;
use jogak_shell::anyhow::{Context, Result, ensure};
use jogak_text::Reader;
use jogak_watch::{Watch, Watcher};

use crate::art::Art;
use crate::rules::{Arena, BossRules, HeroRules};

pub(crate) const COLORS: [&str; 3] = ["red", "green", "blue"];
pub(crate) const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets");
static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets");

/// One good reading of every file.
pub(crate) struct Data {
    pub(crate) hero: HeroRules,
    pub(crate) hub: Arena,
    /// In the order of [`COLORS`].
    pub(crate) fights: Vec<(BossRules, Arena)>,
    pub(crate) art: Art,
    pub(crate) sounds: BTreeMap<String, Sound>,
}

impl Data {
    /// From a folder, or else from the built-in copy.
    pub(crate) fn read(folder: Option<&Path>) -> Result<Self> {
        let art: Art = reflected(folder, "art.json5")?;
        let arena = |name: &str, marks: usize| {
            let file = format!("arenas/{name}.json5");
            let arena: Arena = reflected(folder, &file)?;
            ensure!(arena.marks.len() == marks, "{file}: `marks` must have {marks} places");
            let props = arena.props.iter().map(|prop| &prop.figure);
            art.check(props.chain(&arena.litter)).context(file)?;
            Ok(arena)
        };
        let fight = |name: &str| {
            let file = format!("bosses/{name}.json5");
            let boss: BossRules = reflected(folder, &file)?;
            let strikes = boss.moves.values().flat_map(|it| &it.strikes);
            art.check(strikes.flat_map(|it| &it.figure).chain([&boss.figure])).context(file)?;
            Ok((boss, arena(name, 1)?))
        };
        let (path, sounds) = bytes(folder, "sounds.json5")?;
        Ok(Self {
            hero: reflected(folder, "hero.json5")?,
            hub: arena("hub", COLORS.len())?,
            fights: COLORS.into_iter().map(fight).collect::<Result<_>>()?,
            sounds: jogak_text::from_slice(&sounds).map_err(|error| error.in_file(path))?,
            art,
        })
    }
}

fn bytes(folder: Option<&Path>, name: &str) -> Result<(PathBuf, Vec<u8>)> {
    Ok(match folder.map(|folder| folder.join(name)) {
        Some(path) => (path.clone(), Reader::default().read_bytes(&path)?),
        None => (name.into(), BUILT_IN.get_file(name).context("not built in")?.contents().into()),
    })
}

fn reflected<T: Reflect>(folder: Option<&Path>, name: &str) -> Result<T> {
    let (path, bytes) = bytes(folder, name)?;
    let mut converter = Converter { check_ranges: true, ..Converter::default() };
    let value = Reader::default().parse_seed(&bytes, converter.seed(Type::of::<T>()));
    Ok(*value.map_err(|error| error.in_file(path))?.downcast().expect("the type asked for"))
}

/// The last good [`Data`].
pub(crate) struct Assets {
    pub(crate) data: Data,
    /// Why the files are not in use, until they are mended.
    pub(crate) problem: Option<String>,
    source: Option<(PathBuf, Watch)>,
}

impl Assets {
    pub(crate) fn open(folder: Option<&Path>) -> Result<Self> {
        let folder = folder.or(Some(Path::new(CHECKOUT)).filter(|folder| folder.is_dir()));
        let watch = folder.map(|folder| Watcher::new()?.watch([folder])).transpose()?;
        let source = folder.map(PathBuf::from).zip(watch);
        Ok(Self { data: Data::read(folder)?, problem: None, source })
    }

    /// Returns whether anything was saved.
    pub(crate) fn poll(&mut self) -> bool {
        let Some((folder, watch)) = &mut self.source else { return false };
        if watch.poll().is_empty() {
            return false;
        }
        let read = Data::read(Some(folder)).map(|data| self.data = data);
        self.problem = read.err().map(|error| format!("{error:#}"));
        true
    }
}
