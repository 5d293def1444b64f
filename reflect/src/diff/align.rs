//! Finding where two lists differ, in time that is linear in their lengths.

use std::ops::Range;

/// How many equal items in a row show that the lists are in step again.
const RUN: usize = 4;
/// The comparisons that the search may spend for each item.
const EFFORT: usize = 8;

/// Ranges of the old and the new list, in order, outside which the two are equal.
///
/// After each difference it looks for the nearest place at which the lists agree again. That is not
/// always the shortest script, and a search that runs out leaves the rest as one stretch.
pub(super) fn stretches<T>(
    old: &[T],
    new: &[T],
    same: impl Fn(&T, &T) -> bool,
) -> Vec<(Range<usize>, Range<usize>)> {
    let common = |a: &[T], b: &[T]| a.iter().zip(b).take_while(|(a, b)| same(a, b)).count();
    let start = common(old, new);
    let from_the_end = old[start..].iter().rev().zip(new[start..].iter().rev());
    let tail = from_the_end.take_while(|(a, b)| same(a, b)).count();
    let (old, new) = (&old[..old.len() - tail], &new[..new.len() - tail]);

    let agree = |i: usize, j: usize| {
        let run = RUN.min(old.len().saturating_sub(i)).min(new.len().saturating_sub(j));
        run > 0 && common(&old[i..i + run], &new[j..j + run]) == run
    };
    let (mut found, mut effort) = (Vec::new(), EFFORT * (old.len() + new.len() - 2 * start));
    let (mut i, mut j) = (start, start);
    while i < old.len() || j < new.len() {
        let farthest = old.len() - i + new.len() - j;
        let skips = (1..farthest).flat_map(|sum| (0..=sum).map(move |part| (part, sum - part)));
        let (next_i, next_j) = (skips.take(effort).inspect(|_| effort -= 1))
            .map(|(a, b)| (i + a, j + b))
            .find(|&(i, j)| agree(i, j))
            .unwrap_or((old.len(), new.len()));
        found.push((i..next_i, j..next_j));
        let equal = common(&old[next_i..], &new[next_j..]);
        (i, j) = (next_i + equal, next_j + equal);
    }

    // Among few distinct items a match may be chance, and cost more than staying in place.
    let edits = |(a, b): &(Range<usize>, Range<usize>)| {
        let pairs = old[a.clone()].iter().zip(&new[b.clone()]);
        pairs.filter(|(a, b)| !same(a, b)).count() + a.len().abs_diff(b.len())
    };
    let in_place = (start..old.len(), start..new.len());
    let shifts = found.iter().any(|(a, b)| a.start != b.start);
    if shifts && edits(&in_place) <= found.iter().map(edits).sum() { vec![in_place] } else { found }
}
