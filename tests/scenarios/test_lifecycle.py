"""A managed spoke through the shipped hook: its first apply, and the changes that follow."""

import pytest

from support import units
from support.azure import DIRECTORY, TRANSIT, WORKLOADS, Vnet
from support.cloud import HEALTHY, writes
from support.engines import USUAL_ENGINES, shared
from support.estate import GENERATED, scratch_estate
from support.plan import both_sides, side

ORDERS = Vnet(WORKLOADS, "orders", "orders-uks", ("10.10.0.0/16", "10.12.0.0/16"))
VNET = "module.orders.azurerm_virtual_network.main"
LINKS = ("orders-directory-uks", "orders-transit-uks")
OVERRIDES = """
    vnets:
      orders:
        directory-uks: {}
        transit-uks:
          hub: { name: Transit2Orders, allow_forwarded_traffic: false }
          spoke: { name: orders_out }
          options: { use_remote_gateways: true }
"""
NAMES = (
    "transit-uks/Transit2Orders",
    "orders-uks/orders_out",
    "directory-uks/directory-uks-orders-uks",
    "orders-uks/orders-uks-directory-uks",
)


@pytest.fixture(scope="module", params=shared("lifecycle", USUAL_ENGINES))
def applied(request, tmp_path_factory):
    with scratch_estate(tmp_path_factory.mktemp("lifecycle"), request.param) as estate:
        units.start(estate)
        estate.cloud.add(TRANSIT, DIRECTORY)
        blocks = units.bootstrap(ORDERS.group), units.managed("orders", ORDERS)
        units.add_unit(estate, "orders", *blocks, overrides=OVERRIDES)
        with estate.cloud.recording() as estate.first_requests:
            estate.apply("orders")
        yield estate


@pytest.fixture
def deployed(applied):
    with applied.borrowed() as estate:
        yield estate


def test_a_first_apply_connects_both_sides_with_the_names_and_flags_asked_for(deployed):
    peerings = deployed.cloud.peerings()
    flags = ("allowVirtualNetworkAccess", "allowForwardedTraffic", "allowGatewayTransit", "useRemoteGateways")

    assert deployed.cloud.health() == dict.fromkeys(NAMES, HEALTHY)
    assert [[peerings[name][flag] for flag in flags] for name in NAMES] == [
        [True, False, True, False],
        [True, True, False, True],
        [True, True, False, False],
        [True, True, False, False],
    ]
    assert not any((deployed.root / "orders" / name).exists() for name in GENERATED)


def test_the_hub_side_is_created_first(deployed):
    created = [request["path"].split("/")[-1] for request in writes(deployed.first_requests)]

    assert created.index("Transit2Orders") < created.index("orders_out")
    assert created.index("directory-uks-orders-uks") < created.index("orders-uks-directory-uks")


def test_the_next_plan_is_empty_and_costs_one_read_a_hub(deployed):
    with deployed.cloud.recording() as requests:
        deployed.terragrunt("orders", "plan", "-detailed-exitcode")

    # The rest is Terraform refreshing what it manages, once each.
    managed = [item["id"] for item in deployed.cloud.resources() if "orders" in item["id"].lower()]
    assert sorted(request["path"].lower() for request in requests) == sorted(
        path.lower() for path in (TRANSIT.id, DIRECTORY.id, *managed)
    )


def test_a_config_edit_reaches_the_next_plan_despite_a_warm_cache(deployed):
    with deployed.config() as config:
        config["hubs"]["uks"]["identity"][0]["options"] = {"allow_forwarded_traffic": False}

    plan = deployed.plan("orders")

    assert plan.changes == both_sides("update", "orders-directory-uks")
    assert not any(plan.after(address)["allow_forwarded_traffic"] for address in plan.changes)


def test_a_new_hub_stops_a_warm_plan_until_init(deployed):
    firewall = Vnet(TRANSIT.subscription, "fw", "firewall", ("10.3.0.0/24",))
    deployed.cloud.add(firewall)
    with deployed.config() as config:
        config["hubs"]["uks"]["connectivity"].append({"name": firewall.name, "resource_group": firewall.group})

    assert "Module not installed" in deployed.terragrunt("orders", "plan", status=1).output

    deployed.terragrunt("orders", "init")
    assert deployed.plan("orders").changes == both_sides("create", "orders-firewall")


def test_excluding_the_last_link_to_a_subscription_destroys_it_cleanly(deployed):
    deployed.edit("orders/.peering_overrides.yml", "directory-uks: {}", "directory-uks: { exclude: true }")

    assert deployed.plan("orders").changes == both_sides("delete", "orders-directory-uks")

    deployed.apply_saved("orders", env={"GENPEER_ALLOW": "orders:module.orders-directory-uks"})
    assert deployed.cloud.health() == dict.fromkeys(NAMES[:2], HEALTHY)


def test_growing_the_spoke_syncs_the_hub_sides_in_place(deployed):
    deployed.edit("orders/main.tf", '"10.12.0.0/16"', '"10.12.0.0/16", "10.11.0.0/16"')

    assert deployed.plan("orders").changes == {VNET: "update", **{side(label, "hub"): "update" for label in LINKS}}

    deployed.apply_saved("orders")
    assert deployed.cloud.health() == dict.fromkeys(NAMES, HEALTHY)


def test_growing_a_hub_syncs_the_spoke_side_in_place(deployed):
    deployed.cloud.add(TRANSIT.grown("10.4.0.0/16"))
    assert deployed.cloud.health()["orders-uks/orders_out"] != HEALTHY

    assert deployed.plan("orders").changes == {side("orders-transit-uks", "spoke"): "update"}

    deployed.apply_saved("orders")
    assert deployed.cloud.health() == dict.fromkeys(NAMES, HEALTHY)


def test_reordering_an_address_space_syncs_nothing(deployed):
    deployed.edit("orders/main.tf", '"10.10.0.0/16", "10.12.0.0/16"', '"10.12.0.0/16", "10.10.0.0/16"')

    assert deployed.plan("orders").changes == {}


def test_renaming_the_network_moves_its_links_and_changes_none(deployed):
    deployed.edit("orders/main.tf", 'module "orders"', 'module "checkout"')
    deployed.append("orders/main.tf", "\nmoved {\n  from = module.orders\n  to   = module.checkout\n}\n")
    deployed.edit("orders/.peering_overrides.yml", "  orders:", "  checkout:")
    deployed.terragrunt("orders", "init")

    plan = deployed.plan("orders")

    assert plan.changes == {}
    moved = (VNET, *both_sides("move", *LINKS))
    assert plan.moves == {address: address.replace("module.orders", "module.checkout") for address in moved}
