//! Finds each link's two VNets and two peerings in the dumps. `adopt` and `drift` both start from this.

use std::collections::{HashMap, HashSet};

use super::{
    Deployed, DeployedPeering, DeployedVnet,
    finder::{Finder, TELL_APART},
};
use crate::{
    azure::VnetId,
    model::{Estate, Link, Role, Unit},
};

/// Why a link cannot be judged.
#[derive(Clone)]
pub struct Obstacle {
    pub cause: String,
    pub remedy: String,
    /// The subscriptions whose dumps would help.
    pub missing: Vec<String>,
}

impl Obstacle {
    pub fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            remedy: remedy.into(),
            missing: Vec::new(),
        }
    }
}

/// A network and one hub of its region, with what the dumps have of them.
pub struct Match<'a> {
    pub pair: &'a Link,
    hub: Option<&'a DeployedVnet>,
    spoke: Option<&'a DeployedVnet>,
    /// Set if it cannot be told which VNet the network is, or which link the peerings belong to.
    pub obstacle: Option<Obstacle>,
    /// Set if this link is excluded because another one, in the other direction, has the same peerings.
    pub owner: Option<&'a Link>,
}

impl<'a> Match<'a> {
    pub fn vnet(&self, role: Role) -> Option<&'a DeployedVnet> {
        role.pick(self.hub, self.spoke)
    }

    pub fn side(&self, role: Role) -> Option<&'a DeployedPeering> {
        self.vnet(role)?.peerings.get(&self.vnet(role.other())?.id)
    }

    pub fn sides(&self) -> impl Iterator<Item = (Role, &'a DeployedPeering)> {
        Role::BOTH
            .into_iter()
            .filter_map(|role| Some((role, self.side(role)?)))
    }

    pub fn is_covered(&self, role: Role) -> bool {
        self.vnet(role).is_some_and(DeployedVnet::is_covered)
    }

    /// What to say of the VNets that the dumps do not cover, if there are any.
    pub fn gap(&self) -> Option<Obstacle> {
        let uncovered: Vec<Role> = Role::BOTH
            .into_iter()
            .filter(|role| !self.is_covered(*role))
            .collect();
        let names: Vec<String> = uncovered
            .iter()
            .map(|role| format!("`{}`", self.pair.vnet_label(*role)))
            .collect();
        let subscription = |role: &Role| {
            let configured = role.pick(
                Some(&*self.pair.hub.id.subscription),
                self.pair.network.subscription.text(),
            );
            configured
                .or(self.vnet(*role).map(|vnet| &*vnet.id.subscription))
                .map(str::to_lowercase)
        };
        (!uncovered.is_empty()).then(|| Obstacle {
            missing: uncovered.iter().filter_map(subscription).collect(),
            ..Obstacle::new(
                format!("the dump does not cover {}", names.join(" or ")),
                "dump what is missing, or check its name and group",
            )
        })
    }

    /// Whether a side's copy of the other VNet's address space is out of date.
    pub fn is_stale(&self, role: Role) -> bool {
        let says = |role: Role, levels: [&str; 2]| {
            let level = self.side(role).and_then(|side| side.sync_level.as_deref());
            level.is_some_and(|level| levels.iter().any(|stale| level.eq_ignore_ascii_case(stale)))
        };
        let copy = self
            .side(role)
            .filter(|side| side.is_whole())
            .and_then(|side| side.remote_space.as_ref());
        let actual = self
            .vnet(role.other())
            .and_then(|vnet| vnet.address_space.as_ref());
        let may_exist = self.side(role).is_some() || !self.is_covered(role);
        says(role, ["LocalNotInSync", "LocalAndRemoteNotInSync"])
            || (may_exist && says(role.other(), ["RemoteNotInSync", "LocalAndRemoteNotInSync"]))
            || copy
                .zip(actual)
                .is_some_and(|(copy, actual)| copy != actual)
    }
}

pub struct Matching<'a> {
    pub estate: &'a Estate,
    pub deployed: &'a Deployed,
    /// For each unit of the estate, in order.
    pub units: Vec<(&'a Unit, Vec<Match<'a>>)>,
    /// The pairs of VNets, sorted, that some link stands for.
    claimed: HashSet<(&'a VnetId, &'a VnetId)>,
}

impl<'a> Matching<'a> {
    pub fn new(estate: &'a Estate, deployed: &'a Deployed) -> Self {
        let finder = Finder::new(&estate.config, deployed);
        let networks = estate.units.iter().flat_map(|unit| &unit.networks);
        let found: Vec<_> = networks.map(|network| finder.find(network)).collect();
        let mut claimants: HashMap<&VnetId, usize> = HashMap::new();
        for vnet in found.iter().flatten().flatten() {
            *claimants.entry(&vnet.id).or_default() += 1;
        }

        let mut found = found.into_iter();
        let mut units = Vec::new();
        for unit in &estate.units {
            let mut matches = Vec::new();
            for (network, spoke) in unit.networks.iter().zip(&mut found) {
                let spoke = match spoke {
                    Ok(Some(vnet))
                        if claimants.get(&vnet.id) > Some(&1) && network.id().is_none() =>
                    {
                        Err(Obstacle::new(
                            format!("another network also matches {}", vnet.id),
                            TELL_APART,
                        ))
                    }
                    spoke => spoke,
                };
                matches.extend(unit.pairs_of(network).iter().map(|link| Match {
                    pair: link,
                    hub: deployed.vnets.get(&link.hub.id),
                    spoke: spoke.as_ref().ok().copied().flatten(),
                    obstacle: spoke.as_ref().err().cloned(),
                    owner: None,
                }));
            }
            units.push((unit, matches));
        }
        let claimed = settle_shared_pairs(estate, &mut units);
        Self {
            estate,
            deployed,
            units,
            claimed,
        }
    }

    /// Whether some link of the estate, excluded or not, stands for the peerings between two VNets.
    pub fn is_claimed(&self, a: &VnetId, b: &VnetId) -> bool {
        self.claimed.contains(&(a.min(b), a.max(b)))
    }
}

/// Deployed peerings that two links stand for, as when two hubs peer, belong to the one that is not excluded.
fn settle_shared_pairs<'a>(
    estate: &Estate,
    units: &mut [(&'a Unit, Vec<Match<'a>>)],
) -> HashSet<(&'a VnetId, &'a VnetId)> {
    let mut claims: HashMap<(&VnetId, &VnetId), Vec<&mut Match<'a>>> = HashMap::new();
    for found in units
        .iter_mut()
        .flat_map(|(_, matches)| matches)
        .filter(|found| found.sides().next().is_some())
    {
        if let Some((a, b)) = found
            .hub
            .zip(found.spoke)
            .map(|(hub, spoke)| (&hub.id, &spoke.id))
        {
            claims.entry((a.min(b), a.max(b))).or_default().push(found);
        }
    }
    for sharers in claims.values_mut().filter(|sharers| sharers.len() > 1) {
        let live: Vec<&'a Link> = sharers
            .iter()
            .map(|found| found.pair)
            .filter(|pair| !pair.is_excluded())
            .collect();
        for found in sharers {
            let other = live.iter().find(|other| **other != found.pair);
            match (other, found.pair.is_excluded()) {
                (Some(other), true) => found.owner = Some(*other),
                (Some(other), false) => {
                    let cause = format!(
                        "{other} in `{}` stands for the same peerings",
                        estate.folder(other.unit())
                    );
                    found.obstacle = Some(Obstacle::new(
                        cause,
                        "set `exclude: true` on the one that is not to own them",
                    ));
                }
                (None, true) => {
                    found.obstacle = Some(Obstacle::new(
                        "it is deployed, but excluded in both directions",
                        "remove one `exclude`",
                    ));
                }
                (None, false) => {}
            }
        }
    }
    claims.into_keys().collect()
}
