//! The commands that need no desktop.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use jogak_expander::{Config, Expander, Field, Loaded, Loader, Problem, Sources, espanso};
use jogak_hangeul_ime::{Composer, Layout};

use crate::command;
use crate::library::{self, Librarian};

/// Prints `answer` of each line of standard input.
fn each_line(mut answer: impl FnMut(&str) -> Result<String>) -> Result<()> {
    let mut output = io::stdout().lock();
    for (line, number) in io::stdin().lines().zip(1..) {
        let line = line.with_context(|| format!("line {number} of standard input"))?;
        writeln!(output, "{}", answer(line.trim_start_matches('\u{feff}'))?)?;
    }
    Ok(())
}

fn read(path: &Path) -> Result<Vec<u8>> {
    library::read(path).with_context(|| format!("cannot read {}", path.display()))
}

fn load(files: Vec<PathBuf>, config: &Config) -> Loaded {
    Loader::default().load(&Sources { files, ..Sources::default() }, config, library::read)
}

fn report(problems: &[Problem]) {
    let severity = |problem: &Problem| if problem.is_error() { "error" } else { "warning" };
    let lines = problems.iter().map(|problem| format!("{}: {problem}\n", severity(problem)));
    eprint!("{}", String::from_iter(lines));
}

fn verdict(triggers: usize, problems: &[Problem]) -> Result<()> {
    report(problems);
    let errors = problems.iter().filter(|problem| problem.is_error()).count();
    ensure!(errors == 0, "{errors} file(s) could not be used");
    Ok(writeln!(io::stdout(), "{triggers} trigger(s), {} warning(s)", problems.len())?)
}

pub(crate) fn check_folder(folder: &Path) -> Result<()> {
    let library = Librarian::new(folder).load(|_| {});
    verdict(library.trigger_count(), &library.problems)
}

pub(crate) fn check_files(files: Vec<PathBuf>) -> Result<()> {
    let loaded = load(files, &Config::default());
    verdict(loaded.set.trigger_count(), &loaded.problems)
}

pub(crate) fn rehearse(matches: PathBuf, config: Option<&Path>) -> Result<()> {
    let config = match config {
        Some(path) => Config::parse(path, read(path)?)?,
        None => Config::default(),
    };
    let Loaded { set, problems } = load(vec![matches], &config);
    report(&problems);
    let usable = set.trigger_count() > 0 || !problems.iter().any(Problem::is_error);
    ensure!(usable, "no matches could be loaded");
    let set = Arc::new(set);
    each_line(|keys| {
        let (mut expander, mut field) = (Expander::new(set.clone()), Field::new(config.layout));
        for key in keys.chars() {
            let mut edit = expander.input(field.press(key));
            command::run_all(&mut edit, &config)?;
            edit.iter().for_each(|action| field.apply(action));
        }
        Ok(field.to_string())
    })
}

pub(crate) fn compose(layout: Layout) -> Result<()> {
    each_line(|keys| {
        let (mut composer, mut line) = (Composer::new(layout), String::new());
        for key in keys.chars() {
            if key != '\u{8}' {
                line.extend(composer.press(key));
            } else if !composer.backspace() {
                line.pop();
            }
        }
        line.extend(composer.flush());
        Ok(line)
    })
}

pub(crate) fn import(file: &Path) -> Result<()> {
    let placeholder = Config::default().cursor_placeholder;
    let (text, warnings) = espanso::convert(file, &read(file)?, &placeholder)?;
    report(&warnings);
    Ok(io::stdout().write_all(text.as_bytes())?)
}
