//! The system's libhangul, loaded at run time: the tests' oracle and the benchmark's peer.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::marker::PhantomData;

use jogak_hangeul_ime::{Layout, Settings};
use libloading::Library;

type Context = *mut c_void;

/// One input context.
pub(crate) struct LibHangul {
    context: Context,
    process: unsafe extern "C" fn(Context, c_int) -> bool,
    backspace: unsafe extern "C" fn(Context) -> bool,
    commit: unsafe extern "C" fn(Context) -> *const u32,
    preedit: unsafe extern "C" fn(Context) -> *const u32,
    delete: unsafe extern "C" fn(Context),
    _library: Library,
}

impl LibHangul {
    /// `None` if the library is not installed.
    pub(crate) fn new(layout: Layout, settings: Settings) -> Option<Self> {
        let name: &CStr = match layout {
            Layout::Dubeolsik => c"2",
            Layout::Sebeolsik390 => c"39",
            Layout::SebeolsikFinal => c"3f",
        };
        // SAFETY: these are the signatures of libhangul's public interface, and the library stays
        // loaded for as long as the pointers into it are kept.
        unsafe {
            let library = Library::new("libhangul.so.1").ok()?;
            let new: unsafe extern "C" fn(*const c_char) -> Context =
                *library.get(b"hangul_ic_new").ok()?;
            let set_option: unsafe extern "C" fn(Context, c_int, bool) =
                *library.get(b"hangul_ic_set_option").ok()?;
            let context = new(name.as_ptr());
            set_option(context, 0, settings.auto_reorder);
            set_option(context, 1, settings.double_by_repeat);
            set_option(context, 2, settings.bare_clusters);
            Some(Self {
                context,
                process: *library.get(b"hangul_ic_process").ok()?,
                backspace: *library.get(b"hangul_ic_backspace").ok()?,
                commit: *library.get(b"hangul_ic_get_commit_string").ok()?,
                preedit: *library.get(b"hangul_ic_get_preedit_string").ok()?,
                delete: *library.get(b"hangul_ic_delete").ok()?,
                _library: library,
            })
        }
    }

    /// Presses a key, 8 being Backspace. Returns whether it was used, the commit and the preedit.
    #[inline]
    pub(crate) fn key(&mut self, key: u8) -> (bool, Ucs<'_>, Ucs<'_>) {
        // SAFETY: the context is live. Both strings end in zero and belong to it, so they stay
        // valid until the next call, which the borrow of `self` rules out.
        unsafe {
            let used = match key {
                8 => (self.backspace)(self.context),
                _ => (self.process)(self.context, key.into()),
            };
            let (commit, preedit) = ((self.commit)(self.context), (self.preedit)(self.context));
            (used, Ucs(commit, PhantomData), Ucs(preedit, PhantomData))
        }
    }
}

impl Drop for LibHangul {
    fn drop(&mut self) {
        // SAFETY: the context came from this library, and is not used again.
        unsafe { (self.delete)(self.context) }
    }
}

/// The rest of a string of code points that ends in zero.
pub(crate) struct Ucs<'a>(*const u32, PhantomData<&'a LibHangul>);

impl Iterator for Ucs<'_> {
    type Item = char;

    #[inline]
    fn next(&mut self) -> Option<char> {
        // SAFETY: the pointer is in a live string, and never moves past its closing zero.
        let c = char::from_u32(unsafe { *self.0 }).filter(|&c| c != '\0')?;
        self.0 = self.0.wrapping_add(1);
        Some(c)
    }
}
