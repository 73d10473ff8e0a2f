//! One unit's inputs.

use super::{
    EnvFile, Folder, MODULE_OVERRIDES, PEERING_OVERRIDES,
    adopted::IMPORTS_FILE,
    dotfiles::Parsed,
    site::Site,
    terraform::{self, Terraform},
    terragrunt::Terragrunt,
};
use crate::{
    model::{self, Target},
    report::{Diagnostic, Place, Result},
    settings::{module_overrides::ModuleOverrides, overrides::Overrides},
};

/// The code that a unit runs.
pub struct Code {
    pub terraform: Terraform,
    source: Option<Folder>,
}

/// What a unit's dotfiles say.
pub struct Dotfiles {
    pub env: EnvFile,
    pub overrides: Parsed<Overrides>,
    pub modules: ModuleOverrides,
    /// The faults in the two overrides files.
    pub problems: Vec<Diagnostic>,
    pub notices: Vec<Diagnostic>,
}

pub fn code(site: &Site, terragrunt: Option<&Terragrunt>) -> Result<Code> {
    let named = terragrunt.and_then(|terragrunt| Some((terragrunt.local_source.as_ref()?, &terragrunt.place)));
    let source = match named {
        Some((dir, _)) if dir.real == site.unit.dir.real => None,
        Some((dir, _)) if dir.path.is_dir() => Some(Folder::list(dir.clone(), &site.base)?),
        // Terragrunt has made its copy, so it was told another source on its command line.
        Some(_) if site.copy.is_some() => None,
        Some((_, place)) => {
            return Err(Diagnostic::new(place, "this `source` is not a folder").help("correct the path").into());
        }
        None => None,
    };
    Ok(Code { terraform: terraform::read(site, source.as_ref())?, source })
}

/// Reads the dotfiles; `.module_overrides.yml` only if genpeer is the tool that `pins` modules.
pub fn dotfiles(site: &Site, code: &Code, pins: bool) -> Result<Dotfiles> {
    let (mut problems, mut notices) = (Vec::new(), Vec::new());
    let others: Vec<&Folder> = site.copy.iter().chain(&code.source).collect();
    let env = EnvFile::read(&site.unit, &mut notices)?;
    let overrides = PEERING_OVERRIDES.read(&site.unit, &others, &mut problems)?;
    let modules = if pins { MODULE_OVERRIDES.read(&site.unit, &others, &mut problems)? } else { Parsed::default() };
    if let Some(copy) = &site.copy {
        problems.extend(imports_without_overrides(copy, &site.unit)?);
        for name in Target::ALL.map(Target::file_name) {
            if site.unit.read_output(name)?.is_some_and(|bytes| model::is_generated(&bytes)) {
                notices.push(terraform::stray_output(&site.unit.shown(name)));
            }
        }
    }
    Ok(Dotfiles { env, overrides, modules: modules.content, problems, notices })
}

/// Imports that came with the source show that `adopt` took the source for a unit, and left the overrides there.
fn imports_without_overrides(copy: &Folder, unit: &Folder) -> Result<Option<Diagnostic>> {
    if unit.has(IMPORTS_FILE) || PEERING_OVERRIDES.is_in(unit) {
        return Ok(None);
    }
    Ok(copy.read_output(IMPORTS_FILE)?.filter(|bytes| model::is_generated(bytes)).map(|_| {
        let place = Place::start_of(copy.shown(IMPORTS_FILE));
        Diagnostic::new(&place, "these imports came with the unit's source, but their overrides did not")
            .help("move this file and `.peering_overrides.yml` from the source's folder to the unit's")
    }))
}
