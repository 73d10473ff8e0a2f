# With manage = "spoke", both providers are the spoke's.

mock_provider "azurerm" {
  alias = "hub"

  mock_data "azurerm_client_config" {
    defaults = { subscription_id = "bbbbbbbb-3333-4333-8333-333333333333" }
  }
}

mock_provider "azurerm" {
  alias = "spoke"

  mock_data "azurerm_client_config" {
    defaults = { subscription_id = "bbbbbbbb-3333-4333-8333-333333333333" }
  }

  mock_data "azurerm_virtual_network" {
    defaults = { address_space = ["10.10.0.0/16"] }
  }
}

variables {
  manage     = "spoke"
  vnet_hub   = { subscription_id = "aaaaaaaa-1111-4111-8111-111111111111", resource_group_name = "edge", vnet_name = "partner", fail_if_not_found = false }
  vnet_spoke = { resource_group_name = "app", vnet_name = "orders", address_space = ["10.10.0.0/16"], module_output = true }
}

run "only_our_side_is_made_and_nothing_is_looked_up" {
  command = plan

  assert {
    condition     = length(azurerm_virtual_network_peering.hub) == 0 && output.hub_peering_id == null && output.peered
    error_message = "There is a link, with no hub side."
  }

  assert {
    condition     = length(data.azurerm_virtual_network.hub) + length(data.azurerm_resources.hub) == 0
    error_message = "The far VNet is neither listed nor read."
  }

  assert {
    condition     = azurerm_virtual_network_peering.spoke[0].remote_virtual_network_id == "/subscriptions/aaaaaaaa-1111-4111-8111-111111111111/resourceGroups/edge/providers/Microsoft.Network/virtualNetworks/partner"
    error_message = "The far VNet keeps its own subscription, whatever the provider's is."
  }

  assert {
    condition     = azurerm_virtual_network_peering.spoke[0].triggers == null
    error_message = "There is nothing to sync from."
  }
}

run "the_name_of_the_far_side_is_not_judged" {
  command = plan

  variables {
    vnet_hub   = { resource_group_name = "edge", vnet_name = "a-partner-network-with-a-very-long-name-1" }
    vnet_spoke = { resource_group_name = "app", vnet_name = "an-orders-network-with-a-very-long-name", module_output = true, override = { name = "out" } }
  }

  assert {
    condition     = azurerm_virtual_network_peering.spoke[0].name == "out"
    error_message = "Our side has the name that it was given."
  }
}

run "a_stated_overlap_is_a_warning_where_the_link_may_be_deployed" {
  command = plan

  variables {
    vnet_hub = { resource_group_name = "edge", vnet_name = "partner", address_space = ["10.0.0.0/8"] }
  }

  expect_failures = [check.stated_space_is_free]
}

# Refusals.

run "a_stated_overlap_where_our_vnet_shows_no_such_link" {
  command = plan

  variables {
    vnet_hub   = { resource_group_name = "edge", vnet_name = "partner", address_space = ["10.0.0.0/8"] }
    vnet_spoke = { resource_group_name = "app", vnet_name = "orders" }
  }

  expect_failures = [azurerm_virtual_network_peering.spoke]
}

run "our_provider_in_another_subscription" {
  command = plan

  variables {
    vnet_spoke = { resource_group_name = "app", vnet_name = "orders", subscription_id = "cccccccc-4444-4444-8444-444444444444" }
  }

  expect_failures = [azurerm_virtual_network_peering.spoke]
}

run "a_malformed_name_for_our_side" {
  command = plan

  variables {
    vnet_spoke = { resource_group_name = "app", vnet_name = "orders", override = { name = "to partner" } }
  }

  expect_failures = [azurerm_virtual_network_peering.spoke]
}

run "a_link_to_itself" {
  command = plan

  variables {
    vnet_hub = { resource_group_name = "APP", vnet_name = "orders" }
  }

  expect_failures = [azurerm_virtual_network_peering.spoke]
}

run "a_gateway_whose_transit_is_said_to_be_forbidden" {
  command = plan

  variables {
    options  = { use_remote_gateways = true }
    vnet_hub = { resource_group_name = "edge", vnet_name = "partner", override = { allow_gateway_transit = false } }
  }

  expect_failures = [azurerm_virtual_network_peering.spoke]
}

run "an_unknown_value_of_manage" {
  command = plan

  variables {
    manage = "none"
  }

  expect_failures = [var.manage]
}
