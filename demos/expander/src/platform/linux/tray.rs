//! The tray icon, as a StatusNotifierItem, and desktop notifications.

use std::collections::HashMap;
use std::sync::mpsc::Sender;

use ksni::blocking::{Handle, TrayMethods};
use ksni::menu::StandardItem;
use zbus::blocking::Connection;
use zbus::message::{Flags, Message};
use zbus::zvariant::Value;

use crate::desktop::tray::{ICON_SIZE, Item, TITLE, icon, menu};

pub(crate) struct Tray {
    icon: Option<Handle<Icon>>,
    bus: Option<Connection>,
}

struct Icon {
    on: bool,
    chosen: Sender<Item>,
}

impl Tray {
    /// Expansion works without a tray, so a desktop that has none only gets a message.
    pub(crate) fn new(chosen: Sender<Item>) -> Self {
        // At login the panel may start after the expander.
        let icon = Icon { on: true, chosen }.assume_sni_available(true).spawn();
        let icon = icon.inspect_err(|error| eprintln!("There is no tray icon: {error}")).ok();
        Self { icon, bus: Connection::session().ok() }
    }

    pub(crate) fn show(&self, on: bool) {
        self.icon.iter().for_each(|handle| _ = handle.update(|icon| icon.on = on));
    }

    pub(crate) fn notify(&self, text: &str) {
        let markup = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let (name, hints) = ("org.freedesktop.Notifications", HashMap::<&str, Value>::new());
        let send = |bus: &Connection| {
            let call = Message::method_call("/org/freedesktop/Notifications", "Notify")?;
            let call =
                call.destination(name)?.interface(name)?.with_flags(Flags::NoReplyExpected)?;
            let (replaces, actions, timeout) = (0u32, Vec::<&str>::new(), -1i32);
            bus.send(&call.build(&(TITLE, replaces, "", TITLE, markup, actions, hints, timeout))?)
        };
        let _also_on_stderr = self.bus.as_ref().map(send);
    }
}

impl ksni::Tray for Icon {
    const MENU_ON_ACTIVATE: bool = true;

    fn id(&self) -> String {
        super::NAME.into()
    }

    fn title(&self) -> String {
        format!("{TITLE} ({})", if self.on { "on" } else { "off" })
    }

    fn icon_pixmap(&self) -> Vec<ksni::Icon> {
        let data = icon(self.on).flat_map(u32::to_be_bytes).collect();
        vec![ksni::Icon { width: ICON_SIZE, height: ICON_SIZE, data }]
    }

    fn menu(&self) -> Vec<ksni::MenuItem<Self>> {
        let entry = |(item, label): (Item, &str)| {
            let activate = Box::new(move |icon: &mut Self| _ = icon.chosen.send(item));
            StandardItem { label: label.into(), activate, ..StandardItem::default() }.into()
        };
        menu(self.on).map(entry).into()
    }
}
