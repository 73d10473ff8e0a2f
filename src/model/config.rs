use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use crate::{
    azure::VnetId,
    diagnostic::{Located, Place},
    model::paths,
    settings::{Value, config::ModuleEntry, side::Options},
};

/// A folder as it was reached, and as it is once symlinks are followed.
#[derive(Clone, Debug)]
pub struct Dir {
    pub path: PathBuf,
    pub real: PathBuf,
}

/// An estate's hub table, checked and with `REGION` filled in.
pub struct Config {
    pub dir: Dir,
    /// The file's path as it is shown.
    pub file: Arc<str>,
    /// Sorted by alias.
    pub providers: Vec<Arc<Provider>>,
    /// Each region's hubs, sorted by name.
    pub regions: BTreeMap<String, Vec<Arc<Hub>>>,
    pub modules: Option<BTreeMap<String, Located<ModuleEntry>>>,
    pub max_peerings: usize,
}

#[derive(Debug)]
pub struct Provider {
    pub alias: String,
    pub subscription: String,
    pub arguments: BTreeMap<String, Value>,
    pub place: Place,
}

/// One entry of the hub table. A VNet that serves several regions has one in each.
#[derive(Debug)]
pub struct Hub {
    pub id: VnetId,
    /// [`VnetId::key`].
    pub key: String,
    pub alias: String,
    /// The region that the VNet is in.
    pub region: String,
    pub unit: Option<Dir>,
    pub options: Options,
    pub place: Place,
}

impl Config {
    pub fn hubs(&self) -> impl Iterator<Item = &Arc<Hub>> {
        self.regions.values().flatten()
    }

    /// A folder's name in the hub table, in graphs and in JSON.
    pub fn folder(&self, dir: &Dir) -> String {
        if dir.path.starts_with(&self.dir.path) {
            paths::relative(&self.dir.path, &dir.path)
        } else {
            paths::relative(&self.dir.real, &dir.real)
        }
    }
}

impl Hub {
    pub fn name(&self) -> &str {
        &self.id.name
    }

    pub fn is_built_by(&self, unit: &Dir) -> bool {
        self.unit.as_ref().is_some_and(|own| own.real == unit.real)
    }
}
