"""What Azure refuses halfway through an apply, and where that is said beforehand."""

import json
from dataclasses import replace

from support import units
from support.azure import CONNECTIVITY, DIRECTORY, LEGACY, TRANSIT, Vnet, link
from support.by_hand import ONE_SIDED, SPOKE, VNET, described, network, peering, plan, write_blocks, write_unit
from support.cloud import HEALTHY, writes
from support.engines import on_both, on_usual, only_in_full
from support.plan import both_sides, side
from support.release import use_older_modules

# It holds all of SPOKE's 10.10.0.0/16, and no unit builds it.
WIDE = Vnet(CONNECTIVITY, "net", "wide", ("192.168.0.0/24", "10.8.0.0/13"))
USES_GATEWAY = "{ use_remote_gateways = true }"


def one_line(text):
    return " ".join(text.split())


@on_usual
def test_a_new_link_that_overlaps_fails_the_plan_and_names_both_prefixes(estate):
    estate.cloud.add(WIDE)
    write_unit(estate, described(WIDE), "module.spoke.peering", network())
    estate.terraform("unit", "init")

    error = one_line(estate.terraform("unit", "plan", status=1).stderr)

    assert "10.10.0.0/16 of orders-uks overlaps 10.8.0.0/13 of wide" in error
    assert "192.168.0.0/24 of" not in error


@only_in_full
def test_with_the_older_modules_that_overlap_fails_only_once_the_vnet_is_built(estate):
    use_older_modules(estate)
    estate.cloud.add(WIDE, {"id": SPOKE.group_id})
    write_unit(estate, described(WIDE), "module.spoke.peering", network())
    estate.terraform("unit", "init")

    with estate.cloud.recording() as requests:
        assert "VnetAddressSpacesOverlap" in estate.terraform("unit", "apply", "-auto-approve", status=1).stderr

    assert [request["status"] for request in writes(requests)] == [201, 400]


@on_both
def test_a_deployed_link_imports_whatever_the_rules_say_and_no_lookup_waits_for_the_apply(estate):
    # The far VNets overlap the spoke, one of them in another letter case, and none has a gateway.
    partner = Vnet(LEGACY, "edge", "partner", ("10.10.0.0/24",))
    hub_side, spoke_side = link(WIDE, replace(SPOKE, group=SPOKE.group.upper()))
    theirs, ours = link(partner, SPOKE)
    estate.cloud.add(WIDE, partner, SPOKE, hub_side, spoke_side, theirs, ours)
    write_unit(
        estate,
        described(WIDE, override={"adopted_remote_vnet_id": hub_side["properties"]["remoteVirtualNetwork"]["id"]}),
        "module.spoke.peering",
        network(tags='{ team = "orders" }'),
        peering("ours", described(partner, address_space=partner.space), described(SPOKE), **ONE_SIDED),
        units.import_block(VNET, SPOKE.id),
        units.import_block(side("link", "hub"), hub_side["id"]),
        units.import_block(side("link", "spoke"), link(WIDE, SPOKE)[1]["id"]),
        units.import_block(side("ours", "spoke"), ours["id"]),
        options=USES_GATEWAY,
    )
    estate.terraform("unit", "init")

    planned = plan(estate)

    assert len(planned.imports) == 4
    assert set(planned.changes.values()) == {"update"}
    assert [change["address"] for change in planned.json["resource_changes"] if change["mode"] == "data"] == []


def test_an_address_space_that_is_sensitive_or_not_yet_known_gets_no_warning(estate):
    def built(space):
        return f"merge({described(SPOKE, module_output=True)}, {{ address_space = {space} }})"

    write_blocks(
        estate,
        'resource "terraform_data" "pool" {\n  input = ["10.10.0.0/16"]\n}\n',
        peering("secret", described(TRANSIT), built('sensitive(["10.10.0.0/16"])')),
        peering("late", described(TRANSIT), built("terraform_data.pool.output")),
        peering("ours", described(DIRECTORY), built("terraform_data.pool.output"), **ONE_SIDED),
    )
    estate.terraform("unit", "init")

    planned = plan(estate)

    assert len(planned.peering_changes) == 5
    assert "Warning" not in planned.output


def test_vnets_that_overlap_peer_through_subnets_whose_address_spaces_do_not(estate):
    def only(local, remote):
        subnets = {"local_subnet_names": [local], "remote_subnet_names": [remote]}
        return {"peer_complete_virtual_networks_enabled": False, **subnets}

    place = {"region": "uks", "location": "uksouth", "resource_group_name": SPOKE.group}
    estate.cloud.add(WIDE.with_subnets(edge="192.168.0.0/26"), {"id": SPOKE.group_id})
    subnets = '{ app = { address_prefixes = ["172.20.1.0/24"] } }'
    spoke = units.managed("app", SPOKE.grown("172.20.0.0/16"), bootstrap=json.dumps(place), subnets=subnets)
    entries = {"transit-uks": {"exclude": True}, "directory-uks": {"exclude": True}}
    entries["wide"] = {"vnet": WIDE.id, "hub": only("edge", "app"), "spoke": only("app", "edge")}
    units.add_unit(estate, "unit", spoke, overrides=json.dumps({"vnets": {"app": entries}}))
    estate.genpeer(cwd="unit")
    estate.terraform("unit", "init")

    with estate.cloud.recording() as requests:
        estate.terraform("unit", "apply", "-auto-approve")

    kinds = [request["path"].split("/")[-2] for request in writes(requests)]
    assert kinds == ["virtualNetworks", "subnets", "virtualNetworkPeerings", "virtualNetworkPeerings"]
    assert list(estate.cloud.health().values()) == [HEALTHY, HEALTHY]
    assert plan(estate).changes == {}


def test_remote_gateways_with_no_subnet_for_one_get_a_warning_in_the_plan_that_azure_then_refuses(estate):
    bare = Vnet(CONNECTIVITY, "net", "bare", ("10.5.0.0/16",)).with_subnets(firewall="10.5.0.0/26")
    routed = Vnet(CONNECTIVITY, "net", "routed", ("10.6.0.0/16",)).with_subnets(RouteServerSubnet="10.6.0.0/26")
    estate.cloud.add(bare, routed, SPOKE)
    blocks = [peering(hub.name, described(hub), described(SPOKE), options=USES_GATEWAY) for hub in (bare, routed)]
    reversed_link = peering("reversed", described(TRANSIT, override={"use_remote_gateways": True}), described(SPOKE))
    write_blocks(estate, *blocks, reversed_link)
    estate.terraform("unit", "init")

    planned = plan(estate)

    assert planned.changes == both_sides("create", "bare", "routed", "reversed")
    assert planned.failed_checks == {f"module.{label}.check.remote_gateway_exists" for label in ("bare", "reversed")}
    assert "which has neither a GatewaySubnet nor a RouteServerSubnet" in one_line(planned.output)

    refused = estate.terraform("unit", "apply", "-auto-approve", "-target=module.bare", status=1)
    assert "RemoteVnetHasNoGateways" in refused.stderr


def test_two_peers_of_one_hub_that_overlap_are_found_by_lint_before_azure_refuses_the_second(estate):
    first, second = (Vnet(SPOKE.subscription, name, name, ("10.10.0.0/16",)) for name in ("first", "second"))
    estate.cloud.add(first, second, *link(DIRECTORY, first))
    for vnet in (first, second):
        overrides = {
            "vnets": {vnet.name: {"transit-uks": {"exclude": True}}},
            "networks": {vnet.name: {"address_space": vnet.space}},
        }
        units.add_unit(estate, vnet.name, units.unmanaged(vnet.name, vnet), overrides=json.dumps(overrides))

    findings = json.loads(estate.genpeer("lint", "--format", "json", status=2).stdout)["findings"]
    assert [finding["rule"] for finding in findings] == ["address-overlap"]

    assert "VnetAddressSpaceOverlapsWithAlreadyPeeredVnet" in estate.apply("second", status=1).output
