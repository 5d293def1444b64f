//! `jogak-file check|dump|diff`.
#![forbid(unsafe_code)]

mod comparable;

use std::io::{self, BufWriter, Read, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use jogak_serialize::jogak_reflect::{Action, Edit, Patch, Value};
use jogak_serialize::{Error, ErrorKind, Loader, from_bytes, from_json5, is_binary};

/// Looks inside Jogak's binary files and JSON5 files. `-` is standard input.
#[derive(Parser)]
#[command(name = "jogak-file", version)]
enum Command {
    /// Checks that each file is whole and well formed. Exits with 1 if any is not.
    Check {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Prints each file as JSON. Exits with 1 if any cannot be read.
    Dump {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Prints the values that differ. Exits with 1 if any do, and with 2 if a file cannot be read.
    Diff { old: PathBuf, new: PathBuf },
}

fn main() -> ExitCode {
    let each = |files: &[PathBuf], step: fn(&Path) -> _| {
        files.iter().fold(0, |worst, file| report(step(file), 1).max(worst))
    };
    ExitCode::from(match Command::parse() {
        Command::Check { files } => each(&files, check),
        Command::Dump { files } => each(&files, dump),
        Command::Diff { old, new } => report(diff(&old, &new), 2),
    })
}

/// The exit status of one step. A reader that has seen enough, such as `head`, is no failure.
fn report(status: Result<u8, Error>, failure: u8) -> u8 {
    status.unwrap_or_else(|error| match error.kind() {
        ErrorKind::Io(cause) if cause.kind() == io::ErrorKind::BrokenPipe => 0,
        _ => {
            eprintln!("{error}");
            failure
        }
    })
}

/// Runs `parse` on a file's bytes, and names the file in any error.
fn open<T>(file: &Path, parse: impl FnOnce(&[u8]) -> Result<T, Error>) -> Result<T, Error> {
    let loader = Loader::default();
    let mut piped = Vec::new();
    let bytes = match file == "-" {
        true => io::stdin()
            .take(loader.limits.max_bytes as u64 + 1)
            .read_to_end(&mut piped)
            .map(|_| piped)?,
        false => loader.read_bytes(file)?,
    };
    parse(&bytes).map_err(|error| error.in_file(file))
}

fn value(bytes: &[u8]) -> Result<Value, Error> {
    if is_binary(bytes) { from_bytes(bytes) } else { from_json5(bytes) }.map(|loaded| loaded.value)
}

fn check(file: &Path) -> Result<u8, Error> {
    let loader = Loader::default();
    open(file, |it| if is_binary(it) { loader.check(it) } else { loader.check_json5(it) })?;
    writeln!(io::stdout(), "{}: ok", file.display())?;
    Ok(0)
}

fn dump(file: &Path) -> Result<u8, Error> {
    open(file, |bytes| match is_binary(bytes) {
        true => Loader::default().write_json(bytes, io::stdout().lock()),
        false => Ok(jogak_text::write_json(&value(bytes)?, io::stdout().lock())?),
    })?;
    Ok(0)
}

/// A patch counts on through a run of insertions. Here each gets the index in `old` that it comes before.
fn count_runs_in_old(edits: &mut [Edit], old: &Value) {
    let follows = |a: &Edit, b: &Edit| match (&a.action, &b.action, &a.path.0[..], &b.path.0[..]) {
        (
            Action::Insert(_),
            Action::Insert(_),
            [list @ .., Value::Int(at)],
            [other @ .., Value::Int(next)],
        ) => {
            let parent = list.iter().try_fold(old, Value::get);
            (list, at + 1) == (other, *next) && matches!(parent, Some(Value::List(_)))
        }
        _ => false,
    };
    for run in edits.chunk_by_mut(follows) {
        if let [first, rest @ ..] = run {
            rest.iter_mut().for_each(|edit| edit.path.clone_from(&first.path));
        }
    }
}

fn diff(old: &Path, new: &Path) -> Result<u8, Error> {
    let read = |file| open(file, |bytes| Ok(comparable::normalised(value(bytes)?)?));
    // The program is about to end, and freeing millions of values would take a third of its time.
    let [old, new] = &*ManuallyDrop::new([read(old)?, read(new)?]);
    let mut edits = Patch::diff(old, new)?.edits;
    count_runs_in_old(&mut edits, old);
    edits.sort_by(|a, b| a.path.cmp(&b.path));
    let mut out = BufWriter::new(io::stdout().lock());
    for Edit { path, action, .. } in &edits {
        let place = if path.0.is_empty() { "(root)".into() } else { path.to_string() };
        match action {
            Action::Set(now) => writeln!(out, "~ {place}: {} -> {now}", comparable::at(old, path))?,
            Action::Insert(now) => writeln!(out, "+ {place}: {now}")?,
            Action::Remove => writeln!(out, "- {place}: {}", comparable::at(old, path))?,
        }
    }
    out.flush()?;
    Ok(u8::from(!edits.is_empty()))
}
