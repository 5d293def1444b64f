//! The entry and exit hooks that `jogak-profile` makes every function call. x86-64 Linux only.
//!
//! A hook does what a [`Scope`](crate::Scope) does, in assembly: it reads its caller's address from
//! the stack, and reaches the thread's buffer with one load even from a shared library.

use std::arch::{asm, global_asm, naked_asm};
use std::mem::offset_of;
use std::sync::atomic::Ordering::Relaxed;

use crate::link::{CHOSEN, OWN};
use crate::recorder::buffer::{Buffer, CAPACITY, Event};
use crate::recorder::{RECORDER, THREAD_NAME, exclusively, record_here};
use crate::{Profile, Site};

// A pointer to the thread's buffer, in the initial-exec model that Rust has no stable way to ask for.
global_asm!(
    ".pushsection .tbss.jogak_profiler_buffer, \"awT\", @nobits",
    ".globl jogak_profiler_buffer",
    ".hidden jogak_profiler_buffer",
    ".balign 8",
    "jogak_profiler_buffer: .zero 8",
    ".popsection",
);

pub(crate) fn set_buffer(buffer: *const Buffer) {
    // Until the hooks are started, a library that holds them must not claim static thread-local
    // storage, of which a process has little: the only use of it is behind this function pointer.
    if let Some(store) = STORE.get() {
        store(buffer);
    }
}

static STORE: std::sync::OnceLock<fn(*const Buffer)> = std::sync::OnceLock::new();

fn store(buffer: *const Buffer) {
    // SAFETY: it writes this thread's copy of the variable above.
    unsafe {
        asm!(
            "mov {offset}, [rip + jogak_profiler_buffer@GOTTPOFF]",
            "mov fs:[{offset}], {buffer}",
            offset = out(reg) _,
            buffer = in(reg) buffer,
            options(nostack, preserves_flags),
        );
    }
}

/// [`Buffer::push`] of the word that `$load` puts in `rdi`, or else a jump to the slow path.
macro_rules! hook {
    ($load:literal) => {
        naked_asm!(
            $load,
            "mov rax, [rip + jogak_profiler_buffer@GOTTPOFF]",
            "mov rsi, fs:[rax]",
            "test rsi, rsi",
            "jz 2f",
            "mov rcx, [rsi + {len}]",
            "cmp rcx, {capacity}",
            "jae 2f",
            "lea r8, [rcx + rcx]",
            "mov [rsi + 8 * r8 + {word}], rdi",
            "rdtsc",
            "shl rdx, 32",
            "or rax, rdx",
            "mov [rsi + 8 * r8 + {ticks}], rax",
            "inc rcx",
            "mov [rsi + {len}], rcx",
            "ret",
            "2: jmp {slow}",
            len = const offset_of!(Buffer, len),
            capacity = const CAPACITY,
            word = const offset_of!(Buffer, events) + offset_of!(Event, word),
            ticks = const offset_of!(Buffer, events) + offset_of!(Event, ticks),
            slow = sym record_here,
        )
    };
}
const _: () = assert!(size_of::<Event>() == 16);

/// Begins a call of the function that this returns to.
#[unsafe(naked)]
pub extern "C" fn enter() {
    hook!("mov rdi, [rsp]")
}

/// Ends the latest call.
#[unsafe(naked)]
pub extern "C" fn exit() {
    hook!("mov rdi, -1")
}

/// Makes this copy of the crate the recorder and measures what a hook costs, before any is called.
/// `thread_name` names the thread that calls it.
pub fn start(thread_name: fn() -> String) {
    _ = (CHOSEN.set(&OWN), THREAD_NAME.set(thread_name), STORE.set(store));
    exclusively(|| {
        let scratch = Box::new(Buffer::new());
        store(&*scratch);
        let (enter, exit) =
            std::hint::black_box((enter as extern "C" fn(), exit as extern "C" fn()));
        RECORDER.cost.store(scratch.calibrate(|| _ = (enter(), exit())), Relaxed);
        store(std::ptr::null());
    });
}

/// Names the functions of a program or library that is being loaded, each by the address that
/// [`enter`] returns to. Calls of a library that lay there before keep their own names.
pub fn name_functions(functions: impl IntoIterator<Item = (u64, Site)>) {
    exclusively(|| {
        RECORDER.forget_addresses();
        let mut shared = RECORDER.shared();
        for (address, site) in functions {
            let site = shared.sites.intern(&site.name, &site.file, site.line);
            shared.functions.insert(address, site);
        }
    });
}

/// [`capture`](crate::capture) without the timeline, which may be large.
pub fn capture_figures() -> Profile {
    crate::mark::snapshot(false)
}
