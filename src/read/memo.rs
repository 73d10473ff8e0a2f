//! Answers that the threads of a walk share.

use std::{
    ffi::OsString,
    path::Path,
    sync::{Mutex, PoisonError},
};

use foldhash::HashMap;

/// What was found for each path. Paths are kept as text, which is quicker to hash than their parts.
pub struct Memo<T>(Mutex<HashMap<OsString, T>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Memo<T> {
    /// Runs `find` once for a path, while other threads wait. It must not use this memo.
    pub fn get(&self, path: &Path, find: impl FnOnce() -> T) -> T {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(path.into())
            .or_insert_with(find)
            .clone()
    }
}
