//! The top-level blocks of a unit's own code that decide what becomes of its state.

use foldhash::{HashMap, HashSet};

use crate::{
    deployed::state::{GROUP_TYPE, PEERING_TYPE, VNET_TYPE},
    diagnostic::{Located, Result},
    load::LoadedUnit,
    model::Address,
    syntax::hcl::{self, Block, Expr, Wanted},
};

const BLOCKS: &[Wanted] = &[
    Wanted::block("module", 1).all_attributes(),
    Wanted::block("resource", 2),
    Wanted::block("import", 0).attributes(&["to", "id"]),
];

#[derive(Default)]
pub struct Declared {
    modules: HashMap<String, Block>,
    /// The blocks of override files that have nothing to override but what genpeer generates.
    overridden: HashMap<String, Block>,
    /// The addresses of peerings, VNets and resource groups.
    resources: HashSet<String>,
    /// The address and the ID of each import of a peering.
    pub imports: Vec<(String, String)>,
}

impl Declared {
    pub fn of(loaded: &LoadedUnit) -> Result<Self> {
        let mut declared = Self::default();
        let (overrides, bases): (Vec<_>, Vec<_>) =
            loaded.files.iter().partition(|file| file.is_override);
        for file in bases.into_iter().chain(overrides) {
            for block in hcl::blocks(&file.shown, &file.bytes, BLOCKS)? {
                declared.add(block, file.is_override);
            }
        }
        Ok(declared)
    }

    fn add(&mut self, block: Block, is_override: bool) {
        let address = |name| block.get(name)?.address();
        match block.kind {
            "module" if is_override => {
                let overridden = self.overridden.entry(block.label.clone());
                let base = match self.modules.get_mut(&block.label) {
                    Some(base) => base,
                    None => overridden.or_insert_with(|| block.clone()),
                };
                for (name, value) in block.attributes {
                    base.set(name, value);
                }
            }
            "module" => drop(self.modules.insert(block.label.clone(), block)),
            "resource" if [PEERING_TYPE, VNET_TYPE, GROUP_TYPE].contains(&&*block.label) => {
                self.resources
                    .insert(format!("{}.{}", block.label, block.second_label));
            }
            "import" => {
                let to = address("to").filter(|to| to.contains(PEERING_TYPE));
                self.imports
                    .extend(to.zip(block.text("id").map(str::to_owned)));
            }
            _ => {}
        }
    }

    pub fn module(&self, label: &str) -> Option<&Block> {
        self.modules.get(label)
    }

    /// Whether the top-level block of a peering, a VNet or a resource group is there.
    pub fn has_block(&self, address: &str) -> bool {
        match Address::parse(address) {
            Some((module, _)) => self.modules.contains_key(&module.label),
            None => self
                .resources
                .contains(address.split('[').next().unwrap_or(address)),
        }
    }

    /// The arguments that the user's override files give a generated block.
    pub fn overrides(&self, label: &str) -> impl Iterator<Item = (&str, &Located<Expr>)> {
        let attributes = self
            .overridden
            .get(label)
            .into_iter()
            .flat_map(|block| &block.attributes);
        attributes.map(|(name, value)| (&**name, value))
    }
}
