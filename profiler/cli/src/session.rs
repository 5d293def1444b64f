//! One timed run of cargo, and its report.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use anyhow::{Context, Result, ensure};
use jogak_profiler::{Profile, Table};

use crate::toolkit::{self, Compiler};
use crate::{Options, exit_code, option_values, print, wrapper};

/// How long an interrupted process is given to write its profile after cargo has gone.
const GRACE: Duration = Duration::from_secs(2);

pub(crate) fn run(options: &Options, subcommand: &str, arguments: &[OsString]) -> Result<ExitCode> {
    for path in [&options.summary, &options.trace, &options.flame].into_iter().flatten() {
        let has_folder = path::absolute(path)?.parent().is_some_and(Path::is_dir);
        ensure!(has_folder, "cannot write {}: its folder does not exist", path.display());
        ensure!(!path.is_dir(), "cannot write {}: it is a folder", path.display());
    }
    option_values(arguments, "--target").try_for_each(toolkit::check_target)?;
    let compiler = Compiler::find()?;
    let home = target_directory(arguments)?.join("jogak-profile");
    let toolkit = compiler.build_toolkit(&home).with_context(|| home.display().to_string())?;
    let results = tempfile::Builder::new().prefix("run-").tempdir_in(&home)?;

    // All goes by the environment, so that a game which calls cargo to rebuild itself stays timed.
    let mut cargo = cargo();
    cargo.arg(subcommand).args(without_target_dir(arguments));
    cargo.envs(["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR", wrapper::HOME].map(|it| (it, &home)));
    wrapper::install(&mut cargo, &toolkit, &options.filter, options.all_functions)?;
    let spans = options.trace.as_ref().map_or(0, |_| options.trace_spans);
    cargo.env("JOGAK_PROFILE_RUNTIME", toolkit.join(toolkit::RUNTIME));
    cargo.env("JOGAK_PROFILE_RUN", results.path()).env("JOGAK_PROFILE_SPANS", spans.to_string());
    // Ctrl-C ends the program, and this one stays to report.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGINT, Default::default())?;
    let status = cargo.status().context("cannot run cargo")?;

    let for_cargo = || arguments.iter().take_while(|argument| *argument != "--");
    let optimised = subcommand == "bench"
        || for_cargo().any(|argument| argument == "--release" || argument == "-r")
        || option_values(arguments, "--profile").any(|name| name != "dev" && name != "test");
    match collect(results.path(), status)? {
        Some(profile) => report(&profile, options, &home, status, optimised)?,
        None if status.success() && !for_cargo().any(|argument| argument == "--no-run") => {
            anyhow::bail!(
                "no hook was reached, so nothing was timed. Doctests, statically linked programs \
                 and programs that the linker strips cannot be."
            )
        }
        None => {}
    }
    Ok(exit_code(status))
}

fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
}

fn target_directory(arguments: &[OsString]) -> Result<PathBuf> {
    if let Some(folder) = option_values(arguments, "--target-dir").last() {
        return Ok(path::absolute(folder)?);
    }
    let mut cargo = cargo();
    cargo.args(["metadata", "--no-deps", "--format-version=1"]).stderr(Stdio::inherit());
    for name in ["--manifest-path", "--config"] {
        cargo.args(option_values(arguments, name).flat_map(|value| [name, value]));
    }
    let output = cargo.output().context("cannot run cargo")?;
    ensure!(output.status.success(), "cargo cannot read the project");
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    Ok(metadata["target_directory"].as_str().context("cargo names no target directory")?.into())
}

/// Builds with hooks must not land among the user's own.
fn without_target_dir(arguments: &[OsString]) -> Vec<&OsString> {
    let (mut kept, mut rest) = (Vec::new(), arguments.iter());
    while let Some(argument) = rest.next() {
        match argument.to_str() {
            Some("--target-dir") => _ = rest.next(),
            Some(text) if text.starts_with("--target-dir=") => {}
            Some("--") => kept.extend(std::iter::once(argument).chain(rest.by_ref())),
            _ => kept.push(argument),
        }
    }
    kept
}

/// Adds up the profiles of all processes, if there are any.
fn collect(folder: &Path, status: ExitStatus) -> Result<Option<Profile>> {
    let mut files: Vec<_> = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "partial"));
    files.sort();
    let deadline = Instant::now() + if status.code().is_none() { GRACE } else { Duration::ZERO };
    let mut sum = None;
    for partial in files {
        let done = partial.with_extension("done");
        while !done.exists() && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(20));
        }
        let file = if done.exists() { done } else { partial };
        if file.extension().is_some_and(|extension| extension == "partial") {
            eprintln!(
                "jogak-profile: a process crashed, was killed or is still running. Its calls after \
                 the last periodic save (usually within half a second) and its trace are missing."
            );
        }
        let profile = fs::read_to_string(&file)?.parse().context(file.display().to_string())?;
        sum.get_or_insert_with(Profile::default).merge(&profile);
    }
    Ok(sum)
}

fn report(
    profile: &Profile,
    options: &Options,
    home: &Path,
    status: ExitStatus,
    optimised: bool,
) -> Result<()> {
    let table = Table { profile, top: options.top, min_share: options.min_percent / 100.0 };
    print(format_args!("\n{table}"))?;
    if profile.functions().is_empty() && status.success() {
        eprintln!("jogak-profile: no function that the filters choose was called.");
    }
    if optimised && !options.all_functions {
        print("An inlined function counts as its caller; --all-functions keeps them apart.\n")?;
    }
    let flame = options.flame.clone().unwrap_or_else(|| home.join("flame.svg"));
    type Writer = fn(&Profile, File) -> io::Result<()>;
    let outputs: [(&str, Option<&PathBuf>, Writer); 3] = [
        ("Summary", options.summary.as_ref(), Profile::write_summary),
        ("Trace", options.trace.as_ref(), Profile::write_trace),
        ("Flame graph", Some(&flame), Profile::write_flame_graph),
    ];
    // One file that cannot be written does not cost the others.
    let mut result = Ok(());
    for (what, path, write) in outputs {
        let Some(path) = path else { continue };
        match File::create(path).and_then(|file| write(profile, file)) {
            Ok(()) => print(format_args!("{what}: {}\n", path.display()))?,
            Err(error) => result = Err(error).context(format!("cannot write {}", path.display())),
        }
    }
    result
}
