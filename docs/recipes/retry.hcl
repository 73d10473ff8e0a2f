# Runs a command again when Azure refuses a peering because one of its VNets is busy: another unit
# is writing to the same hub, or something else to a subnet. The provider does not try again.
# Keep this file beside hooks.hcl, and put this in each terragrunt.hcl:
#
#   include "retry" {
#     path = find_in_parent_folders("retry.hcl")
#   }
#
# One `errors` block replaces another, without a word. If a unit or a file that it includes has one
# of its own, either move these two `retry` blocks into that one, or add `merge_strategy = "deep"`
# to this include and to every other whose file has an `errors` block.
#
# A saved plan cannot be tried twice: once part of it is applied, the next attempt stops with
# "Saved plan is stale". Plan and apply again, or apply saved plans with `--parallelism 1`, so that
# units at least do not collide with each other.

errors {
  retry "busy_vnet" {
    retryable_errors   = ["AnotherOperationInProgress", "ReferencedResourceNotProvisioned"]
    max_attempts       = 5
    sleep_interval_sec = 20
  }

  # An `errors` block turns off the retries that Terragrunt makes by default, unless it lists them.
  retry "terragrunt_defaults" {
    retryable_errors   = get_default_retryable_errors()
    max_attempts       = 3
    sleep_interval_sec = 5
  }
}
