//! Edit this while `cargo run -p bounce` runs: change the ball, add a field, or write a `panic!`.

use bounce_api::{Game, SCREEN};
use jogak_hotreload::jogak_reflect::{self, Reflect};

const WIDTH: usize = 40;

/// The state, which outlives each build.
#[derive(Reflect)]
pub struct Ball {
    place: f32,
    #[reflect(default = 25.0)]
    speed: f32,
    bounces: u32,
}

impl Game for Ball {
    fn update(&mut self, seconds: f32) {
        self.place += self.speed * seconds;
        if !(0.0..=WIDTH as f32).contains(&self.place) {
            self.place = self.place.clamp(0.0, WIDTH as f32);
            self.speed = -self.speed;
            self.bounces += 1;
        }
        let (left, right) = (self.place as usize, WIDTH - self.place as usize);
        SCREEN.show(&format!("|{:left$}o{:right$}| {} bounces", "", "", self.bounces));
    }
}

jogak_hotreload::export!(Ball as dyn Game);
