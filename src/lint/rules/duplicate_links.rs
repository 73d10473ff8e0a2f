//! `duplicate-link`.

use foldhash::{HashMap, HashMapExt};
use ipnet::IpNet;

use super::{Survey, described, survey::NumberedLink};
use crate::{
    azure::Name,
    diagnostic::{Diagnostic, Finding, Rule},
    model::Link,
};

/// How two links are known to join the same VNets where a network's subscription is not: by a hub,
/// and a group and name that the other network has too. Looking links up by this spares comparing
/// every pair.
#[derive(PartialEq, Eq, Hash)]
struct Namesake<'a> {
    hub: usize,
    /// The group and the name are numbered, which keeps the table small.
    vnet: usize,
    subscription_known: bool,
    space: Namespace<'a>,
}

/// Namesakes with different address spaces are two VNets in two subscriptions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Namespace<'a> {
    Any,
    Is(Option<&'a [IpNet]>),
}

pub fn check(survey: &Survey<'_>) -> Vec<Finding> {
    let estate = survey.estate;
    let mut by_ends: HashMap<[usize; 2], &Link> = HashMap::with_capacity(survey.links.len());
    let mut by_namesake: HashMap<Namesake<'_>, &Link> = HashMap::new();
    let mut numbers = HashMap::new();
    let mut findings = Vec::new();
    for numbered @ &NumberedLink {
        link, hub, spoke, ..
    } in &survey.links
    {
        let ends = [hub.min(spoke), hub.max(spoke)];
        let (sought, own) = namesakes(numbered, &mut numbers);
        let namesake = || sought.iter().find_map(|key| by_namesake.get(key));
        if let Some(&first) = by_ends.get(&ends).or_else(namesake) {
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
        by_ends.entry(ends).or_insert(link);
        for key in own {
            by_namesake.entry(key).or_insert(link);
        }
    }
    findings
}

/// What an earlier duplicate of `link` would be filed under, and what to file `link` under.
fn namesakes<'a>(
    &NumberedLink { link, hub, .. }: &NumberedLink<'a>,
    numbers: &mut HashMap<(Name, Name), usize>,
) -> (Vec<Namesake<'a>>, Vec<Namesake<'a>>) {
    let (mut sought, mut own) = (Vec::new(), Vec::new());
    let network = &link.network;
    if let (Some(group), Some(name)) = (network.group.text(), network.name.text()) {
        let next = numbers.len();
        let vnet = *numbers
            .entry((Name::new(group), Name::new(name)))
            .or_insert(next);
        let namesake = |subscription_known: bool, space| Namesake {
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
