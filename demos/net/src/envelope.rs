//! A datagram is `connection id (8) | netcode packet | keyed BLAKE3 of both (16)`.
//!
//! The tag keeps strangers' bytes from renetcode 2.0, which panics on some short packets and uses
//! one nonce for both a challenge and a payload. The id tells one attempt to connect from the
//! next, which netcode does by address alone.

use std::net::{Ipv6Addr, SocketAddr};

use crate::{Secret, Socket};

const TAG: usize = 16;
const NETCODE_TAG: usize = 16;
/// What a payload gains on its way to the wire, at most: IPv6 and UDP, this envelope, netcode.
pub(crate) const OVERHEAD: usize = 48 + 8 + TAG + 9 + NETCODE_TAG;
pub(crate) const MAX_DATAGRAM: usize = 8 + renetcode::NETCODE_MAX_PACKET_BYTES + TAG;
/// So that a flood cannot hold up a frame for ever.
pub(crate) const DATAGRAMS_PER_POLL: usize = 4096;
/// The version of the envelope and of everything inside it.
pub(crate) const WIRE_VERSION: u64 = 1;

/// The address under which netcode knows a connection. Nothing is ever sent to it.
pub(crate) fn alias(connection: u64) -> SocketAddr {
    (Ipv6Addr::from_bits(connection.into()), 1).into()
}

/// The key of netcode's connect tokens.
pub(crate) fn token_key(secret: &Secret, protocol: &str) -> [u8; 32] {
    secret.key("jogak-net 1 connect token", protocol)
}

/// A socket that seals what it sends, and opens what it receives.
pub(crate) struct Post {
    pub(crate) socket: Box<dyn Socket>,
    key: [u8; 32],
    sealed: Vec<u8>,
}

impl Post {
    pub(crate) fn new(socket: impl Socket + 'static, secret: &Secret, protocol: &str) -> Self {
        let key = secret.key("jogak-net 1 envelope", protocol);
        Self { socket: Box::new(socket), key, sealed: Vec::new() }
    }

    pub(crate) fn send(&mut self, connection: u64, packet: &[u8], to: SocketAddr) {
        self.sealed.clear();
        self.sealed.extend(connection.to_le_bytes());
        self.sealed.extend(packet);
        let tag = self.tag(&self.sealed);
        self.sealed.extend(tag.to_le_bytes());
        self.socket.send(&self.sealed, to);
    }

    /// The connection id and the netcode packet, if the sender knew the secret.
    pub(crate) fn open<'a>(&self, datagram: &'a mut [u8]) -> Option<(u64, &'a mut [u8])> {
        let (body, tag) = datagram.split_last_chunk_mut::<TAG>()?;
        // Integers compare in constant time.
        if self.tag(body) != u128::from_le_bytes(*tag) {
            return None;
        }
        let (connection, packet) = body.split_first_chunk_mut()?;
        let sequence_bytes = usize::from(packet.first()? >> 4);
        let whole = sequence_bytes < 8 && packet.len() > sequence_bytes + NETCODE_TAG;
        whole.then_some((u64::from_le_bytes(*connection), packet))
    }

    fn tag(&self, body: &[u8]) -> u128 {
        let mut tag = [0; TAG];
        tag.copy_from_slice(&blake3::keyed_hash(&self.key, body).as_bytes()[..TAG]);
        u128::from_le_bytes(tag)
    }
}
