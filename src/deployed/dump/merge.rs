//! Joins the items of all dumps. They may repeat each other, but not contradict.

use std::collections::{BTreeMap, BTreeSet, btree_map::Entry};

use super::item::Item;
use crate::{
    azure::VnetId,
    deployed::{Deployed, DeployedPeering, DeployedVnet},
    diagnostic::{Diagnostic, Place},
};

pub fn add(deployed: &mut Deployed, item: Item<'_>) -> Result<(), Diagnostic> {
    let (id, peering_name) = item.id()?;
    if let Some(name) = peering_name {
        return add_peering(deployed, id, item.peering(name)?);
    }
    let place = item.place();
    let mut count = None;
    if let Some(peerings) = item.peerings()? {
        let mut remotes = BTreeSet::new();
        for item in peerings {
            let (owner, Some(name)) = item.id()? else {
                return Err(contradiction(
                    &item.place(),
                    &place,
                    "a VNet is listed as a peering",
                ));
            };
            if owner != id {
                return Err(contradiction(
                    &item.place(),
                    &place,
                    "a peering is listed under another VNet than its own",
                ));
            }
            let peering = item.peering(name)?;
            remotes.insert(peering.remote.clone());
            add_peering(deployed, owner, peering)?;
        }
        count = Some(remotes.len());
    }
    let space = item.space("addressSpace")?;
    let vnet = vnet(deployed, &id);
    if differ(vnet.address_space.as_ref(), space.as_ref()) {
        let first = vnet.listed.as_ref().map_or(&place, |(first, _)| first);
        return Err(contradiction(
            &place,
            first,
            &format!("`{}` has two address spaces", id.name),
        ));
    }
    vnet.id = id;
    vnet.address_space = vnet.address_space.take().or(space);
    // The shortest list is the one that another entry would contradict.
    vnet.listed = [vnet.listed.take(), count.map(|count| (place, count))]
        .into_iter()
        .flatten()
        .min_by_key(|(_, count)| *count);
    Ok(())
}

/// Fails if a VNet's own list lacks a peering that another entry gives it, or if it has two of one name.
pub fn check_lists(deployed: &Deployed) -> Result<(), Diagnostic> {
    let problems = deployed.vnets.values().filter_map(|vnet| {
        let mut names = BTreeMap::new();
        for peering in vnet.peerings.values() {
            if let Some(first) = names.insert(peering.name().to_lowercase(), &peering.place) {
                return Some(contradiction(
                    &peering.place,
                    first,
                    &format!("`{}` has two remote VNets", peering.name()),
                ));
            }
        }
        let (place, _) = vnet
            .listed
            .as_ref()
            .filter(|(_, count)| *count < vnet.peerings.len())?;
        let cause = format!(
            "`{}` is listed without a peering that it has elsewhere",
            vnet.id.name
        );
        Some(contradiction(place, names.values().max()?, &cause))
    });
    problems.min().map_or(Ok(()), Err)
}

fn add_peering(
    deployed: &mut Deployed,
    owner: VnetId,
    peering: DeployedPeering,
) -> Result<(), Diagnostic> {
    vnet(deployed, &peering.remote);
    let vnet = vnet(deployed, &owner);
    if !vnet.is_covered() && vnet.address_space.is_none() {
        vnet.id = owner;
    }
    match vnet.peerings.entry(peering.remote.clone()) {
        Entry::Vacant(free) => drop(free.insert(Box::new(peering))),
        Entry::Occupied(first) => {
            let first = first.into_mut();
            let settings = first.settings.iter().zip(&peering.settings);
            if settings
                .into_iter()
                .any(|((_, a), (_, b))| a.normalised() != b.normalised())
                || differ(first.state.as_ref(), peering.state.as_ref())
                || differ(first.sync_level.as_ref(), peering.sync_level.as_ref())
                || differ(first.remote_space.as_ref(), peering.remote_space.as_ref())
            {
                let cause = format!(
                    "the peering from `{}` to `{}` is given in two ways",
                    vnet.id.name, peering.remote.name
                );
                return Err(contradiction(&peering.place, &first.place, &cause));
            }
            first.state = first.state.take().or(peering.state);
            first.sync_level = first.sync_level.take().or(peering.sync_level);
            first.remote_space = first.remote_space.take().or(peering.remote_space);
        }
    }
    Ok(())
}

fn vnet<'a>(deployed: &'a mut Deployed, id: &VnetId) -> &'a mut DeployedVnet {
    deployed
        .vnets
        .entry(id.clone())
        .or_insert_with(|| DeployedVnet {
            id: id.clone(),

            address_space: None,
            listed: None,
            peerings: BTreeMap::new(),
        })
}

fn differ<T: PartialEq>(a: Option<&T>, b: Option<&T>) -> bool {
    a.zip(b).is_some_and(|(a, b)| a != b)
}

fn contradiction(place: &Place, other: &Place, cause: &str) -> Diagnostic {
    Diagnostic::new(place, format!("the dump contradicts itself: {cause}"))
        .note(format!("compare {other}"))
        .help("dump everything again at one time, and leave out the older files")
}
