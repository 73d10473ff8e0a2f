//! Every folder under some roots, each once.

use std::{cmp::Ordering, collections::VecDeque, ffi::OsString, io, path::Path};

use foldhash::HashSet;
use walkdir::{DirEntry, WalkDir};

use super::{Disk, Folder, site::MANIFESTS, terragrunt::stack};
use crate::{
    diagnostic::{Error, Result},
    model::Dir,
    model::paths,
};

/// Yields listings in a fixed order, skipping hidden folders and Terragrunt's copies.
pub struct Walk<'a> {
    disk: &'a Disk,
    base: &'a Path,
    /// Symlinked folders queue here, so that a folder with a path of its own is met by that one first.
    waiting: VecDeque<Dir>,
    tree: Option<(Dir, walkdir::IntoIter)>,
    folder: Option<Folder>,
    /// Real paths have one spelling, and text is quicker to hash than a path's parts.
    seen: HashSet<OsString>,
}

impl<'a> Walk<'a> {
    pub fn new(disk: &'a Disk, roots: Vec<Dir>, base: &'a Path) -> Self {
        Self {
            disk,
            base,
            waiting: roots.into(),
            tree: None,
            folder: None,
            seen: HashSet::default(),
        }
    }

    /// Takes in one entry, and returns the listing that it completes.
    fn step(&mut self, entry: &DirEntry) -> Option<Folder> {
        let (root, entries) = self.tree.as_mut()?;
        if entry.depth() == 0 || is_subfolder(entry) {
            let inside = entry.path().strip_prefix(&root.path).ok()?;
            let real = if entry.depth() == 0 {
                root.real.clone()
            } else {
                root.real.join(inside)
            };
            if !self.seen.insert(real.clone().into()) {
                entries.skip_current_dir();
                return self.folder.take();
            }
            return self.folder.replace(Folder::new(
                self.disk,
                Dir {
                    path: entry.path().to_owned(),
                    real,
                },
                self.base,
            ));
        }
        if entry.file_type().is_dir() {
            entries.skip_current_dir();
        } else if MANIFESTS
            .iter()
            .any(|manifest| entry.file_name() == *manifest)
        {
            entries.skip_current_dir();
            self.folder = None;
        } else if entry.path_is_symlink() && is_walked(entry) && entry.path().is_dir() {
            // A link to a folder above would loop, or take in far more than was asked for.
            let linked = self
                .disk
                .dir(entry.path())
                .ok()
                .filter(|linked| !root.real.starts_with(&linked.real));
            self.waiting.extend(linked);
        }
        self.folder
            .as_mut()?
            .push(entry.file_name(), entry.file_type());
        None
    }
}

impl Iterator for Walk<'_> {
    type Item = Result<Folder>;

    fn next(&mut self) -> Option<Result<Folder>> {
        loop {
            match self.tree.as_mut().and_then(|(_, entries)| entries.next()) {
                Some(Ok(entry)) => {
                    if let Some(folder) = self.step(&entry) {
                        return Some(Ok(folder));
                    }
                }
                Some(Err(error)) => {
                    let path = paths::relative(self.base, error.path().unwrap_or(self.base));
                    let cause = error
                        .into_io_error()
                        .unwrap_or_else(|| io::Error::other("a symlink loop"));
                    return Some(Err(Error::read(path, cause)));
                }
                None if self.folder.is_some() => return self.folder.take().map(Ok),
                None => {
                    let root = self.waiting.pop_front()?;
                    let entries = WalkDir::new(&root.path).sort_by(files_first).into_iter();
                    self.tree = Some((root, entries));
                }
            }
        }
    }
}

fn is_walked(entry: &DirEntry) -> bool {
    !entry.file_name().as_encoded_bytes().starts_with(b".") || entry.file_name() == stack::FOLDER
}

fn is_subfolder(entry: &DirEntry) -> bool {
    entry.file_type().is_dir() && is_walked(entry)
}

/// Puts a folder's own files straight after it, so that its listing is whole when the next folder starts.
fn files_first(a: &DirEntry, b: &DirEntry) -> Ordering {
    // Siblings' paths differ only in their names, and comparing them whole spares parsing them.
    is_subfolder(a)
        .cmp(&is_subfolder(b))
        .then_with(|| a.path().as_os_str().cmp(b.path().as_os_str()))
}
