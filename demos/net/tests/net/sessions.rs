use std::{
    net::SocketAddr,
    sync::{Arc, Mutex},
    time::Duration,
};

use jogak_net::*;

const FRAME: Duration = Duration::from_micros(16_667);
const BAD: Conditions =
    Conditions { loss: 0.05, delay: Duration::from_millis(45), jitter: Duration::from_millis(10) };

fn settings() -> Settings {
    Settings { patience: Duration::from_secs(10), ..Settings::new("test") }
}

fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

/// Keeps a copy of what a socket sends.
struct Tap(SimulatedSocket, Arc<Mutex<Vec<Vec<u8>>>>);

impl Socket for Tap {
    fn address(&self) -> SocketAddr {
        self.0.address()
    }

    fn send(&mut self, datagram: &[u8], to: SocketAddr) {
        self.1.lock().unwrap().push(datagram.to_vec());
        self.0.send(datagram, to);
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        self.0.receive(buffer)
    }
}

/// A host that answers each join with `snapshot`, one joiner, and all that they have seen.
struct Pair {
    link: SimulatedLink,
    secret: Secret,
    host_socket: SimulatedSocket,
    host: Host,
    joiner: Joiner,
    joiner_sent: Arc<Mutex<Vec<Vec<u8>>>>,
    snapshot: Vec<u8>,
    at_host: Vec<HostEvent>,
    at_joiner: Vec<JoinerEvent>,
}

impl Pair {
    fn new(seed: u64, conditions: Conditions, snapshot: Vec<u8>) -> Self {
        let (link, secret) = (SimulatedLink::new(seed, conditions), Secret::generate());
        let (host_socket, joiner_sent) = (link.socket(), Arc::<Mutex<_>>::default());
        let host = Host::new(host_socket.clone(), &secret, settings());
        let tap = Tap(link.socket(), joiner_sent.clone());
        let joiner = Joiner::new(tap, host.address(), &secret, settings());
        let (at_host, at_joiner) = Default::default();
        Self { link, secret, host_socket, host, joiner, joiner_sent, snapshot, at_host, at_joiner }
    }

    fn run(&mut self, frames: u32) {
        for _ in 0..frames {
            let now = self.link.advance(FRAME);
            for event in self.host.poll(now) {
                if let HostEvent::Joined(peer) = event {
                    self.host.send_snapshot(peer, self.snapshot.clone()).unwrap();
                }
                self.at_host.push(event);
            }
            self.at_joiner.extend(self.joiner.poll(now));
        }
    }

    fn cut_for(&mut self, frames: u32) {
        self.link.set_cut(self.joiner.address(), true);
        self.run(frames);
        self.link.set_cut(self.joiner.address(), false);
    }

    fn sent(&self) -> u64 {
        self.link.bytes_sent(self.host.address())
    }

    fn has_snapshot(&self) -> bool {
        self.at_joiner.iter().any(|e| matches!(e, JoinerEvent::Snapshot(s) if *s == self.snapshot))
    }
}

#[test]
fn a_snapshot_fills_the_budget_and_keeps_within_it() {
    let mut pair = Pair::new(1, BAD, noise(1, 3_000_000));
    for _ in 0..5 {
        let before = pair.sent();
        pair.run(60);
        assert!(pair.sent() - before < 1_050_000);
    }
    assert!(pair.has_snapshot() && pair.host.is_delivered());
}

#[test]
fn snapshots_are_compressed_and_may_be_empty() {
    for length in [0, 1, 16_384, 16_385, 5_000_000] {
        let mut pair = Pair::new(2, BAD, vec![9; length]);
        pair.run(150);
        assert!(pair.has_snapshot() && pair.sent() < 100_000, "{length}");
    }
}

#[test]
fn a_broken_transfer_resumes_and_later_messages_follow_it() {
    let mut pair = Pair::new(3, BAD, noise(3, 2_000_000));
    while pair.joiner.progress().is_none_or(|progress| progress.received < 1_200_000) {
        pair.run(1);
    }
    pair.host.broadcast(b"during").unwrap();
    pair.cut_for(400);
    pair.host.broadcast(b"apart").unwrap();
    let before = pair.sent();
    pair.run(400);
    assert!(pair.sent() - before < 1_000_000, "it started again");
    pair.at_joiner.retain(|event| *event != JoinerEvent::NoAnswer);
    let expected = [
        JoinerEvent::Joined(PeerId(1)),
        JoinerEvent::Interrupted,
        JoinerEvent::Resumed,
        JoinerEvent::Snapshot(pair.snapshot.clone()),
        JoinerEvent::Message(b"during".to_vec()),
        JoinerEvent::Message(b"apart".to_vec()),
    ];
    assert!(pair.at_joiner == expected);
    assert_eq!(pair.at_host, [HostEvent::Joined(PeerId(1))]);
}

#[test]
fn messages_arrive_once_and_in_order_whatever_the_link_does() {
    for seed in 0..8 {
        let mut pair = Pair::new(seed, Conditions { loss: 0.25, ..BAD }, Vec::new());
        while !pair.has_snapshot() {
            pair.run(1);
        }
        let mut random = fastrand::Rng::with_seed(seed);
        let mut sent = Vec::new();
        for index in 0..200 {
            let length = if index == 50 { 300_000 } else { random.usize(..4).pow(7) };
            sent.push(noise(index, length));
            pair.joiner.send(&sent[index as usize]).unwrap();
            pair.host.broadcast(&sent[index as usize]).unwrap();
            pair.run(random.u32(..5));
            if index % 70 == 51 {
                pair.cut_for(random.u32(150..250));
            }
        }
        pair.run(900);
        let expected = sent.iter().map(|m| HostEvent::Message(PeerId(1), m.clone()));
        assert!(pair.at_host.into_iter().skip(1).eq(expected), "seed {seed}");
        pair.at_joiner.retain(|event| matches!(event, JoinerEvent::Message(_)));
        assert!(pair.at_joiner.into_iter().eq(sent.into_iter().map(JoinerEvent::Message)));
        assert!(pair.host.is_delivered() && pair.joiner.is_delivered());
    }
}

#[test]
fn a_forgotten_joiner_joins_afresh() {
    let mut pair = Pair::new(4, BAD, b"level".to_vec());
    pair.run(120);
    pair.link.set_cut(pair.joiner.address(), true);
    pair.joiner.send(b"stale").unwrap();
    pair.cut_for(900);
    pair.run(300);
    let (first, second) = (PeerId(1), PeerId(2));
    let expected = [HostEvent::Joined(first), HostEvent::Left(first), HostEvent::Joined(second)];
    assert_eq!(pair.at_host, expected);

    pair.host = Host::new(pair.host_socket.clone(), &pair.secret, settings());
    pair.snapshot = b"restarted".to_vec();
    pair.run(400);
    assert!(pair.has_snapshot());
    pair.joiner.send(b"fresh").unwrap();
    pair.run(60);
    assert_eq!(pair.at_host.last(), Some(&HostEvent::Message(first, b"fresh".to_vec())));
}

#[test]
fn a_wrong_secret_or_protocol_gets_no_answer() {
    for wrong_secret in [true, false] {
        let mut pair = Pair::new(5, BAD, Vec::new());
        let (secret, settings) = match wrong_secret {
            true => (Secret::generate(), settings()),
            false => (pair.secret.clone(), Settings::new("other")),
        };
        pair.joiner = Joiner::new(pair.link.socket(), pair.host.address(), &secret, settings);
        pair.run(240);
        assert_eq!((pair.sent(), pair.at_host), (0, vec![]));
        assert_eq!(pair.at_joiner, [JoinerEvent::NoAnswer]);
    }
}

#[test]
fn traffic_is_unreadable_and_damaged_or_replayed_datagrams_change_nothing() {
    let mut pair = Pair::new(6, Conditions::default(), Vec::new());
    pair.joiner.send(b"plain words").unwrap();
    pair.run(30);
    let recorded = pair.joiner_sent.lock().unwrap().clone();
    assert!(!recorded.concat().windows(5).any(|window| window == b"plain"));

    let mut stranger = pair.link.socket();
    let mut replay = |pair: &mut Pair| {
        for (index, datagram) in recorded.iter().enumerate() {
            let mut damaged = datagram.clone();
            damaged[index % datagram.len()] ^= 1;
            let short = &datagram[..index % datagram.len()];
            for bytes in [&datagram[..], &damaged, short, &noise(index as u64, index * 60)] {
                stranger.send(bytes, pair.host.address());
                stranger.send(bytes, pair.joiner.address());
            }
            pair.run(1);
        }
    };
    replay(&mut pair);
    assert_eq!(pair.at_joiner, [JoinerEvent::Joined(PeerId(1)), JoinerEvent::Snapshot(vec![])]);
    // Once more after the joiner has left.
    let nowhere = pair.link.socket().address();
    pair.joiner = Joiner::new(pair.link.socket(), nowhere, &pair.secret, settings());
    pair.run(2);
    replay(&mut pair);
    let message = HostEvent::Message(PeerId(1), b"plain words".to_vec());
    assert_eq!(pair.at_host, [HostEvent::Joined(PeerId(1)), message, HostEvent::Left(PeerId(1))]);
}

#[test]
fn limits_are_refused_and_a_laggard_is_dismissed() {
    let mut pair = Pair::new(7, Conditions::default(), Vec::new());
    pair.run(30);
    let large = vec![0; MAX_MESSAGE + 1];
    assert!(matches!(pair.joiner.send(&large), Err(Error::TooLarge { .. })));
    assert!(matches!(pair.host.broadcast(&large), Err(Error::TooLarge { .. })));
    (0..4).for_each(|_| pair.host.broadcast(&large[1..]).unwrap());
    pair.run(60);
    assert_eq!(pair.at_host[1..], [HostEvent::Left(PeerId(1)), HostEvent::Joined(PeerId(2))]);
}
