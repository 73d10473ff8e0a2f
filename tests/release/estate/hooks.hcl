# Runs genpeer before every Terraform command that reads the configuration. Keep this file as
# hooks.hcl at the top of the estate, have genpeer on PATH, and put this in each terragrunt.hcl:
#
#   include "peering" {
#     path = find_in_parent_folders("hooks.hcl")
#   }
#
# Order: if another hook resolves the git::https://NAME markers, genpeer's must come first. The
# peerings.tf that it writes holds PEERING_MODULE markers, and a resolver that has already run
# would leave those for Terraform to clone.
#
# The generated files belong in .gitignore: peerings.tf, peer-providers.tf and override.tf.

terraform {
  before_hook "genpeer" {
    # Not only init: Terragrunt does not run that again after an edit to peering_config.json.
    commands = [
      "apply", "console", "destroy", "get", "graph", "import", "init", "modules", "plan",
      "providers", "query", "refresh", "show", "state", "taint", "test", "untaint", "validate",
    ]

    # Hooks run in a cache copy that lacks the unit's dotfiles; --unit says where they are.
    execute = ["genpeer", "--unit", get_terragrunt_dir()]
  }
}
