//! `duplicate-link`.

use foldhash::{HashMap, HashMapExt};
use ipnet::IpNet;

use super::{certain_links, described};
use crate::{
    azure::Name,
    diagnostic::{Diagnostic, Finding, Rule},
    model::{Directory, Estate, Link, Role, VnetKey},
};

/// A way in which two links are known to join the same VNets. Looking links up by these spares
/// comparing every pair.
#[derive(PartialEq, Eq, Hash)]
enum LookupKey<'a> {
    /// The keys of the two VNets, sorted.
    Pair(&'a VnetKey, &'a VnetKey),
    /// For a network without a known subscription: a hub, and a group and name that the other
    /// network has too. Those two are numbered, which keeps the table small.
    Namesake {
        hub: &'a VnetKey,
        vnet: usize,
        subscription_known: bool,
        space: Namespace<'a>,
    },
}

/// Namesakes with different address spaces are two VNets in two subscriptions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Namespace<'a> {
    Any,
    Is(Option<&'a [IpNet]>),
}

pub fn check<'a>(estate: &'a Estate, directory: &Directory<'a>) -> Vec<Finding> {
    let links: Vec<&Link> = certain_links(estate).collect();
    let mut seen: HashMap<LookupKey<'_>, &Link> = HashMap::with_capacity(3 * links.len());
    let mut numbers = HashMap::default();
    let mut findings = Vec::new();
    for &link in &links {
        let (sought, own) = lookup_keys(link, directory, &mut numbers);
        if let Some(&first) = sought.iter().find_map(|key| seen.get(key)) {
            let is_direct = !(first.hub.in_table && link.hub.in_table);
            let mutual = first.hub.key != link.hub.key;
            findings.push(
                Rule::DuplicateLink.error(
                    Diagnostic::new(
                        &link.place,
                        format!("{} joins two VNets that are linked already", described(estate, link)),
                    )
                    .note(format!("the other link is {}, at {}", described(estate, first), first.place))
                    .help(if is_direct { "one link makes both peerings: remove the entry of one, after `terragrunt state rm` if it is applied" } else if mutual {
                        "two hubs need one link: set `exclude: true` on one direction"
                    } else {
                        "set `exclude: true` on one; if these are two VNets, state each one's `subscription_id`"
                    }),
                ),
            );
        }
        for key in own {
            seen.entry(key).or_insert(link);
        }
    }
    findings
}

/// What an earlier duplicate of `link` would be filed under, and what to file `link` under.
fn lookup_keys<'a>(
    link: &'a Link,
    directory: &Directory<'a>,
    numbers: &mut HashMap<(Name, Name), usize>,
) -> (Vec<LookupKey<'a>>, Vec<LookupKey<'a>>) {
    let (hub, spoke) = (directory.key(link, Role::Hub), &link.network.key);
    let pair = || LookupKey::Pair(hub.min(spoke), hub.max(spoke));
    let (mut sought, mut own) = (vec![pair()], vec![pair()]);
    let network = &link.network;
    if let (Some(group), Some(name)) = (network.group.text(), network.name.text()) {
        let next = numbers.len();
        let vnet = *numbers
            .entry((Name::new(group), Name::new(name)))
            .or_insert(next);
        let namesake = |subscription_known: bool, space| LookupKey::Namesake {
            hub,
            vnet,
            subscription_known,
            space,
        };
        let known = network.subscription.known().is_some();
        let space = network.address_space.known().map(|space| space.as_slice());
        own.extend([Namespace::Any, Namespace::Is(space)].map(|space| namesake(known, space)));
        let spaces: &[Namespace<'_>] = if space.is_some() {
            &[Namespace::Is(space), Namespace::Is(None)]
        } else {
            &[Namespace::Any]
        };
        for &space in spaces {
            sought.push(namesake(false, space));
            sought.extend((!known).then(|| namesake(true, space)));
        }
    }
    (sought, own)
}
