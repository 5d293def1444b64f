//! Runs a demo in a window.
//!
//! The main thread never waits for the renderer: it is woken when the renderer is ready, hands over
//! the frame that it has prepared, and prepares the next while that one is drawn.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use glam::UVec2;
use jogak_render_vk::Gpu;
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{CursorGrabMode, Window, WindowId};

use crate::args::DEFAULT_SIZE;
use crate::game::Game;
use crate::painter::Painter;
use crate::{Action, Args, Demo, Stage};

pub(crate) fn run<D: Demo>(
    name: &str,
    args: &Args,
    start: Instant,
    load: impl FnOnce(&Gpu, &mut Stage) -> Result<D>,
) -> Result<()> {
    let events =
        EventLoop::new().context("cannot open a window; with no display, pass --headless")?;
    let mut app = App {
        name,
        args,
        start,
        load: Some(load),
        proxy: events.create_proxy(),
        running: None,
        result: Ok(()),
    };
    events.run_app(&mut app)?;
    app.result
}

struct App<'a, D, L> {
    name: &'a str,
    args: &'a Args,
    start: Instant,
    load: Option<L>,
    proxy: EventLoopProxy<()>,
    running: Option<Running<'a, D>>,
    result: Result<()>,
}

struct Running<'a, D> {
    game: Game<'a, D>,
    window: Arc<Window>,
    egui: egui_winit::State,
    /// Whether a frame is prepared, and whether the renderer can take it.
    prepared: bool,
    ready: bool,
    hidden: bool,
    captured: bool,
    /// How many times each movement of the mouse is reported.
    echoes: f64,
    #[cfg(feature = "gamepad")]
    pads: Option<gilrs::Gilrs>,
}

impl<'a, D: Demo, L: FnOnce(&Gpu, &mut Stage) -> Result<D>> App<'a, D, L> {
    fn open(&self, events: &ActiveEventLoop, load: L) -> Result<Running<'a, D>> {
        let replay = self.args.replay()?;
        let size: Size = match self.args.picture_size(replay.as_ref()) {
            Some(size) => PhysicalSize::new(size.x, size.y).into(),
            None => LogicalSize::new(DEFAULT_SIZE.x, DEFAULT_SIZE.y).into(),
        };
        // A recording has one size.
        let attributes = Window::default_attributes()
            .with_title(self.name)
            .with_inner_size(size)
            .with_resizable(self.args.record.is_none());
        let window = Arc::new(events.create_window(attributes)?);
        let mut surface = jogak_render_vk::Window::new(window.clone(), &self.args.gpu_desc())?;
        surface.vsync = !self.args.no_vsync;

        let (painter, proxy) =
            (Painter::new(&surface.gpu().clone(), Some(surface), self.start)?, self.proxy.clone());
        let game = Game::new(self.args, replay, painter, load, move || _ = proxy.send_event(()))?;
        let scale = Some(window.scale_factor() as f32);
        let egui = egui_winit::State::new(
            game.egui.clone(),
            egui::ViewportId::ROOT,
            &window,
            scale,
            None,
            Some(4096),
        );
        Ok(Running {
            game,
            window,
            egui,
            prepared: false,
            ready: true,
            hidden: false,
            captured: false,
            echoes: 1.0,
            #[cfg(feature = "gamepad")]
            pads: gilrs::Gilrs::new().ok(),
        })
    }
}

impl<D: Demo> Running<'_, D> {
    /// Does all that can be done without waiting. While the window is minimised, nothing is drawn.
    fn advance(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let size = UVec2::from(<[u32; 2]>::from(self.window.inner_size()));
        if size.min_element() == 0 || self.hidden {
            self.game.demo.update_hidden();
            events.set_control_flow(ControlFlow::wait_duration(Duration::from_millis(100)));
            return Ok(());
        }
        events.set_control_flow(ControlFlow::Wait);
        while !self.game.is_over() {
            if !self.prepared {
                #[cfg(feature = "gamepad")]
                if let Some(pads) = &mut self.pads {
                    crate::gamepad::poll(pads, &mut self.game.actions);
                }
                let mut output = self.game.step(self.egui.take_egui_input(&self.window), size)?;
                self.follow_capture();
                if self.captured {
                    output.cursor_icon = egui::CursorIcon::None;
                }
                self.egui.handle_platform_output(&self.window, output);
            }
            self.prepared = !self.ready;
            if !std::mem::take(&mut self.ready) {
                break;
            }
            self.game.submit()?;
        }
        Ok(())
    }

    fn follow_capture(&mut self) {
        let wanted = self.game.stage.captures_pointer && self.window.has_focus();
        if std::mem::replace(&mut self.captured, wanted) != wanted {
            // X11 can only confine the pointer, and macOS only lock it.
            let modes: &[_] = match wanted {
                true => &[CursorGrabMode::Locked, CursorGrabMode::Confined],
                false => &[CursorGrabMode::None],
            };
            let grab = modes.iter().find(|&&mode| self.window.set_cursor_grab(mode).is_ok());
            // An X server sends raw motion to whoever has grabbed the pointer, and again to whoever
            // listens on the root window. winit does both.
            let handle = self.window.window_handle().map(|handle| handle.as_raw());
            let is_x11 = matches!(handle, Ok(RawWindowHandle::Xlib(_) | RawWindowHandle::Xcb(_)));
            self.echoes = if is_x11 && grab == Some(&CursorGrabMode::Confined) { 2.0 } else { 1.0 };
        }
    }
}

impl<D: Demo, L: FnOnce(&Gpu, &mut Stage) -> Result<D>> ApplicationHandler for App<'_, D, L> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let Some(load) = self.load.take() else { return };
        self.result = self.open(events, load).map(|running| self.running = Some(running));
    }

    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        self.running.iter_mut().for_each(|running| running.ready = true);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(running) = &mut self.running else { return };
        let _ = running.egui.on_window_event(&running.window, &event);
        match event {
            WindowEvent::CloseRequested if running.game.demo.may_close() => events.exit(),
            WindowEvent::CloseRequested => running.window.set_minimized(false),
            WindowEvent::Destroyed => events.exit(),
            // A run of so many frames must end, even if nobody is looking.
            WindowEvent::Occluded(hidden) => running.hidden = hidden && self.args.frames.is_none(),
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let Some(running) = self.running.as_mut().filter(|running| running.captured)
            && let DeviceEvent::MouseMotion { delta: (x, y) } = event
        {
            running
                .game
                .actions
                .push(Action::Look([x, y].map(|counts| (counts / running.echoes) as f32)));
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if let Some(running) =
            self.running.as_mut().filter(|_| self.result.is_ok() && !events.exiting())
        {
            self.result = running.advance(events);
        }
        if self.result.is_err()
            || self.running.as_ref().is_some_and(|running| running.game.is_over())
        {
            events.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(running) = self.running.take() {
            self.result = running.game.finish(std::mem::replace(&mut self.result, Ok(())));
        }
    }
}
