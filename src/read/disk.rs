//! The one way to an estate's files, so that the loader need not know where they are kept.

use std::{
    fs, io,
    path::{Component, Path, PathBuf},
};

use path_clean::PathClean;

use super::file;
use crate::{
    diagnostic::{Error, Result},
    model::Dir,
};

#[derive(Clone, Default)]
pub struct Disk {}

impl Disk {
    /// Reads a regular file, or a symlink to one. Opening anything else could hang.
    pub fn read(&self, path: &Path, shown: &str, limit: u64) -> Result<Vec<u8>> {
        let cause = match fs::metadata(path) {
            Ok(metadata) if metadata.is_file() => return file::any(path, shown, limit),
            Ok(metadata) if metadata.is_dir() => io::Error::other("it is a folder"),
            Ok(_) => io::Error::other("it is not a regular file"),
            Err(error) if error.kind() == io::ErrorKind::NotFound && path.is_symlink() => {
                io::Error::other("it is a symlink to nothing")
            }
            Err(error) => error,
        };
        Err(Error::read(shown, cause))
    }

    /// Whether anything has this name, a dangling symlink too.
    pub fn exists(&self, path: &Path) -> io::Result<bool> {
        match fs::symlink_metadata(path) {
            Ok(_) => Ok(true),
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) =>
            {
                Ok(false)
            }
            Err(error) => Err(error),
        }
    }

    /// The folder at an absolute path, which must exist.
    pub fn dir(&self, path: &Path) -> io::Result<Dir> {
        let real = dunce::canonicalize(path)?;
        // After a symlink, `..` leads elsewhere than its text says.
        let climbs = path.components().any(|part| part == Component::ParentDir);
        Ok(Dir {
            path: if climbs { real.clone() } else { path.clean() },
            real,
        })
    }

    /// The folder that Terragrunt would take an absolute path for, whether or not it exists.
    pub fn named_dir(&self, path: &Path) -> Dir {
        let path: PathBuf = path.clean();
        Dir {
            real: dunce::canonicalize(&path).unwrap_or_else(|_| path.clone()),
            path,
        }
    }

    /// Whether this is a folder, or a symlink to one.
    pub fn is_dir(&self, path: &Path) -> bool {
        path.is_dir()
    }

    /// Whether this is a regular file, or a symlink to one.
    pub fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }
}
