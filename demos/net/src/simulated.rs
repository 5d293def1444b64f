use std::{
    collections::BTreeMap,
    net::{Ipv4Addr, SocketAddr},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use crate::Socket;

/// What a simulated link does to each datagram. The default is a perfect link.
#[derive(Clone, Copy, Debug, Default)]
pub struct Conditions {
    /// The chance of losing it, from 0 to 1.
    pub loss: f64,
    /// Its time on the way: half the round trip.
    pub delay: Duration,
    /// The most that chance adds to the delay, which reorders datagrams.
    pub jitter: Duration,
}

/// A network in virtual time, for tests. The same seed and calls lose the same datagrams.
#[derive(Clone)]
pub struct SimulatedLink(Arc<Mutex<Network>>);

struct Network {
    conditions: Conditions,
    random: fastrand::Rng,
    now: Duration,
    datagrams: u64,
    ports: BTreeMap<SocketAddr, Port>,
}

#[derive(Default)]
struct Port {
    /// By time of arrival, then by order of sending.
    inbox: BTreeMap<(Duration, u64), (Vec<u8>, SocketAddr)>,
    cut: bool,
    bytes_sent: u64,
}

impl SimulatedLink {
    /// A network with no sockets, at time zero.
    pub fn new(seed: u64, conditions: Conditions) -> Self {
        let (random, ports) = (fastrand::Rng::with_seed(seed), BTreeMap::new());
        let network = Network { conditions, random, now: Duration::ZERO, datagrams: 0, ports };
        Self(Arc::new(Mutex::new(network)))
    }

    /// A socket at a new address.
    pub fn socket(&self) -> SimulatedSocket {
        let mut network = self.network();
        let ip = Ipv4Addr::from_bits(Ipv4Addr::LOCALHOST.to_bits() + network.ports.len() as u32);
        let address = (ip, 1).into();
        network.ports.insert(address, Port::default());
        SimulatedSocket { link: self.clone(), address }
    }

    /// Moves time on, and returns it: the `now` to poll with.
    pub fn advance(&self, step: Duration) -> Duration {
        let mut network = self.network();
        network.now += step;
        network.now
    }

    /// Pulls out a socket's cable, or plugs it back in.
    pub fn set_cut(&self, address: SocketAddr, cut: bool) {
        if let Some(port) = self.network().ports.get_mut(&address) {
            port.cut = cut;
        }
    }

    /// The bytes that a socket has sent, lost ones included.
    pub fn bytes_sent(&self, address: SocketAddr) -> u64 {
        self.network().ports.get(&address).map_or(0, |port| port.bytes_sent)
    }

    fn network(&self) -> MutexGuard<'_, Network> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One end of a [`SimulatedLink`]. A clone has the same address, as a restarted program would.
#[derive(Clone)]
pub struct SimulatedSocket {
    link: SimulatedLink,
    address: SocketAddr,
}

impl Socket for SimulatedSocket {
    fn address(&self) -> SocketAddr {
        self.address
    }

    fn send(&mut self, datagram: &[u8], to: SocketAddr) {
        let Network { conditions, random, now, datagrams, ports } = &mut *self.link.network();
        let from = ports.entry(self.address).or_default();
        from.bytes_sent += datagram.len() as u64;
        if from.cut || random.f64() < conditions.loss {
            return;
        }
        if let Some(port) = ports.get_mut(&to).filter(|port| !port.cut) {
            let arrival = *now + conditions.delay + conditions.jitter.mul_f64(random.f64());
            *datagrams += 1;
            port.inbox.insert((arrival, *datagrams), (datagram.to_vec(), self.address));
        }
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        let Network { now, ports, .. } = &mut *self.link.network();
        let next = ports.get_mut(&self.address)?.inbox.first_entry()?;
        let (datagram, from) = (next.key().0 <= *now).then(|| next.remove())?;
        let length = datagram.len().min(buffer.len());
        buffer[..length].copy_from_slice(&datagram[..length]);
        Some((length, from))
    }
}
