//! What a peer that knows the secret can send. No fuzzer gets past the encryption, so this
//! includes the private modules beneath it.
#![no_main]
#![allow(dead_code)]

#[path = "../../src/connection.rs"]
mod connection;
#[path = "../../src/stream.rs"]
mod stream;

use std::time::Duration;

use stream::{Incoming, Outgoing};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Incoming::with_snapshots().extend(bytes, drop);

    let mut connection = connection::Connection::new(100_000);
    let (mut incoming, mut outgoing) = (Incoming::with_snapshots(), Outgoing::default());
    outgoing.push_message([0; 3000].into());
    // Each packet follows a byte with its length.
    let mut rest = bytes;
    while let Some((&length, after)) = rest.split_first()
        && let Some((packet, after)) = after.split_at_checked(length.into())
    {
        rest = after;
        connection.advance(Duration::from_millis(100));
        connection.write(Some(&mut outgoing), 0, |_| {});
        connection.process(packet);
        let survived = match length % 8 {
            0 => connection.greeting().is_ok(),
            _ => connection.read(&mut incoming, &mut outgoing, drop).is_ok(),
        };
        if !survived {
            break;
        }
    }
});
