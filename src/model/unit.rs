use std::{collections::BTreeSet, sync::Arc};

use super::{Config, Dir, LinkRef, Marker, Network, NetworkKind, Pin, Provider, Target};
use crate::{
    diagnostic::{Diagnostic, Finding, Located},
    settings::overrides::Overrides,
};

/// One Terragrunt folder, resolved.
#[derive(Debug)]
pub struct Unit {
    pub dir: Dir,
    /// Sorted by label.
    pub networks: Vec<Network>,
    pub overrides: Overrides,
    /// The `source` of the link blocks.
    pub peering_marker: Marker,
    pub moves: Vec<Move>,
    /// The provider blocks to generate.
    pub providers: Vec<Arc<Provider>>,
    /// Sorted by label.
    pub pins: Vec<Pin>,
    /// Files that genpeer did not write but would have to replace, and on which a network depends.
    pub holding_networks: Vec<Located<Target>>,
    /// False if some of the unit's `.tf` files are out of sight.
    pub in_sight: bool,
    /// What resolving found. With an error among them, the model is not what the user meant.
    pub findings: Vec<Finding>,
    /// Warnings that belong to no lint rule.
    pub warnings: Vec<Diagnostic>,
}

/// A `moved` block for a link.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Move {
    pub from: String,
    pub to: String,
}

impl Unit {
    /// Every pair of a peering network and a hub of its region, the excluded ones too.
    pub fn pairs(&self) -> impl Iterator<Item = LinkRef<'_>> {
        self.networks.iter().flat_map(move |network| {
            network.links.iter().map(move |link| LinkRef {
                unit: self,
                network,
                link,
            })
        })
    }

    pub fn links(&self) -> impl Iterator<Item = LinkRef<'_>> {
        self.pairs().filter(|pair| !pair.link.entry.is_excluded())
    }

    /// The labels in the overrides that nothing is known of, because their blocks are out of sight.
    pub fn unseen_labels(&self) -> Vec<&str> {
        let stated = |label: &str| {
            let network = self.networks.iter().find(|network| network.label == label);
            let off = self
                .overrides
                .networks
                .get(label)
                .is_some_and(|stated| stated.peer.as_deref() == Some(&false));
            off || network.is_some_and(|network| {
                network.region.is_some() || network.kind != NetworkKind::Unseen
            })
        };
        let labels = self
            .overrides
            .vnets
            .keys()
            .chain(self.overrides.networks.keys())
            .map(String::as_str);
        labels
            .filter(|label| !self.in_sight && !stated(label))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    /// Each link to a hub that another unit builds, with that unit.
    pub fn waits_for(&self) -> impl Iterator<Item = (LinkRef<'_>, &Dir)> {
        self.links().filter_map(|link| {
            Some((
                link,
                link.hub()
                    .unit
                    .as_ref()
                    .filter(|dir| dir.real != self.dir.real)?,
            ))
        })
    }
}

/// The units that share one config, sorted by folder.
pub struct Estate {
    pub config: Arc<Config>,
    pub units: Vec<Unit>,
}

impl Estate {
    pub fn links(&self) -> impl Iterator<Item = LinkRef<'_>> {
        self.units.iter().flat_map(Unit::links)
    }

    pub fn folder(&self, unit: &Unit) -> String {
        self.config.folder(&unit.dir)
    }
}
