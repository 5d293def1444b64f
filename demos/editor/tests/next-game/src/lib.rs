//! The sample game after an edit: `Spinner` has a new field and another rule, and the rest is gone.

use jogak_engine::prelude::*;

jogak_engine::export!();

#[derive(Default, Reflect)]
#[reflect(kind(Behavior))]
struct Spinner {
    #[reflect(default = 7)]
    steps: u64,
    #[reflect(range = -10.0..=10.0)]
    speed: f32,
    turned: f32,
}

impl Step for Spinner {
    fn step(&mut self, _: Actor, _: &mut World, _: f32) {
        self.steps += 1;
    }
}
