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
  }

  expect_failures = [var.subscription_id, var.resource_group_name, var.vnet_name, var.peer_region, var.vnet_peering_name_override]
}
