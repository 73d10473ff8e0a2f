variable "name" {
  type = string
}

variable "peer" {
  type = bool
}

variable "tenants" {
  type = map(string)
}

locals {
  west = "ukw"
}

module "bs_uks" {
  source = "git::https://BOOTSTRAP_MODULE"

  location            = "uksouth"
  resource_group_name = "${var.name}-uks"
}

module "west" {
  source = "git::https://BOOTSTRAP_MODULE"

  region              = "ukw"
  location            = "ukwest"
  resource_group_name = "${var.name}-${local.west}"
}

# Its name and its switch are computed, and stated under `networks`.
module "web" {
  source = "git::https://NETWORK_MODULE"

  bootstrap         = module.bs_uks
  vnet_name         = "${var.name}-web"
  address_space     = ["10.10.0.0/16"]
  generate_peerings = var.peer
}

moved {
  from = module.front
  to   = module.web
}

# The names of the rest are computed, and not stated.
module "batch" {
  source = "git::https://NETWORK_MODULE"

  bootstrap         = module.west
  vnet_name         = "${var.name}-batch"
  address_space     = ["10.11.0.0/16"]
  generate_peerings = true
}

module "tenant" {
  source   = "git::https://NETWORK_MODULE"
  for_each = var.tenants

  bootstrap         = module.west
  vnet_name         = "${var.name}-${each.key}"
  address_space     = [each.value]
  generate_peerings = true
}

module "lab" {
  source = "git::https://NETWORK_MODULE"
  count  = 2

  bootstrap         = module.bs_uks
  vnet_name         = "${var.name}-lab-${count.index}"
  address_space     = [cidrsubnet("10.30.0.0/16", 8, count.index)]
  generate_peerings = true
}
