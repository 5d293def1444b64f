use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use editor::{Action, Library, PROTOCOL, Request};
use fastrand::Rng;
use jogak_engine::{ActorData, Command, Guid, Light, Mesh};
use jogak_net::{Conditions, Host, Joiner, Secret, Session, Settings, SimulatedLink, Socket};
use jogak_reflect::Value;

use crate::{Editor, edit_game, game, level_file, wait_until};

const LEVEL: &str =
    r#"{name: "A", components: [{Spinner: {speed: 1}}, {Mystery: {depth: 2}}]}, {name: "B"}"#;

/// A host, first in `editors`, and its guests, on a link that loses and reorders packets.
struct Team {
    link: SimulatedLink,
    secret: Secret,
    editors: Vec<Editor>,
    addresses: Vec<SocketAddr>,
}

fn config() -> Settings {
    Settings { patience: Duration::from_secs(8), ..Settings::new(PROTOCOL) }
}

impl Team {
    fn new(level: &Path, library: Library) -> Self {
        let (delay, jitter) = (Duration::from_millis(50), Duration::from_millis(30));
        let (link, secret) =
            (SimulatedLink::new(1, Conditions { loss: 0.1, delay, jitter }), Secret::generate());
        let host = Host::new(link.socket(), &secret, config());
        let addresses = vec![host.address()];
        let editors = vec![Editor::new(Some(level), library, Some(Session::Host(host.into())))];
        Self { link, secret, editors, addresses }
    }

    fn joiner(&self, secret: &Secret) -> Joiner {
        Joiner::new(self.link.socket(), self.addresses[0], secret, config())
    }

    fn join(&mut self, library: Library) {
        let joiner = self.joiner(&self.secret);
        self.addresses.push(joiner.address());
        self.editors.push(Editor::new(None, library, Some(Session::Joiner(joiner.into()))));
    }

    fn frame(&mut self) -> Duration {
        self.editors.iter_mut().for_each(Editor::frame);
        self.link.advance(Duration::from_millis(16))
    }

    #[track_caller]
    fn settle(&mut self) {
        (0..400).for_each(|_| _ = self.frame());
        for (index, editor) in self.editors.iter().enumerate() {
            assert!(editor.level() == self.editors[0].level(), "editor {index} differs");
            let refetched = editor.errors().into_iter().find(|it| it.contains("Fetching"));
            assert_eq!(refetched, None, "every command of the host's must apply at editor {index}");
        }
    }
}

/// An edit to one of a few actors, so that most collide with another editor's.
fn random_request(random: &mut Rng) -> Request {
    let mut pick = || Guid::from(random.u128(1..=24));
    let (actor, other, new) = (pick(), pick(), pick());
    let name = *random.choice(&["Light", "Spinner", "Gem", "Mystery"]).unwrap();
    let set = |component, path, value: Value| Command::set(actor, component, path, value).unwrap();
    let command = match random.u8(..20) {
        0..4 => {
            let data =
                ActorData { guid: Some(new), ..ActorData::new("새 액터") }.with(Light::default());
            let spinner = Value::Object("Spinner".into(), Value::UNIT.into());
            Command::spawn(data.with(spinner), random.bool().then_some(other)).unwrap()
        }
        4 => Command::Despawn { actor },
        5 | 6 => {
            return Request::Move {
                actor,
                parent: random.bool().then_some(other),
                before: Some(new),
            };
        }
        7 | 8 => {
            let component = Value::Object(name.into(), Value::UNIT.into());
            Command::AddComponent { actor, component }
        }
        9 => Command::RemoveComponent { actor, component: name.into() },
        10 | 11 => set("Transform", "translation.x", random.f32().into()),
        12 | 13 => set("Spinner", "speed", (random.f64() * 24.0 - 12.0).into()),
        14 => set("Light", "intensity", random.f32().into()),
        15 => set("Info", "enabled", random.bool().into()),
        16..19 => return Request::Act(Action::Undo),
        _ => return Request::Act(Action::Redo),
    };
    Request::Act(Action::edit("Random", command))
}

#[test]
fn three_editors_agree_after_ten_thousand_conflicting_edits() {
    let ((folder, path), own) = (level_file(LEVEL), tempfile::tempdir().unwrap());
    let mut team = Team::new(&path, game(folder.path()));
    team.join(game(own.path()));
    team.join(Library::default());
    team.settle();
    let mut random = Rng::with_seed(9);
    for frame in 0..2000 {
        for _ in 0..5 {
            team.editors[random.usize(..3)].session.line().send(random_request(&mut random));
        }
        match frame {
            // The first break is resumed. The second outlasts the host's patience.
            200 | 450 => team.link.set_cut(team.addresses[1], frame == 200),
            700 | 1500 => team.link.set_cut(team.addresses[2], frame == 700),
            550 | 600 => team.editors[0].ask(Request::Play(frame == 550)),
            1000 => edit_game(folder.path()),
            1100 => wait_until(|| {
                team.frame();
                team.editors[0].number("A", "Spinner", "steps").is_some()
            }),
            _ => {}
        }
        team.frame();
    }
    team.join(Library::default());
    team.settle();
    assert!(team.editors[3].session.level().len() > 8);
    // The host's autosaves were made from the same commands, on another thread.
    let mut host = team.editors.remove(0);
    let work = host.level();
    host.session.finish(true).unwrap();
    assert!(!host.errors().iter().any(|it| it.contains("autosave")), "{:?}", host.errors());
    let slots = path.with_file_name(".나의 level.json5.autosave");
    let file = slots.read_dir().unwrap().next().unwrap().unwrap().path().join("level.jogak");
    let next = Library::open(&crate::built("editor_next_game"), crate::workspace).unwrap();
    assert!(Editor::new(Some(&file), next, None).level() == work);
    team.editors.insert(0, host);
    assert_eq!(team.editors[1].number("A", "Spinner", "steps"), Some(7.0));
    assert!(team.editors[1].errors().iter().any(|it| it.contains("there is no actor")));
}

#[test]
fn undo_takes_back_only_ones_own_edits_and_selections_are_shown() {
    let (_folder, path) = level_file(LEVEL);
    let mut team = Team::new(&path, Library::default());
    team.join(Library::default());
    team.settle();
    let a = team.editors[0].guid("A");
    for (editor, axis, value) in [(1, "x", 1.0), (1, "y", 2.0), (0, "y", 3.0), (0, "z", 4.0)] {
        team.editors[editor].set("A", "Transform", &format!("translation.{axis}"), value);
        team.settle();
    }
    for request in
        [Request::Act(Action::Undo), Request::Act(Action::Undo), Request::Select(Some(a), false)]
    {
        team.editors[1].ask(request);
    }
    team.settle();
    let world = team.editors[1].session.level();
    assert_eq!(world.position(world.find(a).unwrap()).to_array(), [0.0, 3.0, 4.0]);
    assert!(team.editors[1].errors()[0].contains("someone has edited it since"));
    let shown = team.editors[0].session.line().snapshot();
    assert!(matches!(shown.peers[..], [(1, actor, _)] if actor == a));

    // Undoing a creation would take another's work with it.
    team.editors[1].edit(Command::spawn(ActorData::new("Guest's"), None).unwrap());
    team.settle();
    let parent = team.editors[0].guid("Guest's");
    team.editors[0].edit(Command::spawn(ActorData::new("Host's"), Some(parent)).unwrap());
    team.editors[1].ask(Request::Act(Action::Undo));
    team.settle();
    assert_eq!(team.editors[1].session.level().len(), 4);
}

#[test]
fn a_wrong_secret_or_a_malformed_message_changes_nothing() {
    let (_folder, path) = level_file(LEVEL);
    let mut team = Team::new(&path, Library::default());
    let (before, delete) =
        (team.editors[0].level(), Command::Despawn { actor: team.editors[0].guid("B") });
    let stranger = Session::Joiner(team.joiner(&Secret::generate()).into());
    let mut stranger = Editor::new(None, Library::default(), Some(stranger));
    let (mut garbler, mut socket, mut random) =
        (team.joiner(&team.secret), team.link.socket(), Rng::with_seed(1));
    let whole = jogak_serialize::to_bytes(&vec![delete.clone()]).unwrap();
    for frame in 0..400 {
        let noise = Vec::from_iter((0..frame).map(|_| random.u8(..)));
        socket.send(&noise, team.addresses[0]);
        for message in [&noise[..], &whole[..whole.len().min(frame)]] {
            garbler.send(message).unwrap();
        }
        stranger.edit(delete.clone());
        garbler.poll(team.frame());
    }
    assert!(garbler.is_connected() && !stranger.session.has_level());
    assert_eq!(team.editors[0].level(), before);
    assert!(!team.editors[0].session.line().snapshot().unsaved);
}

#[test]
fn a_guest_reaches_no_file_outside_the_project() {
    let ((_folder, path), (_elsewhere, private)) =
        (level_file(LEVEL), level_file(r#"{name: "Private"}"#));
    let mut team = Team::new(&path, Library::default());
    team.join(Library::default());
    team.settle();
    let steps = Vec::from_iter(private.iter().rev().take(2).map(|step| step.to_str().unwrap()));
    for path in [private.to_str().unwrap(), &format!("../{}/{}", steps[1], steps[0])] {
        let actor = ActorData::new("Probe").with(jogak_engine::Prefab { path: path.into() });
        team.editors[1].edit(Command::spawn(actor.with(Mesh::new(path)), None).unwrap());
    }
    team.settle();
    assert_eq!(team.editors[0].session.level().find_named("Private"), None);
    let errors = team.editors[0].errors();
    assert_eq!(errors.iter().filter(|it| it.contains("within the project's folder")).count(), 2);
}
