//! Joins a network to the hubs of its region, and its overrides to those links.

use std::collections::BTreeMap;

use super::{Blocks, Faults, network::Peering};
use crate::{
    diagnostic::{Diagnostic, Located, Place, Rule},
    model::{Config, Dir, Fact, Hub, Link, Network, Target, link_label},
    settings::overrides::LinkEntries,
};

pub fn connect(
    network: &mut Network,
    peering: Peering,
    entries: Option<&Located<LinkEntries>>,
    (config, unit): (&Config, &Dir),
    faults: &mut Faults,
) {
    let label = &network.label;
    let region = match (peering, entries) {
        (Peering::In(region), _) => region,
        (Peering::No { outright }, Some(entries)) => {
            let problem = Diagnostic::new(
                &entries.place,
                format!("`{label}` has overrides, but does not peer"),
            );
            faults.findings.push(if outright {
                Rule::UnusedOverride
                    .warning(problem.help("remove them, unless it is to peer again"))
            } else {
                let remedy = format!(
                    "set `generate_peerings` to true or false in the block at {}",
                    network.place
                );
                Rule::UnusedOverride.error(problem.help(remedy))
            });
            return;
        }
        _ => return,
    };
    let Some(hubs) = config.regions.get(&region.value) else {
        let problem = Diagnostic::new(
            &region.place,
            format!(
                "`{label}` peers in region `{}`, which is not in `hubs`",
                *region
            ),
        );
        faults
            .findings
            .push(Rule::UnknownRegion.error(problem.known(
                "regions",
                &region,
                config.regions.keys().map(|r| &**r),
            )));
        return;
    };
    for (name, entry) in entries.iter().flat_map(|entries| &entries.0) {
        if !hubs.iter().any(|hub| hub.name().eq_ignore_ascii_case(name)) {
            let problem = Diagnostic::new(
                &entry.place,
                format!("`{label}` has no hub `{name}` in region `{}`", *region),
            );
            faults.findings.push(Rule::UnknownHub.error(problem.nearest(
                "hubs",
                name,
                hubs.iter().map(|hub| hub.name()),
            )));
        }
    }
    for hub in hubs {
        let entry = entries.and_then(|entries| entries.get(hub.name()));
        let link = Link {
            hub: hub.clone(),
            entry: entry.map(|entry| entry.value.clone()).unwrap_or_default(),
            place: entry.map_or(&network.place, |entry| &entry.place).clone(),
        };
        if network.is_hub(hub, unit) {
            if link.entry.has_settings() {
                let cause = format!(
                    "`{label}` is the hub `{}`, and has no link to itself",
                    hub.name()
                );
                faults.findings.push(
                    Rule::UnusedOverride
                        .error(Diagnostic::new(&link.place, cause).help("remove this entry")),
                );
            }
        } else if network.may_be(&hub.id) && network.hub.is_none() && !link.entry.is_excluded() {
            faults
                .unstated
                .push(maybe_itself(network, hub, &config.folder(unit)));
        } else {
            faults
                .warnings
                .extend(unnamed_builder(network, &link, unit));
            network.links.push(link);
        }
    }
    network.region = Some(region.value);
}

/// A network of unknown name in a hub's own unit may well be that hub.
fn unnamed_builder(network: &Network, link: &Link, unit: &Dir) -> Option<Diagnostic> {
    let Fact::Computed(place) = &network.name else {
        return None;
    };
    let hub = &link.hub;
    (hub.is_built_by(unit)
        && !link.entry.is_excluded()
        && network.group.is(&hub.id.group) != Some(false))
    .then(|| {
        let cause = format!(
            "`{}` links to `{}`, which this unit builds, and may be that hub itself",
            network.label,
            hub.name()
        );
        Diagnostic::new(place, cause).help("state its `vnet_name` under `networks`")
    })
}

fn maybe_itself(network: &Network, hub: &Hub, folder: &str) -> Diagnostic {
    let (label, name) = (&network.label, hub.name());
    Diagnostic::new(
        &network.place,
        format!("`{label}` has the name of the hub `{name}`, and may or may not be that hub"),
    )
    .help(format_args!(
        "if it is, give the hub at {} `\"unit\": \"{folder}\"`",
        hub.place
    ))
    .help("or give the network a literal `resource_group_name`, in its block or under `networks`")
    .help(format_args!(
        "or set `exclude: true` on `{name}` under `vnets.{label}` in `.peering_overrides.yml`"
    ))
}

/// Each link's label with its network's place. A label that is taken fails.
pub fn labels<'a>(
    networks: impl Iterator<Item = &'a Network>,
    blocks: &Blocks,
    faults: &mut Faults,
) -> BTreeMap<String, &'a Place> {
    let mut labels = BTreeMap::new();
    for network in networks {
        for link in network.live_links() {
            let label = link_label(&network.label, link.hub.name());
            // An old `peerings.tf` holds the very blocks that the new one replaces.
            let declared = blocks
                .modules
                .get(&label)
                .filter(|module| module.target != Some(Target::Peerings));
            if let Some(other) = declared
                .map(|module| &module.block.place)
                .or(labels.get(&label).copied())
            {
                let cause = format!(
                    "the link from `{}` to `{}` needs the label `{label}`",
                    network.label,
                    link.hub.name()
                );
                faults.unstated.push(
                    Diagnostic::new(&network.place, cause)
                        .note(format!(
                            "the block at {other} has it already, or one of its links does"
                        ))
                        .help("rename one of the two, with a `moved` block, or exclude the link"),
                );
            }
            labels.insert(label, &network.place);
        }
    }
    labels
}
