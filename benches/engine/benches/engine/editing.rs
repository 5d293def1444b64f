//! The editor's own session and panels, without the renderer.

use std::cell::LazyCell;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::Duration;

use editor::{Action, Interface, Library, Project, Request, Session};
use fastrand::Rng;
use jogak_bench::Suite;
use jogak_engine::glam::{Quat, Vec3};
use jogak_engine::{Activator, ActorData, Clock, Command, Level, Light, Mesh, Trigger};

use crate::{MOST_AS_TEXT, Watch, case, watched};

/// Meshes, all at the top level, which is the outliner's worst case. One in a hundred also has a
/// light and is saveable, and one in a thousand is a trigger.
fn write_level(folder: &Path, actors: usize, extension: &str) -> PathBuf {
    let mut random = Rng::with_seed(1);
    let actor = |index: usize| {
        let place = Vec3::new(random.f32(), 0.0, random.f32()) * (actors as f32).sqrt() * 3.0;
        let mut actor = ActorData::new(&format!("Actor {index}")).at(place).with(Mesh::default());
        actor.transform.rotation = Quat::from_rotation_y(random.f32() * 6.0);
        actor.info.saveable = index.is_multiple_of(100);
        match index {
            1 => actor.with(Activator),
            _ if index % 1000 == 2 => actor.with(Trigger::default()),
            _ if actor.info.saveable => actor.with(Light::default()),
            _ => actor,
        }
    };
    let path = folder.join(format!("{actors}.{extension}"));
    Level::new((0..actors).map(actor).collect()).save(&path).unwrap();
    path
}

/// All that the game thread does in a frame, but for the renderer's part.
fn frame(session: &mut Session) {
    session.update(Duration::ZERO, Clock::STEP, &());
    session.take_changes();
    session.publish(&());
}

/// As far as the first snapshot.
fn open(path: &Path) -> Session {
    let project = Project { level: Some(path.into()), ..Project::default() };
    let mut session = Session::open(project, Library::default(), None).unwrap();
    frame(&mut session);
    session
}

/// A frame of both threads, with an actor in the inspector and the outliner scrolled to it.
fn panels(path: &Path, editing: bool) -> impl FnMut() + use<> {
    let mut session = open(path);
    let (line, world) = (session.line(), session.level());
    let actor = world.guid(world.actors().nth(world.len() / 200 * 100).unwrap());
    line.send(Request::Select(Some(actor), false));
    line.send(Request::Focus);
    let (mut interface, context) = (Interface::new(line.clone()), egui::Context::default());
    let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(1920.0, 1080.0)));
    let mut frames = 0;
    move || {
        frames += 1;
        if editing {
            let command = Command::set(actor, "Transform", "translation.y", (frames % 9) as f32);
            let (label, command) = ("Move".into(), command.unwrap());
            line.send(Request::Act(Action::Edit { label, command, continues: true }));
        }
        frame(&mut session);
        let input = egui::RawInput { screen_rect, ..egui::RawInput::default() };
        let mut output = context.run_ui(input, |ui| interface.show(ui));
        black_box(context.tessellate(std::mem::take(&mut output.shapes), 1.0));
        output.textures_delta.clear();
    }
}

fn ask(session: &mut Session, request: Request) {
    session.line().send(request);
    frame(session);
}

pub(crate) fn cases(suite: &mut Suite, folder: &Path, actors: usize) {
    let [few, many, text] = [(100, "jogak"), (actors, "jogak"), (actors, "json5")]
        .map(|(actors, extension)| LazyCell::new(move || write_level(folder, actors, extension)));
    let reopen = |path: &mut &PathBuf, watch: &mut Watch| drop(watch.time(|| open(path)));
    case(suite, "open-binary", || &*many, reopen);
    if actors <= MOST_AS_TEXT {
        case(suite, "open-json5", || &*text, reopen);
    }
    let opened = || open(&many);
    let selected = || {
        let mut session = opened();
        let actor = session.level().guid(session.level().actors().nth(actors / 2).unwrap());
        ask(&mut session, Request::Select(Some(actor), false));
        (session, actor)
    };
    case(suite, "checkpoint", opened, |session, watch| {
        drop(watch.time(|| session.level().checkpoint().unwrap()))
    });
    case(suite, "idle-frame", opened, |session, watch| watch.time(|| frame(session)));
    let playing = || {
        let mut session = opened();
        ask(&mut session, Request::Play(true));
        session
    };
    case(suite, "idle-frame-playing", playing, |session, watch| watch.time(|| frame(session)));
    case(suite, "play", opened, |session, watch| {
        watch.time(|| ask(session, Request::Play(true)));
        ask(session, Request::Play(false));
    });
    case(suite, "search", opened, |session, watch| {
        watch.time(|| ask(session, Request::Search("actor 9".into())))
    });
    case(suite, "delete-one", selected, |(session, _), watch| {
        watch.time(|| ask(session, Request::Delete));
        ask(session, Request::Act(Action::Undo));
    });
    case(suite, "autosave", selected, |(session, actor), watch| {
        let command = Command::set(*actor, "Transform", "translation.y", 1.0).unwrap();
        ask(session, Request::Act(Action::edit("Move", command)));
        watch.time(|| session.update(Duration::from_secs(60), 0.0, &()));
        session.finish(true).unwrap();
    });
    for (name, editing) in [("panels", false), ("panels-editing", true)] {
        case(suite, name, || panels(&many, editing), |frame, watch| watch.time(frame));
        let mut small = LazyCell::new(|| panels(&few, editing));
        suite.peer(name, "(100 actors)", |bencher| {
            let frame = &mut *small;
            watched(bencher, |watch| watch.time(&mut *frame));
        });
    }
}
