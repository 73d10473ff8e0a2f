"""override.tf as Terraform reads it: pinned sources and replaced inputs."""

import json

import yaml

from support import units
from support.azure import LEGACY, Vnet
from support.engines import on_both
from support.estate import GENERATED
from support.plan import side

WAREHOUSE = Vnet(LEGACY, "warehouse", "warehouse", ("172.16.0.0/20",))

AWKWARD = {
    "text": 'a "quoted" ${var.nothing} %{ if true } $${twice} back\\slash\ttab\r\nnext line\n',
    "numbers": [0, -1, 1.5, 12345678901234],
    "nothing": None,
    "nested": {
        "a": [[], {}, [1, [2, [True, None]]], {"deep": {"er": ["x", {"y": False}]}}],
        "a-much-longer-key": "aligned",
        "b": {"c": 1},
        "empty": "",
        "for": {"for": "a keyword", "null": 1, "true": 2},
    },
    "keys": {
        "équipe": "réseau",
        "q\u0323\u0302x\u0301 combining": "one column each",
        "日本語": "🙂",
        "with space": 1,
        "${key}": 2,
        'q"uote': 3,
        "007": 4,
        "line\nbreak": 5,
        "x": 6,
    },
}


def test_a_git_source_is_fetched_at_its_pinned_version(estate):
    def git(*arguments):
        estate.run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments, cwd="library")

    estate.copy("modules", "library")
    git("init")
    for version in ("v1.0.0", "v1.1.0", "v2.0.0", "unreleased"):
        estate.write("library/network_peering/VERSION", version)
        git("add", ".")
        git("commit", "--message", version)
        git("tag", version)
    with estate.config() as config:
        source = f"git::file://{estate.root}/library//network_peering"
        config["modules"]["PEERING_MODULE"] = {"source": source, "version": "v1.0.0"}
    estate.cloud.add(WAREHOUSE)
    units.add_unit(estate, "unit", units.unmanaged("warehouse", WAREHOUSE), subscription=LEGACY)

    def fetched():
        estate.terragrunt("unit", "init")
        files = (estate.root / "unit").rglob("network_peering/VERSION")
        return {path.parent.parent.name: path.read_text() for path in files}

    assert fetched() == {"warehouse-directory-uks": "v1.0.0", "warehouse-transit-uks": "v1.0.0"}
    assert estate.plan("unit").after(side("warehouse-transit-uks", "hub"))["name"] == "transit-uks-warehouse"

    estate.write("unit/.module_overrides.yml", "modules: { warehouse-transit-uks: { version: v1.1.0 } }\n")
    assert fetched() == {"warehouse-directory-uks": "v1.0.0", "warehouse-transit-uks": "v1.1.0"}

    estate.write("unit/.env", "GENPEER_VERSION=v2.0.0\n")
    assert fetched() == {"warehouse-directory-uks": "v2.0.0", "warehouse-transit-uks": "v2.0.0"}


def add_echo_unit(estate, inputs):
    """A unit whose one output is the inputs that its module was given."""
    variables = "".join(f'variable "{name}" {{\n  type = any\n  default = "unset"\n}}\n' for name in inputs)
    values = ", ".join(f"{name} = var.{name}" for name in inputs)
    estate.write("echo/main.tf", f'{variables}output "inputs" {{\n  value = {{ {values} }}\n}}\n')
    with estate.config() as config:
        config["modules"]["ECHO_MODULE"] = {"source": "./echo"}
    output = 'output "inputs" {\n  value = module.echo.inputs\n}\n'
    estate.write("unit/main.tf", units.module("echo", "git::https://ECHO_MODULE") + output)
    overrides = {"modules": {"echo": {"inputs": inputs}}}
    estate.write("unit/.module_overrides.yml", yaml.safe_dump(overrides, allow_unicode=True))
    estate.genpeer(cwd="unit")


def echoed(estate):
    estate.terraform("unit", "init")
    return estate.plan("unit", via=estate.terraform).json["planned_values"]["outputs"]["inputs"]["value"]


@on_both
def test_awkward_inputs_are_formatted_and_arrive_unchanged(estate):
    add_echo_unit(estate, AWKWARD)

    estate.terraform("unit", "fmt", "-check", "-diff", "override.tf")
    assert echoed(estate) == AWKWARD


def test_raw_inputs_are_expressions(estate):
    add_echo_unit(estate, {"top": {"_raw": 'upper("a")'}, "inner": {"list": [{"_raw": "1 + 2"}, "1 + 2"]}})

    assert echoed(estate) == {"top": "A", "inner": {"list": [3, "1 + 2"]}}


def test_every_form_of_generated_file_is_formatted_and_valid(estate):
    with estate.config() as config:
        config["provider"]["auxiliary_tenant_ids"] = [LEGACY]
        config["subscriptions"]["legacy"] = {"id": LEGACY, "provider": {"storage_use_azuread": True}}
        config["hubs"]["uks"]["connectivity"].append({"name": "edge.v2", "resource_group": "edge(uks)"})
    every_key = {
        "name": "1.10",
        "use_remote_gateways": False,
        "allow_virtual_network_access": True,
        "allow_forwarded_traffic": False,
        "allow_gateway_transit": True,
        "peer_complete_virtual_networks_enabled": False,
        "only_ipv6_peering_enabled": False,
        "local_subnet_names": ["a", "b"],
        "remote_subnet_names": ["c"],
        "adopted_remote_address_space": ["10.0.0.0/16"],
        "adopted_remote_vnet_id": WAREHOUSE.id,
    }
    flag_only = {"spoke": {"allow_forwarded_traffic": False}, "options": {"use_remote_gateways": True}}
    overrides = {
        "warehouse": {"edge.v2": {"hub": every_key, "spoke": every_key}, "transit-uks": flag_only},
        "each": {"transit-uks": flag_only},
        "counted": {"transit-uks": flag_only},
    }
    units.add_unit(
        estate,
        "unit",
        units.bootstrap("apps"),
        units.unmanaged("warehouse", WAREHOUSE),
        units.unmanaged("each", Vnet(LEGACY, "apps", "${each.key}", ()), for_each='toset(["aa", "bb"])'),
        units.managed("counted", Vnet(LEGACY, "apps", "lab-${count.index}", ("10.9.0.0/16",)), count="1"),
        "moved {\n  from = module.depot\n  to   = module.warehouse\n}\n",
        overrides=json.dumps({"vnets": overrides}),
    )
    estate.genpeer(cwd="unit")

    estate.terraform("unit", "fmt", "-check", "-diff", *GENERATED)
    estate.terraform("unit", "init")
    estate.terraform("unit", "validate")
