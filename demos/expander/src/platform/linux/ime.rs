//! The input method's mode. fcitx5 answers when asked; ibus only announces changes.

use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use std::{io, thread};

use anyhow::Result;
use zbus::blocking::{MessageIterator, Proxy, connection, proxy};
use zbus::proxy::{CacheProperties, MethodFlags};
use zbus::zvariant::Value;

pub(super) struct InputMethod {
    fcitx: Option<Proxy<'static>>,
    ibus: Arc<Ibus>,
}

#[derive(Default)]
struct Ibus {
    /// Whether its Hangul engine is in use.
    active: AtomicBool,
    hangeul_mode: AtomicBool,
}

impl InputMethod {
    pub(super) fn new() -> Self {
        let ibus = Arc::new(Ibus::default());
        let listener = ibus.clone();
        thread::spawn(move || listener.follow());
        Self { fcitx: fcitx().ok(), ibus }
    }

    pub(super) fn hangeul_mode(&self) -> bool {
        let ask = |fcitx: &Proxy| -> Option<String> {
            fcitx
                .call_with_flags("CurrentInputMethod", MethodFlags::NoAutoStart.into(), &())
                .ok()?
        };
        match self.fcitx.as_ref().and_then(ask) {
            Some(name) => name == "hangul",
            None => self.ibus.hangeul_mode.load(Relaxed),
        }
    }

    /// fcitx5 answers only after the keys that it already has.
    pub(super) fn catch_up(&self) {
        self.hangeul_mode();
    }

    pub(super) fn shift_space_switches(&self) -> bool {
        self.ibus.active.load(Relaxed)
    }
}

fn fcitx() -> zbus::Result<Proxy<'static>> {
    let bus = connection::Builder::session()?.method_timeout(Duration::from_secs(1)).build()?;
    proxy::Builder::new(&bus)
        .destination("org.fcitx.Fcitx5")?
        .path("/controller")?
        .interface("org.fcitx.Fcitx.Controller1")?
        .cache_properties(CacheProperties::No)
        .build()
}

impl Ibus {
    /// At login ibus may start after the expander, and it can be restarted at any time.
    fn follow(&self) {
        for attempt in 1.. {
            match Command::new("ibus").arg("address").stderr(Stdio::null()).output() {
                Err(error) if error.kind() == io::ErrorKind::NotFound => return,
                Err(_) => {}
                Ok(output) => _ = self.listen(String::from_utf8_lossy(&output.stdout).trim()),
            }
            self.set(None);
            thread::sleep(Duration::from_secs(attempt.min(15)));
        }
    }

    fn set(&self, hangeul_mode: Option<bool>) {
        self.active.store(hangeul_mode.is_some(), Relaxed);
        self.hangeul_mode.store(hangeul_mode == Some(true), Relaxed);
    }

    /// Subscribes to properties alone: the same bus carries all that is typed.
    fn listen(&self, address: &str) -> Result<()> {
        let bus = connection::Builder::address(address)?.build()?;
        let messages = MessageIterator::from(&bus);
        for member in ["UpdateProperty", "RegisterProperties", "GlobalEngineChanged"] {
            let (name, rule) = ("org.freedesktop.DBus", format!("type='signal',member='{member}'"));
            bus.call_method(Some(name), "/org/freedesktop/DBus", Some(name), "AddMatch", &rule)?;
        }
        for message in messages {
            // An engine's signals name no valid sender, and zbus panics on reading such a header. So
            // they are told apart by their bodies: a property, or the name of the new engine.
            let body = message?.body();
            if let Ok((property, _)) = body.data().deserialize::<Value>() {
                input_mode(&property).inspect(|&mode| self.set(Some(mode)));
            } else if body.data().deserialize::<&str>().is_ok_and(|(name, _)| name != "hangul") {
                self.set(None);
            }
        }
        Ok(())
    }
}

/// Finds the `InputMode` property, alone or in a list, and tells whether it is checked.
fn input_mode(value: &Value) -> Option<bool> {
    match value {
        Value::Value(inner) => input_mode(inner),
        Value::Array(items) => items.iter().find_map(input_mode),
        Value::Structure(structure) => match structure.fields() {
            [_, _, Value::Str(key), _, _, _, _, _, _, Value::U32(state), ..]
                if key == "InputMode" =>
            {
                Some(*state == 1)
            }
            fields => fields.iter().find_map(input_mode),
        },
        _ => None,
    }
}
