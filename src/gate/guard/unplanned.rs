//! An apply with no saved plan: the unit's state against its code.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::{
    live::{Live, LiveLink},
    outlook::Outlook,
    verdicts::Verdicts,
    vnets::VnetFates,
};
use crate::{
    change::{Action, Cause, Judged, LinkName},
    deployed::state::State,
    model::{Address, Link},
};

pub fn judge(state: &State, outlook: &Outlook<'_>, verdicts: &mut Verdicts<'_>) {
    let mut vnets = VnetFates::of(state, outlook);
    for hub in std::mem::take(&mut vnets.hubs) {
        verdicts.take(hub);
    }
    let mut links: BTreeMap<Address, (&Link, Vec<Live<'_>>)> = BTreeMap::new();
    for live in live(state, outlook, verdicts) {
        let module = Address::parse(&live.address).map(|(module, _)| module);
        let link = module
            .as_ref()
            .and_then(|module| outlook.successors.link_at(module));
        let why_unknown = module
            .as_ref()
            .and_then(|module| outlook.may_be_link(&module.label));
        if let Some((module, link)) = module.zip(link.filter(|link| link.is_generated())) {
            links
                .entry(module)
                .or_insert((link, Vec::new()))
                .1
                .push(live);
        } else if let Some(why_unknown) = why_unknown {
            verdicts.warn(why_unknown);
        } else if let Some(judged) = outside_links(&live, outlook, &vnets) {
            verdicts.take(judged);
        }
    }
    for (module, (link, peerings)) in links {
        let link = LiveLink {
            module: &module,
            link,
            outlook,
            vnets: &vnets,
        };
        link.judge(&peerings, verdicts);
    }
}

/// The peerings that Terraform will manage, by their addresses after every move. Those that it
/// destroys in any case are judged at once.
fn live<'a>(
    state: &'a State,
    outlook: &'a Outlook<'_>,
    verdicts: &mut Verdicts<'_>,
) -> Vec<Live<'a>> {
    let mut all: Vec<(bool, Live<'_>)> = Vec::new();
    for peering in &state.peerings {
        let earlier = peering.object.address();
        let live = Live::in_state(outlook.follow(&earlier), peering);
        if peering.object.is_deposed {
            verdicts.take(live.destroyed(Cause::Deposed));
        } else if !outlook.forgets(&live.address) {
            all.push((live.address != earlier, live));
        }
    }
    // Terraform makes no move to an address that is taken, and destroys what was to move.
    all.sort_by(|(a_moves, a), (b_moves, b)| (&a.address, a_moves).cmp(&(&b.address, b_moves)));
    all.dedup_by(|(_, later), (_, first)| {
        let is_blocked = later.address == first.address;
        if is_blocked {
            later.stay();
            verdicts.take(later.destroyed(Cause::MoveBlocked));
        }
        is_blocked
    });
    let mut all: Vec<Live<'_>> = all.into_iter().map(|(_, live)| live).collect();
    let imports = &outlook.declared.imports;
    let ids: HashSet<String> = imports.iter().map(|(_, id)| id.to_lowercase()).collect();
    let managed = all
        .iter()
        .map(|live| (live.id.to_lowercase(), live.address.clone()));
    let mut managers: HashMap<_, _> = managed.filter(|(id, _)| ids.contains(id)).collect();
    let in_state = all.len();
    for (to, id) in imports {
        // Terraform passes over an import whose address is in the state.
        if all[..in_state]
            .binary_search_by(|live| live.address.cmp(to))
            .is_ok()
        {
            continue;
        }
        if let Some(other) = managers.insert(id.to_lowercase(), to.clone()) {
            let mut judged = Judged::peering(to, Action::Keep, Vec::new(), None);
            judged.imported = true;
            judged.managed_twice(&other);
            verdicts.take(judged);
        }
        all.extend(Live::imported(to, id));
    }
    all
}

/// The verdict on a peering that is in no generated block, if it is cut.
fn outside_links(live: &Live<'_>, outlook: &Outlook<'_>, vnets: &VnetFates<'_>) -> Option<Judged> {
    if !outlook.has_lost_block(&live.address) {
        let forced = outlook.forced(&live.address, live.is_tainted());
        let cause = forced.or_else(|| vnets.cause(live.vnets()))?;
        return Some(Judged::peering(
            &live.address,
            Action::Replace,
            Vec::new(),
            Some(cause),
        ));
    }
    let module = Address::parse(&live.address).map(|(module, _)| module);
    let link = module
        .as_ref()
        .and_then(|module| outlook.successors.link(module));
    let name = LinkName::of_peering(&live.address, &[&live.attributes()]);
    let mut judged = live.destroyed(match link {
        Some(link) if !link.is_excluded() => Cause::HandedOver,
        _ if name.is_some() || live.named_role().is_some() => Cause::Dropped,
        _ => Cause::Undeclared,
    });
    judged.link = name;
    if module.is_some_and(|module| outlook.successors.excludes(&module)) {
        judged.exclude();
    }
    Some(judged)
}
