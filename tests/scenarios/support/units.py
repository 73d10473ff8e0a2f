"""The files of units, as a team would write them."""

import json

from support.azure import WORKLOADS

INCLUDE = 'include "peering" {\n  path = find_in_parent_folders("hooks.hcl")\n}\n'


def start(estate):
    """Lay out the shipped hook, config and modules, with `fail_on_missing_hub` left at its default."""
    estate.copy("hooks.hcl.example", "hooks.hcl")
    estate.copy("peering_config.example.json", "peering_config.json")
    estate.edit("peering_config.json", ',\n  "fail_on_missing_hub": true', "")
    estate.copy("modules")


def add_unit(estate, folder, *blocks, overrides=None, subscription=WORKLOADS):
    estate.write(f"{folder}/terragrunt.hcl", INCLUDE)
    estate.write(f"{folder}/providers.tf", provider(subscription))
    estate.write(f"{folder}/main.tf", "\n".join(blocks))
    if overrides:
        estate.write(f"{folder}/.peering_overrides.yml", overrides)


def provider(subscription, alias=None):
    alias = f'  alias           = "{alias}"\n' if alias else ""
    return f'provider "azurerm" {{\n{alias}  subscription_id = "{subscription}"\n  features {{}}\n}}\n'


def module(label, source, **arguments):
    """A module block. The arguments are HCL expressions."""
    lines = "".join(f"  {name} = {value}\n" for name, value in {"source": json.dumps(source), **arguments}.items())
    return f'module "{label}" {{\n{lines}}}\n'


def bootstrap(group):
    return module("bs_uks", "git::https://BOOTSTRAP_MODULE", location='"uksouth"', resource_group_name=f'"{group}"')


def managed(label, vnet, **arguments):
    defaults = {
        "bootstrap": "module.bs_uks",
        "vnet_name": json.dumps(vnet.name),
        "address_space": json.dumps(vnet.space),
        "generate_peerings": "true",
    }
    return module(label, "git::https://NETWORK_MODULE", **{**defaults, **arguments})


def unmanaged(label, vnet, **arguments):
    defaults = {
        "subscription_id": json.dumps(vnet.subscription),
        "resource_group_name": json.dumps(vnet.group),
        "vnet_name": json.dumps(vnet.name),
        "peer_region": '"uks"',
    }
    return module(label, "git::https://NETWORK_UNMANAGED_MODULE", **{**defaults, **arguments})


def import_block(address, resource_id):
    return f'import {{\n  to = {address}\n  id = "{resource_id}"\n}}\n'
