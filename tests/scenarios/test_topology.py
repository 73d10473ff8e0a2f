"""Every kind of link, from the overrides to Connected."""

from dataclasses import replace

import pytest

from support import units
from support.azure import CONNECTIVITY, DIRECTORY, LEGACY, TRANSIT, WORKLOADS, Vnet, link
from support.cloud import HEALTHY, subscriptions
from support.engines import USUAL_ENGINES, on_both, shared
from support.estate import scratch_estate
from support.plan import both_sides, side
from support.release import use_modules, use_older_modules

UNIT = "apps/orders/prod"
FOREIGN = "55555555-5555-4555-8555-555555555555"

# The unit builds these four, and the first is a hub.
CORE = Vnet(WORKLOADS, "orders", "core", ("10.9.0.0/16",))
ORDERS = Vnet(WORKLOADS, "orders", "orders", ("10.10.0.0/16",))
JOBS = Vnet(WORKLOADS, "orders", "jobs", ("10.11.0.0/16",))
PLAIN = Vnet(WORKLOADS, "orders", "plain", ("10.12.0.0/16",))

STOCK = Vnet(WORKLOADS, "stock", "stock", ("10.13.0.0/16",))
WEST = Vnet(CONNECTIVITY, "net-ukw", "transit-ukw", ("10.1.0.0/16",), "ukwest")
# The config lacks the subscription of the first, and has that of the others.
BILLING = Vnet(LEGACY, "billing", "billing", ("172.16.0.0/20",))
PARTNER = Vnet(FOREIGN, "edge", "partner", ("172.20.0.0/16",))
WORKERS = Vnet(FOREIGN, "databricks", "workers", ("172.21.0.0/16",))

PLAIN_RESOURCE = f"""
resource "azurerm_virtual_network" "plain" {{
  name                = "{PLAIN.name}"
  resource_group_name = module.bs_uks.resource_group_name
  location            = module.bs_uks.location
  address_space       = ["{PLAIN.space[0]}"]
}}
"""
BUILT_ELSEWHERE = {
    "module_output": "true",
    "vnet_id": "azurerm_virtual_network.plain.id",
    "address_space": "azurerm_virtual_network.plain.address_space",
}
OVERRIDES = f"""
    vnets:
      orders:
        partner: {{ vnet: {PARTNER.id}, manage: spoke, address_space: [{PARTNER.space[0]}] }}
        workers: {{ vnet: {WORKERS.id}, manage: none }}
      jobs:
        transit-uks: {{ exclude: true }}
        core: {{ include: true }}
      plain:
        transit-uks: {{ exclude: true }}
        transit-ukw: {{ include: true }}
      stock:
        transit-uks: {{ exclude: true }}
        billing: {{ vnet: {BILLING.id} }}
"""


def build(estate):
    units.start(estate)
    with estate.config() as config:
        # A provider that is configured then asks about its subscription, even if nothing uses it.
        config["provider"]["resource_provider_registrations"] = "core"
        config["subscriptions"] |= {"workloads": WORKLOADS, "foreign": FOREIGN}
        config["hubs"]["uks"]["connectivity"][0]["spokes"] = ["apps/*/prod"]
        config["hubs"]["uks"]["identity"][0]["spokes"] = ["apps/*/test"]
        config["hubs"]["uks"]["workloads"] = [{"name": "core", "resource_group": "orders", "unit": UNIT, "spokes": []}]
        config["hubs"]["ukw"] = {"connectivity": [{"name": WEST.name, "resource_group": WEST.group}]}
    estate.cloud.add(TRANSIT, DIRECTORY, WEST, STOCK, BILLING, PARTNER, WORKERS)
    units.add_unit(
        estate,
        UNIT,
        units.bootstrap(ORDERS.group),
        units.managed("core", CORE, resource_group_name='"orders"', generate_peerings="false"),
        units.managed("orders", ORDERS),
        units.managed("jobs", JOBS),
        PLAIN_RESOURCE,
        units.unmanaged("plain", PLAIN, **BUILT_ELSEWHERE),
        units.unmanaged("stock", STOCK),
        overrides=OVERRIDES,
    )


def names(*peerings):
    return ["/".join(peering["id"].split("/")[8::2]) for peering in peerings]


THEIRS, OURS = link(PARTNER, ORDERS)
WHOLE_LINKS = names(*link(TRANSIT, ORDERS), *link(CORE, JOBS), *link(WEST, PLAIN), *link(BILLING, STOCK))


@pytest.fixture(scope="module", params=shared("topology", USUAL_ENGINES))
def applied(request, tmp_path_factory):
    """One apply from nothing, after which the partner makes their side."""
    with scratch_estate(tmp_path_factory.mktemp("topology"), request.param) as estate:
        build(estate)
        with estate.cloud.recording() as estate.first_requests:
            estate.apply(UNIT)
        estate.first_health = estate.cloud.health()
        estate.cloud.add(THEIRS)
        yield estate


@pytest.fixture
def deployed(applied):
    with applied.borrowed() as estate:
        yield estate


def test_one_apply_connects_each_kind_of_link_and_the_next_plan_is_empty(deployed):
    waiting = dict.fromkeys(names(OURS), ("Initiated", "FullyInSync"))
    assert deployed.first_health == {**dict.fromkeys(WHOLE_LINKS, HEALTHY), **waiting}

    assert deployed.cloud.health() == dict.fromkeys([*WHOLE_LINKS, *names(THEIRS, OURS)], HEALTHY)
    deployed.terragrunt(UNIT, "plan", "-detailed-exitcode")


def test_nothing_is_asked_of_a_far_subscription_that_is_someone_elses_though_providers_register(applied):
    registrations = [request for request in applied.first_requests if request["path"].endswith("/providers")]

    assert subscriptions(applied.first_requests) == {CONNECTIVITY, WORKLOADS, LEGACY}
    assert LEGACY in subscriptions(registrations)


def test_growing_a_vnet_that_the_unit_builds_syncs_its_links_in_the_same_apply(deployed):
    for vnet, more in ((PLAIN, "10.22.0.0/16"), (CORE, "10.19.0.0/16")):
        deployed.edit(f"{UNIT}/main.tf", f'"{vnet.space[0]}"', f'"{vnet.space[0]}", "{more}"')

    deployed.apply(UNIT)

    copies = {name: p["remoteAddressSpace"]["addressPrefixes"] for name, p in deployed.cloud.peerings().items()}
    assert "10.22.0.0/16" in copies["transit-ukw/transit-ukw-plain"]
    assert "10.19.0.0/16" in copies["jobs/jobs-core"]
    assert set(deployed.cloud.health().values()) == {HEALTHY}


def test_a_partners_new_space_syncs_our_side_and_excluding_the_last_link_to_a_subscription_is_clean(deployed):
    deployed.cloud.add(PARTNER.grown("172.22.0.0/16"))
    deployed.edit(f"{UNIT}/.peering_overrides.yml", PARTNER.space[0], f"{PARTNER.space[0]}, 172.22.0.0/16")
    deployed.edit(f"{UNIT}/.peering_overrides.yml", BILLING.id, f"{BILLING.id}, exclude: true")

    plan = deployed.plan(UNIT)

    assert plan.changes == {**both_sides("delete", "stock-billing"), side("orders-partner", "spoke"): "update"}


@on_both
@pytest.mark.parametrize("repeat", [{}, {"for_each": 'toset(["a"])'}], ids=["once", "for_each"])
def test_the_older_peering_module_fails_on_a_link_that_is_half_someone_elses(estate, repeat):
    # In our own subscription, nothing else would keep that module from making the far side.
    neighbour = replace(PARTNER, subscription=STOCK.subscription)
    estate.cloud.add(STOCK, neighbour)
    overrides = f"vnets: {{ stock: {{ partner: {{ vnet: {neighbour.id}, manage: spoke }} }} }}"
    units.add_unit(estate, "stock", units.unmanaged("stock", STOCK, **repeat), overrides=overrides)
    use_older_modules(estate)

    assert 'does not have an attribute named "manage"' in estate.terragrunt("stock", "plan", status=1).output

    if repeat:
        use_modules(estate, "modules")
        planned = [address for address in estate.plan("stock").changes if "partner" in address]
        assert planned == [side("stock-partner", "spoke", '["a"]')]


def test_a_vnet_that_is_given_by_id_must_exist_except_in_rebuild_mode(estate):
    estate.cloud.add(STOCK)
    overrides = f"vnets: {{ stock: {{ billing: {{ vnet: {BILLING.id} }} }} }}"
    units.add_unit(estate, "stock", units.unmanaged("stock", STOCK), overrides=overrides)

    error = estate.terragrunt("stock", "plan", status=1).output
    assert "module.stock-billing.data.azurerm_virtual_network.hub" in error

    plan = estate.plan("stock", env={"GENPEER_FAIL_ON_HUB_NOT_EXIST": "false"})
    assert plan.changes == both_sides("create", "stock-transit-uks", "stock-directory-uks")
    assert plan.failed_checks == {"module.stock-billing.check.vnets_found"}
