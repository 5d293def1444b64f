//! Collaboration. Guests send their actions to the host, which applies them in the order of their
//! arrival and sends the commands on. A guest changes its level by those commands alone, so every
//! level goes through the same states.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use jogak_engine::{Command, Guid, Level, World};
use jogak_net::{HostEvent, JoinerEvent, PeerId};
use jogak_reflect::{Reflect, Registry};
use jogak_serialize::{Limits, Loader, to_bytes};

use crate::history::{Action, History};
use crate::worlds::{build, fingerprint, level_types};

/// Names the messages below. Editors that differ in it do not hear each other.
pub const PROTOCOL: &str = "jogak editor 1";
/// How much of a selection the others are shown.
const MAX_SELECTION: usize = 64;

/// A guest's message is a list of these.
#[derive(Reflect)]
enum ToHost {
    Act(Action),
    Select(Vec<Guid>),
    Resend,
}

/// The host's message is a list of these.
#[derive(Reflect)]
enum ToGuest {
    Apply(Command),
    Peers(Vec<Peer>),
    Refused(String),
}

/// One of the editors in a session.
#[derive(Clone, Debug, PartialEq, Reflect)]
pub(crate) struct Peer {
    pub(crate) id: u64,
    pub(crate) selection: Vec<Guid>,
    /// As [`History::labels`].
    pub(crate) labels: [String; 2],
}

/// What a poll did.
#[derive(Default)]
pub(crate) struct News {
    /// The commands that changed the level.
    pub(crate) applied: Vec<Command>,
    /// Whether a snapshot came, and whether there was a level before it.
    pub(crate) replaced: bool,
    pub(crate) overwritten: bool,
    pub(crate) refusals: Vec<String>,
}

fn decode<T: Reflect>(bytes: &[u8]) -> Result<Vec<T>> {
    let limits = Limits { max_memory: 1 << 30, ..Limits::default() };
    Ok(Loader { limits, ..Loader::default() }.from_bytes(bytes)?.value)
}

fn shown(selection: &[Guid]) -> Vec<Guid> {
    selection.iter().rev().take(MAX_SELECTION).copied().collect()
}

pub(crate) struct Host {
    pub(crate) net: Box<jogak_net::Host>,
    selections: BTreeMap<PeerId, Vec<Guid>>,
    /// As last sent.
    pub(crate) peers: Vec<Peer>,
    outbox: Vec<ToGuest>,
    /// The guests that need the whole level.
    behind: Vec<PeerId>,
}

impl Host {
    pub(crate) fn new(net: Box<jogak_net::Host>) -> Self {
        let (peers, outbox, behind) = Default::default();
        Self { net, selections: BTreeMap::new(), peers, outbox, behind }
    }

    pub(crate) fn share(&mut self, echo: Command) {
        self.outbox.push(ToGuest::Apply(echo));
    }

    /// For a change that no command made, such as a reload.
    pub(crate) fn resend(&mut self) {
        self.behind = self.net.peers().collect();
    }

    pub(crate) fn poll(
        &mut self,
        now: Duration,
        world: &mut World,
        history: &mut History,
        selection: &[Guid],
    ) -> News {
        let mut news = News::default();
        for event in self.net.poll(now) {
            match event {
                HostEvent::Joined(peer) => {
                    self.selections.insert(peer, Vec::new());
                    self.behind.push(peer);
                }
                HostEvent::Left(peer) => {
                    self.selections.remove(&peer);
                    history.forget(peer);
                }
                // What cannot be read is ignored whole.
                HostEvent::Message(peer, bytes) => {
                    for message in decode(&bytes).unwrap_or_default() {
                        news.applied.extend(self.answer(peer, message, world, history));
                    }
                }
            }
        }
        self.selections.insert(PeerId::HOST, shown(selection));
        let peers = Vec::from_iter(self.selections.iter().map(|(&id, selection)| Peer {
            id: id.0,
            selection: selection.clone(),
            labels: history.labels(id),
        }));
        if peers != self.peers {
            self.outbox.push(ToGuest::Peers(peers.clone()));
            self.peers = peers;
        }
        news.refusals.extend(self.send(world).err().map(|error| format!("{error:#}")));
        news
    }

    /// Returns the command that changed the level, if one did.
    fn answer(
        &mut self,
        peer: PeerId,
        message: ToHost,
        world: &mut World,
        history: &mut History,
    ) -> Option<Command> {
        match message {
            ToHost::Act(action) => match history.perform(world, peer, action) {
                Ok(echo) => {
                    self.share(echo.clone());
                    return Some(echo);
                }
                Err(error) => {
                    let refusal = to_bytes(&vec![ToGuest::Refused(format!("{error:#}"))]);
                    let _ = refusal.map(|bytes| self.net.send(peer, &bytes));
                }
            },
            ToHost::Select(actors) => _ = self.selections.insert(peer, shown(&actors)),
            ToHost::Resend => self.behind.push(peer),
        }
        None
    }

    /// Commands go first, so that a snapshot holds exactly those that went before it.
    fn send(&mut self, world: &World) -> Result<()> {
        let outbox = std::mem::take(&mut self.outbox);
        if !outbox.is_empty() && !to_bytes(&outbox).is_ok_and(|it| self.net.broadcast(&it).is_ok())
        {
            self.resend();
        }
        let behind = std::collections::BTreeSet::from_iter(self.behind.drain(..));
        if !behind.is_empty() {
            let types = fingerprint(world.registry()).to_le_bytes();
            let snapshot = Arc::new([&types[..], &world.level()?.to_bytes()?].concat());
            for peer in behind {
                self.net.send_snapshot(peer, snapshot.clone())?;
            }
            self.peers.clear();
        }
        self.net.flush();
        Ok(())
    }
}

pub(crate) struct Guest {
    pub(crate) net: Box<jogak_net::Joiner>,
    /// The [`fingerprint`] of the host's types, once its level has come.
    pub(crate) host_types: Option<u64>,
    pub(crate) peers: Vec<Peer>,
    /// Why it is not connected.
    pub(crate) trouble: Option<&'static str>,
    outbox: Vec<ToHost>,
    /// As last sent.
    selection: Vec<Guid>,
    /// Whether a command has failed here, so that the rest are of no use until a snapshot comes.
    is_lost: bool,
}

impl Guest {
    pub(crate) fn new(net: Box<jogak_net::Joiner>) -> Self {
        let (peers, outbox, selection) = Default::default();
        let trouble = Some("Joining");
        Self { net, host_types: None, peers, trouble, outbox, selection, is_lost: false }
    }

    pub(crate) fn ask(&mut self, action: Action) {
        self.outbox.push(ToHost::Act(action));
    }

    pub(crate) fn poll(
        &mut self,
        now: Duration,
        world: &mut World,
        types: &Registry,
        selection: &[Guid],
    ) -> News {
        let mut news = News::default();
        if shown(selection) != self.selection {
            self.selection = shown(selection);
            self.outbox.push(ToHost::Select(self.selection.clone()));
        }
        let outbox = std::mem::take(&mut self.outbox);
        let mut send = || anyhow::Ok(self.net.send(&to_bytes(&outbox)?)?);
        let mut errors = Vec::from_iter((!outbox.is_empty()).then(&mut send).and_then(Result::err));
        for event in self.net.poll(now) {
            errors.extend(self.follow(event, world, types, &mut news).err());
        }
        news.refusals.extend(errors.iter().map(|error| format!("{error:#}")));
        news
    }

    fn follow(
        &mut self,
        event: JoinerEvent,
        world: &mut World,
        types: &Registry,
        news: &mut News,
    ) -> Result<()> {
        match event {
            JoinerEvent::Joined(_) => self.selection.clear(),
            JoinerEvent::Snapshot(bytes) => {
                // The commands that follow are for this level, even if it does not open.
                self.is_lost = true;
                let (host, level) = bytes.split_first_chunk().context("The host sent no level")?;
                let host = Some(u64::from_le_bytes(*host));
                let types = level_types(types, host);
                let loader = Loader { registry: Some(types), ..Loader::default() };
                *world = build(Level::from_bytes(level, &loader)?.value, world.assets(), types)?;
                (news.replaced, news.overwritten) = (true, self.host_types.is_some());
                (self.host_types, self.trouble, self.is_lost) = (host, None, false);
            }
            JoinerEvent::Message(_) if self.is_lost => {}
            JoinerEvent::Message(bytes) => {
                if let Err(error) = self.obey(&bytes, world, news) {
                    self.is_lost = true;
                    self.outbox.push(ToHost::Resend);
                    return Err(error.context("Fetching the host's level again"));
                }
            }
            JoinerEvent::Interrupted => self.trouble = Some("The link is broken; edits wait"),
            JoinerEvent::Resumed => self.trouble = None,
            JoinerEvent::NoAnswer => self.trouble = Some("No answer: check the address and secret"),
        }
        Ok(())
    }

    fn obey(&mut self, bytes: &[u8], world: &mut World, news: &mut News) -> Result<()> {
        for message in decode(bytes)? {
            match message {
                ToGuest::Apply(command) => {
                    world.apply(&command)?;
                    news.applied.push(command);
                }
                ToGuest::Peers(peers) => self.peers = peers,
                ToGuest::Refused(why) => news.refusals.push(why),
            }
        }
        Ok(())
    }
}

pub(crate) enum Role {
    Alone,
    Host(Host),
    Guest(Guest),
}

impl Role {
    pub(crate) fn new(session: Option<jogak_net::Session>) -> Self {
        match session {
            None => Self::Alone,
            Some(jogak_net::Session::Host(net)) => Self::Host(Host::new(net)),
            Some(jogak_net::Session::Joiner(net)) => Self::Guest(Guest::new(net)),
        }
    }

    pub(crate) fn is_guest(&self) -> bool {
        matches!(self, Self::Guest(_))
    }

    pub(crate) fn host_types(&self) -> Option<u64> {
        if let Self::Guest(guest) = self { guest.host_types } else { None }
    }

    /// This editor's id, and everyone in the session.
    pub(crate) fn peers(&self) -> (Option<PeerId>, &[Peer]) {
        match self {
            Self::Alone => (Some(PeerId::HOST), &[]),
            Self::Host(host) => (Some(PeerId::HOST), &host.peers),
            Self::Guest(guest) => (guest.net.id(), &guest.peers),
        }
    }
}
