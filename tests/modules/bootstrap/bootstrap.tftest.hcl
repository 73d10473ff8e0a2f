mock_provider "azurerm" {}

run "gives_what_a_network_needs" {
  command = plan

  variables {
    resource_group_name = "net-(prod)"
    location            = "uksouth"
    tags                = { team = "network" }
  }

  assert {
    condition     = output.resource_group_name == "net-(prod)" && output.location == "uksouth"
    error_message = "The outputs describe the group."
  }

  assert {
    condition     = azurerm_resource_group.main.tags.team == "network"
    error_message = "Tags are set."
  }
}

run "malformed_inputs" {
  command = plan

  variables {
    resource_group_name = "net."
    location            = " "
  }

  expect_failures = [var.resource_group_name, var.location]
}
