//! The game in a window.

use std::cell::RefCell;

use glam::Vec4;
use jogak_engine::Clock;
use jogak_render_vk::{Canvas, Filter, Font, Gpu, Load, Sprite, Texture};
use jogak_shell::anyhow::Result;
use jogak_shell::{Action, Demo, Input, Playback, Stage, default_font};

use crate::api::VIEW;
use crate::controls::{self, BINDINGS, Button};
use crate::game::Game;
use crate::painter::Painter;

pub(crate) struct Window {
    /// The shell asks for the report through a shared reference.
    game: RefCell<Game>,
    autoplay: bool,
    clock: Clock,
    /// Presses that no step has seen.
    tapped: Vec<Button>,
    music: String,
    /// With the theme and the edition of the art that it was made for.
    painter: Option<(Painter, String, u32)>,
    view: Texture,
    gpu: Gpu,
    font: Font,
}

impl Window {
    pub(crate) fn new(options: &crate::Options, gpu: &Gpu, stage: &mut Stage) -> Result<Self> {
        stage.backdrop = Some(Vec4::W);
        Ok(Self {
            game: Game::open(options.assets.as_deref())?.into(),
            autoplay: options.autoplay,
            clock: Clock::rounding(),
            tapped: Vec::new(),
            music: String::new(),
            painter: None,
            view: Texture::target(gpu, VIEW.as_uvec2())?,
            gpu: gpu.clone(),
            font: default_font(gpu)?,
        })
    }
}

impl Demo for Window {
    fn update(&mut self, stage: &mut Stage, input: &Input) -> Result<()> {
        let game = self.game.get_mut();
        game.poll();
        let (held, tapped) = controls::read(input);
        self.tapped.extend(tapped);
        for _ in 0..self.clock.steps(input.seconds) {
            game.step(held.clone(), std::mem::take(&mut self.tapped));
        }
        game.draw();
        game.log.drain(..).for_each(|line| eprintln!("{line}"));

        let state = &mut *game.host.lock();
        stage.quit = state.quit;
        for sound in state.heard.drain(..).filter_map(|name| state.sounds.get(&name)) {
            stage.audio.play(sound, Playback::default());
        }
        if self.music != state.music {
            self.music.clone_from(&state.music);
            stage.audio.set_background(state.sounds.get(&self.music));
        }

        // The picture is made at the view's size and enlarged whole, so that all pixels line up.
        let kept = self.painter.take().filter(|it| it.1 == state.theme && it.2 == game.editions);
        let painter = kept.map_or_else(|| Painter::new(&self.gpu, state), |it| Ok(it.0))?;
        let (mut canvas, view) = (Canvas::default(), self.view.clone());
        painter.draw(&mut canvas, state);
        self.painter = Some((painter, state.theme.clone(), game.editions));
        stage.under_canvas(move |frame, _| {
            canvas.draw(frame, &view, Load::Clear(Vec4::W)).map(drop)
        });
        let picture = input.size.as_vec2();
        let (center, size) = (picture / 2.0, VIEW * (picture / VIEW).min_element());
        stage.canvas.set_filter(Filter::Nearest);
        stage.canvas.sprite(&self.view, &Sprite { center, size, ..Sprite::default() });

        let Some(problem) = &game.problem else { return Ok(()) };
        jogak_shell::show_problem(problem, input, &mut stage.canvas, &mut self.font)
    }

    fn pilot(&mut self, actions: &mut Vec<Action>) {
        if self.autoplay {
            let game = self.game.get_mut();
            let (wanted, held) = (game.pilot(), &game.host.lock().held);
            let changed =
                BINDINGS.iter().filter(|it| wanted.contains(&it.0) != held.contains(&it.0));
            actions.extend(changed.map(|it| Action::key(it.1[0], wanted.contains(&it.0))));
        }
    }

    fn state(&self, stage: &Stage) -> serde_json::Value {
        let mut state = self.game.borrow_mut().report();
        state["sounds"] = stage.audio.played().into();
        state
    }
}
