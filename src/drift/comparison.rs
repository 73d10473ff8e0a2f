//! The differences between the model and what is deployed.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

use crate::{
    azure::{self, Name, VnetId},
    deployed::{DeployedPeering, Match, Matching},
    model::{Hub, Link, Role, Unit},
    settings::side,
};

#[derive(Serialize)]
pub struct Difference {
    pub kind: &'static str,
    /// `None` for a peering that no unit accounts for.
    pub unit: Option<String>,
    pub network: Option<String>,
    pub hub: String,
    pub message: String,
}

#[derive(Default)]
pub struct Drift {
    pub differences: Vec<Difference>,
    /// What could not be compared.
    pub warnings: Vec<String>,
    pub missing_subscriptions: BTreeSet<String>,
    /// The links, excluded ones too, of which the dumps cover a side.
    pub compared: usize,
}

impl Drift {
    /// Compares the links of the units that are `selected`.
    pub fn add_links(&mut self, matching: &Matching<'_>, selected: impl Fn(&Unit) -> bool) {
        for (unit, matches) in matching.units.iter().filter(|(unit, _)| selected(unit)) {
            let folder = matching.estate.folder(&unit.dir);
            let unseen = unit.unknown_labels.iter();
            self.warnings.extend(unseen.map(|label| {
                format!("`{label}` in `{folder}` was not compared: its block is out of sight")
            }));
            for found in matches.iter().filter(|found| found.owner.is_none()) {
                self.add_link(found, &folder);
            }
        }
    }

    fn add_link(&mut self, found: &Match<'_>, folder: &str) {
        let pair = found.pair;
        let excluded = pair.is_excluded();
        let mut warn = |what: &str, cause: &str| {
            self.warnings
                .push(format!("{pair} in `{folder}` {what}: {cause}"))
        };
        if let Some(obstacle) = found
            .obstacle
            .as_ref()
            .filter(|_| found.sides().next().is_none())
        {
            warn(
                "was not compared",
                &format!("{}; {}", obstacle.cause, obstacle.remedy),
            );
            return;
        }
        let covered = Role::BOTH.into_iter().any(|role| found.is_covered(role));
        if let Some(gap) = found.gap().filter(|_| !(excluded && covered)) {
            warn(
                if covered {
                    "was compared on one side"
                } else {
                    "was not compared"
                },
                &gap.cause,
            );
            self.missing_subscriptions.extend(gap.missing);
        }
        for (role, side) in found.sides().filter(|_| !excluded) {
            let (name, role) = (pair.name(role), role.name());
            match name {
                None => warn(
                    "was compared in part",
                    &format!("the name of its {role} side is an expression"),
                ),
                Some(name) if *name != side.name() && azure::same(&name, side.name()) => warn(
                    "may be replaced by a plan",
                    &format!(
                        "`{role}.name` is `{}` in Azure, and in other letter case here",
                        side.name()
                    ),
                ),
                Some(_) => {}
            }
            if side.state.is_none() {
                warn(
                    "was compared in part",
                    &format!("the dump gives no `peeringState` for its {role} side"),
                );
            }
        }
        self.compared += usize::from(covered);
        let differences = if excluded {
            deployed_though_excluded(found)
        } else {
            link_differences(found)
        };
        self.differences
            .extend(differences.into_iter().map(|(kind, message)| Difference {
                kind,
                unit: Some(folder.to_owned()),
                network: Some(pair.network.to_string()),
                hub: pair.hub.name.to_string(),
                message,
            }));
    }

    /// Reports the peerings on hubs that no link of the whole estate stands for.
    pub fn add_unaccounted(&mut self, matching: &Matching<'_>) {
        // A network that could not be matched may own any of its hubs' peerings to a VNet of its name, if it has one.
        let mut unmatched: HashMap<(&VnetId, Option<Name>), &Link> = HashMap::new();
        for found in matching.units.iter().flat_map(|(_, matches)| matches) {
            if found.obstacle.is_some() && !found.pair.is_excluded() {
                let name = found.pair.network.name.text().map(Name::new);
                unmatched
                    .entry((&found.pair.hub.id, name))
                    .or_insert(found.pair);
            }
        }
        let unseen = matching
            .estate
            .units
            .iter()
            .find(|unit| !unit.unknown_labels.is_empty());
        let hubs: BTreeMap<&VnetId, &Hub> = matching
            .estate
            .config
            .hubs()
            .map(|hub| (&hub.id, &**hub))
            .collect();
        for (key, hub) in hubs {
            let peerings = matching
                .deployed
                .vnets
                .get(key)
                .into_iter()
                .flat_map(|vnet| vnet.peerings.values().map(|side| (&side.remote, side)));
            for (_, peering) in peerings.filter(|(remote, _)| !matching.is_claimed(key, remote)) {
                let what = format!(
                    "`{}` on `{}`, to {}",
                    peering.name(),
                    hub.name,
                    peering.remote
                );
                let names = [Some(peering.remote.name.clone()), None];
                let owner = names
                    .into_iter()
                    .find_map(|name| unmatched.get(&(key, name)))
                    .map(|pair| pair.unit());
                match owner.or(unseen.map(|unit| &*unit.dir)) {
                    Some(unit) => self.warnings.push(format!(
                        "{what}, may belong to `{}`, or to no unit",
                        matching.estate.folder(unit)
                    )),
                    None => self.differences.push(Difference {
                        kind: "unaccounted",
                        unit: None,
                        network: None,
                        hub: hub.name.to_string(),
                        message: format!("no unit accounts for {what}"),
                    }),
                }
            }
        }
    }
}

fn deployed_though_excluded(found: &Match<'_>) -> Vec<(&'static str, String)> {
    let sides: Vec<String> = found
        .sides()
        .map(|(role, side)| format!("the {} side `{}`", role.name(), side.name()))
        .collect();
    let message = format!(
        "the link is excluded, but Azure has {}",
        sides.join(" and ")
    );
    if sides.is_empty() {
        Vec::new()
    } else {
        vec![("excluded", message)]
    }
}

fn link_differences(found: &Match<'_>) -> Vec<(&'static str, String)> {
    let mut differences = Vec::new();
    let absent: Vec<&str> = Role::BOTH
        .into_iter()
        .filter(|&r| found.is_covered(r) && found.side(r).is_none())
        .map(Role::name)
        .collect();
    if !absent.is_empty() {
        differences.push((
            "missing",
            format!("Azure has no {} side", absent.join(" side and no ")),
        ));
    }
    for (role, side) in found.sides() {
        differences.extend(setting_differences(found.pair, role, side));
        if side.state.is_some() && !side.is_connected() {
            differences.push((
                "disconnected",
                format!("the {} side is {}", role.name(), side.state()),
            ));
        }
    }
    for role in Role::BOTH.into_iter().filter(|role| found.is_stale(*role)) {
        let other = found.pair.vnet_label(role.other());
        differences.push((
            "out-of-sync",
            format!(
                "the {} side has an old address space for `{other}`",
                role.name()
            ),
        ));
    }
    differences
}

fn setting_differences(
    pair: &Link,
    role: Role,
    side: &DeployedPeering,
) -> Vec<(&'static str, String)> {
    let differences = side.settings.iter().filter_map(|(key, deployed)| {
        let wanted = pair
            .value(role, key)
            .filter(|wanted| wanted.normalised() != deployed.normalised())?;
        let message = format!(
            "`{}.{}` is {deployed} in Azure, and {wanted} here",
            role.name(),
            key.name
        );
        Some((if *key == side::NAME { "name" } else { "flags" }, message))
    });
    differences.collect()
}
