//! The engine and the editor with 100,000 actors, beside themselves with 100.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::Duration;

use cpu_time::ThreadTime;
use editor::{Action, Interface, Library, Project, Request, Session};
use fastrand::Rng;
use jogak_bench::Suite;
use jogak_bench::criterion::Bencher;
use jogak_engine::glam::{Quat, Vec3};
use jogak_engine::{Activator, ActorData, Clock, Command, Level, Light, Mesh, Trigger};

const MANY: usize = 100_000;
const FEW: usize = 100;
const PEER: &str = "100 actors";

/// Counts this thread's processor time, so that other work on the machine does not count. What the
/// routine returns is dropped outside it.
fn time<T>(bencher: &mut Bencher, mut routine: impl FnMut() -> T) {
    bencher.iter_custom(|iterations| {
        let once = |_| {
            let start = ThreadTime::now();
            let _result = black_box(routine());
            start.elapsed()
        };
        (0..iterations).map(once).sum()
    });
}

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

fn main() -> std::io::Result<()> {
    let (mut suite, folder) = (Suite::new("engine"), tempfile::tempdir()?);
    let [few, many] = [FEW, MANY].map(|actors| write_level(folder.path(), actors, "jogak"));
    let text = write_level(folder.path(), MANY, "json5");
    suite.ours("open-binary", |bencher| time(bencher, || open(&many)));
    suite.ours("open-json5", |bencher| time(bencher, || open(&text)));

    let mut session = open(&many);
    suite.ours("checkpoint", |bencher| time(bencher, || session.level().checkpoint().unwrap()));
    suite.ours("autosave", |bencher| {
        time(bencher, || session.level().level().unwrap().to_bytes().unwrap());
    });
    suite.ours("idle-frame", |bencher| time(bencher, || frame(&mut session)));
    session.line().send(Request::Play(true));
    frame(&mut session);
    suite.ours("idle-frame-playing", |bencher| time(bencher, || frame(&mut session)));

    for (case, editing) in [("panels", false), ("panels-editing", true)] {
        let (mut large, mut small) = (panels(&many, editing), panels(&few, editing));
        suite.ours(case, |bencher| time(bencher, &mut large));
        suite.peer(case, PEER, |bencher| time(bencher, &mut small));
    }
    suite.finish()
}
