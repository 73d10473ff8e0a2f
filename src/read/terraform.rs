//! A unit's Terraform files: the same ones that Terraform or OpenTofu will load.

use std::collections::BTreeMap;

use super::{Folder, site::Site};
use crate::{
    diagnostic::{Diagnostic, Error, Place, Result},
    model::{self, Target},
    syntax::hcl::{self, Block, Wanted},
    syntax::limits,
};

/// The arguments of a network's block that genpeer reads.
pub fn is_network_input(name: &str) -> bool {
    // The first two are read from the bootstrap's block, and the third decides no link.
    !["region", "location", "module_output"].contains(&name) && MODULE_ATTRIBUTES.contains(&name)
}

const MODULE_ATTRIBUTES: &[&str] = &[
    "source",
    "count",
    "for_each",
    "providers",
    "region",
    "location",
    "module_output",
    "generate_peerings",
    "bootstrap",
    "peer_region",
    "vnet_name",
    "name",
    "resource_group_name",
    "subscription_id",
    "address_space",
    "vnet_peering_name_override",
];

pub const BLOCKS: &[Wanted] = &[
    Wanted::block("module", 1).attributes(MODULE_ATTRIBUTES),
    Wanted::block("provider", 1).attributes(&["alias", "subscription_id"]),
    Wanted::block("moved", 0).attributes(&["from", "to"]),
];

pub struct TerraformFile {
    pub is_override: bool,
    /// Set if the file has the name of one that genpeer writes, though genpeer did not write it.
    pub target: Option<Target>,
    pub blocks: Vec<Block>,
}

#[derive(Default)]
pub struct Terraform {
    /// In name order, which is the order in which overrides apply. genpeer's own output is not among them.
    pub files: Vec<TerraformFile>,
    /// What the working folder has under the names that genpeer writes.
    pub targets: BTreeMap<Target, Vec<u8>>,
    /// `.tofu` files that make OpenTofu skip one of those.
    pub shadows: Vec<(Target, Place)>,
}

/// Reads the working folder's files, over those of `source` unless Terragrunt has already copied them.
pub fn read(site: &Site, tofu: bool, source: Option<&Folder>) -> Result<Terraform> {
    let mut terraform = Terraform::default();
    let work = site.work();
    for target in Target::ALL {
        terraform.targets.extend(
            work.read_output(target.file_name())?
                .map(|bytes| (target, bytes)),
        );
    }
    let folders = source
        .filter(|_| site.copy.is_none())
        .into_iter()
        .chain([work]);
    let names: BTreeMap<&str, &Folder> = folders
        .flat_map(|folder| folder.files().map(move |name| (name, folder)))
        .collect();
    let mut problems = Vec::new();
    for (&name, &folder) in &names {
        let Some((stem, ending)) = split(name, tofu) else {
            continue;
        };
        let shadowed = |other: &str| tofu && names.contains_key(&*[stem, other].concat());
        if (ending == ".tf" && shadowed(".tofu"))
            || (ending == ".tf.json" && shadowed(".tofu.json"))
        {
            continue;
        }
        // A file in a copy is shown as the original, which is the one to edit.
        let shown = [Some(&site.unit), source]
            .into_iter()
            .flatten()
            .find(|f| f.has(name))
            .unwrap_or(folder)
            .shown(name);
        if ending == ".tofu" {
            terraform.shadows.extend(
                Target::named(&format!("{stem}.tf")).map(|t| (t, Place::start_of(&*shown))),
            );
        }
        let target = Target::named(name);
        let read;
        let bytes = match target
            .filter(|_| folder.dir.path == work.dir.path)
            .map(|target| terraform.targets.get(&target))
        {
            Some(Some(bytes)) => bytes,
            Some(None) => continue,
            None => {
                read = folder.read(name, limits::TERRAFORM_BYTES)?;
                &read
            }
        };
        if target.is_some() && model::is_generated(bytes) {
            continue;
        }
        let is_override = stem == "override" || stem.ends_with("_override");
        match hcl::blocks(&shown, bytes, BLOCKS) {
            Ok(blocks) => terraform.files.push(TerraformFile {
                is_override,
                target,
                blocks,
            }),
            Err(problem) => problems.push(problem),
        }
    }
    Error::unless_empty(problems).map(|()| terraform)
}

/// Warns of genpeer's output in a Terragrunt unit's own folder.
pub fn stray_output(shown: &str) -> Diagnostic {
    Diagnostic::new(&Place::start_of(shown), "Terragrunt copies this generated file over the hook's output")
        .help("delete it from the unit's own folder before you run Terragrunt; `genpeer --dry-run` writes nothing")
}

/// A name's stem and ending, if it is that of a configuration file.
fn split(name: &str, tofu: bool) -> Option<(&str, &'static str)> {
    let endings = [".tf", ".tf.json", ".tofu", ".tofu.json"];
    let (stem, ending) = endings
        .into_iter()
        .find_map(|ending| Some((name.strip_suffix(ending)?, ending)))?;
    (!name.starts_with('.') && (!ending.starts_with(".tofu") || tofu)).then_some((stem, ending))
}
