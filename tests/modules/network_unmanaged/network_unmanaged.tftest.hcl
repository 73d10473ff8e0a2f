mock_provider "azurerm" {}

variables {
  subscription_id     = "44444444-4444-4444-8444-444444444444"
  resource_group_name = "WAREHOUSE-RG"
  vnet_name           = "warehouse"
  peer_region         = "uks"
}

run "defaults" {
  command = plan

  assert {
    condition     = !output.peering.module_output && output.peering.fail_if_not_found && output.peering.override.name == null
    error_message = "The VNet is read directly, and its side has the default name."
  }

  assert {
    condition     = output.peering.subscription_id == var.subscription_id && output.peering.resource_group_name == "WAREHOUSE-RG" && output.peering.vnet_name == "warehouse"
    error_message = "The VNet is described as it was spelled."
  }

  assert {
    condition     = output.peering.vnet_id == null && output.peering.address_space == null
    error_message = "The keys that a link in the same unit reads are always there."
  }
}

run "optional_inputs_reach_the_output" {
  command = plan

  variables {
    vnet_peering_name_override = "to-hub"
    fail_if_not_found          = false
  }

  assert {
    condition     = output.peering.override.name == "to-hub" && !output.peering.fail_if_not_found
    error_message = "The name and the kind of lookup are passed on."
  }
}

run "malformed_inputs" {
  command = plan

  variables {
    subscription_id            = "legacy"
    resource_group_name        = "a/b"
    vnet_name                  = "warehouse-"
    peer_region                = ""
    vnet_peering_name_override = "to hub"
    address_space              = ["10.0.0.0/33"]
  }

  expect_failures = [var.subscription_id, var.resource_group_name, var.vnet_name, var.peer_region, var.vnet_peering_name_override, var.address_space]
}

run "a_vnet_that_this_unit_builds" {
  command = plan

  variables {
    module_output = true
    vnet_id       = "/subscriptions/44444444-4444-4444-8444-444444444444/resourceGroups/WAREHOUSE-RG/providers/Microsoft.Network/virtualNetworks/warehouse"
    address_space = ["172.16.0.0/20"]
  }

  assert {
    condition     = output.peering.module_output && output.peering.vnet_id == var.vnet_id && one(output.peering.address_space) == "172.16.0.0/20"
    error_message = "The ID and the space are passed on, in place of a lookup."
  }
}

run "module_output_without_an_id" {
  command = plan

  variables {
    module_output = true
    address_space = ["172.16.0.0/20"]
  }

  expect_failures = [output.peering]
}

run "module_output_without_a_space" {
  command = plan

  variables {
    module_output = true
    vnet_id       = "/subscriptions/44444444-4444-4444-8444-444444444444/resourceGroups/WAREHOUSE-RG/providers/Microsoft.Network/virtualNetworks/warehouse"
  }

  expect_failures = [output.peering]
}
