pub(crate) mod occlusion;
pub(crate) mod operations;
pub(crate) mod plane;
pub(crate) mod space;

use std::cell::LazyCell;

use jogak_bench_spatial::{Answer, World};

/// A world that is only made if a case on it runs.
pub(crate) type Lazy = LazyCell<World, Box<dyn FnOnce() -> World>>;

pub(crate) fn lazy(make: impl FnOnce() -> World + 'static) -> Lazy {
    LazyCell::new(Box::new(make))
}

/// Runs `query` for each input, and gathers what it finds.
fn each<Q>(inputs: &[Q], mut query: impl FnMut(&Q, &mut Answer)) -> Answer {
    let mut answer = Answer::default();
    inputs.iter().for_each(|input| query(input, &mut answer));
    answer
}
