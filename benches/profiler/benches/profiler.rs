//! The cost of timing a call, beside Tracy, puffin and two bare readings of the clock.
//!
//! A frame is 200 calls of a function that calls four empty ones, then a frame mark. Times are
//! processor time for one call, so that other work on the machine counts against neither side.

mod reports;

use std::hint::black_box;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use cpu_time::{ProcessTime, ThreadTime};
use jogak_bench::Suite;
use jogak_bench::criterion::Bencher;
use tracy_client::frame_mark;

const PARENTS: u64 = 200;
const FRAMES: u64 = 1000;
const CALLS: u64 = 5 * PARENTS * FRAMES;
/// That of the pinned tracy-client.
const TRACY_PROTOCOL: u32 = 83;

/// Defines `$parent`, which calls four functions; each of the five holds `$timer!(NAME)`.
macro_rules! workload {
    ($parent:ident, $timer:path) => {
        #[inline(never)]
        extern "C" fn $parent() {
            $timer!("parent");
            workload!($timer: "a" "b" "c" "d");
        }
    };
    ($timer:path: $($name:literal)*) => {$({
        #[inline(never)]
        fn child() {
            $timer!($name);
            black_box($name);
        }
        child();
    })*};
}

macro_rules! tracy_span {
    ($name:literal) => {
        let _span = tracy_client::span!($name);
    };
}

workload!(with_scopes, jogak_profiler::scope);
workload!(with_tracy, tracy_span);
workload!(with_puffin, puffin::profile_scope);

/// The processor time that the stand-in for Tracy's viewer has used, in nanoseconds.
static VIEWER_NS: AtomicU64 = AtomicU64::new(0);

/// Whose time counts.
#[derive(Clone, Copy, PartialEq)]
enum Paid {
    /// The thread that makes the calls. Ours and puffin do all their work there.
    Caller,
    /// Tracy's own thread too, until it has drained its queue. The viewer is free.
    Process,
}

/// Each sample is [`FRAMES`] frames. Returns the number of calls that were made.
fn time(bencher: &mut Bencher, paid: Paid, parent: extern "C" fn(), end_frame: fn()) -> u64 {
    let clock = || match paid {
        Paid::Caller => ThreadTime::now().as_duration(),
        Paid::Process => {
            let mut viewer = u64::MAX;
            while std::mem::replace(&mut viewer, VIEWER_NS.load(Relaxed)) != viewer {
                thread::sleep(Duration::from_millis(30));
            }
            ProcessTime::now().as_duration() - Duration::from_nanos(viewer)
        }
    };
    let mut calls = 0;
    bencher.iter_custom(|iterations| {
        let start = clock();
        for _ in 0..FRAMES {
            (0..PARENTS).for_each(|_| parent());
            end_frame();
        }
        calls += CALLS;
        (clock() - start).mul_f64(iterations as f64 / CALLS as f64)
    });
    calls
}

fn ours(suite: &mut Suite, case: &str, parent: extern "C" fn()) {
    let (before, mut calls) = (jogak_profiler::capture(), 0);
    suite.ours(case, |b| calls += time(b, Paid::Caller, parent, jogak_profiler::frame_mark));
    let profile = jogak_profiler::capture().since(&before);
    let counted: u64 = profile.functions().iter().map(|function| function.calls).sum();
    assert_eq!((counted, profile.dropped()), (calls, Default::default()));
}

fn beside_peers(suite: &mut Suite, case: &str, parent: extern "C" fn()) {
    ours(suite, case, parent);
    // With no sink, puffin gathers each frame and throws it away: its cheapest setting.
    let new_frame = || puffin::GlobalProfiler::lock().new_frame();
    suite.peer(case, "puffin", |b| _ = time(b, Paid::Caller, with_puffin, new_frame));
    suite.peer(case, "tracy-client", |b| _ = time(b, Paid::Process, with_tracy, frame_mark));
}

/// Starts Tracy on a free loopback port, with a viewer that discards all it is sent. Without a
/// viewer Tracy's queue only grows, and it would pay for fresh memory on every call.
fn start_tracy() -> io::Result<()> {
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
    // SAFETY: no other thread has been started.
    unsafe { std::env::set_var("TRACY_PORT", address.port().to_string()) };
    tracy_client::Client::start();
    let connect = |_| {
        thread::sleep(Duration::from_millis(100));
        TcpStream::connect(address).ok()
    };
    let mut viewer = (0..100).find_map(connect).ok_or(io::Error::other("Tracy does not listen"))?;
    viewer.write_all(&[b"TracyPrf".as_slice(), &TRACY_PROTOCOL.to_le_bytes()].concat())?;
    let mut answer = [0];
    viewer.read_exact(&mut answer)?;
    assert_eq!(answer, [1], "Tracy welcomes the viewer");
    thread::spawn(move || {
        let mut bytes = vec![0; 1 << 20];
        while let Ok(1..) = viewer.read(&mut bytes) {
            VIEWER_NS.store(ThreadTime::now().as_duration().as_nanos() as u64, Relaxed);
        }
    });
    Ok(())
}

/// The workload as `jogak-profile` leaves it: each function calls the shim, which jumps to a hook.
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod hooked {
    use std::arch::naked_asm;

    use jogak_profiler::{Site, hooks};

    static HOOKS: [extern "C" fn(); 2] = [hooks::enter, hooks::exit];

    #[unsafe(naked)]
    extern "C" fn shim<const HOOK: usize>() {
        naked_asm!("jmp [rip + {} + {}]", sym HOOKS, const 8 * HOOK)
    }

    macro_rules! functions {
        ($($name:ident($($callee:ident)*))*) => {
            $(#[unsafe(naked)]
            pub(crate) extern "C" fn $name() {
                naked_asm!(
                    "push rax",
                    "call {}",
                    ".byte 0x0f, 0x1f, 0x44, 0, 0",
                    $(concat!("call {} # ", stringify!($callee)),)*
                    "call {}",
                    "pop rax",
                    "ret",
                    sym shim::<0>, $(sym $callee,)* sym shim::<1>,
                )
            })*

            pub(crate) fn start() {
                hooks::start(|| "main".into());
                // The entry hook returns to the byte after the `push` and the `call`.
                let site = |name: &str| Site { name: name.into(), ..Site::default() };
                hooks::name_functions([$(($name as *const () as u64 + 6, site(stringify!($name)))),*]);
            }
        };
    }
    functions!(parent(a b c d) a() b() c() d());

    pub(crate) extern "C" fn bare_clock() {
        for _ in 0..2 * 5 {
            // SAFETY: every x86-64 processor has the instruction.
            std::hint::black_box(unsafe { std::arch::x86_64::_rdtsc() });
        }
    }
}

fn main() -> io::Result<()> {
    start_tracy()?;
    puffin::set_scopes_on(true);
    let mut suite = Suite::new("profiler");
    #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
    {
        hooked::start();
        for (case, parent) in
            [("floor/call", hooked::parent as _), ("floor/scope", with_scopes as _)]
        {
            ours(&mut suite, case, parent);
            suite.peer(case, "(two rdtsc)", |b| {
                _ = time(b, Paid::Caller, hooked::bare_clock, || {})
            });
        }
        beside_peers(&mut suite, "call", hooked::parent);
    }
    beside_peers(&mut suite, "scope", with_scopes);
    // With a core to spare for Tracy's thread, this is all that a game feels of it.
    ours(&mut suite, "undrained", with_scopes);
    suite.peer("undrained", "tracy-client", |b| _ = time(b, Paid::Caller, with_tracy, frame_mark));
    reports::all(&mut suite);
    suite.finish()
}
