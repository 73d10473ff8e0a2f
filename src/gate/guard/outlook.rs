//! What a unit's code and an apply's arguments hold in store for an address of its state.

use std::sync::Arc;

use super::{declared::Declared, installed::Installed};
use crate::{
    change::{self, Cause, Successors},
    diagnostic::{Diagnostic, Result},
    load::{Context, LoadedUnit},
    model::{Address, Config, Network, Repeat, Unit},
};

pub struct Outlook<'a> {
    pub unit: &'a Unit,
    pub config: &'a Config,
    pub successors: Successors<'a>,
    pub declared: Declared,
    pub installed: Installed<'a>,
    /// The addresses of `-replace`.
    pub replaced: &'a [String],
    is_tofu: bool,
}

impl<'a> Outlook<'a> {
    pub fn new(
        context: &'a Context,
        loaded: &'a LoadedUnit,
        replaced: &'a [String],
        is_tofu: bool,
    ) -> Result<Self> {
        let installed = Installed::new(context);
        // They are read now, while the state is still on its way.
        let networks = loaded.unit.networks.iter().map(|network| &network.address);
        for block in networks.chain(loaded.unit.links().map(|link| &link.address)) {
            installed.get(&block.label);
        }
        Ok(Self {
            unit: &loaded.unit,
            config: &loaded.config,
            successors: Successors::new(&loaded.unit),
            declared: Declared::of(loaded)?,
            installed,
            replaced,
            is_tofu,
        })
    }

    /// Where an address is after the `moved` blocks of the unit, and then of its module.
    pub fn follow(&self, address: &str) -> String {
        let address = self.successors.follow(address);
        let inner = Address::parse(&address).and_then(|(module, rest)| {
            let inside = self
                .installed
                .get(&module.label)?
                .follow(rest.strip_prefix('.')?);
            Some(format!("{module}.{inside}"))
        });
        inner.unwrap_or(address)
    }

    pub fn forgets(&self, address: &str) -> bool {
        change::forgets(self.unit, address, self.is_tofu)
    }

    /// The network at a module's address. One stands for all the instances of a block whose keys
    /// are not known.
    pub fn network(&self, module: &Address) -> Option<&'a Network> {
        let instances = self.instances(&module.label);
        let listed = instances.binary_search_by(|network| network.address.cmp(module));
        let network = listed.ok().map(|at| &instances[at]).or_else(|| {
            let unlisted = instances
                .first()
                .filter(|network| network.address.key.is_none());
            unlisted.filter(|network| network.repeat != Repeat::Once)
        })?;
        (network.count() != Some(0)).then_some(network)
    }

    fn instances(&self, label: &str) -> &'a [Arc<Network>] {
        let networks = &self.unit.networks;
        let start = networks.partition_point(|network| network.label() < label);
        &networks[start..networks.partition_point(|network| network.label() <= label)]
    }

    /// Whether the unit's own code is sure not to declare a peering, a VNet or a resource group any
    /// more.
    pub fn has_lost_block(&self, address: &str) -> bool {
        let has_lost_instance = Address::parse(address).is_some_and(|(module, _)| {
            !self.instances(&module.label).is_empty() && self.network(&module).is_none()
        });
        !self.declared.has_block(address) || has_lost_instance || self.module_lacks(address)
    }

    /// Whether the installed code of an address's module has no block for it.
    pub fn module_lacks(&self, address: &str) -> bool {
        Address::parse(address).is_some_and(|(module, rest)| {
            let installed = self.installed.get(&module.label);
            installed.is_some_and(|code| code.lacks(rest.trim_start_matches('.')))
        })
    }

    /// Why it cannot be told whether a block that the model lacks is a link's.
    pub fn may_be_link(&self, label: &str) -> Option<Diagnostic> {
        let labels = label.match_indices('-').map(|(at, _)| &label[..at]);
        labels
            .flat_map(|label| self.instances(label))
            .find_map(|network| {
                let peers = network.peers.known().map(|peers| peers.value);
                match peers {
                    None if network.peers.is_unknown() => Some(change::why_unknown(
                        network,
                        "`generate_peerings`",
                        &network.peers,
                    )),
                    Some(true) if network.region.known().is_none() => {
                        Some(change::why_unknown(network, "region", &network.region))
                    }
                    _ => None,
                }
            })
    }

    /// Why a resource is replaced whatever its attributes are.
    pub fn forced(&self, address: &str, is_tainted: bool) -> Option<Cause> {
        let is_named = self.replaced.iter().any(|replaced| replaced == address);
        is_tainted
            .then_some(Cause::Tainted)
            .or(is_named.then_some(Cause::Requested))
    }

    /// The names of the inputs that the module overrides give a block.
    pub fn pinned_inputs(&self, label: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let pin = self.unit.pin(label).into_iter();
        pin.flat_map(|pin| pin.inputs.keys().map(String::as_str))
    }
}
