//! The one place where the `rayon` feature acts.

#[cfg(feature = "rayon")]
use rayon::prelude::*;

/// Maps a few long jobs in order, on all cores if the feature is on.
pub(super) fn map_each<I: Sync, T: Send>(items: &[I], job: impl Fn(&I) -> T + Sync) -> Vec<T> {
    #[cfg(feature = "rayon")]
    let items = items.par_iter().with_max_len(1);
    #[cfg(not(feature = "rayon"))]
    let items = items.iter();
    items.map(&job).collect()
}
