//! Answers that the threads of a walk share.

use std::{
    ffi::OsString,
    path::Path,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use foldhash::HashMap;

/// What was found for each path. Paths are kept as text, which is quicker to hash than their parts.
pub struct Memo<T>(Mutex<HashMap<OsString, Arc<OnceLock<T>>>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Memo<T> {
    /// Runs `find` once for a path. Threads that ask for that path wait, so `find` must not ask.
    pub fn get(&self, path: &Path, find: impl FnOnce() -> T) -> T {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = slots.entry(path.into()).or_default().clone();
        drop(slots);
        slot.get_or_init(find).clone()
    }
}
