//! Reads the game's files through reflection, and again when one is saved.

use std::path::Path;

use include_dir::{Dir, include_dir};
use jogak_engine::Assets;
use jogak_shell::Sounds;
use jogak_shell::anyhow::{Context, Result, ensure};

use crate::art::Art;
use crate::rules::{Arena, BossRules, HeroRules};

pub(crate) const COLORS: [&str; 3] = ["red", "green", "blue"];
pub(crate) const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets");
pub(crate) static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets");

/// One good reading of every file.
pub(crate) struct Data {
    pub(crate) hero: HeroRules,
    pub(crate) hub: Arena,
    /// In the order of [`COLORS`].
    pub(crate) fights: Vec<(BossRules, Arena)>,
    pub(crate) art: Art,
    pub(crate) sounds: Sounds,
}

impl Data {
    pub(crate) fn read(assets: &Assets) -> Result<Self> {
        let art: Art = assets.load("art.json5")?;
        art.check(["hero", "flame", "threshold"].map(String::from).iter())?;
        let arena = |name: &str, marks: usize| {
            let file = format!("arenas/{name}.json5");
            let arena: Arena = assets.load(&file)?;
            ensure!(arena.marks.len() == marks, "{file}: `marks` must have {marks} places");
            let props = arena.props.iter().map(|prop| &prop.figure);
            art.check(props.chain(&arena.litter)).context(file)?;
            Ok(arena)
        };
        let fight = |name: &str| {
            let file = format!("bosses/{name}.json5");
            let boss: BossRules = assets.load(&file)?;
            let strikes = boss.moves.values().flat_map(|it| &it.strikes);
            art.check(strikes.flat_map(|it| &it.figure).chain([&boss.figure])).context(file)?;
            Ok((boss, arena(name, 1)?))
        };
        Ok(Self {
            hero: assets.load("hero.json5")?,
            hub: arena("hub", COLORS.len())?,
            fights: COLORS.into_iter().map(fight).collect::<Result<_>>()?,
            sounds: jogak_shell::load_sounds(assets)?,
            art,
        })
    }
}

/// The last good [`Data`].
pub(crate) struct Files {
    pub(crate) data: Data,
    /// Why the files are not in use, until they are mended.
    pub(crate) problem: Option<String>,
    assets: Assets,
}

impl Files {
    pub(crate) fn open(folder: Option<&Path>) -> Result<Self> {
        let checkout = Some(Path::new(CHECKOUT)).filter(|folder| folder.is_dir());
        let assets = Assets::embedded(&BUILT_IN).or_folder(folder.or(checkout))?;
        Ok(Self { data: Data::read(&assets)?, problem: None, assets })
    }

    /// Returns whether anything was saved.
    pub(crate) fn poll(&mut self) -> bool {
        if self.assets.poll().is_empty() {
            return false;
        }
        let read = Data::read(&self.assets).map(|data| self.data = data);
        self.problem = read.err().map(|error| format!("{error:#}"));
        true
    }
}
