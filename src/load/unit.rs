use std::{collections::BTreeMap, path::Path, sync::Arc};

use super::{Context, code::UnitCode, loader::Loader};
use crate::{
    diagnostic::{Place, Result, printable},
    eval::Budget,
    model::{Config, Target, Unit, paths},
    read::{self, site::Site, terraform::TerraformFile},
    resolve::{self, Request, UnitInput},
};

/// The unit that a run stands in, with what writing its output needs.
pub struct LoadedUnit {
    pub unit: Unit,
    pub config: Arc<Config>,
    pub site: Site,
    /// Its Terraform files, without genpeer's output.
    pub files: Vec<Arc<TerraformFile>>,
    /// What the working folder has under the names that genpeer writes.
    pub targets: BTreeMap<Target, Vec<u8>>,
    /// `.tofu` files that make OpenTofu skip one of those.
    pub shadows: Vec<(Target, Place)>,
}

/// Loads the unit of the current folder; `named` is `--unit`.
pub fn unit_here(context: &Context, named: Option<&Path>, request: &Request) -> Result<LoadedUnit> {
    let site = context.site(&context.here, named)?;
    tracing::debug!(
        "the unit is {}",
        printable(&site.unit.dir.path.to_string_lossy())
    );
    let loader = Loader::new(context, &site.base, request);
    let config = loader.configs.of(&site.unit)?;
    let terragrunt = loader.terragrunt.read(&site.unit)?;
    let code = UnitCode::read(&loader, &site, terragrunt.as_ref())?;
    let unit = resolved(&loader, &site, &code, &config)?;
    let terraform = code.terraform;
    Ok(LoadedUnit {
        unit,
        config,
        site,
        files: terraform.files,
        targets: terraform.targets,
        shadows: terraform.shadows,
    })
}

pub(super) fn resolved(
    loader: &Loader<'_>,
    site: &Site,
    code: &UnitCode,
    config: &Config,
) -> Result<Unit> {
    let source = code.source.as_ref().map(|source| &source.files.folder);
    let disk = &site.unit.disk;
    let input = UnitInput {
        dir: site.unit.dir.clone(),
        shown: paths::relative(&site.base, &site.unit.dir.path),
        files: &code.terraform.files,
        modules: &code.modules,
        variables: &|_| None,
        budget: &Budget::default(),
        dotfiles: read::unit::dotfiles(site, source, config.modules.is_some())?,
        unread: code.unread.clone(),
        find_folder: &|path| Some(disk.named_dir(path)).filter(|dir| disk.is_dir(&dir.path)),
    };
    resolve::unit(input, config, loader.request)
}
