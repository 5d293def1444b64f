//! The running expander: follows strokes, and makes edits while holding the keyboard back.

use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use jogak_expander::{Action, Expander, Input, Key, Layout, MatchSet};

use crate::command;
use crate::desktop::clipboard::Clipboard;
use crate::desktop::stroke::{Effect, Stroke};
use crate::desktop::tray::Item;
use crate::library::{Librarian, Library};
use crate::platform::{self, Keyboard, Tray};

/// How long to wait for a stroke before seeing to other things.
const TICK: Duration = Duration::from_millis(200);
/// The input method reports its mode late. For this long after a switch, counting the key's presses
/// is more exact.
const MODE_SETTLES: Duration = Duration::from_secs(1);
/// Messages past this many are left to `expander check`.
const MAX_LOGGED_PROBLEMS: usize = 20;

struct Session {
    keyboard: Keyboard,
    tray: Tray,
    clipboard: Clipboard,
    library: Library,
    expander: Expander,
    reload: Sender<()>,
    on: bool,
    holding: bool,
    hangeul_mode: bool,
    mode_settles_at: Instant,
}

pub(crate) fn run(folder: &Path) -> Result<()> {
    let caveat = platform::check_desktop()?;
    let _lock = lock()?;
    let keyboard = Keyboard::new()?;
    let mut librarian = Librarian::new(folder);
    librarian.furnish()?;

    let ((chosen, menu), (reload, requests)) = (mpsc::channel(), mpsc::channel());
    let (library, libraries) = librarian.follow(requests)?;
    let mut session = Session {
        keyboard,
        tray: Tray::new(chosen),
        clipboard: Clipboard::new()?,
        library,
        expander: Expander::new(MatchSet::default()),
        reload,
        on: true,
        holding: false,
        hangeul_mode: false,
        mode_settles_at: Instant::now(),
    };
    caveat.into_iter().for_each(|caveat| session.notify(caveat));
    session.start_using_library(false)?;
    session.serve(&menu, &libraries)
}

/// Two expanders would each expand the other's output, whatever their data folders.
fn lock() -> Result<File> {
    let path = platform::lock_file()?;
    let file = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create(&path));
    let file = file.with_context(|| format!("cannot create {}", path.display()))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => bail!("another expander is already running"),
        result => Ok(result.map(|()| file)?),
    }
}

impl Session {
    fn serve(&mut self, menu: &Receiver<Item>, libraries: &Receiver<Library>) -> Result<()> {
        loop {
            if let Some(stroke) = self.keyboard.strokes.pop_front() {
                self.follow(stroke)?;
                continue;
            }
            if self.holding {
                self.holding = !self.keyboard.release()?;
                self.clipboard.extend_loan();
                continue;
            }
            for item in menu.try_iter() {
                match item {
                    Item::Toggle => self.toggle(),
                    Item::OpenConfig => self.report(platform::open(&self.library.config_file)),
                    Item::OpenMatch => self.report(platform::open(&self.library.match_file)),
                    Item::Reload => self.reload.send(())?,
                    Item::Exit => return Ok(()),
                }
            }
            for library in libraries.try_iter() {
                let config_changed = library.config != self.library.config;
                self.library = library;
                self.start_using_library(config_changed)?;
            }
            let restored = self.clipboard.end_loan_if_due();
            self.report(restored);
            self.keyboard.wait(TICK)?;
            if self.keyboard.strokes.is_empty() {
                self.update_mode()?;
            }
        }
    }

    fn start_using_library(&mut self, config_changed: bool) -> Result<()> {
        let Library { config, problems, .. } = &self.library;
        self.keyboard.reserve([config.hotkey_toggle_on_off, config.hotkey_get_program_name])?;
        if config_changed && config.notify_config_load {
            self.notify("Config reloaded");
        }
        problems
            .iter()
            .take(MAX_LOGGED_PROBLEMS)
            .skip(1)
            .for_each(|problem| eprintln!("{problem}"));
        match &problems[..] {
            [] => {}
            [only] => self.notify(&only.to_string()),
            [first, more @ ..] => {
                self.notify(&format!("{first}\n`expander check` lists {} more", more.len()));
            }
        }
        if config.notify_match_load {
            self.notify(&format!("{} trigger(s) ready", self.library.trigger_count()));
        }
        Ok(())
    }

    fn notify(&self, message: &str) {
        eprintln!("{message}");
        self.tray.notify(message);
    }

    fn report(&self, result: Result<()>) {
        if let Err(error) = result {
            self.notify(&format!("{error:#}"));
        }
    }

    fn toggle(&mut self) {
        self.on ^= true;
        self.expander.input(Input::Reset);
        self.tray.show(self.on);
        if self.library.config.notify_on_off {
            self.notify(if self.on { "Turned on" } else { "Turned off" });
        }
    }

    fn copy_program_name(&mut self) -> Result<()> {
        let name = self.keyboard.program().context("the focused program has no name")?;
        self.notify(&format!("Program: {name}"));
        self.clipboard.set_text(&name)
    }

    fn update_mode(&mut self) -> Result<()> {
        if Instant::now() >= self.mode_settles_at {
            let reported = self.keyboard.hangeul_mode();
            // The answer may already count a switch that is still in the queue.
            self.keyboard.wait(Duration::ZERO)?;
            if !self.keyboard.strokes.iter().any(|stroke| stroke.effect == Effect::SwitchMode) {
                self.hangeul_mode = reported;
            }
        }
        Ok(())
    }

    fn mode_switched(&mut self) {
        self.hangeul_mode ^= true;
        self.mode_settles_at = Instant::now() + MODE_SETTLES;
    }

    fn input(&self, effect: Effect) -> Option<Input> {
        // Dubeolsik leaves every key but the letters to the keyboard's own layout.
        let composes = |key: char| {
            self.hangeul_mode
                && (key.is_alphabetic() || self.library.config.layout != Layout::Dubeolsik)
        };
        Some(match effect {
            Effect::Char { qwerty: Some(key), .. } if composes(key) => Input::Hangeul(key),
            Effect::Char { typed, .. } => Input::Char(typed),
            Effect::Backspace => Input::Backspace,
            Effect::SwitchMode | Effect::Commit => Input::Commit,
            Effect::Reset => Input::Reset,
            Effect::Nothing => return None,
        })
    }

    fn follow(&mut self, stroke: Stroke) -> Result<()> {
        let config = &self.library.config;
        if stroke.chord == Some(config.hotkey_toggle_on_off) {
            self.toggle();
            return Ok(());
        }
        if stroke.chord == Some(config.hotkey_get_program_name) {
            self.expander.input(Input::Reset);
            let copied = self.copy_program_name();
            self.report(copied);
            return Ok(());
        }
        if !stroke.landed {
            self.keyboard.replay(&stroke)?;
        }
        match stroke.effect {
            Effect::SwitchMode => self.mode_switched(),
            Effect::Char { qwerty: Some(_), .. } if self.on => self.update_mode()?,
            _ => {}
        }
        let overridden = !self.library.config.program_overrides.is_empty();
        let program = if overridden { self.keyboard.program() } else { None };
        let Some(set) = self.library.matches(program.as_deref()).filter(|_| self.on) else {
            self.expander.input(Input::Reset);
            return Ok(());
        };
        self.expander.use_matches(set);
        let edit = self.input(stroke.effect).map_or(Vec::new(), |input| self.expander.input(input));
        if edit.is_empty() { Ok(()) } else { self.edit(edit) }
    }

    /// Keys pressed from here on are held back. Those that got through since the trigger are erased
    /// with it, and join them.
    fn edit(&mut self, mut edit: Vec<Action>) -> Result<()> {
        if !self.holding {
            self.holding = true;
            self.keyboard.hold()?;
        }
        let late = self.keyboard.strokes.iter().filter(|stroke| stroke.landed);
        let late = Vec::from_iter(late.filter_map(|stroke| self.input(stroke.effect)));
        if !self.expander.widen(&mut edit, late) {
            return Ok(());
        }
        if let Err(error) = command::run_all(&mut edit, &self.library.config) {
            self.expander.input(Input::Reset);
            self.report(Err(error));
            return Ok(());
        }
        for stroke in &mut self.keyboard.strokes {
            stroke.landed &= stroke.effect == Effect::Reset;
        }
        edit.iter().try_for_each(|action| self.perform(action))
    }

    /// A click cannot be held back. It moves the caret, so it ends the edit.
    fn clicked(&mut self) -> Result<bool> {
        self.keyboard.wait(Duration::ZERO)?;
        let clicked = self.keyboard.strokes.iter().any(|stroke| stroke.landed);
        if clicked {
            self.expander.input(Input::Reset);
        }
        Ok(clicked)
    }

    fn perform(&mut self, action: &Action) -> Result<()> {
        if self.clicked()? {
            return Ok(());
        }
        match action {
            Action::Erase(count) => self.keyboard.tap(Key::Backspace, *count)?,
            Action::Left(count) => self.keyboard.tap(Key::Left, *count)?,
            Action::Text(text) => {
                let text = text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "");
                let mut rest = text.as_str();
                while !rest.is_empty() && !self.clicked()? {
                    rest = self.keyboard.type_some(rest)?;
                }
            }
            Action::Compose(keys) => {
                if !self.hangeul_mode {
                    self.keyboard.switch_mode()?;
                    self.mode_switched();
                }
                keys.chars().try_for_each(|key| self.keyboard.tap_qwerty(key))?;
            }
            Action::Image(path) => match self.clipboard.lend_to(path) {
                Ok(()) => self.keyboard.paste()?,
                failure => self.report(failure),
            },
            Action::Command(_) => unreachable!("commands are run before the edit starts"),
        }
        Ok(())
    }
}
