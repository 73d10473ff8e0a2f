use std::{ffi::OsStr, io, path::Path};

use super::{Disk, disk::EntryKind};
use crate::{
    diagnostic::{Error, Result},
    model::Dir,
};

/// A folder's listing. Inputs are looked up here and not on the disk, so that names match in exact
/// letter case on every file system and an absent file costs no system call.
pub struct Folder {
    pub disk: Disk,
    pub dir: Dir,
    /// What goes before a file's name where it is shown.
    prefix: String,
    entries: Vec<(String, EntryKind)>,
    /// Whether it leaves out folders, as a walk's listing does those that the walk goes into.
    pub lacks_folders: bool,
}

impl Folder {
    /// A listing that is yet to be filled, in name order. Paths are shown relative to `base`.
    pub(super) fn new(disk: &Disk, dir: Dir, base: &Path) -> Self {
        let prefix = match disk.shown(base, &dir.path) {
            here if here == "." => String::new(),
            way => way + "/",
        };
        Self {
            disk: disk.clone(),
            dir,
            prefix,
            entries: Vec::new(),
            lacks_folders: false,
        }
    }

    pub(super) fn push(&mut self, name: &OsStr, kind: EntryKind) {
        self.entries
            .push((name.to_string_lossy().into_owned(), kind));
    }

    pub fn list(disk: &Disk, dir: Dir, base: &Path) -> Result<Self> {
        let mut folder = Self::new(disk, dir, base);
        let failed = |cause| Error::read(disk.shown(base, &folder.dir.path), cause);
        folder.entries = disk.list(&folder.dir.path).map_err(failed)?;
        folder.entries.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(folder)
    }

    /// The names of everything but folders.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.entries
            .iter()
            .filter(|(_, kind)| *kind != EntryKind::Folder)
            .map(|(name, _)| name.as_str())
    }

    /// The names of the folders in it, but not of symlinks to any.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        let folders = self
            .entries
            .iter()
            .filter(|(_, kind)| *kind == EntryKind::Folder);
        folders.map(|(name, _)| name.as_str())
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn has(&self, name: &str) -> bool {
        self.kind(name).is_some()
    }

    pub fn shown(&self, name: &str) -> String {
        [&self.prefix, name].concat()
    }

    pub fn read(&self, name: &str, limit: u64) -> Result<Vec<u8>> {
        let (path, shown) = (self.dir.path.join(name), self.shown(name));
        // The listing has told that it is a regular file, which spares asking again.
        if self.kind(name) == Some(EntryKind::File) {
            self.disk.read_regular(&path, &shown, limit)
        } else {
            self.disk.read(&path, &shown, limit)
        }
    }

    /// Reads a file that genpeer writes, and that a racing run may therefore have removed.
    pub fn read_output(&self, name: &str) -> Result<Option<Vec<u8>>> {
        match self
            .has(name)
            .then(|| self.read(name, crate::syntax::limits::TERRAFORM_BYTES))
            .transpose()
        {
            Err(Error::Read { cause, .. }) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            other => other,
        }
    }

    fn kind(&self, name: &str) -> Option<EntryKind> {
        // Names mostly differ in their first bytes, where this beats a call of `memcmp`.
        self.entries
            .binary_search_by(|(known, _)| known.bytes().cmp(name.bytes()))
            .ok()
            .map(|index| self.entries[index].1)
    }
}
