use std::{hint::black_box, sync::mpsc};

/// Enough work that handing it over costs little, and little enough that the cores finish together.
const BATCH: usize = 32;

/// Maps `items` on all cores while this thread draws them. rayon's `par_bridge` draws under a lock,
/// which would leave the workers asleep for as long as a walk waits for the disk.
pub fn map_in_order<T: Send, U: Send>(
    mut items: impl Iterator<Item = T>,
    map: impl Fn(T) -> U + Sync,
) -> Vec<U> {
    let (sender, receiver) = mpsc::channel();
    rayon::in_place_scope(|scope| {
        let batches = std::iter::repeat_with(|| items.by_ref().take(BATCH).collect::<Vec<T>>());
        for (index, batch) in batches.take_while(|batch| !batch.is_empty()).enumerate() {
            let (sender, map) = (sender.clone(), &map);
            // The receiver outlives the scope, so sending cannot fail.
            scope.spawn(move |_| {
                reserve_heap();
                drop(sender.send((index, batch.into_iter().map(map).collect::<Vec<U>>())));
            });
        }
    });
    let mut batches: Vec<(usize, Vec<U>)> = receiver.try_iter().collect();
    batches.sort_unstable_by_key(|(index, _)| *index);
    batches.into_iter().flat_map(|(_, batch)| batch).collect()
}

/// glibc grows a thread's heap by just what is asked for, with a system call each time, so this asks
/// for a batch's worth at once. The speed target against the first release needs it.
fn reserve_heap() {
    drop(black_box(Vec::<u8>::with_capacity(1 << 20)));
}
