//! The verdicts on a plan.

use std::collections::{HashMap, HashSet};

use super::{
    Action, Cause, Judged, LinkName, Objection, Remedy, edit,
    pair::{self, HubSide},
    remedy,
};
use crate::{
    azure::VnetId,
    deployed::{
        attributes::{REMOTE_ID, VNET_NAME},
        plan::{Ends, Plan, ResourceChange},
    },
    diagnostic::Diagnostic,
    model::{Address, Config, Role, link_label},
};

/// A plan, with what its changes need to know of each other.
pub struct Review<'a> {
    plan: &'a Plan<'a>,
    /// Whether every change is one too many.
    empty: bool,
    config: Option<&'a Config>,
    /// By the address of their module.
    hub_sides: HashMap<String, HubSide>,
    /// For each imported peering, by its ID in lower case, up to two addresses that manage it.
    managers: HashMap<String, Vec<String>>,
}

impl<'a> Review<'a> {
    pub fn new(plan: &'a Plan<'a>, empty: bool, config: Option<&'a Config>) -> Self {
        let mut hub_sides = HashMap::new();
        let mut managers: HashMap<String, Vec<String>> = HashMap::new();
        let mut forgotten = HashSet::new();
        for change in plan.changes() {
            let Some(ends) = &change.ends else { continue };
            if let Some((module, Role::Hub)) = side_of(&change.address, ends) {
                let side = HubSide::of(&peering(&change, ends));
                hub_sides.entry(module).or_insert(side);
            }
            if change.action == Action::Forget {
                forgotten.insert(change.address);
            } else if change.imported {
                managers.extend(change.id.map(|id| (id.to_lowercase(), Vec::new())));
            }
        }
        if !managers.is_empty() {
            // A targeted plan has no change for some of what its state holds.
            let prior = plan.prior.peerings.iter();
            let prior = prior.map(|peering| (peering.id.to_string(), peering.object.address()));
            let planned = plan
                .changes()
                .filter_map(|change| Some((change.id?, change.address)));
            for (id, address) in planned.chain(prior) {
                if let Some(known) = managers.get_mut(&id.to_lowercase())
                    && known.len() < 2
                    && !known.contains(&address)
                    && !forgotten.contains(&address)
                {
                    known.push(address);
                }
            }
        }
        Self {
            plan,
            empty,
            config,
            hub_sides,
            managers,
        }
    }

    /// Every change to a peering, and each other one that has an objection or a warning. They are judged as they are
    /// asked for, since a plan may have millions.
    pub fn changes(&self) -> impl Iterator<Item = Judged> {
        self.plan.changes().filter_map(|change| self.judge(&change))
    }

    fn judge(&self, change: &ResourceChange) -> Option<Judged> {
        let acts = change.action != Action::Keep;
        let mut judged = match &change.ends {
            Some(ends) if acts || change.imported || change.moved => self.side(change, ends),
            None if change.is_vnet && change.action.deletes() => self.vnet(change),
            None if acts && self.empty => Judged::new(&change.address, change.action),
            _ => return None,
        };
        (judged.imported, judged.moved) = (change.imported, change.moved);
        if acts && self.empty {
            judged.objection.get_or_insert(Objection::NotEmpty);
            let mild = judged
                .edits
                .iter()
                .filter(|edit| !edit.cuts && !edit.forces_replacement);
            judged.remedies.extend(mild.filter_map(remedy::for_edit));
        }
        Some(judged)
    }

    fn side(&self, change: &ResourceChange, ends: &Ends) -> Judged {
        let mut judged = peering(change, ends);
        if let Some((module, role)) = side_of(&change.address, ends) {
            judged.link = link_name(&module, role, ends);
            if role == Role::Spoke {
                pair::judge(self.hub_sides.get(&module), &mut judged);
            }
        }
        let managers = change
            .id
            .as_ref()
            .and_then(|id| self.managers.get(&id.to_lowercase()));
        let other = managers
            .into_iter()
            .flatten()
            .find(|other| **other != change.address);
        if let Some(other) = other.filter(|_| change.imported) {
            judged.managed_twice(other);
        }
        judged
    }

    fn vnet(&self, change: &ResourceChange) -> Judged {
        let id = change.id.as_deref().and_then(VnetId::parse);
        let is_hub = id.zip(self.config).is_some_and(|((id, _), config)| {
            config.hubs_named(&id.name).iter().any(|hub| hub.id == id)
        });
        if is_hub {
            return Judged::hub_vnet(&change.address, change.action, None);
        }
        let mut judged = Judged::new(&change.address, change.action);
        judged.warnings.push(Diagnostic::general(format!(
            "{} would be deleted, and with it all its peerings, those of other units too",
            change.address
        )));
        judged
    }
}

impl Judged {
    /// Objects to an import of what `other` manages.
    pub fn managed_twice(&mut self, other: &str) {
        self.objection.get_or_insert(Objection::ManagedTwice);
        self.remedies.push(Remedy::Advice(format!(
            "{other} manages it, and deleting either block would cut the link: \
             `genpeer adopt --state FILE` moves it instead"
        )));
    }
}

fn peering(change: &ResourceChange, ends: &Ends) -> Judged {
    let edits = if matches!(change.action, Action::Update | Action::Replace) {
        edit::edits(&ends.before, &ends.after, Some(&ends.forcing))
    } else {
        Vec::new()
    };
    let cause = Cause::planned(change.action, change.reason.as_deref());
    Judged::peering(&change.address, change.action, edits, cause)
}

/// The module of a link's peering, and which side it is. Where a module has other names for its resources, the hub's name
/// in the label tells them apart.
fn side_of(address: &str, ends: &Ends) -> Option<(String, Role)> {
    let (module, resource) = address.rsplit_once(".azurerm_virtual_network_peering.")?;
    let is_named = |role: &Role| resource.split('[').next() == Some(role.name());
    if let Some(role) = Role::BOTH.into_iter().find(is_named) {
        return Some((module.to_owned(), role));
    }
    let module = Address::parse(address)?.0.to_string();
    let fitting = Role::BOTH.map(|role| link_name(&module, role, ends).map(|_| role));
    Some((module, fitting[0].xor(fitting[1])?))
}

/// Splits `module.<network>-<hub>` by the hub's name, which the peering itself tells.
fn link_name(module: &str, role: Role, ends: &Ends) -> Option<LinkName> {
    let (Address { label, key }, _) = Address::parse(module)?;
    let attribute = role.pick(VNET_NAME, REMOTE_ID);
    [&ends.after, &ends.before].into_iter().find_map(|end| {
        let hub = end
            .text(attribute)
            .filter(|_| !end.is_sensitive(attribute))?
            .rsplit('/')
            .next()?;
        let suffix = link_label("", hub);
        let (network, rest) = label.split_at_checked(label.len().checked_sub(suffix.len())?)?;
        // The label has the hub table's letter case, and the name has the dots that the label lost.
        let hub = rest
            .chars()
            .skip(1)
            .zip(hub.chars())
            .map(|(c, real)| if c == '_' { real } else { c });
        rest.eq_ignore_ascii_case(&suffix).then(|| LinkName {
            network: Address {
                label: network.to_owned(),
                key: key.clone(),
            },
            hub: hub.collect(),
            role,
        })
    })
}
