//! The menus, and the ways between them.

use glam::{Vec2, Vec4};
use horror_game::{Controls, Pickup};
use jogak_shell::anyhow::Result;
use jogak_shell::{Choice, Input, Menu, Stage};

use crate::app::App;
use crate::controls;
use crate::hud::AMBER;

const SAVES_A_PAGE: usize = 6;
/// The seconds between dying or winning, and the menu.
const AFTERMATH: f32 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Screen {
    Title,
    /// With how many of the newest checkpoints are skipped.
    Load(usize),
    Settings {
        in_game: bool,
    },
    Playing,
    Paused,
    Dead,
    Won,
}

impl Screen {
    pub(crate) fn runs_the_game(self) -> bool {
        matches!(self, Self::Playing | Self::Dead | Self::Won)
    }
}

/// What a line of a menu does.
#[derive(Clone, Copy)]
enum Deed {
    Show(Screen),
    NewGame,
    /// By its place among the checkpoints, newest first.
    Load(usize),
    /// By its line among the preferences.
    Adjust(usize),
    Quit,
}

pub(crate) struct Screens {
    pub(crate) now: Screen,
    menu: Menu,
    seconds: f32,
}

impl Screens {
    pub(crate) fn new() -> Self {
        Self { now: Screen::Title, menu: Menu::new(Vec2::new(0.07, 0.45), AMBER), seconds: 0.0 }
    }

    fn show(&mut self, screen: Screen) {
        (self.now, self.menu.selected, self.seconds) = (screen, 0, 0.0);
    }
}

impl App {
    pub(crate) fn show_screen(&mut self, stage: &mut Stage, input: &Input) -> Result<()> {
        self.preferences.apply(stage);
        self.screens.seconds += input.seconds;
        let screen = self.screens.now;
        if screen == Screen::Playing {
            let hero = self.game.hero();
            if !hero.is_playing() {
                self.screens.show(if hero.has_won { Screen::Won } else { Screen::Dead });
            } else if controls::pauses(input) {
                self.screens.show(Screen::Paused);
            }
            return self.hud.draw_play(&self.game, input, &mut stage.canvas);
        }

        let shown =
            if screen.runs_the_game() { (self.screens.seconds / AFTERMATH).min(1.0) } else { 1.0 };
        let (heading, text) = self.heading(screen);
        self.hud.draw_heading(heading, &text, Vec4::ONE.with_w(shown), input, &mut stage.canvas)?;
        if shown < 1.0 {
            return Ok(());
        }
        let (lines, deeds): (Vec<_>, Vec<_>) = self.lines(screen).into_iter().unzip();
        let choice =
            self.screens.menu.show(&lines, input, &mut stage.canvas, &mut self.hud.font)?;
        let deed = match (choice, screen) {
            (_, Screen::Paused) if controls::pauses(input) => Some(deeds[0]),
            (Some(Choice::Pick(line)), _) => Some(deeds[line]),
            (Some(Choice::Adjust(line, by)), _) if let Deed::Adjust(line) = deeds[line] => {
                self.preferences.adjust(line, by);
                None
            }
            (Some(Choice::Back), Screen::Load(_) | Screen::Settings { .. }) => {
                deeds.last().copied()
            }
            _ => None,
        };
        deed.map_or(Ok(()), |deed| self.carry_out(deed, stage))?;
        if let (Screen::Settings { .. }, Some(_)) = (screen, choice) {
            self.preferences.save().unwrap_or_else(|error| self.hud.tell(error));
        }
        Ok(())
    }

    fn heading(&self, screen: Screen) -> (&'static str, String) {
        match screen {
            Screen::Title => ("HIGH WATER", "Everyone else was asleep.".into()),
            Screen::Load(_) => ("CHECKPOINTS", "The newest is first.".into()),
            Screen::Settings { .. } => ("SETTINGS", "Left and right change a setting.".into()),
            Screen::Playing | Screen::Paused => ("PAUSED", self.game.hero().objective.clone()),
            Screen::Dead => ("THE WATER RISES", String::new()),
            Screen::Won => {
                let world = &self.game.world;
                let is_memory =
                    |&actor: &_| world.get::<Pickup>(actor).is_some_and(|it| it.is_memory());
                let (found, all) = (
                    self.game.hero().memories,
                    world.having::<Pickup>().into_iter().filter(is_memory).count(),
                );
                let ending = "Twenty years late, the bell rings on every floor.\nOne by one, the doors below open, and they go home.";
                ("THEY WAKE", format!("{ending}\nYou remembered {found} of {all} things."))
            }
        }
    }

    fn lines(&self, screen: Screen) -> Vec<(String, Deed)> {
        let line = |text: &str, deed| (text.to_owned(), deed);
        let (quit, to_title) =
            (line("Quit", Deed::Quit), line("Main menu", Deed::Show(Screen::Title)));
        let settings = |in_game| line("Settings", Deed::Show(Screen::Settings { in_game }));
        let has_saves = self.saves.names().next().is_some();
        let retry = line("Return to the last checkpoint", Deed::Load(self.saves.current()));
        match screen {
            Screen::Title if has_saves => {
                let load = line("Load a checkpoint", Deed::Show(Screen::Load(0)));
                vec![
                    line("Continue", Deed::Load(0)),
                    line("New game", Deed::NewGame),
                    load,
                    settings(false),
                    quit,
                ]
            }
            Screen::Title => vec![line("New game", Deed::NewGame), settings(false), quit],
            Screen::Load(skipped) => {
                let mut saves = self
                    .saves
                    .names()
                    .enumerate()
                    .skip(skipped)
                    .map(|(at, name)| line(name, Deed::Load(at)));
                let mut lines: Vec<_> = saves.by_ref().take(SAVES_A_PAGE).collect();
                lines.extend(
                    saves
                        .next()
                        .map(|_| line("Older", Deed::Show(Screen::Load(skipped + SAVES_A_PAGE)))),
                );
                lines.into_iter().chain([to_title]).collect()
            }
            Screen::Settings { in_game } => {
                let lines = self
                    .preferences
                    .lines()
                    .into_iter()
                    .enumerate()
                    .map(|(at, text)| (text, Deed::Adjust(at)));
                lines
                    .chain([line(
                        "Back",
                        Deed::Show(if in_game { Screen::Paused } else { Screen::Title }),
                    )])
                    .collect()
            }
            Screen::Playing | Screen::Paused => vec![
                line("Resume", Deed::Show(Screen::Playing)),
                retry,
                settings(true),
                to_title,
                quit,
            ],
            Screen::Dead => vec![retry, to_title],
            Screen::Won => vec![to_title, quit],
        }
    }

    fn carry_out(&mut self, deed: Deed, stage: &mut Stage) -> Result<()> {
        match deed {
            Deed::Quit => stage.quit = true,
            Deed::Adjust(line) => self.preferences.adjust(line, 1),
            // The level as it begins is both the title's backdrop and a new game.
            Deed::Show(Screen::Title) => self.go_back(None, Screen::Title, stage)?,
            Deed::Show(screen) => self.screens.show(screen),
            Deed::NewGame => self.screens.show(Screen::Playing),
            Deed::Load(place) => self.go_back(Some(place), Screen::Playing, stage)?,
        }
        self.controls = Controls::default();
        Ok(())
    }

    /// To a checkpoint, or to the start if there is none that can be read.
    fn go_back(&mut self, place: Option<usize>, screen: Screen, stage: &mut Stage) -> Result<()> {
        self.hud.clear();
        let restore = |checkpoint: &_| self.game.restore(checkpoint);
        let on_damage =
            |error| self.hud.tell(format!("{error}. Going back to the checkpoint before it."));
        if !place.is_some_and(|place| self.saves.load(place, restore, on_damage)) {
            self.game.restore(&self.start)?;
        }
        self.screens.show(screen);
        self.present(stage)
    }
}
