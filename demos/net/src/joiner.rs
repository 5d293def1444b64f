use std::{
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    time::Duration,
};

use renetcode::{ClientAuthentication, ConnectToken, NetcodeClient};

use crate::{
    Clock, Error, MAX_MESSAGE, PeerId, Progress, Secret, Settings, Socket, check_size,
    connection::{Connection, Greeting},
    envelope::{self, DATAGRAMS_PER_POLL, MAX_DATAGRAM, OVERHEAD, Post, WIRE_VERSION, alias},
    random_id,
    socket::Udp,
    stream::{Delivery, Incoming, Malformed, Outgoing},
};

/// The silence after which both ends give up a connection.
const TIMEOUT_SECONDS: i32 = 3;
/// The pause between connections.
const RETRY: Duration = Duration::from_millis(250);

/// What happened at a joiner.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum JoinerEvent {
    /// A session began, and the host's snapshot will follow. If there was one before, the host
    /// has forgotten it: messages that it had not acknowledged are dropped.
    Joined(PeerId),
    /// The host's whole state, which replaces the joiner's.
    Snapshot(Vec<u8>),
    /// The host's next message.
    Message(Vec<u8>),
    /// The link broke. The joiner keeps trying, and keeps what it is given to send.
    Interrupted,
    /// The session goes on after a break, with nothing lost or repeated.
    Resumed,
    /// An attempt to connect failed: the host is not there, is full, or has another secret or
    /// protocol. The joiner keeps trying.
    NoAnswer,
}

struct Line {
    netcode: NetcodeClient,
    connection: Connection,
    /// Whether the host has answered the greeting.
    open: bool,
}

/// The end that joins a [`Host`](crate::Host), and rejoins it after a break. Dropping it leaves.
pub struct Joiner {
    settings: Settings,
    token_key: [u8; 32],
    post: Post,
    host: SocketAddr,
    clock: Clock,
    line: Option<Line>,
    /// The time left before the next attempt.
    pause: Duration,
    /// Lets the host recognise this joiner on a new connection.
    name: u64,
    session: Option<(u64, PeerId)>,
    incoming: Incoming,
    outgoing: Outgoing,
}

impl Joiner {
    /// Starts to join a host over UDP. The socket stays on loopback if the host is there.
    pub fn connect(host: SocketAddr, secret: &Secret, settings: Settings) -> Result<Self, Error> {
        let local: IpAddr = match host.ip() {
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        Ok(Self::new(Udp::bind((local, 0).into())?, host, secret, settings))
    }

    /// Starts to join through any socket, such as a simulated one.
    pub fn new(
        socket: impl Socket + 'static,
        host: SocketAddr,
        secret: &Secret,
        settings: Settings,
    ) -> Self {
        Self {
            settings,
            token_key: envelope::token_key(secret, settings.protocol),
            post: Post::new(socket, secret, settings.protocol),
            host,
            clock: Clock::default(),
            line: None,
            pause: Duration::ZERO,
            name: random_id(),
            session: None,
            incoming: Incoming::with_snapshots(),
            outgoing: Outgoing::default(),
        }
    }

    /// Its own socket's address.
    pub fn address(&self) -> SocketAddr {
        self.post.socket.address()
    }

    /// Its id in the latest session.
    pub fn id(&self) -> Option<PeerId> {
        self.session.map(|(_, id)| id)
    }

    /// Whether it has a session and a working link.
    pub fn is_connected(&self) -> bool {
        self.line.as_ref().is_some_and(|line| line.open)
    }

    /// Whether the host has acknowledged every message.
    pub fn is_delivered(&self) -> bool {
        self.outgoing.is_delivered()
    }

    /// How far the snapshot has come, while one is arriving.
    pub fn progress(&self) -> Option<Progress> {
        self.incoming.progress()
    }

    /// Queues a message for the host, whether or not the link is up.
    pub fn send(&mut self, message: &[u8]) -> Result<(), Error> {
        check_size(message.len(), MAX_MESSAGE)?;
        self.outgoing.push_message(message.into()).then_some(()).ok_or(Error::Backlog)
    }

    /// Receives and sends. Call it every frame, with the time since any fixed moment.
    pub fn poll(&mut self, now: Duration) -> Vec<JoinerEvent> {
        let step = self.clock.step(now);
        self.pause = self.pause.saturating_sub(step);
        let mut events = Vec::new();
        let Some(mut line) = self.line.take().or_else(|| self.dial()) else { return events };
        line.connection.advance(step);
        self.receive(&mut line);
        let id = line.netcode.client_id();
        if let Some((packet, _)) = line.netcode.update(step) {
            self.post.send(id, packet, self.host);
        }
        let malformed = self.read(&mut line, &mut events).is_err();
        if malformed {
            // The streams cannot go on, so come back as a stranger.
            self.name = random_id();
            self.say_goodbye(&mut line);
        }
        if malformed || line.netcode.is_disconnected() {
            events.push(if line.open { JoinerEvent::Interrupted } else { JoinerEvent::NoAnswer });
            self.pause = RETRY;
        } else {
            self.line = Some(line);
            self.flush();
        }
        events
    }

    /// Sends what was queued since [`poll`](Self::poll) now, rather than a frame later.
    pub fn flush(&mut self) {
        let Some(line) = self.line.as_mut().filter(|line| line.netcode.is_connected()) else {
            return;
        };
        let id = line.netcode.client_id();
        line.connection.write(line.open.then_some(&mut self.outgoing), OVERHEAD, |payload| {
            if let Ok((_, packet)) = line.netcode.generate_payload_packet(payload) {
                self.post.send(id, packet, self.host);
            }
        });
    }

    /// Knowing the secret, a joiner issues its own connect token, with fresh session keys. The
    /// token does not expire, since the two ends share no clock.
    fn dial(&self) -> Option<Line> {
        if !self.pause.is_zero() {
            return None;
        }
        let connect_token = ConnectToken::generate(
            Duration::ZERO,
            WIRE_VERSION,
            u32::MAX.into(),
            random_id(),
            TIMEOUT_SECONDS,
            vec![alias(0)],
            None,
            &self.token_key,
        );
        let secure = ClientAuthentication::Secure { connect_token: connect_token.ok()? };
        let mut connection = Connection::new(self.settings.bytes_per_second);
        connection.greet(Greeting {
            joiner: self.name,
            session: self.session.map_or(0, |(session, _)| session),
            received: self.incoming.received,
        });
        let netcode = NetcodeClient::new(Duration::ZERO, secure).ok()?;
        Some(Line { netcode, connection, open: false })
    }

    fn receive(&mut self, line: &mut Line) {
        let mut buffer = [0; MAX_DATAGRAM];
        for _ in 0..DATAGRAMS_PER_POLL {
            let Some((length, _)) = self.post.socket.receive(&mut buffer) else { break };
            if let Some((id, packet)) = self.post.open(&mut buffer[..length])
                && id == line.netcode.client_id()
                && let Some(payload) = line.netcode.process_packet(packet)
            {
                line.connection.process(payload);
            }
        }
    }

    fn read(&mut self, line: &mut Line, events: &mut Vec<JoinerEvent>) -> Result<(), Malformed> {
        if !line.open {
            let Some(answer) = line.connection.greeting()? else { return Ok(()) };
            line.open = true;
            let session = (answer.session, PeerId(answer.joiner));
            let before = self.session.replace(session);
            if before == Some(session) {
                events.push(JoinerEvent::Resumed);
            } else {
                if before.is_some() {
                    self.incoming = Incoming::with_snapshots();
                    self.outgoing = Outgoing::default();
                }
                events.push(JoinerEvent::Joined(session.1));
            }
            self.outgoing.resume(answer.received)?;
        }
        line.connection.read(&mut self.incoming, &mut self.outgoing, |delivery| {
            events.push(match delivery {
                Delivery::Message(message) => JoinerEvent::Message(message),
                Delivery::Snapshot(snapshot) => JoinerEvent::Snapshot(snapshot),
            });
        })
    }

    fn say_goodbye(&mut self, line: &mut Line) {
        let id = line.netcode.client_id();
        if let Ok((_, goodbye)) = line.netcode.disconnect() {
            // Nothing acknowledges it, so repeat it.
            (0..3).for_each(|_| self.post.send(id, goodbye, self.host));
        }
    }
}

impl Drop for Joiner {
    fn drop(&mut self) {
        self.flush();
        if let Some(mut line) = self.line.take() {
            self.say_goodbye(&mut line);
        }
    }
}
