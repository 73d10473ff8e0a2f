//! The blocks of a unit that genpeer reads.

use std::sync::Arc;

use super::modules::{self, Modules};
use crate::{
    model::{Removal, Target},
    read::terraform::TerraformFile,
    syntax::hcl::Block,
};

pub struct ProviderBlock<'a> {
    pub block: &'a Block,
    pub is_override: bool,
    pub target: Option<Target>,
}

pub struct Blocks<'a> {
    pub modules: &'a Modules,
    /// Those for azurerm, overrides last.
    pub providers: Vec<ProviderBlock<'a>>,
    /// The `moved` blocks, but for those of an old `peerings.tf`.
    pub moves: Vec<&'a Block>,
    /// The targets of the `import` blocks.
    pub imported: Vec<String>,
    pub removals: Vec<Removal>,
}

impl<'a> Blocks<'a> {
    pub fn new(modules: &'a Modules, files: &'a [Arc<TerraformFile>]) -> Self {
        let mut blocks = Self {
            modules,
            providers: Vec::new(),
            moves: Vec::new(),
            imported: Vec::new(),
            removals: Vec::new(),
        };
        for &TerraformFile {
            ref others,
            is_override,
            target,
            ..
        } in modules::in_order(files)
        {
            for block in others {
                match block.kind {
                    "provider" if block.label == "azurerm" => {
                        blocks.providers.push(ProviderBlock {
                            block,
                            is_override,
                            target,
                        });
                    }
                    "moved" if target != Some(Target::Peerings) => blocks.moves.push(block),
                    "import" => blocks.imported.extend(
                        block
                            .get("to")
                            .map(|to| to.address().unwrap_or_else(|| to.source().into_owned())),
                    ),
                    "removed" => blocks.removals.extend(removal(block)),
                    _ => {}
                }
            }
        }
        blocks
    }
}

fn removal(block: &Block) -> Option<Removal> {
    let destroy = block
        .nested("lifecycle")
        .find_map(|rules| rules.get("destroy"));
    Some(Removal {
        from: block.get("from")?.address()?,
        destroys: destroy.map(|destroy| destroy.boolean() != Some(false)),
    })
}
