# Makes `terragrunt run --all` build each hub before its spokes, and destroy it after them.
# Keep this file beside hooks.hcl, give each hub its `unit` in peering_config.json, and put this
# in each terragrunt.hcl:
#
#   include "order" {
#     path = find_in_parent_folders("order.hcl")
#   }

dependencies {
  paths = jsondecode(run_cmd("--terragrunt-quiet", "genpeer", "deps", "-C", get_terragrunt_dir()))
}
