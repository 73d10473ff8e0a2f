//! An apply of a saved plan.

use foldhash::{HashMap, HashSet};

use super::verdicts::Verdicts;
use crate::{
    azure::VnetId,
    change::{Action, Cause, Judged, LinkName, Review, Successors},
    deployed::{
        plan::Plan,
        state::{GROUP_TYPE, StateGroup},
    },
    load::LoadedUnit,
    model::{Address, Role},
};

pub fn judge(plan: &Plan<'_>, loaded: &LoadedUnit, verdicts: &mut Verdicts<'_>) {
    let successors = Successors::new(&loaded.unit);
    for mut change in Review::new(plan, false, Some(&loaded.config)).changes() {
        let module = Address::parse(&change.address).map(|(module, _)| module);
        if module
            .as_ref()
            .is_some_and(|module| change.is_peering && successors.excludes(module))
        {
            change.exclude();
        }
        if let Some(link) = module.and_then(|module| successors.link(&module)) {
            let role = change.link.as_ref().map(|name| name.role);
            let role = role.or_else(|| Some(Role::named_in(&change.address)?.1));
            change.link = role.map(|role| LinkName::of(link, role));
            if change.action == Action::Destroy && role.is_some_and(|role| !link.manages(role)) {
                change.remedies = vec![Cause::HandedOver.remedy(&change.address)];
            }
        }
        verdicts.take(change);
    }
    // The plan does not show the peerings that Azure deletes with a VNet.
    let vnets = plan
        .changes()
        .filter(|change| change.is_vnet && change.action.deletes());
    let deleted: HashMap<VnetId, Action> = vnets
        .filter_map(|vnet| Some((VnetId::parse(vnet.id.as_deref()?)?.0, vnet.action)))
        .collect();
    let groups = deleted_groups(plan);
    if deleted.is_empty() && groups.is_empty() {
        return;
    }
    let with_group = |vnet: &VnetId| {
        let group = groups.iter().find(|group| group.holds(vnet))?;
        Some(Cause::GroupDeleted(group.object.address()))
    };
    for vnet in &plan.prior.vnets {
        if loaded.config.is_hub(&vnet.id)
            && !deleted.contains_key(&vnet.id)
            && let Some(cause) = with_group(&vnet.id)
        {
            verdicts.take(Judged::hub_vnet(
                &vnet.object.address(),
                Action::Destroy,
                Some(cause),
            ));
        }
    }
    for change in plan
        .changes()
        .filter(|change| matches!(change.action, Action::Keep | Action::Update))
    {
        let Some(ends) = &change.ends else { continue };
        let own = change
            .id
            .as_deref()
            .and_then(VnetId::parse)
            .map(|(vnet, _)| vnet);
        let mut vnets = own.into_iter().chain(ends.before.remote());
        let cause = vnets.find_map(|id| match deleted.get(&id) {
            Some(Action::Destroy) => Some(Cause::VnetDestroyed),
            Some(_) => Some(Cause::VnetReplaced(None)),
            None => with_group(&id),
        });
        let Some(cause) = cause else { continue };
        verdicts.take(Judged::peering(
            &change.address,
            Action::Destroy,
            Vec::new(),
            Some(cause),
        ));
    }
}

fn deleted_groups<'a>(plan: &'a Plan<'_>) -> Vec<&'a StateGroup> {
    let deleted = plan
        .changes()
        .filter(|change| change.action.deletes() && change.address.contains(GROUP_TYPE));
    let deleted: HashSet<String> = deleted.map(|change| change.address).collect();
    let groups = plan.prior.groups.iter();
    groups
        .filter(|group| deleted.contains(&group.object.address()))
        .collect()
}
