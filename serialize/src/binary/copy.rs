//! Short and strided copies, which a call to `memcpy` for each would dominate.

use std::hint::select_unpredictable;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::Range;

use jogak_reflect::raw::Allocation;

/// `len` bytes that lie at one offset in a row of the source, and at another in the target.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) len: usize,
}

/// Copies `N..=2 * N` bytes as two moves that may overlap.
#[inline(always)]
unsafe fn ends<const N: usize>(from: *const u8, to: *mut u8, len: usize) {
    type Bytes<const N: usize> = MaybeUninit<[u8; N]>;
    // SAFETY: both moves stay within `len` bytes, which the caller vouches for.
    unsafe {
        to.cast::<Bytes<N>>().write(from.cast::<Bytes<N>>().read());
        to.add(len - N).cast::<Bytes<N>>().write(from.add(len - N).cast::<Bytes<N>>().read());
    }
}

/// Expands `$work` once for each class of length, with `$copy` being that class's function.
macro_rules! by_length {
    ($len:expr, |$copy:ident| $work:expr) => {
        match $len {
            16..=32 => by_length!(@with ends::<16>, $copy, $work),
            8..16 => by_length!(@with ends::<8>, $copy, $work),
            4..8 => by_length!(@with ends::<4>, $copy, $work),
            33..=64 => by_length!(@with ends::<32>, $copy, $work),
            2..4 => by_length!(@with ends::<2>, $copy, $work),
            1 => by_length!(@with ends::<1>, $copy, $work),
            0 => {}
            _ => by_length!(@with std::ptr::copy_nonoverlapping::<u8>, $copy, $work),
        }
    };
    (@with $function:expr, $copy:ident, $work:expr) => {{
        let $copy = $function;
        $work
    }};
}

/// # Safety
///
/// As for `copy_nonoverlapping`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) unsafe fn bytes(from: *const u8, to: *mut u8, len: usize) {
    // SAFETY: the caller's promise.
    unsafe { by_length!(len, |copy| copy(from, to, len)) }
}

/// Copies the same runs in each of `count` rows, which lie a stride apart on either side.
///
/// # Safety
///
/// Every row is readable in the source and writable in the target, where the runs cover all of it
/// but padding. `reads_gaps` allows reading what lies between the runs in the source, so no other
/// thread may write there.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) unsafe fn rows(
    runs: &[Run],
    count: usize,
    from: (*const u8, usize),
    to: (*mut u8, usize),
    reads_gaps: bool,
) {
    // SAFETY: the caller's promise.
    unsafe {
        match runs {
            [run] if run.len == from.1 && run.len == to.1 => few(from.0, to.0, count * run.len),
            _ if reads_gaps && count >= BLOCK => {
                strided(runs, overlapping(runs, count, from, to)..count, from, to)
            }
            _ => strided(runs, 0..count, from, to),
        }
    }
}

/// So many rows stay in the first-level cache while each run passes over them.
const BLOCK: usize = 64;

#[inline(never)]
unsafe fn strided(
    runs: &[Run],
    rows: Range<usize>,
    from: (*const u8, usize),
    to: (*mut u8, usize),
) {
    for first in rows.clone().step_by(BLOCK) {
        for run in runs {
            // SAFETY: the promise of the caller of `rows`.
            unsafe {
                by_length!(run.len, |copy| for row in first..rows.end.min(first + BLOCK) {
                    copy(
                        from.0.add(row * from.1 + run.from),
                        to.0.add(row * to.1 + run.to),
                        run.len,
                    );
                })
            }
        }
    }
}

/// Copies short rows by moves of one size, from the target's start on, so that each move mends
/// what the one before wrote past its run. Returns how many rows it did: it leaves the last ones,
/// which have too little behind them, and all if they take many moves.
#[inline(never)]
unsafe fn overlapping(
    runs: &[Run],
    count: usize,
    from: (*const u8, usize),
    to: (*mut u8, usize),
) -> usize {
    const MOVE: usize = 16;
    let mut wanted = runs
        .iter()
        .flat_map(|run| (0..run.len).step_by(MOVE).map(move |at| (run.to + at, run.from + at)));
    let Some(first) = wanted.next() else { return count };
    let mut moves = [first; 8];
    let used = 1 + moves[1..].iter_mut().zip(&mut wanted).map(|(it, next)| *it = next).count();
    if wanted.next().is_some() {
        return 0;
    }
    moves[..used].sort_unstable();
    // Making the last move again does no harm.
    let last = moves[used - 1];
    moves[used..].fill(last);

    let rows = count.saturating_sub(MOVE.div_ceil(from.1.min(to.1)));
    let copy = |moves: &[(usize, usize)]| {
        for row in 0..rows {
            for (target, source) in moves {
                // SAFETY: a move starts within a row, and at least its length of rows follows.
                unsafe {
                    let source = from.0.add(row * from.1 + source);
                    source.copy_to_nonoverlapping(to.0.add(row * to.1 + target), MOVE);
                }
            }
        }
    };
    // With its length known, the list of moves stays in registers.
    match used {
        ..=3 => copy(&moves[..3]),
        4 | 5 => copy(&moves[..5]),
        _ => copy(&moves),
    }
    rows
}

/// Four moves of `N` bytes that together cover `N..=4 * N`, overlapping as needed.
#[inline(always)]
fn quarters<const N: usize>(len: usize) -> [usize; 4] {
    [0, N.min(len - N), (2 * N).min(len - N), len - N]
}

#[inline(always)]
unsafe fn by_quarters<const N: usize>(from: *const u8, to: *mut u8, len: usize) {
    // SAFETY: each move stays within `len` bytes, which the caller vouches for.
    quarters::<N>(len)
        .into_iter()
        .for_each(|at| unsafe { from.add(at).copy_to_nonoverlapping(to.add(at), N) });
}

/// Like [`bytes`], for short lists and variants, whose length changes from call to call. None and
/// 4 to 16 bytes all take one path, so the processor has nothing to mispredict.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) unsafe fn few(from: *const u8, to: *mut u8, len: usize) {
    // SAFETY: the caller's promise. With nothing to copy, one spare word is copied to another.
    unsafe {
        if (len > 16) | (len.wrapping_sub(1) < 3) {
            return from.copy_to_nonoverlapping(to, len);
        }
        let mut spare = MaybeUninit::<[u8; 4]>::uninit();
        let from = select_unpredictable(len == 0, const { &[0u8; 4] }.as_ptr(), from);
        by_quarters::<4>(
            from,
            select_unpredictable(len == 0, spare.as_mut_ptr().cast(), to),
            len.max(4),
        );
    }
}

/// Like [`few`], for names: 8 to 32 bytes take one path.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) unsafe fn name(from: *const u8, to: *mut u8, len: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        if (8..=32).contains(&len) { by_quarters::<8>(from, to, len) } else { few(from, to, len) }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn to_string(text: &str) -> String {
    let layout = std::alloc::Layout::for_value(text);
    // SAFETY: the allocation is that of a `String` of this capacity, and is filled with a `str`.
    unsafe {
        let start = ManuallyDrop::new(Allocation::new(layout)).start();
        name(text.as_ptr(), start, text.len());
        String::from_raw_parts(start, text.len(), text.len())
    }
}

/// Most names are short and ASCII, which is far quicker to confirm than UTF-8.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn as_text(bytes: &[u8]) -> Option<&str> {
    // SAFETY: the words lie within the bytes, and ASCII is UTF-8.
    unsafe {
        let word = |at: usize| bytes.as_ptr().add(at).cast::<u64>().read_unaligned();
        let all_bits =
            || quarters::<8>(bytes.len()).into_iter().fold(0, |bits, at| bits | word(at));
        if (8..=32).contains(&bytes.len()) && all_bits() & 0x8080_8080_8080_8080 == 0 {
            return Some(str::from_utf8_unchecked(bytes));
        }
    }
    str::from_utf8(bytes).ok()
}

/// Asks Linux for huge pages under a large buffer that is about to be filled. Faulting it in 4 KiB
/// at a time takes longer than the filling does.
#[inline]
pub(crate) fn prepare(start: *const u8, len: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    if len >= 2 * HUGE_PAGE {
        #[cfg(target_os = "linux")]
        {
            let first = start.wrapping_add(start.align_offset(HUGE_PAGE));
            let whole_pages = (len - start.align_offset(HUGE_PAGE)) & !(HUGE_PAGE - 1);
            // SAFETY: this advice changes no contents, and a refusal does no harm.
            unsafe { libc::madvise(first.cast_mut().cast(), whole_pages, libc::MADV_HUGEPAGE) };
        }
        #[cfg(not(target_os = "linux"))]
        let _ = start;
    }
}

/// Like `Vec::reserve`, with [`prepare`].
#[inline]
pub(crate) fn reserve(out: &mut Vec<u8>, more: usize) {
    if more > out.capacity() - out.len() {
        out.reserve(more);
        prepare(out.as_ptr_range().end, more);
    }
}
