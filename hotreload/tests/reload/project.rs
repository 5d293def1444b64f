//! A cargo workspace that is written, edited and run. The benchmark uses this too.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

/// Longer than any build of a library.
const PATIENCE: Duration = Duration::from_secs(300);

pub(crate) struct Project {
    root: PathBuf,
    _lock: File,
}

impl Project {
    /// Waits until nothing else uses the workspace `name`, whose members are `*/Cargo.toml`. It
    /// stays on disk, and builds in Jogak's own target folder with the same versions and profile,
    /// so that little is compiled twice.
    pub(crate) fn open(name: &str, jogak: &Path) -> Self {
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        fs::create_dir_all(&root).unwrap();
        let lock = File::create(root.join("in-use")).unwrap();
        lock.lock().unwrap();
        let project = Self { root, _lock: lock };
        let dependency = |name: &str, folder: &str, rest: &str| {
            format!("{name} = {{ path = '{}/{folder}'{rest} }}\n", jogak.display())
        };
        let manifest = [
            "[workspace]\nresolver = '3'\nmembers = ['*']\n",
            "[profile.dev]\ndebug = 'line-tables-only'\n",
            "[profile.dev.package.'*']\ndebug = false\n",
            "[profile.dev.package.hecs]\ndebug-assertions = false\n",
            "[workspace.dependencies]\nhecs = '0.11'\nlog = '0.4'\nhot-lib-reloader = '0.8'\n",
            &dependency("jogak-hotreload", "hotreload", ""),
            &dependency("jogak-reflect", "reflect", ", default-features = false"),
            &dependency("jogak-serialize", "serialize", ", default-features = false"),
        ];
        let lock_file = fs::read_to_string(jogak.join("Cargo.lock")).unwrap();
        if project.write("Cargo.toml", &manifest.concat()) | project.write("seed.lock", &lock_file)
        {
            project.write("Cargo.lock", &lock_file);
        }
        project
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// Saves a file as editors do, unless it has this text already.
    pub(crate) fn write(&self, name: &str, text: &str) -> bool {
        let path = self.path(name);
        let differs = fs::read_to_string(&path).ok().as_deref() != Some(text);
        if differs {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(self.path("saving"), text).unwrap();
            fs::rename(self.path("saving"), path).unwrap();
        }
        differs
    }

    /// Writes a package of one source file: a `lib`, a `cdylib` or a `bin`.
    pub(crate) fn package(&self, name: &str, kind: &str, manifest: &str, source: &str) {
        let head = format!("[package]\nname = '{name}'\nedition = '2024'\n");
        let lib = if kind == "cdylib" { "[lib]\ncrate-type = ['cdylib', 'rlib']\n" } else { "" };
        self.write(&format!("{name}/Cargo.toml"), &[&head, lib, manifest].concat());
        self.write(
            &format!("{name}/src/{}.rs", if kind == "bin" { "main" } else { "lib" }),
            source,
        );
    }

    pub(crate) fn build(&self, arguments: &str) {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(&self.root).args(["build", "--quiet"]).args(arguments.split(' '));
        let output = cargo.arg("--target-dir").arg(self.built("..")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    /// A path from the target folder's `tmp`, such as `../debug/host`.
    pub(crate) fn built(&self, name: &str) -> PathBuf {
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
    }
}

/// A program that answers each line of its input with one line.
pub(crate) struct Program {
    child: Child,
    lines: Receiver<String>,
}

impl Program {
    pub(crate) fn start(command: &mut Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).env("RUST_BACKTRACE", "0");
        let mut child = command.spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Self { child, lines }
    }

    #[track_caller]
    pub(crate) fn ask(&mut self, line: &str) -> String {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
        let answer = self.lines.recv_timeout(PATIENCE);
        answer.unwrap_or_else(|why| panic!("no answer to `{line}`: {why}"))
    }

    /// Ends its input, and checks that it ends well.
    pub(crate) fn finish(mut self) {
        drop(self.child.stdin.take());
        assert!(self.child.wait().unwrap().success());
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
