include "peering" {
  path = find_in_parent_folders("hooks.hcl")
}

terraform {
  source = "../../blueprints/shop"
}

inputs = {
  name    = "shop"
  peer    = true
  tenants = { red = "10.20.0.0/24", blue = "10.20.1.0/24" }
}
