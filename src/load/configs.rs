use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use super::Context;
use crate::{
    model::Config,
    paths,
    read::{self, Folder},
    report::{Error, Result, printable},
    resolve,
    settings::config::FILE_NAME,
};

/// Finds each unit's config, and loads it once.
pub struct Configs<'a> {
    context: &'a Context,
    base: &'a Path,
    /// By the folder where the search started.
    found: Mutex<HashMap<PathBuf, Result<Option<Arc<Config>>>>>,
}

impl<'a> Configs<'a> {
    pub fn new(context: &'a Context, base: &'a Path) -> Self {
        Self { context, base, found: Mutex::default() }
    }

    pub fn of(&self, unit: &Folder) -> Result<Arc<Config>> {
        let start = if unit.has(FILE_NAME) { &unit.dir.path } else { unit.dir.path.parent().unwrap_or(&unit.dir.path) };
        let found = match self.at(start)? {
            None if unit.dir.real != unit.dir.path => self.at(&unit.dir.real)?,
            found => found,
        };
        found.ok_or_else(|| Error::NoConfig { folder: paths::relative(self.base, &unit.dir.path) })
    }

    /// The config that holds for `folder`.
    pub fn at(&self, folder: &Path) -> Result<Option<Arc<Config>>> {
        let found = &mut *self.found.lock().unwrap_or_else(PoisonError::into_inner);
        match &self.context.config {
            Some((path, given_as)) => {
                let load = || {
                    std::fs::symlink_metadata(path).map_err(|cause| Error::argument(path, given_as, cause))?;
                    self.load(&self.context.here.path.join(path))
                };
                found.entry(PathBuf::new()).or_insert_with(load).clone()
            }
            None => self.search(folder, found),
        }
    }

    fn search(
        &self,
        folder: &Path,
        found: &mut HashMap<PathBuf, Result<Option<Arc<Config>>>>,
    ) -> Result<Option<Arc<Config>>> {
        if let Some(known) = found.get(folder) {
            return known.clone();
        }
        let config = match (read::config::inside(folder)?, folder.parent()) {
            (Some(path), _) => self.load(&path),
            (None, Some(parent)) => self.search(parent, found),
            (None, None) => Ok(None),
        };
        found.entry(folder.to_owned()).or_insert(config).clone()
    }

    fn load(&self, path: &Path) -> Result<Option<Arc<Config>>> {
        let shown = paths::relative(self.base, &path_clean::clean(path));
        tracing::debug!("reading the config {}", printable(&shown));
        let (dir, content) = read::config::read(path, &shown)?;
        Ok(Some(Arc::new(resolve::config::config(content, dir, shown.into(), read::file::named_dir)?)))
    }
}

/// The nearest config at or above `folder`, without loading it.
pub fn nearest_config(folder: &Path) -> Result<Option<PathBuf>> {
    folder.ancestors().find_map(|folder| read::config::inside(folder).transpose()).transpose()
}
