//! The module `game`: all that the scripts can ask of Rust.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::Vec2;
use jogak_python::{Handle, HandleError, Module, Shared};
use jogak_shell::Sounds;

use crate::art::Art;
use crate::collision::{Body, Tiles, cell_of};
use crate::controls::Button;

pub(crate) const VIEW: Vec2 = Vec2::new(400.0, 224.0);

/// Something drawn, in the view's pixels.
pub(crate) enum Mark {
    Sprite { name: String, feet: Vec2, frame: u32, flipped: bool, white: bool },
    Text { text: String, middle: Vec2, scale: f32, ink: char },
    Dot { at: Vec2, ink: char },
    Shade { top: f32, height: f32, alpha: f32 },
}

/// What the scripts read and change.
#[derive(Default)]
pub(crate) struct State {
    pub(crate) held: Vec<Button>,
    pub(crate) pressed: Vec<Button>,
    pub(crate) tiles: Tiles,
    bodies: Vec<Shared<Body>>,
    pub(crate) art: Art,
    pub(crate) sounds: Sounds,
    pub(crate) theme: String,
    /// The level's point at the view's top left.
    pub(crate) scroll: Vec2,
    pub(crate) marks: Vec<Mark>,
    /// Sounds to start, and the one that repeats.
    pub(crate) heard: Vec<String>,
    pub(crate) music: String,
    pub(crate) quit: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Host(Arc<Mutex<State>>);

impl Host {
    pub(crate) fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn known<T>(names: &BTreeMap<String, T>, what: &str, name: String) -> Result<String, String> {
    if names.contains_key(&name) { Ok(name) } else { Err(format!("there is no {what} `{name}`")) }
}

pub(crate) fn module(host: &Host) -> Module {
    let mut game = Module::new("game");
    // Gives each closure its own reference to the state.
    macro_rules! bind {
        ($signature:literal, |$state:ident $(, $name:ident: $type:ty)*| $body:expr) => {{
            let host = host.clone();
            game.function($signature, move |$($name: $type),*| {
                let $state = &mut *host.lock();
                $body
            });
        }};
    }

    bind!("held(button)", |it, button: Button| it.held.contains(&button));
    bind!("pressed(button): In this step.", |it, button: Button| it.pressed.contains(&button));
    bind!("quit", |it| it.quit = true);

    bind!(
        "set_tiles(rows): `#` is rock and `=` a plank. Ends every body.",
        |it, rows: Vec<String>| {
            it.tiles = Tiles(rows.iter().map(|row| row.chars().collect()).collect());
            it.bodies.clear();
        }
    );
    bind!("tile_at(x, y)", |it, x: f32, y: f32| it.tiles.at(cell_of(Vec2::new(x, y))));
    bind!("spawn(body): Returns a handle to a copy that Rust owns.", |it, body: Body| {
        it.bodies.push_mut(Shared::new(body)).handle()
    });
    bind!("despawn(body): Its handles raise from now on.", |it, body: Handle<Body>| {
        it.bodies.retain(|other| other.handle() != body);
    });
    bind!(
        "advance(body): Moves it for 1/60 s, as far as tiles allow.",
        |it, body: Handle<Body>| body.with(|body| it.tiles.advance(body))
    );

    bind!(
        "scenery(theme, x, y): Shows the level from this corner.",
        |it, theme: String, x: f32, y: f32| {
            it.scroll = Vec2::new(x, y).round().clamp_length_max(1e5);
            known(&it.art.themes, "theme", theme).map(|theme| it.theme = theme)
        }
    );
    bind!(
        "sprite(name, x, y, frame, flipped, white): Placed by its feet, in a view of 400 by 224.",
        |it, name: String, x: f32, y: f32, frame: u32, flipped: bool, white: bool| {
            let mark = |name| Mark::Sprite { name, feet: Vec2::new(x, y), frame, flipped, white };
            known(&it.art.sprites, "sprite", name).map(|name| it.marks.push(mark(name)))
        }
    );
    bind!(
        "text(text, x, y, scale, ink): Centred.",
        |it, text: String, x: f32, y: f32, scale: u8, ink: char| {
            it.marks.push(Mark::Text { text, middle: Vec2::new(x, y), scale: scale.into(), ink });
        }
    );
    bind!("dot(x, y, ink)", |it, x: f32, y: f32, ink: char| {
        it.marks.push(Mark::Dot { at: Vec2::new(x, y), ink });
    });
    bind!("shade(top, height, alpha): Darkens a band.", |it, top: f32, height: f32, alpha: f32| {
        it.marks.push(Mark::Shade { top, height, alpha });
    });
    bind!("play(sound)", |it, name: String| known(&it.sounds, "sound", name)
        .map(|name| it.heard.push(name)));
    bind!("music(sound): Repeats it.", |it, name: String| {
        known(&it.sounds, "sound", name).map(|name| it.music = name)
    });

    game.function("overlap(a, b)", overlap);
    game
}

fn overlap(a: Handle<Body>, b: Handle<Body>) -> Result<bool, HandleError> {
    Ok(a.with(|a| *a)?.overlaps(&b.with(|b| *b)?))
}
