//! What to write for each link, so that Terraform imports what is deployed and changes none of it.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    azure::{self, VnetId},
    deployed::{DeployedPeering, Match, Matching, Obstacle},
    diagnostic::{Diagnostic, Located},
    model::{Fact, Link, Network, Role, Unit},
    settings::{
        overrides::LinkEntry,
        side::{self, Setting, Side},
    },
};

pub struct Adoption<'a> {
    pub unit: &'a Unit,
    pub decisions: Vec<Decision<'a>>,
    /// Deployed peerings of the unit's networks that no link stands for.
    pub others: Vec<(&'a Network, &'a DeployedPeering)>,
    /// Labels in the overrides whose networks are out of sight.
    pub unseen: Vec<&'a str>,
    pub warnings: Vec<Diagnostic>,
}

pub struct Decision<'a> {
    pub pair: &'a Link,
    pub verdict: Verdict,
}

pub enum Verdict {
    /// With the names and import IDs of the hub side and the spoke side.
    Adopt {
        entry: LinkEntry,
        names: [String; 2],
        ids: [String; 2],
    },
    /// With how it is known not to be peered.
    Exclude(LinkEntry, String),
    /// The overrides exclude it already, and there is nothing to adopt.
    StaysExcluded(String),
    Leave(Obstacle),
}

impl Verdict {
    /// The entry that the overrides must have.
    pub fn entry(&self) -> Option<&LinkEntry> {
        match self {
            Self::Adopt { entry, .. } | Self::Exclude(entry, _) => Some(entry),
            Self::StaysExcluded(_) | Self::Leave(_) => None,
        }
    }

    pub fn missing_subscriptions(&self) -> &[String] {
        if let Self::Leave(obstacle) = self {
            &obstacle.missing
        } else {
            &[]
        }
    }
}

impl Adoption<'_> {
    /// Whether the overrides say something else than they must.
    pub fn changes_overrides(&self) -> bool {
        self.decisions.iter().any(|decision| {
            decision
                .verdict
                .entry()
                .is_some_and(|entry| *entry != *decision.pair.entry)
        })
    }

    pub fn is_complete(&self) -> bool {
        self.unseen.is_empty()
            && !self
                .decisions
                .iter()
                .any(|decision| matches!(decision.verdict, Verdict::Leave(_)))
    }

    /// The address and ID of each peering that is adopted now.
    pub fn imports(&self) -> impl Iterator<Item = (String, String)> {
        let adopted = self
            .decisions
            .iter()
            .filter_map(|decision| match &decision.verdict {
                Verdict::Adopt { ids, .. } => {
                    Some(addresses(decision.pair).into_iter().zip(ids.clone()))
                }
                _ => None,
            });
        adopted.flatten()
    }

    /// [`Self::imports`], and those of `earlier` for links that this dump says nothing about.
    pub fn imports_over(&self, mut earlier: BTreeMap<String, String>) -> BTreeMap<String, String> {
        let left = self
            .decisions
            .iter()
            .filter(|decision| matches!(decision.verdict, Verdict::Leave(_)));
        let undecided: BTreeSet<String> =
            left.flat_map(|decision| addresses(decision.pair)).collect();
        let is_unseen = |address: &str| {
            self.unseen
                .iter()
                .any(|label| address.starts_with(&format!("module.{label}-")))
        };
        earlier.retain(|address, _| undecided.contains(address) || is_unseen(address));
        earlier.extend(self.imports());
        earlier
    }
}

/// A plan for each unit that is `selected`.
pub fn adoptions<'a>(
    matching: &Matching<'a>,
    selected: impl Fn(&Unit) -> bool,
) -> Vec<Adoption<'a>> {
    let adoptions = matching
        .units
        .iter()
        .filter(|(unit, _)| selected(unit))
        .map(|(unit, matches)| {
            let mut warnings = Vec::new();
            let decisions = matches
                .iter()
                .map(|found| Decision {
                    pair: found.pair,
                    verdict: decide(found, &mut warnings),
                })
                .collect();
            let mut others = Vec::new();
            for found in matches
                .chunk_by(|a, b| a.pair.network == b.pair.network)
                .filter_map(<[_]>::first)
            {
                if let Some(vnet) = found.vnet(Role::Spoke) {
                    warnings.extend(other_group(&found.pair.network, &vnet.id));
                    let unclaimed = vnet
                        .peerings
                        .values()
                        .map(|side| (&side.remote, side))
                        .filter(|(remote, _)| !matching.is_claimed(&vnet.id, remote));
                    others.extend(unclaimed.map(|(_, peering)| (&*found.pair.network, peering)));
                }
            }
            Adoption {
                unit,
                decisions,
                others,
                unseen: unit.unknown_labels.iter().map(String::as_str).collect(),
                warnings,
            }
        });
    adoptions.collect()
}

/// A network may build its group's name itself, but it is likelier that the dump has a namesake.
fn other_group(network: &Network, vnet: &VnetId) -> Option<Diagnostic> {
    let is_inherited = matches!(network.group, Fact::Absent) && network.hub.is_none();
    let group = network
        .bootstrap
        .group
        .text()
        .filter(|group| is_inherited && !azure::same(group, &vnet.group))?;
    let cause = format!(
        "`{}` is taken to be {}, though its bootstrap names the group `{group}`",
        network, vnet
    );
    Some(
        Diagnostic::new(&network.place, cause)
            .help("state its `resource_group_name` under `networks`"),
    )
}

fn addresses(pair: &Link) -> [String; 2] {
    Role::BOTH.map(|role| pair.address.peering(role))
}

fn decide(found: &Match<'_>, warnings: &mut Vec<Diagnostic>) -> Verdict {
    if let Some(owner) = found.owner {
        return Verdict::StaysExcluded(format!("the link from {owner} has these peerings"));
    }
    let excluded = found.pair.is_excluded();
    match deployed_sides(found) {
        Ok(Some(sides)) => adopt(found, sides, warnings),
        Ok(None) if excluded => Verdict::StaysExcluded(not_peered(found)),
        Ok(None) => {
            let exclude = Some(Located::new(true, &found.pair.place));
            Verdict::Exclude(
                LinkEntry {
                    exclude,
                    ..LinkEntry::default()
                },
                not_peered(found),
            )
        }
        Err(_) if excluded && found.sides().next().is_none() => {
            Verdict::StaysExcluded("excluded already, and not compared".to_owned())
        }
        Err(obstacle) => Verdict::Leave(obstacle),
    }
}

/// A VNet of which the dumps have no trace may be misnamed here, so that is said too.
fn not_peered(found: &Match<'_>) -> String {
    match Role::BOTH
        .into_iter()
        .find(|role| found.vnet(*role).is_none())
    {
        Some(role) => format!(
            "not peered, and the dump does not mention `{}`",
            found.pair.vnet_label(role)
        ),
        None => "not peered".to_owned(),
    }
}

/// Both sides if they are connected, or none if the link is known not to exist.
fn deployed_sides<'a>(found: &Match<'a>) -> Result<Option<[&'a DeployedPeering; 2]>, Obstacle> {
    const REPAIR: &str =
        "delete what there is of the link in Azure or make it whole, and dump again";
    if let Some(obstacle) = &found.obstacle {
        return Err(obstacle.clone());
    }
    if let (Some(hub), Some(spoke)) = (found.side(Role::Hub), found.side(Role::Spoke)) {
        return match found.sides().find(|(_, side)| !side.is_connected()) {
            Some((role, side)) if side.state.is_none() => Err(Obstacle::new(
                format!(
                    "the dump gives no `peeringState` for the {} side",
                    role.name()
                ),
                "dump it again whole",
            )),
            Some((role, side)) => Err(Obstacle::new(
                format!("the {} side is {}", role.name(), side.state()),
                REPAIR,
            )),
            None => Ok(Some([hub, spoke])),
        };
    }
    match (found.sides().next(), found.gap()) {
        (None, _) if Role::BOTH.into_iter().any(|role| found.is_covered(role)) => Ok(None),
        (Some((role, side)), None) => Err(Obstacle::new(
            format!(
                "half a link: only the {} side, `{}`, exists",
                role.name(),
                side.name()
            ),
            REPAIR,
        )),
        (_, gap) => gap.map_or(Ok(None), Err),
    }
}

fn adopt(
    found: &Match<'_>,
    [hub, spoke]: [&DeployedPeering; 2],
    warnings: &mut Vec<Diagnostic>,
) -> Verdict {
    let ids = [
        configured_id(found, Role::Hub, &spoke.remote),
        configured_id(found, Role::Spoke, &hub.remote),
    ];
    let mut side = |role: Role| {
        let (own, other) = role.pick((hub, spoke), (spoke, hub));
        let baseline = baseline(found, role, own, warnings);
        let remote_id = Some(own.remote.to_string())
            .filter(|deployed| *deployed != role.pick(&ids[1], &ids[0]).to_string());
        let settings = side::KEYS.iter().filter_map(|&key| {
            let value = match key.kind {
                side::Kind::Prefixes => Setting::List(baseline.clone()?),
                side::Kind::VnetId => Setting::Text(remote_id.clone()?),
                _ => own.get(key)?.clone(),
            };
            let is_default = key.default(other.is(side::REMOTE_GATEWAYS)).as_ref() == Some(&value);
            (key.any_module || !is_default).then(|| (key, Located::new(value, &own.place)))
        });
        Side {
            0: settings.collect(),
        }
    };
    let entry = LinkEntry {
        hub: side(Role::Hub),
        spoke: side(Role::Spoke),
        ..LinkEntry::default()
    };
    let import_id = |vnet: &VnetId, side: &DeployedPeering| vnet.peering(side.name());
    Verdict::Adopt {
        entry,
        names: [hub, spoke].map(|side| side.name().to_owned()),
        ids: [import_id(&ids[0], hub), import_id(&ids[1], spoke)],
    }
}

/// A VNet's ID as the peering module will spell it. An import ID in any other letter case forces a replacement.
fn configured_id(found: &Match<'_>, role: Role, referenced: &VnetId) -> VnetId {
    let deployed = found.vnet(role).map_or(referenced, |vnet| &vnet.id);
    let network = &found.pair.network;
    let hub = &found.pair.hub.id;
    let from_bootstrap = network
        .bootstrap
        .group
        .text()
        .filter(|group| azure::same(group, &deployed.group));
    VnetId::new(
        &deployed.subscription.normalised(),
        role.pick(
            &*hub.group,
            network
                .group
                .text()
                .or(from_bootstrap)
                .unwrap_or(&deployed.group),
        ),
        role.pick(&*hub.name, network.name.text().unwrap_or(&deployed.name)),
    )
}

/// The remote address space for which the module is to plan no sync.
fn baseline(
    found: &Match<'_>,
    role: Role,
    side: &DeployedPeering,
    warnings: &mut Vec<Diagnostic>,
) -> Option<Vec<String>> {
    let actual = found
        .vnet(role.other())
        .and_then(|vnet| vnet.address_space.as_ref());
    let baseline = side
        .remote_space
        .as_ref()
        .filter(|_| side.is_whole())
        .or(actual);
    let about = format!("the {} side of {}", role.name(), found.pair);
    if baseline.is_none() {
        let cause =
            format!("{about} has no baseline, since the dump lacks the other VNet's address space");
        warnings.push(
            Diagnostic::new(&side.place, cause)
                .help("its plan will sync it in place; `az network vnet list` gives the space"),
        );
    } else if found.is_stale(role) {
        warnings.push(
            Diagnostic::new(&side.place, format!("{about} is out of sync"))
                .help("its plan may sync it, in place"),
        );
    }
    baseline.cloned()
}
