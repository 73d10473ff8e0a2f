//! What genpeer needs from Terragrunt's files: where a unit's code comes from.

mod path;
pub mod stack;

use std::path::Path;

use path::Scope;

use super::{Disk, Folder};
use crate::{
    diagnostic::{Place, Result},
    model::Dir,
    read::Memo,
    syntax::hcl::{self, Block, Expr, Wanted},
    syntax::limits,
};

const CONFIG: &str = "terragrunt.hcl";
const INCLUDE_ATTRIBUTES: &[&str] = &["path", "merge_strategy"];
const TERRAFORM_BLOCK: Wanted = Wanted::block("terraform", 0).attributes(&["source"]);
const UNIT_BLOCKS: &[Wanted] = &[
    TERRAFORM_BLOCK,
    Wanted::block("generate", 1).attributes(&["contents"]),
    Wanted::block("include", 1).attributes(INCLUDE_ATTRIBUTES),
    Wanted::block("include", 0).attributes(INCLUDE_ATTRIBUTES),
];

/// A unit's `terragrunt.hcl`.
pub struct Terragrunt {
    /// Its own `source` if it has one, else the file.
    pub place: Place,
    /// Its own, or that of a file that it includes.
    pub local_source: Option<Dir>,
    /// Whether it has a source of its own that only Terragrunt can fetch or work out.
    pub has_other_source: bool,
    /// Whether a `generate` block holds a network's marker.
    pub generates_network: bool,
    /// Whether it has an `include` or a `generate` block, through which any code may come.
    pub may_add_code: bool,
}

pub fn config_name(folder: &Folder) -> Option<&'static str> {
    [CONFIG, "terragrunt.hcl.json"]
        .into_iter()
        .find(|name| folder.has(name))
}

/// Reads units' files, and each file that they include once.
#[derive(Default)]
pub struct Reader {
    /// Each included file's `source`.
    included: Memo<Option<Expr>>,
}

impl Reader {
    pub fn read(&self, folder: &Folder) -> Result<Option<Terragrunt>> {
        let Some(name) = config_name(folder) else {
            return Ok(None);
        };
        let shown = folder.shown(name);
        // In JSON, an `include` with a label cannot be told from one without.
        let wanted = if name == CONFIG {
            UNIT_BLOCKS
        } else {
            &[TERRAFORM_BLOCK]
        };
        let blocks = hcl::blocks(&shown, &folder.read(name, limits::TERRAFORM_BYTES)?, wanted)?;
        let unit = &folder.dir.path;
        let source = blocks.iter().find_map(|block| block.get("source"));
        let local_source = match source {
            Some(source) => Scope::of(unit).source(source),
            None => self.included_source(&blocks, unit),
        };
        let holds_marker = |contents: &Expr| contents.source().contains("git::https://NETWORK_");
        Ok(Some(Terragrunt {
            place: source.map_or_else(|| Place::start_of(shown), |source| source.place.clone()),
            has_other_source: source.is_some() && local_source.is_none(),
            generates_network: blocks
                .iter()
                .filter_map(|block| block.get("contents"))
                .any(|code| holds_marker(code)),
            may_add_code: name != CONFIG
                || blocks
                    .iter()
                    .any(|block| block.kind != TERRAFORM_BLOCK.kind),
            local_source,
        }))
    }

    /// The last include that has a source wins. One that cannot be followed leaves the code out of sight.
    fn included_source(&self, blocks: &[Block], unit: &Path) -> Option<Dir> {
        let merged = |block: &&Block| {
            block.kind == "include" && block.text("merge_strategy") != Some("no_merge")
        };
        for include in blocks.iter().rev().filter(merged) {
            let path = path_clean::clean(unit.join(Scope::of(unit).text(include.get("path")?)?));
            if let Some(source) = self.source_in(&path) {
                return Scope {
                    unit,
                    included_from: path.parent()?,
                }
                .source(&source)
                .filter(|dir| dir.path.is_dir());
            }
        }
        None
    }

    fn source_in(&self, path: &Path) -> Option<Expr> {
        let read = || {
            let name = path.to_string_lossy();
            let bytes = Disk::default()
                .read(path, &name, limits::TERRAFORM_BYTES)
                .ok()?;
            let blocks = hcl::blocks(&name, &bytes, &[TERRAFORM_BLOCK]).ok()?;
            blocks
                .iter()
                .find_map(|block| Some(block.get("source")?.value.clone()))
        };
        self.included.get(path, read)
    }
}
