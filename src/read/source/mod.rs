//! Where the code of a Terragrunt `source` is: in a local folder, or in the cache that `--fetch`
//! fills.

mod address;
mod cache;
mod fetch;
mod map;
mod remote;
mod secrets;

use std::{
    io::ErrorKind::{NotADirectory, NotFound},
    path::Path,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use foldhash::HashMap;

use self::{address::SourceAddress, cache::SourceCache, remote::Remote};
use super::{Disk, Environment};
use crate::{
    diagnostic::{Diagnostic, Error, Place, Result},
    model::Dir,
};
pub use map::SourceMap;

/// What became of a source.
#[derive(Clone)]
pub enum SourceFolder {
    /// A folder on the unit's own disk, which a source map may have led to.
    Local(Dir),
    /// A folder of a git repository. `disk` shows its files under `name`, and has no others.
    Fetched { disk: Disk, dir: Dir, name: String },
    /// A local folder that is not there.
    Missing(Diagnostic),
    Unavailable {
        /// The source without its credentials.
        name: String,
        /// A clause, such as "it has not been fetched".
        reason: String,
        fetch_helps: bool,
    },
}

/// A repository at one ref: its files and their root, unless it is not in the cache.
type Checkout = Result<Option<(Disk, Dir)>, Diagnostic>;

/// Finds sources for all threads of a run, and reads or fetches each repository and ref once.
#[derive(Clone)]
pub struct Sources {
    fetch: bool,
    /// A bad variable fails only the runs that look for a source.
    map: Result<SourceMap>,
    cache: Option<SourceCache>,
    access: fetch::Access,
    checkouts: Arc<Mutex<HashMap<String, Arc<OnceLock<Checkout>>>>>,
}

impl Sources {
    /// As in Terragrunt, `map` from the command line replaces the environment's, unless it is
    /// empty.
    pub fn new(environment: &Environment, fetch: bool, map: SourceMap) -> Self {
        Self {
            fetch,
            map: map.or_from(environment),
            cache: SourceCache::of_user(environment),
            access: fetch::Access::new(environment),
            checkouts: Arc::default(),
        }
    }

    /// Finds the `source` at `place` of the unit in the folder `unit`. It fails if a fetch does.
    pub fn locate(
        &self,
        disk: &Disk,
        source: &str,
        place: &Place,
        unit: &Path,
    ) -> Result<SourceFolder> {
        let mapped = self.map.as_ref().map_err(Error::clone)?.apply(source);
        let unavailable = |name, reason: &str| SourceFolder::Unavailable {
            name,
            reason: reason.to_owned(),
            fetch_helps: false,
        };
        match SourceAddress::parse(mapped.as_deref().unwrap_or(source), unit) {
            SourceAddress::Local(path) => {
                let dir = disk.named_dir(&path);
                Ok(if disk.is_dir(&dir.path) {
                    SourceFolder::Local(dir)
                } else {
                    SourceFolder::Missing(missing(place, mapped.is_some().then_some(&dir)))
                })
            }
            SourceAddress::Git { remote, folder } => self.in_repository(&remote, &folder, place),
            SourceAddress::Refused { name, reason } if self.fetch => {
                let problem = Diagnostic::new(place, format!("cannot fetch `{name}`: {reason}"));
                let remedy = "write the source as `git::https://HOST/REPOSITORY//FOLDER?ref=TAG`";
                Err(problem.help(remedy).into())
            }
            SourceAddress::Refused { name, reason } => Ok(unavailable(name, reason)),
            SourceAddress::Other(name) => Ok(unavailable(name, "only git sources can be fetched")),
        }
    }

    /// Fails if a fetch of this run has.
    pub fn check_fetches(&self) -> Result<()> {
        let checkouts = self
            .checkouts
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let done = checkouts.values().filter_map(|slot| slot.get());
        Error::unless_empty(done.filter_map(|checkout| checkout.clone().err()).collect())
    }

    pub fn has_map(&self) -> bool {
        self.map.as_ref().is_ok_and(|map| !map.is_empty())
    }

    /// The `ref` of a git source that the map leads elsewhere.
    pub fn dropped_ref(&self, source: &str) -> Option<String> {
        self.map.as_ref().ok()?.apply(source)?;
        match SourceAddress::parse(source, Path::new("/")) {
            SourceAddress::Git { remote, .. } => {
                Some(remote.name.reference.unwrap_or("HEAD".into()))
            }
            _ => None,
        }
    }

    fn in_repository(&self, remote: &Remote, folder: &str, place: &Place) -> Result<SourceFolder> {
        let name = remote.name.of(folder);
        let Some((disk, root)) = self.checkout(remote, place)? else {
            return Ok(SourceFolder::Unavailable {
                name,
                reason: "it has not been fetched".to_owned(),
                fetch_helps: true,
            });
        };
        let path = root.path.join(folder);
        match disk
            .dir(&path)
            .and_then(|dir| disk.list(&path).map(|_| dir))
        {
            Ok(dir) => Ok(SourceFolder::Fetched { disk, dir, name }),
            Err(cause) if matches!(cause.kind(), NotFound | NotADirectory) => {
                self.without_folder(name, place)
            }
            Err(cause) => Ok(SourceFolder::Unavailable {
                name,
                reason: cause.to_string(),
                fetch_helps: false,
            }),
        }
    }

    /// Only a fresh fetch proves that a folder is missing, since a branch may have gained it since
    /// the last.
    fn without_folder(&self, name: String, place: &Place) -> Result<SourceFolder> {
        if self.fetch {
            let cause = format!("the repository of `{name}` has no such folder");
            let remedy = "correct the folder after `//`, or the `ref`";
            return Err(Diagnostic::new(place, cause).help(remedy).into());
        }
        Ok(SourceFolder::Unavailable {
            name,
            reason: "its repository had no such folder when it was last fetched".to_owned(),
            fetch_helps: true,
        })
    }

    /// Every unit gets the first one's error, so that a failed fetch is reported once.
    fn checkout(&self, remote: &Remote, place: &Place) -> Result<Option<(Disk, Dir)>> {
        let slot = {
            let checkouts = self.checkouts.lock();
            let mut checkouts = checkouts.unwrap_or_else(PoisonError::into_inner);
            checkouts.entry(remote.key()).or_default().clone()
        };
        let checkout = slot.get_or_init(|| {
            if self.fetch {
                return fetch::fetch(remote, self.cache.as_ref(), &self.access, place).map(Some);
            }
            Ok(self.cache.as_ref().and_then(|cache| cache.open(remote)))
        });
        Ok(checkout.clone()?)
    }
}

/// The folder that a source names, if it is a local one, whether or not it exists. No source map
/// applies.
pub fn local(disk: &Disk, source: &str, unit: &Path) -> Option<Dir> {
    match SourceAddress::parse(source, unit) {
        SourceAddress::Local(path) => Some(disk.named_dir(&path)),
        _ => None,
    }
}

fn missing(place: &Place, mapped_to: Option<&Dir>) -> Diagnostic {
    let Some(dir) = mapped_to else {
        return Diagnostic::new(place, "this `source` is not a folder").help("correct the path");
    };
    let path = dir.path.display();
    let cause = format!("the source map leads this `source` to `{path}`, which is not a folder");
    Diagnostic::new(place, cause)
        .help("give an absolute path; as in Terragrunt, a relative one starts at each unit")
}
