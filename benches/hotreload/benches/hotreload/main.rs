//! One small game under jogak-hotreload and under hot-lib-reloader, each in a real host process.

#[path = "../../../../hotreload/tests/reload/project.rs"]
mod project;
mod watching;

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use jogak_bench::Suite;
use jogak_bench::criterion::Bencher;
use project::{Program, Project};

const PEER: &str = "hot-lib-reloader";

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Ours,
    /// With these further arguments to its macro.
    Peer(&'static str),
}

/// A host and its library. Edits are timed in the dev profile, and calls in release.
struct Session<'a> {
    project: &'a Project,
    side: Side,
    host: Program,
    version: u64,
}

impl<'a> Session<'a> {
    fn start(project: &'a Project, side: Side, release: bool) -> Self {
        let host = |source: &str| [include_str!("fixture/serve.rs"), source].concat();
        let name = if let Side::Peer(settings) = side {
            let needs = "[dependencies]\nhot-lib-reloader.workspace = true\n\
                peer-game.path = '../peer-game'\n";
            let source = include_str!("fixture/peer_host.rs").replace("DEBOUNCE", settings);
            project.package("peer-host", "bin", needs, &host(&source));
            "peer-host"
        } else {
            let needs = "[dependencies]\njogak-hotreload.workspace = true\n";
            project.package("our-api", "lib", needs, include_str!("fixture/our_api.rs"));
            let needs = format!("{needs}our-api.path = '../our-api'\n");
            project.package("our-host", "bin", &needs, &host(include_str!("fixture/our_host.rs")));
            "our-host"
        };
        write_game(project, side, 0);
        let (flag, folder) = if release { (" --release", "release") } else { ("", "debug") };
        project.build(&format!("-p {name} -p {}{flag}", name.replace("host", "game")));

        let host = Program::start(&mut Command::new(project.built(&format!("../{folder}/{name}"))));
        let mut session = Self { project, side, host, version: 0 };
        assert_eq!([session.ask("step", 2), session.ask("step", 3)], [2, 5]);
        session
    }

    fn ask(&mut self, command: &str, number: u64) -> u64 {
        self.host.ask(&format!("{command} {number}")).parse().unwrap()
    }

    /// The time from a save until its code answers, and the part of that after the build.
    fn edit(&mut self) -> (Duration, Duration) {
        self.version += 1;
        let start = Instant::now();
        write_game(self.project, self.side, self.version);
        // The peer leaves building to another tool. This one starts with no delay.
        if self.side != Side::Ours {
            self.project.build("-p peer-game");
        }
        let after_build = Duration::from_nanos(self.ask("await", self.version));
        let whole = start.elapsed();
        assert_eq!(self.ask("step", 0), 5, "the state has survived");
        (whole, after_build)
    }
}

fn write_game(project: &Project, side: Side, version: u64) {
    let (name, needs, source) = match side {
        Side::Peer(_) => ("peer-game", "", include_str!("fixture/peer_game.rs")),
        Side::Ours => (
            "our-game",
            "[dependencies]\njogak-hotreload.workspace = true\njogak-reflect.workspace = true\n\
                our-api.path = '../our-api'\n",
            include_str!("fixture/our_game.rs"),
        ),
    };
    project.package(name, "cdylib", needs, &source.replace("VERSION", &version.to_string()));
}

fn main() -> std::io::Result<()> {
    let mut suite = Suite::new("hotreload");
    let jogak = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let project = Project::open("hotreload-bench", &jogak);

    type Measure = fn(&mut Session, u64) -> Duration;
    let edits: Measure = |session, count| (0..count).map(|_| session.edit().0).sum();
    let calls: Measure = |session, count| Duration::from_nanos(session.ask("time", count));
    // One swap stands for a whole sample, since each takes a build that is not timed.
    let swaps: Measure = |session, count| session.edit().1 * count as u32;
    let tuned = Side::Peer(", file_watch_debounce = 10");
    let cases = [
        ("edit-to-live", false, edits, &[Side::Ours, Side::Peer("")][..]),
        ("short-debounce", false, edits, &[Side::Ours, tuned]),
        ("build-to-live", false, swaps, &[Side::Ours]),
        ("call", true, calls, &[Side::Ours, Side::Peer("")]),
    ];
    suite.counts_heap = false;
    for (case, release, measure, sides) in cases {
        for &side in sides {
            let mut session = None;
            let routine = |bencher: &mut Bencher| {
                let session =
                    session.get_or_insert_with(|| Session::start(&project, side, release));
                bencher.iter_custom(|count| measure(session, count));
            };
            match side {
                Side::Ours => suite.ours(case, routine),
                Side::Peer(_) => suite.peer(case, PEER, routine),
            }
            if let Some(session) = session {
                session.host.finish();
            }
        }
    }
    suite.counts_heap = true;
    watching::run(&mut suite)?;
    suite.finish()
}
