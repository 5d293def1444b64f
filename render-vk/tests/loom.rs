//! Model-checks the render thread's hand-over: loom tries the interleavings and weak-memory outcomes
//! that take up to three preemptions, or as many as `LOOM_MAX_PREEMPTIONS` says.

mod sync {
    pub(crate) use loom::cell::UnsafeCell;
    pub(crate) use loom::sync::Arc;
    pub(crate) use loom::sync::atomic::{AtomicU8, Ordering};

    /// Parking is modelled with `Notify`, spurious wake-ups included: loom's own `unpark` also wakes
    /// a thread that is in `join`, which the real one does not.
    pub(crate) mod thread {
        use loom::sync::Notify;

        #[derive(Clone, Default)]
        pub(crate) struct Thread(std::sync::Arc<Notify>);
        pub(crate) struct JoinHandle<T>(loom::thread::JoinHandle<T>, Thread);
        pub(crate) struct Builder;

        loom::thread_local!(static CURRENT: std::cell::OnceCell<Thread> = Default::default());

        pub(crate) fn current() -> Thread {
            CURRENT.with(|thread| thread.get_or_init(Thread::default).clone())
        }

        pub(crate) fn park() {
            current().0.wait();
        }

        impl Thread {
            pub(crate) fn unpark(&self) {
                self.0.notify();
            }
        }

        impl Builder {
            pub(crate) fn new() -> Self {
                Self
            }

            pub(crate) fn name(self, _: String) -> Self {
                self
            }

            pub(crate) fn spawn<T: 'static>(
                self,
                run: impl FnOnce() -> T + 'static,
            ) -> std::io::Result<JoinHandle<T>> {
                let thread = Thread::default();
                let own = thread.clone();
                let named = move || CURRENT.with(|current| _ = current.set(own));
                Ok(JoinHandle(loom::thread::spawn(move || (named(), run()).1), thread))
            }
        }

        impl<T> JoinHandle<T> {
            pub(crate) fn thread(&self) -> &Thread {
                &self.1
            }

            pub(crate) fn join(self) -> std::thread::Result<T> {
                self.0.join()
            }
        }
    }
}

#[path = "../src/thread/exchange.rs"]
mod exchange;

use std::sync::mpsc;

use exchange::{Producer, Stopped};

#[test]
fn every_change_arrives_once_and_in_order() {
    let mut model = loom::model::Builder::new();
    model.preemption_bound.get_or_insert(3);
    model.check(|| {
        let (log, seen) = mpsc::channel();
        let consume =
            move |list: &mut Vec<u8>| list.drain(..).find_map(|change| log.send(change).err());
        let (mut producer, mut list) = (Producer::spawn(Vec::new(), consume).unwrap(), Vec::new());
        for (change, wait) in [(1, false), (2, false), (3, true)] {
            list.push(change);
            let swapped = producer.exchange(&mut list, wait).unwrap();
            assert_eq!(swapped, list.is_empty());
        }
        assert!(producer.join().unwrap().is_none());
        assert!(seen.try_iter().eq([1, 2, 3]));
    });
}

#[test]
fn a_consumer_that_fails_wakes_the_producer() {
    loom::model(|| {
        let mut producer = Producer::spawn(0, |packet: &mut u8| Some(*packet)).unwrap();
        assert_eq!(producer.exchange(&mut 7, true), Ok(true));
        assert_eq!(producer.exchange(&mut 8, true), Err(Stopped));
        assert_eq!(producer.join().unwrap(), Some(7));
    });
}
