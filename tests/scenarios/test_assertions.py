"""The generated assertions and instance blocks, judged by the real engines on modules that need no provider."""

import json

import pytest

from support.azure import WORKLOADS
from support.engines import on_both, on_usual

NETWORK = """
    variable "bootstrap" {}
    variable "vnet_name" {}
    variable "generate_peerings" { default = false }
    output "peering" { value = { vnet_name = var.vnet_name } }
"""
PEERING = """
    terraform {
      required_providers {
        azurerm = { source = "hashicorp/azurerm", configuration_aliases = [azurerm.hub, azurerm.spoke] }
      }
    }
    variable "vnet_hub" {}
    variable "vnet_spoke" {}
    resource "terraform_data" "link" {
      input = "${var.vnet_spoke.vnet_name}>${try(var.vnet_hub.override.name, var.vnet_hub.vnet_name)}"
    }
"""
COUNTED = """
    variable "regions" {
      type    = list(string)
      default = ["uks", "ukw", "uks"]
    }
    provider "azurerm" {
      features {}
    }
    module "group" {
      source = "git::https://BOOTSTRAP_MODULE"
      count  = length(var.regions)
      region = var.regions[count.index]
    }
    module "spoke" {
      source            = "git::https://NETWORK_MODULE"
      count             = length(var.regions)
      bootstrap         = module.group[count.index]
      vnet_name         = "net${count.index}"
      generate_peerings = true
    }
"""


@pytest.fixture
def unit(estate):
    estate.write("own/bootstrap/main.tf", 'variable "region" {}\noutput "region" { value = var.region }\n')
    estate.write("own/network/main.tf", NETWORK)
    estate.write("own/peering/main.tf", PEERING)
    with estate.config() as config:
        config["modules"] = {
            f"{n.upper()}_MODULE": {"source": f"./own/{n}"} for n in ("bootstrap", "network", "peering")
        }
    return estate


def generate(unit, code):
    unit.write("app/main.tf", code)
    unit.genpeer(cwd="app")
    unit.terraform("app", "init")
    unit.terraform("app", "fmt", "-check", "-diff", "peerings.tf")


def links(plan):
    return {address.split(".")[1]: plan.after(address)["input"] for address in plan.resources}


def refusal(unit, variable):
    return " ".join(unit.terraform("app", "plan", "-var", variable, status=1).stderr.split())


@on_both
def test_counted_instances_keep_their_links_when_a_gap_among_them_closes(unit):
    unit.write("app/.peering_overrides.yml", "vnets: { 'spoke[2]': { transit-uks: { hub: { name: Legacy } } } }")
    generate(unit, COUNTED)

    assert links(unit.plan("app", via=unit.terraform)) == {
        **{f"spoke-directory-uks[{n}]": f"net{n}>directory-uks" for n in range(3)},
        'spoke-transit-uks["0"]': "net0>transit-uks",
        'spoke-transit-uks["2"]': "net2>Legacy",
    }
    assert "the region is not what" in refusal(unit, 'regions=["uks","uks","uks"]')
    assert "the set of instances is not what" in refusal(unit, 'regions=["uks","ukw","uks","uks"]')

    unit.apply_saved("app", via=unit.terraform)
    generate(unit, COUNTED.replace('"ukw"', '"uks"'))

    assert unit.plan("app", via=unit.terraform).changes == {"module.spoke-transit-uks[1].terraform_data.link": "create"}


def test_instances_that_are_alike_may_grow_but_not_move(unit):
    generate(unit, COUNTED.replace('"ukw"', '"uks"'))

    grown = unit.plan("app", "-var", f"regions={json.dumps(['uks'] * 4)}", via=unit.terraform)

    assert len(links(grown)) == 8
    assert "the region is not what" in refusal(unit, 'regions=["uks","uks","uks","ukw"]')


@on_usual
def test_what_the_overrides_give_the_only_instance_reaches_no_other(unit):
    unit.write("app/.peering_overrides.yml", "vnets: { 'spoke[0]': { transit-uks: { hub: { name: Legacy } } } }")
    generate(unit, COUNTED.replace('["uks", "ukw", "uks"]', '["uks"]'))

    assert links(unit.plan("app", via=unit.terraform))["spoke-transit-uks[0]"] == "net0>Legacy"
    assert "the set of instances is not what" in refusal(unit, 'regions=["uks","uks"]')


@on_usual
def test_a_stated_region_and_switch_are_checked_against_the_blocks_own(unit):
    code = """
        variable "region" { sensitive = true }
        variable "peer" {
          sensitive = true
          default   = true
        }
        module "bs_uks" {
          source = "git::https://BOOTSTRAP_MODULE"
          region = var.region
        }
        module "labelled" {
          source            = "git::https://NETWORK_MODULE"
          bootstrap         = module.bs_uks
          vnet_name         = "labelled"
          generate_peerings = true
        }
        module "stated" {
          source            = "git::https://NETWORK_MODULE"
          bootstrap         = { region = var.region }
          vnet_name         = "stated"
          generate_peerings = var.peer
        }
    """
    unit.write("app/.peering_overrides.yml", "networks: { stated: { region: uks, peer: true } }")
    unit.write("app/terraform.tfvars", 'region = "uksouth"\n')
    generate(unit, code + 'provider "azurerm" {\n  features {}\n}\n')

    assert len(links(unit.plan("app", via=unit.terraform))) == 4
    for label in ("labelled", "stated"):
        assert f"For module.{label}, the region is not what its bootstrap's label" in refusal(unit, "region=ukw")
    assert "`generate_peerings` is not what" in refusal(unit, "peer=false")


@pytest.mark.parametrize("engine", ["tofu"])
def test_links_use_their_networks_instances_of_a_provider(unit):
    code = """
        provider "azurerm" {
          alias    = "by_env"
          for_each = toset(["dev", "prod"])
          features {}
        }
        module "named" {
          source            = "git::https://NETWORK_MODULE"
          for_each          = { a = "dev", b = "prod" }
          providers         = { azurerm = azurerm.by_env[each.value] }
          bootstrap         = { region = "ukw" }
          vnet_name         = "named-${each.key}"
          generate_peerings = true
        }
        module "counted" {
          source            = "git::https://NETWORK_MODULE"
          count             = 2
          providers         = { azurerm = azurerm.by_env[["dev", "prod"][count.index]] }
          bootstrap         = { region = "ukw" }
          vnet_name         = "counted-${count.index}"
          generate_peerings = count.index == 1
        }
    """
    unit.append("own/peering/main.tf", 'data "azurerm_client_config" "spoke" {\n  provider = azurerm.spoke\n}\n')
    unit.copy("modules/network/versions.tf", "own/network/versions.tf")
    generate(unit, code.replace("features {}", f'subscription_id = "{WORKLOADS}"\n          features {{}}'))

    unit.terraform("app", "apply", "-auto-approve")

    resources = json.loads(unit.read("app/terraform.tfstate"))["resources"]
    used = {r["module"]: r["instances"][0].get("provider") or r["provider"] for r in resources if r["mode"] == "data"}
    assert {module: provider.split(".")[-1] for module, provider in used.items()} == {
        'module.named-directory-uks["a"]': 'by_env["dev"]',
        'module.named-directory-uks["b"]': 'by_env["prod"]',
        'module.counted-directory-uks["1"]': 'by_env["prod"]',
    }


def test_a_json_block_that_does_not_peer_is_checked_too(unit):
    network = {"source": "git::https://NETWORK_MODULE", "bootstrap": "${module.bs_uks}", "vnet_name": "app"}
    modules = {"app": {**network, "generate_peerings": '${var.stage == "prod"}'}}
    unit.write("app/app.tf.json", json.dumps({"variable": {"stage": {"default": "test"}}, "module": modules}))
    generate(unit, 'module "bs_uks" {\n  source = "git::https://BOOTSTRAP_MODULE"\n  region = "uks"\n}\n')

    unit.terraform("app", "plan", "-detailed-exitcode")
    assert "`generate_peerings` is not what" in refusal(unit, "stage=prod")


@pytest.mark.parametrize("engine", ["tofu"])
def test_a_block_that_opentofu_leaves_out_gets_no_links(unit):
    code = """
        variable "on" { default = false }
        module "spoke" {
          source            = "git::https://NETWORK_MODULE"
          bootstrap         = { region = "uks" }
          vnet_name         = "app"
          generate_peerings = true
          lifecycle { enabled = var.on }
        }
    """
    generate(unit, code)

    assert links(unit.plan("app", via=unit.terraform)) == {}
    assert "`enabled` is not what" in refusal(unit, "on=true")
