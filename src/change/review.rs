//! The verdicts on a plan.

use std::collections::{HashMap, HashSet};

use super::{
    Action, Cause, Judged, LinkName, Objection, Remedy, edit,
    pair::{self, HubSide},
    remedy,
};
use crate::{
    azure::VnetId,
    deployed::plan::{Ends, Plan, ResourceChange},
    diagnostic::Diagnostic,
    model::{Address, Config, Role},
};

/// A plan, with what its changes need to know of each other.
pub struct Review<'a> {
    plan: &'a Plan<'a>,
    /// Whether every change is one too many.
    empty: bool,
    config: Option<&'a Config>,
    /// By the address of their module.
    hub_sides: HashMap<String, HubSide>,
    /// The modules whose spoke side is not destroyed.
    spoke_sides: HashSet<String>,
    /// For each imported peering, by its ID in lower case, up to two addresses that manage it.
    managers: HashMap<String, Vec<String>>,
}

impl<'a> Review<'a> {
    pub fn new(plan: &'a Plan<'a>, empty: bool, config: Option<&'a Config>) -> Self {
        let mut hub_sides = HashMap::new();
        let mut managers: HashMap<String, Vec<String>> = HashMap::new();
        let (mut forgotten, mut spoke_sides) = (HashSet::new(), HashSet::new());
        for change in plan.changes() {
            let Some(ends) = &change.ends else { continue };
            match side_of(&change.address, ends) {
                Some((module, Role::Hub)) => {
                    let side = HubSide::of(&peering(&change, ends));
                    hub_sides.entry(module).or_insert(side);
                }
                Some((module, _)) if change.action != Action::Destroy => {
                    spoke_sides.insert(module);
                }
                _ => {}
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
            spoke_sides,
            managers,
        }
    }

    /// Every change to a peering, and each other one that has an objection or a warning. They are
    /// judged as they are asked for, since a plan may have millions.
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
            judged.link = LinkName::of_peering(&change.address, &[&ends.after, &ends.before]);
            if role == Role::Spoke {
                pair::judge(self.hub_sides.get(&module), &mut judged);
            } else if change.action == Action::Destroy && self.spoke_sides.contains(&module) {
                // A lookup that misses takes both sides, and a narrower `manage` only this one.
                judged.remedies = vec![Cause::HandedOver.remedy(&change.address)];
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
        let is_hub = id
            .zip(self.config)
            .is_some_and(|((id, _), config)| config.is_hub(&id));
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

fn side_of(address: &str, ends: &Ends) -> Option<(String, Role)> {
    let name = || LinkName::of_peering(address, &[&ends.after, &ends.before]);
    match Role::named_in(address) {
        Some((module, role)) => Some((module.to_owned(), role)),
        None => Some((Address::parse(address)?.0.to_string(), name()?.role)),
    }
}
