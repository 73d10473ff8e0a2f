# The two peerings. Their resource group and VNet name are spelled as in the inputs, never as
# Azure returns them, because import IDs use that spelling and a change of case replaces a peering.

resource "azurerm_virtual_network_peering" "hub" {
  provider = azurerm.hub
  count    = local.skipped ? 0 : 1

  name                 = local.settings.hub.name
  resource_group_name  = var.vnet_hub.resource_group_name
  virtual_network_name = var.vnet_hub.vnet_name

  # The condition is unknown while either VNet is being replaced, which replaces this side and so
  # the other. It has to: Azure deletes a VNet's peerings with it, though its ID stays the same.
  remote_virtual_network_id = alltrue(values(local.given_id_matches)) ? local.remote_vnet_id.hub : null

  allow_virtual_network_access           = local.settings.hub.allow_virtual_network_access
  allow_forwarded_traffic                = local.settings.hub.allow_forwarded_traffic
  allow_gateway_transit                  = local.settings.hub.allow_gateway_transit
  use_remote_gateways                    = local.settings.hub.use_remote_gateways
  peer_complete_virtual_networks_enabled = local.settings.hub.peer_complete_virtual_networks_enabled
  only_ipv6_peering_enabled              = local.settings.hub.only_ipv6_peering_enabled
  local_subnet_names                     = local.settings.hub.local_subnet_names
  remote_subnet_names                    = local.settings.hub.remote_subnet_names
  triggers                               = local.triggers.hub

  # These guard both sides, so that a bad spoke side never leaves half a link.
  lifecycle {
    precondition {
      condition     = local.provider_matches.hub
      error_message = "The provider azurerm.hub points at subscription ${local.provider_subscription.hub}, but ${var.vnet_hub.vnet_name} is in subscription ${local.subscription.hub}."
    }

    precondition {
      condition     = local.provider_matches.spoke
      error_message = "The provider azurerm.spoke points at subscription ${local.provider_subscription.spoke}, but ${var.vnet_spoke.vnet_name} is in subscription ${local.subscription.spoke}."
    }

    precondition {
      condition     = alltrue(values(local.given_id_matches))
      error_message = "A vnet_id names another VNet than its side's provider, resource_group_name and vnet_name do. Expected ${local.vnet_id.hub} and ${local.vnet_id.spoke}."
    }

    precondition {
      condition     = lower(local.vnet_id.hub) != lower(local.vnet_id.spoke)
      error_message = "${var.vnet_hub.vnet_name} cannot peer with itself."
    }

    # The provider does not check names, so Azure would refuse one halfway through the apply.
    precondition {
      condition     = alltrue([for side in local.settings : can(regex("^[[:alnum:]]([\\w.-]{0,78}\\w)?$", side.name))])
      error_message = "A peering name must be 1-80 letters, digits and _ . -, start with a letter or digit, and end with one or _. The hub side is \"${local.settings.hub.name}\" and the spoke side \"${local.settings.spoke.name}\"; set override.name."
    }

    precondition {
      condition     = !(local.use_remote_gateways.hub && local.use_remote_gateways.spoke)
      error_message = "Only one side of a link can set use_remote_gateways."
    }

    precondition {
      condition     = alltrue([for side, other in local.other : local.settings[other].allow_gateway_transit if local.use_remote_gateways[side]])
      error_message = "One side sets use_remote_gateways, but the other sets allow_gateway_transit = false."
    }
  }
}

resource "azurerm_virtual_network_peering" "spoke" {
  provider = azurerm.spoke
  count    = local.skipped ? 0 : 1

  name                      = local.settings.spoke.name
  resource_group_name       = var.vnet_spoke.resource_group_name
  virtual_network_name      = var.vnet_spoke.vnet_name
  remote_virtual_network_id = local.remote_vnet_id.spoke

  allow_virtual_network_access           = local.settings.spoke.allow_virtual_network_access
  allow_forwarded_traffic                = local.settings.spoke.allow_forwarded_traffic
  allow_gateway_transit                  = local.settings.spoke.allow_gateway_transit
  use_remote_gateways                    = local.settings.spoke.use_remote_gateways
  peer_complete_virtual_networks_enabled = local.settings.spoke.peer_complete_virtual_networks_enabled
  only_ipv6_peering_enabled              = local.settings.spoke.only_ipv6_peering_enabled
  local_subnet_names                     = local.settings.spoke.local_subnet_names
  remote_subnet_names                    = local.settings.spoke.remote_subnet_names
  triggers                               = local.triggers.spoke

  # The hub must allow gateway transit before the spoke may use it.
  depends_on = [azurerm_virtual_network_peering.hub]

  lifecycle {
    # Deleting the hub side leaves this one Disconnected, and Azure then refuses the new hub side.
    # The ID changes only on replacement, so an update of the hub side does not fire this.
    replace_triggered_by = [azurerm_virtual_network_peering.hub[count.index].id]
  }
}
