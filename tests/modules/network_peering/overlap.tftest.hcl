# Which prefixes overlap. Both VNets are built by the unit, so nothing is read.

mock_provider "azurerm" {
  alias = "hub"
}

mock_provider "azurerm" {
  alias = "spoke"
}

variables {
  vnet_hub = { resource_group_name = "net", vnet_name = "transit", module_output = true, address_space = ["10.0.0.0/9", "fd00:0:0:100::/56"] }
}

run "neighbours_and_the_other_family_do_not" {
  command = plan

  variables {
    vnet_spoke = { resource_group_name = "app", vnet_name = "orders", module_output = true, address_space = ["10.128.0.0/24", "9.255.255.0/24", "fd00:0:0:200::/64", "a00::/9"] }
  }

  assert {
    condition     = length(azurerm_virtual_network_peering.spoke) == 1
    error_message = "The link is planned."
  }
}

run "the_last_prefix_inside_the_hub" {
  command = plan

  variables {
    vnet_spoke = { resource_group_name = "app", vnet_name = "orders", module_output = true, address_space = ["172.16.0.0/20", "10.127.255.0/24"] }
  }

  expect_failures = [azurerm_virtual_network_peering.hub]
}

run "an_ipv6_prefix_around_the_hub_in_another_spelling" {
  command = plan

  variables {
    vnet_spoke = { resource_group_name = "app", vnet_name = "orders", module_output = true, address_space = ["FD00:0000::/48"] }
  }

  expect_failures = [azurerm_virtual_network_peering.hub]
}
