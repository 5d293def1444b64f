//! The two byte streams of a session. They outlive its connections: bytes are kept until they are
//! acknowledged, so a new connection carries on where the last one stopped.
//!
//! A stream is a run of frames, `kind (1) | length (4) | body`. A snapshot is a frame with its
//! size, then a frame for each compressed chunk.

use std::{collections::VecDeque, sync::Arc};

use zlib_rs::{DeflateConfig, InflateConfig, ReturnCode};

/// The most bytes in one message.
pub const MAX_MESSAGE: usize = 64 << 20;
/// The most bytes in a snapshot, before compression.
pub(crate) const MAX_SNAPSHOT: usize = 1 << 30;
/// The most bytes of messages that may wait for one peer.
pub(crate) const MAX_BACKLOG: usize = 256 << 20;

/// Small enough to compress in a fraction of a frame.
const CHUNK: usize = 16 << 10;
const HEADER: usize = 5;
const MESSAGE: u8 = 0;
const SNAPSHOT: u8 = 1;
const SNAPSHOT_CHUNK: u8 = 2;

/// How much of a snapshot has arrived, in bytes before compression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Progress {
    pub received: usize,
    pub total: usize,
}

/// The peer broke the protocol.
#[derive(Debug)]
pub(crate) struct Malformed;

enum Waiting {
    Message(Arc<[u8]>),
    Snapshot(Arc<Vec<u8>>),
    /// The rest of a snapshot, from an offset.
    Chunks(Arc<Vec<u8>>, usize),
}

#[derive(Default)]
pub(crate) struct Outgoing {
    waiting: VecDeque<Waiting>,
    backlog: usize,
    /// The stream from `acknowledged` on, as far as it has been framed.
    framed: VecDeque<u8>,
    acknowledged: u64,
    /// How much of `framed` the present connection has taken.
    in_flight: usize,
}

impl Outgoing {
    /// Returns false, and queues nothing, if the backlog is full.
    pub(crate) fn push_message(&mut self, message: Arc<[u8]>) -> bool {
        let backlog = self.backlog + HEADER + message.len();
        if backlog > MAX_BACKLOG {
            return false;
        }
        self.backlog = backlog;
        self.waiting.push_back(Waiting::Message(message));
        true
    }

    pub(crate) fn push_snapshot(&mut self, snapshot: Arc<Vec<u8>>) {
        self.waiting.push_back(Waiting::Snapshot(snapshot));
    }

    pub(crate) fn is_delivered(&self) -> bool {
        self.waiting.is_empty() && self.framed.is_empty()
    }

    pub(crate) fn in_flight(&self) -> usize {
        self.in_flight
    }

    /// Appends up to `most` further bytes of the stream, and returns how many.
    pub(crate) fn take(&mut self, most: usize, out: &mut Vec<u8>) -> usize {
        while self.framed.len() < self.in_flight + most
            && let Some(next) = self.waiting.pop_front()
        {
            self.frame(next);
        }
        let count = most.min(self.framed.len() - self.in_flight);
        out.extend(self.framed.range(self.in_flight..self.in_flight + count));
        self.in_flight += count;
        count
    }

    /// Forgets the bytes before `received`, which the peer has.
    pub(crate) fn acknowledge(&mut self, received: u64) -> Result<(), Malformed> {
        let count = received.checked_sub(self.acknowledged).ok_or(Malformed)?;
        if count > self.framed.len() as u64 {
            return Err(Malformed);
        }
        self.framed.drain(..count as usize);
        self.in_flight = self.in_flight.saturating_sub(count as usize);
        self.acknowledged = received;
        Ok(())
    }

    /// Starts again at `received`, for a new connection.
    pub(crate) fn resume(&mut self, received: u64) -> Result<(), Malformed> {
        self.in_flight = 0;
        self.acknowledge(received)
    }

    fn frame(&mut self, next: Waiting) {
        match next {
            Waiting::Message(message) => {
                self.backlog -= HEADER + message.len();
                self.write(MESSAGE, &message);
            }
            Waiting::Snapshot(bytes) => {
                self.write(SNAPSHOT, &(bytes.len() as u32).to_le_bytes());
                self.waiting.push_front(Waiting::Chunks(bytes, 0));
            }
            Waiting::Chunks(bytes, start) if start < bytes.len() => {
                let end = bytes.len().min(start + CHUNK);
                let mut buffer = [0; 2 * CHUNK];
                // Level 1 has fixed codes only, which gain nothing on columns of numbers.
                let (chunk, _) =
                    zlib_rs::compress_slice(&mut buffer, &bytes[start..end], DeflateConfig::new(2));
                self.write(SNAPSHOT_CHUNK, chunk);
                self.waiting.push_front(Waiting::Chunks(bytes, end));
            }
            Waiting::Chunks(..) => {}
        }
    }

    fn write(&mut self, kind: u8, body: &[u8]) {
        self.framed.push_back(kind);
        self.framed.extend((body.len() as u32).to_le_bytes());
        self.framed.extend(body);
    }
}

pub(crate) enum Delivery {
    Message(Vec<u8>),
    Snapshot(Vec<u8>),
}

#[derive(Default)]
pub(crate) struct Incoming {
    /// The length of the stream so far.
    pub(crate) received: u64,
    /// Only a joiner does.
    takes_snapshots: bool,
    /// The start of a frame that has not all arrived.
    partial: Vec<u8>,
    /// A snapshot so far, and its full size.
    snapshot: Option<(Vec<u8>, usize)>,
}

impl Incoming {
    pub(crate) fn with_snapshots() -> Self {
        Self { takes_snapshots: true, ..Self::default() }
    }

    pub(crate) fn progress(&self) -> Option<Progress> {
        let (bytes, total) = self.snapshot.as_ref()?;
        Some(Progress { received: bytes.len(), total: *total })
    }

    /// Takes the stream's next bytes. Memory grows with what arrives, not with what is announced.
    pub(crate) fn extend(
        &mut self,
        bytes: &[u8],
        mut deliver: impl FnMut(Delivery),
    ) -> Result<(), Malformed> {
        self.received += bytes.len() as u64;
        let mut partial = std::mem::take(&mut self.partial);
        partial.extend(bytes);
        let mut rest = &partial[..];
        while let Some((&[kind, length @ ..], after)) = rest.split_first_chunk::<HEADER>() {
            let length = u32::from_le_bytes(length) as usize;
            if length > MAX_MESSAGE {
                return Err(Malformed);
            }
            let Some((body, after)) = after.split_at_checked(length) else { break };
            self.read(kind, body)?.map(&mut deliver);
            rest = after;
        }
        partial.drain(..partial.len() - rest.len());
        self.partial = partial;
        Ok(())
    }

    fn read(&mut self, kind: u8, body: &[u8]) -> Result<Option<Delivery>, Malformed> {
        match (kind, &mut self.snapshot) {
            (MESSAGE, None) => return Ok(Some(Delivery::Message(body.to_vec()))),
            (SNAPSHOT, None) if self.takes_snapshots => {
                let total = u32::from_le_bytes(body.try_into().or(Err(Malformed))?) as usize;
                if total > MAX_SNAPSHOT {
                    return Err(Malformed);
                }
                self.snapshot = Some((Vec::new(), total));
            }
            (SNAPSHOT_CHUNK, Some((bytes, total))) => {
                let mut buffer = [0; CHUNK];
                let (chunk, code) =
                    zlib_rs::decompress_slice(&mut buffer, body, InflateConfig::default());
                if code != ReturnCode::Ok || chunk.len() != CHUNK.min(*total - bytes.len()) {
                    return Err(Malformed);
                }
                bytes.extend_from_slice(chunk);
            }
            _ => return Err(Malformed),
        }
        let whole = self.snapshot.take_if(|(bytes, total)| bytes.len() == *total);
        Ok(whole.map(|(bytes, _)| Delivery::Snapshot(bytes)))
    }
}
