use std::{collections::BTreeMap, path::Path, sync::Arc};

use super::{Context, configs::Configs};
use crate::{
    diagnostic::{Diagnostic, Place, Result, printable},
    eval::Budget,
    model::{Config, Target, Unit},
    read::{
        self, MODULE_OVERRIDES, PEERING_OVERRIDES,
        site::Site,
        terragrunt::{self, Terragrunt},
        unit::Code,
    },
    resolve::{self, Blocks, Request, UnitInput},
};

/// The unit that a run stands in, with what writing its output needs.
pub struct LoadedUnit {
    pub unit: Unit,
    pub config: Arc<Config>,
    pub site: Site,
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
    let config = Configs::new(context, &site.base).of(&site.unit)?;
    let reader =
        terragrunt::Reader::new(&context.disk, &context.environment, &site.base).for_unit_here();
    let budget = Budget::default();
    let terragrunt = reader.read(&site.unit, &budget)?;
    let mut scanned = Scanned::read(context, &site, terragrunt.as_ref())?;
    let targets = std::mem::take(&mut scanned.code.terraform.targets);
    let shadows = std::mem::take(&mut scanned.code.terraform.shadows);
    let unit = scanned.resolve(
        &config,
        request,
        context.environment.hook_command().is_some(),
    )?;
    Ok(LoadedUnit {
        unit,
        config,
        site,
        targets,
        shadows,
    })
}

/// A folder whose code has been read, which is enough to tell whether it is a unit.
pub(super) struct Scanned<'a> {
    site: &'a Site,
    terragrunt: Option<&'a Terragrunt<'a>>,
    code: Code,
    blocks: Blocks,
}

impl<'a> Scanned<'a> {
    pub fn read(
        context: &Context,
        site: &'a Site,
        terragrunt: Option<&'a Terragrunt<'a>>,
    ) -> Result<Self> {
        let mut code = read::unit::code(site, context.environment.reads_tofu_files(), terragrunt)?;
        let blocks = Blocks::merge(std::mem::take(&mut code.terraform.files));
        Ok(Self {
            site,
            terragrunt,
            code,
            blocks,
        })
    }

    pub fn is_unit(&self) -> bool {
        self.blocks.has_markers() || self.has_overrides()
    }

    pub fn resolve(self, config: &Config, request: &Request, in_hook: bool) -> Result<Unit> {
        let dotfiles = read::unit::dotfiles(self.site, &self.code, config.modules.is_some())?;
        let unread = self.unread(in_hook);
        let disk = &self.site.unit.disk;
        let find_folder =
            &|path: &Path| Some(disk.named_dir(path)).filter(|dir| disk.is_dir(&dir.path));
        resolve::unit(
            UnitInput {
                dir: self.site.unit.dir.clone(),
                blocks: self.blocks,
                dotfiles,
                unread,
                find_folder,
            },
            config,
            request,
        )
    }

    fn has_overrides(&self) -> bool {
        PEERING_OVERRIDES.is_in(&self.site.unit) || MODULE_OVERRIDES.is_in(&self.site.unit)
    }

    /// A copy holds all that Terraform will see. In the unit's own folder, Terragrunt may yet bring in more.
    fn unread(&self, in_hook: bool) -> Option<Diagnostic> {
        let terragrunt = self.terragrunt.filter(|_| self.site.copy.is_none())?;
        // Before 1.0, Terragrunt runs the hooks of a unit without a source in place, after it has generated files.
        let (generated, _) = terragrunt.generated_files();
        let generates_network = generated.iter().any(|file| match file.contents() {
            terragrunt::Contents::Text(text) => text.contains("git::https://NETWORK_"),
            terragrunt::Contents::Unknown(_, sketch) => sketch.names_network,
        });
        let has_other_source = !matches!(terragrunt.source(), Ok(None))
            && read::unit::local_source(self.site, terragrunt).is_none();
        let place = terragrunt
            .written_source()
            .map_or(terragrunt.place(), |source| &source.place);
        let awaits_network = (terragrunt.has_includes() || !generated.is_empty())
            && !self.blocks.has_networks()
            && PEERING_OVERRIDES.is_in(&self.site.unit);
        let unfinished =
            !in_hook && (generates_network || awaits_network || !self.blocks.has_markers());
        let partial = (has_other_source || unfinished) && (self.is_unit() || in_hook);
        partial.then(|| Diagnostic::new(place, "this unit's `.tf` files are out of sight, so its networks were not checked").help("its hook still checks them; for `deps`, `graph`, `adopt` and `drift`, state them under `networks`"))
    }
}
