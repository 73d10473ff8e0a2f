mock_provider "azurerm" {}

variables {
  bootstrap     = { location = "uksouth", resource_group_name = "app" }
  vnet_name     = "orders"
  address_space = ["10.10.0.0/16", "fd00:10::/48"]
}

run "the_vnet_goes_where_the_bootstrap_says" {
  command = plan

  assert {
    condition     = azurerm_virtual_network.main.resource_group_name == "app" && azurerm_virtual_network.main.location == "uksouth"
    error_message = "The group and location come from the bootstrap."
  }

  assert {
    condition     = output.peering.module_output && output.peering.vnet_name == "orders" && output.peering.resource_group_name == "app" && output.peering.address_space == tolist(var.address_space)
    error_message = "The peering output describes the VNet before it exists."
  }
}

run "optional_inputs_reach_their_resources" {
  command = plan

  variables {
    resource_group_name = "shared"
    dns_servers         = ["10.2.0.5", "10.2.0.4"]
    tags                = { team = "orders" }
    subnets             = { app = { address_prefixes = ["10.10.1.0/24"] } }
  }

  assert {
    condition     = azurerm_virtual_network.main.resource_group_name == "shared" && output.peering.resource_group_name == "shared"
    error_message = "resource_group_name beats the bootstrap's."
  }

  assert {
    condition     = azurerm_virtual_network.main.dns_servers == tolist(var.dns_servers) && azurerm_virtual_network.main.tags.team == "orders"
    error_message = "DNS servers keep their order, and tags are set."
  }

  assert {
    condition     = azurerm_subnet.main["app"].resource_group_name == "shared" && one(azurerm_subnet.main["app"].address_prefixes) == "10.10.1.0/24"
    error_message = "A subnet goes in the VNet's group."
  }
}

run "malformed_inputs" {
  command = plan

  variables {
    vnet_name           = "o"
    resource_group_name = "app."
    address_space       = []
    dns_servers         = ["dns.internal"]
    subnets             = { app = { address_prefixes = ["10.10.1.0"] } }
  }

  expect_failures = [var.vnet_name, var.resource_group_name, var.address_space, var.dns_servers, var.subnets]
}
