//! `address-overlap`, by one sweep over each hub's sorted prefixes.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use ipnet::IpNet;

use super::certain_links;
use crate::{
    diagnostic::{Diagnostic, Finding, Place, Rule},
    model::{Estate, Hub, Network, Role, Unit, VnetKey},
};

#[derive(Clone, Copy)]
struct Holder<'a> {
    unit: &'a Unit,
    network: &'a Network,
    space: &'a [IpNet],
    place: &'a Place,
}

pub fn overlaps(estate: &Estate) -> Vec<Finding> {
    // Whichever network states a VNet's address space states it for every link of that VNet.
    let mut holders: HashMap<&VnetKey, Holder<'_>> = HashMap::default();
    for unit in &estate.units {
        for network in unit.networks.iter().filter(|network| network.is_certain()) {
            if let Some(space) = network.address_space.known() {
                holders.entry(&network.key).or_insert(Holder {
                    unit,
                    network,
                    space,
                    place: &space.place,
                });
            }
        }
    }
    // Each hub comes first among its own peers.
    let mut peers: BTreeMap<&VnetKey, (&Hub, Vec<&VnetKey>)> = BTreeMap::new();
    for link in certain_links(estate) {
        for (hub, peer) in [
            (Some(&*link.hub), Role::Spoke),
            (link.network.hub.as_deref(), Role::Hub),
        ] {
            if let Some(hub) = hub {
                peers
                    .entry(&hub.key)
                    .or_insert_with(|| (hub, vec![&hub.key]))
                    .1
                    .push(link.vnet_key(peer));
            }
        }
    }

    let mut reported = HashSet::default();
    let mut findings = Vec::new();
    for (hub, keys) in peers.values() {
        let mut ranges: Vec<(IpNet, Holder<'_>)> = (keys.iter().filter_map(|key| holders.get(key)))
            .flat_map(|holder| holder.space.iter().map(|range| (*range, *holder)))
            .collect();
        // Prefixes nest or are apart, so in this order each follows the widest one that holds it.
        ranges.sort_by_key(|(range, _)| (range.network(), range.prefix_len()));
        let mut widest: Option<(IpNet, Holder<'_>)> = None;
        for inner in ranges {
            let Some(outer) = widest.filter(|(outer, _)| outer.contains(&inner.0)) else {
                widest = Some(inner);
                continue;
            };
            let (a, b) = (&inner.1.network.key, &outer.1.network.key);
            if a != b && reported.insert((a.min(b), a.max(b))) {
                let (own, other) = if *a == hub.key {
                    (outer, inner)
                } else {
                    (inner, outer)
                };
                findings.push(overlap(estate, hub, own, other));
            }
        }
    }
    findings
}

fn overlap(
    estate: &Estate,
    hub: &Hub,
    own: (IpNet, Holder<'_>),
    other: (IpNet, Holder<'_>),
) -> Finding {
    let describe = |(range, holder): (IpNet, Holder<'_>)| {
        format!(
            "{range} of `{}` in `{}`",
            holder.network,
            estate.folder(&holder.unit.dir)
        )
    };
    let relation = if other.1.network.key == hub.key {
        "its hub"
    } else {
        "another peer of"
    };
    Rule::AddressOverlap.error(
        Diagnostic::new(
            own.1.place,
            format!("{} overlaps {relation} `{}`", describe(own), hub.name),
        )
        .note(format!(
            "the other is {}, at {}",
            describe(other),
            other.1.place
        ))
        .help("give one of them other addresses, or exclude its link to this hub"),
    )
}
