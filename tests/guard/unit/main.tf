variable "location" {
  default = "uksouth"
}

module "bs_uks" {
  source              = "git::https://BOOTSTRAP_MODULE"
  resource_group_name = "orders-rg"
  location            = var.location
}

module "orders" {
  source            = "git::https://NETWORK_MODULE"
  bootstrap         = module.bs_uks
  vnet_name         = "orders"
  address_space     = ["10.10.0.0/16"]
  generate_peerings = true
}

resource "azurerm_virtual_network_peering" "by_hand" {
  name                      = "to-partner"
  resource_group_name       = "shop-rg"
  virtual_network_name      = "shop"
  remote_virtual_network_id = "/subscriptions/44444444-4444-4444-8444-444444444444/resourceGroups/edge/providers/Microsoft.Network/virtualNetworks/partner"
  allow_forwarded_traffic   = true
}

resource "terraform_data" "password" {
  input = "hunter2"
}

provider "azurerm" {
  subscription_id = "33333333-3333-4333-8333-333333333333"
  features {}
}
