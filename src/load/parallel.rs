use std::{hint::black_box, iter};

use rayon::prelude::*;

/// Enough for the deepest evaluation, in a debug build too.
pub const STACK_BYTES: usize = 8 << 20;
/// Items are taken under a lock, on which threads that take one at a time keep falling asleep.
const BATCH: usize = 64;

/// Maps `items` on all cores, and keeps their order.
pub fn map_in_order<T: Send, U: Send>(
    mut items: impl Iterator<Item = T> + Send,
    map: impl Fn(T) -> U + Sync,
) -> impl Iterator<Item = U> {
    // It fails only if the pool is there already.
    _ = rayon::ThreadPoolBuilder::new()
        .stack_size(STACK_BYTES)
        .build_global();
    let batches = iter::from_fn(move || {
        let batch: Vec<T> = items.by_ref().take(BATCH).collect();
        (!batch.is_empty()).then_some(batch)
    });
    let map_batch = |batch: Vec<T>| {
        // glibc grows a thread's heap by just what is asked for, with a system call each time. The
        // speed target against `find` and `cat` needs a batch's worth to be asked for at once.
        drop(black_box(Vec::<u8>::with_capacity(1 << 20)));
        batch.into_par_iter().map(&map).collect::<Vec<U>>()
    };
    let numbered = batches.enumerate().par_bridge();
    let mut results: Vec<_> = numbered.map(|(at, batch)| (at, map_batch(batch))).collect();
    results.sort_unstable_by_key(|(at, _)| *at);
    results.into_iter().flat_map(|(_, batch)| batch)
}
