"""fixtures/estate, as it stands in the repository."""

import json

import pytest

from support.azure import CONNECTIVITY, IDENTITY, LEGACY, WORKLOADS, Vnet
from support.cloud import HEALTHY, writes
from support.dumps import az_vnet_list
from support.estate import GENERATED

ESTATE = "fixtures/estate"
# Built by hand, so it is there before any unit.
WAREHOUSE = Vnet(LEGACY, "WAREHOUSE-RG", "warehouse-vnet", ("172.16.0.0/20",))


@pytest.fixture
def checkout(empty):
    for path in (ESTATE, "modules", "docs/recipes", "hooks.hcl.example"):
        empty.copy(path)
    return empty


def test_it_lints_clean_and_what_it_generates_is_formatted(checkout):
    report = json.loads(checkout.genpeer("lint", "--format", "json", cwd=ESTATE).stdout)
    assert report == {"units": 6, "findings": []}

    for config in (checkout.root / ESTATE).rglob("terragrunt.hcl"):
        checkout.genpeer(cwd=config.parent)

    assert {path.name for path in (checkout.root / ESTATE).rglob("*.tf")} >= set(GENERATED)
    checkout.terraform(ESTATE, "fmt", "-check", "-diff", "-recursive")


def test_run_all_builds_it_from_nothing_with_hubs_before_spokes(checkout):
    checkout.cloud.add(WAREHOUSE)

    with checkout.cloud.recording() as requests:
        checkout.terragrunt(ESTATE, "run", "--all", "apply")

    assert checkout.cloud.health() == dict.fromkeys(
        [
            *("transit-uks/transit-uks-directory-uks", "directory-uks/directory-uks-transit-uks"),
            *("transit-uks/Transit2Orders", "orders-uks/orders_out"),
            *("directory-uks/directory-uks-orders-uks", "orders-uks/orders-uks-directory-uks"),
            *("transit-ukw/transit-ukw-sandbox-ukw", "sandbox-ukw/sandbox-ukw-transit-ukw"),
            *("transit-ukw/transit-ukw-warehouse-vnet", "warehouse-vnet/to-hub"),
            *("directory-uks/directory-uks-warehouse-vnet", "warehouse-vnet/to-directory"),
        ],
        HEALTHY,
    )
    # A unit's first write is its resource group.
    built = [request["path"].split("/")[-1] for request in writes(requests)]
    for hub, spoke_group in (("transit-uks", "id-uks"), ("directory-uks", "orders"), ("transit-ukw", "sandbox")):
        assert built.index(hub) < built.index(spoke_group)

    dump = az_vnet_list(checkout.cloud, CONNECTIVITY, IDENTITY, WORKLOADS, LEGACY)
    checkout.genpeer("drift", "-", cwd=ESTATE, stdin=dump)
