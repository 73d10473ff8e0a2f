//! Where the code of a unit's or a module's `source` is: in a local folder, among what
//! `terraform init` installed, or in the cache that `--fetch` fills.

mod access;
mod address;
mod cache;
mod fetch;
mod folder;
mod installed;
mod map;
mod registry;
mod remote;
mod repositories;
mod secrets;
mod version;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use foldhash::HashMap;

use self::{
    address::{Parts, SourceAddress},
    installed::Installed,
    registry::RegistryModule,
    repositories::{NOT_GIT, Repositories},
    version::Constraint,
};
use super::{Disk, Environment, Folder, Memo};
use crate::{
    diagnostic::{Diagnostic, Error, Place, Result},
    model::Dir,
};
pub use folder::SourceFolder;
pub use map::SourceMap;

const DATA_FOLDER: &str = ".terraform";
const BAD_VERSION: &str = "its `version` is not a version constraint";

/// Finds sources for all threads of a run.
#[derive(Clone)]
pub struct Sources {
    /// A bad variable fails only the runs that look for a source.
    map: Result<SourceMap>,
    /// `TG_SOURCE`, which takes the place of every unit's source.
    replacement: Option<String>,
    /// `TF_DATA_DIR`: where Terraform keeps its modules, relative to a root.
    data_folder: Option<PathBuf>,
    repositories: Arc<Repositories>,
    /// What is found for a source that is the same from every folder, since most units share a few.
    /// A module's key has its version too.
    remotes: Arc<Memo<Option<SourceFolder>>>,
    /// By root: first those of a commit, then those of the real disk, since `diff` reads both.
    installed: Arc<[Memo<Arc<Installed>>; 2]>,
    /// The first unit's error for each fetch that failed, so that it is reported once.
    failures: Arc<Mutex<HashMap<String, Diagnostic>>>,
}

impl Sources {
    /// As in Terragrunt, `map` from the command line replaces the environment's, unless it is
    /// empty.
    pub fn new(environment: &Environment, fetch: bool, map: SourceMap) -> Self {
        let setting = |name| environment.setting(name);
        let replacement = setting("TERRAGRUNT_SOURCE").or(setting("TG_SOURCE"));
        Self {
            map: map.or_from(environment),
            replacement: replacement.map(|source| source.to_string_lossy().into_owned()),
            data_folder: setting("TF_DATA_DIR").map(PathBuf::from),
            repositories: Arc::new(Repositories::new(environment, fetch)),
            remotes: Arc::default(),
            installed: Arc::default(),
            failures: Arc::default(),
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
        let mapped = match &self.replacement {
            Some(replacement) => Some(replaced(disk, source, replacement, unit)),
            None => self.map.as_ref().map_err(Error::clone)?.apply(source),
        };
        let source = mapped.as_deref().unwrap_or(source);
        let find = || self.find(disk, source, place, unit, mapped.is_some());
        let remote = self
            .remotes
            .get(source, || address::is_remote(source).then(find)?.ok());
        remote.map_or_else(find, Ok)
    }

    fn find(
        &self,
        disk: &Disk,
        source: &str,
        place: &Place,
        unit: &Path,
        is_mapped: bool,
    ) -> Result<SourceFolder> {
        if let Some((module, version)) = RegistryModule::of_terragrunt(source) {
            let name = secrets::without(source);
            return Ok(match Constraint::of(version) {
                Some(constraint) => self.repositories.module(&module, &constraint, &name),
                None => SourceFolder::unavailable(name, BAD_VERSION),
            });
        }
        match SourceAddress::parse(source, unit) {
            SourceAddress::Local(path) => Ok(in_folder(disk, &path, place, is_mapped)),
            SourceAddress::Git { remote, folder } => self
                .repositories
                .folder(&remote, &folder)
                .map_err(|failure| {
                    let failures = self.failures.lock();
                    let mut failures = failures.unwrap_or_else(PoisonError::into_inner);
                    let first = failures.entry(failure.name.clone());
                    first.or_insert_with(|| failure.at(place)).clone().into()
                }),
            SourceAddress::Refused { name, reason } if self.repositories.fetch => {
                let problem = Diagnostic::new(place, format!("cannot fetch `{name}`: {reason}"));
                let remedy = "write the source as `git::https://HOST/REPOSITORY//FOLDER?ref=TAG`";
                Err(problem.help(remedy).into())
            }
            SourceAddress::Refused { name, reason } => Ok(SourceFolder::unavailable(name, reason)),
            SourceAddress::Other(name) if source.starts_with("cas::") => {
                Ok(SourceFolder::unavailable(
                    name,
                    "only Terragrunt can read its own store, so it is checked in the hook alone",
                ))
            }
            SourceAddress::Other(name) => Ok(SourceFolder::unavailable(name, NOT_GIT)),
        }
    }

    /// Finds the code of a child module whose source is not a relative path. `root` is the folder
    /// that Terraform runs in, on whose disk a `Local` answer lies.
    pub fn locate_module(
        &self,
        source: &str,
        version: Option<&str>,
        place: &Place,
        root: &Folder,
    ) -> SourceFolder {
        let name = || secrets::without(source);
        let mapped = match &self.map {
            Ok(map) => map.apply_to_module(source),
            Err(error) => return SourceFolder::unavailable(name(), error.to_string()),
        };
        let Some(constraint) = Constraint::of(version) else {
            return SourceFolder::unavailable(name(), BAD_VERSION);
        };
        if mapped.is_none()
            && let Some(dir) = self.installed(source, &constraint, root)
        {
            return SourceFolder::Local(dir);
        }
        let text = mapped.as_deref().unwrap_or(source);
        let of_address = |address| match address {
            SourceAddress::Local(path) if mapped.is_some() || address::is_absolute(text) => {
                in_folder(&root.disk, &path, place, mapped.is_some())
            }
            SourceAddress::Local(_) => {
                SourceFolder::unavailable(name(), "a module's path must start with `./` or `../`")
            }
            SourceAddress::Git { remote, folder } => {
                let found = self.repositories.folder(&remote, &folder);
                found.unwrap_or_else(|failure| SourceFolder::unavailable(name(), failure.reason()))
            }
            SourceAddress::Refused { name, reason } => SourceFolder::unavailable(name, reason),
            SourceAddress::Other(name) => SourceFolder::unavailable(name, NOT_GIT),
        };
        let find = || of_address(SourceAddress::parse(text, &root.dir.path));
        let key = [source, "\n", version.unwrap_or_default()].concat();
        let remote = self.remotes.get(key, || {
            match RegistryModule::parse(source).filter(|_| mapped.is_none()) {
                Some(module) => Some(self.repositories.module(&module, &constraint, source)),
                None => address::is_remote(text).then(find),
            }
        });
        remote.unwrap_or_else(find)
    }

    /// Fails if the fetch of a unit's source has, in this run.
    pub fn check_fetches(&self) -> Result<()> {
        let failures = self.failures.lock();
        let failures = failures.unwrap_or_else(PoisonError::into_inner);
        Error::unless_empty(failures.values().cloned().collect())
    }

    pub fn has_map(&self) -> bool {
        self.replacement.is_some() || self.map.as_ref().is_ok_and(|map| !map.is_empty())
    }

    /// What tells the versions of a remote source apart, if other code is read in its place.
    pub fn dropped_ref(&self, source: &str) -> Option<String> {
        if self.replacement.is_none() {
            self.map.as_ref().ok()?.apply(source)?;
        }
        match SourceAddress::parse(source, Path::new("/")) {
            SourceAddress::Git { remote, .. } => Some(remote.reference()),
            SourceAddress::Refused { name, .. } | SourceAddress::Other(name) => Some(name),
            SourceAddress::Local(_) => None,
        }
    }

    fn installed(&self, source: &str, constraint: &Constraint, root: &Folder) -> Option<Dir> {
        let data_folder = match &self.data_folder {
            Some(folder) => folder,
            None if root.has(DATA_FOLDER) => Path::new(DATA_FOLDER),
            None => return None,
        };
        let (disk, root) = (&root.disk, &root.dir.path);
        let read = || Arc::new(Installed::read(disk, &root.join(data_folder)));
        let installed = self.installed[usize::from(disk.is_real())].get(root, read);
        let dir = disk.named_dir(&root.join(installed.find(source, constraint)?));
        disk.is_dir(&dir.path).then_some(dir)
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

/// What `TG_SOURCE` makes of a unit's source. `terragrunt run --all` adds the source's folder to it,
/// and a run of one unit does not, so the longer path is taken where it exists.
fn replaced(disk: &Disk, source: &str, replacement: &str, unit: &Path) -> String {
    let folder = Parts::of(source).folder;
    let is_above =
        local(disk, replacement, unit).is_some_and(|dir| disk.is_dir(&dir.path.join(folder)));
    if is_above {
        format!("{}/{folder}", replacement.trim_end_matches('/'))
    } else {
        replacement.to_owned()
    }
}

fn in_folder(disk: &Disk, path: &Path, place: &Place, is_mapped: bool) -> SourceFolder {
    let dir = disk.named_dir(path);
    if disk.is_dir(&dir.path) {
        return SourceFolder::Local(dir);
    }
    let path = dir.path.display();
    SourceFolder::Missing(if is_mapped {
        let cause = format!(
            "the source map or `TG_SOURCE` leads this `source` to `{path}`, which is not a folder"
        );
        Diagnostic::new(place, cause)
            .help("give an absolute path; as in Terragrunt, a relative one starts at each unit")
    } else {
        Diagnostic::new(place, "this `source` is not a folder").help("correct the path")
    })
}

#[cfg(test)]
mod tests;
