//! Every folder under some roots, each once.

use std::{
    collections::VecDeque,
    ffi::{OsStr, OsString},
    io,
    path::{Path, PathBuf},
};

use foldhash::HashSet;

use super::{
    Disk, Folder,
    disk::EntryKind,
    entries::{Entries, Entry},
    site::MANIFESTS,
    terragrunt::stack,
};
use crate::{
    diagnostic::Error,
    model::{Dir, paths},
};

/// A folder that a walk could not list.
pub struct Unlisted {
    pub dir: Dir,
    pub error: Error,
}

/// Yields listings in a fixed order, skipping hidden folders and Terragrunt's copies.
pub struct Walk<'a> {
    disk: &'a Disk,
    base: &'a Path,
    /// Symlinked folders queue here, so that a folder with a path of its own is met by that one
    /// first.
    waiting: VecDeque<Dir>,
    tree: Option<(Dir, Entries<'a>)>,
    folder: Option<Folder>,
    /// Real paths have one spelling, and text is quicker to hash than a path's parts.
    seen: HashSet<OsString>,
    /// The folders that were skipped, each under the path by which it was met once more.
    pub met_again: Vec<Dir>,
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
            met_again: Vec::new(),
        }
    }

    /// Takes in one entry, and returns the listing that it completes.
    fn step(&mut self, Entry { path, kind }: Entry) -> Option<Folder> {
        let (root, entries) = self.tree.as_mut()?;
        let name = path.file_name().unwrap_or_default();
        if path.as_os_str() == root.path || (kind == EntryKind::Folder && is_walked(name)) {
            if let Some(last) = &mut self.folder {
                last.lacks_folders = path.parent() == Some(&last.dir.path);
            }
            let dir = under(root, path);
            if !self.seen.insert(dir.real.clone().into()) {
                entries.skip_folder();
                self.met_again.push(dir);
                return self.folder.take();
            }
            return self.folder.replace(Folder::new(self.disk, dir, self.base));
        }
        if kind == EntryKind::Folder {
            entries.skip_folder();
        } else if MANIFESTS.iter().any(|manifest| name == *manifest) {
            entries.skip_folder();
            self.folder = None;
        } else if kind == EntryKind::Symlink && is_walked(name) && self.disk.is_dir(&path) {
            // A link to a folder above would loop, or take in far more than was asked for.
            let linked = self.disk.dir(&path).ok();
            self.waiting
                .extend(linked.filter(|linked| !root.real.starts_with(&linked.real)));
        }
        self.folder.as_mut()?.push(name, kind);
        None
    }

    fn unlisted(&self, root: &Dir, path: Option<PathBuf>, cause: io::Error) -> Unlisted {
        let dir = match (path, &self.folder) {
            (Some(path), _) => under(root, path),
            (None, Some(folder)) => folder.dir.clone(),
            (None, None) => root.clone(),
        };
        let error = Error::read(paths::relative(self.base, &dir.path), cause);
        Unlisted { dir, error }
    }
}

impl Iterator for Walk<'_> {
    type Item = Result<Folder, Unlisted>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.tree.as_mut().and_then(|(_, entries)| entries.next()) {
                Some(Ok(entry)) => {
                    if let Some(folder) = self.step(entry) {
                        return Some(Ok(folder));
                    }
                }
                Some(Err((path, cause))) => {
                    let (root, _) = self.tree.as_ref()?;
                    return Some(Err(self.unlisted(root, path, cause)));
                }
                None if self.folder.is_some() => return self.folder.take().map(Ok),
                None => {
                    let root = self.waiting.pop_front()?;
                    let entries = Entries::new(self.disk, &root.path, is_walked);
                    self.tree = Some((root, entries));
                }
            }
        }
    }
}

/// No symlink lies between a root and the folders that a walk finds in it.
fn under(root: &Dir, path: PathBuf) -> Dir {
    if root.path.as_os_str() == root.real.as_os_str() {
        return Dir {
            real: path.clone(),
            path,
        };
    }
    let real = match path.strip_prefix(&root.path) {
        Ok(inside) if !inside.as_os_str().is_empty() => root.real.join(inside),
        _ => root.real.clone(),
    };
    Dir { path, real }
}

fn is_walked(name: &OsStr) -> bool {
    !name.as_encoded_bytes().starts_with(b".") || name == stack::FOLDER
}
