//! A game's menu, for keys, mouse and gamepad alike.

use anyhow::Result;
use egui::{Key, PointerButton};
use glam::{Vec2, Vec4};
use jogak_render_vk::{Canvas, Font, Gpu, Style};

use crate::{Input, Pad};

/// The typeface that egui embeds, for a [`Canvas`]. It has Latin, Greek and Cyrillic letters, and
/// with the feature `text`, the system's Hangeul.
pub fn default_font(gpu: &Gpu) -> Result<Font> {
    let files = [epaint_default_fonts::UBUNTU_LIGHT].into_iter();
    #[cfg(feature = "text")]
    let files = files.chain(crate::font::KOREAN.as_ref().map(|it| &*it.font));
    Ok(Font::new(gpu, &Vec::from_iter(files))?)
}

/// Shows why a file is not in use, on a red plate across the upper part of the picture. It leaves
/// the canvas in pixels.
pub fn show_problem(
    problem: &str,
    input: &Input,
    canvas: &mut Canvas,
    font: &mut Font,
) -> Result<()> {
    let picture = input.size.as_vec2();
    let (em, red) = (picture.y / 36.0, Style::fill(Vec4::new(0.45, 0.05, 0.07, 0.92)));
    let (text, corner) = (font.wrap(problem, em, picture.x - 3.0 * em), Vec2::new(1.5, 7.0) * em);
    let size = font.measure(&text, em);
    canvas.set_camera(None);
    canvas.rectangle(corner + size / 2.0, size + em, 0.0, 4.0, &red);
    Ok(canvas.text(font, &text, corner, em, Vec4::ONE)?)
}

/// What the player did to a line of a [`Menu`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// Enter, Space, a click, or the pad's south button.
    Pick(usize),
    /// Left (−1) or right (1), as on a setting.
    Adjust(usize, i32),
    /// Escape, or the pad's east button.
    Back,
}

/// A column of lines, one of which is selected.
#[derive(Clone, Debug)]
pub struct Menu {
    /// The top left corner, as a share of the picture.
    corner: Vec2,
    /// The height of the letters, as a share of the picture's.
    size: f32,
    /// Of the selected line. The others are dimmer and grey.
    accent: Vec4,
    /// The selected line.
    pub selected: usize,
    direction: glam::IVec2,
}

impl Menu {
    /// A menu with its first line selected, and drawn in `accent`. `corner` is its top left, as a
    /// share of the picture.
    pub fn new(corner: Vec2, accent: Vec4) -> Self {
        Self { corner, size: 0.036, accent, selected: 0, direction: glam::IVec2::ZERO }
    }

    /// Follows one frame's input, and draws the lines.
    pub fn show(
        &mut self,
        lines: &[impl AsRef<str>],
        input: &Input,
        canvas: &mut Canvas,
        font: &mut Font,
    ) -> Result<Option<Choice>> {
        let step = self.step(input);
        self.selected =
            (self.selected as i32 - step.y).rem_euclid(lines.len().max(1) as i32) as usize;
        let size = self.size * input.size.y as f32;
        let corner_of =
            |index: usize| self.corner * input.size.as_vec2() + Vec2::Y * size * 1.6 * index as f32;
        let hovered = input.pointer.and_then(|pointer| {
            lines.iter().enumerate().position(|(index, line)| {
                let within = pointer - corner_of(index);
                within.min_element() >= 0.0 && within.cmple(font.measure(line.as_ref(), size)).all()
            })
        });
        let clicked = hovered.is_some() && input.pressed(PointerButton::Primary);
        if let Some(index) = hovered.filter(|_| clicked || input.motion != Vec2::ZERO) {
            self.selected = index;
        }
        for (index, line) in lines.iter().enumerate() {
            let color =
                if index == self.selected { self.accent } else { Vec4::new(0.8, 0.8, 0.8, 0.75) };
            canvas.text(font, line.as_ref(), corner_of(index), size, color)?;
        }
        let mark = corner_of(self.selected) + Vec2::new(-0.6, 0.58) * size;
        canvas.rectangle(mark, Vec2::splat(size * 0.24), 0.785, 0.0, &Style::fill(self.accent));

        let picked =
            input.pressed(Key::Enter) || input.pressed(Key::Space) || input.pressed(Pad::South);
        Ok(if input.pressed(Key::Escape) || input.pressed(Pad::East) {
            Some(Choice::Back)
        } else if picked || clicked {
            Some(Choice::Pick(self.selected))
        } else {
            (step.x != 0).then_some(Choice::Adjust(self.selected, step.x))
        })
    }

    /// One step for each press, or each time that the stick leaves the middle.
    fn step(&mut self, input: &Input) -> glam::IVec2 {
        let stick = input.sticks[0].round().as_ivec2();
        let was_centred = std::mem::replace(&mut self.direction, stick) == glam::IVec2::ZERO;
        input.nudge() + stick * i32::from(was_centred)
    }
}
