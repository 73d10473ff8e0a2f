//! The blocks of `peerings.tf`: each needs a label of its own, and one set of providers for all its
//! instances.

use std::collections::{BTreeMap, BTreeSet};

use std::{cell::LazyCell, sync::Arc};

use super::{Blocks, Faults, entries};
use crate::{
    diagnostic::{Diagnostic, Place},
    model::{InstanceKey, Link, Network, NetworkKind, Role, Target, link_label},
};

/// Terraform's `count` can leave out only its last instances. The links of any other part of a
/// `count` network therefore repeat with `for_each`, whose keys are the indexes as text.
pub fn close_gaps(pairs: &mut [Link]) {
    let mut counted: BTreeMap<String, (usize, bool)> = BTreeMap::new();
    for link in pairs.iter().filter(|link| link.is_generated()) {
        if let Some(InstanceKey::Index(index)) = link.address.key {
            let (next, has_gap) = counted.entry(link.address.label.clone()).or_default();
            (*next, *has_gap) = (index + 1, *has_gap || index != *next);
        }
    }
    for address in pairs.iter_mut().map(|link| &mut link.address) {
        if let (Some(InstanceKey::Index(index)), Some((_, true))) =
            (&address.key, counted.get(&address.label))
        {
            address.key = Some(InstanceKey::Text(index.to_string()));
        }
    }
}

/// Each generated block's label with its network's place. A label that is taken fails.
pub fn labels<'a>(
    pairs: &'a [Link],
    blocks: &Blocks<'_>,
    faults: &mut Faults,
) -> BTreeMap<&'a str, &'a Place> {
    let mut firsts: BTreeMap<&str, &Link> = BTreeMap::new();
    for link in pairs
        .iter()
        .filter(|link| link.is_generated() && link.network.kind != NetworkKind::Unread)
    {
        let label = &*link.address.label;
        let Some(first) = firsts.get(label) else {
            // An old `peerings.tf` holds the very blocks that the new one replaces.
            if let Some(module) = blocks
                .modules
                .by_label
                .get(label)
                .filter(|module| module.target != Some(Target::Peerings))
            {
                taken(link, &module.block.place, faults);
            }
            firsts.insert(label, link);
            continue;
        };
        if first.network.label() != link.network.label() || first.hub.name != link.hub.name {
            let (own, other) = if first.hub.in_table {
                (link, first)
            } else {
                (*first, &link)
            };
            taken(
                own,
                if other.hub.in_table {
                    &other.network.place
                } else {
                    &other.place
                },
                faults,
            );
        } else if providers(first) != providers(link) {
            let cause = format!(
                "the links from {first} and from `{}` need different providers, but share one block",
                link.network
            );
            let remedy = "give them one subscription and one `manage`, or give one of them another name or a block of its own";
            entries::refuse(faults, &link.place, &cause, remedy);
        }
    }
    firsts
        .into_iter()
        .map(|(label, link)| (label, &link.network.place))
        .collect()
}

fn providers(link: &Link) -> (&str, Option<&str>) {
    (
        &link.network.provider,
        link.manages(Role::Hub).then_some(&link.hub.alias),
    )
}

fn taken(link: &Link, other: &Place, faults: &mut Faults) {
    let cause = format!(
        "the link from `{}` to `{}` needs the label `{}`",
        link.network.label(),
        link.hub.name,
        link.address.label
    );
    if link.hub.in_table {
        faults.unstated.push(
            Diagnostic::new(&link.network.place, cause)
                .note(format!(
                    "the block at {other} has it already, or one of its links does"
                ))
                .help("rename one of the two, with a `moved` block, or exclude the link"),
        );
    } else {
        entries::refuse(
            faults,
            &link.place,
            &format!("{cause}, which is taken at {other}"),
            "give this link another name",
        );
    }
}

/// Tells whether a label may be that of a link that is not generated for now, and so cannot be told
/// from a mistake.
pub fn unlinked(networks: &[Arc<Network>]) -> impl Fn(&str) -> bool {
    let idle: LazyCell<BTreeSet<&str>, _> = LazyCell::new(|| {
        let idle = networks
            .iter()
            .filter(|network| network.region.known().is_none());
        idle.map(|network| network.label()).collect()
    });
    // A link to the network itself is dropped even where only evaluation shows it to be one.
    let to_itself: LazyCell<BTreeSet<String>, _> = LazyCell::new(|| {
        let label =
            |network: &Arc<Network>| Some(link_label(network.label(), &network.hub.as_ref()?.name));
        networks.iter().filter_map(label).collect()
    });
    move |key| {
        key.match_indices('-')
            .any(|(end, _)| idle.contains(&key[..end]))
            || to_itself.contains(key)
    }
}
