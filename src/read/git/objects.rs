//! The blobs of a repository and its submodules, each read once.

use std::{
    io::{self, Read},
    path::Path,
    sync::{Mutex, OnceLock, PoisonError},
};

use sha1_smol::{Digest, Sha1};

use super::{Batch, Blobs, Git};
use crate::{read::Disk, syntax::limits};

const MISSING: &str = "this clone lacks its content at the base; `git diff BASE` downloads it";

/// A blob's content, or `None` if it is larger than any input may be.
type Content = Option<Box<[u8]>>;

#[derive(Default)]
pub struct Objects {
    /// Each has a reader once one is needed.
    repositories: Vec<(Git, Mutex<Option<Batch>>)>,
    blobs: Vec<Blob>,
}

struct Blob {
    repository: usize,
    id: Box<str>,
    content: OnceLock<Content>,
}

impl Objects {
    pub fn add_repository(&mut self, git: Git) -> usize {
        self.repositories.push((git, Mutex::default()));
        self.repositories.len() - 1
    }

    pub fn add_blob(&mut self, repository: usize, id: &str) -> usize {
        self.blobs.push(Blob {
            repository,
            id: id.into(),
            content: OnceLock::new(),
        });
        self.blobs.len() - 1
    }

    /// Takes a blob from a file that has exactly its content, as its ID proves. That is several
    /// times quicker than asking git for an object that is not packed.
    pub fn take_if_same(&self, blob: usize, file: &Path) {
        let Blob { id, content, .. } = &self.blobs[blob];
        let Ok(bytes) = Disk::default().read(file, "", limits::SETTINGS_BYTES) else {
            return;
        };
        let mut hash = Sha1::from(format!("blob {}\0", bytes.len()));
        hash.update(&bytes);
        if id.parse().is_ok_and(|id: Digest| id == hash.digest()) {
            content.get_or_init(|| Some(bytes.as_slice().into()));
        }
    }

    /// Reads blobs of one repository in one exchange with git, unless they have been read.
    pub fn load(&self, repository: usize, blobs: &[usize]) -> io::Result<()> {
        let (git, reader) = &self.repositories[repository];
        let mut reader = reader.lock().unwrap_or_else(PoisonError::into_inner);
        let blobs = blobs.iter().map(|&blob| &self.blobs[blob]);
        let blobs: Vec<&Blob> = blobs.filter(|blob| blob.content.get().is_none()).collect();
        let ids: Vec<&str> = blobs.iter().map(|blob| &*blob.id).collect();
        // A reader that fails is not put back, so one bad object spoils no other.
        let mut batch = reader.take().map_or_else(|| Batch::start(git), Ok)?;
        batch.read(&ids, |index, content| {
            let size = usize::try_from(content.limit()).ok();
            let size = size.filter(|_| content.limit() <= limits::TERRAFORM_BYTES);
            let mut bytes: Content = size.map(|size| vec![0; size].into());
            content.read_exact(bytes.as_deref_mut().unwrap_or_default())?;
            blobs[index].content.get_or_init(|| bytes);
            Ok(())
        })?;
        *reader = Some(batch);
        Ok(())
    }
}

impl Blobs for Objects {
    fn read(&self, blob: usize, limit: u64) -> io::Result<Vec<u8>> {
        let Blob {
            repository,
            content,
            ..
        } = &self.blobs[blob];
        if content.get().is_none() {
            self.load(*repository, &[blob])?;
        }
        match content.get().ok_or_else(|| io::Error::other(MISSING))? {
            Some(bytes) if bytes.len() as u64 <= limit => Ok(bytes.to_vec()),
            _ => Err(io::ErrorKind::FileTooLarge.into()),
        }
    }
}
