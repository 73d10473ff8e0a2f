"""A unit that calls the modules itself, with neither genpeer nor Terragrunt."""

import json

from support.azure import CONNECTIVITY, WORKLOADS, Vnet
from support.estate import Estate
from support.plan import Plan
from support.units import module, provider

SPOKE = Vnet(WORKLOADS, "orders", "orders-uks", ("10.10.0.0/16",))
PROVIDERS = "{ azurerm.hub = azurerm.hub, azurerm.spoke = azurerm }"
ONE_SIDED = {"manage": '"spoke"', "providers": "{ azurerm.hub = azurerm, azurerm.spoke = azurerm }"}
VNET = "module.spoke.azurerm_virtual_network.main"


def described(vnet: Vnet, **more: object) -> str:
    where = {"subscription_id": vnet.subscription, "resource_group_name": vnet.group, "vnet_name": vnet.name}
    return json.dumps({**where, **more})


def peering(label: str, hub: str, spoke: str, **arguments: str) -> str:
    sides = {"vnet_hub": hub, "vnet_spoke": spoke, "providers": PROVIDERS}
    return module(label, "../modules/network_peering", **{**sides, **arguments})


def write_blocks(estate: Estate, *blocks: str) -> None:
    estate.write("unit/providers.tf", provider(WORKLOADS) + provider(CONNECTIVITY, "hub"))
    estate.write("unit/main.tf", "".join(blocks))


def write_unit(estate: Estate, hub: str, spoke: str, *blocks: str, **arguments: str) -> None:
    """A unit whose one link is `module.link`."""
    write_blocks(estate, peering("link", hub, spoke, **arguments), *blocks)


def network(**arguments: str) -> str:
    return module(
        "spoke",
        "../modules/network",
        bootstrap=json.dumps({"location": "uksouth", "resource_group_name": SPOKE.group}),
        vnet_name=json.dumps(SPOKE.name),
        address_space=json.dumps(SPOKE.space),
        **arguments,
    )


def plan(estate: Estate, *arguments: str) -> Plan:
    return estate.plan("unit", *arguments, via=estate.terraform)
