"""Terraform files that Terragrunt leaves out, removes or adds, against what a plan then sees."""

import json

import pytest

MODULE = """
    locals { name = "base" }
    output "name" { value = local.name }
    module "app" {
      source    = "git::https://NETWORK_MODULE"
      vnet_name = local.name
    }
"""
# It takes the marker's place for Terraform, so that the plan needs no provider.
STAND_IN = 'module "app" { source = "./network" }\n'


def generate(path, settings):
    return f"""
        generate "it" {{
          path      = "{path}"
          if_exists = "overwrite"
          contents  = "locals {{ name = \\"generated\\" }}"
          {settings}
        }}
    """


@pytest.mark.parametrize(
    ("copying", "blocks", "real", "ours"),
    [
        ("", "", "dev", "dev"),
        ('exclude_from_copy = ["dev_override.tf"]', "", "base", None),
        ("", generate("dev_override.tf", 'disable = true\nif_disabled = "remove"'), "base", "base"),
        ("", generate("z_override.tf", 'disable = run_cmd("echo", "no") == "yes"'), "generated", None),
    ],
    ids=["plain", "excluded", "removed", "maybe_generated"],
)
def test_a_name_is_the_plans_or_unknown(estate, copying, blocks, real, ours):
    estate.write("own/module/main.tf", MODULE)
    estate.write("own/module/a_override.tf", STAND_IN)
    estate.write("own/module/dev_override.tf", 'locals { name = "dev" }\n')
    estate.write("own/module/network/main.tf", 'variable "vnet_name" {}\n')
    estate.write("own/unit/terragrunt.hcl", f'terraform {{\nsource = "../module"\n{copying}\n}}\n{blocks}')

    [unit] = json.loads(estate.genpeer("show", "--format", "json", cwd="own/unit").stdout)["units"]

    assert unit["networks"][0]["vnet_name"] == ours
    assert f'name = "{real}"' in estate.terragrunt("own/unit", "plan", "-no-color").stdout
