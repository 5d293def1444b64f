//! The command line.

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};
use jogak_hangeul_ime::Layout;

/// Expands triggers as you type, in any program, in English or Korean.
#[derive(Parser)]
#[command(version)]
pub(crate) struct Arguments {
    /// The folder that holds config.json5
    #[arg(long, global = true, value_name = "FOLDER")]
    pub(crate) data: Option<PathBuf>,
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Watch the keyboard and expand (the default)
    Run,
    /// Start at login
    Install,
    /// Stop starting at login
    Uninstall,
    /// Validate the config and its match files, or the match files given
    Check {
        /// Match files
        files: Vec<PathBuf>,
        /// Another way to name one
        #[arg(long, value_name = "FILE")]
        matches: Vec<PathBuf>,
    },
    /// Type each line of standard input into a simulated field, and print the field
    ///
    /// Keys are QWERTY keys. ⇄ is Han/Yeong, ␣ Space, ⌫ Backspace, ⇥ End and ⏎ Enter.
    Try {
        /// The match file
        #[arg(long, value_name = "FILE")]
        matches: PathBuf,
        /// Settings, if not the defaults
        #[arg(long, value_name = "FILE")]
        config: Option<PathBuf>,
    },
    /// Compose each line of standard input from QWERTY keys (0x08 is Backspace)
    Compose {
        #[arg(long, value_enum, default_value = "dubeolsik")]
        layout: LayoutName,
    },
    /// Print the plain matches of an espanso file as a match file
    Import {
        /// espanso's YAML
        file: PathBuf,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum LayoutName {
    Dubeolsik,
    #[value(name = "390")]
    Sebeolsik390,
    Final,
}

impl From<LayoutName> for Layout {
    fn from(name: LayoutName) -> Self {
        match name {
            LayoutName::Dubeolsik => Self::Dubeolsik,
            LayoutName::Sebeolsik390 => Self::Sebeolsik390,
            LayoutName::Final => Self::SebeolsikFinal,
        }
    }
}
