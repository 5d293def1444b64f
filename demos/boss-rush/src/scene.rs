//! Draws the world in full colour.

use std::f32::consts::{FRAC_PI_2, TAU};

use fastrand::Rng;
use glam::{Vec2, Vec4, vec2};
use jogak_render_vk::{Canvas, Style};

use crate::art::{Brush, Color, INK, Pose};
use crate::assets::Data;
use crate::hazard::{Hazard, HitBox};
use crate::hero::{Act, Hero};
use crate::rules::{Arena, HeroRules, Shape};
use crate::world::{Outcome, World};

pub(crate) const VIEW: Vec2 = vec2(960.0, 540.0);
/// The camera looks above the floor's middle, to show the far wall.
pub(crate) const EYE: Vec2 = vec2(0.0, -50.0);

pub(crate) fn draw(brush: &mut Brush, world: &World, data: &Data) {
    let arena = world.arena(data);
    room(brush, arena);
    let tint = world.fight().map_or(Vec4::ONE, |color| data.fights[color].0.color.0);
    world.hazards.iter().for_each(|hazard| mark(brush, hazard, tint));

    // What stands on the floor: its foot, its figure and its pose.
    let hero = hero_pose(world, &data.hero, brush.time);
    let mut standing = vec![(world.hero.at, "hero", hero)];
    for prop in arena.props.iter().filter(|prop| !prop.flat) {
        standing.extend(prop.at.iter().map(|&at| (at, &*prop.figure, Pose::at(at))));
    }
    if let Some(boss) = &world.boss {
        let (rules, gone) = (&data.fights[boss.color].0, (world.dawn as f32 / 50.0).min(1.0));
        let aura = Vec2::splat(rules.radius * 8.0);
        brush.glow(boss.at, aura, tint.with_w(0.3 * boss.phase as f32 * (1.0 - gone)));
        let pose = Pose {
            mirrored: boss.facing.x < 0.0,
            swing: boss.pose,
            turn: boss.pose * 0.1 * boss.facing.x,
            stride: if boss.doing.is_none() { (brush.time * 7.0).sin() } else { 0.0 },
            flash: if boss.flash > 0.0 { 0.8 } else { 0.0 },
            alpha: 1.0 - gone,
            scale: 1.0 + gone * 0.4,
            ..Pose::at(boss.at - Vec2::Y * boss.height)
        };
        brush.glow(boss.at, vec2(4.5, 2.2) * rules.radius, INK.with_w(0.8 * pose.alpha));
        standing.push((boss.at, &rules.figure, pose));
    } else {
        for (color, &at) in data.hub.marks.iter().enumerate() {
            let figure = if world.restored[color] { "flame" } else { "threshold" };
            let tint = data.fights[color].0.color.0;
            brush.glow(at, vec2(260.0, 150.0), tint.with_w(0.5));
            brush.figure(figure, Pose::at(at));
        }
    }
    brush.glow(world.hero.at, vec2(300.0, 220.0), Vec4::new(1.0, 0.9, 0.6, 0.2));
    brush.glow(world.hero.at, vec2(52.0, 24.0), INK.with_w(0.8));
    for Hazard { figure, area, speed, age, .. } in world.hazards.iter().filter(|it| it.is_live()) {
        let turn = if *speed > 0.0 { area.heading.to_angle() + FRAC_PI_2 } else { 0.0 };
        let pose = Pose { turn, scale: (0.4 + age * 9.0).min(1.0), ..Pose::at(area.at) };
        standing.extend(figure.as_deref().map(|figure| (area.at, figure, pose)));
    }
    standing.sort_by(|a, b| a.0.y.total_cmp(&b.0.y));
    standing.into_iter().for_each(|(_, figure, pose)| brush.figure(figure, pose));
    // The hero shows through whatever stands in front.
    brush.figure("hero", Pose { alpha: hero.alpha * 0.4, ..hero });
    slash(brush.canvas, &world.hero, &data.hero);
    motes(brush, arena.motes.0);
}

fn room(brush: &mut Brush, arena: &Arena) {
    let (mut random, far) = (Rng::with_seed(3), -arena.extent.y - 8.0);
    let mut stones = |top: f32, bottom: f32, size: Vec2, [dark, light]: [Color; 2]| {
        for row in 0..((bottom - top) / size.y).ceil() as i32 {
            for column in -10..=10 {
                let across = column as f32 + 0.5 * (row % 2) as f32;
                let at = vec2(across, row as f32 + 0.5) * size + Vec2::Y * top;
                let shade = 1.0 - 0.62 * (at / VIEW * 2.0).length_squared().min(1.2);
                let color = dark.0.lerp(light.0, random.f32()) * shade;
                brush.canvas.rectangle(at, size - 2.0, 0.0, 4.0, &Style::fill(color.with_w(1.0)));
            }
        }
    };
    stones(far - 168.0, far, vec2(52.0, 24.0), arena.wall);
    stones(far, EYE.y + VIEW.y / 2.0 + 20.0, vec2(64.0, 40.0), arena.floor);
    for figure in arena.litter.iter().cycle().take(60) {
        let at = (vec2(random.f32(), random.f32()) * 2.0 - 1.0) * arena.extent;
        let (scale, mirrored) = (0.6 + 0.5 * random.f32(), random.bool());
        brush.figure(figure, Pose { scale, mirrored, alpha: 0.8, ..Pose::at(at) });
    }
    for (depth, color) in [(34.0, INK.with_w(0.3)), (14.0, INK.with_w(0.5))] {
        let (at, size) = (Vec2::Y * (far + depth / 2.0), vec2(VIEW.x * 1.1, depth));
        brush.canvas.rectangle(at, size, 0.0, 0.0, &Style::fill(color));
    }
    for prop in arena.props.iter().filter(|prop| prop.flat) {
        prop.at.iter().for_each(|&at| brush.figure(&prop.figure, Pose::at(at)));
    }
}

fn motes(brush: &mut Brush, color: Vec4) {
    let mut random = Rng::with_seed(5);
    for _ in 0..40 {
        let (across, phase) = (random.f32() - 0.5, random.f32());
        let rise = (phase + brush.time * (0.02 + 0.04 * random.f32())).fract();
        let at = vec2(across + 0.02 * (brush.time + phase * TAU).sin(), 0.5 - rise) * VIEW + EYE;
        let color = color.with_w(3.0 * rise * (1.0 - rise));
        brush.canvas.circle(at, 1.0 + phase, &Style::fill(color));
    }
}

fn hero_pose(world: &World, rules: &HeroRules, time: f32) -> Pose {
    let hero = &world.hero;
    let mut pose = Pose { mirrored: hero.facing.x < 0.0, ..Pose::at(hero.at) };
    pose.stride = (time * 16.0).sin() * (hero.velocity.length() / 150.0).min(1.0);
    pose.turn = hero.velocity.x * 0.0005;
    if hero.is_invulnerable(rules) {
        pose.alpha = 0.6;
    }
    match hero.act {
        _ if world.outcome == Outcome::Lost => (pose.turn, pose.stride) = (FRAC_PI_2, 0.0),
        Some(Act::Dodge) => {
            // A roll turns about the waist.
            pose.turn = TAU * hero.time / rules.dodge.seconds * hero.facing.x.signum();
            pose.at += Vec2::from_angle(pose.turn).rotate(Vec2::Y * 18.0) - Vec2::Y * 14.0;
        }
        Some(Act::Swing) => pose.swing = if hero.time < rules.swing.windup { -0.7 } else { 1.0 },
        Some(Act::Drink) => pose.flash = 0.5 * hero.time,
        Some(Act::Stagger) => pose.flash = 1.0 - hero.time * 4.0,
        None => {}
    }
    pose
}

fn slash(canvas: &mut Canvas, hero: &Hero, rules: &HeroRules) {
    let share = (hero.time - rules.swing.windup) / (rules.swing.active * 1.6);
    if hero.act != Some(Act::Swing) || !(0.0..1.0).contains(&share) {
        return;
    }
    let point = |along: f32| {
        let way = hero.facing.rotate(Vec2::from_angle(along * 2.2 - 1.1));
        hero.at - Vec2::Y * 14.0 + way * rules.swing.ahead * 1.8
    };
    for along in (0..14).map(|piece| piece as f32 / 14.0).filter(|along| *along < share * 3.0 + 0.3)
    {
        let width = 40.0 * along * (1.0 - along) * (1.0 - share) + 1.0;
        canvas.line(&[point(along), point(along + 1.0 / 14.0)], width, Vec4::ONE);
    }
}

/// A warning fills up as its time runs out. It is pale, so that it shows in a grey world.
fn mark(brush: &mut Brush, hazard: &Hazard, tint: Vec4) {
    let (area, pale) = (&hazard.area, tint.lerp(Vec4::ONE, 0.55));
    if hazard.is_live() {
        if hazard.figure.is_none() {
            let left = (2.0 - 2.0 * hazard.age / hazard.lasts).min(0.75);
            outline(brush.canvas, area, 1.0, pale.with_w(left), Vec4::ONE.with_w(left));
        }
        return;
    }
    let share = 1.0 + hazard.age / hazard.warning;
    if hazard.speed > 0.0 {
        let length = if hazard.follows_boss { hazard.speed * hazard.lasts } else { 70.0 };
        let (Shape::Circle { radius: half } | Shape::Ring { radius: half, .. }) = area.shape else {
            return outline(brush.canvas, area, 1.0, pale.with_w(0.3 * share), pale);
        };
        let path = [area.at, area.at + area.heading * length * (share * 2.0).min(1.0)];
        brush.canvas.line(&path, half * 2.0, pale.with_w(0.1 + 0.2 * share));
    }
    outline(brush.canvas, area, 1.0, tint.with_w(0.15), pale.with_w(0.9));
    outline(brush.canvas, area, share, pale.with_w(0.35), Vec4::ZERO);
}

fn outline(canvas: &mut Canvas, area: &HitBox, scale: f32, fill: Vec4, stroke: Vec4) {
    let style = Style { fill, stroke, stroke_width: 1.5 };
    match area.shape {
        Shape::Circle { radius } => canvas.circle(area.at, radius * scale, &style),
        Shape::Box { length, width } => {
            let (size, turn) = (vec2(length, width * scale), area.heading.to_angle());
            canvas.rectangle(area.at, size, turn, 2.0, &style);
        }
        Shape::Ring { radius, width, .. } => {
            let band = Style { fill: Vec4::ZERO, stroke: fill, stroke_width: width * scale };
            canvas.circle(area.at, radius, &band);
            canvas.circle(area.at, radius + width / 2.0, &Style { fill: Vec4::ZERO, ..style });
        }
    }
}

/// Hit boxes in red, or orange while they warn; hurt boxes in green, or white while nothing hits them.
pub(crate) fn boxes(canvas: &mut Canvas, world: &World, data: &Data) {
    let (red, green) = (Vec4::new(1.0, 0.15, 0.15, 1.0), Vec4::new(0.2, 1.0, 0.3, 1.0));
    let round = |at, radius| HitBox { shape: Shape::Circle { radius }, at, heading: Vec2::X };
    let mut show =
        |area: HitBox, color: Vec4| outline(canvas, &area, 1.0, color.with_w(0.25), color);
    for prop in &world.arena(data).props {
        prop.at.iter().for_each(|&at| show(round(at, prop.solid), Vec4::new(0.3, 0.6, 1.0, 1.0)));
    }
    for hazard in &world.hazards {
        show(hazard.area, if hazard.is_live() { red } else { red.with_y(0.65) });
    }
    if let Some(boss) = &world.boss {
        show(round(boss.at, data.fights[boss.color].0.radius), green);
    }
    let safe = world.hero.is_invulnerable(&data.hero);
    show(round(world.hero.at, data.hero.radius), if safe { Vec4::ONE } else { green });
    world.hero.blade(&data.hero).into_iter().for_each(|blade| show(blade, red));
}
