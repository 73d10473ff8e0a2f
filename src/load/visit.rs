//! One folder of a walk.

use std::sync::Arc;

use super::{code::UnitCode, loader::Loader, unit};
use crate::{
    diagnostic::{Diagnostic, Error, Finding, Result, Rule},
    model::{Config, Dir, Unit},
    read::{MODULE_OVERRIDES, PEERING_OVERRIDES, site::Site, terragrunt::stack},
};

/// What a folder turned out to be. Whether it is another's source is known only when all have been visited.
pub struct Visit {
    pub dir: Dir,
    /// The folders that serve it as sources.
    pub sources: Vec<Dir>,
    /// Warnings for the parts of a stack that are yet to be generated.
    pub ungenerated: Vec<Finding>,
    pub kind: FolderKind,
}

pub enum FolderKind {
    NoUnit,
    Unit(Arc<Config>, Box<Unit>),
    Unreadable(Error),
    BadConfig(Error),
}

impl Visit {
    pub fn new(dir: &Dir, kind: FolderKind) -> Self {
        Self {
            dir: dir.clone(),
            sources: Vec::new(),
            ungenerated: Vec::new(),
            kind,
        }
    }

    pub fn to(loader: &Loader<'_>, site: &Site) -> Self {
        let mut visit = Self::new(&site.unit.dir, FolderKind::NoUnit);
        visit.kind = visit
            .look(loader, site)
            .unwrap_or_else(FolderKind::Unreadable);
        visit
    }

    fn look(&mut self, loader: &Loader<'_>, site: &Site) -> Result<FolderKind> {
        let stack = stack::read(&site.unit)?;
        self.sources = stack.sources;
        self.ungenerated
            .extend(stack.ungenerated.iter().map(|label| {
                let cause = format!(
                    "`{}` has not been generated, so it was not checked",
                    label.value
                );
                Rule::NotChecked.warning(
                    Diagnostic::new(&label.place, cause)
                        .help("run `terragrunt stack generate` first"),
                )
            }));
        let terragrunt = loader.terragrunt.read(&site.unit)?;
        let source = terragrunt
            .as_ref()
            .and_then(|terragrunt| terragrunt.local_source.clone());
        self.sources
            .extend(source.filter(|source| source.real != self.dir.real));

        let code = UnitCode::read(loader, site, terragrunt.as_ref())?;
        let has_overrides =
            PEERING_OVERRIDES.is_in(&site.unit) || MODULE_OVERRIDES.is_in(&site.unit);
        if !code.modules.has_markers() && !has_overrides {
            return Ok(FolderKind::NoUnit);
        }
        let config = match loader.configs.of(&site.unit) {
            Ok(config) => config,
            Err(error) => return Ok(FolderKind::BadConfig(error)),
        };
        let unit = unit::resolved(loader, site, &code, &config)?;
        Ok(FolderKind::Unit(config, Box::new(unit)))
    }
}
