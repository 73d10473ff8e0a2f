module "bs_uks" {
  source = "git::https://BOOTSTRAP_MODULE"

  location            = "uksouth"
  resource_group_name = "net-uks"
}

# A hub, which links to the other hub and not to itself.
module "transit" {
  source = "git::https://NETWORK_MODULE"

  bootstrap           = module.bs_uks
  resource_group_name = "net-uks"
  vnet_name           = "transit-uks"
  address_space       = ["10.1.0.0/16", "10.0.0.0/16"]
  generate_peerings   = true

  subnets = {
    GatewaySubnet = { address_prefixes = ["10.0.255.224/27"] }
    shared        = { address_prefixes = ["10.0.1.0/24"], service_endpoints = ["Microsoft.Storage"] }
  }
}

# A spoke in its hub's own unit.
module "tools" {
  source = "git::https://NETWORK_MODULE"

  bootstrap         = module.bs_uks
  vnet_name         = "tools-uks"
  address_space     = ["10.4.0.0/24"]
  generate_peerings = true
}
