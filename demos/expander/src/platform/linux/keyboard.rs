//! Watching, holding back and pressing keys under X11.
//!
//! XInput's raw events show each key that reaches a program. To hold keys back, every attached
//! keyboard is grabbed: that detaches it from the master keyboard without the change of focus that
//! would make an input method commit. Edits are typed on the master itself, which stays in place.

use std::collections::{HashSet, VecDeque};
use std::time::{Duration, Instant};
use std::{mem, thread};

use anyhow::{Context, Result};
use jogak_expander::{Hotkey, Key};
use rustix::event::{PollFd, PollFlags, poll};
use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::Event;
use x11rb::protocol::xinput::{self, ConnectionExt as _, DeviceType, GrabOwner, XIEventMask};
use x11rb::protocol::xkb::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{
    ChangeWindowAttributesAux, ClientMessageEvent, ConnectionExt as _, EventMask, GrabMode,
    Keycode, ModMask, Window,
};
use x11rb::protocol::xtest::{self, ConnectionExt as _};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use super::focus::{self, Atoms};
use super::ime::InputMethod;
use super::keymap::{
    self, ALT, CAPS_LOCK, CTRL, HANGUL, Keymap, NUM_LOCK, OTHER_GROUP, SCAN_CODE_OFFSET, SHIFT,
    UNICODE, WIN,
};
use crate::desktop::stroke::{Effect, Stroke, qwerty_place};

const CORE_KEYBOARD: xkb::DeviceSpec = 0x100;
/// How long a program gets to catch up, if it answers pings and if it does not.
const PING_LIMIT: Duration = Duration::from_secs(5);
const BLIND_WAIT: Duration = Duration::from_millis(40);
/// A program sends each key to the input method, and gets the unused ones back later than text that
/// was committed after them. Nothing signals that, so it gets some rounds of waiting: one after a
/// single key, more after a burst.
const ROUND: Duration = Duration::from_millis(8);
const ROUNDS_AFTER_BURST: usize = 6;
/// The most characters typed between two looks at the mouse.
const BATCH: usize = 200;

pub(crate) struct Keyboard {
    /// Oldest first.
    pub(crate) strokes: VecDeque<Stroke>,
    x: RustConnection,
    root: Window,
    atoms: Atoms,
    master: u16,
    /// The code of XInput's DeviceKeyPress. DeviceKeyRelease is the next.
    key_press: u8,
    ime: InputMethod,
    keymap: Keymap,
    keymap_changed: bool,
    /// The master's modifiers and group.
    state: u32,
    /// The key that would repeat, and when it would start.
    repeating: Option<(Keycode, u32)>,
    repeat_delay: u32,
    grabbed: Vec<u16>,
    /// During a hold, the keys that the user has down.
    down: HashSet<Keycode>,
    /// The last ping sent, and the last one answered.
    pings: (u32, u32),
    /// See [`ROUND`].
    rounds_owed: usize,
}

fn state(modifiers: ModMask, group: xkb::Group) -> u32 {
    u32::from(modifiers) | if group == xkb::Group::M1 { 0 } else { OTHER_GROUP }
}

impl Keyboard {
    pub(crate) fn new() -> Result<Self> {
        let (x, screen) = x11rb::connect(None).context("cannot open the X11 display")?;
        let root = x.setup().roots[screen].root;
        let extension =
            |name| x.extension_information(name)?.with_context(|| format!("X11 lacks {name}"));
        extension(xtest::X11_EXTENSION_NAME)?;
        let key_press = extension(xinput::X11_EXTENSION_NAME)?.first_event + 1;
        x.xinput_xi_query_version(2, 2)?.reply()?;
        x.xkb_use_extension(1, 0)?.reply()?;

        let raw = XIEventMask::RAW_KEY_PRESS
            | XIEventMask::RAW_KEY_RELEASE
            | XIEventMask::RAW_BUTTON_PRESS;
        let masters =
            xinput::EventMask { deviceid: xinput::Device::ALL_MASTER.into(), mask: vec![raw] };
        x.xinput_xi_select_events(root, &[masters])?.check()?;
        let changes = xkb::EventType::STATE_NOTIFY
            | xkb::EventType::MAP_NOTIFY
            | xkb::EventType::NEW_KEYBOARD_NOTIFY
            | xkb::EventType::CONTROLS_NOTIFY;
        let (parts, details) =
            (xkb::MapPart::KEY_SYMS | xkb::MapPart::MODIFIER_MAP, Default::default());
        x.xkb_select_events(CORE_KEYBOARD, 0u16.into(), changes, parts, parts, &details)?
            .check()?;
        // Answers to pings arrive there.
        let answers = ChangeWindowAttributesAux::new().event_mask(EventMask::SUBSTRUCTURE_NOTIFY);
        x.change_window_attributes(root, &answers)?;

        let now = x.xkb_get_state(CORE_KEYBOARD)?.reply()?;
        let repeat_delay = x.xkb_get_controls(CORE_KEYBOARD)?.reply()?.repeat_delay.into();
        let (atoms, keymap) = (Atoms::new(&x)?.reply()?, Keymap::read(&x)?);
        Ok(Self {
            strokes: VecDeque::new(),
            x,
            root,
            atoms,
            master: now.device_id.into(),
            key_press,
            ime: InputMethod::new(),
            keymap,
            keymap_changed: false,
            state: state(now.mods, now.group),
            repeating: None,
            repeat_delay,
            grabbed: Vec::new(),
            down: HashSet::new(),
            pings: (0, 0),
            rounds_owed: 0,
        })
    }

    pub(crate) fn hangeul_mode(&self) -> bool {
        self.ime.hangeul_mode()
    }

    pub(crate) fn program(&self) -> Option<String> {
        focus::focused(&self.x, self.root).map(|(_, class)| class)
    }

    /// Keeps these chords from other programs.
    pub(crate) fn reserve(&mut self, hotkeys: [Hotkey; 2]) -> Result<()> {
        self.x.ungrab_key(0, self.root, ModMask::ANY)?;
        for Hotkey { ctrl, shift, alt, win, key } in hotkeys {
            let Some(code) = self.keymap.keycode(key) else { continue };
            let bits = [(ctrl, CTRL), (shift, SHIFT), (alt, ALT), (win, WIN)];
            let held: u32 = bits.iter().filter(|(wanted, _)| *wanted).map(|(_, bit)| bit).sum();
            for locks in [0, CAPS_LOCK, NUM_LOCK, CAPS_LOCK | NUM_LOCK] {
                let (modifiers, mode) = (ModMask::from((held | locks) as u16), GrabMode::ASYNC);
                self.x.grab_key(false, self.root, modifiers, code, mode, mode)?;
            }
        }
        Ok(self.x.sync()?)
    }

    /// Adds to `strokes` whatever has happened, waiting for something if nothing has.
    pub(crate) fn wait(&mut self, limit: Duration) -> Result<()> {
        self.x.flush()?;
        let mut event = self.x.poll_for_event()?;
        if event.is_none() && !limit.is_zero() {
            let mut socket = [PollFd::new(self.x.stream(), PollFlags::IN)];
            let _may_be_interrupted = poll(&mut socket, Some(&limit.try_into()?));
            event = self.x.poll_for_event()?;
        }
        while let Some(next) = event {
            self.handle(next)?;
            event = self.x.poll_for_event()?;
        }
        Ok(())
    }

    fn handle(&mut self, event: Event) -> Result<()> {
        match event {
            Event::XinputRawKeyPress(key) if key.sourceid != self.master => {
                self.notice_repeats(key.time);
                let code = key.detail as Keycode;
                if self.pressed(code, self.state, true)? {
                    self.repeating = Some((code, key.time.wrapping_add(self.repeat_delay)));
                }
            }
            Event::XinputRawKeyRelease(key) if key.sourceid != self.master => {
                self.notice_repeats(key.time);
                self.repeating.take_if(|(code, _)| u32::from(*code) == key.detail);
            }
            // 4 to 7 are the wheel. The middle button counts, since under X11 it pastes.
            Event::XinputRawButtonPress(button) if !(4..=7).contains(&button.detail) => {
                self.strokes.push_back(Stroke::RESET);
            }
            Event::XinputKeyPress(key) => {
                self.down.insert(key.detail as Keycode);
                let keys =
                    self.keymap.modifier_keys.iter().filter(|(code, _)| self.down.contains(code));
                let locks = self.state & (CAPS_LOCK | NUM_LOCK | OTHER_GROUP);
                let state = keys.fold(locks, |state, (_, bit)| state | bit);
                self.pressed(key.detail as Keycode, state, false)?;
            }
            Event::XinputKeyRelease(key) => _ = self.down.remove(&(key.detail as Keycode)),
            Event::XkbStateNotify(now) => self.state = state(now.mods, now.group),
            Event::XkbMapNotify(_) | Event::XkbNewKeyboardNotify(_) => self.keymap_changed = true,
            Event::XkbControlsNotify(_) => {
                self.repeat_delay =
                    self.x.xkb_get_controls(CORE_KEYBOARD)?.reply()?.repeat_delay.into();
            }
            Event::ClientMessage(message) => {
                if let [protocol, ping, ..] = message.data.as_data32()
                    && protocol == self.atoms._NET_WM_PING
                    && ping == self.pings.0
                {
                    self.pings.1 = ping;
                }
            }
            // Errors too: a window can close, and a keyboard be unplugged, at any time.
            _ => {}
        }
        Ok(())
    }

    /// Repeats make no raw events, so after a long press the text is unknown.
    fn notice_repeats(&mut self, now: u32) {
        if self.repeating.is_some_and(|(_, start)| now.wrapping_sub(start).cast_signed() >= 0) {
            self.strokes.push_back(Stroke::RESET);
        }
    }

    /// Records a press. Returns false for a modifier, which is no stroke.
    fn pressed(&mut self, code: Keycode, state: u32, landed: bool) -> Result<bool> {
        if mem::take(&mut self.keymap_changed) {
            self.keymap = Keymap::read(&self.x)?;
        }
        let (keysym, key) = (self.keymap.keysym(code, 0), self.keymap.key(code));
        if keysym != HANGUL && self.keymap.is_modifier(code) {
            return Ok(false);
        }
        let modifiers = keymap::modifiers(state);
        let shift_space = key == Some(Key::Char(' ')) && modifiers == keymap::modifiers(SHIFT);
        let effect = if keysym == HANGUL || shift_space && self.ime.shift_space_switches() {
            Effect::SwitchMode
        } else {
            let scan_code = u32::from(code).saturating_sub(SCAN_CODE_OFFSET);
            Effect::of(key, self.keymap.typed(code, state), scan_code, modifiers)
        };
        let chord = key.map(|key| modifiers.with(key));
        self.strokes.push_back(Stroke { effect, chord, landed, native: [code.into(), state] });
        Ok(true)
    }

    /// Holds back the keys pressed from now on. All that landed before is then in `strokes`.
    pub(crate) fn hold(&mut self) -> Result<()> {
        let devices = self.x.xinput_xi_query_device(xinput::Device::ALL)?.reply()?.infos;
        let attached = devices.iter().filter(|device| {
            device.type_ == DeviceType::SLAVE_KEYBOARD && device.attachment == self.master
        });
        self.grabbed = attached.map(|device| device.deviceid).collect();
        let keys = [u32::from(XIEventMask::KEY_PRESS | XIEventMask::KEY_RELEASE)];
        let (mode, owner) = (GrabMode::ASYNC, GrabOwner::NO_OWNER);
        for &device in &self.grabbed {
            self.x.xinput_xi_grab_device(
                self.root,
                CURRENT_TIME,
                NONE,
                device,
                mode,
                mode,
                owner,
                &keys,
            )?;
        }
        // A held Shift would change the edit's keys, and a key that is down cannot be pressed.
        let bits = self.x.query_keymap()?.reply()?.keys;
        let is_down = |code: &Keycode| bits[usize::from(code / 8)] & 1 << (code % 8) != 0;
        self.down = (0..=Keycode::MAX).filter(is_down).collect();
        self.down.iter().try_for_each(|&code| self.send(code, false))?;
        self.wait(Duration::ZERO)?;
        (self.repeating, self.pings.1) = (None, self.pings.0);
        Ok(())
    }

    /// Ends the hold, unless more strokes have come. Returns whether it did.
    pub(crate) fn release(&mut self) -> Result<bool> {
        self.settle()?;
        // No other client can type between the last look and the release.
        self.x.grab_server()?;
        self.x.sync()?;
        self.wait(Duration::ZERO)?;
        let done = self.strokes.is_empty();
        if done {
            let modifiers = self.down.iter().filter(|&&code| self.keymap.is_modifier(code));
            modifiers.into_iter().try_for_each(|&code| self.send(code, true))?;
            for &device in &self.grabbed {
                self.x.xinput_xi_ungrab_device(CURRENT_TIME, device)?;
            }
        }
        self.x.ungrab_server()?;
        self.x.sync()?;
        Ok(done)
    }

    fn send(&self, code: Keycode, down: bool) -> Result<()> {
        // The server ignores a press if our last word on that key was a press too, as it is for a
        // modifier that the user released after a hold. So a release always comes first.
        for kind in [self.key_press + 1].into_iter().chain(down.then_some(self.key_press)) {
            self.x.xtest_fake_input(kind, code, CURRENT_TIME, NONE, 0, 0, self.master as u8)?;
        }
        Ok(())
    }

    fn chord(&self, code: Keycode, state: u32) -> Result<()> {
        let key_for =
            |bit: u32| self.keymap.modifier_keys.iter().find(|key| key.1 == state & 1u32 << bit);
        let keys = Vec::from_iter((0..8).filter_map(key_for).map(|key| key.0).chain([code]));
        keys.iter().try_for_each(|&key| self.send(key, true))?;
        keys.iter().rev().try_for_each(|&key| self.send(key, false))
    }

    /// Presses a key that the input method will act on, apart from the keys around it.
    fn paced_chord(&mut self, code: Keycode, state: u32) -> Result<()> {
        self.settle()?;
        self.rounds_owed = 1;
        self.chord(code, state)
    }

    /// Lets the keys sent so far pass through the input method and into the text.
    fn settle(&mut self) -> Result<()> {
        for _ in 0..mem::take(&mut self.rounds_owed) {
            self.let_program_catch_up(Duration::ZERO)?;
            self.ime.catch_up();
            thread::sleep(ROUND);
            self.let_program_catch_up(Duration::ZERO)?;
        }
        Ok(())
    }

    /// Returns once the focused program has read every key sent so far.
    fn let_program_catch_up(&mut self, blind_wait: Duration) -> Result<()> {
        let window = focus::focused(&self.x, self.root).map(|(window, _)| window);
        let Some(window) = window.filter(|&w| focus::answers_pings(&self.x, &self.atoms, w)) else {
            thread::sleep(blind_wait);
            return Ok(());
        };
        if self.pings.0 != self.pings.1 {
            // It has already missed one during this hold.
            return Ok(());
        }
        self.pings.0 = self.pings.0.wrapping_add(1);
        let data = [self.atoms._NET_WM_PING, self.pings.0, window, 0, 0];
        let ping = ClientMessageEvent::new(32, window, self.atoms.WM_PROTOCOLS, data);
        self.x.send_event(false, window, EventMask::NO_EVENT, ping)?;
        let deadline = Instant::now() + PING_LIMIT;
        while self.pings.0 != self.pings.1 && Instant::now() < deadline {
            self.wait(deadline.saturating_duration_since(Instant::now()))?;
        }
        if self.pings.0 != self.pings.1 {
            // A program that hangs must not keep the keyboard held. This ends the edit.
            self.strokes.push_back(Stroke::RESET);
        }
        Ok(())
    }

    pub(crate) fn replay(&mut self, stroke: &Stroke) -> Result<()> {
        self.paced_chord(stroke.native[0] as Keycode, stroke.native[1])
    }

    pub(crate) fn tap(&mut self, key: Key, count: usize) -> Result<()> {
        let code =
            self.keymap.keycode(key).with_context(|| format!("the keyboard has no {key:?}"))?;
        self.rounds_owed = ROUNDS_AFTER_BURST;
        (0..count).try_for_each(|_| self.chord(code, 0))
    }

    pub(crate) fn tap_qwerty(&mut self, key: char) -> Result<()> {
        let Some((scan_code, shift)) = qwerty_place(key) else { return Ok(()) };
        self.paced_chord((scan_code + SCAN_CODE_OFFSET) as Keycode, if shift { SHIFT } else { 0 })
    }

    pub(crate) fn switch_mode(&mut self) -> Result<()> {
        let code = (0..=Keycode::MAX).find(|&code| self.keymap.keysym(code, 0) == HANGUL);
        code.map_or(Ok(()), |code| self.paced_chord(code, 0))
    }

    pub(crate) fn paste(&mut self) -> Result<()> {
        self.keymap.keycode(Key::Char('v')).map_or(Ok(()), |code| self.paced_chord(code, CTRL))
    }

    /// Types as much of `text` as the spare keycodes can hold at once, and returns the rest.
    ///
    /// A program looks a keycode up when it reads the key, not when the key is sent. So the keycodes
    /// keep their characters until it has caught up.
    pub(crate) fn type_some<'a>(&mut self, text: &'a str) -> Result<&'a str> {
        let spare = self.keymap.spare_keycodes();
        let (mut bound, mut codes, mut rest) = (Vec::new(), Vec::new(), text);
        for c in text.chars().take(BATCH) {
            let code = match c {
                '\n' => self.keymap.keycode(Key::Enter),
                '\t' => self.keymap.keycode(Key::Tab),
                _ => {
                    let known = bound.iter().position(|&other| other == c);
                    let code = spare.get(known.unwrap_or(bound.len())).copied();
                    bound.extend(code.filter(|_| known.is_none()).map(|_| c));
                    code
                }
            };
            let Some(code) = code else { break };
            codes.push(code);
            rest = &rest[c.len_utf8()..];
        }
        anyhow::ensure!(!codes.is_empty(), "the keymap has no spare keycode to type text with");

        for (&code, &c) in spare.iter().zip(&bound) {
            self.x.change_keyboard_mapping(1, code, 2, &[UNICODE + u32::from(c); 2])?;
        }
        let caps_lock = self.x.xkb_get_state(CORE_KEYBOARD)?.reply()?.locked_mods & ModMask::LOCK;
        self.set_caps_lock(0u16.into())?;
        codes.iter().try_for_each(|&code| self.chord(code, 0))?;
        self.set_caps_lock(caps_lock)?;
        self.rounds_owed = ROUNDS_AFTER_BURST;
        self.let_program_catch_up(BLIND_WAIT)?;
        self.ime.catch_up();
        for &code in &spare[..bound.len()] {
            self.x.change_keyboard_mapping(1, code, 2, &[0; 2])?;
        }
        Ok(rest)
    }

    fn set_caps_lock(&self, locked: ModMask) -> Result<()> {
        let (group, none) = (xkb::Group::M1, 0u16.into());
        self.x.xkb_latch_lock_state(
            CORE_KEYBOARD,
            ModMask::LOCK,
            locked,
            false,
            group,
            none,
            false,
            0,
        )?;
        Ok(())
    }
}
