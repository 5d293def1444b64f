//! One frame's work, within its budget.

use std::time::{Duration, Instant};

use glam::{UVec2, Vec2};
use jogak_net::Session;
use jogak_render_vk::Gpu;
use jogak_shell::Executor;
use jogak_shell::anyhow::Result;

use crate::{Filter, Model, Picture, Source, Strokes, View};

/// How near the pointer must be to a building, in pixels.
const REACH: f32 = 2.0;

/// A model and its picture.
pub struct Map {
    /// Runs the loading, the painting and the encoding for joiners.
    pub executor: Executor,
    /// What is built.
    pub model: Model,
    /// What is drawn.
    pub picture: Picture,
    /// Change it freely; the picture follows.
    pub view: View,
    /// Likewise.
    pub filter: Filter,
    /// The pixels at the left that a panel hides.
    pub covered: f32,
    /// Whether the view is still to be fitted to the factory.
    pub unfitted: bool,
}

impl Map {
    /// An empty map.
    pub fn new(gpu: &Gpu, size: UVec2, session: Option<Session>) -> Self {
        Self {
            executor: Executor::default(),
            model: Model::new(session),
            picture: Picture::new(gpu),
            view: View { center: Vec2::ZERO, zoom: 1.0, size },
            filter: Filter::default(),
            covered: 0.0,
            unfitted: true,
        }
    }

    /// Starts to load a factory.
    pub fn load(&mut self, source: Source) {
        self.model.load(source, &mut self.executor);
    }

    /// Works for about `budget`, network included. `now` is the network's clock.
    pub fn frame(&mut self, now: Duration, budget: Duration) -> Result<Strokes> {
        let start = Instant::now();
        self.model.update(now, &mut self.executor, |change| self.picture.invalidate(change))?;
        if let Some(factory) = self.model.factory() {
            if std::mem::take(&mut self.unfitted) {
                self.view = View::fitting(factory.bounds(), self.view.size, self.covered);
            }
            self.picture.plan(factory, &self.view, &self.filter, &mut self.executor)?;
        }
        self.executor.run(budget.saturating_sub(start.elapsed()));
        Ok(self.picture.collect())
    }

    /// Whether the picture shows the model as it is.
    pub fn is_settled(&self) -> bool {
        self.model.is_settled() && self.picture.finished(&self.view, &self.filter).is_some()
    }

    /// The id of the uppermost building on show at a pixel.
    pub fn pick(&self, pixel: Vec2) -> Option<u32> {
        let factory = self.model.factory()?;
        factory.pick(self.view.point(pixel), REACH / self.view.zoom, |building| {
            self.filter.spans(building)
                && self.filter.shows(&factory.classes()[usize::from(building.class)])
        })
    }
}
