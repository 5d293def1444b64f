//! The same scripts in a terminal, with no GPU. A tile is three characters wide and one line high.

use std::io::{IsTerminal, Write, stdout};
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use crossterm::style::{Color, Print, ResetColor, SetForegroundColor};
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute, queue};
use glam::{Vec2, vec2};
use jogak_shell::Control;
use jogak_shell::anyhow::{Context, Result};
use jogak_shell::egui::Key;
use serde_json::json;

use crate::api::{Mark, State};
use crate::art::rgba;
use crate::collision::{PLANK, ROCK, STEP, TILE, cell_of};
use crate::controls::{self, Button, Buttons, buttons};
use crate::game::Game;

const CELL: Vec2 = vec2(TILE / 3.0, TILE);
const HELP: &str = "Left, Right: run   Down: stop   Space: jump   J: slash   P: pause   Q: quit";

/// Each place's character, and its letter in the palette.
type Grid = [[(char, char); 75]; 14];

pub(crate) fn run(options: &crate::Options) -> Result<()> {
    let (args, mut game) = (&options.shell, Game::open(options.assets.as_deref())?);
    let mut tape = args.play.as_deref().map(jogak_shell::replay).transpose()?.into_iter().flatten();
    let mut console = (stdout().is_terminal() && !args.headless).then(Console::open).transpose()?;
    let is_open_ended = console.is_some() || options.autoplay || args.play.is_some();
    let last = args.frames.unwrap_or(if is_open_ended { u64::MAX } else { 1 });
    let ends_with_tape = args.play.is_some() && args.frames.is_none() && console.is_none();
    let (mut frames, mut due) = (0, Instant::now());
    while frames < last && !game.host.lock().quit {
        game.poll();
        let typed = match console.as_mut().map(|console| console.read_until(due)).transpose()? {
            Some(None) => break,
            typed => typed.flatten().unwrap_or_default(),
        };
        due = (due + Duration::from_secs_f32(STEP)).max(Instant::now());
        let (held, tapped) = match tape.next() {
            Some(input) => controls::read(&input),
            None if ends_with_tape => break,
            None if options.autoplay => (game.pilot(), Vec::new()),
            None => typed,
        };
        game.step(held, tapped);
        game.host.lock().heard.clear();
        frames += 1;
        if console.is_some() {
            game.draw();
            game.log.clear();
            show(&game.host.lock(), game.problem.as_deref())?;
        }
        game.log.drain(..).for_each(|line| eprintln!("{line}"));
    }
    if console.take().is_none() {
        game.draw();
        for row in grid(&game.host.lock()) {
            writeln!(stdout(), "{}", String::from_iter(row.map(|place| place.0)).trim_end())?;
        }
    }
    let Some(path) = &args.report else { return Ok(()) };
    let report = json!({"device": "terminal", "frames": frames, "state": game.report()});
    std::fs::write(path, format!("{report:#}\n")).with_context(|| path.display().to_string())
}

fn grid(state: &State) -> Grid {
    let scroll = vec2((state.scroll.x / CELL.x).round() * CELL.x, 0.0);
    let mut grid: Grid = std::array::from_fn(|y| {
        std::array::from_fn(|x| {
            let point = (vec2(x as f32, y as f32) + 0.5) * CELL + scroll;
            match [point, point - Vec2::Y * TILE].map(|it| state.tiles.at(cell_of(it))) {
                [ROCK, ROCK] => (':', '3'),
                [ROCK, _] => (ROCK, '1'),
                [PLANK, _] => (PLANK, 'n'),
                _ => (' ', ' '),
            }
        })
    });
    for mark in &state.marks {
        let (text, middle, ink) = match mark {
            Mark::Text { text, middle, ink, .. } => (text, *middle, *ink),
            Mark::Sprite { name, feet, white, .. } => {
                let Some(sprite) = state.art.sprites.get(name) else { continue };
                (&sprite.glyph, *feet - Vec2::Y * 6.0, if *white { 'w' } else { sprite.ink })
            }
            Mark::Dot { .. } | Mark::Shade { .. } => continue,
        };
        let start = (middle / CELL - vec2((text.chars().count() as f32 - 1.0) / 2.0, 0.0)).floor();
        let Some(row) = grid.get_mut(start.y as isize as usize) else { continue };
        for (index, letter) in text.chars().enumerate().filter(|(_, it)| !it.is_control()) {
            if let Some(place) = row.get_mut((start.x + index as f32) as isize as usize) {
                *place = (letter, ink);
            }
        }
    }
    grid
}

fn show(state: &State, problem: Option<&str>) -> Result<()> {
    let (mut out, mut last) = (Vec::new(), None);
    for (y, row) in grid(state).into_iter().enumerate() {
        queue!(out, cursor::MoveTo(0, y as u16))?;
        for (letter, ink) in row {
            if let Some(color) = state.art.color(&state.theme, ink)
                && last.replace(color) != Some(color)
            {
                let [r, g, b, _] = rgba(color);
                queue!(out, SetForegroundColor(Color::Rgb { r, g, b }))?;
            }
            queue!(out, Print(letter))?;
        }
    }
    let status = problem.unwrap_or(HELP).replace(char::is_control, " ");
    queue!(
        out,
        ResetColor,
        cursor::MoveTo(0, 15),
        Print(status),
        Clear(ClearType::FromCursorDown)
    )?;
    stdout().write_all(&out)?;
    Ok(stdout().flush()?)
}

/// The keyboard and the screen, which are restored when it is dropped. A terminal does not say when a
/// key goes up, so running goes on until it is stopped, and every jump is a full one.
struct Console {
    running: Option<Button>,
    jump_steps: u32,
}

impl Console {
    fn open() -> Result<Self> {
        terminal::enable_raw_mode()?;
        let console = Self { running: None, jump_steps: 0 };
        execute!(stdout(), EnterAlternateScreen, cursor::Hide)?;
        Ok(console)
    }

    /// `None` if the player quits.
    fn read_until(&mut self, due: Instant) -> Result<Option<Buttons>> {
        let mut tapped = Vec::new();
        while event::poll(due.saturating_duration_since(Instant::now()))? {
            let Event::Key(event) = event::read()? else { continue };
            let key = match event.code {
                _ if event.kind == KeyEventKind::Release => None,
                KeyCode::Char('c') if event.modifiers == KeyModifiers::CONTROL => Some(Key::Q),
                KeyCode::Esc => Some(Key::Escape),
                KeyCode::Enter => Some(Key::Enter),
                code => Key::from_name(&code.to_string()),
            };
            match key {
                Some(Key::Q) => return Ok(None),
                Some(Key::S | Key::ArrowDown) => self.running = None,
                _ => tapped.extend(buttons(Vec2::ZERO, |it| Some(it) == key.map(Control::Key))),
            }
        }
        let turned = tapped.iter().rfind(|it| matches!(it, Button::Left | Button::Right));
        self.running = turned.copied().or(self.running);
        self.jump_steps =
            if tapped.contains(&Button::Jump) { 24 } else { self.jump_steps.saturating_sub(1) };
        let held = self.running.into_iter().chain((self.jump_steps > 0).then_some(Button::Jump));
        Ok(Some((held.collect(), tapped)))
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        let _ = execute!(stdout(), cursor::Show, LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}
