//! Coroutines that share a time budget in each frame.

use std::cell::{Cell, RefCell};
use std::pin::{Pin, pin};
use std::rc::{Rc, Weak};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

/// How many calls of [`Budget::tick`] share one look at the clock.
const TICKS_PER_CHECK: u32 = 32;

/// A coroutine's way to give the frame back. The default has no limit.
#[derive(Clone, Default)]
pub struct Budget(Rc<Turn>);

#[derive(Default)]
struct Turn {
    deadline: Cell<Option<Instant>>,
    ticks: Cell<u32>,
}

impl Budget {
    /// Waits for the next turn if this one is over. The budget is overrun by at most the work
    /// between two calls.
    pub async fn pause(&self) {
        let mut over = self.0.deadline.get().is_some_and(|deadline| Instant::now() >= deadline);
        let once = |_: &mut Context| match std::mem::take(&mut over) {
            true => Poll::Pending,
            false => Poll::Ready(()),
        };
        std::future::poll_fn(once).await;
    }

    /// As [`pause`](Self::pause), for loops whose steps cost less than reading the clock.
    pub async fn tick(&self) {
        self.0.ticks.update(|ticks| ticks.wrapping_add(1));
        if self.0.ticks.get().is_multiple_of(TICKS_PER_CHECK) {
            self.pause().await;
        }
    }
}

type Coroutine = RefCell<Option<Pin<Box<dyn Future<Output = ()>>>>>;

/// A running coroutine. Dropping it cancels the coroutine.
pub struct Task<T> {
    _coroutine: Rc<Coroutine>,
    result: Rc<Cell<Option<T>>>,
}

impl<T> Task<T> {
    /// The result, once, when the coroutine has ended.
    pub fn take(&self) -> Option<T> {
        self.result.take()
    }
}

/// Runs coroutines on the calling thread. They may wait for their [`Budget`] only: nothing wakes them.
#[derive(Default)]
pub struct Executor {
    budget: Budget,
    coroutines: Vec<Weak<Coroutine>>,
}

impl Executor {
    /// Adds a coroutine, which starts in the next [`run`](Self::run).
    pub fn spawn<T: 'static>(&mut self, work: impl AsyncFnOnce(&Budget) -> T + 'static) -> Task<T> {
        let (budget, result) = (self.budget.clone(), Rc::new(Cell::new(None)));
        let slot = result.clone();
        let future = async move { slot.set(Some(work(&budget).await)) };
        let coroutine: Rc<Coroutine> = Rc::new(RefCell::new(Some(Box::pin(future))));
        self.coroutines.push(Rc::downgrade(&coroutine));
        Task { _coroutine: coroutine, result }
    }

    /// Gives each coroutine one turn: an equal share of what is left of `time`. The newest goes
    /// first, as it is the likeliest to end early and leave its share to the others. Each takes a
    /// step even with no time, and `Duration::MAX` runs them all to their ends.
    pub fn run(&mut self, time: Duration) {
        let end = Instant::now().checked_add(time);
        self.coroutines.retain(|coroutine| coroutine.strong_count() > 0);
        for index in (0..self.coroutines.len()).rev() {
            let now = Instant::now();
            let share = end.map(|end| end.saturating_duration_since(now) / (index as u32 + 1));
            self.budget.0.deadline.set(share.map(|share| now + share));
            let ended = self.coroutines[index].upgrade().is_none_or(|coroutine| {
                let mut future = coroutine.borrow_mut();
                future.take_if(|future| poll(future.as_mut()).is_ready()).is_some()
            });
            if ended {
                self.coroutines.remove(index);
            }
        }
    }

    /// Runs one coroutine to its end, now.
    pub fn block_on<T>(work: impl AsyncFnOnce(&Budget) -> T) -> T {
        let budget = Budget::default();
        let mut future = pin!(work(&budget));
        loop {
            if let Poll::Ready(result) = poll(future.as_mut()) {
                return result;
            }
        }
    }
}

fn poll<F: Future + ?Sized>(future: Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_coroutine_steps_without_time_and_a_dropped_one_stops() {
        let (mut executor, log) = (Executor::default(), Rc::new(RefCell::new(String::new())));
        let [a, b] = ['a', 'b'].map(|name| {
            let log = log.clone();
            executor.spawn(async move |budget| {
                for _ in 0..5 {
                    log.borrow_mut().push(name);
                    budget.pause().await;
                }
                name
            })
        });
        executor.run(Duration::ZERO);
        executor.run(Duration::ZERO);
        assert_eq!((log.take().as_str(), a.take()), ("baba", None));
        drop(b);
        executor.run(Duration::MAX);
        assert_eq!((log.take().as_str(), a.take(), a.take()), ("aaa", Some('a'), None));
        assert_eq!(Rc::strong_count(&log), 1);
    }
}
