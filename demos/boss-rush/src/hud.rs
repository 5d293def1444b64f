//! Bars and words, which keep their colours.

use glam::{Vec2, Vec4, vec2};
use jogak_render_vk::{Canvas, Font, Style};
use jogak_shell::anyhow::Result;

use crate::art::INK;
use crate::assets::{COLORS, Data};
use crate::scene::{EYE, VIEW};
use crate::sparks::Sparks;
use crate::world::World;

pub(crate) const BONE: Vec4 = Vec4::new(0.96, 0.93, 0.85, 1.0);

/// Draws in the view's units, from its middle.
pub(crate) struct Hud<'a> {
    pub(crate) canvas: &'a mut Canvas,
    pub(crate) font: &'a mut Font,
}

impl Hud<'_> {
    pub(crate) fn veil(&mut self, color: Vec4) {
        if color.w > 0.0 {
            self.canvas.rectangle(Vec2::ZERO, VIEW, 0.0, 0.0, &Style::fill(color));
        }
    }

    /// A dark strip across the view, for words to stand on.
    pub(crate) fn band(&mut self, at: Vec2, height: f32) {
        let style = Style { fill: INK.with_w(0.72), stroke: BONE.with_w(0.3), stroke_width: 1.0 };
        self.canvas.rectangle(at, vec2(VIEW.x * 4.0, height), 0.0, 0.0, &style);
    }

    /// Centred on `at`, with a shadow.
    pub(crate) fn words(&mut self, text: &str, at: Vec2, size: f32, color: Vec4) -> Result<()> {
        let corner = at - self.font.measure(text, size) / 2.0;
        self.canvas.text(self.font, text, corner + 1.5, size, INK.with_w(color.w))?;
        Ok(self.canvas.text(self.font, text, corner, size, color)?)
    }

    fn bar(&mut self, left: Vec2, size: Vec2, share: f32, color: Vec4) {
        let frame = Style { fill: INK.with_w(0.8), stroke: BONE.with_w(0.4), stroke_width: 1.0 };
        self.canvas.rectangle(left + Vec2::X * size.x / 2.0, size + 4.0, 0.0, 2.0, &frame);
        let filled = size * vec2(share.clamp(0.0, 1.0), 1.0);
        self.canvas.rectangle(
            left + Vec2::X * filled.x / 2.0,
            filled,
            0.0,
            1.0,
            &Style::fill(color),
        );
    }

    pub(crate) fn status(&mut self, world: &World, data: &Data, sparks: &Sparks) -> Result<()> {
        let (hero, rules) = (&world.hero, &data.hero);
        let alarm = Vec4::new(1.0, 0.25, 0.2, 1.0);
        for (at, size) in
            [(vec2(-356.0, -227.0), vec2(224.0, 66.0)), (vec2(426.0, -242.0), vec2(88.0, 34.0))]
        {
            self.canvas.rectangle(at, size, 0.0, 6.0, &Style::fill(INK.with_w(0.7)));
        }
        let health = 1.0 - hero.wounds / rules.health;
        self.bar(vec2(-456.0, -246.0), vec2(200.0, 10.0), health, BONE.lerp(alarm, sparks.pain));
        let breath = Vec4::new(0.62, 0.68, 0.62, 1.0).lerp(alarm, sparks.refusal);
        self.bar(
            vec2(-456.0, -229.0),
            vec2(150.0, 5.0),
            1.0 - hero.fatigue / rules.stamina,
            breath,
        );
        for flask in 0..rules.flask.count.saturating_sub(hero.drinks) {
            let (at, glass) = (vec2(-450.0 + 18.0 * flask as f32, -207.0), Style::fill(BONE));
            self.canvas.circle(at, 6.0, &glass);
            self.canvas.rectangle(at - Vec2::Y * 7.0, vec2(4.0, 7.0), 0.0, 1.0, &glass);
        }
        for (color, (boss, _)) in data.fights.iter().enumerate() {
            let fill = if world.restored[color] { boss.color.0 } else { INK };
            let (at, style) =
                (400.0 + 26.0 * color as f32, Style { fill, stroke: BONE, stroke_width: 1.2 });
            self.canvas.rectangle(vec2(at, -242.0), Vec2::splat(13.0), 0.785, 1.0, &style);
        }
        let Some(boss) = &world.boss else {
            for (name, mark) in COLORS.iter().zip(&data.hub.marks) {
                self.words(&spaced(name), *mark - EYE + vec2(0.0, 58.0), 14.0, BONE)?;
            }
            return self.words("Walk into a gate, in any order.", vec2(0.0, 245.0), 17.0, BONE);
        };
        let rules = &data.fights[boss.color].0;
        if world.dawn > 0 {
            let (text, shown) =
                (format!("{} returns", COLORS[boss.color]), world.dawn as f32 / 60.0);
            let color = rules.color.0.lerp(BONE, 0.3).with_w(shown.min(1.0));
            return self.words(&spaced(&text), vec2(0.0, -90.0), 44.0, color);
        }
        self.bar(vec2(-280.0, 250.0), vec2(560.0, 7.0), 1.0 - boss.wounds / rules.health, BONE);
        self.words(&rules.name, vec2(0.0, 231.0), 17.0, BONE)
    }
}

/// In capitals, with room between them.
pub(crate) fn spaced(text: &str) -> String {
    Vec::from_iter(text.to_uppercase().chars().map(String::from)).join(" ")
}
