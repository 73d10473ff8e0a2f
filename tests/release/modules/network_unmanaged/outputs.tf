output "peering" {
  description = "This VNet as a side of the network_peering module, which looks it up."

  value = {
    subscription_id     = var.subscription_id
    resource_group_name = var.resource_group_name
    vnet_name           = var.vnet_name
    module_output       = false
    fail_if_not_found   = var.fail_if_not_found
    override            = { name = var.vnet_peering_name_override }
  }
}
