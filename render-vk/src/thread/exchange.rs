//! Hands a packet back and forth between two threads, with no lock.
//!
//! One flag says whose turn it is to touch the shared packet. A side parks only when it has nothing
//! to do. `tests/loom.rs` compiles this file against loom's model of `sync`.

use std::marker::PhantomData;

use super::sync::{Arc, AtomicU8, Ordering, UnsafeCell, thread};

/// Set while the packet is the consumer's.
const BUSY: u8 = 1;
const PRODUCER_GONE: u8 = 2;
const CONSUMER_GONE: u8 = 4;

struct Shared<T> {
    state: AtomicU8,
    packet: UnsafeCell<T>,
}

// SAFETY: `BUSY` gives the packet to one thread at a time, with release and acquire ordering.
unsafe impl<T: Send> Sync for Shared<T> {}

/// The consumer has stopped, by itself or by a panic.
#[derive(Debug, PartialEq)]
pub(super) struct Stopped;

pub(super) struct Producer<T, R> {
    shared: Arc<Shared<T>>,
    consumer: Option<thread::JoinHandle<Option<R>>>,
    /// The consumer wakes the thread that made this.
    _stays: PhantomData<*const ()>,
}

/// Tells the producer when the consumer's thread ends, however it does.
struct Farewell<T>(Arc<Shared<T>>, thread::Thread);

impl<T> Drop for Farewell<T> {
    fn drop(&mut self) {
        self.0.state.fetch_or(CONSUMER_GONE, Ordering::Release);
        self.1.unpark();
    }
}

impl<T: Send + 'static, R: Send + 'static> Producer<T, R> {
    /// Starts a thread that calls `consume` on each packet handed over, until it returns something.
    pub(super) fn spawn(
        spare: T,
        mut consume: impl FnMut(&mut T) -> Option<R> + Send + 'static,
    ) -> std::io::Result<Self> {
        let shared = Arc::new(Shared { state: AtomicU8::new(0), packet: UnsafeCell::new(spare) });
        let farewell = Farewell(shared.clone(), thread::current());
        let consumer = thread::Builder::new().name("render".into()).spawn(move || {
            let Farewell(shared, producer) = &{ farewell };
            loop {
                let state = shared.state.load(Ordering::Acquire);
                if state & BUSY != 0 {
                    // SAFETY: the producer keeps off the packet until `BUSY` is cleared.
                    let end = shared.packet.with_mut(|packet| consume(unsafe { &mut *packet }));
                    if end.is_some() {
                        return end;
                    }
                    shared.state.fetch_and(!BUSY, Ordering::Release);
                    producer.unpark();
                } else if state & PRODUCER_GONE != 0 {
                    return None;
                } else {
                    thread::park();
                }
            }
        })?;
        Ok(Self { shared, consumer: Some(consumer), _stays: PhantomData })
    }
}

impl<T, R> Producer<T, R> {
    /// Whether the consumer has finished with its packet; if `wait`, only once it has.
    fn is_ready(&self, wait: bool) -> Result<bool, Stopped> {
        loop {
            match self.shared.state.load(Ordering::Acquire) {
                state if state & CONSUMER_GONE != 0 => return Err(Stopped),
                state if state & BUSY != 0 && wait => thread::park(),
                state => return Ok(state & BUSY == 0),
            }
        }
    }

    /// Trades `packet` for the one that the consumer has finished with, if it has.
    pub(super) fn exchange(&mut self, packet: &mut T, wait: bool) -> Result<bool, Stopped> {
        let ready = self.is_ready(wait)?;
        if ready {
            // SAFETY: the consumer keeps off the packet until `BUSY` is set.
            self.shared.packet.with_mut(|spare| std::mem::swap(packet, unsafe { &mut *spare }));
            self.signal(BUSY);
        }
        Ok(ready)
    }

    /// Lets the consumer finish its packet, and ends it. Returns what stopped it, if anything did.
    pub(super) fn join(&mut self) -> Result<Option<R>, Box<dyn std::any::Any + Send>> {
        self.signal(PRODUCER_GONE);
        self.consumer.take().map_or(Ok(None), thread::JoinHandle::join)
    }

    fn signal(&self, flag: u8) {
        self.shared.state.fetch_or(flag, Ordering::Release);
        self.consumer.iter().for_each(|consumer| consumer.thread().unpark());
    }
}

impl<T, R> Drop for Producer<T, R> {
    fn drop(&mut self) {
        let _ = self.join();
    }
}
