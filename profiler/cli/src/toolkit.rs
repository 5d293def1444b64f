//! The shim and the runtime, compiled once from sources that this command carries.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use object::{Object, ObjectSymbol};

const TARGET: &str = "x86_64-unknown-linux-gnu";
const OLDEST_RUST: (u32, u32) = (1, 95);
const SOURCES: [(&str, &str); 2] = [
    ("shim.rs", include_str!("../runtime/shim.rs")),
    ("runtime.rs", include_str!("../runtime/runtime.rs")),
];
/// The static library in the toolkit's folder.
pub(crate) const SHIM: &str = "jogak_shim";
pub(crate) const RUNTIME: &str = "libruntime.so";

pub(crate) fn check_target(target: &str) -> Result<()> {
    let reason = match target {
        TARGET => return Ok(()),
        _ if target.ends_with("msvc") => "LLVM cannot put exit hooks into MSVC's unwinding code",
        _ => "the hooks are written for x86-64 Linux with glibc",
    };
    bail!(
        "cannot time every function on {target}: {reason}.\nRun this on {TARGET} (on Windows, in \
         WSL), or mark scopes with the jogak-profiler crate, which works on every platform."
    )
}

pub(crate) struct Compiler {
    program: OsString,
    version: String,
}

impl Compiler {
    /// The one that cargo will use in this directory.
    pub(crate) fn find() -> Result<Self> {
        let program = env::var_os("RUSTC").unwrap_or("rustc".into());
        let output = Command::new(&program).arg("-vV").output().context("cannot run rustc")?;
        ensure!(output.status.success(), "rustc: {}", String::from_utf8_lossy(&output.stderr));
        let version = String::from_utf8_lossy(&output.stdout).into_owned();
        let field = |name| version.lines().find_map(|line| line.strip_prefix(name)).unwrap_or("");
        check_target(field("host: "))?;
        let (release, (major, minor)) = (field("release: "), OLDEST_RUST);
        let mut numbers = release.split('.').map(|number| number.parse().unwrap_or(0));
        ensure!(
            (numbers.next(), numbers.next()) >= (Some(major), Some(minor)),
            "this needs Rust {major}.{minor} or later, but the project uses {release}; \
             RUSTUP_TOOLCHAIN=stable chooses another"
        );
        Ok(Self { program, version })
    }

    /// Returns the folder that holds [`SHIM`] and [`RUNTIME`].
    pub(crate) fn build_toolkit(&self, home: &Path) -> Result<PathBuf> {
        let key = crate::hash((&self.version, SOURCES, jogak_profiler::SOURCES));
        let folder = home.join(format!("toolkit-{key:016x}"));
        fs::create_dir_all(folder.join("src/recorder"))?;
        let lock = fs::File::create(folder.join("lock"))?;
        lock.lock()?;
        let archive = folder.join(format!("lib{SHIM}.a"));
        if archive.exists() {
            return Ok(folder);
        }
        eprintln!("   Compiling the runtime of jogak-profile");
        for (path, text) in SOURCES.iter().chain(jogak_profiler::SOURCES) {
            fs::write(folder.join(path), text)?;
        }
        for arguments in [
            r#"src/lib.rs --crate-type=rlib --crate-name=jogak_profiler --cfg=feature="enable" --cfg=feature="hooks""#,
            "runtime.rs --crate-type=cdylib --extern=jogak_profiler=libjogak_profiler.rlib",
            "shim.rs --crate-type=rlib --emit=obj -Ccodegen-units=1",
        ] {
            let mut rustc = Command::new(self.real_program()?);
            rustc.args(["--edition=2024", "-O", "-Cpanic=abort", "--cap-lints=allow"]);
            let status = rustc.args(arguments.split(' ')).current_dir(&folder).status()?;
            ensure!(status.success(), "cannot compile the runtime in {}", folder.display());
        }
        // The archive marks the toolkit as whole, so it appears last, and at once.
        let draft = folder.join("draft.a");
        fs::write(&draft, static_library(&fs::read(folder.join("shim.o"))?)?)?;
        fs::rename(draft, archive)?;
        Ok(folder)
    }

    /// rustup would choose by the toolkit's folder, which need not be inside the project.
    fn real_program(&self) -> Result<PathBuf> {
        let sysroot = Command::new(&self.program).arg("--print=sysroot").output()?.stdout;
        let real = Path::new(String::from_utf8_lossy(&sysroot).trim_end()).join("bin/rustc");
        Ok(if real.exists() { real } else { self.program.clone().into() })
    }
}

/// An `ar` archive of one object, with the index of symbols that GNU ld asks for.
fn static_library(object: &[u8]) -> Result<Vec<u8>> {
    let member = |name: &str, bytes: &[u8]| {
        let header = format!("{name:16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n", 0, 0, 0, 644, bytes.len());
        [header.as_bytes(), bytes, &b"\n"[..bytes.len() % 2]].concat()
    };
    let file = object::File::parse(object)?;
    let defined = file.symbols().filter(|symbol| symbol.is_global() && !symbol.is_undefined());
    let names = defined.map(|symbol| symbol.name()).collect::<Result<Vec<_>, _>>()?;
    let index = |offset: usize| {
        let numbers = std::iter::once(names.len()).chain(names.iter().map(|_| offset));
        let mut bytes: Vec<u8> = numbers.flat_map(|number| (number as u32).to_be_bytes()).collect();
        bytes.extend(names.iter().flat_map(|name| name.bytes().chain([0])));
        [b"!<arch>\n".to_vec(), member("/", &bytes)].concat()
    };
    Ok([index(index(0).len()), member("jogak_shim.o/", object)].concat())
}
