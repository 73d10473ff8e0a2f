//! A unit's Terraform files: the same ones that Terraform or OpenTofu will load.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use super::{Folder, site::Site};
use crate::{
    diagnostic::{Diagnostic, Error, Place, Result},
    eval::terraform::FileDefinitions,
    model::{self, Target},
    syntax::{
        hcl::{self, Block, Wanted},
        limits,
    },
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
    Wanted::block("module", 1)
        .attributes(MODULE_ATTRIBUTES)
        .blocks(&[Wanted::block("lifecycle", 0).attributes(&["enabled"])]),
    Wanted::block("provider", 1).attributes(&["alias", "subscription_id"]),
    Wanted::block("moved", 0).attributes(&["from", "to"]),
    Wanted::block("import", 0).attributes(&["to"]),
    Wanted::block("removed", 0)
        .attributes(&["from"])
        .blocks(&[Wanted::block("lifecycle", 0).attributes(&["destroy"])]),
];

pub struct TerraformFile {
    pub name: String,
    pub shown: String,
    pub bytes: Arc<[u8]>,
    pub is_override: bool,
    /// Set if the file has the name of one that genpeer writes, though genpeer did not write it.
    pub target: Option<Target>,
    /// Whether it is one of a [`SharedFiles`].
    pub is_shared: bool,
    pub modules: Vec<Arc<Block>>,
    /// Its provider, `moved`, `import` and `removed` blocks.
    pub others: Vec<Block>,
    pub definitions: Arc<FileDefinitions>,
}

/// A file that is scanned, or `None` for genpeer's own output.
type Scan = Result<Option<Arc<TerraformFile>>>;

/// The folder of a source. Each of its files is scanned once, however many units use it.
pub struct SharedFiles {
    pub folder: Folder,
    scans: BTreeMap<String, OnceLock<Scan>>,
}

impl SharedFiles {
    pub fn new(folder: Folder) -> Self {
        let names = folder.files().filter(|name| split(name, true).is_some());
        Self {
            scans: names
                .map(|name| (name.to_owned(), OnceLock::new()))
                .collect(),
            folder,
        }
    }
}

/// A file that a Terragrunt `generate` block would write.
pub struct GeneratedCode {
    pub name: String,
    /// `None` if it cannot be worked out, or the block removes the file.
    pub text: Option<Arc<str>>,
    /// Whether it takes the place of a file of that name.
    pub replaces: bool,
    pub place: Place,
}

/// Where one of a unit's files comes from.
#[derive(Clone, Copy)]
enum Provenance<'a> {
    Source(&'a SharedFiles, &'a OnceLock<Scan>),
    Work,
    Generated(&'a GeneratedCode),
}

#[derive(Default)]
pub struct Terraform {
    /// In name order, which is the order in which overrides apply. genpeer's own output is not
    /// among them.
    pub files: Vec<Arc<TerraformFile>>,
    /// What the working folder has under the names that genpeer writes.
    pub targets: BTreeMap<Target, Vec<u8>>,
    /// `.tofu` files that make OpenTofu skip one of those.
    pub shadows: Vec<(Target, Place)>,
}

/// Reads the working folder's files. Unless Terragrunt has made its copy, they lie over those of
/// `source`, and what is `generated` over both.
pub fn read(
    site: &Site,
    tofu: bool,
    source: Option<&SharedFiles>,
    generated: &[GeneratedCode],
) -> Result<Terraform> {
    let mut terraform = Terraform::default();
    let work = site.work();
    for target in Target::ALL {
        terraform.targets.extend(
            work.read_output(target.file_name())?
                .map(|bytes| (target, bytes)),
        );
    }
    let mut names: BTreeMap<&str, Provenance<'_>> = BTreeMap::new();
    if let Some(source) = source.filter(|_| site.copy.is_none()) {
        names.extend(
            source
                .scans
                .iter()
                .map(|(name, scan)| (&**name, Provenance::Source(source, scan))),
        );
    }
    names.extend(work.files().map(|name| (name, Provenance::Work)));
    for code in generated.iter().filter(|code| !code.name.contains('/')) {
        if code.replaces || !names.contains_key(&*code.name) {
            names.insert(&code.name, Provenance::Generated(code));
        }
    }

    let mut problems = Vec::new();
    for (&name, &provenance) in &names {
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
        let shown = || {
            let mut originals = [Some(&site.unit), source.map(|source| &source.folder)]
                .into_iter()
                .flatten();
            originals
                .find(|folder| folder.has(name))
                .unwrap_or(work)
                .shown(name)
        };
        if ending == ".tofu" {
            terraform.shadows.extend(
                Target::named(&format!("{stem}.tf"))
                    .map(|target| (target, Place::start_of(shown()))),
            );
        }
        let from = |folder: &Folder, is_shared| {
            scan(
                name,
                shown(),
                folder.read(name, limits::TERRAFORM_BYTES)?.into(),
                is_shared,
            )
        };
        let file = match (provenance, Target::named(name)) {
            (Provenance::Source(source, scanned), _) => scanned
                .get_or_init(|| Ok(from(&source.folder, true)?.map(Arc::new)))
                .clone(),
            (Provenance::Generated(code), _) => scan_generated(code),
            (Provenance::Work, None) => from(work, false).map(|file| file.map(Arc::new)),
            (Provenance::Work, Some(target)) => match terraform
                .targets
                .get(&target)
                .filter(|bytes| !model::is_generated(bytes))
            {
                Some(bytes) => scan(name, shown(), bytes.as_slice().into(), false)
                    .map(|file| file.map(Arc::new)),
                None => continue,
            },
        };
        match file {
            Ok(file) => terraform.files.extend(file),
            Err(Error::Input(found)) => problems.extend(found),
            Err(error) => return Err(error),
        }
    }
    Error::unless_empty(problems).map(|()| terraform)
}

fn scan(
    name: &str,
    shown: String,
    bytes: Arc<[u8]>,
    is_shared: bool,
) -> Result<Option<TerraformFile>> {
    let target = Target::named(name);
    if target.is_some() && model::is_generated(&bytes) {
        return Ok(None);
    }
    let is_override = is_override(name);
    let (modules, others): (Vec<_>, _) = hcl::blocks(&shown, &bytes, BLOCKS)?
        .into_iter()
        .partition(|block| block.kind == "module");
    let definitions = Arc::new(FileDefinitions::new(&shown, bytes.clone(), is_override));
    Ok(Some(TerraformFile {
        name: name.to_owned(),
        shown,
        bytes,
        is_override,
        target,
        is_shared,
        modules: modules.into_iter().map(Arc::new).collect(),
        others,
        definitions,
    }))
}

/// The file is not on the disk, so whatever is said of it is placed at its `generate` block.
fn scan_generated(code: &GeneratedCode) -> Scan {
    let Some(text) = &code.text else {
        return Ok(None);
    };
    let shown = format!("the generated {}", code.name);
    let mut file = scan(&code.name, shown, text.as_bytes().into(), false).map_err(|error| {
        let Error::Input(problems) = error else {
            return error;
        };
        let placed = problems.into_iter().map(|problem| {
            let inside = problem
                .place
                .as_ref()
                .map(|place| format!("it is at line {} of {}", place.line, place.file));
            Diagnostic {
                place: Some(code.place.clone()),
                ..problem
            }
            .note(inside.unwrap_or_default())
        });
        Error::Input(placed.collect())
    })?;
    for block in file.iter_mut().flat_map(|file| {
        file.modules
            .iter_mut()
            .map(Arc::make_mut)
            .chain(&mut file.others)
    }) {
        block.place = code.place.clone();
        for (_, attribute) in &mut block.attributes {
            attribute.place = code.place.clone();
        }
    }
    Ok(file.map(Arc::new))
}

/// Whether Terraform merges a file of this name over the others.
pub fn is_override(name: &str) -> bool {
    split(name, true).is_some_and(|(stem, _)| stem == "override" || stem.ends_with("_override"))
}

/// Whether code has any word without which it could give a network no value.
pub fn may_give_values(code: &[u8]) -> bool {
    let words = [
        "locals",
        "module",
        "variable",
        "subscription_id",
        "azurerm_resource_group",
        "azurerm_virtual_network",
    ];
    words
        .iter()
        .any(|word| memchr::memmem::find(code, word.as_bytes()).is_some())
}

/// Warns of genpeer's output in a Terragrunt unit's own folder.
pub fn stray_output(shown: &str) -> Diagnostic {
    Diagnostic::new(&Place::start_of(shown), "Terragrunt copies this generated file over the hook's output")
        .help("delete it from the unit's own folder before you run Terragrunt; `genpeer --dry-run` writes nothing")
}

/// A name's stem and ending, if it is that of a configuration file.
pub fn split(name: &str, tofu: bool) -> Option<(&str, &'static str)> {
    let endings = [".tf", ".tf.json", ".tofu", ".tofu.json"];
    let (stem, ending) = endings
        .into_iter()
        .find_map(|ending| Some((name.strip_suffix(ending)?, ending)))?;
    (!name.starts_with('.') && (!ending.starts_with(".tofu") || tofu)).then_some((stem, ending))
}
