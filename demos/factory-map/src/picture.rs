//! The map's cached texture, and the redrawing that keeps it true.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use glam::{UVec2, Vec2};
use jogak_render_vk::{Canvas, Frame, Gpu, Load, Result, Sprite, Texture};
use jogak_shell::{Executor, Task};

use crate::paint::{Painter, Pixels, pixels_of};
use crate::{Change, Factory, Filter, Progress, View};

/// More changed regions than this are redrawn as one.
const MAX_PATCHES: usize = 32;
/// A redraw that is out of date may still finish in this many frames, so that a small map keeps up
/// with a drag.
const GRACE_FRAMES: u32 = 8;

/// Canvases that have been drawn, kept for their memory.
type Spares = Arc<Mutex<Vec<Canvas>>>;

/// What a frame painted. It must be recorded, on any thread, before the picture is shown.
#[must_use]
pub struct Strokes {
    canvases: Vec<(Canvas, Texture)>,
    spares: Spares,
}

impl Strokes {
    /// Draws into the cached textures.
    pub fn record(self, frame: &mut Frame) -> Result<()> {
        let mut canvases = self.canvases.iter();
        canvases.try_for_each(|(canvas, texture)| canvas.draw(frame, texture, Load::Keep).map(drop))
    }
}

impl Drop for Strokes {
    fn drop(&mut self) {
        let Ok(mut spares) = self.spares.lock() else { return };
        for (mut canvas, _) in self.canvases.drain(..) {
            canvas.clear();
            spares.push(canvas);
        }
    }
}

/// A texture of one view through one filter.
struct Sheet {
    texture: Texture,
    view: View,
    filter: Rc<Filter>,
    /// Whether it is of a factory that has since been replaced.
    obsolete: bool,
    dirty: Vec<Pixels>,
    painting: Option<Task<()>>,
    canvas: Rc<RefCell<Canvas>>,
    progress: Progress,
    /// How many times painting has ended. The first time covers the whole sheet.
    rounds: u32,
    frames: u32,
}

impl Sheet {
    fn shows(&self, view: &View, filter: &Filter) -> bool {
        !self.obsolete && self.view == *view && *self.filter == *filter
    }

    fn is_clean(&self) -> bool {
        self.painting.is_none() && self.dirty.is_empty()
    }

    fn soil(&mut self, pixels: Pixels) {
        self.dirty.push(pixels);
        if self.dirty.len() > MAX_PATCHES {
            let all = self.dirty.drain(..).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
            self.dirty.extend(all);
        }
    }

    /// Starts to paint what is dirty, from the factory as it is now.
    fn start(&mut self, factory: &Factory, executor: &mut Executor) {
        if self.painting.is_some() || self.dirty.is_empty() {
            return;
        }
        let (factory, filter, view) = (factory.clone(), self.filter.clone(), self.view);
        let (canvas, progress) = (self.canvas.clone(), self.progress.clone());
        let regions = std::mem::take(&mut self.dirty);
        self.painting = Some(executor.spawn(async move |budget| {
            let painter = Painter {
                factory: &factory,
                filter: &filter,
                view,
                canvas: &canvas,
                progress: &progress,
            };
            for pixels in regions {
                painter.paint(pixels, budget).await;
            }
        }));
    }

    /// The first round leaves frame by frame. A patch leaves whole, or it would flicker.
    fn collect(&mut self, strokes: &mut Strokes) {
        let ended = self.painting.take_if(|task| task.take().is_some()).is_some();
        if ended || self.rounds == 0 {
            let spare = strokes.spares.lock().ok().and_then(|mut spares| spares.pop());
            let canvas = self.canvas.replace(spare.unwrap_or_default());
            strokes.canvases.push((canvas, self.texture.clone()));
        }
        self.rounds = self.rounds.saturating_add(ended.into());
        self.frames = self.frames.saturating_add(1);
    }
}

/// Edits are patched into the sheet on show. A new view or filter gets a second sheet, and until
/// that is ready the first is shown moved and scaled.
pub struct Picture {
    gpu: Gpu,
    shown: Option<Sheet>,
    next: Option<Sheet>,
    unused: Option<Texture>,
    spares: Spares,
    full_redraws: u64,
}

impl Picture {
    /// A picture of nothing yet.
    pub fn new(gpu: &Gpu) -> Self {
        let spares = Spares::default();
        Self { gpu: gpu.clone(), shown: None, next: None, unused: None, spares, full_redraws: 0 }
    }

    /// Notes a change of the factory.
    pub fn invalidate(&mut self, change: Change) {
        for sheet in self.shown.iter_mut().chain(&mut self.next).filter(|sheet| !sheet.obsolete) {
            match change {
                Change::Everything => sheet.obsolete = true,
                Change::Region(bounds) => {
                    pixels_of(bounds, &sheet.view)
                        .into_iter()
                        .for_each(|pixels| sheet.soil(pixels));
                }
            }
        }
    }

    /// Starts the coroutines that are needed. Call it before the executor runs.
    pub fn plan(
        &mut self,
        factory: &Factory,
        view: &View,
        filter: &Filter,
        executor: &mut Executor,
    ) -> Result<()> {
        let current = self.shown.as_ref().is_some_and(|sheet| sheet.shows(view, filter));
        let hopeless = |next: &mut Sheet| {
            current || next.obsolete || (!next.shows(view, filter) && next.frames > GRACE_FRAMES)
        };
        if let Some(abandoned) = self.next.take_if(hopeless) {
            self.unused = Some(abandoned.texture);
        }
        if !current && self.next.is_none() {
            let unused = self.unused.take().filter(|texture| texture.size() == view.size);
            self.next = Some(Sheet {
                texture: unused.map_or_else(|| Texture::target(&self.gpu, view.size), Ok)?,
                view: *view,
                filter: Rc::new(filter.clone()),
                obsolete: false,
                dirty: vec![[UVec2::ZERO, view.size]],
                painting: None,
                canvas: Rc::default(),
                progress: Progress::default(),
                rounds: 0,
                frames: 0,
            });
            self.full_redraws += 1;
        }
        for sheet in self.next.iter_mut().chain(&mut self.shown).filter(|sheet| !sheet.obsolete) {
            sheet.start(factory, executor);
        }
        Ok(())
    }

    /// Takes what was painted. Call it after the executor has run.
    pub fn collect(&mut self) -> Strokes {
        let mut strokes = Strokes { canvases: Vec::new(), spares: self.spares.clone() };
        self.shown.iter_mut().chain(&mut self.next).for_each(|sheet| sheet.collect(&mut strokes));
        // A second round takes in the edits made during the first.
        if let Some(ready) = self.next.take_if(|next| next.is_clean() || next.rounds > 1) {
            self.unused = self.shown.replace(ready).map(|sheet| sheet.texture);
        }
        strokes
    }

    /// The texture, if it is of this view and filter with nothing left to paint.
    pub fn finished(&self, view: &View, filter: &Filter) -> Option<&Texture> {
        let sheet = self.shown.as_ref()?;
        (sheet.shows(view, filter) && sheet.is_clean()).then_some(&sheet.texture)
    }

    /// How far a full redraw has come, once it has taken more than a moment.
    pub fn progress(&self) -> Option<f32> {
        let next = self.next.as_ref().filter(|next| next.frames > GRACE_FRAMES)?;
        Some(if next.rounds == 0 { next.progress.get() } else { 1.0 })
    }

    /// How many full redraws have been begun.
    pub fn full_redraws(&self) -> u64 {
        self.full_redraws
    }

    /// Puts the best that there is on the screen. The very first sheet is shown as it fills.
    pub fn show(&self, canvas: &mut Canvas, view: &View) {
        let filling = self.next.as_ref().filter(|next| next.progress.get() > 0.0);
        if let Some(sheet) = self.shown.as_ref().or(filling) {
            let size: Vec2 = sheet.view.size.as_vec2() * (view.zoom / sheet.view.zoom);
            let center = view.pixel(sheet.view.center);
            canvas.sprite(&sheet.texture, &Sprite { center, size, ..Sprite::default() });
        }
    }
}
