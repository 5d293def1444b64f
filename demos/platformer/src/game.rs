//! Runs the scripts a step at a time, and keeps them running through edits.

use std::path::Path;
use std::time::Duration;

use include_dir::{Dir, include_dir};
use jogak_engine::Assets;
use jogak_python::{Error, Scripts, Settings};
use jogak_reflect::Value;
use jogak_shell::anyhow::Result;
use serde_json::json;

use crate::api::{self, Host};
use crate::controls::Button;

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets");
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
    assets: Assets,
}

impl Game {
    pub(crate) fn open(folder: Option<&Path>) -> Result<Self> {
        let folder = folder.or(Some(Path::new(CHECKOUT)).filter(|folder| folder.is_dir()));
        let assets = Assets::embedded(&BUILT_IN).or_folder(folder)?;
        let (host, settings) = (Host::default(), Settings { budget: Some(Duration::from_secs(3)) });
        read_data(&assets, &host)?;
        let mut scripts = Scripts::new(api::module(&host), settings)?;
        match folder {
            Some(folder) => scripts.watch(folder)?,
            None => scripts.load(BUILT_IN.files().map(|file| (file.path(), file.contents())))?,
        }
        scripts.call::<()>("main.start", ())?;
        Ok(Self { host, problem: None, log: Vec::new(), editions: 1, scripts, assets })
    }

    /// Takes in what has been saved.
    pub(crate) fn poll(&mut self) {
        let mut outcome = self.scripts.poll().map(|result| result.map_err(|it| it.to_string()));
        if !self.assets.poll().is_empty() {
            self.editions += 1;
            let read = read_data(&self.assets, &self.host).map_err(|error| format!("{error:#}"));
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

fn read_data(assets: &Assets, host: &Host) -> Result<()> {
    let both = (assets.load("art.json5")?, jogak_shell::load_sounds(assets)?);
    let state = &mut *host.lock();
    (state.art, state.sounds) = both;
    Ok(())
}
