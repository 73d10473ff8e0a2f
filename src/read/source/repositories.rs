//! The folders of git repositories, each fetched or read from the cache once in a run.

use std::{
    io::ErrorKind::{NotADirectory, NotFound},
    sync::Arc,
};

use super::{
    access::Access,
    address,
    cache::SourceCache,
    fetch::{self, FetchError},
    folder::SourceFolder,
    registry::RegistryModule,
    remote::Remote,
    version::Constraint,
};
use crate::{
    model::Dir,
    read::{Disk, Environment, Memo},
};

pub const NOT_FETCHED: &str = "it has not been fetched";
pub const NOT_GIT: &str = "only git sources and the public registry's modules can be fetched";

/// What a fetch gave or the cache holds, which is `None` if it was never fetched.
type Fetched<T> = Result<Option<T>, FetchError>;

pub struct Repositories {
    pub fetch: bool,
    cache: Option<SourceCache>,
    access: Access,
    /// The files of a repository at one ref, and their root.
    checkouts: Memo<Fetched<(Disk, Dir)>>,
    /// A repository's tags, one a line.
    tags: Memo<Fetched<Arc<str>>>,
}

impl Repositories {
    pub fn new(environment: &Environment, fetch: bool) -> Self {
        Self {
            fetch,
            cache: SourceCache::of_user(environment),
            access: Access::new(environment),
            checkouts: Memo::default(),
            tags: Memo::default(),
        }
    }

    /// The newest release of a registry's module that fits. That a fetch fails is no error, since
    /// the registry itself may serve what its repository does not.
    pub fn module(
        &self,
        module: &RegistryModule<'_>,
        constraint: &Constraint,
        name: &str,
    ) -> SourceFolder {
        let found = self.release(module, constraint, name.to_owned());
        found.unwrap_or_else(|failure| SourceFolder::unavailable(name, failure.reason()))
    }

    fn release(
        &self,
        module: &RegistryModule<'_>,
        constraint: &Constraint,
        name: String,
    ) -> Result<SourceFolder, FetchError> {
        let Some(url) = module.repository() else {
            return Ok(SourceFolder::unavailable(name, NOT_GIT));
        };
        let (remote, folder) = match (Remote::new(&url, ""), address::inside(module.folder)) {
            (Ok(remote), Ok(folder)) => (remote, folder),
            (Err(reason), _) | (_, Err(reason)) => {
                return Ok(SourceFolder::unavailable(name, reason));
            }
        };
        let tags = self.tags.get(&url, || {
            let tags = if self.fetch {
                Some(fetch::tags(&remote, self.cache.as_ref(), &self.access)?)
            } else {
                self.cache.as_ref().and_then(|cache| cache.tags(&remote))
            };
            Ok(tags.map(Arc::from))
        })?;
        let tags = tags.unwrap_or_default();
        match constraint.newest(tags.lines().map(|tag| (tag, tag))) {
            Some(tag) => self.folder(&remote.at_tag(tag), &folder),
            None if self.fetch => Ok(SourceFolder::unavailable(
                name,
                "no tag of its repository fits its `version`",
            )),
            None => Ok(SourceFolder::unfetched(name, NOT_FETCHED)),
        }
    }

    pub fn folder(&self, remote: &Remote, folder: &str) -> Result<SourceFolder, FetchError> {
        let name = remote.name.of(folder);
        let checkout = self.checkouts.get(remote.key(), || {
            if self.fetch {
                return fetch::fetch(remote, self.cache.as_ref(), &self.access).map(Some);
            }
            Ok(self.cache.as_ref().and_then(|cache| cache.open(remote)))
        });
        let Some((disk, root)) = checkout? else {
            return Ok(SourceFolder::unfetched(name, NOT_FETCHED));
        };
        let path = root.path.join(folder);
        match disk.list(&path).and_then(|_| disk.dir(&path)) {
            Ok(dir) => Ok(SourceFolder::Fetched { disk, dir, name }),
            Err(cause) if !matches!(cause.kind(), NotFound | NotADirectory) => {
                Ok(SourceFolder::unavailable(name, cause.to_string()))
            }
            // Only a fresh fetch proves that a folder is missing, since a branch may have gained it.
            Err(_) if self.fetch => Err(FetchError::no_folder(name)),
            Err(_) => Ok(SourceFolder::unfetched(
                name,
                "its repository had no such folder when it was last fetched",
            )),
        }
    }
}
