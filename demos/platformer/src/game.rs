//! Runs the scripts a step at a time, and keeps them running through edits.

use std::path::{Path, PathBuf};
use std::time::Duration;

use include_dir::{Dir, include_dir};
use jogak_python::{Error, Scripts, Settings};
use jogak_reflect::{Converter, Type, Value};
use jogak_shell::anyhow::{Context, Result};
use jogak_text::Reader;
use jogak_watch::{Watch, Watcher};
use serde_json::json;

use crate::api::{self, Host};
use crate::art::Art;
use crate::controls::Button;

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets");
const DATA: [&str; 2] = ["art.json5", "sounds.json5"];
static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets");

pub(crate) struct Game {
    pub(crate) host: Host,
    /// The last error, until the next good save.
    pub(crate) problem: Option<String>,
    /// Lines for the console, until they are taken.
    pub(crate) log: Vec<String>,
    /// How many times the art has been read.
    pub(crate) editions: u32,
    scripts: Scripts,
    source: Option<(PathBuf, Watch)>,
}

impl Game {
    pub(crate) fn open(folder: Option<&Path>) -> Result<Self> {
        let folder = folder.or(Some(Path::new(CHECKOUT)).filter(|folder| folder.is_dir()));
        let watch = folder.map(|folder| Watcher::new()?.watch(DATA.map(|name| folder.join(name))));
        let source = folder.map(PathBuf::from).zip(watch.transpose()?);
        let (host, settings) = (Host::default(), Settings { budget: Some(Duration::from_secs(3)) });
        read_data(folder, &host)?;
        let mut scripts = Scripts::new(api::module(&host), settings)?;
        match folder {
            Some(folder) => scripts.watch(folder)?,
            None => scripts.load(BUILT_IN.files().map(|file| (file.path(), file.contents())))?,
        }
        scripts.call::<()>("main.start", ())?;
        Ok(Self { host, problem: None, log: Vec::new(), editions: 1, scripts, source })
    }

    /// Takes in what has been saved.
    pub(crate) fn poll(&mut self) {
        let mut outcome = self.scripts.poll().map(|result| result.map_err(|it| it.to_string()));
        if let Some((folder, watch)) = &mut self.source
            && !watch.poll().is_empty()
        {
            self.editions += 1;
            let read = read_data(Some(folder), &self.host).map_err(|error| format!("{error:#}"));
            outcome = Some(outcome.unwrap_or(Ok(())).and(read));
        }
        if let Some(outcome) = outcome {
            self.problem = outcome.err();
            self.log.push(self.problem.clone().unwrap_or("Reloaded.".into()));
        }
    }

    /// `tapped` has the buttons that went down since the last step, even if they are up again.
    pub(crate) fn step(&mut self, held: Vec<Button>, mut tapped: Vec<Button>) {
        {
            let mut state = self.host.lock();
            tapped.extend(held.iter().filter(|button| !state.held.contains(button)));
            (state.held, state.pressed) = (held, tapped);
        }
        self.scripts.call("main.update", ()).unwrap_or_else(|error| self.recover(&error));
    }

    pub(crate) fn draw(&mut self) {
        self.host.lock().marks.clear();
        self.scripts.call("main.draw", ()).unwrap_or_else(|error| self.recover(&error));
    }

    /// What the bot holds next.
    pub(crate) fn pilot(&mut self) -> Vec<Button> {
        let buttons = self.scripts.call("pilot.buttons", ());
        buttons.inspect_err(|error| self.recover(error)).unwrap_or_default()
    }

    /// An edit can load and yet fail when it runs. Then play goes on with the scripts before it.
    fn recover(&mut self, error: &Error) {
        let problem = error.to_string();
        if self.problem.as_ref() != Some(&problem) {
            self.log.push(error.exception().map_or(&problem, |it| &it.traceback).clone());
        }
        self.problem = Some(problem);
        if self.scripts.revert().is_ok_and(|reverted| reverted) {
            self.log.push("Went back to the scripts before the last save.".into());
        }
    }

    pub(crate) fn report(&mut self) -> serde_json::Value {
        let state = self.scripts.call::<Value>("main.report", ());
        let mut state = state.ok().and_then(|it| serde_json::to_value(it).ok()).unwrap_or_default();
        if !state.is_object() {
            state = json!({});
        }
        state["problem"] = json!(self.problem);
        state
    }
}

fn read_data(folder: Option<&Path>, host: &Host) -> Result<()> {
    let read = |name: &str| -> Result<(PathBuf, Vec<u8>)> {
        Ok(match folder.map(|folder| folder.join(name)) {
            Some(path) => (path.clone(), Reader::default().read_bytes(&path)?),
            None => {
                (name.into(), BUILT_IN.get_file(name).context("not built in")?.contents().into())
            }
        })
    };
    let ((art_file, art), (sounds_file, sounds)) = (read(DATA[0])?, read(DATA[1])?);
    let mut converter = Converter { check_ranges: true, ..Converter::default() };
    let art = Reader::default().parse_seed(&art, converter.seed(Type::of::<Art>()));
    let art = art.map_err(|error| error.in_file(art_file))?.downcast().expect("the type asked for");
    let sounds = jogak_text::from_slice(&sounds).map_err(|error| error.in_file(sounds_file))?;
    let mut state = host.lock();
    (state.art, state.sounds) = (*art, sounds);
    Ok(())
}
