# Its links were made by hand, and adopted.
module "line" {
  source = "git::https://NETWORK_UNMANAGED_MODULE"

  subscription_id     = "44444444-4444-4444-8444-444444444444"
  resource_group_name = "plant-rg"
  vnet_name           = "line-1"
  peer_region         = "uks"
}

# Its link was made by Terraform.
module "depot" {
  source = "git::https://NETWORK_UNMANAGED_MODULE"

  subscription_id            = "44444444-4444-4444-8444-444444444444"
  resource_group_name        = "depot"
  vnet_name                  = "depot"
  peer_region                = "ukw"
  vnet_peering_name_override = "to-hub"
}
