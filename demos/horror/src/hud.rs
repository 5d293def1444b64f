//! What is drawn over the scene. Sizes are shares of the picture's height.

use std::fmt::Display;

use glam::{Vec2, Vec4, vec2};
use horror_game::Game;
use jogak_render_vk::{Canvas, Font, Gpu, Style};
use jogak_shell::Input;
use jogak_shell::anyhow::Result;

pub(crate) const AMBER: Vec4 = Vec4::new(1.0, 0.76, 0.35, 1.0);
const PALE: Vec4 = Vec4::new(0.9, 0.92, 0.9, 0.9);
const BLUE: Vec4 = Vec4::new(0.6, 0.8, 1.0, 1.0);
const RED: Vec4 = Vec4::new(0.85, 0.12, 0.08, 1.0);

pub(crate) struct Hud {
    pub(crate) font: Font,
    /// Each with the seconds that it has left.
    notices: Vec<(String, f32)>,
    memory: (String, String, f32),
}

/// Draws on one frame.
struct Pen<'a> {
    canvas: &'a mut Canvas,
    font: &'a mut Font,
    picture: Vec2,
}

impl Pen<'_> {
    /// `at` is a share of the picture, and `align` is 0 for the left, ½ for the middle and 1 for the
    /// right. Returns the share of the height that the text takes.
    fn text(&mut self, text: &str, at: Vec2, align: f32, size: f32, color: Vec4) -> Result<f32> {
        let size = size * self.picture.y;
        let text = self.font.wrap(text, size, self.picture.x * 0.8);
        let mut corner = at * self.picture;
        for line in text.lines() {
            let left = corner - Vec2::X * self.font.measure(line, size).x * align;
            self.canvas.text(self.font, line, left + size * 0.06, size, Vec4::W * color.w * 0.8)?;
            self.canvas.text(self.font, line, left, size, color)?;
            corner.y += size * 1.35;
        }
        Ok(corner.y / self.picture.y - at.y)
    }

    fn bar(&mut self, left: Vec2, size: Vec2, color: Vec4) {
        let size = size * self.picture.y;
        self.canvas.rectangle(
            left * self.picture + Vec2::X * size.x / 2.0,
            size,
            0.0,
            0.0,
            &Style::fill(color),
        );
    }

    fn veil(&mut self, color: Vec4) {
        self.canvas.rectangle(
            self.picture / 2.0,
            self.picture + 4.0,
            0.0,
            0.0,
            &Style::fill(color),
        );
    }
}

impl Hud {
    pub(crate) fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            font: jogak_shell::default_font(gpu)?,
            notices: Vec::new(),
            memory: Default::default(),
        })
    }

    /// Shows a line for as long as it takes to read.
    pub(crate) fn tell(&mut self, notice: impl Display) {
        let text = notice.to_string();
        self.notices.retain(|(shown, _)| *shown != text);
        let seconds = 2.5 + text.len() as f32 * 0.05;
        self.notices.push((text, seconds));
    }

    pub(crate) fn remember(&mut self, title: String, text: String) {
        self.memory = (title, text, 11.0);
    }

    pub(crate) fn clear(&mut self) {
        self.notices.clear();
        self.memory.2 = 0.0;
    }

    pub(crate) fn notices(&self) -> impl Iterator<Item = &str> {
        self.notices.iter().map(|(text, _)| text.as_str())
    }

    /// `problems` stay for as long as they last.
    pub(crate) fn draw_notices<'a>(
        &mut self,
        problems: impl Iterator<Item = &'a str>,
        input: &Input,
        canvas: &mut Canvas,
    ) -> Result<()> {
        let mut pen = Pen { canvas, font: &mut self.font, picture: input.size.as_vec2() };
        self.notices.iter_mut().for_each(|(_, left)| *left -= input.seconds);
        self.notices.retain(|&(_, left)| left > 0.0);
        let mut at = vec2(0.97, 0.09);
        for (text, left) in &self.notices {
            at.y += pen.text(text, at, 1.0, 0.028, AMBER.with_w(left.min(1.0)))?;
        }
        for problem in problems {
            at.y += pen.text(problem, at, 1.0, 0.024, RED)?;
        }
        Ok(())
    }

    pub(crate) fn draw_play(
        &mut self,
        game: &Game,
        input: &Input,
        canvas: &mut Canvas,
    ) -> Result<()> {
        let (mut pen, hero) =
            (Pen { canvas, font: &mut self.font, picture: input.size.as_vec2() }, game.hero());
        if hero.unhurt_for < 0.5 {
            pen.veil(RED.with_w(0.35 - hero.unhurt_for * 0.7));
        }
        pen.text(&hero.objective, vec2(0.03, 0.04), 0.0, 0.026, PALE.with_w(0.75))?;
        pen.bar(vec2(0.03, 0.94), vec2(0.3, 0.008), Vec4::new(1.0, 1.0, 1.0, 0.15));
        pen.bar(
            vec2(0.03, 0.94),
            vec2(0.003 * hero.health as f32, 0.008),
            if hero.health > 40 { PALE } else { RED },
        );
        pen.text(&hero.keys.join("   ·   "), vec2(0.03, 0.89), 0.0, 0.022, AMBER)?;
        pen.text(
            &format!("{}  /  {}", hero.loaded, hero.spare),
            vec2(0.97, 0.905),
            1.0,
            0.042,
            if hero.loaded > 0 { PALE } else { RED },
        )?;

        for way in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
            let ends = [0.006, 0.014].map(|out| {
                pen.picture / 2.0 + way * (out + 0.02 * (1.0 - hero.aim)) * pen.picture.y
            });
            pen.canvas.line(&ends, pen.picture.y * 0.002, PALE.with_w(hero.aim));
        }
        if let Some((_, prompt)) = game.prompt() {
            pen.text(&format!("[E]  {prompt}"), vec2(0.5, 0.62), 0.5, 0.03, PALE)?;
        }
        let (title, text, left) = &mut self.memory;
        *left -= input.seconds;
        if *left > 0.0 {
            pen.text(title, vec2(0.5, 0.72), 0.5, 0.026, BLUE.with_w(left.min(1.0)))?;
            pen.text(text, vec2(0.5, 0.765), 0.5, 0.033, PALE.with_w(left.min(1.0)))?;
        }
        Ok(())
    }

    pub(crate) fn draw_heading(
        &mut self,
        heading: &str,
        text: &str,
        tint: Vec4,
        input: &Input,
        canvas: &mut Canvas,
    ) -> Result<()> {
        let mut pen = Pen { canvas, font: &mut self.font, picture: input.size.as_vec2() };
        pen.veil(Vec4::W * 0.35 * tint.w);
        pen.text(heading, vec2(0.066, 0.14), 0.0, 0.1, PALE * tint)?;
        pen.text(text, vec2(0.07, 0.275), 0.0, 0.03, BLUE * tint)?;
        pen.text(crate::controls::HELP, vec2(0.07, 0.9), 0.0, 0.022, PALE.with_w(0.6) * tint)
            .map(drop)
    }
}
