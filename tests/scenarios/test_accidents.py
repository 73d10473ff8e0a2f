"""Valid-looking edits that would cut a link, each tried with `apply -auto-approve` and only the shipped hooks."""

import json
from contextlib import ExitStack
from functools import cache

import pytest

from support import units
from support.azure import DIRECTORY, LEGACY, TRANSIT, Vnet
from support.cloud import HEALTHY, writes
from support.dumps import az_vnet_list
from support.engines import shared
from support.guarded import DEPOTS, ORDERS, OVERRIDES, UNIT, Layout, allowance, applied_estate, refused, verdict
from support.plan import side

REBUILD = {"GENPEER_FAIL_ON_HUB_NOT_EXIST": "false"}
TRANSIT_LINK = "orders-transit-uks"
terraform_only = pytest.mark.parametrize("engine", shared("accidents", ["terraform"]))
on_both = pytest.mark.parametrize("engine", shared("accidents"))


@pytest.fixture(scope="module")
def applied(tmp_path_factory):
    """Gives an engine's estate, which is applied when it is first asked for."""
    with ExitStack() as stack:
        yield cache(lambda engine: stack.enter_context(applied_estate(tmp_path_factory.mktemp("accidents"), engine)))


@pytest.fixture
def deployed(applied, engine):
    with applied(engine).borrowed() as estate:
        yield estate


def changed(**parts):
    return lambda estate: Layout(**parts).write(estate)


def edited(path, old, new):
    return lambda estate: estate.edit(path, old, new)


def inputs(**values):
    return changed(inputs={**Layout().inputs, **values})


def without_directory(estate):
    with estate.config() as config:
        del config["hubs"]["uks"]["identity"]


def renamed(estate):
    overrides = Layout().overrides
    overrides["checkout"] = overrides.pop("orders")
    Layout(label="checkout", overrides=overrides).write(estate)


def entry(hub, settings):
    overrides = Layout().overrides
    overrides["orders"][hub] = {**overrides["orders"].get(hub, {}), **settings}
    return changed(overrides=overrides)


def only_depots(**parts):
    return changed(overrides={'depot["b"]': Layout().overrides['depot["b"]']}, **parts)


CONFIG = "peering_config.json"
# Each with something that its refusal must say.
ACCIDENTS = {
    "overrides deleted": (lambda e: (e.root / OVERRIDES).unlink(), "name: Transit2Orders"),
    "overrides emptied": (lambda e: e.write(OVERRIDES, ""), "name: orders_out"),
    "overrides misnamed": (lambda e: (e.root / OVERRIDES).rename(e.root / UNIT / "links.yml"), "Transit2Orders"),
    "hub renamed": (edited(CONFIG, "directory-uks", "firewall-uks"), "`orders` to `directory-uks`"),
    "hub recased": (edited(CONFIG, "directory-uks", "Directory-uks"), "`orders` to `directory-uks`"),
    "hub's group recased": (edited(CONFIG, '"id-uks"', '"ID-uks"'), "only the letter case differs"),
    "hub's group mistyped": (edited(CONFIG, '"id-uks"', '"id-uk"'), "id-uks -> id-uk "),
    "hub removed": (without_directory, '`depot["a"]` to `directory-uks`'),
    "generate_peerings off": (only_depots(arguments={"generate_peerings": "false"}), "`orders` to `transit-uks`"),
    "GENPEER=false": (changed(env="GENPEER=false\n", overrides={}), "12 changes refused"),
    "region changed": (inputs(region="ukw"), "`orders` to `directory-uks`"),
    "location changed": (inputs(location="ukwest"), "from `uksouth` to `ukwest`"),
    "network renamed": (renamed, "needs a `moved` block"),
    "instance key changed": (inputs(depots={"A": "depot-a", "b": "depot-b"}), '`depot["a"]` to `transit-uks`'),
    "flag turned off": (entry("directory-uks", {"options": {"allow_forwarded_traffic": False}}), "true -> false"),
    "subnet dropped": (edited(OVERRIDES, '"ldap"', '"ntp"'), "less traffic"),
}


# The engines differ only in how they are asked for their state, so OpenTofu gets a few.
CASES = [
    pytest.param(engine, name, marks=pytest.mark.xdist_group(f"accidents-{engine}"))
    for engine, names in [("terraform", ACCIDENTS), ("tofu", ["overrides deleted", "location changed"])]
    for name in names
]


@pytest.mark.parametrize(("engine", "name"), CASES)
def test_an_accident_is_refused_until_it_is_allowed(deployed, name):
    edit, said = ACCIDENTS[name]
    edit(deployed)
    # Terragrunt does not notice a new module that the config brings in, and that would stop the apply by itself.
    if name in ("hub renamed", "hub recased"):
        deployed.terragrunt(UNIT, "init")

    refusal = refused(deployed)

    assert said in refusal
    assert verdict(deployed, env=allowance(refusal))[0]


@pytest.mark.parametrize("typo", [("id-uks", "id-uk"), ("directory-uks", "directroy-uks"), ("-8222-", "-8223-")])
@terraform_only
def test_rebuild_mode_does_not_hide_a_typo(deployed, typo):
    deployed.edit(CONFIG, *typo)
    deployed.terragrunt(UNIT, "init", env=REBUILD)

    assert "`orders` to `directory-uks`" in refused(deployed, env=REBUILD)


@terraform_only
def test_a_name_edited_between_adopt_and_its_first_apply_is_refused(deployed):
    shop = Vnet(LEGACY, "shop", "shop", ("172.17.0.0/24",))
    deployed.cloud.add(shop, TRANSIT.peering("to-shop", shop), shop.peering("to-transit", TRANSIT))
    units.add_unit(deployed, "shop", units.unmanaged("shop", shop), subscription=LEGACY)
    dump = az_vnet_list(deployed.cloud, TRANSIT.subscription, DIRECTORY.subscription, LEGACY)
    deployed.genpeer("adopt", "-", cwd="shop", stdin=dump)
    assert verdict(deployed, unit="shop")[0]

    deployed.edit("shop/.peering_overrides.yml", "to-shop", "To-Shop")

    assert "to-shop -> To-Shop" in refused(deployed, unit="shop")


@on_both
def test_a_saved_plan_is_judged_and_shows_a_lookup_that_misses(deployed):
    deployed.cloud.remove(DIRECTORY.id)
    deployed.terragrunt(UNIT, "plan", "-out=tfplan", env=REBUILD)

    refusal = refused(deployed, "tfplan", env=REBUILD)

    assert "a VNet was not found" in refusal
    assert verdict(deployed, env=REBUILD)[0]


@terraform_only
def test_a_variable_or_a_replacement_in_extra_arguments_counts(deployed):
    words = json.dumps(["-var", 'depots={a="depot-c",b="depot-b"}', f"-replace={side(TRANSIT_LINK, 'hub')}"])
    block = f'extra_arguments "more" {{\n commands = ["apply"]\n arguments = {words}\n }}'
    deployed.append(f"{UNIT}/terragrunt.hcl", f"terraform {{\n{block}\n}}\n")

    refusal = refused(deployed)

    assert "depot-a -> depot-c" in refusal and "`-replace` asks" in refusal


@on_both
def test_run_all_stops_the_unit_with_a_saved_plan_and_without(deployed):
    entry("directory-uks", {"options": {"allow_forwarded_traffic": False}})(deployed)
    saved = f"--out-dir={deployed.root.parent / 'tmp/plans'}"
    deployed.terragrunt(".", "run", "--all", saved, "plan")

    with deployed.cloud.recording() as requests:
        for flags in ([], [saved]):
            assert "true -> false" in deployed.terragrunt(".", "run", "--all", *flags, "apply", status=3).output
    assert writes(requests) == []

    deployed.terragrunt(
        ".", "run", "--all", saved, "apply", env={"GENPEER_ALLOW": f"{UNIT}:module.orders-directory-uks"}
    )
    assert deployed.cloud.peerings()["orders-uks/orders-uks-directory-uks"]["allowForwardedTraffic"] is False


@terraform_only
def test_a_move_and_an_exclusion_go_through_in_silence(deployed):
    overrides = Layout().overrides
    overrides["checkout"] = {**overrides.pop("orders"), "directory-uks": {"exclude": True}}
    Layout(label="checkout", overrides=overrides, moves=[("orders", "checkout")]).write(deployed)
    deployed.terragrunt(UNIT, "init")

    with deployed.cloud.recording() as requests:
        output = deployed.apply(UNIT).output

    assert "warning" not in output
    assert sorted((r["method"], r["path"].split("/")[-1]) for r in writes(requests)) == [
        ("DELETE", "directory-uks-orders-uks"),
        ("DELETE", "orders-uks-directory-uks"),
    ]


@terraform_only
def test_a_spoke_side_is_renamed_only_with_its_hub_side(deployed):
    deployed.edit(OVERRIDES, "orders_out", "renamed")
    allow, both = {"GENPEER_ALLOW": f"module.{TRANSIT_LINK}"}, f"-replace={side(TRANSIT_LINK, 'hub')}"

    assert both.replace("=", "='") in refused(deployed, env=allow)

    deployed.terragrunt(UNIT, "apply", "-auto-approve", both, env=allow)
    health = deployed.cloud.health()
    assert health["orders-uks/renamed"] == health["transit-uks/Transit2Orders"] == HEALTHY


@terraform_only
def test_destroy_passes(deployed):
    deployed.write(OVERRIDES, "")

    assert verdict(deployed, "-destroy")[0]


@terraform_only
def test_narrowing_manage_hands_the_sides_over_without_a_write(deployed):
    for manage, given_up in [("spoke", "hub"), ("none", "spoke")]:
        entry("directory-uks", {"manage": manage, "address_space": DIRECTORY.space})(deployed)
        address = side("orders-directory-uks", given_up)

        assert f"terragrunt state rm '{address}'" in refused(deployed)

        with deployed.cloud.recording() as requests:
            deployed.terragrunt(UNIT, "state", "rm", address)
            deployed.apply(UNIT)
        assert writes(requests) == []


@terraform_only
def test_a_network_moves_to_another_unit_without_a_write(deployed):
    inputs(depots={"b": "depot-b"})(deployed)
    units.add_unit(deployed, "depot", units.unmanaged("depot", DEPOTS["a"]))
    dump = az_vnet_list(deployed.cloud, TRANSIT.subscription, DIRECTORY.subscription, ORDERS.subscription)
    assert "terragrunt state rm" in refused(deployed)

    with deployed.cloud.recording() as requests:
        deployed.genpeer("adopt", "-", cwd="depot", stdin=dump)
        deployed.apply("depot")
        deployed.terragrunt(UNIT, "state", "rm", *(f'module.depot-{hub}-uks["a"]' for hub in ("transit", "directory")))
        deployed.apply(UNIT)

    assert writes(requests) == []
    assert side("depot-transit-uks", "hub") in deployed.terragrunt("depot", "state", "list").stdout
