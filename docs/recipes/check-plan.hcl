# Fails `terragrunt plan` if the plan would cut connectivity. Needs sh. Keep this file beside
# hooks.hcl, and put this in each terragrunt.hcl:
#
#   include "check_plan" {
#     path = find_in_parent_folders("check-plan.hcl")
#   }
#
# CHECK_PLAN_FLAGS holds flags for `genpeer check-plan`, such as `--empty`, or `--allow ADDRESS`
# for an intended change.
#
# It guards plan only: apply the plan file that passed, since a bare apply makes a new plan.

locals {
  # Check the caller's own plan file if they name one, as -out=FILE or -out FILE.
  named     = flatten(regexall("(?m)^--?out[=\\n](.+)$", join("\n", get_terraform_cli_args())))
  plan_file = try(reverse(local.named)[0], "check-plan.tfplan")
}

terraform {
  extra_arguments "save_plan" {
    commands  = ["plan"]
    arguments = length(local.named) > 0 ? [] : ["-out=${local.plan_file}"]
  }

  # If the plan ends up elsewhere, the check must fail rather than pass on an old file.
  before_hook "forget_plan" {
    commands = ["plan"]
    execute  = ["rm", "-f", "--", local.plan_file]
  }

  after_hook "check_plan" {
    commands = ["plan"]
    execute = [
      "sh", "-fc", "\"$TG_CTX_TF_PATH\" show -json \"$1\" | genpeer check-plan $CHECK_PLAN_FLAGS -",
      "check-plan", local.plan_file,
    ]
  }
}
