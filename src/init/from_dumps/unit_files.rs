//! The files of a unit of a new estate.

use super::{topology::Topology, units::PlannedUnit};
use crate::{
    adopt::Adoption,
    diagnostic::Result,
    model::{IMPORTS_FILE, Marker},
    render::hcl::string,
};

pub const NETWORKS: &str = "main.tf";
pub const OVERRIDES: &str = ".peering_overrides.yml";

const INCLUDES: &str = r#"include "peering" {
  path = find_in_parent_folders("hooks.hcl")
}

include "retry" {
  path = find_in_parent_folders("retry.hcl")
}

include "state" {
  path = find_in_parent_folders("state.hcl")
}
"#;

const INTRODUCTION: &str = "\
# Terraform manages only the peerings of these VNets. Each links to the hubs of its region in
# peering_config.json, and .peering_overrides.yml says where it differs.
";

/// Each file's name and content, in the order in which they are to be written.
pub fn all(
    unit: &PlannedUnit,
    topology: &Topology<'_>,
    adoption: &Adoption<'_>,
) -> Result<Vec<(&'static str, String)>> {
    let files = [
        (NETWORKS, Some(networks(unit, topology))),
        ("providers.tf", Some(providers(unit))),
        (OVERRIDES, adoption.overrides_file()?),
        (IMPORTS_FILE, adoption.imports_file()),
        ("terragrunt.hcl", Some(INCLUDES.to_owned())),
    ];
    let present = files
        .into_iter()
        .filter_map(|(name, content)| Some((name, content?)));
    Ok(present.collect())
}

pub fn networks(unit: &PlannedUnit, topology: &Topology<'_>) -> String {
    let blocks = unit.networks.iter().map(|(vnet, label)| {
        let (vnet, marker) = (&topology.vnets[*vnet], Marker::UNMANAGED);
        let id = vnet.id();
        let [subscription, group, name, region] =
            [&*unit.subscription, &id.group, &id.name, &vnet.region].map(string);
        format!(
            r#"
module "{label}" {{
  source = "git::https://{marker}"

  subscription_id     = {subscription}
  resource_group_name = {group}
  vnet_name           = {name}
  peer_region         = {region}
}}
"#
        )
    });
    blocks.fold(INTRODUCTION.to_owned(), |text, block| text + &block)
}

fn providers(unit: &PlannedUnit) -> String {
    let subscription = string(&unit.subscription);
    format!(
        r#"terraform {{
  required_providers {{
    azurerm = {{
      source  = "hashicorp/azurerm"
      version = "~> 4.0"
    }}
  }}
}}

# genpeer writes the providers for the subscriptions at the far end of each link.
provider "azurerm" {{
  subscription_id                 = {subscription}
  resource_provider_registrations = "none"

  features {{}}
}}
"#
    )
}
