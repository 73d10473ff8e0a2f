"""A hub that is not there fails a managed spoke, and is skipped otherwise."""

import pytest

from support import units
from support.azure import DIRECTORY, LEGACY, WORKLOADS, Vnet
from support.engines import on_usual
from support.plan import both_sides

ORDERS = Vnet(WORKLOADS, "orders", "orders-uks", ("10.10.0.0/16",))
WAREHOUSE = Vnet(LEGACY, "warehouse", "warehouse", ("172.16.0.0/20",))
REBUILD = {"GENPEER_FAIL_ON_HUB_NOT_EXIST": "false"}


def assert_only_transit_is_linked(plan, label):
    assert plan.peering_changes == both_sides("create", f"{label}-transit-uks")
    assert plan.failed_checks == {f"module.{label}-directory-uks.check.vnets_found"}


@pytest.mark.parametrize(("engine", "absent"), [("terraform", "id"), ("terraform", "group_id"), ("tofu", "group_id")])
def test_a_missing_hub_fails_a_managed_spoke_except_in_rebuild_mode(estate, absent):
    estate.cloud.remove(getattr(DIRECTORY, absent))
    units.add_unit(estate, "orders", units.bootstrap(ORDERS.group), units.managed("orders", ORDERS))

    failure = estate.terragrunt("orders", "plan", status=1).output
    assert "module.orders-directory-uks.data.azurerm_virtual_network.hub" in failure

    assert_only_transit_is_linked(estate.plan("orders", env=REBUILD), "orders")


def test_the_flag_for_rebuild_mode_works_like_the_variable(estate):
    estate.cloud.remove(DIRECTORY.group_id)
    estate.edit("hooks.hcl", '"genpeer", "--unit"', '"genpeer", "--no-fail-on-missing", "--unit"')
    units.add_unit(estate, "orders", units.bootstrap(ORDERS.group), units.managed("orders", ORDERS))

    assert_only_transit_is_linked(estate.plan("orders"), "orders")


@on_usual
def test_a_missing_hub_is_skipped_for_an_unmanaged_spoke_until_it_appears(estate):
    estate.cloud.remove(DIRECTORY.group_id)
    namesake = Vnet(DIRECTORY.subscription, "id-test", DIRECTORY.name, ("10.9.0.0/24",))
    estate.cloud.add(WAREHOUSE, namesake)
    units.add_unit(estate, "warehouse", units.unmanaged("warehouse", WAREHOUSE), subscription=LEGACY)

    assert_only_transit_is_linked(estate.plan("warehouse"), "warehouse")

    estate.cloud.add(Vnet(DIRECTORY.subscription, DIRECTORY.group.upper(), DIRECTORY.name, DIRECTORY.space))
    plan = estate.plan("warehouse")
    assert plan.changes == both_sides("create", "warehouse-transit-uks", "warehouse-directory-uks")
    assert plan.failed_checks == set()


def test_an_unmanaged_spoke_may_itself_be_absent_only_if_it_says_so(estate):
    block = units.unmanaged("warehouse", WAREHOUSE, fail_if_not_found="true")
    units.add_unit(estate, "warehouse", block, subscription=LEGACY)

    assert "data.azurerm_virtual_network.spoke" in estate.terragrunt("warehouse", "plan", status=1).output

    estate.edit("warehouse/main.tf", "fail_if_not_found = true", "fail_if_not_found = false")
    plan = estate.plan("warehouse")
    assert plan.changes == {}
    assert len(plan.failed_checks) == 2
