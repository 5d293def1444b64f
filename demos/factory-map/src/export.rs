//! The whole map as a PNG.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread::JoinHandle;
use std::time::Duration;

use glam::UVec2;
use jogak_render_vk::{Gpu, Texture};
use jogak_shell::anyhow::{Context, Result, anyhow};
use jogak_shell::{Executor, Stage};

use crate::{Factory, Filter, Picture, View};

/// The picture's longer side. Every Vulkan device can draw this.
const SIDE: f32 = 4096.0;

fn whole(factory: &Factory) -> View {
    let shape = factory.bounds().half_size() + 1.0;
    let size = (shape * (SIDE / shape.max_element())).round().as_uvec2().max(UVec2::splat(256));
    View::fitting(factory.bounds(), size, 0.0)
}

fn write(gpu: &Gpu, texture: &Texture, path: &Path) -> Result<()> {
    jogak_shell::write_png(path, texture.size(), &texture.read(gpu)?)
}

/// Exports now, however long that takes.
pub fn export(gpu: &Gpu, factory: &Factory, filter: &Filter, path: &Path) -> Result<()> {
    let (view, mut picture, mut executor) =
        (whole(factory), Picture::new(gpu), Executor::default());
    picture.plan(factory, &view, filter, &mut executor)?;
    executor.run(Duration::MAX);
    picture.collect().record(&mut gpu.frame()?)?;
    write(gpu, picture.finished(&view, filter).context("the picture is unfinished")?, path)
}

/// An export that stalls no frame: painted within the budget, and compressed on a thread.
pub struct Export {
    /// Where it goes.
    pub path: PathBuf,
    gpu: Gpu,
    view: View,
    filter: Filter,
    picture: Picture,
    writer: Option<JoinHandle<Result<()>>>,
}

impl Export {
    /// Starts to paint the factory as it is now.
    pub fn start(
        gpu: &Gpu,
        factory: &Factory,
        filter: &Filter,
        path: PathBuf,
        executor: &mut Executor,
    ) -> Result<Self> {
        let (view, mut picture) = (whole(factory), Picture::new(gpu));
        picture.plan(factory, &view, filter, executor)?;
        Ok(Self { path, gpu: gpu.clone(), view, filter: filter.clone(), picture, writer: None })
    }

    /// Call it after the executor has run, until it gives the outcome.
    pub fn update(&mut self, stage: &mut Stage) -> Option<Result<()>> {
        if self.writer.is_some() {
            let ended = self.writer.take_if(|writer| writer.is_finished())?.join();
            return Some(ended.unwrap_or_else(|_| Err(anyhow!("the export failed"))));
        }
        let strokes = self.picture.collect();
        stage.before_picture(|frame| strokes.record(frame));
        let texture = self.picture.finished(&self.view, &self.filter)?.clone();
        let (gpu, path, (recorded, wait)) = (self.gpu.clone(), self.path.clone(), mpsc::channel());
        stage.before_picture(move |_| {
            let _ = recorded.send(());
            Ok(())
        });
        self.writer = Some(std::thread::spawn(move || {
            // The last strokes are never recorded if the window closes first.
            wait.recv_timeout(Duration::from_secs(60))?;
            write(&gpu, &texture, &path)
        }));
        None
    }

    /// How far it has come.
    pub fn progress(&self) -> f32 {
        if self.writer.is_some() { 1.0 } else { self.picture.progress().unwrap_or(0.0) }
    }
}

impl Drop for Export {
    /// Leaves no half-written file.
    fn drop(&mut self) {
        let _ = self.writer.take().map(JoinHandle::join);
    }
}
