//! The shared library that a timed program loads. It has its own standard library and allocator,
//! and is compiled without hooks, so nothing that it does is ever timed.
//!
//! It leaves `PID-START.done` in the run's folder when the process ends. Until then it keeps
//! `PID-START.partial` up to date, for a process that is given no time to end.
#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

use std::ffi::{CStr, c_int, c_void};
use std::path::PathBuf;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant, SystemTime};
use std::{env, fs, process, ptr, thread};

use jogak_profiler::{Link, Profile, Site, hooks};

const POLL: Duration = Duration::from_millis(20);
const SAVE_PERIOD: Duration = Duration::from_millis(500);
const SIGINT: c_int = 2;
const SIGABRT: c_int = 6;
const SIGTERM: c_int = 15;
const SIG_DFL: usize = 0;
const SIG_BLOCK: c_int = 0;
const PR_GET_NAME: c_int = 16;

unsafe extern "C" {
    safe fn atexit(function: extern "C" fn()) -> c_int;
    safe fn gettid() -> c_int;
    safe fn kill(process: c_int, signal: c_int) -> c_int;
    fn prctl(option: c_int, ...) -> c_int;
    fn pthread_sigmask(how: c_int, set: &[u64; 16], old: *mut c_void) -> c_int;
    fn sigaction(signal: c_int, new: *const c_void, old: &mut [usize; 32]) -> c_int;
    fn signal(signal: c_int, handler: usize) -> usize;
}

/// What the shim of a program or library holds.
#[repr(C)]
pub struct Module {
    /// Names the file that lists its functions.
    stamp: u64,
    /// The address from which that file counts.
    anchor: u64,
    enter: extern "C" fn(),
    exit: extern "C" fn(),
}

struct Run {
    tables: PathBuf,
    file: PathBuf,
    process: u32,
    /// Locked while a file is written, and true once the last one is.
    done: Mutex<bool>,
}

static RUN: OnceLock<Option<Run>> = OnceLock::new();
/// The signal that the process is about to die of.
static FATAL_SIGNAL: AtomicI32 = AtomicI32::new(0);

/// Lets the program's own scopes join the functions.
#[unsafe(no_mangle)]
pub extern "C" fn jogak_profile_link() -> &'static Link {
    Link::chosen()
}

/// Starts timing a program or library that is being loaded.
#[unsafe(no_mangle)]
pub extern "C" fn jogak_profile_attach(module: &mut Module) {
    let Some(run) = RUN.get_or_init(start) else { return };
    let path = run.tables.join(format!("{:016x}", module.stamp));
    let table = fs::read_to_string(&path).unwrap_or_else(|error| {
        eprintln!("jogak-profile: some functions have no names: {}: {error}", path.display());
        String::new()
    });
    hooks::name_functions(table.lines().filter_map(|row| {
        let mut fields = row.splitn(4, '\t');
        let address = module.anchor.wrapping_add(fields.next()?.parse().ok()?);
        let (line, file) = (fields.next()?.parse().ok()?, fields.next()?.into());
        Some((address, Site { name: fields.next()?.into(), file, line }))
    }));
    (module.enter, module.exit) = (hooks::enter, hooks::exit);
}

fn start() -> Option<Run> {
    hooks::start(thread_name);
    let name = format!("{}-{}", process::id(), SystemTime::UNIX_EPOCH.elapsed().ok()?.as_nanos());
    let run = Run {
        tables: PathBuf::from(env::var_os("JOGAK_PROFILE_HOME")?).join("tables"),
        file: PathBuf::from(env::var_os("JOGAK_PROFILE_RUN")?).join(name),
        process: process::id(),
        done: Mutex::new(false),
    };
    let spans = env::var("JOGAK_PROFILE_SPANS").ok().and_then(|spans| spans.parse().ok());
    jogak_profiler::keep_timeline(spans.unwrap_or(0));
    run.write("partial", &Profile::default());
    atexit(finish);
    if thread::Builder::new().name("jogak-profile".into()).spawn(watch).is_ok() {
        for number in [SIGINT, SIGABRT, SIGTERM] {
            if handler_of(number) == SIG_DFL {
                // SAFETY: the handler makes only calls that are allowed in one.
                unsafe { signal(number, on_signal as *const () as usize) };
            }
        }
    }
    Some(run)
}

/// `None` also in a forked child, whose figures are a copy of its parent's.
fn run() -> Option<&'static Run> {
    RUN.get()?.as_ref().filter(|run| run.process == process::id())
}

impl Run {
    fn write(&self, extension: &str, profile: &Profile) {
        let (draft, path) =
            (self.file.with_extension("draft"), self.file.with_extension(extension));
        let written = fs::write(&draft, profile.to_text()).and_then(|()| fs::rename(draft, &path));
        // The folder is gone if this process has outlived the command.
        if let Err(error) = written
            && error.kind() != std::io::ErrorKind::NotFound
        {
            eprintln!("jogak-profile: cannot write {}: {error}", path.display());
        }
    }
}

extern "C" fn finish() {
    if let Some(run) = run()
        && let Ok(mut done) = run.done.lock()
        && !std::mem::replace(&mut *done, true)
    {
        run.write("done", &jogak_profiler::capture());
    }
}

fn watch() {
    // SAFETY: the set is as large as `sigset_t`. The program's signals must go to its own threads.
    unsafe { pthread_sigmask(SIG_BLOCK, &[u64::MAX; 16], ptr::null_mut()) };
    let mut due = Instant::now() + SAVE_PERIOD;
    loop {
        thread::sleep(POLL);
        if let number @ 1.. = FATAL_SIGNAL.load(SeqCst) {
            finish();
            return die_of(number);
        }
        let start = Instant::now();
        if start >= due
            && let Some(run) = run()
            && let Ok(false) = run.done.lock().as_deref()
        {
            run.write("partial", &hooks::capture_figures());
            // A large tree is saved less often, so that this takes a twentieth of a core at most.
            due = start + SAVE_PERIOD.max(20 * start.elapsed());
        }
    }
}

/// Leaves the work to [`watch`], as this thread may be in the middle of the recorder or of `malloc`.
extern "C" fn on_signal(number: c_int) {
    // A program that has put in its own handler, and calls the old one too, means to live on.
    if handler_of(number) != on_signal as *const () as usize {
        return;
    }
    // A second signal does not wait.
    if run().is_none() || FATAL_SIGNAL.swap(number, SeqCst) != 0 {
        die_of(number);
    }
    // `abort` ends the process as soon as this returns.
    if number == SIGABRT && run().is_some() {
        thread::sleep(Duration::from_secs(5));
    }
}

fn die_of(number: c_int) {
    // SAFETY: it restores the default action.
    unsafe { signal(number, SIG_DFL) };
    kill(process::id() as c_int, number);
}

fn handler_of(number: c_int) -> usize {
    let mut action = [0; 32];
    // SAFETY: the array is larger than `struct sigaction`, which begins with the handler.
    unsafe { sigaction(number, ptr::null(), &mut action) };
    action[0]
}

/// The program's standard library is not this one, so only the kernel's 15 bytes are to be had.
fn thread_name() -> String {
    if gettid() as u32 == process::id() {
        return "main".into();
    }
    let mut name = [0u8; 16];
    // SAFETY: the call writes 16 bytes at most.
    unsafe { prctl(PR_GET_NAME, name.as_mut_ptr()) };
    let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_bytes();
    // The cut may fall inside a letter.
    name.utf8_chunks().map(|chunk| chunk.valid()).collect()
}
