//! The Terraform code that a unit runs: its source's, its own, and what Terragrunt generates.

use std::{
    path::Path,
    sync::{Arc, OnceLock},
};

use super::loader::Loader;
use crate::{
    diagnostic::{Diagnostic, Result},
    model::Dir,
    read::{
        Disk, Folder, Memo, PEERING_OVERRIDES,
        site::Site,
        terraform::{self, SharedFiles, Terraform, TerraformFile},
        terragrunt::Terragrunt,
    },
    resolve::Modules,
};

pub struct UnitCode {
    pub source: Option<Arc<SharedSource>>,
    pub terraform: Terraform,
    pub modules: Arc<Modules>,
    /// Set if some of it could not be read.
    pub unread: Option<Diagnostic>,
}

pub struct SharedSource {
    pub files: SharedFiles,
    /// Its module blocks, with the names of the files that they were merged from.
    modules: OnceLock<(Vec<String>, Arc<Modules>)>,
}

#[derive(Default)]
pub struct SharedSources(Memo<Result<Arc<SharedSource>>>);

impl SharedSources {
    fn get(&self, disk: &Disk, dir: &Dir, base: &Path) -> Result<Arc<SharedSource>> {
        self.0.get(&dir.path, || {
            let files = SharedFiles::new(Folder::list(disk, dir.clone(), base)?);
            Ok(Arc::new(SharedSource {
                files,
                modules: OnceLock::new(),
            }))
        })
    }
}

impl SharedSource {
    /// The merged module blocks of a unit's files, which are this source's own unless the unit adds or hides some.
    fn modules(&self, files: &[Arc<TerraformFile>]) -> Option<Arc<Modules>> {
        let with_modules = || files.iter().filter(|file| !file.modules.is_empty());
        if !with_modules().all(|file| file.is_shared) {
            return None;
        }
        let names = || with_modules().map(|file| &file.name);
        let (merged_from, modules) = self
            .modules
            .get_or_init(|| (names().cloned().collect(), Arc::new(Modules::merge(files))));
        names().eq(merged_from).then(|| modules.clone())
    }
}

impl UnitCode {
    pub fn read(loader: &Loader<'_>, site: &Site, terragrunt: Option<&Terragrunt>) -> Result<Self> {
        let disk = &site.unit.disk;
        let source = match terragrunt
            .and_then(|terragrunt| Some((terragrunt.local_source.as_ref()?, &terragrunt.place)))
        {
            Some((dir, _)) if *dir == site.unit.dir => None,
            Some((dir, _)) if disk.is_dir(&dir.path) => {
                Some(loader.sources.get(disk, dir, &site.base)?)
            }
            Some((_, place)) if site.copy.is_none() => {
                return Err(Diagnostic::new(place, "this `source` is not a folder")
                    .help("correct the path")
                    .into());
            }
            _ => None,
        };
        let environment = &loader.context.environment;
        let terraform = terraform::read(
            site,
            environment.reads_tofu_files(),
            source.as_ref().map(|source| &source.files),
            &[],
        )?;
        let shared = source
            .as_ref()
            .and_then(|source| source.modules(&terraform.files));
        let modules = shared.unwrap_or_else(|| Arc::new(Modules::merge(&terraform.files)));
        let in_hook = environment.hook_command().is_some();
        let unread = terragrunt.filter(|terragrunt| {
            let has_overrides = PEERING_OVERRIDES.is_in(&site.unit);
            let awaits_network =
                terragrunt.may_add_code && !modules.has_networks() && has_overrides;
            let unfinished = !in_hook
                && (terragrunt.generates_network || awaits_network || !modules.has_markers());
            site.copy.is_none()
                && (terragrunt.has_other_source || unfinished)
                && (modules.has_markers() || has_overrides || in_hook)
        });
        let unread = unread.map(|terragrunt| {
            Diagnostic::new(
                &terragrunt.place,
                format!(
                    "the code that {} brings in could not be read",
                    terragrunt.place
                ),
            )
        });
        Ok(Self {
            source,
            terraform,
            modules,
            unread,
        })
    }
}
