//! Presets, and choosing among them by frame time.

use crate::{Lighting, Settings};

/// How much is spent on the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quality {
    /// For a software driver: as `Low`, with no reflections, and the light grid in place of volumes.
    Lowest,
    /// No ambient occlusion, reflections only where they are sharp, and a small shadow atlas.
    Low,
    /// Everything, with coarser shadows and meshes.
    Medium,
    /// Everything, with ambient occlusion and reflections at half resolution.
    #[default]
    High,
    /// Everything at full resolution.
    Ultra,
}

impl Quality {
    /// Fits `settings` to this preset. What they switch off stays off, a smaller shadow atlas stays
    /// small, and matters of look stay.
    pub fn apply(self, settings: &mut Settings) {
        let (atlas_height, lod_error) = match self {
            Self::Lowest | Self::Low => (1024, 2.0),
            Self::Medium => (2048, 1.0),
            Self::High => (4096, 0.5),
            Self::Ultra => (4096, 0.25),
        };
        settings.shadow_atlas_height = settings.shadow_atlas_height.min(atlas_height);
        settings.lod_error = if settings.lod_error > 0.0 { lod_error } else { 0.0 };
        settings.ao = settings.ao.filter(|_| self >= Self::Medium);
        settings.ssr = settings.ssr.filter(|_| self >= Self::Low);
        if self == Self::Lowest && settings.lighting == Lighting::Volumes {
            settings.lighting = Lighting::Clustered;
        }
        if self == Self::Low {
            settings.ssr.iter_mut().for_each(|ssr| ssr.max_roughness = ssr.max_roughness.min(0.3));
        }
        settings.ao.iter_mut().for_each(|ao| ao.half_resolution = self < Self::Ultra);
        settings.ssr.iter_mut().for_each(|ssr| ssr.half_resolution = self < Self::Ultra);
    }
}

/// Presets and render scales, from the dearest to the cheapest, with a guess at what each costs.
const LADDER: [(Quality, f32, f32); 9] = [
    (Quality::High, 1.0, 1.0),
    (Quality::High, 0.85, 0.75),
    (Quality::Medium, 0.85, 0.65),
    (Quality::Medium, 0.7, 0.46),
    (Quality::Low, 0.7, 0.37),
    (Quality::Low, 0.55, 0.25),
    (Quality::Lowest, 0.5, 0.16),
    (Quality::Lowest, 0.37, 0.1),
    (Quality::Lowest, 0.25, 0.06),
];

/// Frames whose median decides, so that one hitch changes nothing.
const WINDOW: usize = 7;
/// Frames ignored after a change, which were in flight or had pipelines to build.
const SETTLING: u32 = 4;

/// Picks a preset and a render scale that keep frames within a budget.
#[derive(Clone, Debug)]
pub struct QualityGovernor {
    budget_ms: f32,
    rung: usize,
    recent: [f32; WINDOW],
    since_change: u32,
    /// Frames to wait before trying a dearer rung. It doubles whenever one proves too dear.
    patience: u32,
}

impl QualityGovernor {
    /// Starts at the highest quality.
    pub fn new(budget_ms: f32) -> Self {
        Self { budget_ms, rung: 0, recent: [0.0; WINDOW], since_change: 0, patience: 30 }
    }

    /// Takes the time that a frame's work took, without any wait for vsync.
    pub fn observe(&mut self, milliseconds: f32) {
        self.recent[self.since_change as usize % WINDOW] = milliseconds;
        self.since_change = self.since_change.wrapping_add(1);
        if self.since_change < SETTLING + WINDOW as u32 {
            return;
        }
        let mut sorted = self.recent;
        sorted.sort_unstable_by(f32::total_cmp);
        let cost = |rung: usize| sorted[WINDOW / 2] * LADDER[rung].2 / LADDER[self.rung].2;
        let rung = if cost(self.rung) > self.budget_ms {
            (self.rung..LADDER.len())
                .find(|&rung| cost(rung) <= self.budget_ms)
                .unwrap_or(LADDER.len() - 1)
        } else if self.rung > 0
            && self.since_change > self.patience
            && cost(self.rung - 1) < 0.85 * self.budget_ms
        {
            self.rung - 1
        } else {
            self.rung
        };
        if rung > self.rung {
            self.patience = (2 * self.patience).min(4000);
        }
        if rung != self.rung {
            (self.rung, self.since_change) = (rung, 0);
        }
    }

    /// The preset and the render scale to use now.
    pub fn choice(&self) -> (Quality, f32) {
        (LADDER[self.rung].0, LADDER[self.rung].1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs a machine whose costs are not the ladder's guesses. Returns its last time, and the changes.
    fn run(governor: &mut QualityGovernor, full_ms: f32, frames: u32) -> (f32, usize) {
        let (mut time, mut changes) = (0.0, 0);
        for frame in 0..frames {
            let (quality, scale) = governor.choice();
            time = 1.0 + full_ms * scale * scale * [0.45, 0.6, 0.8, 1.0, 2.0][quality as usize];
            governor.observe(if frame % 50 == 7 { 500.0 } else { time });
            changes += usize::from(governor.choice() != (quality, scale));
        }
        (time, changes)
    }

    #[test]
    fn the_lowest_preset_alone_drops_reflections_and_volumes() {
        let under = |quality: Quality| {
            let mut settings = Settings { lighting: Lighting::Volumes, ..Settings::default() };
            quality.apply(&mut settings);
            (settings.ssr.is_some(), settings.lighting)
        };
        assert_eq!(under(Quality::Lowest), (false, Lighting::Clustered));
        assert_eq!(under(Quality::Low), (true, Lighting::Volumes));
    }

    #[test]
    fn it_settles_within_the_budget_and_recovers() {
        for full_ms in [5.0, 20.0, 60.0, 150.0] {
            let mut governor = QualityGovernor::new(16.0);
            assert!(run(&mut governor, full_ms, 50).0 <= 16.0);
            assert!(run(&mut governor, full_ms, 3000).1 <= 10);
            run(&mut governor, 5.0, 30_000);
            assert_eq!(governor.choice(), (Quality::High, 1.0));
        }
    }
}
