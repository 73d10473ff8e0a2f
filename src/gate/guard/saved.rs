//! An apply of a saved plan.

use foldhash::HashMap;

use super::verdicts::Verdicts;
use crate::{
    azure::VnetId,
    change::{Action, Cause, Judged, LinkName, Review, Successors},
    deployed::plan::Plan,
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
    if deleted.is_empty() {
        return;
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
        let cause = match own
            .into_iter()
            .chain(ends.before.remote())
            .find_map(|id| deleted.get(&id))
        {
            Some(Action::Destroy) => Cause::VnetDestroyed,
            Some(_) => Cause::VnetReplaced(None),
            None => continue,
        };
        verdicts.take(Judged::peering(
            &change.address,
            Action::Destroy,
            Vec::new(),
            Some(cause),
        ));
    }
}
