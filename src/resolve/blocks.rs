//! A unit's blocks, with its override files merged over them.

use std::collections::{BTreeMap, btree_map::Entry};

use crate::{
    diagnostic::{Diagnostic, Located},
    model::{Marker, Target},
    read::terraform::TerraformFile,
    syntax::hcl::{self, Block},
};

pub struct Module {
    pub block: Block,
    pub marker: Option<Marker>,
    /// Set if the block is in a file that genpeer would replace.
    pub target: Option<Target>,
}

pub struct ProviderBlock {
    pub block: Block,
    pub is_override: bool,
    pub target: Option<Target>,
}

#[derive(Default)]
pub struct Blocks {
    pub(super) modules: BTreeMap<String, Module>,
    pub(super) providers: Vec<ProviderBlock>,
    pub(super) moves: Vec<(Block, Option<Target>)>,
    /// The labels that override files give a real source, each with whether only `override.tf` does.
    pub(super) sourced: BTreeMap<String, bool>,
    /// Files that genpeer would replace, and on which a network depends.
    pub(super) holding_networks: Vec<Located<Target>>,
    pub(super) problems: Vec<Diagnostic>,
}

impl Module {
    pub fn is_network(&self) -> bool {
        self.marker.as_ref().is_some_and(Marker::is_network)
    }

    /// Whether the block has a network's arguments without its marker, so that its links would vanish.
    fn lost_marker(&self) -> bool {
        let has = |name: &str| self.block.get(name).is_some();
        let peers = self
            .block
            .get("generate_peerings")
            .and_then(|value| value.boolean())
            == Some(true);
        !self.is_network() && (peers || (has("peer_region") && has("vnet_name")))
    }
}

impl Blocks {
    pub fn merge(files: Vec<TerraformFile>) -> Self {
        let mut blocks = Self::default();
        let (overrides, bases): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| file.is_override);
        for TerraformFile {
            is_override,
            target,
            blocks: found,
        } in bases.into_iter().chain(overrides)
        {
            for block in found {
                match block.kind {
                    "module" if is_override => blocks.apply(block, target),
                    "module" => blocks.declare(block, target),
                    "provider" if block.label == "azurerm" => {
                        blocks.providers.push(ProviderBlock {
                            block,
                            is_override,
                            target,
                        });
                    }
                    "moved" => blocks.moves.push((block, target)),
                    _ => {}
                }
            }
        }
        blocks.check();
        for module in blocks
            .modules
            .values_mut()
            .filter(|module| module.is_network())
        {
            // A source may hold credentials.
            for (_, argument) in module
                .block
                .attributes
                .iter_mut()
                .filter(|(name, _)| *name != "source")
            {
                argument.place.allow_quoting();
            }
        }
        blocks
    }

    /// Whether any block has a marker, or has lost one.
    pub fn has_markers(&self) -> bool {
        self.modules
            .values()
            .any(|module| module.marker.is_some() || module.lost_marker())
    }

    pub fn has_networks(&self) -> bool {
        self.modules.values().any(Module::is_network)
    }

    fn declare(&mut self, block: Block, target: Option<Target>) {
        let marker = block.text("source").and_then(Marker::parse);
        let module = Module {
            block,
            marker,
            target,
        };
        match self.modules.entry(module.block.label.clone()) {
            Entry::Vacant(free) => drop(free.insert(module)),
            Entry::Occupied(first) if first.get().marker.is_some() || module.marker.is_some() => {
                self.problems.push(
                    Diagnostic::new(
                        &module.block.place,
                        format!("the module `{}` is declared twice", module.block.label),
                    )
                    .help(format_args!(
                        "rename or remove this or the one at {}",
                        first.get().block.place
                    )),
                )
            }
            Entry::Occupied(mut first) if module.lost_marker() => drop(first.insert(module)),
            Entry::Occupied(_) => {}
        }
    }

    fn apply(&mut self, block: Block, target: Option<Target>) {
        let marker = block.text("source").and_then(Marker::parse);
        if block.get("source").is_some() && marker.is_none() {
            *self.sourced.entry(block.label.clone()).or_insert(true) &= target.is_some();
        }
        let Some(module) = self.modules.get_mut(&block.label) else {
            return;
        };
        module.marker = marker.or(module.marker.take());
        for (name, value) in block
            .attributes
            .into_iter()
            .filter(|(name, _)| *name != "source")
        {
            if module.is_network() || name == "region" {
                self.holding_networks
                    .extend(target.map(|target| Located::new(target, &value.place)));
            }
            module.block.set(name, value);
        }
    }

    fn check(&mut self) {
        for (label, module) in &self.modules {
            let place = &module.block.place;
            if module.is_network() {
                self.holding_networks
                    .extend(module.target.map(|target| Located::new(target, place)));
            }
            if module.marker.is_some() && !hcl::is_identifier(label) {
                self.problems.push(
                    Diagnostic::new(place, format!("`{label}` cannot be a module's label"))
                        .help("use letters, digits, `_` and `-`, and start with a letter or `_`"),
                );
            }
            if module.lost_marker() {
                let name = if module.block.get("peer_region").is_some() {
                    Marker::UNMANAGED
                } else {
                    Marker::NETWORK
                };
                let cause = format!(
                    "`{label}` has a network's arguments but not its marker, so its links would vanish"
                );
                self.problems.push(
                    Diagnostic::new(module.block.get("source").map_or(place, |source| &source.place), cause).help(
                        format_args!("write `source = \"git::https://{name}\"`; to pin a version, add `?ref=VERSION`"),
                    ),
                );
            }
        }
    }
}
