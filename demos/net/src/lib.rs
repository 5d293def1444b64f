#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod args;
mod connection;
mod envelope;
mod host;
mod joiner;
mod secret;
mod simulated;
mod socket;
mod stream;

use std::{io, net::SocketAddr, time::Duration};

pub use args::{Args, Session};
pub use host::{Host, HostEvent};
pub use joiner::{Joiner, JoinerEvent};
pub use secret::Secret;
pub use simulated::{Conditions, SimulatedLink, SimulatedSocket};
pub use socket::Socket;
use stream::{MAX_BACKLOG, MAX_SNAPSHOT};
pub use stream::{MAX_MESSAGE, Progress};

/// Names a joiner for the length of its session. A host counts up from 1 and never reuses one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PeerId(pub u64);

impl PeerId {
    /// No joiner has this number, so programs can use it for the host.
    pub const HOST: Self = Self(0);
}

/// The settings of one end of a session.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The program and the version of its messages. Ends that differ in it do not hear each other.
    pub protocol: &'static str,
    /// The most that this end sends to each peer, headers and repeats included. At least 10,000.
    pub bytes_per_second: u32,
    /// How long a host keeps the session of a joiner that has gone silent.
    pub patience: Duration,
}

impl Settings {
    /// One megabyte a second, and a minute of patience.
    pub fn new(protocol: &'static str) -> Self {
        Self { protocol, bytes_per_second: 1_000_000, patience: Duration::from_secs(60) }
    }
}

/// Why a session could not start, or something could not be sent.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot open a socket at {address}: {cause}")]
    Socket { address: SocketAddr, cause: io::Error },
    #[error("a secret needs at least {} characters", Secret::MIN_LENGTH)]
    WeakSecret,
    #[error("joining needs the host's secret: give --secret, or set JOGAK_SECRET")]
    NoSecret,
    #[error("{size} bytes are too many to send at once; the limit is {limit}")]
    TooLarge { size: usize, limit: usize },
    #[error("more than {MAX_BACKLOG} bytes are waiting to be sent")]
    Backlog,
}

/// Turns the caller's clock into steps. A long stall counts as a short one, so that a slow frame
/// is not taken for the peer's silence.
#[derive(Default)]
struct Clock(Option<Duration>);

impl Clock {
    fn step(&mut self, now: Duration) -> Duration {
        let before = self.0.replace(now).unwrap_or(now);
        now.saturating_sub(before).min(Duration::from_millis(500))
    }
}

/// From the operating system's generator.
fn random_id() -> u64 {
    u64::from_le_bytes(renetcode::generate_random_bytes())
}

fn check_size(size: usize, limit: usize) -> Result<(), Error> {
    if size > limit { Err(Error::TooLarge { size, limit }) } else { Ok(()) }
}
