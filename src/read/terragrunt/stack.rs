//! `terragrunt.stack.hcl`.

use super::path::Scope;
use crate::{
    diagnostic::{Located, Result},
    model::Dir,
    read::Folder,
    syntax::hcl::{self, Wanted},
    syntax::limits,
};

/// Where Terragrunt generates a stack's units.
pub const FOLDER: &str = ".terragrunt-stack";
const FILE: &str = "terragrunt.stack.hcl";

const ATTRIBUTES: &[&str] = &["source", "path", "no_dot_terragrunt_stack"];
const BLOCKS: &[Wanted] = &[
    Wanted::block("unit", 1).attributes(ATTRIBUTES),
    Wanted::block("stack", 1).attributes(ATTRIBUTES),
];

#[derive(Default)]
pub struct Stack {
    /// The local folders that its units and stacks are made from.
    pub sources: Vec<Dir>,
    /// The labels of those that are yet to be generated.
    pub ungenerated: Vec<Located<String>>,
}

pub fn read(folder: &Folder) -> Result<Stack> {
    let mut stack = Stack::default();
    if !folder.has(FILE) {
        return Ok(stack);
    }
    let scope = Scope::of(&folder.dir.path);
    for block in hcl::blocks(
        &folder.shown(FILE),
        &folder.read(FILE, limits::TERRAFORM_BYTES)?,
        BLOCKS,
    )? {
        stack
            .sources
            .extend(block.get("source").and_then(|source| scope.source(source)));
        let beside = block
            .get("no_dot_terragrunt_stack")
            .and_then(|flag| flag.boolean())
            == Some(true);
        let home = folder.dir.path.join(if beside { "" } else { FOLDER });
        if !home.join(block.text("path").unwrap_or_default()).is_dir() {
            stack.ungenerated.push(Located {
                value: block.label,
                place: block.place,
            });
        }
    }
    Ok(stack)
}
