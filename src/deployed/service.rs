//! The Azure services that make VNets and peerings of their own, which Terraform must leave alone.

use std::fmt;

use crate::azure::{self, VnetId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AzureService {
    Databricks,
    VirtualWan,
    NetworkManager,
}

impl AzureService {
    /// The service that owns a VNet. `looks_like_databricks` is what its tags or subnets say, if it
    /// was dumped.
    pub(super) fn of_vnet(id: &VnetId, looks_like_databricks: bool) -> Option<Self> {
        // A workspace's VNet always has this name, but so may anyone's, and its group may have any.
        if azure::same(&id.name, "workers-vnet")
            && (looks_like_databricks || id.group.lower().contains("databricks"))
        {
            return Some(Self::Databricks);
        }
        // A virtual hub is a VNet in one of Microsoft's subscriptions, and both its names end in a
        // GUID.
        let is_generated = |name: &str, prefix: &str| {
            let suffix = name.rsplit_once('_').map(|(_, suffix)| suffix);
            name.starts_with(prefix) && suffix.is_some_and(azure::is_guid)
        };
        (is_generated(id.name.lower(), "hv_") && is_generated(id.group.lower(), "rg_"))
            .then_some(Self::VirtualWan)
    }

    /// The service that gives its peerings such a name.
    pub(super) fn of_peering(name: &str) -> Option<Self> {
        let starts = |prefix: &str| {
            name.get(..prefix.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(prefix))
        };
        if starts("ANM_") {
            Some(Self::NetworkManager)
        } else {
            starts("RemoteVnetToHubPeering").then_some(Self::VirtualWan)
        }
    }
}

impl fmt::Display for AzureService {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Databricks => "Databricks",
            Self::VirtualWan => "Virtual WAN",
            Self::NetworkManager => "Network Manager",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{AzureService::*, *};

    const GUID: &str = "0a0a0a0a-1111-4111-8111-111111111111";

    #[test]
    fn a_name_that_anyone_might_choose_is_not_enough() {
        let (wan_group, wan_hub) = (format!("RG_west_{GUID}"), format!("HV_west_{GUID}"));
        for (group, name, marked, owner) in [
            (
                "Databricks-rg-ml-x1",
                "workers-vnet",
                false,
                Some(Databricks),
            ),
            ("managed", "workers-vnet", true, Some(Databricks)),
            ("batch", "workers-vnet", false, None),
            ("databricks-rg-ml", "injected", true, None),
            (&wan_group, &wan_hub, false, Some(VirtualWan)),
            ("RG_hyperv", "HV_hosts", false, None),
        ] {
            let id = VnetId::new(GUID, group, name);
            assert_eq!(AzureService::of_vnet(&id, marked), owner, "{id}");
        }
    }

    #[test]
    fn peerings_are_told_by_the_start_of_their_name() {
        for (name, owner) in [
            ("ANM_5F2A_hub_1", Some(NetworkManager)),
            ("remotevnettohubpeering_1", Some(VirtualWan)),
            ("ANM-hub", None),
            ("to_ANM_hub", None),
        ] {
            assert_eq!(AzureService::of_peering(name), owner, "{name}");
        }
    }
}
