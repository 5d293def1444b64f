//! One connection of a session: renet's reliable channel, paced to a bandwidth budget.

use std::time::Duration;

use renet::{ChannelConfig, ConnectionConfig, RenetClient, SendType};

use crate::stream::{Delivery, Incoming, Malformed, Outgoing};

/// Stream bytes in one renet message. They fit one packet, so renet never slices.
const PIECE: usize = 1180;
/// A tenth of a second of a fast budget would overflow the receiver's socket buffer.
const MAX_BURST: f64 = 128_000.0;
const MAX_IN_FLIGHT: usize = 2 << 20;
const CHANNEL: u8 = 0;

const GREETING: u8 = 0;
const DATA: u8 = 1;
const RECEIVED: u8 = 2;

/// The first message each way: first the joiner's, then the host's answer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Greeting {
    /// The joiner's random name for itself; in the answer, its `PeerId`.
    pub(crate) joiner: u64,
    /// The session that the sender knows, or 0.
    pub(crate) session: u64,
    /// How much of that session's stream the sender has.
    pub(crate) received: u64,
}

pub(crate) struct Connection {
    renet: RenetClient,
    bytes_per_second: f64,
    /// Bytes that may be sent now. Below zero after a burst.
    credit: f64,
    /// What the peer has been told of the incoming stream.
    reported: u64,
}

impl Connection {
    pub(crate) fn new(bytes_per_second: u32) -> Self {
        let bytes_per_second = bytes_per_second.max(10_000);
        let channels = vec![ChannelConfig {
            channel_id: CHANNEL,
            max_memory_usage_bytes: 2 * MAX_IN_FLIGHT,
            send_type: SendType::ReliableOrdered { resend_time: Duration::from_millis(200) },
        }];
        let mut renet = RenetClient::new(ConnectionConfig {
            available_bytes_per_tick: u64::from(bytes_per_second / 50).clamp(1200, 64_000),
            server_channels_config: channels.clone(),
            client_channels_config: channels,
        });
        renet.set_connected();
        Self { renet, bytes_per_second: bytes_per_second.into(), credit: 0.0, reported: 0 }
    }

    pub(crate) fn advance(&mut self, step: Duration) {
        self.renet.update(step);
        let burst = MAX_BURST.min(self.bytes_per_second / 10.0);
        self.credit = burst.min(self.credit + self.bytes_per_second * step.as_secs_f64());
    }

    pub(crate) fn process(&mut self, packet: &[u8]) {
        // Only whole reliable messages (0) and acknowledgements (4) are ever sent. renet 2.0
        // panics on a slice whose index is out of range.
        if matches!(packet.first(), Some(0 | 4)) {
            self.renet.process_packet(packet);
        }
    }

    pub(crate) fn greet(&mut self, Greeting { joiner, session, received }: Greeting) {
        self.send_numbers(GREETING, &[joiner, session, received]);
    }

    pub(crate) fn greeting(&mut self) -> Result<Option<Greeting>, Malformed> {
        let Some(message) = self.next_message()? else { return Ok(None) };
        let [GREETING, numbers @ ..] = &message[..] else { return Err(Malformed) };
        let [joiner, session, received] = read_numbers(numbers)?;
        Ok(Some(Greeting { joiner, session, received }))
    }

    /// Moves what has arrived into the session's streams. Call it once greetings are over.
    pub(crate) fn read(
        &mut self,
        incoming: &mut Incoming,
        outgoing: &mut Outgoing,
        mut deliver: impl FnMut(Delivery),
    ) -> Result<(), Malformed> {
        while let Some(message) = self.next_message()? {
            match &message[..] {
                [DATA, bytes @ ..] => incoming.extend(bytes, &mut deliver)?,
                [RECEIVED, number @ ..] => outgoing.acknowledge(read_numbers::<1>(number)?[0])?,
                _ => return Err(Malformed),
            }
        }
        if self.reported != incoming.received {
            self.reported = incoming.received;
            self.send_numbers(RECEIVED, &[self.reported]);
        }
        Ok(())
    }

    /// Sends packets while the budget lasts. Repeats of lost ones go first.
    pub(crate) fn write(
        &mut self,
        mut outgoing: Option<&mut Outgoing>,
        overhead: usize,
        mut send: impl FnMut(&[u8]),
    ) {
        while self.credit > 0.0 {
            if let Some(outgoing) = &mut outgoing {
                self.fill(outgoing);
            }
            let packets = self.renet.get_packets_to_send();
            for packet in &packets {
                self.credit -= (packet.len() + overhead) as f64;
                send(packet);
            }
            // The last packet only acknowledges.
            if packets.len() < 2 {
                break;
            }
        }
    }

    /// Keeps up to a second's worth in flight, which rides out a few repeats of one packet.
    fn fill(&mut self, outgoing: &mut Outgoing) {
        let window = MAX_IN_FLIGHT.min(self.bytes_per_second as usize);
        let pieces = (self.credit.min(self.bytes_per_second / 50.0) as usize).div_ceil(PIECE);
        for _ in 0..pieces {
            if outgoing.in_flight() >= window || !self.renet.can_send_message(CHANNEL, 2 * PIECE) {
                break;
            }
            let mut message = vec![DATA];
            if outgoing.take(PIECE, &mut message) == 0 {
                break;
            }
            self.renet.send_message(CHANNEL, message);
        }
    }

    fn next_message(&mut self) -> Result<Option<renet::Bytes>, Malformed> {
        if self.renet.is_disconnected() {
            return Err(Malformed);
        }
        Ok(self.renet.receive_message(CHANNEL))
    }

    fn send_numbers(&mut self, kind: u8, numbers: &[u64]) {
        let bytes = numbers.iter().flat_map(|number| number.to_le_bytes());
        self.renet.send_message(CHANNEL, [kind].into_iter().chain(bytes).collect::<Vec<_>>());
    }
}

fn read_numbers<const N: usize>(bytes: &[u8]) -> Result<[u64; N], Malformed> {
    let (numbers, []) = bytes.as_chunks() else { return Err(Malformed) };
    Ok(<[[u8; 8]; N]>::try_from(numbers).or(Err(Malformed))?.map(u64::from_le_bytes))
}
