"""Terragrunt runs hooks in a copy without dotfiles. The overrides must reach the plan all the same."""

import pytest

from support import units
from support.azure import WORKLOADS, Vnet
from support.engines import on_usual
from support.plan import both_sides, side

ORDERS = Vnet(WORKLOADS, "orders", "orders-uks", ("10.10.0.0/16",))
BLOCKS = units.bootstrap(ORDERS.group), units.managed("orders", ORDERS)
OVERRIDES = """
    vnets:
      orders:
        directory-uks: { exclude: true }
        transit-uks:
          hub: { name: 007, allow_forwarded_traffic: no }
          spoke: { name: orders_out }
"""


def assert_overridden(plan):
    hub, spoke = (plan.after(side("orders-transit-uks", which)) for which in ("hub", "spoke"))
    assert plan.peering_changes == both_sides("create", "orders-transit-uks")
    assert (hub["name"], hub["allow_forwarded_traffic"]) == ("007", False)
    assert (spoke["name"], spoke["allow_forwarded_traffic"]) == ("orders_out", True)


def add_blueprint(estate):
    estate.write("blueprint/main.tf", "\n".join(BLOCKS))
    estate.write("blueprint/providers.tf", units.provider(WORKLOADS))


def drop_the_hooks_arguments(estate):
    estate.edit("hooks.hcl", '["genpeer", "--unit", get_terragrunt_dir()]', '["genpeer"]')


def test_overrides_reach_the_plan_without_a_source(estate):
    units.add_unit(estate, "my équipe/orders", *BLOCKS, overrides=OVERRIDES)

    assert_overridden(estate.plan("my équipe/orders"))


@pytest.mark.parametrize(
    ("engine", "source"), [("terraform", "../blueprint"), ("tofu", "${get_terragrunt_dir()}/../blueprint")]
)
def test_overrides_reach_the_plan_with_a_source(estate, source):
    add_blueprint(estate)
    estate.write("orders/terragrunt.hcl", f'{units.INCLUDE}\nterraform {{\n  source = "{source}"\n}}\n')
    estate.write("orders/.peering_overrides.yml", OVERRIDES)

    estate.genpeer("lint", "--deny-warnings")
    assert_overridden(estate.plan("orders"))


def test_a_hook_with_no_arguments_finds_the_unit_from_the_cache(estate):
    drop_the_hooks_arguments(estate)
    units.add_unit(estate, "orders", *BLOCKS, overrides=OVERRIDES)

    assert_overridden(estate.plan("orders"))


@pytest.mark.parametrize("folder", ["downloads", "other/.terragrunt-cache"])
def test_a_hook_with_no_arguments_stops_when_the_cache_is_elsewhere(estate, folder):
    drop_the_hooks_arguments(estate)
    units.add_unit(estate, "orders", *BLOCKS, overrides=OVERRIDES)
    # The same terragrunt.hcl and no overrides: taking this for the unit would rename the peerings.
    units.add_unit(estate, "other", *BLOCKS)

    result = estate.terragrunt("orders", "plan", status=1, env={"TG_DOWNLOAD_DIR": str(estate.root / folder)})

    assert "--unit" in result.output
    assert not list(estate.root.rglob("peerings.tf"))


def test_the_shipped_hook_works_when_the_cache_is_elsewhere(estate):
    units.add_unit(estate, "orders", *BLOCKS, overrides=OVERRIDES)

    assert_overridden(estate.plan("orders", env={"TG_DOWNLOAD_DIR": str(estate.root.with_name("downloads"))}))


def test_wrong_overrides_stop_terragrunt_before_terraform_runs(estate):
    units.add_unit(estate, "orders", *BLOCKS, overrides=OVERRIDES.replace("transit-uks", "tarnsit-uks"))

    with estate.cloud.recording() as requests:
        result = estate.terragrunt("orders", "plan", status=2)

    assert "unknown-hub" in result.output
    assert requests == []
    assert not list(estate.root.rglob("peerings.tf")) + list(estate.root.rglob(".terraform"))


def test_stale_files_in_the_unit_do_not_beat_the_hook(estate):
    units.add_unit(estate, "orders", *BLOCKS)
    estate.genpeer(cwd="orders")
    estate.write("orders/.peering_overrides.yml", OVERRIDES)

    assert_overridden(estate.plan("orders"))


@on_usual
def test_networks_with_for_each_and_count_get_a_link_an_instance(estate):
    named = Vnet(WORKLOADS, "apps", "app-${each.key}", ("${each.value}",))
    numbered = Vnet(WORKLOADS, "apps", "lab-${count.index}", ("10.${30 + count.index}.0.0/16",))
    units.add_unit(
        estate,
        "apps",
        units.bootstrap("apps"),
        units.managed("app", named, for_each='{ blue = "10.20.0.0/16", green = "10.21.0.0/16" }'),
        units.managed("lab", numbered, count="2"),
        overrides="""
            vnets:
              app:
                directory-uks: { exclude: true }
                transit-uks: { spoke: { name: to-transit } }
              lab:
                transit-uks: { exclude: true }
        """,
    )

    # Rebuild mode is the hard case: each count then rests on a lookup, beside VNets that are not built yet.
    for env in ({}, {"GENPEER_FAIL_ON_HUB_NOT_EXIST": "false"}):
        plan = estate.plan("apps", env=env)

        assert {address: plan.after(address)["name"] for address in plan.peering_changes} == {
            side("app-transit-uks", "hub", '["blue"]'): "transit-uks-app-blue",
            side("app-transit-uks", "hub", '["green"]'): "transit-uks-app-green",
            side("app-transit-uks", "spoke", '["blue"]'): "to-transit",
            side("app-transit-uks", "spoke", '["green"]'): "to-transit",
            side("lab-directory-uks", "hub", "[0]"): "directory-uks-lab-0",
            side("lab-directory-uks", "hub", "[1]"): "directory-uks-lab-1",
            side("lab-directory-uks", "spoke", "[0]"): "lab-0-directory-uks",
            side("lab-directory-uks", "spoke", "[1]"): "lab-1-directory-uks",
        }


def test_a_stack_is_linted_and_planned(estate):
    add_blueprint(estate)
    source = f'terraform {{\n  source = "{estate.root}/blueprint"\n}}\n'
    estate.write("catalog/spoke/terragrunt.hcl", f"{units.INCLUDE}\n{source}")
    estate.write("catalog/spoke/.peering_overrides.yml", OVERRIDES)
    estate.write("live/terragrunt.stack.hcl", 'unit "orders" {\n  source = "../catalog/spoke"\n  path = "orders"\n}\n')
    estate.terragrunt("live", "stack", "generate")
    unit = "live/.terragrunt-stack/orders"

    estate.genpeer("lint", "--deny-warnings", "live")
    assert_overridden(estate.plan(unit))

    estate.edit(f"{unit}/.peering_overrides.yml", "transit-uks", "tarnsit-uks")
    assert f"{unit}/.peering_overrides.yml:4:5" in estate.genpeer("lint", "live", status=2).stdout
