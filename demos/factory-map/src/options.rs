//! The command line.

use std::path::PathBuf;

use factory_map::{MAX_BUILDINGS, Source};
use jogak_shell::anyhow::{Result, ensure};

/// The least and the most milliseconds of a frame's budget.
pub(crate) const BUDGETS: std::ops::RangeInclusive<f32> = 0.1..=100.0;

/// A live map of a Satisfactory factory
#[derive(clap::Parser)]
pub(crate) struct Options {
    /// A save from game version 1.0 to 1.2. It is only read
    #[arg(value_name = "FILE.sav", conflicts_with_all = ["buildings", "join"])]
    file: Option<PathBuf>,
    /// With no file, make up a factory of this many buildings
    #[arg(long, value_name = "N", default_value_t = 8000, conflicts_with = "join")]
    #[arg(value_parser = clap::value_parser!(u32).range(..=MAX_BUILDINGS as i64))]
    buildings: u32,
    /// Milliseconds of each frame for loading, drawing and the network
    #[arg(long, value_name = "MS", default_value_t = 2.0, value_parser = budget)]
    pub(crate) budget: f32,
    /// Write the whole map as a PNG, before the first frame
    #[arg(long, value_name = "F.png")]
    pub(crate) export: Option<PathBuf>,
    /// Where the toggles are remembered [default: the user's data folder; nowhere if headless]
    #[arg(long, value_name = "F.json5")]
    toggles: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) net: jogak_net::Args,
    #[command(flatten)]
    pub(crate) shell: jogak_shell::Args,
}

fn budget(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|ms| BUDGETS.contains(ms)).ok_or("expected 0.1 to 100")
}

impl Options {
    pub(crate) fn source(&self) -> Option<Source> {
        let generated = Source::Generated(self.buildings as usize);
        self.net.join.is_none().then(|| self.file.clone().map_or(generated, Source::Save))
    }

    pub(crate) fn toggles_file(&self) -> Option<PathBuf> {
        let usual = || Some(jogak_shell::data_folder("factory-map").ok()?.join("toggles.json5"));
        self.toggles.clone().or_else(|| if self.shell.is_repeatable() { None } else { usual() })
    }

    /// Refuses to write over this save, or over any other.
    pub(crate) fn spare_the_save(&self) -> Result<()> {
        let save = self.file.as_ref().and_then(|path| path.canonicalize().ok());
        let jogak_shell::Args { screenshot, report, record, .. } = &self.shell;
        for output in
            [&self.export, &self.toggles, screenshot, report, record].into_iter().flatten()
        {
            let real = output.canonicalize().unwrap_or_else(|_| output.clone());
            let named_so = real.extension().is_some_and(|end| end.eq_ignore_ascii_case("sav"));
            ensure!(
                !named_so && Some(real) != save,
                "{}: will not write to a save",
                output.display()
            );
        }
        Ok(())
    }
}
