//! Fixed steps from frames of any length.

/// Tells how many steps a frame is worth, so that a game plays the same at any frame rate.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    owed: f64,
}

impl Clock {
    /// The seconds in a step.
    pub const STEP: f32 = 1.0 / 60.0;
    /// The most steps in a frame. After a longer pause, the game is simply late.
    const MAX_STEPS: f64 = 15.0;

    /// A clock that gives the nearest number of steps. For a game that draws its last step as it
    /// is: frames of about a step then get one each, and not none and two by turns.
    pub fn rounding() -> Self {
        Self { owed: 0.5 }
    }

    /// Takes a frame's seconds, and returns the number of steps to run.
    pub fn steps(&mut self, seconds: f32) -> u32 {
        self.owed =
            (self.owed + f64::from(seconds.max(0.0)) / f64::from(Self::STEP)).min(Self::MAX_STEPS);
        let steps = self.owed.floor();
        self.owed -= steps;
        steps as u32
    }

    /// How far it is to the next step, from 0 to 1. Draw that far between the last two.
    pub fn share(&self) -> f32 {
        self.owed as f32
    }
}
