//! The cost of timing a call, beside Tracy, puffin and two bare readings of the clock.
//!
//! A frame is 200 calls of a function that calls four empty ones, then a frame mark. Times are the
//! calling thread's processor time for one call: Tracy's own thread, which drains its queue, is free.

use std::hint::black_box;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

use cpu_time::ThreadTime;
use jogak_bench::Suite;
use jogak_bench::criterion::Bencher;

const PARENTS: u32 = 200;
const CALLS: u32 = 5 * PARENTS;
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

/// Returns the number of frames that ran.
fn time(bencher: &mut Bencher, parent: extern "C" fn(), end_frame: impl Fn()) -> u64 {
    let mut all = 0;
    bencher.iter_custom(|calls| {
        let (frames, start) = (calls.div_ceil(CALLS.into()), ThreadTime::now());
        for _ in 0..frames {
            (0..PARENTS).for_each(|_| parent());
            end_frame();
        }
        all += frames;
        start.elapsed().mul_f64(calls as f64 / (frames * u64::from(CALLS)) as f64)
    });
    all
}

fn ours(suite: &mut Suite, case: &str, parent: extern "C" fn()) {
    let (before, mut frames) = (jogak_profiler::capture(), 0);
    suite.ours(case, |b| frames += time(b, parent, jogak_profiler::frame_mark));
    let profile = jogak_profiler::capture().since(&before);
    let calls: u64 = profile.functions().iter().map(|function| function.calls).sum();
    assert_eq!((calls, profile.dropped()), (frames * u64::from(CALLS), Default::default()));
}

fn peers(suite: &mut Suite, case: &str) {
    suite.peer(case, "tracy-client", |b| _ = time(b, with_tracy, tracy_client::frame_mark));
    // With no sink, puffin gathers each frame and throws it away: its cheapest setting.
    let new_frame = || puffin::GlobalProfiler::lock().new_frame();
    suite.peer(case, "puffin", |b| _ = time(b, with_puffin, new_frame));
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
    thread::spawn(move || io::copy(&mut viewer, &mut io::sink()));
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
            suite.peer(case, "two rdtsc", |b| _ = time(b, hooked::bare_clock, || {}));
        }
        ours(&mut suite, "call", hooked::parent);
        peers(&mut suite, "call");
    }
    ours(&mut suite, "scope", with_scopes);
    peers(&mut suite, "scope");
    suite.finish()
}
