"""`adopt --state` takes over hand-written peerings with moves, and the plan is then empty."""

import json

from support import units
from support.azure import CONNECTIVITY, DIRECTORY, IDENTITY, TRANSIT, WORKLOADS, Vnet
from support.cloud import writes
from support.dumps import az_vnet_list
from support.engines import on_both
from support.plan import PEERING, side

WEB, PAY = (Vnet(WORKLOADS, "shop", name, (f"10.{n}.0.0/16",)) for n, name in enumerate(["web", "pay"], 10))
TOOLS = Vnet(WORKLOADS, "tools", "tools", ("10.12.0.0/16",))


def resource(label, name, vnet_name, group, remote, more=""):
    """A hand-written peering. The arguments are HCL expressions."""
    return f"""
resource "{PEERING}" "{label}" {{
  {more}
  name                      = {name}
  virtual_network_name      = {vnet_name}
  resource_group_name       = {group}
  remote_virtual_network_id = {remote}
  allow_forwarded_traffic   = true
}}
"""


def fixed(label, vnet, remote, more=""):
    return resource(label, *map(json.dumps, (label, vnet.name, vnet.group, remote.id)), more)


BY_HAND = "".join(
    [
        units.provider(CONNECTIVITY, "hubs"),
        resource(
            "down",
            '"to-${each.key}"',
            '"transit-uks"',
            '"net-uks"',
            "each.value",
            f'provider = azurerm.hubs\n  for_each = {{ web = "{WEB.id}", pay = "{PAY.id}" }}',
        ),
        resource("up", '"up"', '["web", "pay"][count.index]', '"shop"', f'"{TRANSIT.id}"', "count = 2"),
        units.module("pair", "./pair", for_each='toset(["tools"])'),
        fixed("dns", WEB, DIRECTORY),
    ]
)

# Each hand-written peering's ID, and the address that it is to get. The other side of `dns` is in no state.
MOVES = {
    f'{PEERING}.down["web"]': (TRANSIT.peering("to-web", WEB), side("shop-transit-uks", "hub", '["web"]')),
    f'{PEERING}.down["pay"]': (TRANSIT.peering("to-pay", PAY), side("shop-transit-uks", "hub", '["pay"]')),
    f"{PEERING}.up[0]": (WEB.peering("up", TRANSIT), side("shop-transit-uks", "spoke", '["web"]')),
    f"{PEERING}.up[1]": (PAY.peering("up", TRANSIT), side("shop-transit-uks", "spoke", '["pay"]')),
    f'module.pair["tools"].{PEERING}.there': (TOOLS.peering("there", PAY), side("shop-tools", "hub", '["pay"]')),
    f'module.pair["tools"].{PEERING}.back': (PAY.peering("back", TOOLS), side("shop-tools", "spoke", '["pay"]')),
    f"{PEERING}.dns": (WEB.peering("dns", DIRECTORY), side("shop-directory-uks", "spoke", '["web"]')),
}


@on_both
def test_hand_written_peerings_move_to_their_links(estate):
    estate.cloud.add(WEB, PAY, TOOLS, DIRECTORY.peering("web", WEB), *(peering for peering, _ in MOVES.values()))
    imports = (units.import_block(address, peering["id"]) for address, (peering, _) in MOVES.items())
    units.add_unit(estate, "shop", BY_HAND, *imports)
    estate.write("shop/pair/main.tf", fixed("there", TOOLS, PAY) + fixed("back", PAY, TOOLS))
    estate.apply("shop")
    estate.write("pulled.json", estate.terragrunt("shop", "state", "pull").stdout)
    estate.write("shown.json", estate.terragrunt("shop", "show", "-json").stdout)
    estate.write("vnets.json", az_vnet_list(estate.cloud, CONNECTIVITY, IDENTITY, WORKLOADS))
    estate.write("shop/shop.tf", units.unmanaged("shop", WEB, for_each='toset(["web", "pay"])', vnet_name="each.key"))

    def adopt(state, *flags):
        return estate.genpeer("adopt", "--all-links", "--state", f"../{state}", *flags, "../vnets.json", cwd="shop")

    assert adopt("shown.json", "--dry-run").stdout == adopt("pulled.json", "--dry-run").stdout
    report = adopt("pulled.json").stdout

    blocks = [f"{PEERING}.{name}" for name in ("dns", "down", "up")]
    blocks += [f"module.pair.{PEERING}.{name}" for name in ("back", "there")]
    assert "".join(f"  {block}\n" for block in blocks) in report
    estate.write("shop/main.tf", "")
    with estate.cloud.recording() as requests:
        plan = estate.plan("shop")
        estate.genpeer("check-plan", "--empty", "-", stdin=plan.text)
        estate.apply_saved("shop")
    assert plan.changes == {}
    assert plan.moves == {address: target for address, (_, target) in MOVES.items()}
    assert plan.imports == {side("shop-directory-uks", "hub", '["web"]')}
    assert writes(requests) == []
