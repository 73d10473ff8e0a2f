use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use foldhash::HashSet;

/// Paths that the threads of a run have come upon.
#[derive(Default)]
pub struct PathLog(Mutex<HashSet<OsString>>);

impl PathLog {
    pub fn add(&self, path: &Path) {
        let mut paths = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        paths.insert(path.into());
    }

    /// Each once, in order.
    pub fn paths(&self) -> Vec<PathBuf> {
        let paths = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut paths: Vec<&OsString> = paths.iter().collect();
        paths.sort_unstable();
        paths.into_iter().map(PathBuf::from).collect()
    }
}
