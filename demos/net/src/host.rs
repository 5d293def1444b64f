use std::{
    collections::{BTreeMap, HashSet},
    net::SocketAddr,
    sync::Arc,
    time::Duration,
};

use renetcode::{NetcodeServer, ServerAuthentication, ServerConfig, ServerResult};

use crate::{
    Clock, Error, MAX_MESSAGE, MAX_SNAPSHOT, PeerId, Secret, Settings, Socket, check_size,
    connection::{Connection, Greeting},
    envelope::{self, DATAGRAMS_PER_POLL, MAX_DATAGRAM, OVERHEAD, Post, WIRE_VERSION, alias},
    random_id,
    socket::Udp,
    stream::{Delivery, Incoming, Malformed, Outgoing},
};

const MAX_CONNECTIONS: usize = 64;

/// What happened at a host.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HostEvent {
    /// A session began. Answer with [`Host::send_snapshot`].
    Joined(PeerId),
    /// A joiner's next message.
    Message(PeerId, Vec<u8>),
    /// The joiner left, broke the protocol, fell too far behind, or outlasted [`Settings::patience`].
    Left(PeerId),
}

/// A joiner's session.
struct Peer {
    /// The joiner's own name for itself.
    name: u64,
    session: u64,
    incoming: Incoming,
    outgoing: Outgoing,
    has_snapshot: bool,
    /// How long it has had no connection.
    absent: Duration,
}

struct Line {
    id: u64,
    address: SocketAddr,
    connection: Connection,
    /// Known once the joiner has greeted.
    peer: Option<PeerId>,
}

/// The end that others join.
pub struct Host {
    settings: Settings,
    secret: Secret,
    post: Post,
    netcode: NetcodeServer,
    clock: Clock,
    lines: Vec<Line>,
    /// Connections that have ended, so that a recording of one cannot be played again.
    closed: HashSet<u64>,
    peers: BTreeMap<PeerId, Peer>,
    last_peer: PeerId,
    events: Vec<HostEvent>,
}

impl Host {
    /// Listens on a UDP address. Port 0 picks a free one.
    pub fn bind(address: SocketAddr, secret: &Secret, settings: Settings) -> Result<Self, Error> {
        Ok(Self::new(Udp::bind(address)?, secret, settings))
    }

    /// Listens on any socket, such as a simulated one.
    pub fn new(socket: impl Socket + 'static, secret: &Secret, settings: Settings) -> Self {
        let private_key = envelope::token_key(secret, settings.protocol);
        Self {
            settings,
            secret: secret.clone(),
            post: Post::new(socket, secret, settings.protocol),
            netcode: NetcodeServer::new(ServerConfig {
                current_time: Duration::ZERO,
                max_clients: MAX_CONNECTIONS,
                protocol_id: WIRE_VERSION,
                public_addresses: vec![alias(0)],
                authentication: ServerAuthentication::Secure { private_key },
            }),
            clock: Clock::default(),
            lines: Vec::new(),
            closed: HashSet::new(),
            peers: BTreeMap::new(),
            last_peer: PeerId::HOST,
            events: Vec::new(),
        }
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.post.socket.address()
    }

    /// The flags that let someone join, secret included.
    pub fn invitation(&self) -> String {
        let (address, secret) = (self.address(), self.secret.reveal());
        let plain = secret.chars().all(|c| c.is_alphanumeric() || c == '-');
        let secret = if plain { secret } else { "YOUR-SECRET" };
        if address.ip().is_unspecified() {
            format!("--join THIS-MACHINE:{} --secret {secret}", address.port())
        } else {
            format!("--join {address} --secret {secret}")
        }
    }

    /// The joiners that have a session, including those whose link is broken for now.
    pub fn peers(&self) -> impl Iterator<Item = PeerId> + '_ {
        self.peers.keys().copied()
    }

    /// Whether every joiner has acknowledged everything.
    pub fn is_delivered(&self) -> bool {
        self.peers.values().all(|peer| peer.outgoing.is_delivered())
    }

    /// Queues the whole state for a joiner; what is sent later arrives after it. Chunks are
    /// compressed as they leave. Pass an `Arc` to share one snapshot among joiners.
    pub fn send_snapshot(
        &mut self,
        to: PeerId,
        snapshot: impl Into<Arc<Vec<u8>>>,
    ) -> Result<(), Error> {
        let snapshot = snapshot.into();
        check_size(snapshot.len(), MAX_SNAPSHOT)?;
        if let Some(peer) = self.peers.get_mut(&to) {
            peer.outgoing.push_snapshot(snapshot);
            peer.has_snapshot = true;
        }
        Ok(())
    }

    /// Queues a message for one joiner. Does nothing if it has left.
    pub fn send(&mut self, to: PeerId, message: &[u8]) -> Result<(), Error> {
        self.send_where(message, |id, _| id == to)
    }

    /// Queues a message for every joiner that has been sent a snapshot. The others will find its
    /// effect in theirs.
    pub fn broadcast(&mut self, message: &[u8]) -> Result<(), Error> {
        self.send_where(message, |_, peer| peer.has_snapshot)
    }

    /// Ends a joiner's session. If it is still running it joins afresh, under a new id.
    pub fn dismiss(&mut self, peer: PeerId) {
        if self.peers.remove(&peer).is_some() {
            self.hang_up_on(peer);
            self.events.push(HostEvent::Left(peer));
        }
    }

    /// Receives and sends. Call it every frame, with the time since any fixed moment.
    pub fn poll(&mut self, now: Duration) -> Vec<HostEvent> {
        let step = self.clock.step(now);
        self.netcode.update(step);
        self.lines.iter_mut().for_each(|line| line.connection.advance(step));
        let departed = self.receive();
        for id in self.lines.iter().map(|line| line.id).collect::<Vec<_>>() {
            if self.read(id).is_err() || departed.contains(&id) {
                self.close(id).inspect(|&peer| self.dismiss(peer));
            } else {
                self.keep_alive(id);
            }
        }
        let mut lost = Vec::new();
        for (&id, peer) in &mut self.peers {
            let present = self.lines.iter().any(|line| line.peer == Some(id));
            peer.absent = if present { Duration::ZERO } else { peer.absent + step };
            lost.extend((peer.absent > self.settings.patience).then_some(id));
        }
        lost.into_iter().for_each(|peer| self.dismiss(peer));
        self.flush();
        std::mem::take(&mut self.events)
    }

    /// Sends what was queued since [`poll`](Self::poll) now, rather than a frame later.
    pub fn flush(&mut self) {
        for line in &mut self.lines {
            // Payloads would hold back the keep-alives that end a joiner's handshake.
            let Some(peer) = line.peer.and_then(|id| self.peers.get_mut(&id)) else { continue };
            line.connection.write(Some(&mut peer.outgoing), OVERHEAD, |payload| {
                if let Ok((_, packet)) = self.netcode.generate_payload_packet(line.id, payload) {
                    self.post.send(line.id, packet, line.address);
                }
            });
        }
    }

    fn send_where(
        &mut self,
        message: &[u8],
        wanted: impl Fn(PeerId, &Peer) -> bool,
    ) -> Result<(), Error> {
        check_size(message.len(), MAX_MESSAGE)?;
        let message = Arc::<[u8]>::from(message);
        let mut behind = Vec::new();
        for (&id, peer) in &mut self.peers {
            if wanted(id, peer) && !peer.outgoing.push_message(message.clone()) {
                behind.push(id);
            }
        }
        behind.into_iter().for_each(|peer| self.dismiss(peer));
        Ok(())
    }

    /// Hands datagrams to their connections, and returns those that said goodbye.
    fn receive(&mut self) -> Vec<u64> {
        let mut departed = Vec::new();
        let mut buffer = [0; MAX_DATAGRAM];
        for _ in 0..DATAGRAMS_PER_POLL {
            let Some((length, address)) = self.post.socket.receive(&mut buffer) else { break };
            let Some((id, packet)) = self.post.open(&mut buffer[..length]) else { continue };
            if self.closed.contains(&id) {
                continue;
            }
            match self.netcode.process_packet(alias(id), packet) {
                ServerResult::None => {}
                ServerResult::PacketToSend { payload, .. } => self.post.send(id, payload, address),
                ServerResult::ClientConnected { client_id, payload, .. } if client_id == id => {
                    self.post.send(id, payload, address);
                    let connection = Connection::new(self.settings.bytes_per_second);
                    self.lines.push(Line { id, address, connection, peer: None });
                }
                ServerResult::ClientConnected { client_id, .. } => {
                    self.netcode.disconnect(client_id);
                }
                ServerResult::Payload { payload, .. } => {
                    if let Some(line) = self.lines.iter_mut().find(|line| line.id == id) {
                        line.address = address;
                        line.connection.process(payload);
                    }
                }
                ServerResult::ClientDisconnected { .. } => departed.push(id),
            }
        }
        departed
    }

    fn line(&mut self, id: u64) -> Option<&mut Line> {
        self.lines.iter_mut().find(|line| line.id == id)
    }

    fn read(&mut self, id: u64) -> Result<(), Malformed> {
        if let Some(line) = self.line(id)
            && line.peer.is_none()
            && let Some(greeting) = line.connection.greeting()?
        {
            self.admit(id, greeting)?;
        }
        if let Some(line) = self.lines.iter_mut().find(|line| line.id == id)
            && let Some(from) = line.peer
            && let Some(peer) = self.peers.get_mut(&from)
        {
            line.connection.read(&mut peer.incoming, &mut peer.outgoing, |delivery| {
                if let Delivery::Message(message) = delivery {
                    self.events.push(HostEvent::Message(from, message));
                }
            })?;
        }
        Ok(())
    }

    /// Resumes the session of the joiner that greets, or starts one.
    fn admit(&mut self, line: u64, greeting: Greeting) -> Result<(), Malformed> {
        let known = self.peers.iter().find(|(_, peer)| peer.name == greeting.joiner);
        let id = known.map(|(&id, _)| id).unwrap_or_else(|| {
            self.last_peer.0 += 1;
            self.events.push(HostEvent::Joined(self.last_peer));
            self.last_peer
        });
        self.hang_up_on(id);
        let peer = self.peers.entry(id).or_insert_with(|| Peer {
            name: greeting.joiner,
            session: random_id().max(1),
            incoming: Incoming::default(),
            outgoing: Outgoing::default(),
            has_snapshot: false,
            absent: Duration::ZERO,
        });
        let line = self.lines.iter_mut().find(|other| other.id == line).ok_or(Malformed)?;
        line.peer = Some(id);
        let (session, received) = (peer.session, peer.incoming.received);
        line.connection.greet(Greeting { joiner: id.0, session, received });
        peer.outgoing.resume(if greeting.session == session { greeting.received } else { 0 })
    }

    fn keep_alive(&mut self, id: u64) {
        let Some(address) = self.line(id).map(|line| line.address) else { return };
        match self.netcode.update_client(id) {
            ServerResult::PacketToSend { payload, .. } => self.post.send(id, payload, address),
            ServerResult::ClientDisconnected { .. } => _ = self.close(id),
            _ => {}
        }
    }

    fn hang_up_on(&mut self, peer: PeerId) {
        if let Some(line) = self.lines.iter().find(|line| line.peer == Some(peer)) {
            self.close(line.id);
        }
    }

    /// Ends a connection, but not the session that it served, which it returns.
    fn close(&mut self, id: u64) -> Option<PeerId> {
        let line = self.lines.remove(self.lines.iter().position(|line| line.id == id)?);
        self.closed.insert(id);
        if let ServerResult::ClientDisconnected { payload: Some(goodbye), .. } =
            self.netcode.disconnect(id)
        {
            self.post.send(id, goodbye, line.address);
        }
        line.peer
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        while let Some(line) = self.lines.last() {
            self.close(line.id);
        }
    }
}
