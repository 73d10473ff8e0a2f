//! Which VNets go in the hub table. Any choice gives the same peerings, since a link needs no hub.

use std::{cmp::Reverse, collections::BTreeMap};

use super::topology::{TenantVnet, Topology};
use crate::{
    azure::{self, VnetId},
    deployed::Deployed,
    diagnostic::{Diagnostic, KnownNames, count},
    model::link_label,
    settings::side,
};

/// With fewer spokes than this, only a gateway or a firewall makes a hub.
const FEWEST_SPOKES: usize = 3;

pub struct ChosenHub {
    pub vnet: usize,
    /// Why it is one, in the report's words.
    pub reason: String,
}

/// The hubs, those with the most peers first, and a warning for each named one that the table
/// cannot hold.
pub fn choose(
    topology: &Topology<'_>,
    deployed: &Deployed,
    named: &[String],
) -> Result<(Vec<ChosenHub>, Vec<Diagnostic>), Diagnostic> {
    let mut hubs = if named.is_empty() {
        picked(topology, deployed)
    } else {
        let found = named.iter().map(|name| {
            let reason = "named with --hub".to_owned();
            find(topology, name).map(|vnet| ChosenHub { vnet, reason })
        });
        found.collect::<Result<_, _>>()?
    };
    hubs.sort_by_key(|hub| (Reverse(topology.vnets[hub.vnet].peers.len()), hub.vnet));
    hubs.dedup_by_key(|hub| hub.vnet);
    let (mut labels, mut warnings) = (BTreeMap::new(), Vec::new());
    hubs.retain(|hub| {
        let vnet = &topology.vnets[hub.vnet];
        let obstacle = obstacle(vnet, &mut labels);
        warnings.extend(obstacle.filter(|_| !named.is_empty()).map(|why| {
            Diagnostic::general(format!("the hub table cannot hold {}: {why}", vnet.id()))
                .note("its links are written in the overrides instead")
        }));
        obstacle.is_none()
    });
    Ok((hubs, warnings))
}

/// Why a VNet cannot join the hubs so far, which `labels` holds by what they add to a link's label.
fn obstacle<'a>(
    vnet: &'a TenantVnet<'a>,
    labels: &mut BTreeMap<String, Vec<&'a TenantVnet<'a>>>,
) -> Option<&'static str> {
    let id = vnet.id();
    if vnet.deployed.service.is_some() {
        return Some("an Azure service owns it");
    }
    if !vnet.deployed.is_dumped() {
        return Some("it is not in the dumps");
    }
    if id.name.contains("REGION") || id.group.contains("REGION") {
        return Some("the table would replace the `REGION` in its ID");
    }
    let alike = labels.entry(link_label("", id.name.lower())).or_default();
    if (alike.iter()).any(|hub| hub.region == vnet.region || hub.id().name != id.name) {
        return Some("another hub has its name");
    }
    alike.push(vnet);
    None
}

fn picked(topology: &Topology<'_>, deployed: &Deployed) -> Vec<ChosenHub> {
    // A partner's VNet and a service's peering are never a hub's spoke.
    let spokes_of = |vnet: &TenantVnet<'_>| -> Vec<usize> {
        let is_ours = |peer: &TenantVnet<'_>| {
            peer.can_be_network() && deployed.owner(vnet.id(), peer.id()).is_none()
        };
        let peers = vnet.peers.iter().copied();
        peers
            .filter(|&peer| is_ours(&topology.vnets[peer]))
            .collect()
    };
    let all: Vec<Vec<usize>> = topology.vnets.iter().map(spokes_of).collect();
    let hubs =
        (topology.vnets.iter().zip(&all).enumerate()).filter_map(|(index, (vnet, peers))| {
            let smaller = (peers.iter()).filter(|&&peer| all[peer].len() < peers.len());
            let smaller = smaller.count();
            let users = peers.iter().filter(|&&peer| {
                let side = topology.vnets[peer].side(vnet);
                side.is_some_and(|side| side.is(side::REMOTE_GATEWAYS))
            });
            let (users, own) = (users.count(), vnet.deployed);
            let reasons = [
                (users > 0).then(|| format!("a gateway for {}", count(users, "peer"))),
                (users == 0 && own.has_gateway && smaller > 0).then(|| "a gateway subnet".into()),
                (own.has_firewall && smaller > 0).then(|| "a firewall".into()),
                (smaller >= FEWEST_SPOKES && smaller * 2 > peers.len())
                    .then(|| format!("more peers than {smaller} of its own")),
            ];
            let reason = reasons.into_iter().flatten().collect::<Vec<_>>().join(", ");
            (!reason.is_empty()).then_some(ChosenHub {
                vnet: index,
                reason,
            })
        });
    hubs.collect()
}

/// The peered VNet that `--hub` means, by its name, `GROUP/NAME` or its ID.
fn find(topology: &Topology<'_>, given: &str) -> Result<usize, Diagnostic> {
    let whole = VnetId::parse(given.trim_end_matches('/'));
    let is_meant = |id: &VnetId| match (&whole, given.split_once('/')) {
        (Some((whole, peering)), _) => whole == id && peering.is_none(),
        (None, Some((group, name))) => azure::same(group, &id.group) && azure::same(name, &id.name),
        (None, None) => azure::same(given, &id.name),
    };
    let ids = || topology.vnets.iter().map(TenantVnet::id);
    let mut meant = ids().enumerate().filter(|(_, id)| is_meant(id));
    match (meant.next(), meant.next()) {
        (Some((only, _)), None) => Ok(only),
        (Some((_, first)), Some((_, second))) => Err(Diagnostic::general(format!(
            "`--hub {given}` means several VNets"
        ))
        .note(format!("one is {first}"))
        .note(format!("another is {second}"))
        .help("give its ID, or `GROUP/NAME`")),
        (None, _) => {
            let names = KnownNames::new("peered VNets", ids().map(|id| &*id.name));
            let cause = format!("`--hub {given}` is no peered VNet of the dumps");
            Err(Diagnostic::general(cause).among(given, &names))
        }
    }
}
