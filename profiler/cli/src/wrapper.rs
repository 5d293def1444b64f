//! Stands between cargo and rustc, and adds the hooks.
//!
//! Stable Rust has no flag for them, but LLVM's thread sanitizer calls a function at each entry and
//! exit, unwinding included, once all its other checks are switched off. It passes over functions
//! that call nothing, so the coverage pass first gives each one a call.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use crate::filter::Filter;
use crate::{exit_code, option_values, stamp, toolkit};

const HOOKS: [&str; 5] = [
    "-Cpasses=sancov-module function(tsan)",
    "-Cllvm-args=-sanitizer-coverage-level=1 -sanitizer-coverage-trace-pc",
    "-Cllvm-args=-tsan-instrument-memory-accesses=0 -tsan-instrument-atomics=0",
    "-Cllvm-args=-tsan-instrument-memintrinsics=0",
    // One turns recursion into a loop and the other makes one function of two: both change counts.
    "-Cllvm-args=-opt-disable=tailcallelim,mergefunc",
];

/// The folder of all that the command builds.
pub(crate) const HOME: &str = "JOGAK_PROFILE_HOME";
const TOOLKIT: &str = "JOGAK_PROFILE_TOOLKIT";
const ALL_FUNCTIONS: &str = "JOGAK_PROFILE_ALL_FUNCTIONS";
const FILTER: &str = "JOGAK_PROFILE_FILTER";
/// The user's own wrapper, such as a cache. It only sees crates that get no hooks.
const INNER_WRAPPER: &str = "JOGAK_PROFILE_INNER_WRAPPER";

/// Set for each crate that `--crate` names. One variable apiece lets cargo rebuild only that crate.
fn chosen_variable(name: &str) -> String {
    format!("JOGAK_PROFILE_CRATE_{name}")
}

/// Makes `cargo` compile through this program.
pub(crate) fn install(
    cargo: &mut Command,
    toolkit: &Path,
    filter: &Filter,
    all_functions: bool,
) -> Result<()> {
    let this = env::current_exe()?;
    let inner = env::var_os("RUSTC_WRAPPER").filter(|inner| *inner != this).unwrap_or_default();
    cargo.env(INNER_WRAPPER, inner).env("RUSTC_WRAPPER", this).env(TOOLKIT, toolkit);
    cargo.env(FILTER, serde_json::to_string(filter)?).env(ALL_FUNCTIONS, all_functions.to_string());
    cargo.envs(filter.crates.iter().map(|name| (chosen_variable(name), "1")));
    Ok(())
}

/// Cargo's first argument to a wrapper is a compiler; a user's is an option or a subcommand.
pub(crate) fn is_called(arguments: &[OsString]) -> bool {
    let is_compiler = |first: &OsString| {
        let name = Path::new(first).file_stem().unwrap_or_default();
        name == "rustc" || Path::new(first).is_absolute()
    };
    env::var_os(TOOLKIT).is_some() && arguments.first().is_some_and(is_compiler)
}

pub(crate) fn run(command_line: &[OsString]) -> Result<ExitCode> {
    let (compiler, arguments) = command_line.split_first().context("no compiler was given")?;
    let Some(unit) = Unit::parse(arguments) else {
        return Ok(exit_code(Command::new(compiler).args(arguments).status()?));
    };
    option_values(arguments, "--target").try_for_each(toolkit::check_target)?;
    let folder = |name| env::var_os(name).map(PathBuf::from).context(name);
    let (home, toolkit) = (folder(HOME)?, folder(TOOLKIT)?);
    let chosen = chosen_variable(unit.name);
    let hooked = !unit.is_tool && (unit.is_local || env::var_os(&chosen).is_some());

    let inner = env::var_os(INNER_WRAPPER).filter(|inner| !inner.is_empty() && !hooked);
    let mut rustc = Command::new(inner.as_ref().unwrap_or(compiler));
    rustc.args(inner.map(|_| compiler)).args(without_lto(arguments));
    if hooked {
        // The shim is bundled into a library too, so whatever links that library finds the hooks.
        rustc
            .args(HOOKS)
            .arg(format!("-lstatic={}", toolkit::SHIM))
            .arg(joined("-Lnative=", &toolkit));
        rustc.args(["-Clto=off", "-Cstrip=none", "-Csplit-debuginfo=off"]);
        if unit.codegen("debuginfo").is_none_or(|level| ["0", "none"].contains(&level)) {
            rustc.arg("-Cdebuginfo=line-tables-only");
        }
        if env::var_os(ALL_FUNCTIONS).is_some_and(|all| all == "true") {
            rustc.arg("-Cllvm-args=-force-attribute=noinline");
            // rustc inlines by itself, except in an incremental build.
            if unit.codegen("incremental").is_none() {
                rustc.arg(joined("-Cincremental=", &home.join("incremental")));
            }
        }
    }
    let status = rustc.status().with_context(|| format!("cannot run {}", compiler.display()))?;
    if !status.success() || unit.is_tool {
        return Ok(exit_code(status));
    }

    let mut variables = if unit.is_local { vec![] } else { vec![chosen.as_str()] };
    if hooked {
        variables.extend([TOOLKIT, ALL_FUNCTIONS]);
        let local = home.join("local-crates");
        fs::create_dir_all(&local)?;
        if unit.is_local {
            fs::write(local.join(unit.name), "")?;
        }
        for file in unit.linked_files() {
            let mut filter: Filter = serde_json::from_str(&env::var(FILTER)?)?;
            if filter.crates.is_empty() {
                let names = fs::read_dir(&local)?.flatten().map(|entry| entry.file_name());
                filter.crates = names.filter_map(|name| name.into_string().ok()).collect();
            }
            stamp::stamp(&file, &filter, &home.join("tables"))
                .with_context(|| file.display().to_string())?;
            variables.push(FILTER);
        }
    }
    unit.depend_on(&variables)?;
    Ok(ExitCode::SUCCESS)
}

/// One run of the compiler.
struct Unit<'a> {
    arguments: &'a [OsString],
    name: &'a str,
    out_dir: &'a Path,
    /// Of the workspace, or a path dependency: cargo caps the lints of every other crate.
    is_local: bool,
    /// Runs during the build, or is the profiler itself.
    is_tool: bool,
}

impl<'a> Unit<'a> {
    /// `None` for a question to the compiler, from cargo or from a build script.
    fn parse(arguments: &'a [OsString]) -> Option<Self> {
        let values = |name| option_values(arguments, name);
        values("--emit").find(|kinds| kinds.contains("dep-info"))?;
        values("--json").next()?;
        let (name, out_dir) = (values("--crate-name").next()?, values("--out-dir").next()?);
        let primary = env::var_os("CARGO_PRIMARY_PACKAGE").is_some();
        Some(Self {
            arguments,
            name,
            out_dir: Path::new(out_dir),
            is_local: primary || values("--cap-lints").next().is_none(),
            is_tool: name.starts_with("build_script_")
                || name == "jogak_profiler"
                || values("--crate-type").any(|kind| kind == "proc-macro"),
        })
    }

    /// The value of a `-C` option.
    fn codegen(&self, name: &str) -> Option<&'a str> {
        let options = self.arguments.iter().filter_map(|argument| argument.to_str());
        options
            .rev()
            .find_map(|it| it.trim_start_matches("-C").strip_prefix(name)?.strip_prefix('='))
    }

    fn output(&self, prefix: &str, suffix: &str) -> PathBuf {
        let extra = self.codegen("extra-filename").unwrap_or_default();
        self.out_dir.join(format!("{prefix}{}{extra}{suffix}", self.name))
    }

    fn linked_files(&self) -> impl Iterator<Item = PathBuf> {
        let harness = self.arguments.iter().any(|argument| argument == "--test");
        let mut kinds: Vec<_> = option_values(self.arguments, "--crate-type").collect();
        // A test or benchmark with its own harness is given no type.
        if harness || kinds.is_empty() {
            kinds = vec!["bin"];
        }
        let files = kinds.into_iter().filter_map(|kind| match kind {
            "bin" => Some(self.output("", "")),
            "cdylib" | "dylib" => Some(self.output("lib", ".so")),
            _ => None,
        });
        files.filter(|file| file.exists())
    }

    /// Has cargo compile this again when one of the variables changes, as it does for `env!`.
    fn depend_on(&self, variables: &[&str]) -> Result<()> {
        let path = self.output("", ".d");
        let mut file = OpenOptions::new().append(true).open(&path).context("no dep-info file")?;
        for name in variables {
            let value = env::var(name).map(|value| format!("={}", value.replace('\\', "\\\\")));
            writeln!(file, "# env-dep:{name}{}", value.unwrap_or_default())?;
        }
        Ok(())
    }
}

/// Link-time optimisation would inline a function together with its hooks, under its caller's name.
fn without_lto(arguments: &[OsString]) -> Vec<&OsStr> {
    let mut kept: Vec<&OsStr> = Vec::new();
    for argument in arguments {
        let option = argument.to_str().unwrap_or_default().split('=').next();
        match option {
            Some("-Clto" | "-Clinker-plugin-lto") => {}
            Some("lto" | "linker-plugin-lto") if kept.pop_if(|last| *last == "-C").is_some() => {}
            _ => kept.push(argument),
        }
    }
    kept
}

fn joined(option: &str, path: &Path) -> OsString {
    [option.as_ref(), path.as_os_str()].into_iter().collect()
}
