//! Which folder is the unit. Terragrunt runs hooks in a copy without dotfiles, and reading that
//! copy as the unit would rename every peering that has an override.

use std::path::Path;

use super::{Disk, Environment, Folder, PEERING_OVERRIDES, terragrunt};
use crate::{
    diagnostic::{Error, Result},
    model::Dir,
    syntax::limits,
};

/// The files by which Terragrunt marks its copies.
pub(super) const MANIFESTS: [&str; 2] =
    [".terragrunt-module-manifest", ".terragrunt-source-manifest"];
const CACHE: &str = ".terragrunt-cache";

/// Where a unit's inputs are.
pub struct Site {
    /// Holds the dotfiles.
    pub unit: Folder,
    /// Holds the `.tf` files and gets the output, if that is another folder.
    pub copy: Option<Folder>,
    /// The folder that paths are shown relative to.
    pub base: std::path::PathBuf,
}

impl Site {
    pub fn own(unit: Folder, base: &Path) -> Self {
        Self {
            unit,
            copy: None,
            base: base.to_owned(),
        }
    }

    /// The site of a run in `here`, with `--unit` as `named`.
    pub fn locate(
        disk: &Disk,
        environment: &Environment,
        here: &Dir,
        named: Option<&Path>,
    ) -> Result<Self> {
        let unit = match named {
            Some(path) => disk
                .dir(&here.path.join(path))
                .map_err(|cause| Error::argument(path, "`--unit`", cause))?,
            None => cache_owner(here).unwrap_or_else(|| here.clone()),
        };
        let base = unit.path.clone();
        let copy = (unit.real != here.real)
            .then(|| Folder::list(disk, here.clone(), &unit.real))
            .transpose()?;
        let site = Self {
            unit: Folder::list(disk, unit, &base)?,
            copy,
            base,
        };
        match site.why_unit_is_unknown(named.is_some(), environment.has_download_folder())? {
            Some(reason) => Err(Error::UnknownUnit { reason }),
            None => Ok(site),
        }
    }

    pub fn work(&self) -> &Folder {
        self.copy.as_ref().unwrap_or(&self.unit)
    }

    fn why_unit_is_unknown(&self, named: bool, downloads: bool) -> Result<Option<&'static str>> {
        if MANIFESTS.iter().any(|manifest| self.unit.has(manifest))
            || cache_owner(&self.unit.dir).is_some()
        {
            return Ok(Some(if named {
                "`--unit` names a copy too"
            } else {
                "it is outside `.terragrunt-cache`"
            }));
        }
        let Some(copy) = &self.copy else {
            return Ok(None);
        };
        if named {
            return self.why_named_unit_is_wrong(copy, downloads);
        }
        if downloads {
            return Ok(Some(
                "a download folder is set, so the cache may be another unit's",
            ));
        }
        Ok((!is_copy_of(copy, &self.unit)?)
            .then_some("its `terragrunt.hcl` is not that of the folder that holds the cache"))
    }

    /// `--unit` is believed, unless that would leave the unit without overrides and it looks like
    /// the wrong folder.
    fn why_named_unit_is_wrong(
        &self,
        copy: &Folder,
        downloads: bool,
    ) -> Result<Option<&'static str>> {
        if PEERING_OVERRIDES.is_in(&self.unit) || terragrunt::config_name(copy).is_none() {
            return Ok(None);
        }
        if terragrunt::config_name(&self.unit).is_none() {
            return Ok(Some("the folder given as `--unit` has no `terragrunt.hcl`"));
        }
        let owner =
            cache_owner(&copy.dir).filter(|owner| !downloads && owner.real != self.unit.dir.real);
        let Some(owner) = owner
            .map(|owner| Folder::list(&copy.disk, owner, &self.base))
            .transpose()?
        else {
            return Ok(None);
        };
        Ok(
            (PEERING_OVERRIDES.is_in(&owner) && is_copy_of(copy, &owner)?)
                .then_some("the folder that holds the cache has them, but `--unit` names another"),
        )
    }
}

fn is_copy_of(copy: &Folder, unit: &Folder) -> Result<bool> {
    let Some(name) = terragrunt::config_name(copy).filter(|name| unit.has(name)) else {
        return Ok(false);
    };
    Ok(unit.read(name, limits::TERRAFORM_BYTES)? == copy.read(name, limits::TERRAFORM_BYTES)?)
}

/// The folder that holds the cache that `dir` is in.
fn cache_owner(dir: &Dir) -> Option<Dir> {
    let owner = dir
        .real
        .ancestors()
        .find(|folder| folder.ends_with(CACHE))?
        .parent()?;
    Some(Dir {
        path: owner.to_owned(),
        real: owner.to_owned(),
    })
}
