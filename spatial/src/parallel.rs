//! Batches of queries on rayon's threads. Each gives what a loop on one thread would.

use rayon::prelude::*;

use crate::{Bounds, Handle, Hit, Shape, View};

/// Queries per job: enough to outweigh handing it to a thread.
const JOB: usize = 64;

/// These need the `rayon` feature. They run in the current rayon pool, resize their output to have
/// an answer for each query, and reuse its memory.
impl<'a, T: Sync, B: Bounds<D>, const D: usize> View<'a, T, B, D> {
    /// [`query`](Self::query) for each shape.
    pub fn par_query<S: Shape<D>>(&self, shapes: &[S], found: &mut Vec<Vec<Handle>>) {
        // A few large queries, such as a frustum for each shadow, still go to different threads.
        let job = (shapes.len() / (4 * rayon::current_num_threads())).clamp(1, JOB);
        found.resize_with(shapes.len(), Vec::new);
        shapes.par_chunks(job).zip(found.par_chunks_mut(job)).for_each(|(shapes, found)| {
            found.iter_mut().for_each(Vec::clear);
            self.query_batch(shapes, |shape, handle, _| found[shape].push(handle));
        });
    }

    /// [`cast_ray`](Self::cast_ray) for each ray, which `test` gets as well.
    pub fn par_cast_rays(
        &self,
        rays: &[B::Ray],
        test: impl Fn(&B::Ray, Handle, &'a T, f32) -> Option<f32> + Sync,
        hits: &mut Vec<Option<Hit>>,
    ) {
        let cast = |ray| self.cast_ray(ray, |handle, value, entry| test(ray, handle, value, entry));
        rays.par_iter().with_min_len(JOB).map(cast).collect_into_vec(hits);
    }

    /// [`nearest`](Self::nearest) for each point.
    pub fn par_nearest(&self, points: &[B::Point], count: usize, hits: &mut Vec<Vec<Hit>>) {
        hits.resize_with(points.len(), Vec::new);
        let queries = points.par_iter().zip(hits).with_min_len(JOB);
        queries.for_each(|(&point, hits)| self.nearest(point, count, hits));
    }
}
