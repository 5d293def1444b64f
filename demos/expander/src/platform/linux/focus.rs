//! The window that has the keyboard.

use x11rb::properties::WmClass;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt, Window};
use x11rb::rust_connection::RustConnection;

x11rb::atom_manager! {
    pub(super) Atoms: AtomsCookie {
        WM_PROTOCOLS,
        _NET_WM_PING,
    }
}

/// The focused top-level window, and its class.
pub(super) fn focused(x: &RustConnection, root: Window) -> Option<(Window, String)> {
    const POINTER_ROOT: Window = 1;
    let mut window = x.get_input_focus().ok()?.reply().ok()?.focus;
    if window == POINTER_ROOT {
        window = x.query_pointer(root).ok()?.reply().ok()?.child;
    }
    // Toolkits often give the focus to a child.
    while window != x11rb::NONE {
        if let Some(class) = WmClass::get(x, window).ok()?.reply().ok()? {
            return Some((window, String::from_utf8_lossy(class.class()).into()));
        }
        window = x.query_tree(window).ok()?.reply().ok()?.parent;
    }
    None
}

pub(super) fn answers_pings(x: &RustConnection, atoms: &Atoms, window: Window) -> bool {
    let request = x.get_property(false, window, atoms.WM_PROTOCOLS, AtomEnum::ATOM, 0, 64);
    let reply = request.ok().and_then(|cookie| cookie.reply().ok());
    reply.is_some_and(|r| r.value32().into_iter().flatten().any(|atom| atom == atoms._NET_WM_PING))
}
