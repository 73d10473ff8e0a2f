//! Which VNet of the dumps a network is.

use std::collections::{HashMap, HashSet};

use super::{Deployed, DeployedVnet, Obstacle};
use crate::{
    azure::{Name, SubscriptionId, VnetId},
    model::{Config, Network, Repeat},
};

pub const TELL_APART: &str =
    "state its `resource_group_name` and `subscription_id` under `networks`";

/// A name, with a resource group or a subscription where known.
type Description = (Name, Option<Name>, Option<SubscriptionId>);

pub struct Finder<'a> {
    deployed: &'a Deployed,
    /// Every partial description is a key, since thousands of VNets may share a name.
    described: HashMap<Description, Vec<&'a DeployedVnet>>,
    hubs: HashSet<&'a VnetId>,
}

impl<'a> Finder<'a> {
    pub fn new(config: &'a Config, deployed: &'a Deployed) -> Self {
        let mut described: HashMap<Description, Vec<&DeployedVnet>> = HashMap::new();
        for vnet in deployed.vnets.values() {
            let id = &vnet.id;
            for (group, subscription) in [
                (None, None),
                (Some(&*id.group), None),
                (None, Some(&*id.subscription)),
            ] {
                described
                    .entry(description(&id.name, group, subscription))
                    .or_default()
                    .push(vnet);
            }
        }
        Self {
            deployed,
            described,
            hubs: config.hubs().map(|hub| &hub.id).collect(),
        }
    }

    /// `None` if the dumps do not mention it.
    pub fn find(&self, network: &Network) -> Result<Option<&'a DeployedVnet>, Obstacle> {
        if network.repeat != Repeat::Once {
            let remedy =
                "give each VNet a block of its own, or write its overrides and imports yourself";
            return Err(Obstacle::new(
                "it has `count` or `for_each`, so it is not one VNet",
                remedy,
            ));
        }
        if let Some(id) = network.id() {
            return Ok(self.deployed.vnets.get(id));
        }
        let Some(name) = network.name.text() else {
            return Err(Obstacle::new(
                "its VNet's name is not known",
                "state its `vnet_name` under `networks`",
            ));
        };
        let description = description(name, network.group.text(), network.subscription.text());
        match self
            .described
            .get(&description)
            .map_or(&[][..], Vec::as_slice)
        {
            [] => Ok(None),
            [only] if self.hubs.contains(&only.id) => Err(Obstacle::new(
                format!("the only VNet named `{name}` is a hub, which it may or may not be"),
                TELL_APART,
            )),
            [only] => Ok(Some(only)),
            _ => Err(Obstacle::new(
                format!("the dump has several VNets named `{name}`"),
                TELL_APART,
            )),
        }
    }
}

fn description(name: &str, group: Option<&str>, subscription: Option<&str>) -> Description {
    (
        Name::new(name),
        group.map(Name::new),
        subscription.map(SubscriptionId::new),
    )
}
