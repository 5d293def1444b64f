//! Times every function of a cargo project.
//!
//! The command runs cargo with itself as the compiler's wrapper (`wrapper`), which adds hooks to
//! each function and, after linking, removes the ones that are not wanted (`stamp`). The program
//! loads a runtime (`toolkit`) that counts the calls, and the command reports them (`session`).
#![forbid(unsafe_code)]

mod compare;
mod filter;
mod session;
mod stamp;
mod toolkit;
mod wrapper;

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{ExitCode, ExitStatus};

use clap::{Args, Parser, Subcommand};

use filter::Filter;

/// Times every function of a cargo project, with no change to its source or manifest.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(flatten)]
    options: Options,
    #[command(subcommand)]
    command: Command,
}

#[derive(Args)]
struct Options {
    /// Write each function's calls, total_ns and self_ns as JSON
    #[arg(long, value_name = "F.json")]
    summary: Option<PathBuf>,
    /// Write a timeline that Perfetto opens
    #[arg(long, value_name = "F")]
    trace: Option<PathBuf>,
    /// Where the flame graph goes [default: target/jogak-profile/flame.svg]
    #[arg(long, value_name = "F.svg")]
    flame: Option<PathBuf>,
    /// Also time the functions that an optimised build would inline, by inlining nothing
    #[arg(long)]
    all_functions: bool,
    #[command(flatten)]
    filter: Filter,
    /// How many functions to list
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
    /// Leave smaller branches out of the printed tree; 0 prints all
    #[arg(long, value_name = "PERCENT", default_value_t = 0.5)]
    min_percent: f64,
    /// How many calls of each process the trace holds; the longest are kept
    #[arg(long, value_name = "N", default_value_t = 500_000)]
    trace_spans: usize,
}

#[derive(Subcommand)]
enum Command {
    /// Time `cargo run`
    Run(CargoArguments),
    /// Time `cargo test`
    Test(CargoArguments),
    /// Time `cargo bench`
    Bench(CargoArguments),
    /// Show what changed between two files that --summary wrote
    Compare { before: PathBuf, after: PathBuf },
}

#[derive(Args)]
struct CargoArguments {
    /// Passed to cargo as they are
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

fn main() -> ExitCode {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    let result =
        if wrapper::is_called(&arguments) { wrapper::run(&arguments) } else { command(&arguments) };
    result.unwrap_or_else(|error| {
        eprintln!("jogak-profile: {error:#}");
        ExitCode::FAILURE
    })
}

fn command(all: &[OsString]) -> anyhow::Result<ExitCode> {
    let Cli { options, command } = Cli::parse();
    let (name, CargoArguments { arguments }) = match command {
        Command::Run(arguments) => ("run", arguments),
        Command::Test(arguments) => ("test", arguments),
        Command::Bench(arguments) => ("bench", arguments),
        Command::Compare { before, after } => {
            print(compare::table(&before, &after, options.top)?)?;
            return Ok(ExitCode::SUCCESS);
        }
    };
    // clap swallows a leading `--`, which cargo needs to see.
    let start = all.len() - arguments.len();
    let start = if all[start - 1] == "--" { start - 1 } else { start };
    session::run(&options, name, &all[start..])
}

/// Prints, and does not mind a reader that has gone away.
fn print(text: impl std::fmt::Display) -> io::Result<()> {
    match write!(io::stdout(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// As a shell gives it.
fn exit_code(status: ExitStatus) -> ExitCode {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return ExitCode::from(128 + signal as u8);
    }
    ExitCode::from(status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1))
}

fn hash(value: impl std::hash::Hash) -> u64 {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// The values of an option of cargo or rustc, written `--name value` or `--name=value`.
fn option_values<'a>(arguments: &'a [OsString], name: &'a str) -> impl Iterator<Item = &'a str> {
    arguments.iter().enumerate().take_while(|(_, argument)| *argument != "--").filter_map(
        move |(index, argument)| match argument.to_str()?.strip_prefix(name)? {
            "" => arguments.get(index + 1)?.to_str(),
            rest => rest.strip_prefix('='),
        },
    )
}
