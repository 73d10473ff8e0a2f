use std::sync::Arc;

use ipnet::IpNet;

use super::{Dir, Hub, Link};
use crate::{
    azure::{self, VnetId},
    diagnostic::{Located, Place},
};

/// What is known of one of a network's values.
#[derive(Clone, Debug)]
pub enum Fact<T> {
    Absent,
    /// An expression, written at this place.
    Computed(Place),
    Known(Located<T>),
}

impl<T> Fact<T> {
    pub fn known(&self) -> Option<&Located<T>> {
        if let Self::Known(value) = self {
            Some(value)
        } else {
            None
        }
    }

    pub fn is_computed(&self) -> bool {
        matches!(self, Self::Computed(_))
    }
}

impl Fact<String> {
    pub fn text(&self) -> Option<&str> {
        self.known().map(|text| text.as_str())
    }

    /// Whether the value is the same name as `other`, if that can be told.
    pub fn is(&self, other: &str) -> Option<bool> {
        self.text().map(|text| azure::same(text, other))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NetworkKind {
    Managed,
    Unmanaged,
    /// Its block is out of sight, and only `networks` in the overrides tells of it.
    Unseen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeat {
    Once,
    ForEach,
    /// With its value, if that is a literal.
    Count(Option<usize>),
}

#[derive(Debug)]
pub struct Network {
    pub label: String,
    pub kind: NetworkKind,
    pub place: Place,
    pub repeat: Repeat,
    pub name: Fact<String>,
    pub group: Fact<String>,
    /// The bootstrap block's literal group. It may not be the VNet's, so it only tells how to spell a group.
    pub bootstrap_group: Option<String>,
    pub subscription: Fact<String>,
    pub address_space: Fact<Vec<IpNet>>,
    /// An unmanaged network's `vnet_peering_name_override`.
    pub name_override: Fact<String>,
    /// What `azurerm.spoke` is, such as `azurerm.identity`.
    pub provider: String,
    /// The hub that this network is.
    pub hub: Option<Arc<Hub>>,
    /// Equal for two networks or hubs only if they are known to be one VNet.
    pub key: String,
    /// Set if the network peers.
    pub region: Option<String>,
    /// One for each other hub of the region, the excluded ones too.
    pub links: Vec<Link>,
}

impl Network {
    /// How many VNets the block stands for, if that can be told.
    pub fn instances(&self) -> Option<usize> {
        match self.repeat {
            _ if self.kind == NetworkKind::Unseen => None,
            Repeat::Once => Some(1),
            Repeat::Count(count) => count,
            Repeat::ForEach => None,
        }
    }

    /// Whether the VNet is sure to exist, so that a clash with it is a real one.
    pub fn is_certain(&self) -> bool {
        self.instances().is_some_and(|count| count > 0)
    }

    /// The VNet's ID, if all of it is known.
    pub fn id(&self) -> Option<VnetId> {
        let part = |fact: &Fact<String>, of_hub: fn(&VnetId) -> &String| {
            fact.text()
                .map(str::to_owned)
                .or_else(|| Some(of_hub(&self.hub.as_ref()?.id).clone()))
        };
        Some(VnetId {
            subscription: part(&self.subscription, |id| &id.subscription)?,
            group: part(&self.group, |id| &id.group)?,
            name: part(&self.name, |id| &id.name)?,
        })
    }

    /// Whether the network has this VNet's name, and nothing known of it says that it is another.
    pub fn may_be(&self, vnet: &VnetId) -> bool {
        self.name.is(&vnet.name) == Some(true)
            && self.group.is(&vnet.group) != Some(false)
            && self.subscription.is(&vnet.subscription) != Some(false)
    }

    /// Whether the network, which is in `unit`, is known to be this hub.
    pub fn is_hub(&self, hub: &Hub, unit: &Dir) -> bool {
        self.may_be(&hub.id) && (self.group.known().is_some() || hub.is_built_by(unit))
    }

    pub fn live_links(&self) -> impl Iterator<Item = &Link> {
        self.links.iter().filter(|link| !link.entry.is_excluded())
    }
}
