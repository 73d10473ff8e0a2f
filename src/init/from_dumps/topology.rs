//! The VNets of the dumps that have a peering or are the target of one, and who is peered with
//! whom.

use foldhash::HashMap;

use super::names;
use crate::{
    azure::{self, NameKind, VnetId},
    deployed::{Deployed, DeployedPeering, DeployedVnet},
    diagnostic::Diagnostic,
};

/// The region of a VNet whose dump gives no `location`, as a list of peerings does not.
pub const NO_REGION: &str = "unknown";

pub struct Topology<'a> {
    /// In the order of their IDs. Everything else refers to a VNet by its position here.
    pub vnets: Vec<TenantVnet<'a>>,
}

pub struct TenantVnet<'a> {
    pub deployed: &'a DeployedVnet,
    pub region: String,
    /// In order, whichever of the two VNets has the peering.
    pub peers: Vec<usize>,
}

impl<'a> TenantVnet<'a> {
    pub fn id(&self) -> &'a VnetId {
        &self.deployed.id
    }

    /// Whether a unit could manage peerings of this VNet.
    pub fn can_be_network(&self) -> bool {
        self.deployed.service.is_none() && !self.deployed.peerings.is_empty()
    }

    /// This VNet's own peering to another.
    pub fn side(&self, other: &Self) -> Option<&'a DeployedPeering> {
        self.deployed.peerings.get(other.id())
    }
}

impl<'a> Topology<'a> {
    pub fn of(deployed: &'a Deployed) -> Result<Self, Diagnostic> {
        let peerings = || {
            let vnets = deployed.vnets.values();
            vnets.flat_map(|vnet| vnet.peerings.values().map(move |side| (&vnet.id, side)))
        };
        let mut positions: HashMap<&VnetId, usize> = HashMap::default();
        for (own, side) in peerings() {
            for id in [own, &side.remote] {
                if positions.insert(id, 0).is_none() {
                    check(id, side)?;
                }
            }
        }
        let mut vnets = Vec::with_capacity(positions.len());
        for vnet in deployed.vnets.values() {
            if let Some(position) = positions.get_mut(&vnet.id) {
                *position = vnets.len();
                let region = vnet.location.as_deref().map(names::slug);
                vnets.push(TenantVnet {
                    deployed: vnet,
                    region: (region.filter(|region| !region.is_empty()))
                        .unwrap_or_else(|| NO_REGION.to_owned()),
                    peers: Vec::new(),
                });
            }
        }
        for (own, side) in peerings().filter(|(own, side)| **own != side.remote) {
            let (own, other) = (positions[own], positions[&side.remote]);
            vnets[own].peers.push(other);
            vnets[other].peers.push(own);
        }
        for vnet in &mut vnets {
            vnet.peers.sort_unstable();
            vnet.peers.dedup();
        }
        Ok(Self { vnets })
    }

    /// Each peered pair once.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        self.vnets.iter().enumerate().flat_map(|(own, vnet)| {
            let later = vnet.peers.iter().filter(move |&&peer| peer > own);
            later.map(move |&peer| [own, peer])
        })
    }
}

/// An ID that Azure cannot have issued would fail every plan of its unit.
fn check(id: &VnetId, peering: &DeployedPeering) -> Result<(), Diagnostic> {
    let rule = if !azure::is_guid(&id.subscription) {
        "a subscription's ID is a GUID".to_owned()
    } else if !NameKind::ResourceGroup.allows(&id.group) {
        NameKind::ResourceGroup.rule()
    } else if !NameKind::Vnet.allows(&id.name) {
        NameKind::Vnet.rule()
    } else {
        return Ok(());
    };
    let cause = format!("this peering names a VNet that Azure would refuse: {id}");
    Err(Diagnostic::new(&peering.place, cause)
        .note(rule)
        .help("dump it again, and leave the file as `az` writes it"))
}
