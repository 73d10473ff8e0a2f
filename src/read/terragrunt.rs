//! What genpeer needs from Terragrunt's files: where a unit's code comes from.

use std::path::{Path, PathBuf};

use super::{Folder, file};
use crate::{
    limits,
    model::Dir,
    report::{Located, Place, Result},
    syntax::hcl::{self, Block, Expr, Wanted},
};

pub const STACK_FOLDER: &str = ".terragrunt-stack";
const STACK_FILE: &str = "terragrunt.stack.hcl";

const UNIT_BLOCKS: &[Wanted] = &[Wanted { kind: "terraform", labelled: false, attributes: &["source"] }];
const STACK_ATTRIBUTES: &[&str] = &["source", "path", "no_dot_terragrunt_stack"];
const STACK_BLOCKS: &[Wanted] = &[
    Wanted { kind: "unit", labelled: true, attributes: STACK_ATTRIBUTES },
    Wanted { kind: "stack", labelled: true, attributes: STACK_ATTRIBUTES },
];

/// A unit's `terragrunt.hcl`.
pub struct Terragrunt {
    /// The `source` if there is one, else the file.
    pub place: Place,
    pub local_source: Option<Dir>,
    /// Whether it has a source that only Terragrunt can fetch or work out.
    pub has_other_source: bool,
    /// Whether it holds a network's marker, as a `generate` block may.
    pub generates_network: bool,
}

/// A unit or stack that a stack file makes from a local folder.
pub struct StackPart {
    pub source: Dir,
    /// Its label, if it is yet to be generated.
    pub missing: Option<Located<String>>,
}

pub fn config_name(folder: &Folder) -> Option<&'static str> {
    ["terragrunt.hcl", "terragrunt.hcl.json"].into_iter().find(|name| folder.has(name))
}

pub fn read(folder: &Folder) -> Result<Option<Terragrunt>> {
    let Some(name) = config_name(folder) else { return Ok(None) };
    let (shown, bytes) = (folder.shown(name), folder.read(name, limits::TERRAFORM_BYTES)?);
    let blocks = hcl::blocks(&shown, &bytes, UNIT_BLOCKS)?;
    let source = blocks.iter().find_map(|block| block.get("source"));
    let local_source = source.and_then(|source| local(source, &folder.dir.path));
    Ok(Some(Terragrunt {
        place: source.map_or_else(|| Place::start_of(shown), |source| source.place.clone()),
        has_other_source: source.is_some() && local_source.is_none(),
        generates_network: memchr::memmem::find(&bytes, b"git::https://NETWORK_").is_some(),
        local_source,
    }))
}

pub fn stack_parts(folder: &Folder) -> Result<Vec<StackPart>> {
    if !folder.has(STACK_FILE) {
        return Ok(Vec::new());
    }
    let blocks =
        hcl::blocks(&folder.shown(STACK_FILE), &folder.read(STACK_FILE, limits::TERRAFORM_BYTES)?, STACK_BLOCKS)?;
    let part = |block: &Block| {
        let source = local(block.get("source")?, &folder.dir.path)?;
        let beside = block.get("no_dot_terragrunt_stack").and_then(|flag| flag.boolean()) == Some(true);
        let home = folder.dir.path.join(if beside { "" } else { STACK_FOLDER });
        let generated = home.join(block.text("path").unwrap_or_default()).is_dir();
        Some(StackPart { source, missing: (!generated).then(|| Located::new(block.label.clone(), &block.place)) })
    };
    Ok(blocks.iter().filter_map(part).collect())
}

/// The folder that a `source` names, if it is a plain path or one built on a function that needs no Terragrunt.
fn local(source: &Expr, folder: &Path) -> Option<Dir> {
    let path = match source {
        Expr::Text(text) => {
            let path = folder.join(text);
            let is_path =
                text.starts_with('.') || Path::new(text).is_absolute() || (!text.contains(':') && path.is_dir());
            is_path.then_some(path)?
        }
        Expr::Computed(written) => {
            let template = written.strip_prefix("\"${").and_then(|rest| rest.split_once('}'));
            let (call, rest) = template.unwrap_or((written, "\""));
            let mut path = match call.trim() {
                "get_terragrunt_dir()" => folder,
                "get_repo_root()" => folder.ancestors().find(|above| above.join(".git").exists())?,
                _ => return None,
            }
            .as_os_str()
            .to_owned();
            path.push(Expr::parse(format!("\"{rest}").as_bytes()).text()?);
            PathBuf::from(path)
        }
        _ => return None,
    };
    Some(file::named_dir(&path))
}
