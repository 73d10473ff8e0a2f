//! `hub-limit` and `hub-unit`.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::described;
use crate::{
    diagnostic::{Diagnostic, Finding, Rule},
    model::{Estate, Hub, Link, Network, NetworkKind, VnetKey},
};

const WARNING_PERCENT: usize = 90;

pub fn limits(estate: &Estate) -> Vec<Finding> {
    let mut counts: BTreeMap<&VnetKey, (&Hub, usize, &Link)> = BTreeMap::new();
    for link in estate.links() {
        let instances = link.network.count().unwrap_or(0);
        for hub in [Some(&*link.hub), link.network.hub.as_deref()]
            .into_iter()
            .flatten()
            .filter(|_| instances > 0)
        {
            let (_, count, last) = counts.entry(&hub.key).or_insert((hub, 0, link));
            (*count, *last) = (count.saturating_add(instances), link);
        }
    }
    let limit = estate.config.max_peerings;
    let near = counts
        .into_values()
        .filter(|(_, count, _)| count.saturating_mul(100) >= limit.saturating_mul(WARNING_PERCENT));
    near.map(|(hub, count, last)| {
        let problem =
            Diagnostic::new(&hub.place, format!("`{}` has {count} links, and its limit is {limit}", hub.name))
                .note(format!("the last is {}, at {}", described(estate, last), last.place))
                .help("move spokes to another hub, or raise `max_peerings_per_vnet` if Azure allows this VNet more");
        if count > limit { Rule::HubLimit.error(problem) } else { Rule::HubLimit.warning(problem) }
    })
    .collect()
}

pub fn units(estate: &Estate) -> Vec<Finding> {
    let managed = || {
        let all = estate
            .units
            .iter()
            .flat_map(|unit| unit.networks.iter().map(move |network| (unit, network)));
        all.filter(|(_, network)| network.kind == NetworkKind::Managed)
    };
    let built: HashSet<&VnetKey> = managed()
        .filter_map(|(_, network)| Some(&network.hub.as_ref()?.key))
        .collect();
    // A namesake whose group is not known is the likely builder of a hub that has no other.
    let likely = |network: &Network| {
        estate
            .config
            .hubs()
            .find(|hub| network.may_be(&hub.id) && !built.contains(&hub.key))
    };
    let findings = managed().filter_map(|(unit, network)| {
        let hub = network.hub.as_ref().or_else(|| likely(network))?;
        let mut entries = estate.config.hubs().filter(|entry| entry.key == hub.key);
        let hub = entries.find(|entry| !entry.is_built_by(&unit.dir))?;
        let named = hub.unit.as_ref().map_or("no `unit`".to_owned(), |dir| {
            format!("`{}` as its `unit`", estate.config.folder(dir))
        });
        let folder = estate.folder(&unit.dir);
        Some(
            Rule::HubUnit.warning(
                Diagnostic::new(
                    &hub.place,
                    format!(
                        "`{folder}` builds the hub `{}`, which has {named}",
                        hub.name
                    ),
                )
                .note(format!("it is `{}`, at {}", network, network.place))
                .help(format_args!(
                    "set `\"unit\": \"{folder}\"`, so that its spokes wait for it"
                )),
            ),
        )
    });
    findings.collect()
}
