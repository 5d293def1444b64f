use std::{
    io::ErrorKind,
    net::{SocketAddr, UdpSocket},
};

use crate::Error;

/// Carries datagrams, which may be lost, repeated or reordered. No call may block.
pub trait Socket: Send + Sync {
    /// Where others reach this socket.
    fn address(&self) -> SocketAddr;
    /// Sends a datagram. A failure counts as loss.
    fn send(&mut self, datagram: &[u8], to: SocketAddr);
    /// The length and sender of the next datagram, which is cut to fit the buffer.
    fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)>;
}

pub(crate) struct Udp {
    socket: UdpSocket,
    address: SocketAddr,
}

impl Udp {
    pub(crate) fn bind(address: SocketAddr) -> Result<Self, Error> {
        let open = || {
            let socket = UdpSocket::bind(address)?;
            socket.set_nonblocking(true)?;
            Ok(Self { address: socket.local_addr()?, socket })
        };
        open().map_err(|cause| Error::Socket { address, cause })
    }
}

impl Socket for Udp {
    fn address(&self) -> SocketAddr {
        self.address
    }

    fn send(&mut self, datagram: &[u8], to: SocketAddr) {
        let _ = self.socket.send_to(datagram, to);
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        match self.socket.recv_from(buffer) {
            Ok(received) => Some(received),
            Err(error) if error.kind() == ErrorKind::WouldBlock => None,
            // Windows reports oversized datagrams and closed ports here; more may wait behind them.
            Err(_) => Some((0, self.address)),
        }
    }
}
