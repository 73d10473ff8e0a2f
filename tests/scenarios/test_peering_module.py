"""The peering module called by hand, for what only the real provider can show."""

import json
import os

import pytest

from support.azure import CONNECTIVITY, LEGACY, TRANSIT, WORKLOADS, Vnet, link
from support.cloud import HEALTHY, writes
from support.engines import shared
from support.estate import scratch_estate
from support.plan import PEERING, both_sides, side
from support.units import import_block, module, provider

SPOKE = Vnet(WORKLOADS, "orders", "orders-uks", ("10.10.0.0/16",))
PROVIDERS = "{ azurerm.hub = azurerm.hub, azurerm.spoke = azurerm }"
VNET = "module.spoke.azurerm_virtual_network.main"


def described(vnet, **more):
    where = {"subscription_id": vnet.subscription, "resource_group_name": vnet.group, "vnet_name": vnet.name}
    return json.dumps({**where, **more})


def write_unit(estate, hub, spoke, *blocks, **arguments):
    estate.write("unit/providers.tf", provider(WORKLOADS) + provider(CONNECTIVITY, "hub"))
    peering = module(
        "link", "../modules/network_peering", vnet_hub=hub, vnet_spoke=spoke, providers=PROVIDERS, **arguments
    )
    estate.write("unit/main.tf", peering + "".join(blocks))


def network(**arguments):
    return module(
        "spoke",
        "../modules/network",
        bootstrap=json.dumps({"location": "uksouth", "resource_group_name": SPOKE.group}),
        vnet_name=json.dumps(SPOKE.name),
        address_space=json.dumps(SPOKE.space),
        **arguments,
    )


def plan(estate, *arguments):
    return estate.plan("unit", *arguments, via=estate.terraform)


@pytest.fixture(scope="module", params=shared("by-hand", ["terraform"]))
def applied(request, tmp_path_factory):
    with scratch_estate(tmp_path_factory.mktemp("by-hand"), request.param) as estate:
        estate.copy("modules")
        estate.cloud.add(TRANSIT, {"id": SPOKE.group_id})
        write_unit(estate, described(TRANSIT), "module.spoke.peering", network())
        estate.terraform("unit", "init")
        estate.terraform("unit", "apply", "-auto-approve")
        yield estate


@pytest.fixture
def linked(applied):
    with applied.borrowed() as estate:
        yield estate


def test_replacing_the_vnet_rebuilds_both_sides(linked):
    assert plan(linked, f"-replace={VNET}").changes == {VNET: "replace", **both_sides("replace", "link")}

    linked.apply_saved("unit", via=linked.terraform)

    assert list(linked.cloud.health().values()) == [HEALTHY, HEALTHY]


def test_renaming_the_hub_side_rebuilds_the_spoke_side_so_that_the_link_connects(linked):
    write_unit(linked, described(TRANSIT, override={"name": "renamed"}), "module.spoke.peering", network())

    linked.terraform("unit", "apply", "-auto-approve")

    assert linked.cloud.health() == {"transit-uks/renamed": HEALTHY, "orders-uks/orders-uks-transit-uks": HEALTHY}


def test_a_spoke_side_is_renamed_by_asking_to_replace_the_hub_side(linked):
    write_unit(linked, described(TRANSIT), 'merge(module.spoke.peering, { override = { name = "up" } })', network())

    assert plan(linked, f"-replace={side('link', 'hub')}").changes == both_sides("replace", "link")


def test_discovery_with_a_change_pending_on_the_spoke_touches_no_peering(linked):
    hub = described(TRANSIT, fail_if_not_found=False)
    write_unit(linked, hub, "module.spoke.peering", network(tags='{ team = "orders" }'))

    assert plan(linked).changes == {VNET: "update"}


def test_state_from_a_module_without_count_is_carried_over(linked):
    state = json.loads(linked.read("unit/terraform.tfstate"))
    for resource in state["resources"]:
        if resource["type"] == PEERING:
            del resource["instances"][0]["index_key"]
    linked.write("unit/terraform.tfstate", json.dumps(state))

    planned = plan(linked)

    assert planned.moves == {f"module.link.{PEERING}.{which}": side("link", which) for which in ("hub", "spoke")}
    assert planned.changes == {}


@pytest.mark.parametrize("fail_if_not_found", [True, False])
def test_a_provider_in_another_subscription_fails_the_plan_and_names_both(linked, fail_if_not_found):
    hub = described(TRANSIT, subscription_id=LEGACY, fail_if_not_found=fail_if_not_found, vnet_name="elsewhere")
    write_unit(linked, hub, "module.spoke.peering", network())

    error = linked.terraform("unit", "plan", status=1).stderr

    assert "precondition" in error and LEGACY in error and CONNECTIVITY in error


def test_an_adopted_side_syncs_when_the_space_grows_and_when_it_shrinks_back(estate):
    hub_side, spoke_side = link(TRANSIT, SPOKE)
    estate.cloud.add(SPOKE, hub_side, spoke_side)
    write_unit(
        estate,
        described(TRANSIT, override={"adopted_remote_address_space": SPOKE.space}),
        described(SPOKE, override={"adopted_remote_address_space": TRANSIT.space}),
        import_block(side("link", "hub"), hub_side["id"]),
        import_block(side("link", "spoke"), spoke_side["id"]),
    )
    estate.terraform("unit", "init")

    for spoke in (SPOKE.grown("10.11.0.0/16"), SPOKE):
        estate.cloud.add(spoke)
        with estate.cloud.recording() as requests:
            estate.terraform("unit", "apply", "-auto-approve")

        assert [(request["method"], request["path"]) for request in writes(requests)] == [("PUT", hub_side["id"])]
        assert list(estate.cloud.health().values()) == [HEALTHY, HEALTHY]


def test_the_oldest_supported_terraform_plans_all_four_modules(estate):
    estate.engine = os.environ["GENPEER_OLD_TERRAFORM"]
    legacy = Vnet(WORKLOADS, "legacy", "legacy", ("172.16.0.0/20",))
    estate.cloud.add(legacy)
    write_unit(
        estate,
        described(TRANSIT),
        "module.new.peering",
        module("group", "../modules/bootstrap", location='"uksouth"', resource_group_name='"orders"'),
        module(
            "new",
            "../modules/network",
            bootstrap="module.group",
            vnet_name='"orders-uks"',
            address_space='["10.10.0.0/16"]',
            subnets='{ app = { address_prefixes = ["10.10.1.0/24"] } }',
        ),
        module(
            "old",
            "../modules/network_unmanaged",
            subscription_id=f'"{WORKLOADS}"',
            resource_group_name='"LEGACY"',
            vnet_name='"legacy"',
            peer_region='"uks"',
            fail_if_not_found="false",
        ),
        module(
            "discovered",
            "../modules/network_peering",
            vnet_hub=described(TRANSIT, fail_if_not_found=False),
            vnet_spoke="module.old.peering",
            providers=PROVIDERS,
        ),
    )
    estate.terraform("unit", "init")

    planned = plan(estate)

    assert planned.json["terraform_version"].startswith("1.5.")
    assert planned.peering_changes == both_sides("create", "link", "discovered")
    assert planned.changes['module.new.azurerm_subnet.main["app"]'] == "create"
