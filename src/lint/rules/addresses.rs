//! `address-overlap`, by one sweep over the sorted prefixes of each VNet and its peers.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use ipnet::IpNet;

use super::certain_links;
use crate::{
    diagnostic::{Diagnostic, Finding, Located, Place, Rule},
    model::{Dir, Directory, Estate, Link, Network, Role, VnetKey},
    settings::side::{self, Setting},
};

/// A VNet's addresses, and who tells of them.
struct Space<'a> {
    prefixes: Cow<'a, [IpNet]>,
    place: &'a Place,
    owner: SpaceOwner<'a>,
}

enum SpaceOwner<'a> {
    Network(&'a Network),
    FarEndOf(&'a Link),
}

#[derive(Default)]
struct PeeredVnet<'a> {
    space: Option<Space<'a>>,
    /// The number of each peer, the link to it, and which side of that link this VNet is.
    peers: Vec<(usize, &'a Link, Role)>,
}

/// The VNets in the order in which they are met, which keeps the findings' wording the same from
/// run to run.
#[derive(Default)]
struct PeeredVnets<'a> {
    numbers: HashMap<&'a VnetKey, usize>,
    all: Vec<PeeredVnet<'a>>,
}

impl<'a> PeeredVnets<'a> {
    fn number(&mut self, key: &'a VnetKey) -> usize {
        *self.numbers.entry(key).or_insert_with(|| {
            self.all.push(PeeredVnet::default());
            self.all.len() - 1
        })
    }

    fn of(estate: &'a Estate, directory: &Directory<'a>) -> Self {
        let mut vnets = Self::default();
        let mut not_built = HashMap::default();
        for network in estate
            .units
            .iter()
            .flat_map(|unit| &unit.networks)
            .filter(|network| network.is_certain())
        {
            let number = vnets.number(&network.key);
            if let Some(space) = network.address_space.known() {
                vnets.all[number].space.get_or_insert(Space {
                    prefixes: Cow::Borrowed(space),
                    place: &space.place,
                    owner: SpaceOwner::Network(network),
                });
            } else if !network.is_built_here {
                not_built.insert(number, &**network);
            }
        }
        for link in certain_links(estate) {
            let [hub, spoke] = Role::BOTH.map(|role| vnets.number(directory.key(link, role)));
            for (role, own, other) in [(Role::Hub, hub, spoke), (Role::Spoke, spoke, hub)] {
                let vnet = &mut vnets.all[own];
                if vnet.space.is_none() {
                    vnet.space = told_space(link, role, not_built.get(&own).copied());
                }
                // Only the peered subnets count in a subnet peering, and their addresses are not
                // known.
                if !has(link, side::COMPLETE, false) {
                    vnet.peers.push((other, link, role));
                }
            }
        }
        vnets
    }
}

/// What `adopt` recorded of the addresses of one side's VNet. The other side holds that.
pub fn adopted_space(link: &Link, role: Role) -> Option<&Located<Setting>> {
    link.side(role.other()).get(side::BASELINE)
}

/// What a link's entry tells of one side's VNet, which may be a network that no unit builds.
fn told_space<'a>(link: &'a Link, role: Role, unmanaged: Option<&'a Network>) -> Option<Space<'a>> {
    if let Some(stated) = link
        .entry
        .address_space
        .as_ref()
        .filter(|_| role == Role::Hub)
    {
        let prefixes = stated
            .iter()
            .filter_map(|prefix| prefix.0.parse().ok())
            .collect();
        return Some(Space {
            prefixes,
            place: &stated.place,
            owner: SpaceOwner::FarEndOf(link),
        });
    }
    let (network, adopted) = unmanaged.zip(adopted_space(link, role))?;
    let Setting::List(prefixes) = &adopted.value else {
        return None;
    };
    Some(Space {
        prefixes: prefixes
            .iter()
            .filter_map(|prefix| prefix.parse().ok())
            .collect(),
        place: &adopted.place,
        owner: SpaceOwner::Network(network),
    })
}

/// Whether either side gives a flag this value.
fn has(link: &Link, flag: &side::SideKey, value: bool) -> bool {
    Role::BOTH.into_iter().any(|role| {
        link.side(role)
            .get(flag)
            .is_some_and(|set| set.is_true() == value)
    })
}

pub fn overlaps<'a>(estate: &'a Estate, directory: &Directory<'a>) -> Vec<Finding> {
    let vnets = PeeredVnets::of(estate, directory).all;
    let mut reported = HashSet::default();
    let (mut findings, mut ranges) = (Vec::new(), Vec::new());
    // Hubs go first, so that a pair is reported as its hub sees it.
    let mut centres: Vec<(usize, &PeeredVnet<'_>)> = vnets.iter().enumerate().collect();
    centres.sort_by_key(|(_, vnet)| vnet.peers.first().map(|(.., role)| *role));
    for (centre, vnet) in centres {
        let Some(&(_, link, role)) = vnet.peers.first() else {
            continue;
        };
        ranges.clear();
        let peers = vnet
            .peers
            .iter()
            .map(|(peer, link, _)| (*peer, has(link, side::ONLY_IPV6, true)));
        for (number, only_ipv6) in [(centre, false)].into_iter().chain(peers) {
            let Some(space) = &vnets[number].space else {
                continue;
            };
            let peered = space
                .prefixes
                .iter()
                .filter(|prefix| !only_ipv6 || matches!(prefix, IpNet::V6(_)));
            ranges.extend(peered.map(|prefix| (*prefix, number, space)));
        }
        // Prefixes nest or are apart, so in this order each follows the widest one that holds it.
        ranges.sort_by_key(|(range, ..)| (range.network(), range.prefix_len()));
        let mut widest: Option<(IpNet, usize, &Space<'_>)> = None;
        for &inner in &ranges {
            let Some(outer) = widest.filter(|(outer, ..)| outer.contains(&inner.0)) else {
                widest = Some(inner);
                continue;
            };
            if inner.1 != outer.1 && reported.insert((inner.1.min(outer.1), inner.1.max(outer.1))) {
                let (own, other) = if inner.1 == centre {
                    (outer, inner)
                } else {
                    (inner, outer)
                };
                let relation = if other.1 == centre {
                    role.pick("its hub", "its peer")
                } else {
                    "another peer of"
                };
                let cause = format!(
                    "{} of {} overlaps {relation} `{}`",
                    own.0,
                    own.2.describe(estate),
                    link.vnet_label(role)
                );
                findings.push(
                    Rule::AddressOverlap.error(
                        Diagnostic::new(own.2.place, cause)
                            .note(format!(
                                "the other is {} of {}, at {}",
                                other.0,
                                other.2.describe(estate),
                                other.2.place
                            ))
                            .help("give one of them other addresses, or exclude its link"),
                    ),
                );
            }
        }
    }
    findings
}

impl Space<'_> {
    fn describe(&self, estate: &Estate) -> String {
        let (name, unit): (String, &Dir) = match self.owner {
            SpaceOwner::Network(network) => (network.to_string(), &network.unit),
            SpaceOwner::FarEndOf(link) => (link.hub.name.to_string(), link.unit()),
        };
        format!("`{name}` in `{}`", estate.folder(unit))
    }
}
