use std::path::{Path, PathBuf};

use crate::{
    diagnostic::Result,
    model::Dir,
    read::{Disk, Environment, site::Site, source::Sources},
};

/// Where a run stands: the global arguments and the environment, checked once at the start.
#[derive(Clone)]
pub struct Context {
    pub here: Dir,
    /// From `--config` or `GENPEER_CONFIG`, with which of the two it was.
    pub config: Option<(PathBuf, &'static str)>,
    pub environment: Environment,
    pub disk: Disk,
    pub sources: Sources,
}

impl Context {
    /// The config that the user chose, as it was given.
    pub fn named_config(&self) -> Option<&Path> {
        self.config.as_ref().map(|(path, _)| &**path)
    }

    /// Where the inputs are of the unit that `dir` is, or is Terragrunt's copy of. `named` is
    /// `--unit`.
    pub(super) fn site(&self, dir: &Dir, named: Option<&Path>) -> Result<Site> {
        Site::locate(&self.disk, &self.environment, dir, named)
    }
}
