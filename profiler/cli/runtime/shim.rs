//! Linked into everything that was compiled with hooks: the functions that the compiler calls.
//!
//! They do nothing until a constructor has loaded the runtime, and it does so only in a file that
//! `jogak-profile` has stamped, run under `jogak-profile`. So a build script or a doctest that uses a
//! timed library works as ever, and a timed program also runs alone.
#![cfg(all(target_arch = "x86_64", target_os = "linux"))]
#![no_std]

use core::ffi::{c_char, c_int, c_void};

core::arch::global_asm!(
    ".pushsection .text.jogak_shim, \"ax\", @progbits",
    ".irp name, __tsan_func_entry, __tsan_func_exit, __tsan_init, __sanitizer_cov_trace_pc",
    ".globl \\name",
    ".hidden \\name",
    ".endr",
    "__tsan_func_entry: jmp [rip + __jogak_module + 16]",
    "__tsan_func_exit: jmp [rip + __jogak_module + 24]",
    "__tsan_init:",
    "__sanitizer_cov_trace_pc: ret",
    ".popsection",
    // The runtime's `Module`.
    ".pushsection .data.jogak_shim, \"aw\", @progbits",
    ".globl __jogak_module",
    ".hidden __jogak_module",
    ".balign 8",
    "__jogak_module: .quad 0, __tsan_func_entry, __tsan_init, __tsan_init",
    ".popsection",
);

unsafe extern "C" {
    static mut __jogak_module: [u64; 4];
    fn getenv(name: *const c_char) -> *const c_char;
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> Option<extern "C" fn(*mut [u64; 4])>;
}

const RTLD_NOW_GLOBAL: c_int = 0x102;

/// Before the program's own constructors, which have no priority or one above 100.
#[used]
#[unsafe(link_section = ".init_array.00100")]
static CONSTRUCTOR: extern "C" fn() = attach;

extern "C" fn attach() {
    // SAFETY: the loader runs this before any other code of the file, so nothing else uses the
    // module yet. The strings end in zero, and the runtime defines the function with this type.
    unsafe {
        let (module, path) = (&raw mut __jogak_module, getenv(c"JOGAK_PROFILE_RUNTIME".as_ptr()));
        if (*module)[0] == 0 || path.is_null() {
            return;
        }
        let runtime = dlopen(path, RTLD_NOW_GLOBAL);
        if !runtime.is_null()
            && let Some(attach) = dlsym(runtime, c"jogak_profile_attach".as_ptr())
        {
            attach(module);
        }
    }
}
